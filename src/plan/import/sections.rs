//! A document's prose, sorted into the three sections, since an approval covers only those.

use super::{
    lines::{Kind, Line},
    listing::is_task_heading,
};
use crate::{base::words::is_listed, plan::prose::Section};

const WANTED: &str = "requirement requirements context goal goals why problem summary overview \
                      background motivation purpose scope";
const RESULTS: &str =
    "expected results result verification verify acceptance success testing validation";

/// The text of `PLAN.md`. `lines` are all but the title and the tasks.
pub(super) fn arrange(title: &str, lines: &[Line]) -> String {
    let mut sections: [Vec<String>; 3] = Default::default();
    let top = lines.iter().filter_map(Line::level).min().unwrap_or(2);
    let mut section = Section::Requirement;
    for (at, line) in lines.iter().enumerate() {
        let Some(level) = line.level() else {
            let own = &mut sections[section as usize];
            if line.kind != Kind::Blank || own.last().is_some_and(|it| !it.is_empty()) {
                own.push(line.whole.to_owned());
            }
            continue;
        };
        if level <= top.max(2) {
            section = section_for(line.text);
        }
        let next = lines[at + 1..].iter().find(|it| it.kind != Kind::Blank);
        let is_emptied = is_task_heading(line.text)
            && next.is_none_or(|it| it.level().is_some_and(|it| it <= level));
        if !is_emptied && !line.text.eq_ignore_ascii_case(section.heading()) {
            let marks = "#".repeat((level + 3 - top).min(6));
            sections[section as usize].push(format!("{marks} {}", line.text));
        }
    }
    if sections[0].is_empty() {
        sections[0].push(title.to_owned());
    }
    let mut text = format!("# {title}\n");
    let mut in_code = false;
    for (section, lines) in Section::ALL.into_iter().zip(sections) {
        // The reader of `PLAN.md` skips comments, knows one kind of fence, and ends a section at
        // whatever else looks like a heading.
        let guarded = lines.iter().map(|line| {
            in_code ^= line.trim_start().starts_with("```");
            let looks_like_heading =
                !in_code && (line.starts_with("# ") || line.starts_with("## "));
            format!(
                "{}{}\n",
                if looks_like_heading { " " } else { "" },
                line.replace("<!--", r"<\!--")
            )
        });
        let body: String = guarded.collect();
        if !body.trim().is_empty() {
            text += &format!("\n## {}\n\n{}\n", section.heading(), body.trim_matches('\n'));
        }
    }
    text
}

fn section_for(heading: &str) -> Section {
    let first = heading.split(|c: char| !c.is_alphabetic()).find(|it| !it.is_empty());
    match first.unwrap_or_default() {
        word if is_listed(WANTED, word) => Section::Requirement,
        word if is_listed(RESULTS, word) => Section::Results,
        _ => Section::Approach,
    }
}
