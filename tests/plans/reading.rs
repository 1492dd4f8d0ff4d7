//! plan.toml as people write it, and plans as Piton shows them.

use super::{JOURNAL, PLAN, TWO_TASKS, approved, drafted};

#[test]
fn each_mistake_is_shown_at_its_line() {
    let mistakes = [
        ("after = ", "afetr = ", 21, "did you mean `after`?"),
        ("gate = \"two\"", "gate = \"tow\"", 20, "there is no gate `tow`"),
        ("[\"one\"]", "[\"one\",\n\"three\"]", 22, "there is no task `three`"),
        ("gate = \"one\"", "gate = \"one\"\nafter = [\"two\"]", 15, "one -> two -> one"),
        ("id = \"two\"", "id = \"one\"", 17, "two tasks are named"),
        ("gate = \"one\"\n", "", 11, "has no gate"),
        ("\"lib/one.txt\"", "\"../outside\"", 13, "inside the project"),
        ("[gates.two]", "<<<<<<< HEAD\n[gates.two]\n=======\n>>>>>>> other", 7, "merge conflict"),
        (
            "[\"one\"]\n",
            &format!("[]\n[[rules]]\npaths = [\"*\"]\ntext = \"{}\"", "x".repeat(1201)),
            24,
            "1201 characters",
        ),
    ];
    for (old, new, line, message) in mistakes {
        let project = drafted(&TWO_TASKS.replacen(old, new, 1));
        project.piton("status p").exits(2).says(&format!("plan.toml:{line}:")).says(message);
        project.piton("validate").exits(1).says(message);
    }
}

#[test]
fn another_editors_way_of_saving_changes_nothing() {
    let project = approved(TWO_TASKS);
    project.complete("one");
    let files = project.snapshot(JOURNAL).into_keys().map(|name| format!("{JOURNAL}/{name}"));
    for file in files.chain([PLAN.into(), ".piton/plans/p/PLAN.md".into()]) {
        project.file(
            &file,
            format!("\u{feff}{}", project.read(&file).replace('\n', "\r\n").replace("  ", "\t")),
        );
    }
    project.remove(".piton/local").piton("validate").ok();
    project.complete("two");
}

#[test]
fn unknown_names_get_a_suggestion_and_commands_work_from_any_folder() {
    let project = approved(TWO_TASKS);
    project.piton("task start p onee").exits(2).says("did you mean `one`?");
    project.piton("gate run pp one").exits(2).says("did you mean `p`?");
    project
        .write_test("one")
        .write_code("one")
        .sh(&format!("cd lib && '{}' gate run p one", crate::support::PITON))
        .ok();
}

#[test]
fn status_is_a_table() {
    let project = approved(TWO_TASKS);
    project.complete("one").file("lib/one.txt", "one more\n");
    let wanted = "\
p: Two words (execute; 1/2 done, 1 to recheck)

  stale  one  Say one  one green  changed: lib/one.txt
  doing  two  Say two  two

Next: Write the test for task two first, and see it fail:
  piton gate run p two
";
    assert_eq!(project.piton("status").ok().stdout, wanted);
}

#[test]
fn review_shows_the_graph_the_runs_and_what_judges_differently() {
    let project = approved(&TWO_TASKS.replace("Say one", "Say \\\"<b>one</b>\\\" | ]"));
    project.file("tests/old.sh", "true\n").commit("Plan").git("checkout -qb work");
    project.piton("task start p one").ok();
    project
        .remove("tests/old.sh")
        .file("tests/one.sh", "grep -q one lib/one.txt || { echo ImportError; exit 1; }\n");
    project.piton("gate run p one").exits(1);
    project.write_code("one").done("one").ok();
    project.piton("decide p --what 'Lower case' --why Simpler").ok();
    (project.replace(PLAN, "sh tests/two.sh", "true").piton("review p").ok())
        .says("t0[\"one: Say #34;#60;b#62;one#60;#47;b#62;#34; #124; #93;\"]:::done\n  t1[\"two: Say two\"]:::doing\n  t0 --> t1")
        .says("| run before the code existed | green |")
        .says("reviewed: Only that line changed")
        .says("- decided: Lower case (why: Simpler)")
        .says("gate `two` **changed** from ` sh tests/two.sh ` to ` true `")
        .says("` tests/old.sh ` was **deleted**")
        .never_says("<b>");
    project.piton("review p --base nowhere").exits(2);
}

#[test]
fn agent_brief_holds_all_that_a_subagent_needs() {
    let project = approved(&format!(
        "{TWO_TASKS}[[rules]]\npaths = [\"lib/**\"]\ntext = \"Lower case only.\"\n"
    ));
    (project.piton("agent-brief p one").ok())
        .says("lib/one.txt")
        .says("Rule: Lower case only.")
        .says("`piton gate run p one` is red")
        .says("piton log p --task one");
}

#[test]
fn records_hold_no_secret_output_or_absolute_path() {
    let project =
        approved(&TWO_TASKS.replace("sh tests/one.sh", "echo GATE-$((1+1)); sh tests/one.sh"));
    let what = format!("Used DB_PASSWORD=hunter2hunter2 in {}/lib", project.root.display());
    project.complete("one").piton(&format!("log p --what '{what}'")).ok();
    let records: String = project
        .snapshot(JOURNAL)
        .into_values()
        .map(|(bytes, _)| String::from_utf8(bytes).unwrap())
        .collect();
    assert!(records.contains("Used DB_PASSWORD=[redacted] in ./lib"));
    assert!(!records.contains("GATE-2") && !records.contains("café"));
    project.commit("Work").git("ls-files").never_says(".piton/local");
}

#[test]
fn carriage_returns_alone_end_lines() {
    let project = drafted(&TWO_TASKS.replace('\n', "\r"));
    project.file(".piton/plans/p/PLAN.md", "# P\r\r## Requirement\r\rTwo words.\r");
    project.approve().piton("review p").ok().says("Two words.");
}

#[test]
fn the_prose_is_read_and_archived_under_any_letter_case() {
    for template in ["rm .piton/plans/p/PLAN.md", "true"] {
        let (project, prose) = (drafted(TWO_TASKS), "## Requirement\n\nIn lower case.\n");
        project.sh(template).ok();
        project.file(".piton/plans/p/plan.md", prose).approve();
        project.piton("review p").ok().says("In lower case.");
        project.at_terminal("plan abandon p --why 'Not now'").ok();
        assert!(!project.has(".piton/plans/p"));
        project.piton("search lower").ok().says("In lower case.");
        project.piton("plan reopen p execute").ok();
        assert_eq!(project.read(".piton/plans/p/plan.md"), prose);
    }
}
