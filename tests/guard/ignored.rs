//! What `git status` does not show: ignored files, submodules and nested checkouts.

use serde_json::json;

use super::project;
use crate::support::{
    Project,
    payload::{bash, tool},
};

const REMOVALS: &str = "rm -rf data\nrm --rec data/\nrm -r data/*\ngit clean -fdx\ngit clean -fdX\n\
    git clean --forc -d -x -- 'dat*'\nfind data -type f -delete\nnpx rimraf data\n\
    rsync -a --delete x/ data/\ngit ls-files -oi --exclude-standard | grep ^data | xargs rm";

fn ignoring(patterns: &str) -> Project {
    let project = project();
    project.remove(".env").append(".gitignore", patterns).commit("Ignore");
    project
}

#[test]
fn ignored_content_asks() {
    for file in ["data/app.db", "data/notes.md", "data/2024/scans/page.png", "data/prod.env"] {
        let project = ignoring("data/\n");
        project.file("data/run.log", "1").file("data/__pycache__/a.pyc", "1");
        project.rules("allow", REMOVALS);
        project.file(file, "mine").rules("ask", REMOVALS);
        project.rules("ask", &format!("rm {file}\ncd data && rm -rf ./{}", &file[5..]));
        project.hook("claude", &bash("rm -rf data")).says(file).never_says("run.log");
        project.rules("allow", "git clean -fd\ngit clean -fdx -e data\nrm data/run.log");
    }
}

#[test]
fn what_a_tool_makes_again_does_not() {
    let project = ignoring(
        "dist\nlib\nes\ngen\nstage\n*.js\napp\nmy-env\n.coverage\n*.egg-info\nCargo.lock\n",
    );
    let manifest = json!({ "main": "lib/index.js", "scripts": { "b": "babel src --out-dir es" } });
    project.file("package.json", manifest.to_string()).file("src/main.ts", "1");
    project.file("tsconfig.json", "{ // Ours\n\"compilerOptions\": { \"outDir\": \"./gen\" } }");
    project.file("Makefile", "clean:\n\trm -rf stage\n").commit("Build");
    for made in "dist/a.html lib/a.json es/a.mjs gen/a.json stage/a src/main.js my-env/pyvenv.cfg \
                 my-env/lib/a.py .coverage a.egg-info/PKG-INFO Cargo.lock"
        .split(' ')
    {
        project.file(made, "1");
    }
    project.file("app", b"\x7fELF").file("src/parser.js", "// @generated\n");
    project.rules("allow", "git clean -fdx\nrm -rf dist lib es gen stage my-env app");
    project.file("src/mine.js", "1").rules("ask", "git clean -fdx");
    project.file("dist/shop.sqlite3", "rows").rules("ask", "rm -rf dist");
}

#[test]
fn replacing_an_ignored_file_asks() {
    let project = ignoring("data/\n");
    project.file("data/notes.md", "mine").file("data/app.db", "rows");
    project.rules(
        "ask",
        "git show HEAD:src/app.js > data/notes.md\ncurl -o data/app.db http://127.0.0.1:1/",
    );
    let write =
        |path| project.ruling(&tool("Write", json!({ "file_path": path, "content": "new" })));
    assert_eq!(
        ["data/notes.md", "data/new.md", "src/app.js"].map(write),
        ["ask", "allow", "allow"]
    );
}

#[test]
fn no_tool_makes_a_scratch_folder_again() {
    let project = ignoring("tmp\n");
    project
        .file("config.ru", "")
        .commit("Rack")
        .file("tmp/cache/a", "1")
        .file("tmp/pids/a.pid", "1");
    project.rules("allow", "rm -rf tmp");
    project.file("tmp/ideas.md", "mine").rules("ask", "rm -rf tmp");
}

#[test]
fn a_folder_with_tracked_files_is_no_output() {
    let project = project();
    project.file("build/release.sh", "1").commit("Scripts").file("build/new.sh", "1");
    project.rules("ask", "rm -rf build\ngit clean -fd");
}

