//! The references in docs/ are generated from the code, and the commands in prose really parse.

use std::fs;

use clap::{Command, CommandFactory, Parser};
use piton::testing::{
    base::{Block, markdown, words::one_line},
    cli::{Cli, GROUPS},
    state::{Config, SAFETY, settings},
};

use crate::support::{assert_generated, repository};

fn table(head: &[&str], rows: Vec<Vec<String>>) -> String {
    markdown::table(&[vec![head.iter().map(|&it| it.to_owned()).collect()], rows].concat())
}

fn assert_block(path: &str, id: &str, text: &str) {
    let page = fs::read_to_string(repository().join(path)).unwrap();
    assert_generated(path, &Block::named(id).put(path, &page, text).unwrap());
}

fn command_rows(prefix: &str, command: &Command) -> Vec<Vec<String>> {
    let name = format!("{prefix}{}", command.get_name());
    if command.has_subcommands() && command.is_subcommand_required_set() {
        let own =
            command.get_subcommands().filter(|it| it.get_name() != "help" && !it.is_hide_set());
        return own.flat_map(|it| command_rows(&format!("{name} "), it)).collect();
    }
    let shown =
        command.get_arguments().filter(|arg| !["help", "json"].contains(&arg.get_id().as_str()));
    let spell = |arg: &clap::Arg| {
        if arg.is_required_set() || arg.is_positional() {
            format!(" {arg}")
        } else {
            format!(" [{arg}]")
        }
    };
    let about = command.get_long_about().or(command.get_about()).unwrap();
    let about = format!("{}.", about.to_string().trim_end_matches('.'));
    vec![vec![format!("`{name}{}`", shown.map(spell).collect::<String>()), one_line(&about)]]
}

#[test]
fn the_command_reference_is_current() {
    let mut cli = Cli::command();
    cli.build();
    let sections = GROUPS.map(|group| {
        let commands = group.commands.iter().map(|name| cli.find_subcommand(name).unwrap());
        let rows = commands.flat_map(|it| command_rows("piton ", it)).collect();
        format!("## {}\n\n{}", group.heading, table(&["Command", "Does"], rows).trim_end())
    });
    assert_block("docs/commands.md", "commands", &sections.join("\n\n"));
}

#[test]
fn the_settings_reference_is_current() {
    let schema = schemars::schema_for!(Config).to_value();
    let row = |(key, value): (String, toml::Value)| {
        let field = key.split('.').fold(&schema, |at, name| {
            let at = at["$ref"].as_str().map_or(at, |to| schema.pointer(&to[1..]).unwrap());
            &at["properties"][name]
        });
        let safeguard =
            if SAFETY.iter().any(|(name, _)| *name == key) { " A safeguard." } else { "" };
        vec![
            format!("`{key}`"),
            format!("`{value}`"),
            format!("{}{safeguard}", field["description"].as_str().unwrap()),
        ]
    };
    let rows = settings::flatten(&Config::default()).into_iter().map(row).collect();
    assert_block("docs/config.md", "settings", &table(&["Key", "Default", "Meaning"], rows));
}

/// Each `piton …` in a code span or on a line of a code block.
fn commands_in(markdown: &str) -> Vec<String> {
    use pulldown_cmark::Event::{Code, Text};
    let mut found = Vec::new();
    let mut in_block = false;
    for event in pulldown_cmark::Parser::new(markdown) {
        match event {
            pulldown_cmark::Event::Start(pulldown_cmark::Tag::CodeBlock(_)) => in_block = true,
            pulldown_cmark::Event::End(pulldown_cmark::TagEnd::CodeBlock) => in_block = false,
            Code(code) => found.push(code.to_string()),
            Text(text) if in_block => found
                .extend(text.lines().map(|line| line.trim_start_matches(['$', ' ']).to_owned())),
            _ => {}
        }
    }
    found.retain(|line| line.starts_with("piton "));
    found
}

/// Why the parser refuses `line`. Naming a command without its arguments is no fault.
fn fault_in(line: &str) -> Option<String> {
    use clap::error::ErrorKind::{
        DisplayHelp, DisplayHelpOnMissingArgumentOrSubcommand, DisplayVersion,
        MissingRequiredArgument,
    };
    let line = line.replace("\"...\"", "words").replace(['<', '>', '[', ']'], "");
    let words = shlex::split(line.split(" | ").next().unwrap()).unwrap_or_default();
    let is_bare = |error: &clap::Error| error.kind() == MissingRequiredArgument && words.len() <= 3;
    let error = Cli::try_parse_from(&words).err().filter(|error| !is_bare(error))?;
    (![DisplayHelp, DisplayHelpOnMissingArgumentOrSubcommand, DisplayVersion]
        .contains(&error.kind()))
    .then(|| error.to_string())
}

#[test]
fn the_command_gate_can_fail() {
    assert_eq!(
        commands_in("Run `piton next`.\n\n```sh\n$ piton status\nls\n```\n"),
        ["piton next", "piton status"]
    );
    for wrong in ["piton task finish p t", "piton log p --wat x", "piton task block p t --why x"] {
        assert!(fault_in(wrong).is_some(), "{wrong}");
    }
}

#[test]
fn every_piton_command_in_prose_parses() {
    let places = ["README.md", "CHANGELOG.md", "docs", "plugin-src"]
        .map(|place| ignore::Walk::new(repository().join(place)));
    let is_prose = |path: &std::path::PathBuf| {
        path.to_str().unwrap().contains(".md") && !path.ends_with("docs/commands.md")
    };
    for path in
        places.into_iter().flatten().map(|entry| entry.unwrap().into_path()).filter(is_prose)
    {
        for line in commands_in(&fs::read_to_string(&path).unwrap()) {
            assert_eq!(fault_in(&line), None, "{path:?}: {line}");
        }
    }
}
