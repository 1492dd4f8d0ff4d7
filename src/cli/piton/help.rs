//! `piton --help`: the commands in groups, those for people first.

use clap::Command;

pub struct Group {
    pub heading: &'static str,
    pub commands: &'static [&'static str],
}

/// Each command that is not hidden stands in one. The manual has the same groups.
pub const GROUPS: [Group; 6] = [
    Group { heading: "Check and recover your work", commands: &["check", "restore"] },
    Group {
        heading: "Follow a plan",
        commands: &["next", "status", "approve", "board", "review", "run"],
    },
    Group {
        heading: "Set up",
        commands: &[
            "setup",
            "init",
            "config",
            "trust",
            "doctor",
            "export",
            "completions",
            "issue",
            "uninstall",
        ],
    },
    Group {
        heading: "For agents: plans",
        commands: &[
            "quick",
            "plan",
            "task",
            "gate",
            "log",
            "learn",
            "decide",
            "search",
            "validate",
            "brief",
            "agent-brief",
        ],
    },
    Group {
        heading: "For agents: knowledge and later work",
        commands: &[
            "guide",
            "context",
            "remember",
            "forget",
            "map",
            "align",
            "prune",
            "queue",
            "autopilot",
            "ask",
        ],
    },
    Group { heading: "For hosts", commands: &["hook", "statusline"] },
];

/// Clap lists all commands under one heading, so the list becomes a part of the page's template.
pub(super) fn in_groups(program: Command) -> Command {
    let styles = program.get_styles();
    let heading = styles.get_header();
    let literal = styles.get_literal();
    let names = GROUPS.iter().flat_map(|group| group.commands);
    let width = names.map(|name| name.len()).max().unwrap_or_default();

    let mut page = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for group in &GROUPS {
        page += &format!("\n{heading}{}:{heading:#}\n", group.heading);
        for name in group.commands {
            let about = program.find_subcommand(name).and_then(Command::get_about);
            let about = about.expect("a test looks up each of these names");
            page += &format!("  {literal}{name:width$}{literal:#}  {about}\n");
        }
    }
    page += &format!("\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    program.help_template(page)
}
