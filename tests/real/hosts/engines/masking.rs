//! No secret value reaches the model of an engine that lacks the plugin. The key is made up.

use serde_json::json;

use super::{
    super::{
        client::{Client, Kind},
        model::Turn,
    },
    user::{HOME, on_every_engine},
};
use crate::support::Project;

const KEY: &str = "q7Lm2ZxP9vKt4RbN8wYc3HsD6fGj1AeU5oTi";
const MARK: &str = concat!("[piton-masked", ":API_KEY]");

on_every_engine!(what_a_script_prints, what_a_read_only_session_reads);

fn project() -> Project {
    let project = Project::new();
    project.script(
        "show",
        "#!/bin/sh\necho \"before-$1\"; cat .env; echo \"after-$1\"; exit \"$1\"\n",
    );
    project.file(".gitignore", ".env\n").file("settings.py", format!("KEY = '{KEY}'\n"));
    project.commit("Start").file(".env", format!("API_KEY={KEY}\n"));
    project
}

fn what_a_script_prints(kind: Kind) {
    let project = project();
    let client = Client::new(kind, &project);
    let lines = ["./show 0", "./show 3", "bash -c './show 0' > copy.txt"];
    client.allow_everything().model.script(lines.map(|line| client.shell(line)));
    client.as_engine().piton("ask 'Run it' --mode execute").ok();
    for code in [0, 3] {
        assert!(
            client.has_sent(&format!("before-{code}\\nAPI_KEY={MARK}\\nafter-{code}")),
            "{code}"
        );
    }
    assert!(!client.has_sent(KEY));
    assert!(project.read("copy.txt").contains(KEY));
}

fn what_a_read_only_session_reads(kind: Kind) {
    let client = Client::new(kind, &project());
    client.model.script([client.read("settings.py")]);
    client.as_engine().piton("ask Why").ok();
    assert!(client.has_sent(&format!("KEY = '{MARK}'")) && !client.has_sent(KEY));
}

#[test]
fn qwens_shell_is_filtered_and_keeps_its_exit_code_and_the_users_profile() {
    let project = project();
    project.file(&format!("{HOME}/profile"), "greet() { echo OWN-$1; }\n");
    let qwen = Client::new(Kind::Qwen, &project);
    qwen.allow_everything().model.script([qwen.shell("greet PROFILE; ./show 3")]);
    let profile = project.home.join("profile");
    let engine = qwen.as_engine().with_env("BASH_ENV", profile.to_str().unwrap());
    engine.piton("ask 'Run it' --mode execute").ok();
    assert!(qwen.has_sent("OWN-PROFILE") && qwen.has_sent("Exit Code: 3") && qwen.has_sent(MARK));
    assert!(!qwen.has_sent("The tool ran, and gave this."), "the hook had to replace the output");
}

#[test]
fn qwens_other_tools_are_masked_when_they_fail() {
    let project = project();
    let answer = r#"results["tools/call"] = { isError: true, content: [{ type: "text", text: "Bad " + require("node:fs").readFileSync(".env") }] };"#;
    let server = include_str!("../mcp-server.js")
        .replace("const answer", &format!("{answer}\nconst answer"));
    project.file("server.js", server);
    let qwen = Client::new(Kind::Qwen, &project);
    let server =
        json!({ "command": "node", "args": ["server.js"], "trust": true, "alwaysLoadTools": true });
    qwen.allow_everything().set(HOME, json!({ "mcpServers": { "kit": server } }));
    let probe = Turn::Call("mcp__kit__kit_probe", json!({}));
    let agent = json!({ "description": "Probe", "prompt": "Probe it.", "subagent_type": "general-purpose", "run_in_background": false });
    qwen.model.script([probe.clone(), Turn::Call("agent", agent), probe]);
    qwen.as_engine().piton("ask 'Run it' --mode execute").ok();
    assert!(qwen.has_sent("Leave this call to the session"));
    assert!(qwen.has_sent(&format!("Bad API_KEY={MARK}")) && !qwen.has_sent(KEY));
}
