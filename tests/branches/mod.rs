//! `piton check --base`, and the action that runs it.

#[cfg(unix)] // It runs on Linux and macOS.
mod action;
mod answers;
mod bases;
mod formats;
mod verdicts;

use serde_json::Value;

use crate::support::{Output, Project, session::sums};

/// `project`, committed on `main`, with a new branch checked out.
fn branched(project: Project) -> Project {
    project.commit("Start").git("checkout -q -b work");
    project.approvals_off()
}

fn on_branch() -> Project {
    branched(sums())
}

fn check(project: &Project) -> Output {
    project.piton("check --base main")
}

/// The JSON of a check that ends with `code`.
#[track_caller]
fn checked(project: &Project, code: i32) -> Value {
    project.piton("check --base main --format json").exits(code).json()
}

/// The kinds of the findings that fail it.
fn faults(checked: &Value) -> Vec<&str> {
    let open = checked["findings"].as_array().unwrap().iter().filter(|it| it["is_note"] == false);
    open.map(|it| it["kind"].as_str().unwrap()).filter(|it| *it != "not-held").collect()
}
