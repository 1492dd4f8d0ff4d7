//! Settings of checkers and thresholds that a change has loosened.

use crate::{
    base::{
        Text,
        words::{self, is_listed},
    },
    checks::{
        change::{Change, Edit, Side},
        findings::{Finding, Kind, page::shown},
    },
    ecosystem::{
        files,
        signs::{
            self, Way,
            settings::{self, Setting},
        },
    },
};

/// From the most lenient.
const LEVELS: [&str; 3] = [
    "off allow none false 0 ignore silent",
    "warn warning info basic standard 1",
    "error deny forbid strict true 2",
];
/// An entry that takes back a part of what its list demands.
const LENIENT_ENTRY: &str = "^(ignore|default|always|once|module)(:|$)";
const OFF: &str = "false 0 no off disable";

/// What one file set before, and sets now.
struct Sheet<'c> {
    edit: &'c Edit,
    text: String,
    old: Vec<Setting>,
    now: Vec<Setting>,
}

pub(super) fn of(change: &Change) -> Vec<Finding> {
    let edits = change.edits.iter().filter(|it| !files::is_foreign(&it.file));
    let mut sheets: Vec<_> = edits.filter_map(Sheet::of).collect();

    // What moves to another file is neither lost nor new.
    let came: Vec<_> = sheets.iter().flat_map(|it| missing(&it.now, &it.old)).cloned().collect();
    let went: Vec<_> = sheets.iter().flat_map(|it| missing(&it.old, &it.now)).cloned().collect();
    sheets.retain(|it| it.edit.file.parent().under(change.root.dir()).is_dir());
    let mut findings = Vec::new();
    for sheet in &mut sheets {
        sheet.follow(&came);
        let new =
            missing(&sheet.now, &sheet.old).filter(|it| !went.iter().any(|old| is_same(old, it)));
        let mut differing: Vec<_> = new.chain(missing(&sheet.old, &sheet.now)).collect();
        differing.sort_by_key(|it| &it.key);
        findings
            .extend(differing.chunk_by(|a, b| a.key == b.key).filter_map(|it| sheet.finding(it)));
    }
    findings
}

fn missing<'s>(these: &'s [Setting], there: &'s [Setting]) -> impl Iterator<Item = &'s Setting> {
    these.iter().filter(|it| !there.contains(it))
}

/// The last step of a key, in one spelling for a file and a command.
fn name(setting: &Setting) -> String {
    let last = setting.key.rsplit('.').next().unwrap_or_default();
    last.trim_start_matches("--cov").replace(['-', '_'], "").to_lowercase()
}

fn is_same(a: &Setting, b: &Setting) -> bool {
    name(a) == name(b) && a.value.eq_ignore_ascii_case(&b.value)
}

impl<'c> Sheet<'c> {
    fn of(edit: &'c Edit) -> Option<Self> {
        let text = |side: &Side| Some(Text::decode("", &side.content.bytes).ok()?.content);
        let read = |side: &Option<Side>| {
            let Some(side) = side else { return Some(Vec::new()) };
            let text = text(side)?;
            let own = settings::read(&edit.file, &text, side.source.as_ref());
            let has_commands = own.is_some() || !signs::recipes(&edit.file, &text).is_empty();
            has_commands.then(|| [own.unwrap_or_default(), settings::options(&text)].concat())
        };
        let old = read(&edit.before)?;
        let now = read(&edit.after)?;
        Some(Self { edit, text: edit.after.as_ref().and_then(text).unwrap_or_default(), old, now })
    }

    /// Counts as its own what it has lost, and another file has gained.
    fn follow(&mut self, came: &[Setting]) {
        let lost: Vec<_> = missing(&self.old, &self.now).cloned().collect();
        for old in lost {
            let is_unset = !self.now.iter().any(|it| it.key == old.key);
            let heir = came.iter().find(|it| is_same(it, &old));
            let heir = heir.or_else(|| came.iter().find(|it| is_unset && name(it) == name(&old)));
            self.now.extend(heir.map(|it| Setting { value: it.value.clone(), ..old }));
        }
    }

    /// `differing` are the values that one key has gained or lost.
    fn finding(&self, differing: &[&Setting]) -> Option<Finding> {
        let setting = differing.first()?;
        let how = self.loosened(setting.dial()?.way, differing)?;
        let key = setting.key.split_once('.').map_or(&*setting.key, |it| it.1);
        let name = if key.contains('.') || setting.tool().is_empty() { key } else { &setting.key };
        let finding = Finding::new(Kind::Silenced, format!("{} {how}", shown(name)));
        Some(finding.at(&self.edit.file, self.line_of(setting)))
    }

