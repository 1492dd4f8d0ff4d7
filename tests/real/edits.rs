//! After an edit, with the real formatters and linters.

use serde_json::json;

use crate::support::{
    Project,
    payload::{event, stop},
};

fn python() -> Project {
    let project = Project::new().with_tools(&["ruff"]);
    project.file("pyproject.toml", "[tool.ruff.lint]\nselect = [\"F\", \"E713\"]\n");
    project
}

#[test]
fn python_is_formatted_and_only_new_findings_are_shown() {
    let project = python();
    project.file("app.py", "import sys\n\nx = 1\n").begin();
    project
        .edit("app.py", "import os\nimport sys\n\nx = [ 1,2 ]\n")
        .says("formatted app.py")
        .says("app.py:1: F401 `os`")
        .never_says("`sys`");
    assert_eq!(project.read("app.py"), "import os\nimport sys\n\nx = [1, 2]\n");
    project.edit("app.py", "import os\nimport sys\n\nx = [1, 3]\n").says_nothing();
    assert_eq!(project.snapshot(".").len(), 2, "a tool left something in the project");
}

#[test]
fn safe_fixes_wait_for_stop_and_remove_nothing() {
    let project = python();
    project.file("app.py", "x = 1\n").begin();
    let code = "import os\n\nx = not 1 in [1]\n";
    project.edit("app.py", code);
    assert_eq!(project.read("app.py"), code);
    project.hook("claude", &stop()).never_says("block");
    assert_eq!(project.read("app.py"), "import os\n\nx = 1 not in [1]\n");
}

#[test]
fn what_was_never_formatted_stays_so() {
    let project = python();
    project.file("old.py", "a = [ 1,2 ]\nb = 1\n").file(".gitignore", "made.py\n").begin();
    for (file, text) in [
        ("old.py", "a = [ 1,2 ]\nb = 2\n"),
        ("made.py", "a = [ 1 ]\n"),
        ("gen.py", "# @generated\na = [ 1 ]\n"),
    ] {
        project.edit(file, text).never_says("formatted");
        project.hook("claude", &stop());
        assert_eq!(project.read(file), text);
    }
    project.remove("pyproject.toml").edit("new.py", "a = [ 1 ]\n").says_nothing();
}

#[test]
fn the_hosts_own_copy_of_the_file_counts_as_before() {
    let project = python();
    let response = json!({ "tool_name": "Edit", "tool_input": { "file_path": "a.py" }, "tool_response": { "originalFile": "a = [ 1 ]\n" } });
    project
        .file("a.py", "a = [ 2 ]\n")
        .hook("claude", &event("PostToolUse", response))
        .never_says("formatted");
}

#[test]
fn line_ends_and_a_byte_order_mark_survive() {
    let project = python();
    project
        .file("app.py", "\u{feff}x = 1\r\n")
        .begin()
        .edit("app.py", "\u{feff}x = 1\r\ny = [ 2 ]\r\n");
    assert_eq!(project.read("app.py"), "\u{feff}x = 1\r\ny = [2]\r\n");
}

#[test]
fn a_file_written_through_the_shell_is_seen_at_stop() {
    let project = python();
    project.begin().file("new.py", "x = [ y ]\n");
    project.hook("claude", &stop()).says("block").says("Undefined name `y`");
    assert_eq!(project.read("new.py"), "x = [y]\n");
    project.hook("claude", &stop()).says_nothing();
}

#[test]
fn a_projects_own_tools_run_only_once_approved() {
    let project = Project::new();
    let config = "import a11y from 'eslint-plugin-jsx-a11y';\n\
        export default [{ files: ['*.jsx'], ...a11y.flatConfigs.recommended }, { rules: { 'prefer-const': 2, 'no-debugger': 2 } }];\n";
    project
        .node_modules(&["prettier", "eslint", "eslint-plugin-jsx-a11y"])
        .file(".prettierrc", "{}")
        .file("eslint.config.mjs", config);
    project.file("a.jsx", "export const a = <img src=\"old\" />;\n").begin();
    let code =
        "export const a = <img src=\"old\" />;\nlet b = <img   src='new' />\nexport { b };\n";
    project
        .edit("a.jsx", code)
        .says("node_modules/.bin/prettier")
        .says("piton approve checks")
        .never_says("alt");
    assert_eq!(project.read("a.jsx"), code);
    project.at_terminal("approve").ok().says("node_modules/.bin/eslint");
    project
        .edit("a.jsx", code)
        .says("a.jsx:2: img elements must have an alt")
        .never_says("a.jsx:1");
    assert!(project.read("a.jsx").contains("let b = <img src=\"new\" />;"));
    project.hook("claude", &stop());
    assert!(project.read("a.jsx").contains("const b"));
}

