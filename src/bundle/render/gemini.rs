//! Gemini CLI. It reads some plain text as its own syntax, so bodies need care.

use serde_json::{Value, json};

use super::{
    bundle::Bundle,
    dialect::{Dialect, InProject, Installable, ServerFile, Sharing},
    hooks, mcp,
    skill::Skill,
    variables,
};
use crate::{
    base::Result,
    bundle::{
        load::{
            component::Component,
            hooks::PLUGIN_ROOT,
            mcp::{Server, Transport},
        },
        tree::File,
    },
    knowledge::{context_file::without_imports, rules},
};

const CONTEXT: &str = "GEMINI.md";

pub(super) struct Gemini;

impl Dialect for Gemini {
    fn reserved(&self) -> &'static [&'static str] {
        &[CONTEXT, "agents/*.md", "commands/*.toml", "policies/*.toml"]
    }

    fn manifest(&self) -> Option<&'static str> {
        Some("gemini-extension.json")
    }

    /// It reads `skills/`, `agents/` and `hooks/hooks.json` and no others, and the last two are Claude's.
    fn sharing(&self) -> Sharing {
        Sharing::AtRoot(".gemini-plugin")
    }

    fn skill<'a>(&self, bundle: &mut Bundle<'a>, skill: Skill<'a>) {
        if !bundle.is_in_place() {
            skill.write(bundle, None);
        } else if *skill.path.parent().parent() == *"skills" && skill.component.is_some() {
            skill.fields(bundle);
            variables::report_unexpanded(bundle, skill.path, skill.document.body());
        } else {
            not_in_place(bundle, skill.path, "scoped rules, and skills outside skills/,");
        }
        if bundle.config.skill_commands && skill.component.is_some() {
            let fields = json!({
                "description": skill.description,
                "prompt": skill.document.body().replace("$ARGUMENTS", "{{args}}"),
            });
            let path = format!("commands/{}/{}.toml", bundle.plugin.manifest.id, skill.id);
            bundle.put_fixed(&path, File::toml(fields));
        }
    }

    fn agent<'a>(&self, bundle: &mut Bundle<'a>, agent: &'a Component) {
        if bundle.is_in_place() {
            return not_in_place(bundle, &agent.path, "agents");
        }
        let turns = agent.most_turns();
        let mut kept = vec!["model", "tools", "disallowedTools"];
        if turns.is_some() {
            kept.push("maxTurns");
        }
        bundle.keep_only(agent, &kept);
        let fields = json!({
            "name": agent.id,
            "description": agent.description(),
            "model": bundle.model(agent),
            "tools": bundle.tools(agent),
            "max_turns": turns,
        });
        let mut body = variables::agent_body(bundle, agent);
        let safe = without_placeholders(&body);
        if safe != *body {
            body = safe.into();
            bundle.gap(&agent.path, "`${name}` respelt: the host fails on it in an agent");
        }
        bundle.put_markdown(&format!("agents/{}.md", agent.id), fields, body);
    }

    fn command<'a>(&self, bundle: &mut Bundle<'a>, command: &'a Component) {
        bundle.keep_only(command, &["disable-model-invocation"]);
        let body = command.document.body();
        if body.contains("!{") || body.contains("@{") {
            bundle.gap(&command.path, "the host reads `!{…}` as a command and `@{…}` as a file");
        }
        if body.contains("$ARGUMENTS[") || body.contains("$0") || body.contains("$1") {
            bundle.gap(&command.path, "single arguments such as `$1` are not filled in");
        }
        let prompt = with_inline_commands(body).replace("$ARGUMENTS", "{{args}}");
        variables::report_unexpanded(bundle, &command.path, &prompt);
        let name: Vec<_> =
            command.name.split(':').map(slug::slugify).filter(|part| !part.is_empty()).collect();
        let fields = json!({ "description": command.description(), "prompt": prompt });
        bundle.put_fixed(&format!("commands/{}.toml", name.join("/")), File::toml(fields));
    }

    fn finish(&self, bundle: &mut Bundle) -> Result<()> {
        let plugin = bundle.plugin;
        let mut context = Vec::new();
        if bundle.is_written_by_hand(CONTEXT) {
            context.push(CONTEXT.to_owned());
        }
        if let Some(text) = rules::always_on(bundle.rules()) {
            bundle.put(CONTEXT, File::text(without_imports(&format!("{text}\n"))));
            context.push(bundle.place_of(CONTEXT));
        }
        if bundle.is_in_place() {
            for hook in &plugin.hooks.all {
                not_in_place(bundle, &hook.event, "hooks");
            }
        } else {
            let hooks = hooks::grouped(hooks::translate(bundle));
            if !hooks.is_empty() {
                bundle.put_json("hooks/hooks.json", json!({ "hooks": hooks }));
            }
        }
        let fields = json!({
            "name": plugin.manifest.id,
            "version": plugin.manifest.string("version").unwrap_or("0.0.0"),
            "description": plugin.manifest.get("description"),
            "contextFileName": if context.len() > 1 { json!(context) } else { json!(context.first()) },
            "mcpServers": mcp::servers(bundle, |it| Ok(server(it))),
        });
        bundle.put_manifest(fields);
        Ok(())
    }

    fn in_project(&self) -> InProject {
        InProject {
            folders: &[("agents", ".gemini/agents"), ("commands", ".gemini/commands")],
            servers: Some(ServerFile {
                path: ".gemini/settings.json",
                key: "mcpServers",
                convert: |it| Ok(server(it)),
            }),
        }
    }

    fn install(&self, Installable { bundle, .. }: &Installable) -> String {
        format!("gemini extensions install {bundle}")
    }
}

