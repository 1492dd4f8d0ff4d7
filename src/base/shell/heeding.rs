//! Which commands of a script can make it fail.

use std::panic::catch_unwind;

use brush_parser::{
    Parser, ParserOptions,
    ast::{AndOr, AndOrList, Command, CompoundCommand, CompoundListItem, Pipeline},
};

use super::{MOST_KEYWORDS, keywords};
use crate::base::{text, words::is_listed};

const MOST_NESTING: usize = 8;
/// They succeed whatever came before.
const HARMLESS: &str = "true : echo printf";
const FILTERS: &str = "tee cat tail head sed sort wc";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Step {
    /// One simple command, as shell code.
    pub text: String,
    pub fate: Fate,
}

/// What becomes of a command's failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    /// It may decide the script's status.
    Heeded,
    Dropped,
}

/// `None` if the script cannot be read.
pub(crate) fn steps(script: &str) -> Option<Vec<Step>> {
    if text::nesting(script, "({", ")}") > MOST_NESTING || keywords(script) > MOST_KEYWORDS / 10 {
        return None;
    }
    let parse = || Parser::new(script.as_bytes(), &ParserOptions::default()).parse_program();
    let program = catch_unwind(parse).ok()?.ok()?;
    let mut reader = Reader { script, stops_on_failure: false, steps: Vec::new() };
    let items: Vec<_> = program.complete_commands.into_iter().flat_map(|it| it.0).collect();
    reader.list(&items, Fate::Heeded);
    Some(reader.steps)
}

struct Reader<'s> {
    script: &'s str,
    stops_on_failure: bool,
    steps: Vec<Step>,
}

impl Reader<'_> {
    fn list(&mut self, items: &[CompoundListItem], mut fate: Fate) {
        for (at, CompoundListItem(chain, _)) in items.iter().enumerate() {
            let text = chain.to_string();
            let next = items.get(at + 1).map(|it| it.0.to_string());
            let is_read = next.is_none_or(|it| reads_status(&it) || it == "exit");
            let may_leave = text.contains("||") || text.contains("exit");
            let is_heeded = is_read || may_leave || self.stops_on_failure;
            self.chain(chain, if is_heeded { fate } else { Fate::Dropped });
            match text.split(' ').collect::<Vec<_>>()[..] {
                ["exit", "0"] => fate = Fate::Dropped,
                ["set", "-o", "errexit", ..] => self.stops_on_failure = true,
                ["set", flags, ..] if flags.contains('e') => {
                    self.stops_on_failure = flags.starts_with('-');
                }
                _ => {}
            }
        }
    }

    fn chain(&mut self, chain: &AndOrList, fate: Fate) {
        let first = AndOr::And(chain.first.clone());
        let links: Vec<_> = [&first].into_iter().chain(&chain.additional).collect();
        let rescues = |link: &&AndOr| matches!(link, AndOr::Or(it) if succeeds(it));
        for (at, link @ (AndOr::And(pipeline) | AndOr::Or(pipeline))) in links.iter().enumerate() {
            let is_passed_over = matches!(link, AndOr::Or(_)) && succeeds(&chain.first);
            let is_dropped = is_passed_over || links[at + 1..].iter().any(rescues);
            self.pipeline(pipeline, if is_dropped { Fate::Dropped } else { fate });
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, fate: Fate) {
        let Some((last, earlier)) = pipeline.seq.split_last() else { return };
        let is_hidden = is_listed(FILTERS, &program(last))
            && !["pipefail", "PIPESTATUS"].iter().any(|it| self.script.contains(it));
        for command in earlier {
            self.command(command, if is_hidden { Fate::Dropped } else { fate });
        }
        self.command(last, fate);
    }

    fn command(&mut self, command: &Command, fate: Fate) {
        match command {
            Command::Simple(simple) => self.steps.push(Step { text: simple.to_string(), fate }),
            Command::Compound(compound, _) => self.compound(compound, fate),
            Command::Function(function) => self.unjudged(&function.body.0),
            Command::ExtendedTest(test, _) => {
                self.steps.push(Step { text: test.to_string(), fate });
            }
        }
    }

    fn compound(&mut self, compound: &CompoundCommand, fate: Fate) {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list.0, fate),
            CompoundCommand::Subshell(subshell) => {
                let outer = self.stops_on_failure;
                self.list(&subshell.list.0, fate);
                self.stops_on_failure = outer;
            }
            CompoundCommand::ForClause(clause) => self.list(&clause.body.list.0, fate),
            _ => self.unjudged(compound),
        }
    }

    /// Its commands may end the script in too many ways to follow.
    fn unjudged(&mut self, compound: &CompoundCommand) {
        self.steps.push(Step { text: compound.to_string(), fate: Fate::Heeded });
    }
}

fn reads_status(text: &str) -> bool {
    ["$?", "$!", "PIPESTATUS"].iter().any(|it| text.contains(it))
}

fn program(command: &Command) -> String {
    match command {
        Command::Simple(simple) => simple.word_or_name.iter().map(|it| &*it.value).collect(),
        _ => String::new(),
    }
}

/// Whether it ends well, and keeps no note of a failure before it.
fn succeeds(pipeline: &Pipeline) -> bool {
    let all_succeed = |items: &[CompoundListItem]| {
        items.iter().all(|it| it.0.additional.is_empty() && succeeds(&it.0.first))
    };
    match &pipeline.seq[..] {
        [Command::Compound(CompoundCommand::BraceGroup(it), _)] => all_succeed(&it.list.0),
        [Command::Compound(CompoundCommand::Subshell(it), _)] => all_succeed(&it.list.0),
        [only] => {
            let text = only.to_string();
            let name = program(only);
            text == "exit 0"
                || is_listed(HARMLESS, name.trim_start_matches("/bin/")) && !text.contains(">>")
        }
        _ => false,
    }
}
