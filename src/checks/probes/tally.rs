//! What the probes came to, place by place.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use super::{Catch, Fate, Probe, places::Place};
use crate::{
    base::words,
    checks::findings::{Finding, Findings, Kind},
};

/// What became of the changed places. A place is a function, or a file that cannot be read as code.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[expect(clippy::struct_field_names, reason = "they are the keys of `--format json`")]
pub(crate) struct Held {
    pub places: usize,
    pub held: usize,
    pub not_held: usize,
    pub out_of_time: usize,
    pub not_probed: usize,
    /// Those that are held by a test that ran, and not just by its file being loaded.
    #[serde(skip)]
    pub by_tests: usize,
}

pub(super) fn of(places: &[Place], probes: &[Probe], unread: &[&str]) -> Findings {
    let mut findings = Findings::default();
    let mut held =
        Held { places: places.len() + unread.len(), not_probed: unread.len(), ..Held::default() };
    let mut unprobed = BTreeMap::<&str, Vec<String>>::new();
    for (at, place) in places.iter().enumerate() {
        let name = &place.subject.function.name;
        let title = place.title();
        let own = || probes.iter().filter(|it| it.place == at);
        let survivor = own().find(|it| matches!(it.fate, Fate::Survived | Fate::Unreached));
        let is_caught = own().any(|it| matches!(it.fate, Fate::Caught(_)));
        let reason = own().find_map(|it| match &it.fate {
            Fate::Void(why) => Some(&**why),
            _ => None,
        });
        let is_late =
            own().any(|it| matches!(it.fate, Fate::Late | Fate::ToSwitch | Fate::ToWrite));
        if let Some(probe) = survivor {
            held.not_held += 1;
            let text = match probe.fate {
                Fate::Unreached => format!("no test reaches {title}"),
                _ => format!("{title} stays green {}", probe.alteration.words),
            };
            findings.list.push(
                Finding::new(Kind::NotHeld, text).at(place.file, Some(probe.line)).about(name),
            );
        } else if reason.is_none() && is_late {
            held.out_of_time += 1;
        } else if reason.is_none() && is_caught {
            held.held += 1;
            held.by_tests += usize::from(own().any(|it| it.fate == Fate::Caught(Catch::Test)));
        } else {
            held.not_probed += 1;
            let reason = reason.unwrap_or("the altered code does not build, load or pass a linter");
            unprobed.entry(reason).or_default().push(title);
        }
    }
    if !unread.is_empty() {
        let names = unread.iter().map(|it| (*it).to_owned());
        unprobed.insert("Piton cannot alter such code", names.collect());
    }
    for (reason, names) in unprobed {
        findings
            .unchecked
            .push(format!("{}: not probed, since {reason}", words::some_of(&names, 3)));
    }
    findings.held = (held.places > 0).then_some(held);
    findings
}

impl Held {
    /// Whether the probes show that tests hold the work.
    pub(crate) fn confirms(&self) -> bool {
        self.by_tests > 0 && self.not_held == 0
    }

    /// Whether they show that of every place.
    pub(crate) fn is_complete(&self) -> bool {
        self.confirms() && self.held == self.places
    }
}

impl fmt::Display for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.places == 1 { "is" } else { "are" };
        write!(
            f,
            "{} of {} {verb} held by a test",
            self.held,
            words::count(self.places, "changed place")
        )?;
        if self.not_probed > 0 {
            write!(f, ", {} could not be probed", self.not_probed)?;
        }
        if self.out_of_time > 0 {
            write!(f, ", and there was no time for {}", self.out_of_time)?;
        }
        Ok(())
    }
}
