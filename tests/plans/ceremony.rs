//! How little a plan asks and says.

use serde_json::json;

use super::{JOURNAL, PLAN, TWO_TASKS, approved, drafted, plan_of};
use crate::support::Project;

const PROSE: &str = ".piton/plans/p/PLAN.md";

fn journal(project: &Project) -> String {
    project
        .snapshot(JOURNAL)
        .into_values()
        .map(|(bytes, _)| String::from_utf8(bytes).unwrap())
        .collect()
}

#[test]
fn closing_a_task_starts_the_next_and_its_card_prints_once() {
    let project =
        approved(&TWO_TASKS.replace("after =", "description = \"Keep it short.\"\nafter ="))
            .as_agent("s");
    project.piton("task start p one").ok().says("Task one: Say one");
    project.write_test("one").piton("gate run p one").exits(1);
    let said = project.write_code("one").piton("task done p one --what 'Wrote it'").ok().stdout;
    let wanted = "\
Started Task two: Say two
  about  Keep it short.
  files  lib/two.txt, tests/two.sh
  after  one
  proof  gate two is seen red, then green
Gate two
  runs   sh tests/two.sh
Next: Write the test for task two first, and see it fail:
  piton gate run p two
";
    assert_eq!(said.split_once('\n').unwrap().1, wanted);
    project.piton("task start p two").ok().never_says("Keep it short");
    project.as_agent("s").hook("claude", &json!({ "hook_event_name": "SessionStart", "source": "compact", "session_id": "s", "cwd": project.root })).ok();
    project.piton("task start p two").ok().says("Keep it short");
}

#[test]
fn nothing_starts_beside_a_task_in_progress_or_under_an_engine() {
    let project = plan_of(&[("a", ""), ("b", ""), ("c", ""), ("d", "")]);
    project.piton("task start p b").ok();
    assert_eq!(project.complete("a").statuses(), "done doing todo todo");
    project.with_env("PITON_ENGINE", project.root.to_str().unwrap()).complete("b");
    assert_eq!(project.statuses(), "done done todo todo");
}

#[test]
fn a_question_is_asked_only_for_cause_and_an_unasked_answer_is_kept() {
    let intent = "title = \"t\"\ntrack = \"tdd\"\n[gates.g]\nrun = \"sh ok.sh\"\n\
                  [[tasks]]\nid = \"t\"\ntitle = \"Keep 30 days\"\ngate = \"g\"\nproof = \"green\"\n";
    let with = |code: &str| {
        let project = drafted(intent);
        project
            .file("ok.sh", "true\n")
            .file("lib/a.js", "function purge(days) {}\n")
            .file("README.md", "Call `purge(days)`.\n");
        project.commit("More").approve().piton("task start p t").ok();
        project.file("lib/a.js", code);
        project
    };
    let large: String = (0..200).map(|n| format!("let v{n};\n")).collect();
    let cases = [
        (
            "function purge(days) {}\nconst MOST = 250;\n".to_owned(),
            "answer numbers: The plan does not give 250.",
        ),
        ("function purge(days, now) {}\n".to_owned(), "answer docs: README.md names `purge`"),
        (format!("function purge(days) {{}}\n{large}"), "answer reviewed: It has 200 new lines"),
    ];
    for (code, question) in cases {
        let refusal = with(&code).piton("task done p t --what 'Did it'").exits(1).says(question);
        assert_eq!(refusal.stdout.matches("[ ]").count(), 1, "{}", refusal.stdout);
    }
    let project = with("function purge(days) {}\nconst KEPT = 30;\n");
    project
        .piton("task done p t --what 'Did it' --answer learned='Clocks drift' --answer docs=")
        .ok();
    assert_eq!(project.entries_with("drift"), 1);
    project.piton("validate").ok();
}

#[test]
fn one_answer_confirms_several_sections_in_the_users_own_words() {
    let project = drafted(&TWO_TASKS.replacen('\n', "\ntrack = \"full\"\n", 1)).as_agent("s");
    project.file(PROSE, "## Requirement\nWords.\n## Approach\nFiles.\n## Expected results\nTwo.\n");
    project.piton("next").ok().says("piton plan confirm p requirement approach results\n");
    project.piton("plan confirm p requirement --said INVENTED").ok().says("no words of the user's");

    let prompt = json!({ "hook_event_name": "UserPromptSubmit", "prompt": "Looks right to me", "session_id": "s", "cwd": project.root });
    project.hook("claude", &prompt).ok();
    project.piton("plan confirm p approach results --said INVENTED").ok();
    let journal = journal(&project);
    assert!(journal.matches("Looks right to me").count() == 2 && !journal.contains("INVENTED"));
    project.piton("plan propose p").ok().says("needs the user's approval");
}

#[test]
fn a_second_approval_shows_old_beside_new_and_nothing_else() {
    let project = drafted(TWO_TASKS);
    project
        .file(PROSE, "## Requirement\nTwo words.\nIn English.\n## Approach\nOne file each.\n")
        .approve();
    project.replace(PROSE, "English", "French").replace(
        PLAN,
        "sh tests/two.sh",
        "sh tests/deux.sh",
    );
    let wanted = "\
Plan p: Two words

Requirement
  was  In English.
  now  In French.

Gate two
  was  runs   sh tests/two.sh
  now  runs   sh tests/deux.sh

Approval lets Piton run the commands above in this repository, without asking again.
";
    let shown = project.piton("plan propose p").ok().stdout;
    assert!(shown.starts_with(wanted), "{shown}");
    project.at_terminal("approve").ok();
    project.piton("review p").ok().says("Changed after the first approval: gate two, the aim");
}

#[test]
fn tasks_that_share_a_file_stay_done_and_no_gate_runs_twice_on_the_same_code() {
    let counted = TWO_TASKS
        .replace("run = \"sh tests/one.sh\"", "run = \"echo >> ../runs; sh tests/one.sh\"")
        .replace("run = \"sh tests/two.sh\"", "run = \"echo >> ../runs; sh tests/two.sh\"");
    let project = approved(
        &counted
            .replace("proof", "x")
            .replace("gate = \"one\"", "gate = \"one\"\nproof = \"green\"")
            .replace("gate = \"two\"", "gate = \"two\"\nproof = \"green\""),
    );
    project.piton("task start p one").ok();
    project.write_test("one").write_code("one").done("one").ok();
    project
        .write_test("two")
        .write_code("two")
        .append("lib/one.txt", "more\n")
        .piton("gate run p two")
        .ok();
    project.done("two").ok().says("piton plan close p");
    project.piton("status").ok().says("2/2 done, 1 to recheck");
    assert_eq!(project.read("../runs").len(), 2);
    project.piton("plan close p").exits(1).says("2/2 done\n");
    project.piton("plan close p").exits(1);
    assert_eq!(project.read("../runs").len(), 3);
}

#[test]
fn a_second_plan_mentions_the_first() {
    let project = approved(TWO_TASKS);
    project.piton("plan new q").ok().says("Still under way: p: Two words (execute; 0/2 done)");
    project.piton("quick Other --gate false").ok().says("Still under way: p:");
}
