//! New plans.

use std::collections::BTreeMap;

use serde_json::json;

use super::{
    INTENT_FILE, PROSE_FILE, Plan,
    fact::Fact,
    folder, home,
    id::{GateId, PlanId},
    intent::{Gate, Intent, Proof, Task, Track},
    mistakes, shelf,
};
use crate::{
    base::{
        Error, RelPath, Result, Text, fs, spelling, toml_file,
        words::{self, is_listed},
    },
    state::{Workspace, local},
};

const EXAMPLE: &str = include_str!("../../packaging/templates/plan.toml");
const SECTIONS: &str = include_str!("../../packaging/templates/PLAN.md");

pub(crate) fn new<'a>(
    space: &'a Workspace,
    id: &PlanId,
    title: Option<&str>,
    track: Track,
) -> Result<Plan<'a>> {
    let title = space.for_record(title.unwrap_or(id));
    let head = toml_file::print(&json!({ "title": title, "track": track }));
    let prose = format!("# {}\n\n{SECTIONS}", words::one_line(&title));
    create(space, id, &format!("{}  # quick | full | tdd\n\n{EXAMPLE}", head.trim_end()), &prose)
}

pub(crate) struct Quick {
    pub title: String,
    pub command: Option<String>,
    pub files: Vec<RelPath>,
    pub proof: Proof,
}

/// A plan of one task, named after its title.
pub(crate) fn quick(space: &Workspace, quick: Quick) -> Result<Plan<'_>> {
    let title = space.for_record(&quick.title);
    let id = free_name(space, &title, "quick")?;
    let gate_id: GateId = "g1".parse().map_err(Error::unusable)?;
    let gate = quick.command.map(|run| Gate {
        run,
        asks: None,
        blind: None,
        breaker: None,
        timeout: None,
    });
    let task = Task {
        id: "t1".parse().map_err(Error::unusable)?,
        title: title.clone(),
        description: None,
        files: quick.files,
        gate: gate.as_ref().map(|_| gate_id.clone()),
        after: Vec::new(),
        proof: quick.proof,
        effort: None,
        acceptance: Vec::new(),
        conditions: BTreeMap::new(),
        context: Vec::new(),
    };
    let prose = format!("# {}\n\n## Requirement\n\n{title}\n", words::one_line(&title));
    let gates = gate.map(|gate| (gate_id, gate)).into_iter().collect();
    let intent = Intent {
        title,
        track: Track::Quick,
        closes_itself: true,
        conditions: BTreeMap::new(),
        gates,
        tasks: vec![task],
        rules: Vec::new(),
    };
    create(space, &id, &toml_file::print(&json!(intent)), &prose)
}

/// A name that no plan has, from the first words of `title`.
pub(super) fn free_name(space: &Workspace, title: &str, otherwise: &str) -> Result<PlanId> {
    let words = title.to_lowercase();
    let words: Vec<_> = words
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| {
            !word.is_empty() && !is_listed("a an the and or as of to in on for with", word)
        })
        .take(3)
        .collect();
    let stem: String = if words.is_empty() {
        otherwise.into()
    } else {
        words.join("-").chars().take(50).collect()
    };
    let taken = shelf::all_ids(space)?;
    let names = (1..).map(|n| if n == 1 { stem.clone() } else { format!("{stem}-{n}") });
    let free = names.into_iter().find(|name| taken.iter().all(|id| !id.eq_ignore_ascii_case(name)));
    free.unwrap_or_default().parse().map_err(Error::unusable)
}

pub(super) fn create<'a>(
    space: &'a Workspace,
    id: &PlanId,
    intent: &str,
    prose: &str,
) -> Result<Plan<'a>> {
    mistakes::parse(&Text::new(INTENT_FILE, intent))?;
    let lock = local::open(&space.root, "new.lock")?;
    lock.lock().map_err(Error::io("lock", &space.root.piton()))?;
    if let Some(other) =
        shelf::all_ids(space)?.into_iter().find(|other| other.eq_ignore_ascii_case(id))
    {
        return Err(Error::refused(format!("there is already a plan `{other}`"))
            .help(format!("pick another name, or look at it: piton status {other}")));
    }
    // A plan of this name may have been deleted, or be on another branch.
    space.approved_commands()?.end_loans(id)?;
    for (name, text) in [(PROSE_FILE, prose), (INTENT_FILE, intent)] {
        let name = spelling::first(&folder(space, id), name)?;
        let file = space.root.writable(&format!("{}/{name}", home(id)))?;
        if !file.exists() {
            fs::write_durably(&file, text.as_bytes(), &local::path(&space.root, ""))?;
        }
    }
    let mut plan = Plan::open(space, id)?;
    plan.record(Fact::Created)?;
    shelf::focus_on(space, id)?;
    Ok(plan)
}
