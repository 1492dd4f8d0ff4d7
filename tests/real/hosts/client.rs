//! One real client in a scratch home, pointed at the scripted model.

use std::{fs, path::PathBuf, process::Command};

use serde_json::{Value, json};

use super::model::{Model, Turn};
use crate::{
    network,
    support::{Output, Project},
    tools,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Claude,
    Codex,
    Gemini,
    /// It installs Claude's bundle.
    Qwen,
    Copilot,
    Opencode,
}

pub(super) struct Client {
    pub kind: Kind,
    pub project: Project,
    pub model: Model,
}

/// One headless run: what the client printed, and what the model was sent.
pub(super) struct Session {
    pub output: Output,
    pub requests: Vec<String>,
}

impl Client {
    pub(super) fn new(kind: Kind, project: &Project) -> Self {
        tools::installed("");
        network::isolate();
        let client = Self { kind, project: project.clone(), model: Model::start() };
        client.configure();
        client
    }

    fn configure(&self) {
        let (path, settings) = match self.kind {
            Kind::Claude => return,
            Kind::Copilot => {
                // As after `piton setup`. It asks before it runs a program by its whole path.
                if !self.project.home.join("bin/piton").exists() {
                    self.project.link_tool("piton", crate::support::PITON.as_ref());
                }
                return;
            }
            Kind::Codex => {
                let provider = json!({ "name": "scripted", "base_url": format!("{}/v1", self.model.url), "wire_api": "responses", "env_key": "SCRIPTED_KEY" });
                let config = json!({
                    "model": "gpt-5.5",
                    "model_provider": "scripted",
                    "check_for_update_on_startup": false,
                    "analytics": { "enabled": false },
                    "model_providers": { "scripted": provider },
                });
                (".codex/config.toml", toml::to_string(&config).unwrap())
            }
            Kind::Qwen => {
                let settings = json!({ "privacy": { "usageStatisticsEnabled": false }, "security": { "auth": { "selectedType": "openai" } } });
                (".qwen/settings.json", settings.to_string())
            }
            Kind::Gemini => {
                let security = json!({
                    "auth": { "selectedType": "gemini-api-key" },
                    "folderTrust": { "enabled": false },
                });
                let settings = json!({
                    "model": { "name": "gemini-2.5-pro" },
                    "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
                    "privacy": { "usageStatisticsEnabled": false },
                    "security": security,
                });
                (".gemini/settings.json", settings.to_string())
            }
            Kind::Opencode => {
                // Or it tries to fetch this package at each start, and waits a minute for its lock.
                let folder = self.project.home.join(".config/opencode");
                let lock = json!({ "packages": { "": { "dependencies": { "@opencode-ai/plugin": "*" } } } });
                fs::create_dir_all(folder.join("node_modules")).unwrap();
                fs::write(folder.join("package-lock.json"), lock.to_string()).unwrap();
                let provider = json!({
                    "npm": "@ai-sdk/openai-compatible",
                    "options": { "baseURL": self.model.url, "apiKey": "scripted" },
                    "models": { "scripted": {} },
                });
                let settings =
                    json!({ "model": "scripted/scripted", "provider": { "scripted": provider } });
                (".config/opencode/opencode.json", settings.to_string())
            }
        };
        let path = self.project.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, settings).unwrap();
    }

    pub(super) fn command(&self) -> Command {
        let url = self.model.url.as_str();
        let (name, variables) = match self.kind {
            Kind::Claude => (
                "claude",
                vec![
                    ("ANTHROPIC_API_KEY", "scripted"),
                    ("ANTHROPIC_BASE_URL", url),
                    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
                ],
            ),
            Kind::Qwen => (
                "qwen",
                vec![
                    ("OPENAI_API_KEY", "scripted"),
                    ("OPENAI_BASE_URL", url),
                    ("OPENAI_MODEL", "scripted"),
                ],
            ),
            Kind::Codex => ("codex", vec![("SCRIPTED_KEY", "scripted")]),
            Kind::Gemini => (
                "gemini",
                vec![
                    ("GEMINI_API_KEY", "scripted"),
                    ("GOOGLE_GEMINI_BASE_URL", url),
                    ("GEMINI_CLI_NO_RELAUNCH", "true"),
                ],
            ),
            Kind::Copilot => (
                "copilot",
                vec![
                    ("COPILOT_OFFLINE", "true"),
                    ("COPILOT_PROVIDER_BASE_URL", url),
                    ("COPILOT_MODEL", "scripted"),
                ],
            ),
            Kind::Opencode => (
                "opencode",
                vec![
                    ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
                    ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
                    ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
                    ("npm_config_offline", "true"),
                ],
            ),
        };
        let mut command = self.project.command(tools::installed("node_modules/.bin").join(name));
        command.envs(variables).env("SHELL", "/bin/bash").env("NO_COLOR", "1");
        if self.kind == Kind::Qwen && self.qwen_home().exists() {
            command.env("QWEN_HOME", self.qwen_home());
        }
        network::dead_end_proxy(&mut command, url);
        command
    }

    /// A way to its folder with no space in it, for it does not quote a plugin's path.
    fn qwen_home(&self) -> PathBuf {
        self.project.home.with_file_name("qwen-home")
    }

    /// The project, with this client on its PATH and pointed at the model, and enabled as an
    /// engine.
    pub(super) fn as_engine(&self) -> Project {
        let command = self.command();
        let program = std::path::Path::new(command.get_program());
        let name = program.file_name().unwrap().to_str().unwrap();
        self.project.link_tool(name, program);
        self.project.at_terminal(&format!("config --user engines.enabled '[\"{name}\"]'")).ok();
        let set =
            command.get_envs().filter_map(|(name, value)| Some((name.to_str()?, value?.to_str()?)));
        set.fold(self.project.clone(), |project, (name, value)| project.with_env(name, value))
    }

    pub(super) fn shell(&self, line: &str) -> Turn {
        match self.kind {
            Kind::Claude => Turn::Call("Bash", json!({ "command": line })),
            Kind::Codex => Turn::Call(
                "exec_command",
                json!({ "cmd": line, "login": false, "yield_time_ms": 30_000 }),
            ),
            Kind::Gemini | Kind::Qwen => {
                Turn::Call("run_shell_command", json!({ "command": line }))
            }
            Kind::Copilot | Kind::Opencode => {
                Turn::Call("bash", json!({ "command": line, "description": "Run it" }))
            }
        }
    }

    /// With the client's file tool.
    pub(super) fn create(&self, path: &str, content: &str) -> Turn {
        let file = self.project.path(path);
        let input = json!({ "file_path": file, "content": content });
        match self.kind {
            Kind::Claude => Turn::Call("Write", input),
            Kind::Codex => {
                let lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
                Turn::Custom(
                    "apply_patch",
                    format!("*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n"),
                )
            }
            Kind::Gemini | Kind::Qwen => Turn::Call("write_file", input),
            Kind::Copilot => Turn::Call("create", json!({ "path": file, "file_text": content })),
            Kind::Opencode => Turn::Call("write", json!({ "filePath": file, "content": content })),
        }
    }

    #[track_caller]
    pub(super) fn run(&self, args: &[&str]) -> Output {
        Output::of(self.command().args(args), b"").ok()
    }

    /// Installs the plugin `name` from a folder of bundles, or from a repository that was built in
    /// place. Claude gets it through git, because it runs a folder marketplace in place and so hides
    /// what an install loses.
    pub(super) fn install(&self, bundles: &Project, name: &str) {
        let (folder, id) = (bundles.root.to_str().unwrap(), format!("{name}@{name}"));
        let bundle = |target| {
            if bundles.has(target) { format!("{folder}/{target}") } else { folder.to_owned() }
        };
        match self.kind {
            Kind::Claude => {
                // Git would take longer over the executables than the client over its session.
                bundles.git("config --global core.compression 0");
                bundles.git("init -q");
                bundles.file(".git/info/exclude", "/*/libexec\n!/claude/libexec\n");
                bundles.commit("Publish");
                let url = format!("http://127.0.0.1:1/{name}.git");
                bundles
                    .run("git", &["config", "--global", &format!("url.{folder}.insteadOf"), &url])
                    .ok();
                self.run(&["plugin", "marketplace", "add", &url]);
                self.run(&["plugin", "install", &id]);
            }
            Kind::Codex => {
                self.run(&["plugin", "marketplace", "add", folder]);
                self.run(&["plugin", "add", &id]);
            }
            Kind::Copilot => {
                self.run(&["plugin", "marketplace", "add", folder]);
                self.run(&["plugin", "install", &id]);
            }
            Kind::Gemini => {
                _ = self.run(&["extensions", "install", &bundle("gemini"), "--consent"]);
            }
            Kind::Qwen => {
                if !self.qwen_home().exists() {
                    self.project.link("../qwen-home", self.project.home.join(".qwen"));
                }
                self.run(&["extensions", "install", &format!("{folder}:{name}"), "--consent"]);
            }
            Kind::Opencode => _ = self.run(&["plugin", "--global", &bundle("opencode")]),
        }
    }

    #[track_caller]
    pub(super) fn session(&self, prompt: &str, turns: impl IntoIterator<Item = Turn>) -> Session {
        let flags = match self.kind {
            Kind::Claude => {
                "--allowedTools=Read,Write,Edit,Bash,Agent,Skill,mcp__kit --output-format stream-json --verbose -p"
            }
            Kind::Codex => {
                "exec -s workspace-write --dangerously-bypass-hook-trust --skip-git-repo-check"
            }
            Kind::Gemini => "-m gemini-2.5-pro --skip-trust --approval-mode yolo -p",
            Kind::Qwen => "--yolo -p",
            Kind::Copilot => "--allow-all-tools -p",
            Kind::Opencode => "run --auto",
        };
        let words = match prompt.strip_prefix('/').filter(|_| self.kind == Kind::Opencode) {
            // Headless, it takes a command only by a flag.
            Some(command) => ["--command"].into_iter().chain(command.split(' ')).collect(),
            None => vec![prompt],
        };
        self.model.script(turns);
        let output = self.run(&flags.split(' ').chain(words).collect::<Vec<_>>());
        Session { output, requests: self.model.requests() }
    }
}