#[test]
fn an_ignored_worktree_or_clone_asks_while_it_holds_work() {
    let project = ignoring("side/\n");
    project.git("worktree add -q side/tree");
    project.git("clone -q . side/clone");
    let removals =
        "rm -rf side\ngit clean -ffdx\nfind side -mindepth 1 -maxdepth 1 -exec rm -rf {} +";
    project.rules("allow", removals);
    project.rules("allow", "git worktree remove --force side/tree");
    for file in
        ["side/tree/src/app.js", "side/tree/new.md", "side/clone/x/a.txt", "side/clone/dev.sqlite"]
    {
        project.file(file, "mine").rules("ask", removals);
        project.git(&format!(
            "-C {} stash -qa",
            file.rsplitn(file.matches('/').count(), '/').last().unwrap()
        ));
        project.git("-C side/clone stash clear");
    }
    project.rules("allow", removals);
    project.file("side/tree/dev.sqlite", "rows").rules("ask", "git worktree remove tree");
    project.git("-C side/clone commit -q --allow-empty -m Unpushed");
    project.rules("ask", "rm -rf side/clone\nrm -rf side/clone/.git\nrm -rf .git/objects");
    project.rules("allow", "rm -f .git/index.lock");

    project.git("worktree add -q ../beside");
    project.rules("allow", "rm -rf ../beside");
    project
        .file("../beside/x/a.txt", "2")
        .rules("ask", "rm -rf ../beside\ngit worktree remove -f ../beside");
}

#[test]
fn edits_in_a_submodule_ask() {
    let project = project();
    project.sibling("library").file("a.c", "1").commit("Start");
    project.git("-c protocol.file.allow=always submodule add -q ../library vendor/lib");
    project.remove(".env").commit("Add it");
    let commands = "rm -rf vendor/lib\nrm -rf vendor\nrm vendor/lib/a.c\ngit rm -f vendor/lib\n\
        git submodule update --force\ngit submodule update --init -f --recursive vendor/lib\n\
        git submodule deinit -f --all\ngit submodule foreach git reset --hard\n\
        git submodule foreach --recursive 'git checkout -- .'\ngit reset --hard --recurse-submodules\n\
        git checkout --recurse-sub -f main\ngit -c submodule.recurse=true reset --hard\n\
        cd vendor/lib && git restore .";
    project.rules("allow", commands);
    project.file("vendor/lib/a.c", "2").rules("ask", commands);
    project.rules(
        "allow",
        "git submodule update --init\ngit reset --hard\ngit submodule foreach git pull",
    );
    project.git("config submodule.recurse true");
    project.rules("ask", "git reset --hard\ngit checkout .");
}

#[test]
fn a_change_that_git_was_told_to_overlook_counts() {
    let project = project();
    project.git("update-index --assume-unchanged x/a.txt");
    project.rules("allow", "rm -rf x");
    project.file("x/a.txt", "mine").rules("ask", "rm -rf x");
}

#[test]
fn replacing_a_file_asks_only_where_no_copy_is_kept() {
    let project = ignoring("data/\n");
    project.file("data/notes.md", "mine").file("draft.md", "mine").file("dev.sqlite", "rows");
    project.file("film.mov", vec![1; (20 << 20) + 1]);
    project.rules(
        "ask",
        "mv x/a.txt data/notes.md\ncp draft.md data/notes.md\necho > data/notes.md\n\
         truncate -s0 dev.sqlite\n./export > dev.sqlite\nmv draft.md film.mov",
    );
    project.rules(
        "allow",
        "mv x/a.txt draft.md\necho more >> data/notes.md\ncp -n draft.md data/notes.md\n\
         cp draft.md data/\ncp data/notes.md data/old.md && echo > data/notes.md",
    );
    let deletion = |file| json!({ "command": format!("*** Begin Patch\n*** Delete File: {file}\n*** End Patch\n") });
    project.hook("codex", &tool("apply_patch", deletion("data/notes.md"))).says("would destroy");
    project.hook("codex", &tool("apply_patch", deletion("draft.md"))).never_says("would destroy");
}
