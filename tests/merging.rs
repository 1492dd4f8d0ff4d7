//! `task merge` loses nothing: not the user's edits, and not what was made in the worktree.

use std::process::{Child, Stdio};

use crate::support::{
    Output, PITON, Project, assert_mode,
    plans::{PLAN, plan_of},
};

const MEMORY: &str = ".piton/memory.md";
/// While `~/hold` exists, the gate says that it runs and waits. Then `~/veto` makes it red.
const GATE: &str = "while [ -e ~/hold ]; do touch ~/running; sleep 0.05; done\n\
                    ! test -e ~/veto && grep -q a lib/a.txt\n";

fn project() -> Project {
    let project = plan_of(&[("a", ""), ("b", "")]);
    project.file("shared.txt", "1\n2\n3\n4\n5\n").file(".gitignore", "data\n.env*\nnode_modules\n");
    project
}

/// The worktree of task `a`, with its work done.
fn worked(project: &Project) -> Project {
    let worktree = project.sibling(project.piton("task worktree p a").ok().stdout.trim());
    worktree.file("tests/a.sh", GATE).write_code("a").replace("shared.txt", "1", "task");
    worktree
}

/// Starts the merge, and returns once its gate is running.
fn merging(project: &Project) -> Child {
    project.sh("touch ~/hold").ok();
    let mut piton = project.command(PITON);
    piton.args(["task", "merge", "p", "a"]).stdin(Stdio::null());
    let child = piton.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    project.wait_for("running");
    child
}

fn finish(project: &Project, merge: Child) -> Output {
    project.sh("rm ~/hold").ok();
    merge.wait_with_output().unwrap().into()
}

#[test]
fn edits_during_a_gate_that_goes_red_stay() {
    let project = project();
    worked(&project);
    let merge = merging(&project);
    project
        .append("shared.txt", "mine\n")
        .file("lib/a.txt", "mine\n")
        .file("lib/one.txt", "mine\n");
    project.sh("touch ~/veto").ok();
    finish(&project, merge).exits(1).says("Nothing was merged").says("is red");
    assert_eq!(project.read("shared.txt"), "1\n2\n3\n4\n5\nmine\n");
    assert_eq!([project.read("lib/a.txt"), project.read("lib/one.txt")], ["mine\n"; 2]);
    assert!(!project.has("tests"));
}

#[test]
fn edits_on_either_side_during_a_green_gate_are_merged_too() {
    let project = project();
    let worktree = worked(&project);
    let merge = merging(&project);
    project.append("shared.txt", "mine\n");
    worktree.file("late.txt", "late\n");
    finish(&project, merge).ok();
    assert_eq!(project.read("shared.txt"), "task\n2\n3\n4\n5\nmine\n");
    assert_eq!(project.read("late.txt"), "late\n");
}

#[test]
fn a_clashing_edit_during_a_green_gate_is_a_conflict() {
    let project = project();
    worked(&project);
    let merge = merging(&project);
    project.replace("shared.txt", "2", "mine");
    finish(&project, merge).exits(1).says("conflicts with the project in shared.txt");
    assert_eq!(project.read("shared.txt"), "1\nmine\n3\n4\n5\n");
    assert!(!project.has("lib/a.txt"));
}

#[test]
#[cfg(unix)]
fn an_interrupted_merge_has_changed_nothing_and_can_be_repeated() {
    for signal in ["-INT", "-KILL"] {
        let project = project();
        worked(&project).piton("remember 'From the worktree'").ok();
        let mut merge = merging(&project);
        project.append("shared.txt", "mine\n").run("kill", &[signal, &merge.id().to_string()]).ok();
        merge.wait().unwrap();
        assert_eq!(project.read("shared.txt"), "1\n2\n3\n4\n5\nmine\n");
        assert!(!project.has("lib/a.txt") && !project.has(MEMORY));
        assert_eq!(project.statuses(), "doing todo");
        project.remove("../home dir/hold").piton("task merge p a").ok();
        assert_eq!(project.read("shared.txt"), "task\n2\n3\n4\n5\nmine\n");
    }
}

