//! What `package` and `release` put into the files that users install.

use super::MANIFEST;
use crate::support::Project;

fn source() -> Project {
    let parts = ["plugin-src", "packaging", "README.md", "CHANGELOG.md"];
    let project = Project::from_repository(&parts);
    // For no machine that runs these tests, so the launcher has to say where to get one.
    project.commit("Start").file("../executables/piton-linux-other", "");
    project
}

const PACKAGE: &str = "package --target claude --executable ../executables";

fn advice(project: &Project, launcher: &str) -> String {
    project.run("sh", &[launcher, "next"]).exits(127).stderr
}

#[test]
fn with_no_public_address_nothing_stands_in_for_one() {
    let project = source();
    project.run("git", &["remote", "add", "origin", project.home.to_str().unwrap()]).ok();
    project.targets("release --executable ../executables --out ../files").ok();
    project.git("clone -q -b release . ../installed");
    assert!(
        advice(&project, "../installed/claude/libexec/piton")
            .contains("Install the plugin from the release branch of its repository, or run")
    );
    for (path, (bytes, _)) in project.snapshot("../installed") {
        let text = String::from_utf8_lossy(&bytes).to_lowercase();
        for unwanted in ["<url>", "<repository>", "<this repository>", "owner/piton", "home dir"] {
            assert!(!text.contains(unwanted), "{path} has {unwanted}");
        }
    }
}

#[test]
fn the_address_comes_from_the_manifest_or_else_the_remote() {
    let project = source();
    project.git("remote add origin https://me:made-up-password@example.com/fork/piton.git");
    project.targets("release --target claude --executable ../executables --out ../files").ok();
    project.git("clone -q -b release . ../installed");
    let said = advice(&project, "../installed/claude/libexec/piton");
    assert!(said.contains("marketplace https://example.com/fork/piton.git#release, or"), "{said}");

    let stated = r#""repository": "https://example.org/piton", "license""#;
    project.replace(MANIFEST, r#""license""#, stated).targets(PACKAGE).ok();
    let said = advice(&project, "dist/claude/libexec/piton");
    assert!(said.contains("cargo install --git https://example.org/piton --locked"), "{said}");
}
