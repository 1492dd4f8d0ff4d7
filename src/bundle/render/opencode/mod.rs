//! OpenCode. Its plugins are JavaScript packages, so ours is fixed code that reads a manifest.

mod agent;
mod package;

use serde_json::{Value, json};

use self::package::CODE;
use super::{
    bundle::Bundle,
    dialect::{Dialect, InProject, Installable, ServerFile, Sharing},
    hooks, mcp,
    skill::{self, Skill},
    variables,
};
use crate::{
    base::{
        Result,
        json::{self, Object},
    },
    bundle::{
        config::Override,
        load::{
            component::{Component, Kind},
            hooks::PLUGIN_ROOT,
            mcp::{Server, Transport},
        },
        tree::File,
    },
    host::OPENCODE_HANDLERS,
    knowledge::rules,
};

const MANIFEST: &str = ".opencode-plugin/plugin.json";
const HOOKS: &str = ".opencode-plugin/hooks.mjs";
const RULES: &str = ".opencode-plugin/rules.md";

/// Claude's variables, each with the name that plugin.mjs fills in for a server.
const PATHS: [(&str, &str); 3] = [
    (PLUGIN_ROOT, "${PLUGIN_ROOT}"),
    ("${CLAUDE_PLUGIN_DATA}", "${PLUGIN_DATA}"),
    ("${CLAUDE_PROJECT_DIR}", "${PROJECT_DIR}"),
];

pub(super) struct Opencode;

impl Dialect for Opencode {
    fn reserved(&self) -> &'static [&'static str] {
        &[MANIFEST, CODE, HOOKS, RULES]
    }

    fn manifest(&self) -> Option<&'static str> {
        Some(MANIFEST)
    }

    fn rewritten(&self) -> &'static [&'static str] {
        &[package::FILE]
    }

    fn sharing(&self) -> Sharing {
        Sharing::AtRoot(".opencode-plugin")
    }

    fn skill<'a>(&self, bundle: &mut Bundle<'a>, skill: Skill<'a>) {
        let Some(hidden) = skill.component.filter(|it| it.is_hidden()) else {
            return skill.write(bundle, None);
        };
        bundle.gap(skill.path, "hidden skills became commands");
        put_command(bundle, hidden);
        if !bundle.is_in_place() {
            for (rest, file) in skill.assets(bundle.plugin) {
                bundle.put(&format!("{}/{rest}", skill.folder()), file.clone());
            }
        }
    }

    fn agent<'a>(&self, bundle: &mut Bundle<'a>, agent: &'a Component) {
        let fields = agent::fields(bundle, agent);
        variables::report_unexpanded(bundle, &agent.path, &without_paths(agent));
        put_prompt(bundle, agent, fields);
    }

    fn command<'a>(&self, bundle: &mut Bundle<'a>, command: &'a Component) {
        put_command(bundle, command);
    }

    fn finish(&self, bundle: &mut Bundle) -> Result<()> {
        let always = rules::always_on(bundle.rules());
        if let Some(text) = &always {
            bundle.put_fixed(RULES, File::text(format!("{text}\n")));
        }
        hooks::translate(bundle);
        let adapter = bundle.has(hooks::ADAPTER).then(|| bundle.place_of(hooks::ADAPTER));
        if adapter.is_some() {
            bundle.put_fixed(HOOKS, File::text(OPENCODE_HANDLERS.to_owned()));
        }
        let fields = json!({
            "name": bundle.plugin.manifest.id,
            "skills": skill_folders(bundle),
            "commands": commands(bundle),
            "agents": agents(bundle),
            "instructions": always.map(|_| [RULES]),
            "mcp": mcp::servers(bundle, |it| Ok(in_plugin(it))),
            "executable": bundle.config.launcher_path().map(|it| it.to_string()),
            "hooks": adapter,
        });
        bundle.put_manifest(fields);
        bundle.put_fixed(CODE, File::text(include_str!("plugin.mjs").to_owned()));
        package::put(bundle);
        Ok(())
    }

    fn in_project(&self) -> InProject {
        InProject {
            folders: &[("agents", ".opencode/agents"), ("commands", ".opencode/commands")],
            servers: Some(ServerFile { path: "opencode.json", key: "mcp", convert: in_settings }),
        }
    }

    fn install(&self, Installable { bundle, .. }: &Installable) -> String {
        format!("opencode plugin --global \"$(realpath {bundle})\"")
    }
}

