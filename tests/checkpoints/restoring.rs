use super::{NOTES, project};
use crate::support::{Project, assert_mode};

#[test]
fn a_folder_comes_back_with_its_committed_files_links_and_modes() {
    let project = project();
    project
        .file(".gitattributes", "*.bat eol=crlf\n")
        .file("src/run.bat", "a\r\n")
        .script("src/old.sh", "#!/bin/sh\n");
    project.git("add .gitattributes src");
    project.git("commit -qm More");
    project
        .file("src/private.txt", "mine\n")
        .chmod("src/private.txt", 0o600)
        .script("src/new.sh", "#!/bin/sh\n:\n");
    // The same but for their line ends, and the same in size and time.
    project.file("src/lf", "x\n").file("src/crlf", "x\r\n").link("src/link", "../a");
    project.file("src/big1", vec![1; 2 << 20]).file("src/big2", vec![2; 2 << 20]).prompted();
    let before = project.snapshot(".");
    project.call("rm -r src");
    project.piton("restore src").ok();
    assert_eq!(project.snapshot("."), before);
    assert_mode(project.path("src/private.txt"), 0o600);
    assert!(project.path("src/link").is_symlink());
    assert_eq!(project.git("diff --cached --name-only").stdout, "");
}

#[test]
#[cfg(unix)]
fn odd_names_and_edits_that_git_overlooks_are_kept() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let project = project();
    // macOS refuses a name that is not UTF-8.
    let latin: &[u8] = if cfg!(target_os = "macos") { b"latin" } else { b"latin \xe9" };
    let odd = [&b"line\nbreak"[..], b"back\\slash", latin, b"tab\t"]
        .map(|it| project.path("src").join(OsStr::from_bytes(it)));
    std::fs::write(&odd[3], "Committed.").unwrap();
    project.git("add src");
    project.git("commit -qm Odd");
    odd[..3].iter().for_each(|file| std::fs::write(file, "Mine.").unwrap());
    project.git("update-index --skip-worktree src/lib.txt");
    project.file("src/lib.txt", "My own settings.\n").prompted();
    let line = project.call("rm -r src").restore_line();
    project.piton(&line).ok();
    assert_eq!(
        odd.map(|it| std::fs::read_to_string(it).unwrap()),
        ["Mine.", "Mine.", "Mine.", "Committed."]
    );
    assert_eq!(project.read("src/lib.txt"), "My own settings.\n");
}

#[test]
fn a_repository_that_git_cannot_read_is_kept_as_a_plain_folder() {
    let project = project();
    project.append(".git/config", "[broken\n").file("late.txt", "Late.\n").prompted();
    project.call("rm late.txt").says("deleted late.txt");
    project.piton("restore late.txt").ok();
}

#[test]
fn restoring_keeps_what_it_replaces() {
    let project = project();
    project.call("echo second > notes.md");
    project.file("notes.md", "typed since\n");
    project
        .piton("restore --at 1 notes.md")
        .ok()
        .says("Restored notes.md, from checkpoint 1.\nWhat was there is kept as checkpoint 3.");
    assert_eq!(project.read("notes.md"), NOTES);
    project.piton("restore --at 1 notes.md").ok().says("Nothing differs");
    project.piton("restore notes.md").ok();
    assert_eq!(project.read("notes.md"), "typed since\n");
    // Also of a file that has become ignored.
    project
        .file(".gitignore", "notes.md\n")
        .file("notes.md", "ignored now\n")
        .piton("restore --at 1 notes.md")
        .ok();
    project.piton("restore notes.md").ok();
    assert_eq!(project.read("notes.md"), "ignored now\n");
}

