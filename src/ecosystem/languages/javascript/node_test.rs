//! What Node's own runner says of a run: TAP, which others speak too, or its list for people.

use std::collections::BTreeMap;

use crate::ecosystem::{
    files,
    mismatch::headline,
    outcome::Counts,
    report::{Evidence, Reading, STEP, Status},
};

/// The tests and groups that have begun, each with its indentation.
#[derive(Default)]
struct Open<'e>(Vec<(usize, &'e str)>);

impl Open<'_> {
    /// Closes what is as deep as `depth`, and gives the identity of `name` there.
    fn id(&mut self, depth: usize, name: &str) -> String {
        self.0.retain(|(open, _)| *open < depth);
        self.0
            .iter()
            .map(|it| it.1)
            .chain([name])
            .collect::<Vec<_>>()
            .join(STEP)
            .replace("\\#", "#")
    }
}

pub(super) fn read(evidence: &Evidence) -> Option<Reading> {
    let mut reading = Reading::default();
    let mut open = Open::default();
    let mut seen = BTreeMap::new();
    let mut is_repeating = false;
    let mut begun = 0;
    let mut messages = BTreeMap::new();
    let mut plans = 0;
    let mut planned = None;
    let mut results = 0;
    // Tape's results are assertions, and a comment above them names their test.
    let is_tape = evidence.output.contains("\n# pass  ");
    let mut group = None;
    for (line, after) in evidence.lines() {
        let text = line.trim_start();
        let depth = line.len() - text.len();
        if let Some(counts) = summary(line) {
            reading.counts.add(counts);
            reading.ends += usize::from(line.contains("fail"));
        } else if let Some(name) =
            text.strip_prefix("# Subtest: ").or_else(|| text.strip_prefix("▶ "))
        {
            open.id(depth, name);
            open.0.push((depth, name));
        } else if is_tape && line == "# ok" {
            reading.ends += 1;
        } else if let Some(name) = line.strip_prefix("# ")
            && is_tape
        {
            group = Some(name);
        } else if line.starts_with("TAP version") {
            begun += 1;
        } else if let Some(number) =
            line.strip_prefix("1..").and_then(|it| it.split(' ').next()?.parse::<usize>().ok())
        {
            plans += 1;
            planned = Some(planned.unwrap_or(0_usize).saturating_add(number));
        } else if line == "✖ failing tests:" {
            is_repeating = true;
        } else if let Some((name, status)) = tap(text, after).or_else(|| listed(text)) {
            if is_repeating && status != Status::Passed && depth == 0 {
                messages.entry(name).or_insert_with(|| headline(after));
                continue;
            }
            is_repeating = false;
            results += usize::from(depth == 0);
            // Files are not named, and two of them can have tests of one name.
            let id =
                group.map_or_else(|| open.id(depth, name), |test| format!("{test}{STEP}{name}"));
            let nth = seen.entry(id.clone()).and_modify(|it| *it += 1).or_insert(1);
            reading.cases.push((if *nth > 1 { format!("{id} #{nth}") } else { id }, status));
        }
    }
    for (id, status) in &mut reading.cases {
        let name = id.rsplit(STEP).next().unwrap_or_default();
        if let Status::Failed(message) = status {
            if message.is_empty() {
                *message = messages.get(name).cloned().unwrap_or_default();
            }
            // Only a file that does not load is named.
            if name == id && files::language_of(name).is_some() {
                *status = Status::Stray(std::mem::take(message));
            }
        }
    }
    // Other runners that speak TAP give only the number of their tests.
    if reading.ends == 0 && planned.is_some() {
        reading.is_cut_short = planned > Some(results);
        for (id, status) in std::mem::take(&mut reading.cases) {
            reading.count(id, status);
        }
        reading.ends = 1;
    }
    reading.is_cut_short |= begun > plans && evidence.output.contains("# Subtest: ");
    reading.if_it_ran()
}

fn summary(line: &str) -> Option<Counts> {
    let (label, number) = line.strip_prefix(['#', 'ℹ'])?.trim_start().split_once(' ')?;
    match (label, number.trim().parse().ok()?) {
        ("pass", passed) => Some(Counts { passed, failed: 0 }),
        // A test that runs out of time is cancelled.
        ("fail" | "cancelled", failed) => Some(Counts { passed: 0, failed }),
        _ => None,
    }
}

fn tap<'e>(line: &'e str, after: &str) -> Option<(&'e str, Status)> {
    let (number, name) = line.trim_start_matches("not ").strip_prefix("ok ")?.split_once(' ')?;
    let name = number.parse::<u32>().ok().map(|_| name.trim_start_matches("- "))?;
    let name = name.split(" # time=").next().unwrap_or(name);
    if let Some((name, _)) =
        [" # SKIP", " # skip", " # TODO"].iter().find_map(|it| name.split_once(it))
    {
        return Some((name, Status::Skipped));
    }
    if line.starts_with("ok ") {
        return Some((name, Status::Passed));
    }
    let details = after.lines().take(40).map(str::trim).take_while(|it| *it != "...");
    let details: Vec<_> =
        details.take_while(|it| !it.starts_with("ok ") && !it.starts_with("not ok ")).collect();
    let start =
        details.iter().position(|it| it.starts_with("error: ") || it.starts_with("expected: "));
    let details = details[start.unwrap_or(details.len())..].join("\n");
    let account = details.trim_start_matches("error: ").trim_start_matches("|-");
    let (first, rest) = account.trim_start().split_once('\n').unwrap_or((account, ""));
    let first = first.strip_prefix('\'').map_or(first, |it| it.trim_end_matches('\''));
    Some((name, Status::Failed(headline(&format!("{first}\n{rest}")))))
}

fn listed(line: &str) -> Option<(&str, Status)> {
    let (mark, rest) = line.split_once(' ')?;
    let (name, time) = rest.rsplit_once(" (").filter(|(_, time)| time.contains("ms)"))?;
    match mark {
        "✔" | "✖" | "﹣" if time.contains(" # ") => Some((name, Status::Skipped)),
        "✔" => Some((name, Status::Passed)),
        "✖" => Some((name, Status::Failed(String::new()))),
        _ => None,
    }
}
