//! One marked block of ours inside a Markdown file that is someone else's.

use std::ops::Range;

use super::{Error, Result, text::with_line_ends_of};

pub struct Block {
    begin: String,
    end: String,
}

impl Block {
    pub fn named(id: &str) -> Self {
        Self {
            begin: format!("<!-- piton:begin {id} -->"),
            end: format!("<!-- piton:end {id} -->"),
        }
    }

    /// `document` with `content` between the markers, which are appended if it has none. Every
    /// other byte stays. `file` names the document in errors.
    pub fn put(&self, file: &str, document: &str, content: &str) -> Result<String> {
        if content.lines().any(|line| [&*self.begin, &*self.end].contains(&line.trim())) {
            return Err(Error::unusable(format!("the text for {file} holds its own block marker"))
                .help(format!("put `{}` and its twin in backticks there", self.begin)));
        }
        let block = format!("{}\n{}\n{}", self.begin, content.trim_end(), self.end);
        Ok(if let Some(old) = self.find(file, document)? {
            let block = with_line_ends_of(document, &block);
            [&document[..old.start], &block, &document[old.end..]].concat()
        } else {
            let gap = match document.chars().last() {
                None => "",
                Some('\n') => "\n",
                Some(_) => "\n\n",
            };
            document.to_owned() + &with_line_ends_of(document, &format!("{gap}{block}\n"))
        })
    }

    /// From the start of one marker to the end of the other. Each stands alone on its line.
    pub fn find(&self, file: &str, document: &str) -> Result<Option<Range<usize>>> {
        let lines_of = |marker: &str| -> Vec<usize> {
            let alone = |&at: &usize| {
                let before = document[..at].rsplit('\n').next().unwrap_or_default();
                let after = document[at + marker.len()..].lines().next().unwrap_or_default();
                before.trim_start_matches('\u{feff}').trim().is_empty() && after.trim().is_empty()
            };
            document.match_indices(marker).map(|(at, _)| at).filter(alone).collect()
        };
        match (&lines_of(&self.begin)[..], &lines_of(&self.end)[..]) {
            ([], []) => Ok(None),
            (&[begin], &[end]) if begin < end => Ok(Some(begin..end + self.end.len())),
            ([.., at], _) | (_, [.., at]) => {
                let line = document[..*at].matches('\n').count() + 1;
                Err(Error::unusable(format!("{file}:{line}: the block's markers do not pair up"))
                    .help(format!("leave one `{}` and one `{}` after it", self.begin, self.end)))
            }
        }
    }
}
