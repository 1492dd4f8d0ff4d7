//! A marketplace's root as the source.

use serde_json::{Value, json};

use super::{markdown, plugin, writing::repair};
use crate::support::Project;

const CATALOGUE: &str = ".claude-plugin/marketplace.json";
const PIN: &str = "0123456789abcdef0123456789abcdef01234567";

pub(super) fn market() -> Project {
    let project = Project::new();
    let lsp = json!({ "zig": { "command": "zls", "extensionToLanguage": { ".zig": "zig" } } });
    let plugins = json!([
        { "name": "one", "source": "./plugins/one", "category": "testing", "version": "1.0.0" },
        { "name": "bare", "source": "./plugins/bare", "description": "No manifest." },
        { "name": "zig", "source": "./plugins/zig", "strict": false, "lspServers": lsp },
        { "name": "pinned", "source": { "source": "github", "repo": "o/pinned", "sha": PIN } },
        { "name": "loose", "source": { "source": "url", "url": "https://example.com/loose.git" } },
    ]);
    let list = json!({ "name": "shop", "owner": { "name": "Shop" }, "renames": { "old": "one" }, "plugins": plugins });
    project
        .file(CATALOGUE, format!("{list:#}\n"))
        .file("plugins/one/.claude-plugin/plugin.json", r#"{ "name": "one", "version": "1.0.0" }"#)
        .file("plugins/one/skills/a/SKILL.md", markdown("name: a\ndescription: A.", "A\n"))
        .file("plugins/bare/commands/b.md", markdown("description: B.", "B\n"))
        .file("plugins/zig/README.md", "Zig.\n");
    project
}

fn names(list: &Value) -> Vec<&str> {
    list["plugins"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn one_run_builds_every_plugin_and_one_catalogue_for_each_host() {
    let project = market();
    project.targets("build").ok().says("of 3 plugins").never_says("warning");
    let mut wanted = project.json(CATALOGUE);
    for (at, name) in ["one", "bare", "zig"].into_iter().enumerate() {
        wanted["plugins"][at]["source"] = format!("./claude/{name}").into();
    }
    assert_eq!(project.json("generated/.claude-plugin/marketplace.json"), wanted);

    let codex = project.json("generated/.agents/plugins/marketplace.json");
    assert_eq!(
        (&codex["name"], names(&codex)),
        (&json!("shop"), vec!["one", "bare", "pinned", "loose"])
    );
    assert_eq!(codex["plugins"][0]["category"], "testing");
    let pinned = json!({ "source": "url", "sha": PIN, "url": "https://github.com/o/pinned.git" });
    assert_eq!(codex["plugins"][2]["source"], pinned);
    assert_eq!(
        names(&project.json("generated/.cursor-plugin/marketplace.json")),
        ["one", "bare", "loose"]
    );
    assert_eq!(
        project.json("generated/gemini/bare/gemini-extension.json")["description"],
        "No manifest."
    );
    assert!(!project.has("generated/codex/zig"), "an empty plugin was built");

    project.targets("check").ok();
    project.append("plugins/bare/commands/b.md", "More.\n");
    repair(&project, &project.targets("check").exits(1).says("codex/bare/skills/b/SKILL.md"));
    project.targets("check").ok();
}

#[test]
fn plugins_that_pick_from_one_folder_get_only_their_skills() {
    let project = Project::new();
    let entry = |name: &str| json!({ "name": name, "source": "./", "strict": false, "skills": [format!("./skills/{name}")] });
    project
        .file(CATALOGUE, json!({ "name": "m", "plugins": [entry("a"), entry("b")] }).to_string());
    for name in ["a", "b"] {
        project.file(&format!("skills/{name}/SKILL.md"), markdown("description: d", "b"));
    }
    project.targets("build").ok();
    for target in ["claude", "codex"] {
        let skills = project.snapshot(&format!("generated/{target}/a/skills"));
        assert_eq!(skills.into_keys().collect::<Vec<_>>(), ["a/SKILL.md"]);
    }
    project.targets("build --in-place").ok().says("several plugins share one folder");
}

#[test]
fn plugins_may_share_files_through_links_inside_the_marketplace() {
    let project = market();
    project
        .file("shared/notes.md", "Shared.")
        .link("plugins/one/skills/a/more", "../../../../shared");
    project.targets("build").ok();
    assert_eq!(project.read("generated/codex/one/skills/a/more/notes.md"), "Shared.");
    project.link("shared/back", "../plugins/one").targets("build").exits(2).says("in a circle");
}

#[test]
fn a_fault_in_the_list_is_shown_at_its_line() {
    let cases = [
        ("./plugins/one", "./plugins/gone", "is not a folder"),
        ("./plugins/one", "../outside", "leads outside"),
        ("\"bare\"", "\"one\"", "two plugins are named `one`"),
        ("\"source\": \"./plugins/one\",", "", "\"source\" is a required"),
    ];
    for (old, new, cause) in cases {
        market()
            .replace(CATALOGUE, old, new)
            .targets("build")
            .exits(2)
            .says(cause)
            .says("marketplace.json:");
    }
}

#[test]
fn a_lone_plugin_keeps_its_marketplaces_name() {
    let project = plugin();
    let list = json!({ "name": "demo-dev", "plugins": [{ "name": "demo", "source": "./" }] });
    project.file(&format!("plugin-src/{CATALOGUE}"), list.to_string()).targets("build").ok();
    assert_eq!(project.json("generated/.agents/plugins/marketplace.json")["name"], "demo-dev");
    assert!(project.has("generated/codex/skills/greet/SKILL.md"));
}

#[test]
fn a_second_plugin_does_not_replace_the_first() {
    let project = market();
    project.targets("build --source plugins/one --out out").ok();
    let before = project.snapshot("out");
    project.targets("build --source plugins/bare --out out").exits(1).says("`one`, not `bare`");
    assert!(project.snapshot("out") == before);
}

#[test]
fn each_plugin_is_released_and_bumped_by_itself() {
    let project = market();
    project.targets("build").ok();
    project.commit("Release").git("tag one--v1.0.0");
    project.append("plugins/bare/commands/b.md", "More.\n").targets("build").ok();
    project.targets("check").ok();
    project.append("plugins/one/skills/a/SKILL.md", "More.\n").targets("build").ok();
    repair(&project, &project.targets("check").exits(1).says("bump patch --plugin one"));
    assert_eq!(project.json(CATALOGUE)["plugins"][0]["version"], "1.0.1");
    project.targets("check").ok();
    project.targets("bump").exits(2).says("--plugin");
}
