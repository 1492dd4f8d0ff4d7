//! A project's house rules, from `policy` in `targets.json`.

use crate::{
    base::Finding,
    bundle::{
        config::{AgentPolicy, Config},
        load::{Plugin, component::Component, tools::Access},
        render,
    },
    host::Target,
    knowledge::rules,
};

pub(super) fn check(plugin: &Plugin, config: &Config, findings: &mut Vec<Finding>) {
    let policy = &config.policy;
    for agent in &plugin.agents {
        fields(agent, &policy.agents, findings);
        tools(agent, &policy.agents, findings);
    }
    let (skills, everything) = context_cost(plugin, config);
    let budgets = [
        (policy.skill_listing_budget, skills, "the skill listing"),
        (policy.context_budget, everything, "always-on rules and listings"),
    ];
    for (budget, size, what) in budgets {
        if let Some(budget) = budget.filter(|&budget| size > budget) {
            findings.push(
                Finding::error(
                    "context-budget",
                    format!("{what}: {size} characters, and the budget is {budget}"),
                )
                .at(plugin.manifest.locate("name"))
                .help(
                    "shorten descriptions, hide a skill with `disable-model-invocation`, or scope \
                     a rule",
                ),
            );
        }
    }
}

fn fields(agent: &Component, policy: &AgentPolicy, findings: &mut Vec<Finding>) {
    let document = &agent.document;
    let mut report = |key: &str, message: String, help: String| {
        findings.push(Finding::error("policy", message).at(document.locate(key)).help(help));
    };
    let is_set = |key: &&String| {
        document.fields.get(*key).is_some_and(|value| !value.is_null() && value != "")
    };
    for key in policy.required_fields.iter().filter(|key| !is_set(key)) {
        report(key, format!("every agent must set `{key}`"), format!("add `{key}`"));
    }
    for key in policy.forbidden_fields.iter().filter(is_set) {
        report(key, format!("no agent may set `{key}`"), "remove it".into());
    }
    let flat = format!("agents/{}.md", agent.id);
    if policy.flat && (agent.name != agent.id || *agent.path != flat) {
        let help = format!("make it {flat}, with `name: {}`", agent.id);
        report(
            "name",
            "an agent must stand directly in agents/, with its file's kebab-case name".into(),
            help,
        );
    }
}

fn tools(agent: &Component, policy: &AgentPolicy, findings: &mut Vec<Finding>) {
    let document = &agent.document;
    let is_forbidden = |tool: &str| {
        let matches = |rule: &String| {
            rule.strip_suffix('*').map_or(rule == tool, |start| tool.starts_with(start))
        };
        policy.forbidden_tools.iter().any(matches)
    };
    // On Claude an empty list, like none, grants everything.
    let listed = document.fields.contains_key("tools");
    let Some(grants) = Access::of(document).granted.filter(|grants| listed && !grants.is_empty())
    else {
        if !policy.forbidden_tools.is_empty() {
            let forbidden = policy.forbidden_tools.join(", ");
            findings.push(
                Finding::error(
                    "policy",
                    format!("without `tools` an agent inherits these too: {forbidden}"),
                )
                .at(document.locate("tools"))
                .help("list the tools that it needs"),
            );
        }
        return;
    };
    for grant in grants.iter().filter(|grant| is_forbidden(grant.tool())) {
        findings.push(
            Finding::error("policy", format!("no agent may have the tool `{}`", grant.0))
                .at(document.locate_in("tools", &grant.0))
                .help("remove it"),
        );
    }
}

/// The characters that Claude adds to a first request: for the skill listing, and in all.
fn context_cost(plugin: &Plugin, config: &Config) -> (usize, usize) {
    let line = |name: &str, about: &str| {
        format!("- {}:{name}: {about}\n", plugin.manifest.name).chars().count()
    };
    let skills = render::listed_skills(plugin, config, Target::Claude);
    let skills = skills
        .iter()
        .filter(|skill| !skill.is_hidden())
        .map(|skill| line(&skill.id, &skill.description));
    let commands = plugin.commands.iter().filter(|command| !command.is_hidden());
    let listing = skills.chain(commands.map(|it| line(&it.name, &it.full_description()))).sum();
    let agent = |agent: &Component| {
        let tools = Access::of(&agent.document).granted.unwrap_or_default();
        let tools: Vec<_> = tools.iter().map(|grant| &*grant.0).collect();
        line(&agent.name, &format!("{} (Tools: {})", agent.description(), tools.join(", ")))
    };
    let rules = rules::always_on(plugin.rules()).map_or(0, |text| text.chars().count());
    (listing, listing + plugin.agents.iter().map(agent).sum::<usize>() + rules)
}
