//! Hosts cache a plugin by its version, so a change without a new one reaches nobody.

use crate::{
    base::{Result, Text, fs, words},
    bundle::{
        bump,
        history::{Tags, changelog, has_entry},
        market::{Build, Market},
        outcome::Failure,
    },
};

/// `None` when there is nothing to compare.
pub(crate) fn check(market: &Market) -> Result<Option<Vec<Failure>>> {
    let tags = Tags::of(&market.project)?;
    let each = market.builds.iter().map(|build| check_one(build, tags.as_ref()));
    let compared: Vec<_> = each.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    Ok((!compared.is_empty()).then(|| compared.into_iter().flatten().collect()))
}

fn check_one(build: &Build, tags: Option<&Tags>) -> Result<Option<Vec<Failure>>> {
    let project = &build.project;
    let manifest = &build.plugin().manifest;
    // Without a version, hosts tell installs apart by commit.
    let Some(version) = manifest.string("version") else { return Ok(None) };
    let which = if build.dir == project.source {
        String::new()
    } else {
        format!(" --plugin {}", manifest.id)
    };
    let failure = |path: &str, problem: String, bump: &str| Failure {
        path: path.to_owned(),
        problem,
        diff: None,
        repair: project.command(&format!("bump {bump}{which}")),
    };
    let mut failures = Vec::new();
    let cargo = bump::cargo_version(project)?;
    if let Some((path, other)) = cargo.as_ref().filter(|(_, other)| other != version) {
        failures.push(failure(
            &fs::shown(path),
            format!("its version is {other}, the plugin's {version}"),
            version,
        ));
    }
    let release = tags.map(|tags| tags.last_release(build)).transpose()?.flatten();
    let Some(release) = release else { return Ok(cargo.is_some().then_some(failures)) };
    let tag = &release.tag;
    let changed = release.changed(build)?;
    if changed.is_empty() {
        return Ok(Some(failures));
    }
    if release.version.as_deref().is_some_and(|released| !bump::is_newer(version, released)) {
        let problem = format!(
            "version {version} is no newer than {tag}, and hosts cache by version. Changed since: \
             {}",
            words::some_of(&changed, 3)
        );
        failures.push(failure(&manifest.json.text.file, problem, "patch"));
    } else if let Some(text) =
        changelog(build)?.map(|path| Text::read(&path)).transpose()?.flatten()
        && !has_entry(&text.content, version)
    {
        failures.push(failure(
            &text.file,
            format!("the changelog has no entry for {version}"),
            version,
        ));
    }
    Ok(Some(failures))
}
