//! A stop after hundreds of files have changed.

use crate::support::{Project, session::sums};

fn module(n: usize, name: &str) -> String {
    format!("def f{n}(items):\r\n    return {name}(items, 3)\r\n")
}

/// Each module has had a name changed. Git keeps them with other line ends than the disk has.
fn renamed() -> Project {
    let project = sums().approvals_off();
    project.file(".gitattributes", "*.py text eol=crlf\n");
    project.file(".piton/config.toml", "[edits]\nlint = false\nformat = false\n");
    for n in 0..300 {
        project.file(&format!("shop/m{n}.py"), module(n, "old_name"));
    }
    project.begin();
    for n in 0..300 {
        project.file(&format!("shop/m{n}.py"), module(n, "new_name"));
    }
    project
}

#[cfg(unix)]
#[test]
fn git_is_not_started_for_each_file() {
    let project = renamed();
    let git = crate::support::which("git");
    let counting = format!("#!/bin/sh\necho >> \"$HOME/gits\"\nexec '{}' \"$@\"\n", git.display());
    project.remove("../home dir/bin/git").script("../home dir/bin/git", &counting);
    project.stop().lets_go().says("Piton ✓");
    let starts = project.read("../home dir/gits").len();
    assert!((1..40).contains(&starts), "git started {starts} times");
}

#[test]
fn a_stub_and_a_suppression_are_found_among_them() {
    let project = renamed();
    project.file("shop/m250.py", "def f250(items):\r\n    raise NotImplementedError\r\n");
    project.file("shop/m299.py", module(299, "new_name").replace("3)", "3)  # type: ignore"));
    project.stop().blocks().says("shop/m250.py:2").says("shop/m299.py:2");
}

#[test]
fn coupling_is_compared_over_all_files_however_many_changed() {
    let project = sums().approvals_off();
    project.file(".piton/config.toml", "[edits]\nlint = false\nformat = false\n");
    let write = |folder: &str, text: &str| {
        for n in 0..150 {
            project.file(&format!("{folder}/m{n}.py"), format!("{text}N = {n}\n"));
        }
    };
    write("few", "import os\n");
    write("many", &"import os\n".repeat(9));
    project.begin();
    write("few", "# A header.\nimport os\n");
    write("many", &format!("# A header.\n{}", "import os\n".repeat(9)));
    project.append("few/m0.py", "import sys\n").stop().says("✓").never_says("coupling");
}
