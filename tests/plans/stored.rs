//! Each `tests/samples/format-*/` is a project as that stored format left it. None is ever
//! regenerated: every later version must open them whole.

use crate::support::Project;

fn sample(format: u8) -> Project {
    let project = Project::from_repository(&[&format!("tests/samples/format-{format}/.")]);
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
    project.piton("queue next").ok().says("The user: Euro");
    project.piton("context").ok().says("Dates are UTC").says("Migrate before seeding");
    project.piton("map").ok().says("Gone; delete the note or move it: lib/");
}

#[test]
fn its_live_plan_opens_and_goes_on() {
    let project = sample(1);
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
    let project = sample(1);
    project.piton("plan list --all").ok().says("(closed; 1/1 done)").says("(abandoned; 0/0 done)");
    project.piton("search not worth").ok().says("abandoned");
    project.piton("plan reopen say-zero execute").ok();
    project.piton("validate").ok();
}

#[test]
fn format_3_opens_with_a_task_over_more_files_than_it_names() {
    let project = sample(3);
    for n in 0..210 {
        project.file(&format!("lib/{}/{n}.txt", n % 30), format!("{n}\n"));
    }
    project.piton("validate").ok().says("1 plan, 0 problems");
    assert_eq!(project.statuses(), "done");
    project.file("lib/7/7.txt", "edited\n");
    assert_eq!(project.statuses(), "stale");
}

#[test]
fn format_2_opens_whole_with_its_verdicts_costs_and_lessons() {
    let project = sample(2);
    project.piton("validate").ok().says("2 plans, 0 problems");
    assert_eq!(project.statuses(), "done todo");
    project.piton("review p").ok().says("challenger passed").says("$0.25");
    project
        .piton("review say-zero")
        .ok()
        .says("It is not in capitals")
        .says("` lib/extra.sh `")
        .says("FAIL: no zero");
    project.file("../home dir/.config/piton/lessons.md", project.read("user-lessons.md"));
    project.piton("context").ok().says("Words run together");
    project.piton("plan reopen say-zero execute").ok();
    project.piton("validate").ok();
}
