//! A change to a file that is not Piton's. Receipts store it, so that it can be taken back.

use serde::{Deserialize, Serialize};

use super::{
    Result,
    block::Block,
    json_edit::{self, Addition},
    text::with_line_ends_of,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    /// The whole file.
    Text(String),
    /// The whole file, executable.
    Script(String),
    /// These lines, after the first line that starts with the anchor, or else at the end.
    Lines {
        text: String,
        anchor: Option<String>,
    },
    /// A marked block in Markdown.
    Block {
        id: String,
        text: String,
    },
    Json(Vec<Addition>),
}

impl Edit {
    pub fn applied(&self, file: &str, text: Option<&str>) -> Result<String> {
        let old = text.unwrap_or_default();
        match self {
            Self::Text(text) | Self::Script(text) => Ok(text.clone()),
            Self::Block { id, text } => Block::named(id).put(file, old, text),
            Self::Json(additions) => json_edit::add(file, text.unwrap_or("{}\n"), additions),
            Self::Lines { text, anchor } => {
                let text = with_line_ends_of(old, text);
                let lines: Vec<_> = old.split_inclusive('\n').collect();
                let at = anchor
                    .as_ref()
                    .and_then(|anchor| lines.iter().position(|line| line.starts_with(anchor)));
                let (head, tail) = lines.split_at(at.map_or(lines.len(), |at| at + 1));
                let gap =
                    if head.last().is_none_or(|line| line.ends_with('\n')) { "" } else { "\n" };
                Ok(if old.contains(&text) {
                    old.to_owned()
                } else {
                    [&head.concat(), gap, &text, &tail.concat()].concat()
                })
            }
        }
    }
}
