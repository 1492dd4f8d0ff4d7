//! The page's frame: a list of the plans and the queue, beside the one that is chosen. The address's
//! fragment chooses, so the page needs no script.

use std::cmp::Reverse;

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::{
    STAMP,
    changes::Allowance,
    pen::{self, Pen},
    plan, queue,
};
use crate::{
    base::{Error, Result},
    plan::{Plan, id::PlanId, shelf},
    state::Workspace,
};

const STYLE: &str = include_str!("board.css");

/// A plan or the queue, as HTML.
pub(super) struct Sheet {
    pub anchor: String,
    pub title: String,
    /// Under its title in the list.
    pub glance: String,
    pub body: String,
}

pub(super) fn render(space: &Workspace) -> Result<String> {
    let pen = Pen::new(space);
    let mut plans = Vec::new();
    let mut unreadable = Vec::new();
    for id in shelf::all_ids(space)? {
        match Plan::open(space, &id) {
            Ok(plan) => plans.push(plan),
            Err(error) => unreadable.push((id, error)),
        }
    }
    plans.sort_by_key(|it| (it.state().life.is_over(), Reverse(it.state().touched_at)));
    let mut live = Vec::new();
    let mut over = Vec::new();
    let mut allowance = Allowance::for_page();
    for it in &plans {
        match plan::sheet(&pen, it, &anchor(&pen, &it.id), &mut allowance) {
            Ok(sheet) if it.state().life.is_over() => over.push(sheet),
            Ok(sheet) => live.push(sheet),
            Err(error) => unreadable.push((it.id.clone(), error)),
        }
    }
    live.extend(unreadable.iter().map(|(id, error)| unreadable_sheet(&pen, id, error)));
    let queue = [queue::sheet(&pen, space)];

    let empty = "<p class=\"quiet\">No plan yet. <code>piton plan new</code> starts one.</p>";
    let groups = [("Under way", &live[..]), ("Later", &queue), ("Finished", &over)];
    let mut index =
        if live.is_empty() && over.is_empty() { empty.to_owned() } else { String::new() };
    index.extend(groups.map(|(heading, sheets)| group(heading, sheets)));
    let sheets: Vec<_> = live.iter().chain(&over).chain(&queue).collect();
    let articles: String = sheets.iter().copied().map(article).collect();
    let project = pen.text(&space.root.dir().file_name().unwrap_or_default().to_string_lossy());
    Ok(frame(&project, &style(&sheets), &index, &articles))
}

fn anchor(pen: &Pen, id: &PlanId) -> String {
    format!("plan-{}", pen.text(id))
}

fn unreadable_sheet(pen: &Pen, id: &PlanId, error: &Error) -> Sheet {
    let help = "<p><code>piton validate</code> says more.</p>";
    Sheet {
        anchor: anchor(pen, id),
        title: pen.text(id),
        glance: pen::pill("bad", "cannot be read"),
        body: pen::section("This plan cannot be read", &(pen.error(error) + help)),
    }
}

fn group(heading: &str, sheets: &[Sheet]) -> String {
    let entry = |Sheet { anchor, title, glance, .. }: &Sheet| {
        format!("<a href=\"#{anchor}\"><b>{title}</b><span class=\"glance\">{glance}</span></a>")
    };
    match sheets {
        [] => String::new(),
        _ => format!("<h2>{heading}</h2>{}\n", pen::list("index", sheets.iter().map(entry))),
    }
}

fn article(Sheet { anchor, title, body, .. }: &Sheet) -> String {
    format!("<article id=\"{anchor}\" tabindex=\"-1\"><h2>{title}</h2>\n{body}</article>\n")
}

/// With a rule that marks the shown sheet in the list. The first shows until another is chosen.
fn style(sheets: &[&Sheet]) -> String {
    let mark = |(at, sheet): (usize, &&Sheet)| {
        let link = format!("[href=\"#{}\"]", sheet.anchor);
        let unchosen =
            if at == 0 { format!("body:not(:has(:target)) {link},") } else { String::new() };
        let article = format!("+ main > :nth-child({})", at + 1);
        format!("{unchosen}nav:has({article}:target, {article} :target) {link}")
    };
    let chosen: Vec<_> = sheets.iter().enumerate().map(mark).collect();
    // A browser sums the style with the line ends that it has made of it.
    let fixed = STYLE.replace("\r\n", "\n");
    format!("{fixed}{} {{ box-shadow: 0 0 0 2px var(--doing); }}\n", chosen.join(",\n"))
}

fn frame(project: &str, style: &str, index: &str, articles: &str) -> String {
    let sum = BASE64_STANDARD.encode(Sha256::digest(style));
    let now = pen::time(Timestamp::now());
    format!(
        r#"<!doctype html>
{STAMP}
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{sum}'; base-uri 'none'; form-action 'none'">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{project} · Piton board</title>
<style>{style}</style>
</head>
<body>
<nav aria-label="Plans and the queue">
<header><h1>{project}</h1><p class="quiet">Piton board · {now}</p></header>
{index}</nav>
<main>
{articles}</main>
</body>
</html>
"#
    )
}
