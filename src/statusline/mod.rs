//! The status line. It is given what to show, and decides how it looks and what gives way.

use crate::{
    base::git_status::Kind,
    base::{git_status::Status, words},
    checks::results::Standing,
    host::Glance,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Tone {
    Plain,
    Dim,
    Good,
    Warning,
    Bad,
}

#[derive(Debug, Default)]
pub(crate) struct Facts {
    /// What is wrong with Piton or its surroundings, in a word or two.
    pub trouble: Option<&'static str>,
    /// A plan's name, with its tasks done and in all.
    pub plan: Option<(String, usize, usize)>,
    /// Such as "paused" and "autopilot".
    pub modes: Vec<&'static str>,
    pub tests: Option<Standing>,
    pub questions: usize,
    /// The queue's other open items.
    pub queued: usize,
    pub is_coupling_rising: bool,
    pub git: Option<Status>,
    pub version: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Colours {
    On,
    Off,
}

const GAP: &str = " · ";

/// In the order shown. Each has a rank, and the highest ranks give way first.
fn segments(facts: &Facts, glance: &Glance) -> Vec<(u8, Tone, String)> {
    let beacon = facts.trouble.map_or((0, Tone::Good, "● piton".to_owned()), |it| {
        (0, Tone::Warning, format!("▲ piton: {it}"))
    });
    let tests = facts.tests.map(|standing| match standing {
        Standing::Green => (3, Tone::Good, "✓ tests".to_owned()),
        Standing::Red => (1, Tone::Bad, "✗ tests".to_owned()),
        Standing::Unproven => (3, Tone::Warning, "? tests".to_owned()),
    });
    let context = glance.context_percent.map(|percent| {
        let (rank, tone) = match percent {
            85.0.. => (1, Tone::Bad),
            60.0.. => (2, Tone::Warning),
            _ => (5, Tone::Dim),
        };
        (rank, tone, format!("ctx {:.0}%", percent.floor()))
    });
    let branch = facts.git.as_ref().map(|git| {
        let name = git
            .branch
            .as_deref()
            .or(git.head.as_deref().and_then(|id| id.get(..7)))
            .unwrap_or_default();
        let uncommitted = git
            .entries
            .iter()
            .filter(|it| it.kind != Kind::Ignored)
            .count()
            .try_into()
            .unwrap_or(u32::MAX);
        let counts = [('±', uncommitted), ('↑', git.ahead), ('↓', git.behind)]
            .map(|(sign, n)| if n > 0 { format!(" {sign}{n}") } else { String::new() });
        (6, Tone::Plain, words::clip(name, 24) + &counts.concat())
    });
    let first = [
        Some(beacon),
        facts.plan.as_ref().map(|(name, done, all)| {
            (2, Tone::Plain, format!("{} {done}/{all}", words::clip(name, 20)))
        }),
    ];
    let rest = [
        tests,
        (facts.questions > 0)
            .then(|| (4, Tone::Warning, words::count(facts.questions, "question"))),
        (facts.queued > 0).then(|| (7, Tone::Dim, format!("{} queued", facts.queued))),
        facts.is_coupling_rising.then(|| (7, Tone::Warning, "coupling ↑".to_owned())),
        context,
        glance
            .dollars
            .filter(|it| *it > 0.0)
            .map(|it| (8, Tone::Dim, format!("${:.2}", it.max(0.01)))),
        branch,
        glance.model.as_ref().map(|name| (9, Tone::Dim, words::clip(name, 24))),
        facts.version.map(|version| (10, Tone::Dim, format!("v{version}"))),
    ];
    let modes = facts.modes.iter().map(|mode| Some((3, Tone::Warning, (*mode).to_owned())));
    first.into_iter().chain(modes).chain(rest).flatten().collect()
}

pub(crate) fn render(facts: &Facts, glance: &Glance, columns: usize, colours: Colours) -> String {
    use unicode_width::UnicodeWidthStr;
    let mut shown = segments(facts, glance);
    while shown.len() > 1
        && shown.iter().map(|it| it.2.width() + GAP.width()).sum::<usize>() - GAP.width() > columns
    {
        let least = shown.iter().enumerate().max_by_key(|(_, it)| it.0).map_or(0, |(at, _)| at);
        shown.remove(least);
    }
    let paint = |(_, tone, text): &(u8, Tone, String)| {
        let text = words::cut(text, columns);
        let code = match tone {
            _ if colours == Colours::Off => return text,
            Tone::Plain => return text,
            Tone::Dim => 2,
            Tone::Bad => 31,
            Tone::Good => 32,
            Tone::Warning => 33,
        };
        format!("\x1b[{code}m{text}\x1b[0m")
    };
    shown.iter().map(paint).collect::<Vec<_>>().join(GAP)
}
