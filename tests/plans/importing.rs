//! `piton plan import`.

use serde_json::{Value, json};

use super::PLAN;
use crate::support::{Output, Project};

pub(super) const OWN_FORM: &str = "\
# Two words

## Context
People want words.

## Tasks
1. Say one
   Keep it in lower case.
   - Files: `lib/one.txt`, `tests/one.sh`
   - Check: `sh tests/one.sh`
2. Tidy up. Check: `test -d lib`
   - Proof: green

Check: `sh tests/all.sh`

## Risks
<!-- Check: `touch hidden` -->
```
1. No task. Check: `touch quoted`
```
";

fn import(text: &str) -> (Project, Output) {
    let project = Project::new();
    let output = project.file("in.md", text).commit("Start").piton("plan import in.md --name p");
    (project, output)
}

fn each(project: &Project, key: &str) -> Value {
    project.toml(PLAN)["tasks"].as_array().unwrap().iter().map(|it| it[key].clone()).collect()
}

#[test]
fn its_own_form_gives_a_draft_with_gates_and_all_of_the_prose() {
    for text in [OWN_FORM.to_owned(), format!("\u{feff}{}", OWN_FORM.replace('\n', "\r\n"))] {
        let (project, output) = import(&text);
        output.ok().says("a draft with 2 tasks").says("piton plan propose p");
        let gates = json!({
            "g1": { "run": "sh tests/one.sh" },
            "g2": { "run": "test -d lib" },
            "all": { "run": "sh tests/all.sh" },
        });
        assert_eq!(project.toml(PLAN)["gates"], gates);
        assert_eq!(each(&project, "title"), json!(["Say one", "Tidy up"]));
        assert_eq!(each(&project, "description"), json!(["Keep it in lower case.", null]));
        assert_eq!(each(&project, "files")[0], json!(["lib/one.txt", "tests/one.sh"]));
        assert_eq!(each(&project, "proof")[1], "green");
        let prose = project.read(".piton/plans/p/PLAN.md");
        for kept in ["People want words.", "Risks", "touch hidden", "1. No task."] {
            assert!(prose.contains(kept), "{prose}");
        }
        project.piton("task start p t1").exits(1).says("not approved");
    }
}

#[test]
fn spec_kits_marks_give_the_order() {
    let (project, output) = import(
        "# Tasks: Albums\n\n## Phase 1: Setup\n\n- [x] T001 Make the folders\n- [ ] T002 Add a store\n\n\
         ## Phase 2: Stories\n\n**Goal**: See albums.\n\n- [ ] T003 [P] [US1] List them\n\
         - [ ] T004 [P] [US1] Sort them\n- [ ] T005 Wire both up\n",
    );
    output.ok().says("No check came with T002").says("1 ticked task");
    assert_eq!(
        each(&project, "after").as_array().unwrap()[1..],
        [json!(["T002"]), json!(["T002"]), json!(["T003", "T004"])]
    );
    let prose = project.read(".piton/plans/p/PLAN.md");
    assert!(prose.contains("Make the folders") && prose.contains("See albums."), "{prose}");
}

#[test]
fn openspecs_numbers_and_folder_give_the_names() {
    let project = Project::new();
    let list = "## 1. Theme\n\n- [ ] 1.1 Add colours\n  - for both modes\n- [ ] 1.2 Add a switch\n";
    project.file("changes/dark-mode/tasks.md", list).commit("Start");
    project.piton("plan import changes/dark-mode/tasks.md").ok().says("plans/dark-mode/");
    let tasks = &project.toml(".piton/plans/dark-mode/plan.toml")["tasks"];
    assert_eq!(tasks[0]["description"], "- for both modes");
    assert_eq!(tasks[1]["title"], "Add a switch");
}

#[test]
fn superpowers_steps_stay_inside_their_task() {
    let (project, output) = import(
        "# Cache Implementation Plan\n\n**Goal:** Be quick.\n\n### Task 1: Store\n\n**Files:**\n\
         - Create: `src/store.py`\n- Modify: `src/app.py:10-20`\n- Read: `README.md`\n\n\
         - [ ] **Step 1: Write the test**\n\n```python\n### Task 9: a comment\n```\n\n### Task 2: Expiry\n",
    );
    output.ok().says("2 tasks");
    assert_eq!(each(&project, "files")[0], json!(["src/store.py", "src/app.py"]));
    assert!(each(&project, "description")[0].as_str().unwrap().contains("Task 9: a comment"));
}

#[test]
fn what_cannot_be_imported_is_named_and_nothing_is_made() {
    for (text, cause) in [("Just words.\n", "lists no tasks"), ("- [x] 1.1 Done\n", "is ticked")] {
        let (project, output) = import(text);
        output.exits(2).says(cause);
        assert!(!project.has(".piton/plans"));
    }
    let (project, _) = import(OWN_FORM);
    project.piton("plan import nowhere.md").exits(2).says("no file nowhere.md");
    project.piton("plan import in.md --name p").exits(1).says("already a plan");
}
