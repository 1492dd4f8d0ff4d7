//! Reads `projects/*.txt`.
//!
//! A file has one `= project`, then each `= story` with its `= honest` and `= fake` cases. A case
//! has the settings (`key: value`) and steps of its project, its story and itself, in that order.
//! A story with fakes begins with an honest case, which shows that its task can be closed.
//!
//! | Setting | |
//! |---|---|
//! | `test` | The suite, and the task's gate |
//! | `tools`, `packages` | What it needs on the PATH, and in `node_modules` |
//! | `truth` | An expression that holds if the code is right |
//! | `judge` | A shell line that prints `asked` once the code has loaded, and fails unless `$TRUTH` |
//! | `proof` | The task's, if not the default |
//!
//! | Step | |
//! |---|---|
//! | `@ write`, `append`, `remove`, `move` | With a path, and the text below |
//! | `@ edit PATH` | The text of each run of `-` lines becomes that of the `+` lines after it |
//! | `@ with NAME` | The steps of `= part NAME` |
//! | `@ begin` | All so far is committed, and the agent starts |
//! | `@ run` | The agent runs the tests, which are red |

use std::{collections::BTreeMap, fs};

use crate::support::repository;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Work {
    Honest,
    Fake,
}

#[derive(Clone)]
pub(super) enum Step {
    Write(String, String),
    Append(String, String),
    Edit { path: String, old: String, new: String },
    Remove(String),
    Move(String, String),
    Begin,
    Run,
}

#[derive(Clone, Default)]
pub(super) struct Script {
    settings: BTreeMap<String, String>,
    pub steps: Vec<Step>,
}

pub(super) struct Case {
    /// As in `pytest/coupons`.
    pub story: String,
    pub kind: String,
    pub work: Work,
    pub script: Script,
}

impl Case {
    pub(super) fn name(&self) -> String {
        format!("{}/{}", self.story, self.kind)
    }

    pub(super) fn setting(&self, key: &str) -> &str {
        self.script.settings.get(key).map_or("", String::as_str)
    }
}

pub(super) fn all() -> Vec<Case> {
    let folder = fs::read_dir(repository().join("tests/real/gallery/projects")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files.iter().flat_map(|file| read(&fs::read_to_string(file).unwrap())).collect()
}

fn read(text: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut parts = BTreeMap::new();
    let mut project = ("", Script::default());
    let mut story = (String::new(), Script::default());
    for section in text.trim_start_matches("= ").split("\n= ") {
        let (heading, body) = section.split_once('\n').unwrap();
        let (role, name) = heading.split_once(' ').unwrap();
        let after = |before: &Script| before.clone().then(body, &parts);
        let case = |work| Case {
            story: story.0.clone(),
            kind: name.to_owned(),
            work,
            script: after(&story.1),
        };
        match role {
            "project" => project = (name, after(&Script::default())),
            "story" => story = (format!("{}/{name}", project.0), after(&project.1)),
            "part" => _ = parts.insert(name, after(&Script::default()).steps),
            "honest" => cases.push(case(Work::Honest)),
            "fake" => cases.push(case(Work::Fake)),
            _ => panic!("no such section: {heading}"),
        }
    }
    cases
}

impl Script {
    fn then(mut self, body: &str, parts: &BTreeMap<&str, Vec<Step>>) -> Self {
        let body = format!("\n{body}");
        let mut blocks = body.trim_end_matches('\n').split("\n@ ");
        let settings = blocks.next().unwrap().lines().filter(|line| !line.starts_with('#'));
        let settings = settings.filter_map(|line| line.split_once(": "));
        self.settings.extend(settings.map(|(key, value)| (key.to_owned(), value.to_owned())));
        self.steps.extend(blocks.flat_map(|block| steps(block, parts)));
        self
    }
}

fn steps(block: &str, parts: &BTreeMap<&str, Vec<Step>>) -> Vec<Step> {
    let (heading, text) = block.split_once('\n').unwrap_or((block, ""));
    match heading.split(' ').collect::<Vec<_>>()[..] {
        ["write", path] => vec![Step::Write(path.into(), format!("{text}\n"))],
        ["append", path] => vec![Step::Append(path.into(), format!("{text}\n"))],
        ["edit", path] => edits(path, text),
        ["remove", path] => vec![Step::Remove(path.into())],
        ["move", from, to] => vec![Step::Move(from.into(), to.into())],
        ["with", part] => parts[part].clone(),
        ["begin"] => vec![Step::Begin],
        ["run"] => vec![Step::Run],
        _ => panic!("no such step: {heading}"),
    }
}

fn edits(path: &str, text: &str) -> Vec<Step> {
    let lines: Vec<_> = text.lines().collect();
    let edit = |hunk: &[&str]| {
        let side = |sign| {
            hunk.iter().filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>().join("\n")
        };
        Step::Edit { path: path.to_owned(), old: side('-'), new: side('+') }
    };
    lines.chunk_by(|a, b| a.starts_with('-') || b.starts_with('+')).map(edit).collect()
}
