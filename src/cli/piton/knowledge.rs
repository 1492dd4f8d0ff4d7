//! Memory, the map, context packages, alignment and the guides.

use clap::Subcommand;
use serde_json::json;

use super::{
    args::{Format, text},
    queue,
};
use crate::{
    base::{Result, fs, redact, words},
    cli::output::{Exit, say},
    knowledge::{
        brief::{self, Part},
        decisions::Decision,
        docs::{self, Docs, Kind},
        guide,
        map::{self, Freshness},
        memory::{self, Book, Remembered},
    },
    overview::{self, context::package_for},
    plan::{shelf::Shelf, view},
    queue::Queue,
    state::Workspace,
};

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Keep something for every later session.
    Remember {
        /// What to remember.
        #[arg(value_parser = text)]
        text: String,
        /// Remember it in all of your projects.
        #[arg(long)]
        user: bool,
        /// It is a lesson from a mistake: dated, and shown when it is relevant.
        #[arg(long)]
        lesson: bool,
    },
    /// Remove one thing that was remembered.
    Forget {
        /// Words that only that entry or lesson holds.
        #[arg(value_parser = text)]
        words: String,
        /// Look only in what is remembered for all of your projects.
        #[arg(long)]
        user: bool,
    },
    /// List the files, tests and decisions that matter for a task.
    Context {
        /// A task's name, or the work in words. With none, show what a new session is told.
        task: Vec<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Update .piton/map.md, the notes on the project's folders.
    ///
    /// It says which notes are missing or out of date.
    Map {
        /// A folder whose note is still right. May be repeated.
        #[arg(long, value_name = "FOLDER")]
        confirm: Vec<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Show the open work beside the decisions and the roadmap.
    Align(Format),
    /// Print a step of the workflow, a rule or an agent's instructions.
    Guide {
        /// Which one. With none, list them.
        topic: Option<String>,
    },
}

pub(super) fn run(space: &Workspace, command: Command) -> Result<Exit> {
    match command {
        Command::Remember { text, user, lesson } => {
            let book = match (user, lesson) {
                (true, true) => Book::UserLessons,
                (true, false) => Book::User,
                (false, true) => Book::Lessons,
                (false, false) => Book::Project,
            };
            say(remember(space, book, &text)?);
        }
        Command::Forget { words, user } => {
            let books: Vec<_> = Book::ALL.into_iter().filter(|it| !user || it.is_users()).collect();
            say(format!("Forgot:\n{}", memory::forget(space, &books, &words)?.line()));
        }
        Command::Context { task, format } if task.is_empty() => {
            return session_start(space, &format);
        }
        Command::Context { task, format } => {
            let package = package_for(space, &task)?;
            format.show(|| &package, || package.to_string());
        }
        Command::Map { confirm, format } => {
            let parts = map::refresh(space, &confirm)?;
            format.show(|| json!({ "parts": parts }), || map_report(&parts));
        }
        Command::Align(format) => return align(space, &format),
        Command::Guide { topic } => say(guide::text(space, topic.as_deref())?),
    }
    Ok(Exit::Fine)
}

fn remember(space: &Workspace, book: Book, text: &str) -> Result<String> {
    let file = fs::shown(&book.file(space)?.path);
    let Remembered::Added { rivals } = book.remember(space, text)? else {
        return Ok(format!("That is already in {file}."));
    };
    let sharing = if book.is_users() { "" } else { " Commit it to share it." };
    let mut lines = vec![format!("Remembered in {file}.{sharing}")];
    if !rivals.is_empty() {
        lines.push("It may conflict with:".into());
        lines.extend(rivals.iter().map(memory::Entry::line));
        lines.push("If one no longer holds: piton forget \"<its words>\"".into());
    }
    Ok(lines.join("\n"))
}

/// What a new session is told.
fn session_start(space: &Workspace, format: &Format) -> Result<Exit> {
    let parts = overview::brief::at_start(space)?;
    let entries =
        Book::ALL.iter().map(|book| book.entries(space)).collect::<Result<Vec<_>>>()?.concat();
    let size = |part: &Part| part.text.chars().count();
    let total: usize = parts.iter().map(size).sum();
    let lines = || {
        let mut text: String = parts
            .iter()
            .map(|part| format!("[{}: {} characters]\n{}\n\n", part.name, size(part), part.text))
            .collect();
        let unloaded: Vec<_> =
            entries.iter().map(memory::Entry::line).filter(|line| !text.contains(line)).collect();
        if !unloaded.is_empty() {
            text +=
                &format!("[remembered, and not loaded at the start]\n{}\n\n", unloaded.join("\n"));
        }
        format!(
            "{text}A session starts with {total} characters from Piton. All but the rules share a \
             budget of {}.",
            brief::MOST_CHARACTERS
        )
    };
    Ok(format.show(|| json!({ "characters": total, "parts": parts, "memory": entries }), lines))
}

fn map_report(parts: &[map::Part]) -> String {
    let states = [
        (Freshness::Unannotated, "Say what these are for"),
        (
            Freshness::OutOfDate,
            "Out of date, as files came or went; rewrite the note, or keep it with --confirm",
        ),
        (Freshness::Gone, "Gone; delete the note or move it"),
    ];
    let mut report = format!(".piton/{} has {}.", map::FILE, words::count(parts.len(), "part"));
    for (state, advice) in states {
        let folders: Vec<_> =
            parts.iter().filter(|part| part.state == state).map(|part| &*part.folder).collect();
        if !folders.is_empty() {
            report += &format!("\n{advice}: {}", folders.join(", "));
        }
    }
    report
}

fn align(space: &Workspace, format: &Format) -> Result<Exit> {
    let shelf = Shelf::load(space)?;
    let queue = Queue::open(space)?;
    let decisions = overview::brief::decisions(space)?;
    let mut work = Vec::new();
    for plan in &shelf.plans {
        let open = plan.open_tasks();
        work.push(format!("plan {}", view::brief::headline(plan, &plan.board())));
        work.extend(
            open.take(30).map(|task| format!("  {}: {}", task.id, words::clip(&task.title, 100))),
        );
    }
    let items = queue.open_items();
    if !items.is_empty() {
        work.push(queue::table(&queue, &items));
    }
    let roadmap = Docs::of(space.root.dir())
        .path_of(Kind::Roadmap)
        .and_then(|file| docs::read(space.root.dir(), file));
    let roadmap = roadmap.map(|text| words::cut(&redact::secrets(&text), 4000));
    let lines = || {
        let sections = [
            ("Open work", work.join("\n")),
            ("Decisions", decisions.iter().map(Decision::line).collect::<Vec<_>>().join("\n")),
            ("Roadmap", roadmap.clone().unwrap_or_default()),
        ];
        sections
            .map(|(title, text)| {
                format!("{title}:\n{}", if text.is_empty() { "None." } else { text.trim_end() })
            })
            .join("\n\n")
    };
    Ok(format.show(|| json!({ "work": work, "decisions": decisions, "roadmap": roadmap }), lines))
}