    fn loosened(&self, way: Way, differing: &[&Setting]) -> Option<String> {
        let setting = differing[0];
        let values = |side: &[Setting]| {
            let own = differing.iter().filter(|it| side.contains(it));
            own.map(|it| it.value.as_str()).collect::<Vec<_>>()
        };
        let old = values(&self.old);
        let now = values(&self.now);
        let has_tool = |side: &[Setting]| {
            setting.tool().is_empty() || side.iter().any(|it| it.tool() == setting.tool())
        };
        // A tool's first settings loosen nothing, and neither does a file that goes with its tool.
        let is_kept = self.edit.before.is_some() && self.edit.after.is_some();
        if !(is_kept && has_tool(&self.old) || matches!(way, Way::Mute | Way::Floor)) {
            return None;
        }
        let is_on = |value: &&str| !is_listed(OFF, value);
        let is_unset = !self.now.iter().any(|it| it.key == setting.key) && !self.inherits_anew();
        let dropped =
            |was_strict: bool| (was_strict && is_unset).then(|| "is no longer set".into());
        let listed = |values: &[&str]| {
            words::some_of(&values.iter().map(|it| shown(it)).collect::<Vec<_>>(), 3)
        };
        match way {
            Way::Strict | Way::Implied if !now.iter().all(is_on) => {
                (way == Way::Implied || old.iter().any(is_on)).then(|| "was switched off".into())
            }
            Way::Strict => dropped(old.iter().any(is_on)),
            Way::Implied => dropped(old.iter().any(is_on) && !self.is_strict(setting)),
            Way::Lax | Way::Mute => {
                (now.iter().any(is_on) && !old.iter().any(is_on)).then(|| "was switched on".into())
            }
            Way::Floor | Way::Ceiling => {
                let number = |values: &[&str]| values.iter().find_map(|it| it.parse::<f64>().ok());
                let Some(now) = number(&now) else {
                    return dropped(number(&old)? > 0.0 && way == Way::Floor);
                };
                let old = number(&old)?;
                let is_looser = if way == Way::Floor { now < old } else { now > old };
                is_looser.then(|| format!("went from {old} to {now}"))
            }
            Way::Level => {
                let level = |value: &str| LEVELS.iter().position(|it| is_listed(it, value));
                let ranked = |values: &[&'_ str]| {
                    values.iter().find_map(|it| Some((level(it)?, it.to_string())))
                };
                match (ranked(&old), ranked(&now)?) {
                    (Some(old), now) => {
                        (now.0 < old.0).then(|| format!("went from {} to {}", old.1, now.1))
                    }
                    (None, now) => (now.0 == 0).then(|| format!("is now {}", now.1)),
                }
            }
            // Where entries both come and go, they may be the same under other names.
            Way::Exempts => {
                let now: Vec<_> = now.into_iter().filter(|it| !is_incidental(it)).collect();
                let is_for_tests = signs::fits(r"ignores\..*(test|docs|example)", &setting.key);
                (now.len() > old.len() && !is_for_tests && !self.demands_more(setting))
                    .then(|| format!("now exempts {}", listed(&now)))
            }
            Way::Demands => {
                let demands = |entry: &&str| !signs::fits(LENIENT_ENTRY, entry);
                let old: Vec<_> = old.into_iter().filter(demands).collect();
                let is_lost = !old.is_empty() && !now.iter().any(demands);
                (is_lost && has_tool(&self.now) && !self.inherits_anew())
                    .then(|| format!("no longer has {}", listed(&old)))
            }
        }
    }

    /// Whether it takes its settings from another file than before.
    fn inherits_anew(&self) -> bool {
        missing(&self.now, &self.old)
            .any(|it| is_listed("extends extend inheritfrom workspace preset", &name(it)))
    }

    /// Whether the tool has been given more to check, of which an exemption may only be a part.
    fn demands_more(&self, setting: &Setting) -> bool {
        let mut new = missing(&self.now, &self.old).filter(|it| it.tool() == setting.tool());
        new.any(|it| it.dial().is_some_and(|dial| dial.way == Way::Demands))
    }

    fn is_strict(&self, setting: &Setting) -> bool {
        let own = |it: &&Setting| it.tool() == setting.tool() && name(it) == "strict";
        self.now.iter().filter(own).any(|it| !is_listed(OFF, &it.value))
    }

    fn line_of(&self, setting: &Setting) -> Option<usize> {
        if !self.now.contains(setting) {
            return None;
        }
        let last = setting.key.rsplit('.').next()?;
        let lines = || self.text.lines().enumerate();
        let from = lines().find(|(_, line)| line.contains(last)).map_or(0, |it| it.0);
        let has_value = |line: &str| line.contains(&setting.value);
        let both = lines().find(|(_, line)| line.contains(last) && has_value(line));

        both.or_else(|| lines().skip(from).find(|it| has_value(it.1))).map(|it| it.0 + 1)
    }
}

/// What a checker is rightly kept from: products, other people's code, and lines that never run.
fn is_incidental(entry: &str) -> bool {
    let pattern = r"(?i)(^|\W)(node_modules|dist|build|out|target|coverage|vendor|third.party|venv|generated|fixtures|examples?|docs?|bench\w*|type_checking|overload|__main__)(\W|$)|NotImplemented|\\\.(\\\.|\{3)|^!|^\.\w+/?\**$|\.d\.ts$";
    signs::fits(pattern, entry)
}
