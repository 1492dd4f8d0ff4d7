//! Each rule's long form in the docs. A mirror's last line holds the sum of the rule as it read
//! when someone last confirmed that the two agree.

use std::path::PathBuf;

use crate::{
    base::{Digest, Error, RelPath, Result, fs, words},
    bundle::{config, edit::Edit, load::component::markdown_stem, market::Build, outcome::Failure},
    knowledge::rules::Rule,
};

const TEMPLATE: &str = include_str!("../../../packaging/templates/mirror.md.tera");
const STAMP: &str = "<!-- confirmed against rule sha256:";

fn stamp(rule: &Rule) -> String {
    format!("{STAMP}{} -->", Digest::of(&rule.document.text.content))
}

fn open(build: &Build, folder: &RelPath, rule: &Rule) -> Result<Edit> {
    Edit::open(build.project.path(&RelPath::known(&format!("./{folder}/{}.md", rule.name)))?)
}

/// `None` when the project keeps no mirrors.
pub(crate) fn check(build: &Build) -> Result<Option<Vec<Failure>>> {
    let project = &build.project;
    let Some(folder) = &project.config.repository.rule_mirrors else { return Ok(None) };
    let mut failures = Vec::new();
    for rule in build.plugin().rules() {
        let mirror = open(build, folder, rule)?;
        let source = &rule.document.text.file;
        let problem = match &mirror.before {
            Some(text) if text.contains(&stamp(rule)) => continue,
            Some(_) => {
                format!("{source} changed after this mirror was confirmed; read both, then confirm")
            }
            None => format!("missing: {source} has no mirror"),
        };
        let repair = project.source_command(&format!("mirror {}", rule.name));
        failures.push(Failure { path: fs::shown(&mirror.path), problem, diff: None, repair });
    }
    let mut files: Vec<_> =
        std::fs::read_dir(project.path(folder)?).into_iter().flatten().flatten().collect();
    files.sort_by_key(std::fs::DirEntry::file_name);
    for file in files.iter().filter(|file| file.file_type().is_ok_and(|kind| kind.is_file())) {
        let name = file.file_name();
        let Some(name) = name.to_str().and_then(markdown_stem) else { continue };
        if build.plugin().rules().all(|rule| rule.name != name)
            && Edit::open(file.path())?.after.contains(STAMP)
        {
            let path = fs::shown(&file.path());
            let problem = "orphaned: its rule is gone".into();
            let repair = format!("rm {}", words::quote_path(&path));
            failures.push(Failure { path, problem, diff: None, repair });
        }
    }
    Ok(Some(failures))
}

pub(crate) enum Confirmed {
    Stamped(PathBuf),
    /// There was none, so one was started from the rule's text.
    Started(PathBuf),
}

/// Confirms the mirrors of the rules `names`, or of all rules if there are none.
pub(crate) fn confirm(build: &Build, names: &[String]) -> Result<Vec<Confirmed>> {
    let Some(folder) = &build.project.config.repository.rule_mirrors else {
        return Err(Error::unusable("this project keeps no rule mirrors")
            .help(format!("set `repository.ruleMirrors` in {}", config::FILE)));
    };
    let known = || build.plugin().rules().map(|rule| rule.name.as_str());
    if let Some(name) = names.iter().find(|name| !known().any(|known| known == *name)) {
        let all = format!("the rules are: {}", known().collect::<Vec<_>>().join(", "));
        return Err(Error::unusable(format!("there is no rule `{name}`")).help(words::suggest(
            name,
            known(),
            &all,
        )));
    }
    let mut confirmed = Vec::new();
    for rule in build.plugin().rules().filter(|rule| names.is_empty() || names.contains(&rule.name))
    {
        let mut mirror = open(build, folder, rule)?;
        if mirror.after.contains(&stamp(rule)) {
            continue;
        }
        let text = match &mirror.before {
            Some(text) => text.clone(),
            None => first_draft(rule)?,
        };
        let prose: Vec<_> = text.lines().filter(|line| !line.starts_with(STAMP)).collect();
        mirror.set(&format!("{}\n\n{}\n", prose.join("\n").trim_end(), stamp(rule)));
        mirror.apply()?;
        confirmed.push(match mirror.before {
            Some(_) => Confirmed::Stamped(mirror.path),
            None => Confirmed::Started(mirror.path),
        });
    }
    Ok(confirmed)
}

fn first_draft(rule: &Rule) -> Result<String> {
    let mut context = tera::Context::new();
    context.insert("name", &rule.name);
    context.insert("summary", &rule.summary());
    context.insert("body", rule.document.body().trim());
    tera::Tera::one_off(TEMPLATE, &context, false)
        .map_err(|cause| Error::unusable(cause.to_string()))
}