fn not_in_place(bundle: &mut Bundle, item: &str, what: &str) {
    bundle.gap(item, format!("{what} do not work in place; {}", Gemini.sharing().way_apart()));
}

fn server(server: &Server) -> Value {
    let url_key = if server.transport() == Transport::Http { "httpUrl" } else { "url" };
    let config = mcp::replace(&mcp::plain(server, url_key), PLUGIN_ROOT, "${extensionPath}");
    mcp::replace(&config, "${CLAUDE_PROJECT_DIR}", "${workspacePath}")
}

/// Claude's `` !`command` `` as Gemini's `!{command}`.
fn with_inline_commands(body: &str) -> String {
    let mut result = String::new();
    let mut rest = body;
    while let Some((before, after)) = rest.split_once("!`") {
        result.push_str(before);
        let starts_word = result.chars().last().is_none_or(char::is_whitespace);
        let runs = |command: &str| {
            starts_word
                && !command.contains('\n')
                && !command.contains("${CLAUDE_")
                && command.matches('{').count() == command.matches('}').count()
        };
        if let Some((command, after)) = after.split_once('`').filter(|(command, _)| runs(command)) {
            result += &format!("!{{{command}}}");
            rest = after;
        } else {
            result += "!`";
            rest = after;
        }
    }
    result + rest
}

/// An agent whose prompt holds `${name}` fails to start, and there is no escape. Names in capitals
/// get the shell's equivalent, and others JavaScript's.
fn without_placeholders(body: &str) -> String {
    let mut pieces = body.split("${");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_word = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        result += &match piece
            .split_once('}')
            .filter(|(name, _)| is_word(name) && *name != "extensionPath")
        {
            Some((name, rest)) if name.contains(char::is_lowercase) => {
                format!("${{ {name} }}{rest}")
            }
            Some((name, rest)) => format!("${{{name}:-}}{rest}"),
            None => format!("${{{piece}"),
        };
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_keep_their_meaning() {
        let safe = without_placeholders("${HOME} ${name} ${a.b} ${extensionPath}");
        assert_eq!(safe, "${HOME:-} ${ name } ${a.b} ${extensionPath}");
    }

    #[test]
    fn only_inline_commands_become_shell_blocks() {
        assert_eq!(
            with_inline_commands("On !`git branch`. `Hi!` and `x`"),
            "On !{git branch}. `Hi!` and `x`"
        );
    }
}
