//! From the release branch into the real Claude Code, through an update, and out again.

use super::client::{Client, Kind};
use crate::support::{PITON, Project, which};

const RELEASE: &str = "release --target claude --executable ../executables --out ../files";
const MANIFEST: &str = "plugin-src/.claude-plugin/plugin.json";

#[test]
fn install_update_and_uninstall_with_only_a_shell_and_git() {
    let source = Project::from_repository(&["plugin-src", "packaging", "README.md", "LICENSE"]);
    let executables = source.sibling("executables");
    let own = format!("piton-{}-{}", std::env::consts::OS, std::env::consts::ARCH);
    executables.run("strip", &["-o", &own, PITON]).ok();
    executables.file("piton.exe", "for Windows").file("build-targets-macos-aarch64", "for macOS");
    source.commit("Start").targets(RELEASE).ok();
    let (files, tip) = (source.snapshot("../files"), source.git("rev-parse release").stdout);
    source.remove("../files").targets(RELEASE).ok();
    assert!(
        source.snapshot("../files") == files && source.git("rev-parse release").stdout == tip,
        "a second run differs"
    );
    source.sh("cd ../files && sha256sum -c SHA256SUMS && tar xzf piton-*-linux-*.tar.gz && piton-*/piton --version").ok().says("windows-x86_64.zip: OK");
    source
        .sh("tar tzf ../files/build-targets-*-macos-aarch64.tar.gz")
        .ok()
        .says("/build-targets\n");
    let runner = "GITHUB_ACTION_PATH=$PWD GITHUB_EVENT_NAME=pull_request RUNNER_TEMP=$TMPDIR RUNNER_OS=Linux RUNNER_ARCH=X64";
    let inputs = "INPUT_REPOSITORY= INPUT_SHA256= INPUT_ARCHIVES=file://${PWD%/*}/files";
    source.file("Cargo.toml", include_str!("../../../Cargo.toml"));
    source.sh(&format!("{runner} {inputs} packaging/action.sh install && rm Cargo.toml")).ok();
    source.sh("\"$TMPDIR/piton-action/piton\" --version").ok();
    source.git("clone -q -b release . ../checkout");

    let bare = source.sibling("bare");
    for name in ["sh", "bash", "git"] {
        bare.link(name, which(name));
    }
    let project = source.sibling("project").with_env("PATH", bare.root.to_str().unwrap());
    project.file(".env", "KEY=s3cret-value\n").file("../home dir/.claude/settings.json", "{}\n");
    let (claude, url) = (Client::new(Kind::Claude, &project), "http://127.0.0.1:1/piton.git");
    claude.run(&[
        "plugin",
        "validate",
        "--strict",
        "--profile",
        "directory",
        source.path("../checkout/claude").to_str().unwrap(),
    ]);
    source
        .run(
            "git",
            &["config", "--global", &format!("url.{}.insteadOf", source.root.display()), url],
        )
        .ok();
    claude.run(&["plugin", "marketplace", "add", &format!("{url}#release")]);
    claude.run(&["plugin", "install", "piton@piton"]);
    let turns =
        [claude.shell("echo $(<.env)"), claude.shell("piton quick Try --gate false && piton next")];
    claude
        .session("Go.", turns)
        .sent(0, "Done means checked")
        .sent(1, "is an environment file")
        .sent(2, "Wait for the user");

    let cache =
        format!("../home dir/.claude/plugins/cache/piton/piton/{}", env!("CARGO_PKG_VERSION"));
    project.run(project.path(&cache).join("libexec/piton"), &["setup", "--yes"]).ok();
    source
        .replace(MANIFEST, env!("CARGO_PKG_VERSION"), "99.0.0")
        .commit("Next")
        .targets(RELEASE)
        .ok();
    claude.run(&["plugin", "marketplace", "update", "piton"]);
    claude.run(&["plugin", "update", "piton@piton"]).says("99.0.0");
    project.remove(&cache);
    claude.session("Go.", []).sent(0, "Piton plan try");
    let status_line =
        project.json("../home dir/.claude/settings.json")["statusLine"]["command"].clone();
    project.sh(status_line.as_str().unwrap()).ok().says("try 0/1");

    project.sh("~/.local/bin/piton uninstall --yes").ok();
    claude.run(&["plugin", "uninstall", "piton@piton"]);
    claude.session("Go.", []).never_sent("Piton plan");
    let settings = project.read("../home dir/.claude/settings.json");
    assert!(
        !settings.contains("statusLine")
            && !settings.contains("permissions")
            && project.has(".piton/plans/try/plan.toml"),
        "{settings}"
    );
}
