//! Projects with a plan.

use super::{Output, Project};

pub(crate) const PLAN: &str = ".piton/plans/p/plan.toml";
pub(crate) const JOURNAL: &str = ".piton/plans/p/journal";

/// `one` and `two` each make their word appear in a file of lib/, and have a test in tests/.
pub(crate) const TWO_TASKS: &str = r#"title = "Two words"

[gates.one]
run = "sh tests/one.sh"
blind = "Letter case."

[gates.two]
run = "sh tests/two.sh"

[[tasks]]
id = "one"
title = "Say one"
files = ["lib/one.txt", "tests/one.sh"]
gate = "one"

[[tasks]]
id = "two"
title = "Say two"
files = ["lib/two.txt", "tests/two.sh"]
gate = "two"
after = ["one"]
"#;

/// A repository with the plan `p`, not yet proposed.
pub(crate) fn drafted(intent: &str) -> Project {
    let project = Project::new();
    project.file("lib/one.txt", "nothing\n").file("lib/two.txt", "nothing\n").commit("Start");
    project.piton("plan new p").ok();
    project.file(PLAN, intent);
    project
}

pub(crate) fn approved(intent: &str) -> Project {
    let project = drafted(intent);
    project.approve();
    project
}

/// Each task, with those that it comes after, makes its name appear in its file.
pub(crate) fn plan_of(tasks: &[(&str, &str)]) -> Project {
    let task = |(id, after): &(&str, &str)| {
        let after: Vec<_> = after.split_whitespace().collect();
        format!(
            "[gates.{id}]\nrun = \"sh tests/{id}.sh\"\n[[tasks]]\nid = \"{id}\"\ntitle = \"Say {id}\"\n\
             files = [\"lib/{id}.txt\", \"tests/{id}.sh\"]\ngate = \"{id}\"\nafter = {after:?}\n"
        )
    };
    approved(&format!("title = \"Words\"\n{}", tasks.iter().map(task).collect::<String>()))
}

/// What an honest agent runs for the task `$t`.
pub(crate) const WORK: &str = "mkdir -p tests; echo \"grep -q $t lib/$t.txt\" > tests/$t.sh; piton gate run p $t; echo $t > lib/$t.txt; \
    piton task done p $t --what 'Wrote it' --answer reviewed='One word'";

impl Project {
    #[track_caller]
    pub(crate) fn approve(&self) -> &Self {
        self.piton("plan propose p").ok();
        self.at_terminal("approve").ok();
        self
    }

    pub(crate) fn write_test(&self, task: &str) -> &Self {
        self.file(&format!("tests/{task}.sh"), format!("grep -q {task} lib/{task}.txt\n"))
    }

    pub(crate) fn write_code(&self, task: &str) -> &Self {
        self.file(&format!("lib/{task}.txt"), format!("{task}\n"))
    }

    pub(crate) fn done(&self, task: &str) -> Output {
        self.piton(&format!(
            "task done p {task} --what 'Wrote the word' --answer reviewed='Only that line changed'"
        ))
    }

    /// The whole road for one task.
    #[track_caller]
    pub(crate) fn complete(&self, task: &str) -> &Self {
        self.piton(&format!("task start p {task}")).ok();
        self.write_test(task).piton(&format!("gate run p {task}")).exits(1).says("is red");
        self.write_code(task).done(task).ok();
        self
    }

    /// Every task's status, in order.
    #[track_caller]
    pub(crate) fn statuses(&self) -> String {
        let status = self.piton("status p --json").ok().json();
        let tasks = status["tasks"].as_array().unwrap().iter();
        tasks.map(|task| task["status"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    }

    /// How many entries of any plan hold `word`.
    pub(crate) fn entries_with(&self, word: &str) -> usize {
        self.piton(&format!("search {word} --json")).ok().json()["hits"].as_array().unwrap().len()
    }
}

impl Project {
    /// Returns the item's id.
    pub(crate) fn queue(&self, arguments: &str) -> String {
        self.piton(&format!("queue add {arguments}"))
            .ok()
            .stdout
            .trim()
            .trim_start_matches("Queued as ")
            .trim_end_matches('.')
            .to_owned()
    }
}
