//! A line that is one call and nothing else.

/// Its words, if no shell would expand, redirect, join or comment out any part of `script`.
pub(crate) fn plain_call(script: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word = None::<String>;
    let mut letters = script.trim_matches([' ', '\n']).chars();
    while let Some(letter) = letters.next() {
        match letter {
            ' ' => words.extend(word.take()),
            '\'' | '"' => word.get_or_insert_default().push_str(&quoted(letter, &mut letters)?),
            // zsh expands a word that starts with it.
            '=' if word.is_none() => return None,
            _ if letter.is_alphanumeric() || "-_./=:,@+".contains(letter) => {
                word.get_or_insert_default().push(letter);
            }
            _ => return None,
        }
    }
    words.extend(word);
    Some(words)
}

/// The text up to the closing `quote`.
fn quoted(quote: char, letters: &mut impl Iterator<Item = char>) -> Option<String> {
    let mut text = String::new();
    loop {
        text.push(match letters.next()? {
            letter if letter == quote => return Some(text),
            letter if letter.is_control() && letter != '\n' => return None,
            letter if quote == '\'' => letter,
            '\\' => letters.next().filter(|it| "\"\\$`".contains(*it))?,
            '$' | '`' => return None,
            letter => letter,
        });
    }
}
