//! What a user, or a repository, may have in a client's settings.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::{Value, json};

use super::super::{
    client::{Client, Kind},
    model::Turn,
};

/// A test for each engine.
macro_rules! on_every_engine {
    ($($scenario:ident),*) => {$(
        mod $scenario {
            use crate::hosts::client::Kind;

            #[test]
            fn claude() {
                super::$scenario(Kind::Claude);
            }

            #[test]
            fn codex() {
                super::$scenario(Kind::Codex);
            }

            #[test]
            fn gemini() {
                super::$scenario(Kind::Gemini);
            }

            #[test]
            fn qwen() {
                super::$scenario(Kind::Qwen);
            }
        }
    )*};
}
pub(super) use on_every_engine;

pub(super) const HOME: &str = "../home dir";

/// One hook for `event`, as every client lists it.
pub(super) fn hook(event: &str, command: &str) -> Value {
    json!({ "hooks": { event: [{ "hooks": [{ "type": "command", "command": command }] }] } })
}

fn merge(settings: &mut Value, more: Value) {
    match more {
        Value::Object(more) => more.into_iter().for_each(|(key, it)| merge(&mut settings[key], it)),
        more => *settings = more,
    }
}

impl Client {
    /// The same in a home and in a project.
    pub(crate) fn settings_file(&self) -> &'static str {
        match self.kind {
            Kind::Claude => ".claude/settings.json",
            Kind::Codex => ".codex/config.toml",
            Kind::Gemini => ".gemini/settings.json",
            Kind::Qwen => ".qwen/settings.json",
            Kind::Copilot | Kind::Opencode => unreachable!("it is no engine"),
        }
    }

    /// Adds to the settings under `folder`, which is `HOME` or the project's `.`.
    pub(crate) fn set(&self, folder: &str, more: Value) -> &Self {
        let (project, file) = (&self.project, format!("{folder}/{}", self.settings_file()));
        let mut settings = match self.kind {
            _ if !project.has(&file) => json!({}),
            Kind::Codex => project.toml(&file),
            _ => project.json(&file),
        };
        merge(&mut settings, more);
        match self.kind {
            Kind::Codex => project.file(&file, toml::to_string(&settings).unwrap()),
            Kind::Qwen => {
                settings["$version"] = 4.into();
                project.file(&file, settings.to_string())
            }
            _ => project.file(&file, settings.to_string()),
        };
        self
    }

    /// The user lets it edit and run anything without asking.
    pub(crate) fn allow_everything(&self) -> &Self {
        let settings = match self.kind {
            Kind::Claude => json!({ "permissions": { "allow": ["Bash", "Write", "Edit"] } }),
            Kind::Codex => json!({ "sandbox_mode": "workspace-write" }),
            Kind::Gemini => {
                let rule = "[[rule]]\ntoolName = \"*\"\ndecision = \"allow\"\npriority = 5\n";
                self.project.file(&format!("{HOME}/.gemini/policies/allow.toml"), rule);
                json!({})
            }
            Kind::Qwen => {
                let tools =
                    ["run_shell_command", "edit", "write_file", "enter_worktree", "cron_create"];
                json!({ "permissions": { "allow": tools }, "tools": { "approvalMode": "yolo" } })
            }
            Kind::Copilot | Kind::Opencode => unreachable!("it is no engine"),
        };
        self.set(HOME, settings)
    }

    /// The user forbids it to read `private.txt` in the way that [`Client::read`] does.
    pub(crate) fn forbid_private_file(&self) -> &Self {
        match self.kind {
            Kind::Claude | Kind::Qwen => {
                self.set(HOME, json!({ "permissions": { "deny": ["Read(./private.txt)"] } }));
            }
            Kind::Codex => {
                let rule = r#"prefix_rule(pattern=["cat", "private.txt"], decision="forbidden")"#;
                self.project.file(&format!("{HOME}/.codex/rules/deny.rules"), rule);
            }
            Kind::Gemini => {
                let rule = "[[rule]]\ntoolName = \"read_file\"\nargsPattern = \"private\"\n\
                            decision = \"deny\"\npriority = 10\n";
                self.project.file(&format!("{HOME}/.gemini/policies/deny.toml"), rule);
            }
            Kind::Copilot | Kind::Opencode => unreachable!("it is no engine"),
        }
        self
    }

    /// Codex runs no other hooks than those that the user has approved.
    pub(crate) fn approve_hooks(&self) {
        if self.kind != Kind::Codex {
            return;
        }
        let request = format!(
            "{}\n{}\n",
            json!({ "id": 1, "method": "initialize", "params": { "clientInfo": { "name": "test", "version": "1" } } }),
            json!({ "id": 2, "method": "hooks/list", "params": { "cwds": [self.project.root] } })
        );
        let mut server = self.command();
        server.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = server.spawn().unwrap();
        server.stdin.as_mut().unwrap().write_all(request.as_bytes()).unwrap();
        let lines = BufReader::new(server.stdout.as_mut().unwrap()).lines();
        let mut events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        let answer = events.find(|event| event["id"] == 2).unwrap();
        server.wait().unwrap();
        for hook in answer["result"]["data"][0]["hooks"].as_array().unwrap() {
            // A plugin's hook has a second hash, of the plugin's contents.
            let hashes = hook["currentHash"].as_str().unwrap().split('/');
            let state: Value =
                ["trusted_hash", "trusted_content_hash"].into_iter().zip(hashes).collect();
            self.set(
                HOME,
                json!({ "hooks": { "state": { hook["key"].as_str().unwrap(): state } } }),
            );
        }
    }

    /// The others trust every folder, as they are set up here.
    pub(crate) fn trust_project(&self) -> &Self {
        if self.kind == Kind::Codex {
            let root = self.project.root.to_str().unwrap();
            self.set(HOME, json!({ "projects": { root: { "trust_level": "trusted" } } }));
        }
        self
    }

    pub(crate) fn before_tool(&self) -> &'static str {
        if self.kind == Kind::Gemini { "BeforeTool" } else { "PreToolUse" }
    }

    pub(crate) fn read(&self, path: &str) -> Turn {
        let input = json!({ "file_path": self.project.path(path) });
        match self.kind {
            Kind::Claude => Turn::Call("Read", input),
            Kind::Codex => self.shell(&format!("cat {path}")),
            Kind::Gemini | Kind::Qwen => Turn::Call("read_file", input),
            Kind::Copilot | Kind::Opencode => unreachable!("it is no engine"),
        }
    }

    /// Whether any request since the last script held `needle`.
    pub(crate) fn has_sent(&self, needle: &str) -> bool {
        self.model.requests().iter().any(|request| request.contains(needle))
    }
}
