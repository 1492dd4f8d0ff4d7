//! The queue's sheet.

use super::{
    page::Sheet,
    pen::{self, Pen},
};
use crate::{
    base::words,
    queue::{End, Item, Kind, Priority, Queue, Size},
    state::Workspace,
};

const ITEMS_IN_SIGHT: usize = 3;

pub(super) fn sheet(pen: &Pen, space: &Workspace) -> Sheet {
    let (glance, body) = match Queue::open(space) {
        Ok(queue) => (glance(pen, &queue), body(pen, &queue)),
        Err(error) => (pen::pill("bad", "cannot be read"), pen.error(&error)),
    };
    Sheet { anchor: "queue".to_owned(), title: "The queue".to_owned(), glance, body }
}

fn glance(pen: &Pen, queue: &Queue) -> String {
    let open = queue.open_items().len();
    let questions = queue.questions().len();
    let asked = (questions > 0).then(|| pen::pill("warn", words::count(questions, "question")));
    let peek = |it: &Item| format!("<span class=\"peek\">{}</span>", pen.clipped(&it.title, 80));
    let first: String = queue.open_items().into_iter().take(ITEMS_IN_SIGHT).map(peek).collect();
    format!("{}{} to do{first}", asked.unwrap_or_default(), open - questions)
}

fn body(pen: &Pen, queue: &Queue) -> String {
    let list =
        |items: Vec<&Item>| pen::list("concerns", items.into_iter().map(|it| line(pen, queue, it)));
    let work = queue.open_items().into_iter().filter(|it| it.kind == Kind::Work);
    let closed = queue.items().iter().rev().filter(|it| it.end.is_some());
    let mut html = String::new();
    if !queue.damaged().is_empty() {
        let events = words::count(queue.damaged().len(), "event");
        html += &format!("<p class=\"alarm\">{events} cannot be read.</p>");
    }
    if queue.open_items().is_empty() {
        html += "<p class=\"quiet\">Nothing waits. <code>piton queue add</code> keeps work for later.</p>";
    }
    html + &pen::section("Questions for you", &list(queue.questions()))
        + &pen::section("To do", &list(work.collect()))
        + &pen::section("Closed", &list(closed.collect()))
}

fn line(pen: &Pen, queue: &Queue, item: &Item) -> String {
    let (pill, said) = match (&item.end, item.priority) {
        (Some(End::Done(said)), _) => (pen::pill("good", "done"), said.clone()),
        (Some(End::Dropped(why)), _) => (pen::pill("plain", "dropped"), why.clone()),
        (Some(End::Promoted(plan)), _) => (pen::pill("doing", "a plan"), Some(plan.clone())),
        (None, Priority::High) => (pen::pill("warn", "high"), None),
        (None, Priority::Normal) => (pen::pill("plain", "normal"), None),
        (None, Priority::Low) => (pen::pill("plain", "low"), None),
    };
    let mut facts = vec![item.id.to_string()];
    facts.extend(item.size.map(|size| match size {
        Size::Small => "small".to_owned(),
        Size::Medium => "medium".to_owned(),
        Size::Large => "large".to_owned(),
    }));
    facts.extend(queue.waits_for(item).iter().map(|id| format!("after {id}")));
    let said =
        said.map(|it| format!("<p class=\"answer\">{}</p>", pen.text(&it))).unwrap_or_default();
    let title = pen.text(&item.title);
    let facts = pen.text(&facts.join(" · "));
    format!("{pill}<div>{title} <span class=\"place\">{facts}</span>{said}</div>")
}
