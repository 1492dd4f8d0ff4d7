//! Markdown line by line: what each line is, as far as finding tasks takes.

#[derive(Debug, Clone, Copy)]
pub(super) struct Line<'t> {
    pub whole: &'t str,
    pub kind: Kind,
    pub indent: usize,
    /// What follows its marks.
    pub text: &'t str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Blank,
    /// Inside a fence or a comment, where nothing has a meaning.
    Literal,
    /// With its level.
    Heading(usize),
    Numbered,
    Bullet,
    Unticked,
    Ticked,
    Plain,
}

impl Line<'_> {
    pub(super) fn is_box(&self) -> bool {
        matches!(self.kind, Kind::Unticked | Kind::Ticked)
    }

    pub(super) fn is_item(&self) -> bool {
        self.is_box() || matches!(self.kind, Kind::Numbered | Kind::Bullet)
    }

    pub(super) fn level(&self) -> Option<usize> {
        if let Kind::Heading(level) = self.kind { Some(level) } else { None }
    }
}

struct Fence<'t> {
    marks: &'t str,
    language: &'t str,
}

impl<'t> Fence<'t> {
    fn of(line: &'t str) -> Option<Self> {
        let line = line.trim();
        let mark = line.chars().next().filter(|c| "`~".contains(*c))?;
        let (marks, language) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        (marks.len() >= 3 && !language.contains('`')).then_some(Self { marks, language })
    }
}

pub(super) fn read(text: &str) -> Vec<Line<'_>> {
    let mut fences = Vec::new();
    let mut in_comment = false;
    let mut lines = Vec::new();
    for whole in text.lines() {
        let mut line = classify(whole);
        if in_comment || follow_fences(&mut fences, whole) {
            line.kind = Kind::Literal;
            in_comment &= !whole.contains("-->") || opens_comment(whole);
        } else {
            in_comment = opens_comment(whole);
        }
        lines.push(line);
    }
    lines
}

/// Returns whether `line` is a fence, or inside one.
fn follow_fences<'t>(open: &mut Vec<Fence<'t>>, line: &'t str) -> bool {
    let Some(fence) = Fence::of(line) else { return !open.is_empty() };
    match open.last() {
        None => open.push(fence),
        Some(outer) if !fence.marks.starts_with(outer.marks) => {}
        Some(_) if fence.language.is_empty() => _ = open.pop(),
        // People quote Markdown that has fences of its own, and do not make the outer one longer.
        Some(outer) if ["markdown", "md"].contains(&outer.language) => open.push(fence),
        Some(_) => {}
    }
    true
}

fn opens_comment(line: &str) -> bool {
    let outside_code: String = line.split('`').step_by(2).collect();
    outside_code.rsplit_once("<!--").is_some_and(|(_, rest)| !rest.contains("-->"))
}

fn classify(whole: &str) -> Line<'_> {
    let start = whole.trim_start();
    let margin = whole[..whole.len() - start.len()].chars();
    let indent = margin.map(|c| if c == '\t' { 4 } else { 1 }).sum();
    let (mark, rest) = start.split_once([' ', '\t']).unwrap_or((start, ""));
    let number = mark.trim_start_matches("**").strip_suffix(['.', ')']).unwrap_or_default();
    let (kind, text) = match mark {
        "" => (Kind::Blank, ""),
        "-" | "*" | "+" => (Kind::Bullet, rest),
        _ if indent < 4 && mark.len() <= 6 && mark.bytes().all(|it| it == b'#') => {
            (Kind::Heading(mark.len()), rest)
        }
        _ if !number.is_empty() && number.bytes().all(|it| it.is_ascii_digit()) => {
            (Kind::Numbered, rest)
        }
        _ => (Kind::Plain, start),
    };
    let line = Line { whole, kind, indent, text: text.trim() };
    if !line.is_item() {
        return line;
    }
    match line.text.split_at_checked(4) {
        Some(("[ ] ", text)) => Line { kind: Kind::Unticked, text: text.trim(), ..line },
        Some(("[x] " | "[X] ", text)) => Line { kind: Kind::Ticked, text: text.trim(), ..line },
        _ => line,
    }
}
