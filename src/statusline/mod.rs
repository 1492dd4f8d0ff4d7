//! The status line. It is given what to show, and decides how it looks and what gives way.

use unicode_width::UnicodeWidthStr;

use crate::{
    base::{
        git_status::{Kind, Status},
        words,
    },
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

impl Tone {
    /// For the terminal.
    fn code(self) -> Option<u8> {
        match self {
            Self::Plain => None,
            Self::Dim => Some(2),
            Self::Bad => Some(31),
            Self::Good => Some(32),
            Self::Warning => Some(33),
        }
    }
}

/// What is wrong with Piton or its surroundings.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Trouble {
    BadPlan,
    BadRecord,
    BadConfig,
    HooksSilent,
    ServerDown,
}

impl Trouble {
    fn label(self) -> &'static str {
        match self {
            Self::BadPlan => "bad plan",
            Self::BadRecord => "bad record",
            Self::BadConfig => "bad config",
            Self::HooksSilent => "hooks silent",
            Self::ServerDown => "MCP down",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Mode {
    PlanPaused,
    Autopilot,
    AutopilotPaused,
    Agents,
}

impl Mode {
    fn label(self) -> &'static str {
        match self {
            Self::PlanPaused => "paused",
            Self::Autopilot => "autopilot",
            Self::AutopilotPaused => "autopilot paused",
            Self::Agents => "agents",
        }
    }
}

#[derive(Debug)]
pub(crate) struct PlanScore {
    pub name: String,
    pub done: usize,
    pub tasks: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Facts {
    pub trouble: Option<Trouble>,
    pub plan: Option<PlanScore>,
    pub modes: Vec<Mode>,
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

struct Segment {
    /// The highest gives way first.
    rank: u8,
    tone: Tone,
    text: String,
}

/// In the order shown.
fn segments(facts: &Facts, glance: &Glance) -> Vec<Segment> {
    let mut all = Vec::new();
    let mut add = |rank, tone, text: &str| all.push(Segment { rank, tone, text: text.to_owned() });
    match facts.trouble {
        Some(trouble) => add(0, Tone::Warning, &format!("▲ piton: {}", trouble.label())),
        None => add(0, Tone::Good, "● piton"),
    }
    if let Some(PlanScore { name, done, tasks }) = &facts.plan {
        add(2, Tone::Plain, &format!("{} {done}/{tasks}", words::clip(name, 20)));
    }
    for mode in &facts.modes {
        add(3, Tone::Warning, mode.label());
    }
    match facts.tests {
        Some(Standing::Green) => add(3, Tone::Good, "✓ tests"),
        Some(Standing::Red) => add(1, Tone::Bad, "✗ tests"),
        Some(Standing::Unproven) => add(3, Tone::Warning, "? tests"),
        None => {}
    }
    if facts.questions > 0 {
        add(4, Tone::Warning, &words::count(facts.questions, "question"));
    }
    if facts.queued > 0 {
        add(7, Tone::Dim, &format!("{} queued", facts.queued));
    }
    if facts.is_coupling_rising {
        add(7, Tone::Warning, "coupling ↑");
    }
    if let Some(percent) = glance.context_percent {
        let text = format!("ctx {:.0}%", percent.floor());
        match percent {
            85.0.. => add(1, Tone::Bad, &text),
            60.0.. => add(2, Tone::Warning, &text),
            _ => add(5, Tone::Dim, &text),
        }
    }
    if let Some(dollars) = glance.dollars.filter(|it| *it > 0.0) {
        add(8, Tone::Dim, &format!("${:.2}", dollars.max(0.01)));
    }
    if let Some(status) = &facts.git {
        add(6, Tone::Plain, &branch(status));
    }
    if let Some(model) = &glance.model {
        add(9, Tone::Dim, &words::clip(model, 24));
    }
    if let Some(version) = facts.version {
        add(10, Tone::Dim, &format!("v{version}"));
    }
    all
}

/// As in `main ±2 ↑1`.
fn branch(status: &Status) -> String {
    let commit = status.head.as_deref().and_then(|id| id.get(..7));
    let mut text = words::clip(status.branch.as_deref().or(commit).unwrap_or_default(), 24);
    let uncommitted = status.entries.iter().filter(|it| it.kind != Kind::Ignored).count();
    let counts = [('±', uncommitted), ('↑', status.ahead as usize), ('↓', status.behind as usize)];
    for (sign, count) in counts {
        if count > 0 {
            text += &format!(" {sign}{count}");
        }
    }
    text
}

pub(crate) fn render(facts: &Facts, glance: &Glance, columns: usize, colours: Colours) -> String {
    let mut shown = segments(facts, glance);
    while shown.len() > 1 && width(&shown) > columns {
        let least = (0..shown.len()).max_by_key(|at| shown[*at].rank);
        shown.remove(least.unwrap_or(0));
    }
    let paint = |segment: &Segment| {
        let text = words::cut(&segment.text, columns);
        match (colours, segment.tone.code()) {
            (Colours::On, Some(code)) => format!("\x1b[{code}m{text}\x1b[0m"),
            _ => text,
        }
    };
    shown.iter().map(paint).collect::<Vec<_>>().join(GAP)
}

fn width(segments: &[Segment]) -> usize {
    segments.iter().map(|it| it.text.width() + GAP.width()).sum::<usize>() - GAP.width()
}
