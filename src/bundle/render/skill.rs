//! Skills in the Agent Skills format, and the commands and rules that travel as skills.

use serde_json::json;

use super::{Bundle, variables};
use crate::{
    base::{RelPath, frontmatter::Document},
    bundle::{
        config::Config,
        load::{
            Plugin,
            component::{Component, Kind},
            tools::Grant,
        },
    },
    host::{
        Target,
        capability::{Feature, Support},
    },
    knowledge::rules::Rule,
};

pub struct Skill<'a> {
    pub id: String,
    pub description: String,
    pub path: &'a RelPath,
    pub document: &'a Document,
    /// `None` for a rule.
    pub component: Option<&'a Component>,
}

/// Everything that `target` will list as a skill.
pub fn listing<'p>(plugin: &'p Plugin, config: &Config, target: Target) -> Vec<Skill<'p>> {
    let as_skills = |feature| config.support(target, feature) == Support::AsSkill;
    let commands = plugin.commands.iter().filter(|_| as_skills(Feature::Commands));
    let rules =
        plugin.rules.iter().filter(|(_, rule)| as_skills(rule.feature()) && rule.reaches(target));
    (plugin.skills.iter().map(Skill::own))
        .chain(commands.map(|command| Skill::from_command(command, plugin)))
        .chain(rules.map(|(path, rule)| Skill::from_rule(rule, path)))
        .collect()
}

impl<'a> Skill<'a> {
    pub fn own(component: &'a Component) -> Self {
        Self {
            id: component.id.clone(),
            description: component.full_description(),
            path: &component.path,
            document: &component.document,
            component: Some(component),
        }
    }

    pub fn from_command(command: &'a Component, plugin: &Plugin) -> Self {
        let taken = plugin.skills.iter().any(|skill| skill.id == command.id);
        let suffix = if taken { "-command" } else { "" };
        Self { id: format!("{}{suffix}", command.id), ..Self::own(command) }
    }

    pub fn from_rule(rule: &'a Rule, path: &'a RelPath) -> Self {
        let (id, description) = (format!("rule-{}", rule.name), rule.summary());
        Self { id, description, path, document: &rule.document, component: None }
    }

    pub fn is_hidden(&self) -> bool {
        self.component.is_some_and(Component::is_hidden)
    }

    pub fn folder(&self) -> String {
        format!("skills/{}", self.id)
    }

    /// Writes SKILL.md and the skill's assets.
    pub fn write(&self, bundle: &mut Bundle) {
        let mut fields = json!({ "name": self.id, "description": self.description });
        if let Some(component) = self.component {
            let mut kept = vec!["when_to_use", "allowed-tools"];
            let can_hide = bundle.target.support(Feature::HiddenSkills) == Support::Native;
            if can_hide || !self.is_hidden() {
                kept.push("disable-model-invocation");
            }
            if can_hide && self.is_hidden() {
                fields["disable-model-invocation"] = true.into();
            }
            for key in ["license", "compatibility", "metadata"] {
                fields[key] = self.document.fields.get(key).cloned().into();
                kept.push(key);
            }
            if Grant::list(self.document, "allowed-tools").is_some() {
                bundle.gap(
                    self.path,
                    "field `allowed-tools` left out: the host asks as it usually does",
                );
            }
            bundle.keep_only(component, &kept);
        }
        let folder = self.folder();
        let body = bundle.with_way_to_executable(self.document.shared_body());
        let body = variables::in_body(bundle, self.path, body, Some(&folder));
        variables::report_unexpanded(bundle, self.path, &body);
        bundle.put_markdown(&format!("{folder}/SKILL.md"), fields, body);
        self.copy_assets(bundle, &folder);
    }

    fn copy_assets(&self, bundle: &mut Bundle, folder: &str) {
        if self.component.is_none_or(|component| component.kind != Kind::Skill) {
            return;
        }
        let (plugin, home) = (bundle.plugin, self.path.parent());
        for (path, file) in plugin.source.inside(&home) {
            if let Some(rest) = path.inside(&home).filter(|_| !plugin.parsed.contains(path)) {
                bundle.put(&format!("{folder}/{rest}"), file.clone());
            }
        }
    }
}
