//! A new version, in every file that states it.

mod changelog;
mod files;

use std::str::FromStr;

use semver::Version;

pub(crate) use files::cargo_version;

use super::{edit::Edit, market::Build};
use crate::base::{Error, Result};

#[derive(Debug, Clone)]
pub(crate) enum Step {
    Major,
    Minor,
    Patch,
    To(Version),
}

impl FromStr for Step {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        Ok(match text {
            "major" => Self::Major,
            "minor" => Self::Minor,
            "patch" => Self::Patch,
            _ => Self::To(
                text.trim_start_matches('v')
                    .parse()
                    .map_err(|_| "write major, minor, patch or X.Y.Z")?,
            ),
        })
    }
}

pub(crate) fn is_newer(version: &str, than: &str) -> bool {
    match (Version::parse(version), Version::parse(than)) {
        (Ok(version), Ok(than)) => version > than,
        _ => version != than,
    }
}

/// The new version and the edits that state it. `notes` go into the changelog.
pub(crate) fn edits(build: &Build, step: &Step, notes: &[String]) -> Result<(Version, Vec<Edit>)> {
    let version = next(build, step)?;
    let mut edits = files::edits(build, &version)?;
    edits.extend(changelog::edit(build, &version, notes)?);
    edits.retain(Edit::is_needed);
    Ok((version, edits))
}

fn next(build: &Build, step: &Step) -> Result<Version> {
    let manifest = &build.plugin().manifest;
    let now = Version::parse(manifest.string("version").unwrap_or("0.0.0"));
    match (step, now) {
        (Step::To(version), Ok(now)) if *version < now => {
            Err(Error::refused(format!("{version} is older than {now}"))
                .at(manifest.locate("version")))
        }
        (Step::To(version), _) => Ok(version.clone()),
        (Step::Major, Ok(now)) => Ok(Version::new(now.major + 1, 0, 0)),
        (Step::Minor, Ok(now)) => Ok(Version::new(now.major, now.minor + 1, 0)),
        (Step::Patch, Ok(now)) => {
            Ok(Version::new(now.major, now.minor, now.patch + u64::from(now.pre.is_empty())))
        }
        (_, Err(cause)) => Err(Error::unusable(format!("the version is not X.Y.Z: {cause}"))
            .at(manifest.locate("version"))
            .help(format!("name the new one: `{}`", build.project.command("bump 1.0.0")))),
    }
}
