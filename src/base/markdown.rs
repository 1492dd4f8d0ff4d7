//! Markdown around text that somebody else wrote.

use super::words::{one_line, printable};

/// Text that stays text in Markdown.
pub(crate) fn plain(text: &str) -> String {
    let mut safe = String::new();
    for c in printable(&one_line(text)).chars() {
        if "\\`*_~[]<>|#&@".contains(c) {
            safe.push('\\');
        }
        safe.push(c);
    }
    safe
}

pub(crate) fn code(text: &str) -> String {
    let fence = fence(text, 1);
    format!("{fence} {} {fence}", printable(&one_line(text)))
}

/// A sentence in which backticks set off names. Nothing else in it is markup.
pub(crate) fn prose(text: &str) -> String {
    let parts: Vec<_> = text.split('`').collect();
    if parts.len() % 2 == 0 || text.split_whitespace().collect::<String>().contains("``") {
        return plain(text);
    }
    let part = |(index, part): (usize, &&str)| {
        if index % 2 == 1 {
            return code(part);
        }
        let gap = |is_there| if is_there { " " } else { "" };
        format!("{}{}{}", gap(part.starts_with(' ')), plain(part), gap(part.ends_with(' ')))
    };
    parts.iter().enumerate().map(part).collect()
}

/// Lines that are shown as they are.
pub(crate) fn block(text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}text\n{}\n{fence}", printable(text.trim_end()))
}

/// More backticks than `text` has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// A Markdown table. The first row is its head.
pub fn table(rows: &[Vec<String>]) -> String {
    let mut table = String::new();
    for (index, row) in rows.iter().enumerate() {
        let cells: Vec<_> = row.iter().map(|cell| one_line(cell).replace('|', r"\|")).collect();
        table += &format!("| {} |\n", cells.join(" | "));
        if index == 0 {
            table += &format!("|{}\n", "---|".repeat(row.len()));
        }
    }
    table
}
