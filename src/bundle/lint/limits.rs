//! Sizes past which a host drops or cuts something.

use std::collections::BTreeMap;

use crate::{
    base::{Finding, Location},
    bundle::{market::Build, render},
    host::{
        Target,
        capability::{Feature, Support},
    },
    knowledge::rules::{self, Tier},
};

pub(super) fn check(build: &Build) -> Vec<Finding> {
    // One finding for all the hosts that share a limit.
    let mut over: BTreeMap<(Location, String, usize), Vec<&str>> = BTreeMap::new();
    for &target in &build.targets {
        let mut hold = |limit: Option<usize>,
                        size: usize,
                        what: &str,
                        unit: &str,
                        at: &dyn Fn() -> Location| {
            if let Some(limit) = limit.filter(|&limit| size > limit) {
                over.entry((at(), format!("{what} has {size} {unit}"), limit))
                    .or_default()
                    .push(target.name());
            }
        };
        let plugin = build.plugin_for(target);
        let limits = &build.project.config.host(target).limits;
        for skill in render::listed_skills(plugin, &build.project.config, target) {
            let name = || skill.document.locate("name");
            let description = || skill.document.locate("description");
            let qualified = plugin.manifest.id.len() + 1 + skill.id.len();
            hold(limits.skill_name, skill.id.len(), "the name", "characters", &name);
            hold(
                limits.qualified_skill_name,
                qualified,
                "the name with its plugin prefix",
                "characters",
                &name,
            );
            let length = skill.description.chars().count();
            hold(limits.skill_description, length, "the description", "characters", &description);
        }
        let reaching = || plugin.rules().filter(|rule| rule.reaches(target));
        for rule in reaching() {
            let text = &rule.document.text;
            hold(limits.rule_bytes, text.content.len(), "the rule", "bytes", &|| text.first_line());
        }
        let always = reaching().filter(|rule| rule.tier == Tier::Always);
        if let Some(largest) = always.max_by_key(|rule| rule.document.body().len())
            && is_cut_by_host(target)
        {
            let size = rules::always_on(reaching()).map_or(0, |text| text.len());
            let at = || largest.document.text.first_line();
            hold(limits.context_bytes, size, "the text of all always-on rules", "bytes", &at);
        }
    }
    let finding = |((at, what, limit), hosts): ((Location, String, usize), Vec<&str>)| {
        Finding::warning(
            "host-limit",
            format!("{what}; the limit on {} is {limit}", hosts.join(", ")),
        )
        .at(at)
        .help("shorten it: the bundle holds it whole, and the host may drop or cut it")
    };
    over.into_iter().map(finding).collect()
}

/// A context file is fitted to its limit when it is rendered. A hook's output is not.
fn is_cut_by_host(target: Target) -> bool {
    target.support(Feature::AlwaysRules) == Support::ByHook
}