#[test]
fn all_of_pitons_own_records_arrive() {
    for ignored in ["", ".piton\n"] {
        let project = project();
        project.append(".gitignore", ignored).piton("remember 'Old and wrong'").ok();
        project.piton("map").ok();
        let worktree = worked(&project);
        for (side, word) in [(&worktree, "there"), (&project, "here")] {
            for line in [
                "remember",
                "remember --lesson",
                "queue add",
                "log p --what",
                "learn p --what",
                "decide p --what",
            ] {
                side.piton(&format!("{line} 'Said {word}'")).ok();
            }
        }
        for line in ["forget wrong", "config stop.seconds 7", "plan new other"] {
            worktree.piton(line).ok();
        }
        worktree.append(".piton/map.md", "The words.\n").append(PLAN, "# A remark\n");
        worktree.file(".piton/plans/p/research.md", "Found.\n");
        project.replace(PLAN, "Words", "Letters").piton("task merge p a").ok();

        assert_eq!(project.read(MEMORY), "# Memory\n\n- Said here\n- Said there\n");
        assert_eq!(project.read(".piton/lessons.md").matches("Said").count(), 2);
        project.piton("queue list").says("Said here").says("Said there");
        assert_eq!(project.entries_with("Said"), 6);
        project.piton("config stop.seconds").says("project  7");
        project.piton("status other").ok();
        assert!(project.read(".piton/map.md").ends_with("The words.\n"));
        assert!(project.read(PLAN).contains("Letters") && project.read(PLAN).ends_with("remark\n"));
        assert_eq!(project.read(".piton/plans/p/research.md"), "Found.\n");
    }
}

#[test]
fn cleaning_the_worktree_takes_no_record_and_no_only_copy_from_the_project() {
    let project = project();
    project.file("id_rsa", "made up").piton("remember 'Not committed yet'").ok();
    let worktree = worked(&project);
    worktree.git("clean -qfd .piton id_rsa");
    project.piton("task merge p a").exits(1).says("conflicts with the project in id_rsa.");
    worktree.file("id_rsa", "made up");
    project.piton("task unblock p a").ok();
    project.piton("task merge p a").ok();
    assert_eq!(project.statuses(), "doing todo");
    assert!(project.has("id_rsa") && project.read(MEMORY).contains("Not committed yet"));
}

#[test]
fn a_merge_that_was_cut_short_adds_no_entry_twice() {
    let project = project();
    let worktree = worked(&project);
    worktree.piton("remember There").ok();
    project.file(MEMORY, "# Memory\n\n- Here\n- There\n- Later\n").write_code("a");
    project.piton("task merge p a").ok();
    assert_eq!(project.read(MEMORY), "# Memory\n\n- Here\n- There\n- Later\n");
}

#[test]
fn records_that_clash_are_refused_and_kept() {
    let project = project();
    let worktree = worked(&project);
    worktree.piton("config stop.seconds 7").ok();
    project.piton("config stop.seconds 8").ok();
    project.piton("task merge p a").exits(1).says("in .piton/config.toml");
    project.piton("config stop.seconds").says("project  8");
    worktree.piton("config stop.seconds").says("project  7");
}

#[test]
fn a_plan_that_was_closed_in_the_worktree_arrives_closed() {
    let project = Project::new();
    project.file("lib/a.txt", "none\n").commit("Start");
    project.at_terminal("quick Say --gate 'sh tests/a.sh'").ok();
    project.at_terminal("approve");
    let worktree = project.sibling(project.piton("task worktree say t1").ok().stdout.trim());
    project.piton("learn say --what Meanwhile").ok();
    worktree.write_test("a").write_code("a");
    worktree
        .piton("task done say t1 --what 'Wrote it' --answer reviewed='One word'")
        .says("closed");
    project.piton("task merge say t1").ok();
    project.piton("status say").ok().says("closed");
    assert_eq!((project.read("lib/a.txt"), project.entries_with("Meanwhile")), ("a\n".into(), 1));
}

