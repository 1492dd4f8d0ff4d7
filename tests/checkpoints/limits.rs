use std::time::{Duration, SystemTime};

use super::{NOTES, project};
use crate::support::{Project, assert_mode, payload::start};

fn begin(project: &Project) {
    project.hook("claude", &start("startup", "later"));
}

#[test]
fn copies_are_private_and_stand_once() {
    let project = project();
    project.file("again.md", NOTES).file(".env.local", "KEY=made-up-1234-value\n").prompted();
    begin(&project);
    assert_eq!(project.copies_of(NOTES), 1);
    assert!(
        project.stored().iter().all(|it| !String::from_utf8_lossy(it).contains("made-up-1234"))
    );
    for dir in ["blobs", "checkpoints"] {
        assert_mode(project.home.join(".local/state/piton").join(dir), 0o700);
    }
    assert_eq!(project.git("status --short --ignored").stdout.lines().count(), 5);
}

#[test]
fn a_large_or_secret_file_counts_as_having_no_copy() {
    let project = project();
    project.file("video.bin", "small at first").prompted();
    project.file("video.bin", vec![7; 21 << 20]).file("prod.env", "A=1\n").prompted();
    project.piton("restore").says("No copy: prod.env (it is secret), video.bin (it is too large).");
    project
        .call("mv video.bin film.bin; mv film.bin video.bin; mv prod.env live.env")
        .says_nothing();
    project
        .call("rm video.bin live.env")
        .says("There is no copy of live.env (it is secret), video.bin")
        .never_says("piton restore");
    project
        .piton("restore video.bin")
        .exits(1)
        .says("There is no copy of video.bin: it is too large.");
    assert!(!project.has("video.bin"));
}

#[test]
fn the_oldest_versions_make_room() {
    let project = project();
    project.user_config("[checkpoints]\ntotal_megabytes = 4\n");
    let version = |n: u8| vec![n; 900 << 10];
    for n in 0..8 {
        project.file("data.bin", version(n)).prompted();
    }
    assert!(project.stored().iter().map(Vec::len).sum::<usize>() < 4 << 20);
    assert_eq!([0, 6, 7].map(|n| project.copies_of(version(n))), [0, 1, 1]);
    assert_eq!(project.copies_of(NOTES), 1);
    project.piton("restore --at 2 data.bin").exits(1).says("went to make room");
    project
        .file("data.bin", vec![9; 5 << 20])
        .prompted()
        .piton("restore")
        .says("data.bin (there was no room)");
    assert_eq!(project.copies_of(NOTES), 1);
}

#[test]
fn versions_go_after_a_week() {
    let project = project();
    project.call("echo second > notes.md");
    project.call("echo third > notes.md");
    let (state, days) =
        (project.home.join(".local/state/piton"), |n: u64| Duration::from_secs(n * 24 * 3600));
    let corner = state.join("checkpoints").read_dir().unwrap().next().unwrap().unwrap().path();
    let log = std::fs::read_to_string(corner.join("log.jsonl")).unwrap();
    let aged = log.lines().skip(1).zip([9, 8, 6]).map(|(line, age)| {
        let mut entry: serde_json::Value = serde_json::from_str(line).unwrap();
        entry["at"] = serde_json::json!(SystemTime::now() - days(age));
        format!("\n{entry}")
    });
    std::fs::write(corner.join("log.jsonl"), aged.collect::<String>()).unwrap();
    begin(&project.sibling("other"));
    assert_eq!([NOTES, "second\n", "third\n"].map(|it| project.copies_of(it)), [0, 1, 1]);
    project.remove("photos").piton("restore --at 2 photos notes.md").ok();
    assert_eq!(project.read("notes.md"), "second\n");

    // Nobody has worked here for a week.
    project.user_config("[checkpoints]\ndays = 0\n");
    piton::testing::base::fs::set_modified(&state.join("swept"), SystemTime::now() - days(2))
        .unwrap();
    begin(&project.sibling("other"));
    assert_eq!(project.copies_of("second\n"), 0);
    project.piton("restore").says("Nothing is kept");
}

#[test]
fn the_copies_of_a_deleted_project_go_unless_an_agent_deleted_it() {
    let (by_person, by_agent) = (project(), project());
    begin(&by_person);
    std::fs::remove_dir_all(&by_person.root).unwrap();
    begin(&by_person.sibling("other"));
    assert_eq!(by_person.copies_of(NOTES), 0);

    let (other, mut after) =
        (by_agent.sibling("other"), crate::support::payload::ran("./clean", 0, ""));
    std::fs::remove_dir_all(&by_agent.root).unwrap();
    after["cwd"] = by_agent.root.to_str().into();
    other.hook("claude", &after);
    begin(other.settle());
    other.piton("restore '../my café'").ok();
    assert_eq!(by_agent.read("notes.md"), NOTES);
}

#[test]
fn a_home_or_a_large_folder_without_git_is_not_kept_and_that_is_said_once() {
    let project = Project::new();
    let mut home = project.clone();
    home.root = project.home.clone();
    for n in 0..2001 {
        project.file(&format!("f{n}"), "Some text.");
    }
    for place in [project, home.file("diary", "Some text.").clone()] {
        place
            .prompted()
            .next_hook()
            .says("Piton keeps no checkpoints here")
            .never_says("additionalContext");
        place.prompted().call("true > /dev/null; touch x").says_nothing();
        assert_eq!(place.copies_of("Some text."), 0);
    }
}

#[test]
fn only_the_user_switches_checkpoints_off() {
    let project = project();
    project
        .file(".piton/config.toml", "[checkpoints]\nkeep = false\n")
        .file("b", "Kept.")
        .prompted();
    project.user_config("[checkpoints]\nkeep = false\n").file("c", "Not kept.").prompted();
    assert_eq!(["Kept.", "Not kept."].map(|it| project.copies_of(it)), [1, 0]);
}

#[test]
fn uninstall_offers_to_remove_the_copies() {
    let project = project();
    project.piton("uninstall").ok().says("remove the kept copies").says("The copies stay");
    project.piton("uninstall --project --yes").ok();
    project.piton("uninstall --dry-run --yes").ok();
    assert_eq!(project.copies_of(NOTES), 1);
    project.piton("uninstall --yes").ok().says("The copies are removed");
    assert_eq!(project.copies_of(NOTES), 0);
    project.piton("restore").says("Nothing is kept");
}
