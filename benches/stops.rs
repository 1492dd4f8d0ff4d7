//! A green stop after an edit, beside the project's own test command.

use std::{cell::Cell, fs::File, process::Command};

use crate::{
    hooks::plugin_beside,
    projects,
    support::{
        Project, payload, repository,
        session::{node, sums},
    },
    timing::compare,
};

pub(crate) fn run() {
    let comment = |file: &'static str| {
        let mark = if file == "lib/add.js" { "//" } else { "#" };
        move |project: &Project, n: usize| {
            project.append(file, &format!("{mark} {n}\n"));
        }
    };
    measure("a shell suite", &sums(), "./scripts/test", &comment("lib/add.sh"));
    measure("node:test", &node(), "npm test", &comment("lib/add.js"));
    measure("pytest, 2,000 tests", &python(), "pytest", &comment("calc.py"));
    measure("the same, a new test", &python(), "pytest", &|project, n| {
        project.append("test_0.py", &format!("\ndef test_{n}():\n    assert add({n}, 0) == {n}\n"));
    });
    measure("the same, an edited test", &python(), "pytest", &|project, n| {
        project.append("test_0.py", &format!("    assert add(n, {n}) == n + {n}\n"));
    });
    let (wide, module) = (python(), |n: usize| format!("def f{n}(a):\n    return a + {n}\n\n"));
    let write = |project: &Project, from: usize| {
        let text: String = (from..from + 50).map(module).collect();
        (0..200).for_each(|n| _ = project.file(&format!("shop/m{n}.py"), &text));
    };
    write(&wide, 0);
    measure("the same, 200 files changed", &wide, "pytest", &|project, n| {
        if n == 0 {
            write(project, 1);
        }
        comment("calc.py")(project, n);
    });
    measure("jest, 20 files", &jest(), "npm test", &comment("lib/add.js"));
    let large = projects::of_size(25_000, 20_000);
    large.run("cp", &["-R", node().path(".").to_str().unwrap(), "."]).ok();
    measure("node:test, 25,000 files", &large, "npm test", &comment("lib/add.js"));
}

fn python() -> Project {
    let project = Project::new();
    project.link_tool("pytest", &repository().join("target/tools/python/bin/pytest"));
    let test = "import pytest\nfrom calc import add\n\n@pytest.mark.parametrize('n', range(100))\ndef test_adds(n):\n    assert add(n, 1) == n + 1\n";
    (0..20).for_each(|n| _ = project.file(&format!("test_{n}.py"), test));
    project.file("calc.py", "def add(a, b):\n    return a + b\n");
    project
}

fn jest() -> Project {
    let project = node();
    project
        .link("node_modules/.bin/jest", repository().join("target/tools/node_modules/.bin/jest"));
    let test = "test('adds', () => expect(require('../lib/add').add(2, 3)).toBe(5));\n";
    project
        .remove("test")
        .file("package.json", r#"{"scripts":{"test":"jest"}}"#)
        .file(".gitignore", "node_modules\n");
    (0..20).for_each(|n| _ = project.file(&format!("test/{n}.test.js"), test));
    project
}

/// `change` makes the edit with that number.
fn measure(name: &str, project: &Project, command: &str, change: &dyn Fn(&Project, usize)) {
    let (project, plugin, edits) =
        (project.clone().approvals_off(), plugin_beside(project), Cell::new(0));
    let mut stop = payload::stop();
    stop["cwd"] = project.root.to_str().into();
    plugin.file("stop", stop.to_string());
    project.commit("Start");
    // Git reads files again while they are as new as its index.
    std::thread::sleep(std::time::Duration::from_secs(2));
    project.begin();
    let edit = || change(&project, edits.replace(edits.get() + 1));
    let own = || -> Command {
        edit();
        let mut shell = project.command("sh");
        shell.args(["-c", command]);
        shell
    };
    let hook = || -> Command {
        edit();
        let mut hook = project.command(plugin.path("piton"));
        hook.args(["hook", "claude"]).stdin(File::open(plugin.path("stop")).unwrap());
        hook
    };
    let [own, hook] = compare(15, [&own, &hook]);
    edit();
    project.stop().says("Piton ✓");
    let limit = own.milliseconds * 1.1 + 100.0;
    println!(
        "  {name:<28} {:.2} of the limit  ({:.0} ms; `{command}` takes {:.0} ms, and 1.1 times that plus 100 is {limit:.0})",
        hook.milliseconds / limit,
        hook.milliseconds,
        own.milliseconds
    );
}