impl Session {
    /// Request number `n`, counted from 0, holds `needle`.
    #[track_caller]
    pub(super) fn sent(&self, n: usize, needle: &str) -> &Self {
        let request = self.requests.get(n).map_or("", String::as_str);
        let test = std::thread::current().name().unwrap_or_default().replace("::", "-");
        let file = std::env::temp_dir().join(format!("piton-request-{test}.json"));
        if !request.contains(needle) {
            fs::write(&file, request).unwrap();
            panic!(
                "no {needle:?} in request {n}, saved as {}\n{}",
                file.display(),
                self.output.stderr
            );
        }
        self
    }

    /// The names of the tools that request number `n` offers.
    pub(super) fn tools(&self, n: usize) -> Vec<String> {
        let request: Value = serde_json::from_str(&self.requests[n]).unwrap();
        let gemini = request["tools"][0]["functionDeclarations"].as_array();
        let tools = gemini.or(request["tools"].as_array()).unwrap();
        let name = |tool: &Value| tool.get("function").unwrap_or(tool)["name"].to_string();
        tools.iter().map(name).collect()
    }

    #[track_caller]
    pub(super) fn has_no_load_errors(&self) {
        // On a busy machine Gemini skips its own start-up timings.
        let stderr = self.output.stderr.to_lowercase().replace("skipping metrics", "");
        for sign in ["failed to load", "invalid", "skipping", "error loading", "failed to parse"] {
            assert!(!stderr.contains(sign), "{}", self.output.stderr);
        }
    }

    #[track_caller]
    pub(super) fn never_sent(&self, needle: &str) -> &Self {
        assert!(
            self.requests.iter().all(|request| !request.contains(needle)),
            "the model saw {needle:?}"
        );
        self
    }
}