#[test]
fn biome_and_stylelint() {
    let project = Project::new().approvals_off();
    project.node_modules(&["biome", "stylelint"]).file("web/biome.json", "{}");
    project.file("css/.stylelintrc.json", r#"{"rules":{"color-no-invalid-hex":true}}"#);
    project.file("web/a.ts", "debugger;\n").file("css/a.css", "a { color: #12; }\n").begin();
    project
        .edit("web/a.ts", "debugger;\nexport const same = (a: number) => a==1\n")
        .says("web/a.ts:2")
        .says("noDoubleEquals")
        .never_says("noDebugger");
    assert!(project.read("web/a.ts").ends_with("a == 1;\n"));
    project
        .edit("css/a.css", "a { color: #12; }\nb { color: #xyz; }\n")
        .says("css/a.css:2")
        .never_says("#12");
    project.hook("claude", &stop());
    assert!(project.read("web/a.ts").starts_with("debugger;"));
}

#[test]
fn rust() {
    let project = Project::new().approvals_off().with_tools(&[
        "cargo",
        "rustc",
        "rustfmt",
        "cargo-clippy",
        "clippy-driver",
    ]);
    project
        .file("Cargo.toml", "[package]\nname = \"a\"\nedition = \"2021\"\n")
        .file("src/other.rs", "pub fn   f(){}\n");
    let old = "pub mod other;\npub fn old() -> u8 {\n    return 1;\n}\n";
    project.file("src/lib.rs", old).begin();
    let output =
        project.edit("src/lib.rs", &format!("{old}pub async fn new(a:&str)->bool{{a.len()==0}}\n"));
    output.says("src/lib.rs:6: warning: length comparison to zero").never_says("return");
    assert_eq!(project.read("src/other.rs"), "pub fn   f(){}\n");
}

#[test]
fn go_and_its_dependents() {
    let project = Project::new();
    project.user_config("[edits]\nseconds = 50\n");
    project.file("go.mod", "module shop\n\ngo 1.19\n").file("price/price.go", "package price\n");
    project.file("cart/cart.go", "package cart\n\nimport _ \"shop/price\"\n").begin();
    let output = project.edit("price/price.go", "package price\nfunc F(a int) {a = a}\n");
    output
        .says("price/price.go:3: self-assignment")
        .says("is used by shop/cart")
        .says("has no test");
}

#[test]
fn shell() {
    let project = Project::new();
    project.file("run.sh", "#!/bin/sh\nls $1\n").begin();
    project
        .edit("run.sh", "#!/bin/sh\n\nls $1\ncd $2 || exit\n")
        .says("run.sh:4")
        .says("SC2086")
        .never_says("run.sh:3");
}

#[test]
fn notes_come_once_per_file() {
    let project = Project::new();
    project
        .file("lib/price.js", "1\n")
        .file("lib/cart.js", "require('./price');\n")
        .file("lib/shop.js", "// the price\n");
    project
        .file("test/cart.test.js", "test('a', () => assert.equal(1, 2));\n")
        .file("big.js", "1\n".repeat(400))
        .begin();
    let long = "1\n".repeat(301);
    project
        .edit("lib/price.js", &long)
        .says("grown to 301 lines")
        .says("has no test")
        .says("is used by lib/cart.js.");
    project.edit("lib/price.js", &(long.clone() + "2\n")).says_nothing();
    project.edit("lib/cart.js", "2\n").says_nothing();
    project.edit("big.js", &"2\n".repeat(410)).never_says("grown");
    project.edit("notes.md", &long).says_nothing();
    project.file("lib/shop.js", &long).hook("claude", &stop()).never_says("grown");
    project
        .hook("claude", &event("UserPromptSubmit", json!({ "prompt": "More" })))
        .says("lib/shop.js has grown");
}

#[test]
fn a_hanging_formatter_is_ended_and_then_left_out() {
    let project = Project::new().approvals_off();
    project.file(".piton/config.toml", "[edits]\nseconds = 1\n").file("ruff.toml", "");
    project.script(".venv/bin/ruff", "#!/bin/sh\necho >> \"$HOME/calls\"\nsleep 600\n").begin();
    for n in 0..4 {
        project.edit("a.py", &format!("a = {n}\n")).says_nothing();
    }
    assert_eq!(project.read("../home dir/calls").len(), 2);
}

#[test]
fn shell_is_formatted_as_the_editorconfig_says() {
    let project = Project::new();
    project.begin().edit("a.sh", "if true;then\necho a\nfi\n").never_says("formatted");
    project.file(".editorconfig", "[*.sh]\nindent_style = space\nindent_size = 3\n");
    project.edit("b.sh", "if true;then\necho b\nfi\n").says("formatted b.sh");
    assert_eq!(project.read("b.sh"), "if true; then\n   echo b\nfi\n");
}

#[test]
fn the_projects_own_formatter_is_used() {
    let project = Project::new().with_tools(&["ruff", "black"]);
    project.file(
        "pyproject.toml",
        "[tool.black]\nskip-string-normalization = true\n[tool.ruff.lint]\nselect = [\"F\"]\n",
    );
    project.begin().edit("app.py", "import os\nx = [ 'a' ]\n").says("F401");
    assert_eq!(project.read("app.py"), "import os\n\nx = ['a']\n");
    project.remove("../home dir/bin/black").edit("other.py", "x = [ 'a' ]\n").says_nothing();
}

#[test]
fn formatting_comes_before_the_evidence() {
    let project = python().approvals_off();
    let agent = project.as_agent("one");
    project.file("app.py", "x = 0\n").begin().piton("plan new p").ok();
    let plan = "title = 'T'\n[gates.g]\nrun = 'grep -q 1 app.py'\n[[tasks]]\nid = 't'\ntitle = 'T'\nfiles = ['app.py']\ngate = 'g'\n";
    project.file(".piton/plans/p/plan.toml", plan);
    agent.piton("task start p t").ok();
    project.file("test_app.py", "y = [ 2 ]\n");
    agent.piton("gate run p g").exits(1).says("Piton formatted test_app.py");
    project.file("app.py", "x = [ 1 ]\n");
    agent
        .piton("task done p t --what 'Set it' --answer reviewed='One line'")
        .ok()
        .says("was red, and is green");
    assert_eq!(project.read("app.py"), "x = [1]\n");
    project.stop().lets_go();
    assert_eq!(project.statuses(), "done");
    project.file("app.py", "x = [ 1,1 ]\n").piton("plan close p").ok();
    assert_eq!(project.read("app.py"), "x = [1, 1]\n");
}
