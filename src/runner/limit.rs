//! How long to wait for an engine that is at a limit.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp, tz::TimeZone};

use crate::base::words;

const LONGEST_GUESS: SignedDuration = SignedDuration::from_mins(30);
/// With these guesses that is over a day, so a daily quota has come back.
const MOST_WAITS: u32 = 56;

#[derive(Default)]
pub(super) struct Pause {
    /// By the calendar, which goes on while the machine sleeps.
    until: Option<Timestamp>,
    /// Since a session last got anything done.
    waits: u32,
}

impl Pause {
    pub(super) fn left(&self) -> Option<Duration> {
        self.until?.duration_since(Timestamp::now()).try_into().ok()
    }

    pub(super) fn note_progress(&mut self) {
        self.waits = 0;
    }

    /// `end` is the one that the client names. Returns the wait in words, or `None` to give up.
    pub(super) fn begin(&mut self, end: Option<Timestamp>) -> Option<String> {
        // Sessions that ran side by side meet the same limit.
        self.waits += u32::from(self.left().is_none());
        let now = Timestamp::now();
        let until =
            now.checked_add(wait(end.map(|it| it.duration_since(now)), self.waits)?).ok()?;
        let until = *self.until.insert(self.until.map_or(until, |known| known.max(until)));
        Some(until_words(until))
    }
}

/// "until Sat 09:48, in 2 h 0 min".
pub(super) fn until_words(end: Timestamp) -> String {
    let left = end.duration_since(Timestamp::now()).try_into().unwrap_or_default();
    let clock = end.to_zoned_datetime(TimeZone::system());
    format!("until {}, in {}", clock.strftime("%a %H:%M"), words::span(left))
}

/// A named end gets a margin that doubles too, since two clocks differ and a client may be wrong.
fn wait(named: Option<SignedDuration>, nth: u32) -> Option<SignedDuration> {
    let doubled = |seconds: i64| {
        SignedDuration::from_secs(seconds << nth.saturating_sub(1).min(16)).min(LONGEST_GUESS)
    };
    (nth <= MOST_WAITS).then(|| match named {
        Some(named) => named.max(SignedDuration::ZERO) + doubled(2),
        None => doubled(60),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guesses_double_and_outlast_a_daily_quota() {
        let all: Vec<_> = (1..).map_while(|nth| wait(None, nth)).map(|it| it.as_mins()).collect();
        assert_eq!(all[..7], [1, 2, 4, 8, 16, 30, 30]);
        assert!(all.iter().sum::<i64>() > 24 * 60);
    }

    #[test]
    fn an_end_that_is_always_past_does_not_spin() {
        let past = Some(SignedDuration::from_hours(-1));
        assert_eq!([1, 4, 20].map(|nth| wait(past, nth).unwrap().as_secs()), [2, 16, 1800]);
    }
}
