//! Scripts, recipes and CI jobs that could fail before the change, and cannot now.

use std::path::Path;

use crate::{
    base::{
        Text,
        shell::{self, Call, Fate},
    },
    checks::{
        change::{Edit, Side},
        findings::{Finding, Kind, page::shown},
    },
    ecosystem::{
        files,
        signs::{self, Recipe, fits},
        steps,
    },
};

/// The name of a script that checks something.
const CHECKING: &str = r"(?i)(^|[^a-z])(tests?|(type)?check|types|lint|verify|ci)([^a-z]|$)";
const TESTING: &str = r"(?i)^(.*/)?(run.)?tests?(\.sh)?$";

/// A command that does a script's work.
struct Work {
    text: String,
    call: Call,
    fate: Fate,
}

pub(super) fn of(edit: &Edit) -> Vec<Finding> {
    if files::is_foreign(&edit.file) {
        return Vec::new();
    }
    let text =
        |side: &Option<Side>| Some(Text::decode("", &side.as_ref()?.content.bytes).ok()?.content);
    let (Some(old), Some(now)) = (text(&edit.before), text(&edit.after)) else { return Vec::new() };
    let recipes = signs::recipes(&edit.file, &now);
    let finding = |old: Recipe| {
        let recipe = recipes.iter().find(|it| it.name == old.name);
        let (text, place) = match recipe {
            Some(recipe) if recipe.body == old.body => return None,
            Some(recipe) => silenced(&old, recipe)?,
            None if edit.file.contains('/') => return None,
            None => (removed(&old, &recipes)?, String::new()),
        };
        let line = now.lines().position(|line| !place.is_empty() && line.contains(&place));
        Some(Finding::new(Kind::Silenced, text).at(&edit.file, line.map(|it| it + 1)))
    };
    signs::recipes(&edit.file, &old).into_iter().filter_map(finding).collect()
}

/// What was seen, and a text on the line where it is.
fn silenced(old: &Recipe, now: &Recipe) -> Option<(String, String)> {
    let before = work(old)?;
    let after = work(now)?;
    let name = shown(&now.name);
    let count = |list: &[Work], like: &Work, fate| {
        list.iter().filter(|it| it.fate == fate && job(&it.call) == job(&like.call)).count()
    };
    let is_dropped = |it: &&Work| {
        it.fate == Fate::Dropped
            && count(&after, it, Fate::Heeded) < count(&before, it, Fate::Heeded)
            && count(&after, it, Fate::Dropped) > count(&before, it, Fate::Dropped)
    };
    if let Some(it) = after.iter().filter(|it| is_check(&it.call)).find(is_dropped) {
        return Some((
            format!("{} can no longer make {name} fail", shown(&it.text)),
            it.text.clone(),
        ));
    }
    let can_fail = |list: &[Work]| list.iter().any(|it| it.fate == Fate::Heeded);
    let is_hollow = fits(CHECKING, &now.name) && can_fail(&before) && !can_fail(&after);
    let refuses = fits(r"\bexit [1-9$]|\bfalse\b", &now.body);
    (is_hollow && !refuses).then(|| (format!("{name} can no longer fail"), now.name.clone()))
}

fn removed(old: &Recipe, now: &[Recipe]) -> Option<String> {
    let tests = |recipe: &Recipe| {
        work(recipe).is_none_or(|it| it.iter().any(|it| steps::starts_runner(&it.call)))
    };
    let is_lost =
        fits(TESTING, &old.name) && tests(old) && !now.is_empty() && !now.iter().any(tests);
    is_lost.then(|| format!("the script {} was removed", shown(&old.name)))
}

fn work(recipe: &Recipe) -> Option<Vec<Work>> {
    let mut all = Vec::new();
    for step in shell::steps(&recipe.body)? {
        let calls = shell::read(&step.text, Path::new("")).ok()?;
        let own = steps::work(&calls).filter(|it| !does_nothing(it));
        all.extend(own.map(|call| Work {
            text: step.text.clone(),
            call: call.clone(),
            fate: step.fate,
        }));
    }
    Some(all)
}

fn does_nothing(call: &Call) -> bool {
    fits(
        r"^(:|sleep .*|\S+ --(version|help)|\S+ -[ec] (|0|pass|[\w.]*(exit|log|print)\([^()]*\);?))$",
        &call.line(),
    )
}

fn is_check(call: &Call) -> bool {
    let words = call.words.iter().take(4).map(|it| &*it.text).filter(|it| !it.starts_with('-'));
    let is_named = !call.only_reads()
        && call.changes().is_empty()
        && words.into_iter().any(|it| fits(CHECKING, it));
    is_named || steps::starts_runner(call) || signs::starts_checker(call)
}

/// What stays of a command when its options change.
fn job(call: &Call) -> (bool, &str) {
    let is_runner = steps::starts_runner(call);
    (is_runner, if is_runner { "" } else { call.program() })
}
