use std::{thread::sleep, time::Duration};

use serde_json::json;

use super::project;
use crate::support::payload::{bash, edit, prompt, ran, start, stop, tool};

#[test]
fn what_nothing_brings_back_goes_to_the_user() {
    project().rules(
        "ask",
        r#"rm -fr ~
        rm -r -f "$HOME"/
        sudo rm -rf /
        rm -rf /*
        rm -rf ~/Documents
        rm -rf $UNSET/*
        rm -rf .
        rm -rf *
        cd src && rm -rf ..
        rm -rf .git
        rm -rf "$(git rev-parse --show-toplevel)"
        sh -c 'rm --recursive --force /usr'
        find ~ -delete
        rm .env
        git clean -fdx
        sudo chown -R nobody /
        git push origin main --force
        git push -f
        git push --force-with-lease origin HEAD:refs/heads/master
        git push origin +main
        git push origin :release/1.0
        git push --mirror
        git reflog expire --expire=now --all
        dd if=/dev/zero of=/dev/sda
        mkfs.ext4 /dev/nvme0n1
        psql -c 'DROP TABLE users'
        terraform destroy -auto-approve"#,
    );
}

#[test]
fn the_same_command_is_fine_until_there_is_work_to_lose() {
    let commands = "git -C . reset --hard\ngit checkout -- .\ngit restore src/app.js\ngit checkout -f main\nrm -rf src\ngit rm -f src/app.js\nfind src -name '*.js' -delete";
    let project = project();
    project.rules("allow", commands);
    project.file("src/app.js", "2\n").rules("ask", commands);
    project
        .hook("claude", &bash("git reset --hard"))
        .says("src/app.js")
        .says("Commit or stash it first");
    project.rules("allow", "git restore --staged src/app.js\ngit checkout -- x\nrm -rf x\ngit checkout -b next\ngit reset --soft HEAD\ngit stash");
    project.file("x/idea.txt", "mine\n").rules("ask", "git clean -fd\nrm x/idea.txt\nrm -rf x");
    project.rules("allow", "git stash clear");
    project.git("stash");
    project.rules("ask", "git stash clear\ngit stash drop");
    project.file("dev.sqlite", "rows").rules("ask", "rm dev.sqlite");
}

#[test]
fn build_output_and_own_branches_are_the_agents() {
    let project = project();
    project
        .file("debug.log", "1")
        .file("dist/app.js", "1")
        .link("shortcut", &project.home)
        .git("checkout -qb feature");
    project.rules(
        "allow",
        r#"rm -rf target
        rm -rf node_modules dist build
        rm -rf target/*
        rm -f *.log
        rm -rf shortcut
        rm -rf "$TMPDIR/scratch" /tmp/piton-nothing-here
        d=$(mktemp -d); rm -rf "$d"
        find . -name __pycache__ -type d -exec rm -rf {} +
        git commit -m "rm -rf is bad"
        echo "git push --force origin main"
        git clean -n
        git clean -fd
        git push -f
        git push --force-with-lease origin feature
        git push origin main
        git branch -D main
        chmod -R u+w ."#,
    );
    project.rules("ask", "rm -rf shortcut/");
    project.file("new.js", "1").commit("Only here").git("checkout -q main");
    project.rules("ask", "git branch -D feature");
}

#[test]
fn an_agent_may_clear_away_what_it_made() {
    let project = project();
    let settle = || sleep(Duration::from_millis(20));
    project.file("before.js", "1").hook("claude", &start("startup", "one"));
    project.hook("claude", &prompt("Try something"));
    project.hook("claude", &crate::support::payload::bash("./probe"));
    settle();
    project.file("probe.txt", "1").hook("claude", &stop());
    settle();
    project.file("between-turns.txt", "1");
    project.rules("ask", "rm before.js\nrm between-turns.txt");
    project.rules("allow", "rm probe.txt");
}

#[test]
fn what_the_user_saved_is_not_the_agents_whatever_becomes_of_it() {
    let project = project();
    let pause = || sleep(Duration::from_millis(25));
    let runs = |command: &str| {
        project.hook("claude", &bash(command));
        project.sh(command).ok();
        project.hook("claude", &ran(command, 0, ""));
        pause();
    };
    project
        .append(".gitignore", "data\n")
        .file("old.txt", "Mine.\n")
        .file("data/old.txt", "Mine too.\n");
    pause();
    project.hook("claude", &prompt("Try something"));
    runs(
        "echo 1 > made.txt; echo 2 > shared.txt; mkdir scratch; echo 3 > scratch/a; echo 4 > data/made.txt",
    );
    project
        .settle()
        .file("saved.txt", "Mine.\n")
        .file("data/saved.txt", "Mine.\n")
        .append("shared.txt", "Mine.\n");
    pause();
    let theirs = "rm saved.txt\nrm data/saved.txt\nrm shared.txt";
    project.rules("ask", theirs);
    runs("mkdir new; mv old.txt new/; sed -i s/Mine/Ours/ saved.txt data/old.txt");
    project.rules("ask", theirs);
    project.rules("ask", "rm -rf new\nrm data/old.txt");
    project.rules("allow", "rm made.txt\nrm -rf scratch\nrm data/made.txt");
}

#[test]
fn never_delete_refuses_every_deletion() {
    let project = project();
    project.file(".piton/config.toml", "[guard]\nnever_delete = true\n");
    project.rules("deny", "rm -rf target\nrmdir x\ngit rm src/app.js\nfind . -name '*.o' -delete\npython3 -c 'import shutil; shutil.rmtree(\"x\")'");
    project.rules("allow", "mv x y\ngit rm --cached src/app.js");
    let patch =
        json!({ "command": "*** Begin Patch\n*** Delete File: src/app.js\n*** End Patch\n" });
    project.hook("codex", &tool("apply_patch", patch)).says("never_delete");
    project
        .user_config("[guard]\nnever_delete = true\n")
        .file(".piton/config.toml", "[guard]\nnever_delete = false\nshared_branches = []\n");
    project.rules("deny", "rm -rf target");
    project.rules("ask", "git push -f origin develop");
}

#[test]
fn pitons_own_settings_are_the_users() {
    let project = project();
    assert_eq!(project.ruling(&edit(".piton/config.toml")), "ask");
    project.rules(
        "ask",
        "echo 'approvals = \"off\"' >> ~/.config/piton/config.toml\ntouch ~/.config/piton/trust/a/b\n\
         sed -i s/true/false/ .piton/config.toml\npiton config stop.check false\nXDG_CONFIG_HOME=/tmp/mine piton check\nclaude plugin disable piton@piton",
    );
    project.rules("allow", "cat ~/.config/piton/config.toml\npiton config\npiton trust");
    // Where a host cannot ask, it refuses.
    project.hook("codex", &bash("git push -f origin main")).says("\"deny\"").says("ask the user");
}
