//! Whether the value in `token=…` or `password: …` gives anything away. Unlike
//! `secret::value`, which reads secret files, this reads prose and code.

use crate::base::words::{humps, is_listed};

const FLAGS: &str = "enabled disabled required optional default undefined missing invalid expired \
                     unknown hidden masked prompt always string boolean number";

/// One name with its value, as a text has them.
pub(super) struct Setting<'a> {
    /// The name and what follows it, up to the value.
    pub lead: &'a str,
    pub value: &'a str,
    /// The text after the value.
    pub rest: &'a str,
}

impl Setting<'_> {
    pub(super) fn is_secret(&self) -> bool {
        // A sentence or a bracket may end right after it.
        let value = self.value.trim_end_matches(['.', ':', '!', '?', '}', '*']);
        if value.is_empty() || value.starts_with(['$', '{', '<', '%']) {
            return false;
        }
        if self.lead.starts_with("://") {
            return true;
        }
        if is_listed(FLAGS, value) || is_option(value) || is_path(value) || self.is_code(value) {
            return false;
        }
        if self.is_chosen_by_a_user() {
            let is_prose = self.lead.ends_with(' ') && is_words(value);
            return !is_prose;
        }
        !is_amount(value) && !is_words(value)
    }

    /// People choose words and numbers for these. Keys and tokens come from programs.
    fn is_chosen_by_a_user(&self) -> bool {
        let lead = self.lead.to_lowercase();
        lead.starts_with("passw") || lead.starts_with("secret")
    }

    fn is_code(&self, value: &str) -> bool {
        if self.lead.ends_with(['"', '\'']) {
            return false;
        }
        let is_qualified = [".", "::", "->"].iter().any(|mark| value.contains(mark))
            || value.starts_with([':', '=']);
        if self.rest.starts_with(['(', '[']) {
            return is_qualified || is_words(value);
        }
        // As in `connect(password=db_password)`.
        let name = self.lead.trim_end_matches(['=', ':', ' ']);
        let is_handed_on = !name.contains(char::is_uppercase)
            && value.strip_suffix(name).is_some_and(|it| it.is_empty() || it.ends_with('_'));
        is_words(value) && (is_qualified || is_handed_on)
    }
}

/// Such as `200000`, `128_000`, `0.00002` or `200000ms`.
fn is_amount(value: &str) -> bool {
    let number = value.trim_end_matches(char::is_alphabetic);
    number.len() < 14
        && value.len() - number.len() <= 3
        && number.chars().all(|c| c.is_ascii_digit() || "_.-+/".contains(c))
}

fn is_option(value: &str) -> bool {
    value.starts_with("--") && is_words(value)
}

/// Base64 has slashes too, but mixes letter cases and digits between them.
fn is_path(value: &str) -> bool {
    let is_rooted = ["/", "./", "../", "~/", "http://", "https://"]
        .iter()
        .any(|start| value.starts_with(start))
        || value.get(1..3) == Some(":\\");
    let is_file = value.contains('/') && value.contains('.');
    let is_plain = |part: &str| {
        part.len() == 1 || is_words(part) || part.len() <= 12 && !part.contains(char::is_uppercase)
    };
    (is_rooted || is_file)
        && !value.contains(['+', '='])
        && value.split(|c: char| !c.is_alphanumeric()).all(is_plain)
}

/// One word, or several as prose and code join them: `read-only`, `self.next_token`, `nextToken`.
fn is_words(value: &str) -> bool {
    let is_joint = |c: char| "_-./:=<>&".contains(c);
    let words: Vec<_> = value.split(is_joint).flat_map(humps).collect();
    let letters: usize = words.iter().map(|word| word.len()).sum();
    // Random letters change their case far more often than words do.
    letters >= 3 * words.len() && words.iter().all(|word| is_word(word))
}

fn is_word(word: &str) -> bool {
    let most_consonants = match word.chars().count() {
        ..=12 => 5,
        13..=20 => 3,
        _ => return false,
    };
    let is_vowel = |c: char| "aeiouyAEIOUY".contains(c) || !c.is_ascii();
    let has_one_case =
        !word.contains(char::is_lowercase) || !word.chars().skip(1).any(char::is_uppercase);
    word.chars().all(char::is_alphabetic)
        && has_one_case
        && word.split(is_vowel).all(|run| run.len() <= most_consonants)
}
