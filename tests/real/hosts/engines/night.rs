//! One plan, through all that a night can bring.

use std::{
    fs::File,
    os::unix::process::CommandExt,
    process::{Child, Stdio},
    thread::sleep,
    time::Duration,
};

use serde_json::json;

use super::{
    super::{
        client::{Client, Kind},
        model::Refusal,
    },
    user::HOME,
};
use crate::support::{
    Output, PITON, Project,
    lifeline::eventually,
    plans::{WORK, plan_of},
};

const RUN: &str = "run p --jobs 2 --commit";

/// What each service answers at a usage limit that is about to end.
fn usage_limit(kind: Kind) -> Refusal {
    let now = jiff::Timestamp::now().as_second();
    let (error, headers) = match kind {
        Kind::Claude => (
            json!({ "type": "rate_limit_error", "message": "Limit" }),
            vec![
                ("anthropic-ratelimit-unified-status", "rejected".to_owned()),
                ("anthropic-ratelimit-unified-representative-claim", "five_hour".to_owned()),
                ("anthropic-ratelimit-unified-reset", (now + 8).to_string()),
                ("x-should-retry", "false".to_owned()),
            ],
        ),
        // It names only the minute, which is then waited out.
        Kind::Codex => (json!({ "type": "usage_limit_reached", "resets_at": now - 55 }), vec![]),
        _ => {
            let info = json!({
                "@type": "type.googleapis.com/google.rpc.ErrorInfo",
                "reason": "QUOTA_EXHAUSTED",
                "domain": "cloudcode-pa.googleapis.com",
            });
            let message = "You have exhausted your capacity. Your quota will reset after 1s.";
            (json!({ "code": 429, "message": message, "details": [info] }), vec![])
        }
    };
    Refusal { status: 429, headers, body: json!({ "type": "error", "error": error }) }
}

/// Starts a run, and returns once the sessions of both `tasks` hang.
fn run_until(project: &Project, tasks: [&str; 2]) -> Child {
    let mut command = project.command(PITON);
    command.args(RUN.split(' ')).process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut run = command.spawn().unwrap();
    for _ in 0..1800 {
        if tasks.iter().all(|task| hangs(project, task)) {
            return run;
        }
        if run.try_wait().unwrap().is_some() {
            break;
        }
        sleep(Duration::from_millis(100));
    }
    run.kill().unwrap();
    panic!(
        "{tasks:?} never ran side by side:\n{}",
        Output::from(run.wait_with_output().unwrap()).text()
    );
}

fn hangs(project: &Project, task: &str) -> bool {
    File::open(project.home.join(format!("tmp/{task}.alive")))
        .is_ok_and(|it| it.try_lock().is_err())
}

/// Sends `signal` as a terminal would, and sees that the sessions' commands end with the run.
fn end(project: &Project, run: Child, signal: i32, tasks: [&str; 2]) -> Output {
    // SAFETY: a plain system call, on the group of our own child.
    assert_eq!(unsafe { libc::killpg(run.id().cast_signed(), signal) }, 0);
    let output = run.wait_with_output().unwrap().into();
    eventually("its commands end", || !tasks.iter().any(|it| hangs(project, it)));
    output
}

fn six_tasks_outlast_a_limit_ctrl_c_and_a_kill(kind: Kind) {
    let project =
        plan_of(&[("a", ""), ("b", ""), ("c", "a b"), ("d", "a b"), ("e", "c d"), ("f", "c d")]);
    let client = Client::new(kind, &project);
    let mut project = client.allow_everything().as_engine();
    if kind == Kind::Claude {
        // Only a subscription has usage limits.
        project = project
            .with_env("ANTHROPIC_API_KEY", "")
            .with_env("CLAUDE_CODE_OAUTH_TOKEN", "made-up");
    }
    if kind == Kind::Gemini {
        // As it comes, it works only in the folders that the user has trusted.
        client.set(HOME, json!({ "security": { "folderTrust": { "enabled": true } } }));
        let trusted = json!({ project.root.to_str().unwrap(): "TRUST_FOLDER" });
        project.file(&format!("{HOME}/.gemini/trustedFolders.json"), trusted.to_string());
    }
    project.append(&format!("{HOME}/.config/piton/config.toml"), "attempts = 1\n");
    let steps = format!(
        "#!/bin/sh\nt=$1; shift; for step; do case $step in\nbegin) echo $t >> lib/$t.half;;\n\
         finish) echo $t >> \"$TMPDIR/finished\"; {WORK};;\nhang) flock \"$TMPDIR/$t.alive\" sleep 300;;\nesac; done\n"
    );
    project.script(&format!("{HOME}/bin/work"), &steps);
    let give = |work: &[&str]| {
        for line in work {
            let turn = client.shell(&format!("work {line}"));
            client.model.route(&format!("Task {}: Say", &line[..1]), [turn]);
        }
    };

    give(&["a begin finish", "b begin finish", "c begin hang", "d begin hang"]);
    client.model.refuse_once(usage_limit(kind));
    let first = end(&project, run_until(&project, ["c", "d"]), libc::SIGINT, ["c", "d"]);
    let first = first.says("is at a limit").says("2 tasks done, 0 parked, in 5 sessions");
    // A minute would be the guess for a limit whose end was not understood.
    first.says("No session starts until").never_says(", in 59 s").says("Interrupted");

    give(&["c finish", "d finish", "e begin finish hang", "f begin hang"]);
    let second = run_until(&project, ["e", "f"]);
    project.piton(RUN).exits(1).says("already being run");
    end(&project, second, libc::SIGKILL, ["e", "f"]);
    assert_eq!(project.statuses(), "done done done done doing doing");

    give(&["e finish", "f finish"]);
    project.piton(RUN).ok().says("2 tasks done, 0 parked, in 1 session");
    project.piton("validate --rerun").ok();
    let sorted = |line: &str| project.sh(&format!("{line} | sort | xargs")).stdout;
    for once_each in
        ["cat ~/tmp/finished", "cat lib/*.half", "git log --format=%s | sed -n 's/Say //p'"]
    {
        assert_eq!(sorted(once_each), "a b c d e f\n", "{once_each}");
    }
    assert_eq!(sorted("grep -l '\"worked\"' .piton/plans/p/journal/* | wc -l"), "10\n");
    assert_eq!(sorted("git status --short lib tests; git worktree list | wc -l"), "1\n");
}

#[test]
fn in_claude() {
    six_tasks_outlast_a_limit_ctrl_c_and_a_kill(Kind::Claude);
}

#[test]
fn in_codex() {
    six_tasks_outlast_a_limit_ctrl_c_and_a_kill(Kind::Codex);
}

#[test]
fn in_gemini() {
    six_tasks_outlast_a_limit_ctrl_c_and_a_kill(Kind::Gemini);
}
