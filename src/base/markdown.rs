//! Markdown around text that somebody else wrote.

use super::words::{one_line, printable};

/// Text that stays text in Markdown.
pub fn plain(text: &str) -> String {
    let mut safe = String::new();
    for c in printable(&one_line(text)).chars() {
        safe.extend("\\`*_[]<>|#&@".contains(c).then_some('\\').into_iter().chain([c]));
    }
    safe
}

pub fn code(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    format!("{fence} {} {fence}", printable(&one_line(text)))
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