/// In the host's own format, which a project can hold too. The plugin reads only the body, so in
/// place the source's file will do.
fn put_prompt(bundle: &mut Bundle, component: &Component, fields: Value) {
    if !bundle.may_share(component) {
        let body = bundle.with_way_to_executable(component.document.shared_body());
        bundle.put_markdown(&component.usual_path(), fields, body);
    }
}

fn put_command(bundle: &mut Bundle, command: &Component) {
    bundle.keep_only(command, &["disable-model-invocation"]);
    let body = without_paths(command);
    let is_numbered = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
    if body.contains("$ARGUMENTS[") || body.split('$').skip(1).any(is_numbered) {
        bundle.gap(&command.path, "single arguments are `$1`, `$2` and so on: there is no `$0`");
    }
    let unfilled = body.replace("$ARGUMENTS", "").replace("!`", "");
    variables::report_unexpanded(bundle, &command.path, &unfilled);
    put_prompt(bundle, command, json!({ "description": command.description() }));
}

/// The body without the variables that plugin.mjs fills in.
fn without_paths(component: &Component) -> String {
    let body = component.document.body().replace("${CLAUDE_SKILL_DIR}", "");
    PATHS.iter().fold(body, |body, (variable, _)| body.replace(variable, ""))
}

/// The manifest's name and entry for what [`put_prompt`] was given. The name has the plugin's, as
/// on Claude, or an agent called `plan` would replace the host's own.
fn entry(bundle: &Bundle, component: &Component, mut fields: Value) -> Option<(String, Value)> {
    let path = component.usual_path();
    fields["file"] = if bundle.has(&path) {
        bundle.place_of(&path).into()
    } else if bundle.may_share(component) {
        component.path.to_string().into()
    } else {
        // An override has left it out.
        return None;
    };
    for change in bundle.changes_to(&path) {
        if let Override::Keys(keys) = change {
            json::merge(&mut fields, &keys.clone().into());
        }
    }
    Some((format!("{}:{}", bundle.plugin.manifest.id, component.id), json::compact(fields).into()))
}

fn commands(bundle: &Bundle) -> Object {
    let plugin = bundle.plugin;
    let folder = |skill: &Component| {
        if bundle.is_in_place() {
            skill.path.parent().to_string()
        } else {
            Skill::own(skill).folder()
        }
    };
    let described = |it: &Component| {
        let folder = (it.kind == Kind::Skill).then(|| folder(it));
        entry(bundle, it, json!({ "description": it.description(), "folder": folder }))
    };
    let hidden = plugin.skills.iter().filter(|skill| skill.is_hidden());
    plugin.commands.iter().chain(hidden).filter_map(described).collect()
}

fn agents(bundle: &mut Bundle) -> Object {
    let mut table = Object::new();
    for it in &bundle.plugin.agents {
        let mut fields = agent::fields(bundle, it);
        fields["only"] = agent::only(bundle, it).into();
        table.extend(entry(bundle, it, fields));
    }
    table
}

/// One by one, since the host would show a hidden skill that it found beside them.
fn skill_folders(bundle: &Bundle) -> Vec<String> {
    let listed = skill::listed(bundle.plugin, bundle.config, bundle.target);
    let shown = listed.iter().filter(|skill| !skill.is_hidden()).map(Skill::folder);
    let written = shown.filter(|folder| bundle.has(&format!("{folder}/SKILL.md")));
    let shared = bundle.shared.iter().map(|skill| skill.path.parent().to_string());
    shared.chain(written.map(|folder| bundle.place_of(&folder))).collect()
}

fn server(server: &Server) -> Value {
    let config = &server.config;
    if server.transport() != Transport::Stdio {
        return json!({ "type": "remote", "url": config["url"], "headers": config["headers"] });
    }
    let arguments = config["args"].as_array().into_iter().flatten();
    let command: Vec<_> = [&config["command"]].into_iter().chain(arguments).collect();
    json!({ "type": "local", "command": command, "environment": config["env"], "cwd": config["cwd"] })
}

fn in_plugin(source: &Server) -> Value {
    PATHS.iter().fold(server(source), |config, (from, to)| mcp::replace(&config, from, to))
}

/// In opencode.json a variable is `{env:NAME}`.
fn in_settings(source: &Server) -> std::result::Result<Value, mcp::Why> {
    let mut config = server(source);
    for name in mcp::variables(&source.config).iter().filter(|name| !mcp::is_claudes(name)) {
        if name.contains(":-") {
            return Err("the host has no defaults for variables");
        }
        config = mcp::replace(&config, &format!("${{{name}}}"), &format!("{{env:{name}}}"));
    }
    Ok(config)
}
