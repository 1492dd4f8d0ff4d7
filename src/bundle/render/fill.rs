//! Puts a plugin's parts into a bundle, each in the way that the capability table gives.

use super::{bundle::Bundle, dialect::Dialect, files, gap::Gap, skill::Skill};
use crate::{
    base::Result,
    bundle::tree::Tree,
    host::capability::{Feature, Support},
};

pub(super) fn whole(mut bundle: Bundle, dialect: &dyn Dialect) -> Result<(Tree, Vec<Gap>)> {
    let plugin = bundle.plugin;
    let target = bundle.target;
    components(&mut bundle, dialect);
    for (path, rule) in &plugin.rules {
        match bundle.config.support(target, rule.feature()) {
            _ if !rule.reaches(target) => bundle.gap(path, "rules marked not portable left out"),
            Support::AsSkill => dialect.skill(&mut bundle, Skill::from_rule(rule, path)),
            _ => dialect.rule(&mut bundle, rule),
        }
    }
    dialect.finish(&mut bundle)?;
    files::carry(&mut bundle, dialect);
    bundle.finish()
}

/// Skills, commands and agents.
pub(super) fn components(bundle: &mut Bundle, dialect: &dyn Dialect) {
    let plugin = bundle.plugin;
    let target = bundle.target;
    for skill in &plugin.skills {
        dialect.skill(bundle, Skill::own(skill));
    }
    for command in &plugin.commands {
        if target.support(Feature::Commands) == Support::AsSkill {
            bundle.gap(&command.path, "commands became skills");
            dialect.skill(bundle, Skill::from_command(command, plugin));
        } else {
            dialect.command(bundle, command);
        }
    }
    for agent in &plugin.agents {
        match target.support(Feature::Agents) {
            Support::No => bundle.gap(&agent.path, "agents left out: the host has none"),
            _ => dialect.agent(bundle, agent),
        }
    }
}
