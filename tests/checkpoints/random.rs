//! Random writes, moves and deletions between hooks, with `kill -9` among them.

use std::{fs, thread::sleep, time::Duration};

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};

use crate::support::{
    Project,
    payload::{bash, prompt, ran},
};

const PATHS: [&str; 7] = ["a", "b c", "d/e", "d/é", "d/f/g", "-h", "i/j"];

#[derive(Debug, Clone)]
enum Step {
    Write(usize, Vec<u8>, bool),
    Move(usize, usize),
    Delete(usize),
    DeleteFolder,
    Commit,
}

/// How a call ends.
#[derive(Debug, Clone, Copy)]
enum End {
    AfterTool,
    Prompt,
    /// The checkpoint is killed this many tenths of a millisecond after its hook.
    Killed(u64),
}

fn step() -> impl Strategy<Value = Step> {
    let (path, byte) = (0..PATHS.len(), prop::sample::select(&b"ab\r\n\0\xff"[..]));
    prop_oneof![
        6 => (path.clone(), vec(byte, 0..4), any::<bool>()).prop_map(|(at, bytes, runs)| Step::Write(at, bytes, runs)),
        2 => (path.clone(), path.clone()).prop_map(|(from, to)| Step::Move(from, to)),
        2 => path.prop_map(Step::Delete),
        1 => Just(Step::DeleteFolder),
        1 => Just(Step::Commit),
    ]
}

fn end() -> impl Strategy<Value = End> {
    prop_oneof![Just(End::AfterTool), Just(End::Prompt), (0..120_u64).prop_map(End::Killed)]
}

fn take(project: &Project, step: &Step) {
    match step {
        Step::Write(at, bytes, runs) => {
            project.file(PATHS[*at], bytes).chmod(PATHS[*at], if *runs { 0o755 } else { 0o644 });
        }
        Step::Move(from, to) => {
            fs::create_dir_all(project.path(PATHS[*to]).parent().unwrap()).unwrap();
            let _ = fs::rename(project.path(PATHS[*from]), project.path(PATHS[*to]));
        }
        Step::Delete(at) => _ = fs::remove_file(project.path(PATHS[*at])),
        Step::DeleteFolder => _ = fs::remove_dir_all(project.path("d")),
        Step::Commit if project.has(".git") => _ = project.commit("Save"),
        Step::Commit => {}
    }
}

/// Kills the processes that are taking this project's checkpoints. Only Linux lists them.
#[cfg(target_os = "linux")]
fn kill_takers(project: &Project) {
    let home = format!("HOME={}\0", project.home.display());
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let is_piton =
            fs::read_link(process.path().join("exe")).is_ok_and(|it| it.ends_with("piton"));
        if is_piton
            && fs::read_to_string(process.path().join("environ")).is_ok_and(|it| it.contains(&home))
        {
            let id = process.file_name().to_str().unwrap().parse().unwrap();
            // SAFETY: it only sends a signal, to a process that this test's hook started.
            unsafe { libc::kill(id, libc::SIGKILL) };
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(13), failure_persistence: None, max_shrink_iters: 30, ..Config::default() })]

    #[test]
    fn every_version_that_existed_at_a_hook_can_be_restored(has_git in any::<bool>(), calls in vec((vec(step(), 1..5), end()), 4..9)) {
        let (project, mut seen) = (Project::new(), Vec::new());
        project.file("a", "start").file("d/e", "start\r\n");
        if has_git {
            project.commit("Start");
        }
        let mut before_a_call = || {
            project.hook("claude", &bash("./script"));
            let id = project.piton("restore --json").json()["checkpoints"][0]["id"].clone();
            seen.push((id, project.snapshot(".")));
        };
        for (steps, end) in &calls {
            before_a_call();
            for step in steps { take(&project, step); }
            project.hook("claude", &if matches!(end, End::Prompt) { prompt("Go.") } else { ran("./script", 0, "") });
            if let End::Killed(tenths) = end {
                sleep(Duration::from_micros(tenths * 100));
                #[cfg(target_os = "linux")]
                kill_takers(&project);
            }
        }
        before_a_call();
        for (id, files) in seen.iter().filter(|it| !it.1.is_empty()) {
            project.snapshot(".").keys().for_each(|file| _ = project.remove(file));
            project.piton(&format!("restore --at {id} .")).ok();
            prop_assert_eq!(&project.snapshot("."), files, "checkpoint {}", id);
        }
    }
}
