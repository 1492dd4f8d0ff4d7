//! Skills in the Agent Skills format, and the commands and rules that travel as skills.

use serde_json::{Value, json};

use super::{bundle::Bundle, variables};
use crate::{
    base::{RelPath, frontmatter::Document},
    bundle::{
        config::Config,
        load::{
            Plugin,
            component::{Component, Kind},
            tools::Grant,
        },
        tree::File,
    },
    host::{
        Target,
        capability::{Feature, Support},
    },
    knowledge::rules::Rule,
};

pub(super) const RULES_AS_SKILLS: &str = "scoped and on-request rules became skills";

pub(crate) struct Skill<'a> {
    pub id: String,
    pub description: String,
    pub path: &'a RelPath,
    pub document: &'a Document,
    /// `None` for a rule.
    pub component: Option<&'a Component>,
}

/// Everything that `target` will list as a skill.
pub(crate) fn listed<'p>(plugin: &'p Plugin, config: &Config, target: Target) -> Vec<Skill<'p>> {
    let as_skills = |feature| config.support(target, feature) == Support::AsSkill;
    let mut skills: Vec<_> = plugin.skills.iter().map(Skill::own).collect();
    if as_skills(Feature::Commands) {
        skills.extend(plugin.commands.iter().map(|command| Skill::from_command(command, plugin)));
    }
    for (path, rule) in &plugin.rules {
        if as_skills(rule.feature()) && rule.reaches(target) {
            skills.push(Skill::from_rule(rule, path));
        }
    }
    skills
}

impl<'a> Skill<'a> {
    pub(crate) fn own(component: &'a Component) -> Self {
        Self {
            id: component.id.clone(),
            description: component.full_description(),
            path: &component.path,
            document: &component.document,
            component: Some(component),
        }
    }

    pub(crate) fn from_command(command: &'a Component, plugin: &Plugin) -> Self {
        let taken = plugin.skills.iter().any(|skill| skill.id == command.id);
        let suffix = if taken { "-command" } else { "" };
        Self { id: format!("{}{suffix}", command.id), ..Self::own(command) }
    }

    pub(crate) fn from_rule(rule: &'a Rule, path: &'a RelPath) -> Self {
        let id = format!("rule-{}", rule.name);
        let description = rule.summary();
        Self { id, description, path, document: &rule.document, component: None }
    }

    pub(crate) fn is_hidden(&self) -> bool {
        self.component.is_some_and(Component::is_hidden)
    }

    pub(crate) fn folder(&self) -> String {
        format!("skills/{}", self.id)
    }

    fn own_component(&self) -> Option<&'a Component> {
        self.component.filter(|component| component.kind == Kind::Skill)
    }

    /// The other files in its folder, each with its path from there.
    pub(crate) fn assets<'p>(
        &self,
        plugin: &'p Plugin,
    ) -> impl Iterator<Item = (&'p str, &'p File)> + use<'p> {
        let home = self.path.parent();
        let has_folder = self.own_component().is_some();
        let files = has_folder.then(|| plugin.source.inside(&home)).into_iter().flatten();
        let others = files.filter(|(path, _)| !plugin.parsed.contains(*path));
        others.filter_map(move |(path, file)| Some((path.inside(&home)?, file)))
    }

    /// Writes SKILL.md and the skill's assets. `settings` is a file that this host wants among
    /// them, with its path.
    pub(crate) fn write(&self, bundle: &mut Bundle<'a>, settings: Option<(&str, File)>) {
        let fields = self.fields(bundle);
        let folder = self.folder();
        let at_home = if bundle.is_in_place() { self.own_component() } else { None };
        // Its paths start from here.
        let home =
            at_home.map_or_else(|| bundle.place_of(&folder), |it| it.path.parent().to_string());
        let body = bundle.with_way_to_executable(self.document.shared_body());
        let mut body = variables::in_body(bundle, self.path, body, Some(&home));
        variables::report_unexpanded(bundle, self.path, &body);
        let assets: Vec<_> = self.assets(bundle.plugin).collect();
        let replaced =
            settings.as_ref().and_then(|(name, _)| assets.iter().find(|it| it.0 == *name));
        if let Some(component) = at_home {
            let keeps_assets =
                replaced.zip(settings.as_ref()).is_none_or(|(old, new)| *old.1 == new.1);
            if keeps_assets && *body == *self.document.body() && bundle.may_share(component) {
                bundle.shared.push(component);
                if let Some((name, file)) = settings
                    && replaced.is_none()
                {
                    bundle.put_fixed(&format!("{home}/{name}"), file);
                }
                return;
            }
            let up = variables::way_up(&bundle.place_of(&folder));
            let note = format!("This skill's folder is `{up}/{home}`, seen from this file.");
            body = format!("{note} Its paths start there.\n\n{}", &*body).into();
        } else {
            for (rest, file) in assets.iter().filter(|it| replaced.is_none_or(|old| old.0 != it.0))
            {
                bundle.put(&format!("{folder}/{rest}"), (*file).clone());
            }
        }
        bundle.put_markdown(&format!("{folder}/SKILL.md"), fields, body);
        if let Some((name, file)) = settings {
            bundle.put(&format!("{folder}/{name}"), file);
        }
    }

    /// Those that this host takes. The others are reported.
    pub(crate) fn fields(&self, bundle: &mut Bundle) -> Value {
        let mut fields = json!({ "name": self.id, "description": self.description });
        let Some(component) = self.component else {
            bundle.gap(self.path, RULES_AS_SKILLS);
            return fields;
        };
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
            bundle
                .gap(self.path, "field `allowed-tools` left out: the host asks as it usually does");
        }
        bundle.keep_only(component, &kept);
        fields
    }
}
