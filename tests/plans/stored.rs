//! `tests/samples/format-1/` is a project as the first stored format left it. It is never
//! regenerated: every later version must open it whole.

use crate::support::Project;

fn sample() -> Project {
    let project = Project::from_repository(&["tests/samples/format-1/."]);
    std::fs::rename(project.path("piton"), project.path(".piton")).unwrap();
    project
}

#[test]
fn the_queue_and_memory_of_format_1_open_whole() {
    let project = Project::new();
    let sample = crate::support::repository().join("tests/samples/format-1-queue");
    project.run("cp", &["-R", sample.to_str().unwrap(), ".piton"]).ok();
    let list = project.piton("queue list --all").ok();
    assert_eq!(list.stderr, "");
    list.says("high    small  Cache prices").says("dropped").says("plan search").says("done");
    project.piton("queue next").ok().says("The owner: Euro");
    project.piton("context").ok().says("Dates are UTC").says("Migrate before seeding");
    project.piton("map").ok().says("Gone; delete the note or move it: lib/");
}

#[test]
fn its_live_plan_opens_and_goes_on() {
    let project = sample();
    assert_eq!(project.statuses(), "done done done dropped blocked");
    project.piton("validate").ok().says("3 plans, 0 problems");
    project
        .piton("brief")
        .ok()
        .says("Resume: Ask about the last word")
        .says("Learned: Words are short");
    project.piton("plan propose p").ok().says("Gate one").never_says("Task one");
    project.piton("task unblock p five").ok();
    project.piton("task start p five").ok();
}

#[test]
fn its_archives_open() {
    let project = sample();
    project.piton("plan list --all").ok().says("(closed; 1/1 done)").says("(abandoned; 0/0 done)");
    project.piton("search not worth").ok().says("abandoned");
    project.piton("plan reopen say-zero execute").ok();
    project.piton("validate").ok();
}
