//! `PLAN.md`: the three sections that say what is wanted.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    base::{Result, Text, toml_file, words},
    state::event::Stamp,
};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Section {
    Requirement,
    Approach,
    Results,
}

/// Without comments.
#[derive(Debug, Clone, Default)]
pub(crate) struct Prose {
    sections: [String; 3],
    /// With the text under other headings.
    pub whole: String,
}

impl Section {
    pub const ALL: [Self; 3] = [Self::Requirement, Self::Approach, Self::Results];

    pub fn heading(self) -> &'static str {
        ["Requirement", "Approach", "Expected results"][self as usize]
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["requirement", "approach", "results"][*self as usize])
    }
}

impl Prose {
    /// Several, where a `plan.md` was written beside the `PLAN.md`.
    pub(crate) fn parse(texts: &[Text]) -> Result<Self> {
        let mut prose = Self::default();
        texts.iter().try_for_each(|text| prose.add(text)).map(|()| prose)
    }

    fn add(&mut self, text: &Text) -> Result<()> {
        toml_file::refuse_conflict(text)?;
        let mut pieces = text.content.split("<!--");
        let first = pieces.next().unwrap_or_default();
        let plain: String = [first]
            .into_iter()
            .chain(pieces.map(|it| it.split_once("-->").map_or(it, |(_, rest)| rest)))
            .collect();
        self.whole += &format!("{plain}\n\n");
        let mut current = None;
        let mut in_code = false;
        for line in plain.lines() {
            in_code ^= line.trim_start().starts_with("```");
            let heading = if in_code {
                None
            } else {
                line.strip_prefix("## ").or_else(|| line.strip_prefix("# "))
            };
            match (heading.map(|it| words::one_line(it).to_lowercase()), current) {
                // "Requirements" and "Expected result:" mean the same.
                (Some(name), _) => {
                    let bare = |name: &str| name.trim_end_matches([':', 's']).to_lowercase();
                    current = Section::ALL
                        .into_iter()
                        .find(|section| bare(section.heading()) == bare(&name));
                }
                (None, Some(section)) => self.sections[section as usize] += &format!("{line}\n"),
                (None, None) => {}
            }
        }
        Ok(())
    }

    pub(crate) fn get(&self, section: Section) -> Option<&str> {
        Some(self.sections[section as usize].trim()).filter(|text| !text.is_empty())
    }

    /// Rewrapping a paragraph does not change it.
    pub(crate) fn stamp(&self, section: Section) -> Stamp {
        Stamp::of(&words::one_line(&self.sections[section as usize]))
    }
}
