//! `piton setup`, `uninstall`, `doctor` and their kind.

use crate::support::{PITON, Project, payload::start};

const SETTINGS: &str = "../home dir/.claude/settings.json";
const THEIRS: &str = "\u{feff}{\r\n\t\"hooks\": {\"Stop\": []},\r\n\t// mine\r\n\t\"statusLine\": {\"type\": \"command\", \"command\": \"mine\"},\r\n\
    \t\"permissions\": { \"allow\": [\"Bash(piton next:*)\"] }\r\n}";

#[test]
fn theirs_is_kept_and_the_file_ends_byte_identical() {
    let project = Project::new();
    project.file(SETTINGS, THEIRS).piton("remember --user 'Be brief'").ok();
    project.piton("setup --dry-run").ok().says("settings.json");
    project.piton("setup").exits(1).says("--yes");
    assert_eq!(project.read(SETTINGS), THEIRS);
    project.piton("setup --yes").ok().says("Your own status line stays");
    let after = project.read(SETTINGS);
    assert!(
        after.contains("\"mine\"")
            && after.contains("// mine")
            && after.contains("Bash(piton status:*)")
            && !after.contains("task done")
    );
    project.piton("setup --yes").ok().says("Nothing to change");
    project.piton("setup --yes --replace-statusline").ok();
    assert!(project.read(SETTINGS).contains("piton' statusline"));
    assert!(
        project
            .snapshot("../home dir/.config/piton/backups")
            .values()
            .any(|(bytes, _)| bytes == THEIRS.as_bytes())
    );
    project.piton("uninstall --yes").ok();
    assert_eq!(project.read(SETTINGS), THEIRS);
    assert!(
        !project.has("../home dir/.local/bin/piton")
            && project.has("../home dir/.config/piton/memory.md")
    );
    project.piton("uninstall --yes").ok().says("Nothing to change");
}

#[test]
fn what_they_changed_meanwhile_stays_and_a_link_stays_a_link() {
    let project = Project::new();
    project
        .file("../dotfiles/settings.json", "{\n  \"model\": \"opus\"\n}\n")
        .link(SETTINGS, "../../dotfiles/settings.json");
    project.piton("setup --yes").ok();
    project.replace(SETTINGS, "opus", "haiku").piton("uninstall --yes").ok();
    assert_eq!(project.read(SETTINGS), "{\n  \"model\": \"haiku\"\n}\n");
    assert!(project.path(SETTINGS).is_symlink());
}

#[test]
fn a_broken_settings_file_changes_nothing() {
    let project = Project::new();
    for broken in ["{\"a\": ", "{\"permissions\": []}"] {
        project.file(SETTINGS, broken).piton("setup --yes").exits(2).says("settings.json");
        assert_eq!(project.read(SETTINGS), broken);
    }
    assert!(!project.has("../home dir/.local/bin/piton"));
}

#[test]
fn the_shim_follows_an_update() {
    let project = Project::new();
    project.sh(&format!("mkdir v1 v2 && cp '{PITON}' v1/piton && mv v1/piton v1/old && v1/old setup --yes && mv v1/old v2/new")).ok();
    project.sh("~/.local/bin/piton --version").exits(127).says("Start a session");
    project
        .sh(&format!(
            "echo '{}' | v2/new hook claude && ~/.local/bin/piton --version",
            start("startup", "one")
        ))
        .ok()
        .says("\npiton ");
}

#[test]
fn other_hosts_get_what_a_plugin_cannot_carry() {
    let project = Project::new();
    project.commit("Start").piton("setup --host codex --host gemini --yes").ok();
    assert_eq!(
        project.toml("../home dir/.codex/agents/piton-reviewer.toml")["sandbox_mode"],
        "read-only"
    );
    assert_eq!(
        project.json("../home dir/.gemini/settings.json")["context"]["fileName"][1],
        "AGENTS.md"
    );
    let ignored = project.read(".geminiignore");
    for pattern in [".env", ".env.*", "*.env", "*.key", "*.p12", "id_rsa", "id_ed25519"] {
        assert!(ignored.lines().any(|line| line == pattern), "no {pattern} in:\n{ignored}");
    }
    project.piton("uninstall --yes").ok();
    assert!(project.snapshot("../home dir/.codex").is_empty() && project.snapshot(".").is_empty());
}

#[test]
fn the_doctor_knows_whether_hooks_fire_and_tries_the_guards() {
    let project = crate::support::session::node();
    project
        .commit("Start")
        .piton("doctor")
        .exits(1)
        .says("none has ever fired")
        .says("5 of 5")
        .says("npm test (not approved yet)");
    project.hook("claude", &start("startup", "one"));
    project.piton("doctor").ok().says("last fired in claude");
    project.as_agent("one").piton("doctor").ok();
    project.as_agent("two").piton("doctor").exits(1).says("none has fired in this session");
    project
        .user_config("[guard]\nsecrets = false\n")
        .piton("doctor")
        .exits(1)
        .says("the wrong answer to `cat .env`");
}

#[test]
fn a_report_holds_nothing_of_the_project() {
    let project = Project::new();
    project
        .file(".piton/config.toml", "[stop]\ntest = \"./private-runner\"\n")
        .piton("quick 'Private title' --gate false")
        .ok();
    project
        .piton("issue bug")
        .ok()
        .says("What I expected")
        .says("stop.test")
        .never_says("rivate")
        .never_says("café")
        .never_says("home dir");
}

#[test]
fn completions_load_in_a_real_shell() {
    let project = Project::new();
    project.file("completions", project.piton("completions bash").ok().stdout);
    project.run("bash", &["-c", ". ./completions; COMP_WORDS=(piton doc); COMP_CWORD=1; _piton piton doc piton; echo $COMPREPLY"]).says("doctor");
}

#[test]
fn a_report_goes_to_gh_only_with_pitons_own_repository() {
    let project = Project::new();
    project.script("gh", "#!/bin/sh\nprintf '%s\\n' \"$@\"\n");
    project.link_tool("gh", &project.path("gh"));
    project.piton("issue bug --gh").exits(2).says("--gh <owner/name>");
    let known = r#"{ "piton": { "source": { "source": "github", "repo": "some/piton" } } }"#;
    project.file("../home dir/.claude/plugins/known_marketplaces.json", known);
    let form = "issue\ncreate\n--web\n--repo\nsome/piton\n--title\nBug: \n--body\n## What I did";
    project.piton("issue bug --gh").ok().says(form);
    project.piton("issue wish --gh my/fork").ok().says("--repo\nmy/fork\n");
}

#[test]
fn each_change_is_listed_before_it_is_made() {
    let project = Project::new();
    project.commit("Start");
    let lines =
        ["setup --dry-run", "init --git-hooks --protect --yes", "uninstall --project --dry-run"];
    insta::assert_snapshot!(lines.map(|line| project.piton(line).ok().pinned()).join("\n"));
}