#[test]
fn what_cannot_be_done_is_refused_with_its_cause() {
    let project = project();
    project.file("x.log", "1").piton("restore x.log").exits(1).says("ignored files are not kept");
    project.piton("restore notes.md").exits(1).says("no kept version of notes.md differs");
    project.piton("restore --at 9 notes.md").exits(2).says("there is no checkpoint 9");
    project.call("rm -r photos notes.md; mkdir notes.md; ln -s \"$HOME\" photos");
    project.piton("restore a notes.md --at 1").exits(1).says("notes.md is in the way");
    project.piton("restore --at 1 .").exits(1).says("is in the way");
    assert!(!project.home.join("1.jpg").exists());
    project
        .file("a", vec![b'x'; 21 << 20])
        .piton("restore --at 1 a")
        .exits(1)
        .says("would be lost, since it is too large");
}

#[test]
fn the_list_shows_each_checkpoint_and_loss() {
    let project = project();
    project.call("rm -r photos; echo 1 > 'new file'");
    let listed = project.piton("restore").ok().stdout;
    let timeless = regex_lite::Regex::new(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
        .unwrap()
        .replace_all(&listed, "TIME");
    assert_eq!(
        timeless,
        "Kept: 3 uncommitted files, and 2 checkpoints. The latest come first, in UTC.\n\n\
         2  TIME  after rm -r photos; echo 1 > 'new file'\n  kept: new file\n  \
         deleted: photos/1.jpg, photos/trip/2 é.jpg\n  piton restore --at 1 photos\n\n\
         1  TIME  after a prompt\n  kept: a, notes.md, photos/1.jpg, photos/trip/2 é.jpg\n"
    );
    assert_eq!(
        project.piton("restore --json").json()["checkpoints"][0]["lost"]["photos/1.jpg"],
        "deleted"
    );
}

#[test]
fn it_needs_no_git_no_prompt_and_no_top_folder() {
    let project = Project::new();
    project.file("docs/a.txt", "one\n").file("b.txt", "two\n");
    project.call("./x 2>/dev/null || rm b.txt").says("deleted b.txt");
    let mut inside = project.clone();
    inside.root = project.path("docs");
    inside.call("rm a.txt").says("café/docs/a.txt'");
    inside.piton("restore a.txt ../b.txt").ok();
    assert_eq!(project.snapshot(".").into_keys().collect::<Vec<_>>(), ["b.txt", "docs/a.txt"]);
}

#[test]
fn submodules_nested_checkouts_and_plans_are_kept() {
    let (project, library) = (project(), Project::new());
    library.file("lib.txt", "1\n").commit("Start");
    project.git(&format!(
        "-c protocol.file.allow=always submodule add -q '{}' sub",
        library.root.display()
    ));
    project.git("commit -qm Sub");
    project.git(&format!("clone -q '{}' clone", library.root.display()));
    project
        .file("sub/lib.txt", "edited\n")
        .file("clone/new.txt", "new\n")
        .file(".piton/memory.md", "- Tabs.\n")
        .prompted();
    let before = project.snapshot(".");
    let line =
        project.call("git -C sub checkout -q .; rm clone/new.txt .piton/memory.md").restore_line();
    project.piton(&line).ok();
    let now = project.snapshot(".");
    assert!(before.iter().all(|(file, content)| now.get(file) == Some(content)));
}

#[test]
#[cfg(unix)]
fn a_checkpoint_whose_taker_was_killed_is_taken_before_the_next_write() {
    let project = project();
    let git = project.home.join("bin/git");
    let real = std::fs::read_link(&git).unwrap();
    std::fs::remove_file(&git).unwrap();
    let once = "#!/bin/sh\nif mkdir \"$HOME/killed\" 2>/dev/null; then kill -9 $PPID; exit; fi\n";
    project.script(git.to_str().unwrap(), &format!("{once}exec '{}' \"$@\"\n", real.display()));
    project
        .file("late.txt", "Written before the kill.\n")
        .hook("claude", &crate::support::payload::prompt("Go."));
    project.hook("claude", &crate::support::payload::bash("./anything"));
    assert!(project.home.join("killed").exists());
    project.remove("late.txt").piton("restore late.txt").ok();
    assert_eq!(project.read("late.txt"), "Written before the kill.\n");
}
