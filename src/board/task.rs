//! One task's card: its evidence, what was said of it, its findings and its diff.

use super::{
    changes::{self, Changes, Shown},
    pen::{self, Pen},
    plan::concern_list,
    prose, timeline,
};
use crate::{
    base::{RelPath, words},
    plan::{
        Plan,
        concerns::{Concern, Kind},
        evidence::Evidence,
        fact::{Basis, Looked, Run},
        intent::Task,
        spent,
        status::Status,
        view::table,
    },
};

/// In a plan of more tasks, the cards start folded.
const MOST_UNFOLDED: usize = 6;

pub(super) struct Card<'c> {
    pub pen: &'c Pen<'c>,
    pub plan: &'c Plan<'c>,
    pub evidence: &'c Evidence<'c>,
    pub status: Status,
    pub changes: &'c Changes,
    /// The whole plan's.
    pub concerns: &'c [Concern],
}

/// `plan` is the plan's anchor.
pub(super) fn anchor(pen: &Pen, plan: &str, task: &Task) -> String {
    format!("{plan}/{}", pen.text(&task.id))
}

impl Card<'_> {
    pub(super) fn render(&self, plan: &str) -> String {
        let pen = self.pen;
        let task = self.evidence.task;
        let is_unfolded =
            self.plan.intent.tasks.len() <= MOST_UNFOLDED && self.status != Status::Todo;
        let mut findings: Vec<_> = self.looked().iter().cloned().map(Concern::from).collect();
        findings.extend(self.unanswered().cloned());
        findings.sort_by_key(|it| it.kind);
        let body = [
            prose::render(pen, task.description.as_deref().unwrap_or_default(), &[&task.title]),
            self.red_and_green(),
            self.facts(),
            concern_list(pen, &findings),
            self.diff(),
        ];
        // The anchor is inside, so that a link to it unfolds the card.
        format!(
            "<details class=\"task\"{}><summary>{}</summary><div id=\"{}\">{}</div></details>\n",
            if is_unfolded { " open" } else { "" },
            self.summary(),
            anchor(pen, plan, task),
            body.concat(),
        )
    }

    fn looked(&self) -> &[Looked] {
        self.evidence.closing.map_or(&[], |it| &it.looked)
    }

    /// For a task under way, those in the files that it has changed.
    fn unanswered(&self) -> impl Iterator<Item = &Concern> {
        let files = match (self.changes, self.evidence.closing) {
            (Changes::Files(files), None) => &files[..],
            _ => &[],
        };
        let is_own = move |place: &str| {
            let file = place.rsplit_once(':').map_or(place, |it| it.0);
            files.iter().any(|it| *it.0 == *file)
        };
        let open = self.concerns.iter().filter(|it| it.kind == Kind::Unanswered);
        open.filter(move |it| it.place.as_deref().is_some_and(is_own))
    }

    fn summary(&self) -> String {
        let pen = self.pen;
        let task = self.evidence.task;
        let title = pen.text(&task.title);
        let id = pen.text(&task.id);
        let mut html = pen::pill(self.status, self.status);
        html += &format!(
            "<span class=\"name\"><b>{title}</b> <span class=\"place\">{id}</span></span>"
        );
        let (loose, others): (Vec<_>, Vec<_>) =
            self.looked().iter().partition(|it| changes::is_not_held(it));
        let answered = others.iter().filter(|it| it.answer.is_some()).count();
        if self.unanswered().next().is_some() {
            html += &pen::pill("bad", format!("{} not answered", self.unanswered().count()));
        }
        if !loose.is_empty() {
            html += &pen::pill("warn", format!("{} not held", loose.len()));
        }
        if answered > 0 {
            html += &pen::pill("warn", words::count(answered, "finding"));
        }
        if let Changes::Files(files) = self.changes {
            let mut added = 0;
            let mut removed = 0;
            for (_, shown) in files {
                // A sum of only some files would mislead.
                let Shown::Diff(diff) = shown else { return html };
                added += diff.added;
                removed += diff.removed;
            }
            html += &counts(added, removed);
        }
        html
    }

    fn red_and_green(&self) -> String {
        let pen = self.pen;
        let it = self.evidence;
        let side = |tone: &str, name: &str, body: String| {
            format!("<div class=\"{tone}\"><b>{name}</b>{body}</div>")
        };
        let how = format!(
            "<p class=\"quiet\">How the red was obtained: {}.</p>",
            it.how_red_was_obtained()
        );
        let red = match it.red {
            Some(run) => side("bad", "Red", self.failure(run) + &how),
            None if it.closing.is_some() => side("plain", "Red", how),
            None => return String::new(),
        };
        let green = match (it.green, it.closing.map(|it| &it.basis)) {
            (Some(run), _) => {
                let held = it.closing.and_then(|it| it.held.as_ref());
                let held = held.map(|it| format!("<p class=\"quiet\">{}</p>", pen.sentence(it)));
                side(
                    "good",
                    "Green",
                    format!(
                        "<p>The gate was {}.</p>{}",
                        timeline::describe(run),
                        held.unwrap_or_default()
                    ),
                )
            }
            (None, Some(Basis::Override { why })) => side(
                "warn",
                "Green",
                format!("<p>None. Closed without evidence: {}</p>", pen.text(why)),
            ),
            (None, Some(Basis::User)) => {
                side("plain", "Green", "<p>None. The user judged it.</p>".into())
            }
            (None, Some(Basis::Gate { .. })) => {
                side("warn", "Green", "<p>Its run is missing from the journal.</p>".into())
            }
            (None, None) => side("plain", "Green", "<p>Not yet closed on a green run.</p>".into()),
        };
        format!("<div class=\"proof\">{red}{green}</div>")
    }

    fn failure(&self, run: &Run) -> String {
        let tests: Vec<_> = run.failed.iter().map(|it| self.pen.code(it)).collect();
        let what = match tests[..] {
            [] => format!("The gate was {}.", timeline::describe(run)),
            _ => words::some_of(&tests, 3),
        };
        let line = run.failure.as_ref().map(|it| format!("<pre>{}</pre>", self.pen.text(it)));
        format!("<p>{what}</p>{}", line.unwrap_or_default())
    }

    fn facts(&self) -> String {
        let pen = self.pen;
        let it = self.evidence;
        let task = self.evidence.task;
        let mut html = String::new();
        let mut add = |name: &str, value: String| {
            if !value.is_empty() {
                html += &format!("<dt>{}</dt><dd>{value}</dd>", pen.text(name));
            }
        };
        add("status", pen.text(&table::note(self.plan, task, self.status)));
        add(
            "took",
            spent::on_task(self.plan, &task.id).map(|it| it.to_string()).unwrap_or_default(),
        );
        for text in &it.told {
            add("what was done", pen.text(text));
        }
        for (name, answer) in it.closing.iter().flat_map(|it| &it.answers) {
            add(name, pen.text(answer));
        }
        for text in &task.acceptance {
            add("acceptance", pen.sentence(text));
        }
        if let Some((_, gate)) = self.plan.intent.gate_of(task) {
            add("gate", pen.code(&gate.run));
            add("blind to", pen.text(gate.blind.as_deref().unwrap_or_default()));
        }
        add("comes after", task.after.iter().map(|id| pen.code(id) + " ").collect());
        if !matches!(self.changes, Changes::Files(_)) {
            add("files", task.files.iter().map(|file| pen.code(file) + " ").collect());
        }
        if it.closing.is_some_and(|it| it.waived) {
            add("approval", "Closed with approvals off.".into());
        }
        format!("<dl>{html}</dl>")
    }

    fn diff(&self) -> String {
        let say = |text: &str| format!("<p class=\"quiet\">{text}</p>");
        match self.changes {
            Changes::NotBegun => String::new(),
            Changes::StartUnknown => say("No diff: what its files held at its start is not known."),
            Changes::Files(files) if files.is_empty() => say("No file changed."),
            Changes::Files(files) => {
                let mut html = String::new();
                if self.evidence.closing.is_none() {
                    html += &say("What has changed here since it started:");
                }
                html.extend(files.iter().map(|(file, shown)| self.file(file, shown)));
                html
            }
        }
    }

    fn file(&self, file: &RelPath, shown: &Shown) -> String {
        let (counts, body) = match shown {
            Shown::Diff(diff) => (counts(diff.added, diff.removed), diff.html.clone()),
            Shown::Withheld(why) => (String::new(), format!("<p class=\"quiet\">{why}</p>")),
        };
        let name = self.pen.text(file);
        format!(
            "<figure><figcaption><span class=\"name\">{name}</span>{counts}</figcaption>{body}</figure>"
        )
    }
}

fn counts(added: usize, removed: usize) -> String {
    format!(
        "<span class=\"counts\"><span class=\"good\">+{added}</span> <span class=\"bad\">−{removed}</span></span>"
    )
}