#[test]
fn new_ignored_files_arrive_and_those_of_the_project_are_never_replaced() {
    let project = project();
    project.file("data/app.db", "real").file("data/keep.csv", "real");
    let worktree = worked(&project);
    worktree.file("data/app.db", "tried").remove("data/keep.csv").file("node_modules/x/i.js", "");
    worktree.file("data/notes.txt", format!("See {}/lib\n", worktree.root.display()));
    worktree.file(".env.local", "PORT=1").chmod(".env.local", 0o600);
    worktree.file("data/huge.bin", vec![7; 21 << 20]);
    let said = project.piton("task merge p a").ok().says("data/app.db, data/huge.bin").stdout;

    assert_eq!([project.read("data/app.db"), project.read("data/keep.csv")], ["real"; 2]);
    assert_eq!(project.read("data/notes.txt"), format!("See {}/lib\n", project.root.display()));
    assert_mode(project.path(".env.local"), 0o600);
    assert!(!project.has("node_modules"));
    let aside = said.split_whitespace().find(|word| word.starts_with(".piton/local/")).unwrap();
    assert_eq!(project.read(&format!("{aside}/data/app.db")), "tried");
    assert_eq!(project.read(&format!("{aside}/data/huge.bin")).len(), 21 << 20);
    assert_eq!(project.entries_with("app.db"), 1);
}

#[test]
fn an_ignored_file_that_the_task_lists_is_its_work() {
    let project = project();
    project.replace(PLAN, "\"lib/a.txt\"", "\"lib/a.txt\", \"data/seed.csv\"");
    worked(project.file("data/seed.csv", "old")).file("data/seed.csv", "new");
    project.piton("task merge p a").ok();
    assert_eq!(project.read("data/seed.csv"), "new");
}

#[test]
fn edits_and_commits_in_a_submodule_arrive() {
    let project = project();
    project.sibling("library").file("a.txt", "1\n2\n3\n4\n").file("b.txt", "b\n").commit("Start");
    project.git("-c protocol.file.allow=always submodule add -q ../library sub");
    let worktree = worked(project.commit("More"));
    worktree.replace("sub/a.txt", "1", "task").git("-C sub commit -qam 'Made in the worktree'");
    worktree.remove("sub/b.txt").file("sub/c.txt", "c\n");
    project.append("sub/a.txt", "mine\n").piton("task merge p a").ok().says("refs/piton/a-");
    assert_eq!(project.read("sub/a.txt"), "task\n2\n3\n4\nmine\n");
    assert!(!project.has("sub/b.txt") && project.has("sub/c.txt"));
    project.git("-C sub log --glob=refs/piton").says("Made in the worktree");
}

#[test]
fn what_no_merge_can_carry_is_refused() {
    for (script, name) in [
        ("git init -q clone", "clone"),
        ("git init -q data/clone", "data/clone"),
        ("git worktree add -q data/side", "data/side"),
        #[cfg(unix)]
        (r"touch 'back\slash'", r"back\slash"),
    ] {
        let project = project();
        let worktree = worked(&project);
        worktree.sh(script).ok();
        project.piton("task merge p a").exits(1).says(name);
        assert!(worktree.has(name) && !project.has("lib/a.txt"));
    }
}

#[test]
fn work_that_gits_status_hides_or_that_is_beside_the_project_arrives() {
    let top = Project::new();
    top.file("common/x.txt", "1\n2\n3\n4\n").file("app/node_modules/fix.js", "old\n");
    top.file("app/local.ini", "old\n").file("app/ends.txt", "a\n").file("app/run", "1\n2\n3\n4\n");
    top.file("app/.piton/memory.md", "").commit("Start");
    top.git("update-index --assume-unchanged app/local.ini");
    let project = top.sibling("my café/app");
    project.at_terminal("quick Say --gate true").ok();
    project.at_terminal("approve");
    let worktree = top.sibling(project.piton("task worktree say t1").ok().stdout.trim());
    worktree.replace("../common/x.txt", "1", "task").file("node_modules/fix.js", "new\n");
    worktree.file("local.ini", "new\n").file("ends.txt", "a\r\n").replace("run", "1", "task");
    top.append("common/x.txt", "mine\n").chmod("app/run", 0o755);
    project.piton("task merge say t1").ok();
    assert_eq!(top.read("common/x.txt"), "task\n2\n3\n4\nmine\n");
    let arrived = ["node_modules/fix.js", "local.ini", "ends.txt"].map(|it| project.read(it));
    assert_eq!(arrived, ["new\n", "new\n", "a\r\n"]);
    assert_eq!(project.snapshot(".")["run"], (b"task\n2\n3\n4\n".into(), cfg!(unix)));
}
