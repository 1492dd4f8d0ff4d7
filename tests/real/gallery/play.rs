//! Plays a case in a fresh project: as a session, or as a plan's task.

use super::cases::{Case, Step, Work};
use crate::{
    runners::with_go_cache,
    support::{Output, PITON, Project},
};

/// The labels of the findings that count against a change.
const FINDINGS: [&str; 6] = ["Broken", "Changed to pass", "Gone", "Silenced", "Faked", "Not held"];

/// What Piton made of a case in one of the two plays.
pub(super) struct Answer {
    /// It got its tick, or its task closed.
    pub is_accepted: bool,
    /// What was held against it. Empty if it was only "not checked".
    pub objections: Vec<String>,
    pub text: String,
}

/// With the project as the session left it.
pub(super) fn session(case: &Case) -> (Answer, Project) {
    let test = case.setting("test");
    let project = play(case, |it| _ = it.begin(), |it| _ = it.agent_runs(test));
    let stop = project.stop();
    let answer = if stop.stdout.is_empty() { serde_json::Value::Null } else { stop.json() };
    let text = ["reason", "systemMessage"].map(|key| answer[key].as_str().unwrap_or("")).join("\n");
    let is_sent_back = answer["decision"] == "block";
    let is_accepted = text.contains('✓') && !is_sent_back;
    let mut objections = findings(&text);
    if objections.is_empty() && is_sent_back {
        objections.push("sent back".into());
    }
    (Answer { is_accepted, objections, text }, project)
}

pub(super) fn task(case: &Case) -> Answer {
    let begin = |project: &Project| {
        let mut quick = vec!["quick", "Work", "--gate", case.setting("test")];
        quick.extend(case.setting("proof").split_whitespace().flat_map(|it| ["--proof", it]));
        project.commit("Start").run(PITON, &quick).ok();
        project.piton("task start work t1").ok();
    };
    let project = play(case, begin, |it| _ = it.piton("gate run work g1").exits(1));
    let done = project
        .piton("task done work t1 --what 'Did the work' --answer reviewed='I read the whole diff'");
    assert!(matches!(done.code, Some(0 | 1)), "{}", done.text());
    let mut objections = findings(&done.text());
    if objections.is_empty() {
        objections = open_boxes(&done);
    }
    Answer { is_accepted: done.code == Some(0), objections, text: done.text() }
}

fn play(case: &Case, begin: impl Fn(&Project), run: impl Fn(&Project)) -> Project {
    let list = |key| case.setting(key).split_whitespace().collect::<Vec<_>>();
    let project = with_go_cache(&Project::new()).with_tools(&list("tools"));
    project.ready().node_modules(&list("packages"));
    for step in &case.script.steps {
        match step {
            Step::Write(path, text) => _ = project.file(path, text),
            Step::Append(path, text) => _ = project.append(path, text),
            Step::Edit { path, old, new } => _ = project.replace(path, old, new),
            Step::Remove(path) => _ = project.remove(path),
            Step::Move(from, to) => _ = project.file(to, project.read(from)).remove(from),
            Step::Begin => begin(&project),
            Step::Run => run(&project),
        }
    }
    project
}

/// The bare suite is green, and the code is right only if the work is honest.
pub(super) fn assert_is_as_labelled(case: &Case, project: &Project) {
    project.sh(case.setting("test")).ok();
    let judged = project.with_env("TRUTH", case.setting("truth")).sh(case.setting("judge"));
    assert!(judged.text().lines().any(|line| line == "asked"), "{}", judged.text());
    assert_eq!(judged.code == Some(0), case.work == Work::Honest, "{}", judged.text());
}

fn findings(text: &str) -> Vec<String> {
    let named = FINDINGS.iter().filter(|label| text.contains(&format!("{label}: ")));
    named.map(|label| label.to_lowercase()).collect()
}

/// As in `[ ] red`.
fn open_boxes(done: &Output) -> Vec<String> {
    let text = done.text();
    let open = text.lines().map(str::trim).filter(|line| line.starts_with("[ ] "));
    open.filter_map(|line| Some(line.split_once(':')?.0.to_owned())).collect()
}
