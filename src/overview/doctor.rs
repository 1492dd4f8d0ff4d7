//! The doctor's checks of the install, together with those of this project.

use crate::{
    base::{Error, Result, root::Root},
    checks::suites,
    ecosystem::listing,
    edits,
    knowledge::warnings,
    plan::shelf::Shelf,
    setup::doctor::{self, Check, Health, check},
    state::{Workspace, caller::Caller, settings::Settings},
};

pub(crate) struct Examination {
    pub checks: Vec<Check>,
    /// The names of the settings that are set.
    pub settings: Vec<String>,
}

pub(crate) fn examine(root: Root) -> Result<Examination> {
    let Settings { config, faults, entries } = Settings::load(&root);
    let space = Workspace { root, config, caller: Caller::detect() };
    let mut checks = doctor::examine(&space);
    for fault in faults {
        let health = if fault.is_error() { Health::Fault } else { Health::Note };
        checks.push(check("settings", health, Error::from(fault).brief()));
    }
    for (_, error) in &Shelf::load(&space)?.broken {
        checks.push(check("plans", Health::Fault, error.brief()));
    }
    for warning in warnings::all(space.root.dir()) {
        checks.push(check("project", Health::Note, warning));
    }
    if Root::marked(space.root.dir()).is_some() {
        checks.extend(of_commands(&space)?);
    }
    Ok(Examination { checks, settings: entries.into_iter().map(|(key, ..)| key).collect() })
}

fn of_commands(space: &Workspace) -> Result<Vec<Check>> {
    let tools = edits::tools_in(space.root.dir(), &listing::own(space.root.dir())?);
    let tools =
        if tools.is_empty() { "no formatter or linter found".into() } else { tools.join(", ") };
    let mut checks = vec![check("tools", Health::Fine, tools)];
    let approved = space.approved_commands()?;
    let suites = suites::for_everything(space)?;
    for line in suites.iter().map(|suite| suite.line()) {
        checks.push(if approved.allows(&line) {
            check("checks", Health::Fine, line)
        } else {
            check("checks", Health::Note, format!("{line} (not approved yet)"))
        });
    }
    if suites.is_empty() {
        checks.push(check(
            "checks",
            Health::Note,
            "no test command found: piton config stop.test \"<command>\"",
        ));
    }
    Ok(checks)
}
