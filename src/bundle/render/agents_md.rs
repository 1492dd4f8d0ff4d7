//! For any agent that reads an AGENTS.md: that file, with the skills and further rules beside it.

use serde_json::json;

use super::{
    bundle::Bundle,
    dialect::{Dialect, Installable},
    hooks, mcp,
};
use crate::{
    base::Result,
    bundle::tree::File,
    knowledge::{
        context_file::{self, Index, Shelf},
        rules::{Rule, Tier},
    },
};

const SKILLS: &str = "Each folder in `skills/` holds a SKILL.md that starts by saying when to use \
                      it. When one fits the task, read it and follow it.\n";

pub(super) struct AgentsMd;

impl Dialect for AgentsMd {
    fn reserved(&self) -> &'static [&'static str] {
        &["AGENTS.md", "rules/*.md"]
    }

    fn manifest(&self) -> Option<&'static str> {
        None
    }

    fn rule(&self, bundle: &mut Bundle, rule: &Rule) {
        if rule.tier != Tier::Always {
            let fields = json!({ "description": rule.summary() });
            bundle.put_markdown(
                &format!("rules/{}.md", rule.name),
                fields,
                rule.document.shared_body(),
            );
        }
    }

    fn finish(&self, bundle: &mut Bundle) -> Result<()> {
        hooks::translate(bundle);
        mcp::servers(bundle, |_| Err("the host has none"));
        let plugin = bundle.plugin;
        let mut head = format!("# {}\n", plugin.manifest.name);
        if !plugin.skills.is_empty() || !plugin.commands.is_empty() {
            head = format!("{head}\n{SKILLS}");
        }
        let room =
            bundle.policy.limits.context_bytes.map(|limit| limit.saturating_sub(head.len() + 1));
        let shelf = Shelf { folder: "rules", file_name: &|rule| format!("{}.md", rule.name) };
        let all = bundle.rules();
        let text = |room| context_file::text(&all, &shelf, "AGENTS.md", room);
        let (rules, index) = text(room).or_else(|_| {
            bundle.gap("rules", "always-on rules are longer than some hosts read of AGENTS.md");
            text(None)
        })?;
        if index == Index::Folder {
            bundle.gap("rules", "too many rules to list in AGENTS.md: it points to their folder");
        }
        bundle.put(
            "AGENTS.md",
            File::text(if rules.is_empty() { head } else { format!("{head}\n{rules}") }),
        );
        Ok(())
    }

    fn install(&self, Installable { bundle, .. }: &Installable) -> String {
        format!("cp -Ri {bundle}/. .")
    }
}
