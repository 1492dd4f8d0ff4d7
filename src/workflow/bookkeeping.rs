//! Which of Piton's own commands need no permission prompt. In any doubt, the host decides.

use std::path::Path;

use crate::{
    base::{fs, log, shell, words::is_listed},
    host::{self, Event, Permissions},
    plan::{Plan, intent::Gate},
    setup::path,
    state::{Workspace, config::Approvals},
};

pub(crate) fn needs_no_prompt(event: &Event, space: &Workspace, script: &str) -> bool {
    // A session that Piton starts gets only the permissions that the user gave its engine.
    let may_write = match event.permissions {
        _ if host::in_engine_session() => return false,
        Permissions::Usual => true,
        Permissions::Planning => false,
        Permissions::NotOurs => return false,
    };
    let Some(words) = shell::plain_call(script) else { return false };
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let Some((_, args)) = words.split_first().filter(|(program, _)| is_ours(program)) else {
        return false;
    };
    match args {
        ["status" | "next" | "brief" | "search" | "review" | "guide" | "context", ..]
        | ["plan" | "queue", "list", ..]
        | ["task", "ready" | "check", ..] => true,
        _ if !may_write => false,
        ["log" | "learn" | "decide", ..]
        | ["plan", "new" | "propose" | "confirm", ..]
        | ["queue", "add", ..] => true,
        ["plan", "import", rest @ ..] => imports_from_inside(event, space, rest),
        _ => runs_only_approved(space, args).unwrap_or(false),
    }
}

fn is_ours(program: &str) -> bool {
    program == "piton" || path::program().is_ok_and(|ours| ours == Path::new(program))
}

fn imports_from_inside(event: &Event, space: &Workspace, args: &[&str]) -> bool {
    let file = match args {
        [file] | [file, "--name", _] | ["--name", _, file] => file,
        [file, name] | [name, file] if name.starts_with("--name=") => file,
        _ => return false,
    };
    let Ok(file) = fs::resolve(&event.cwd.join(file)) else { return false };
    let is_markdown =
        file.extension().is_some_and(|it| is_listed("md markdown", &it.to_string_lossy()));
    let in_plans =
        || fs::resolve(&event.host.home().join("plans")).is_ok_and(|it| file.starts_with(it));
    is_markdown && (file.starts_with(space.root.dir()) || in_plans())
}

/// `None` for any other command, and for one that names what is not there.
fn runs_only_approved(space: &Workspace, args: &[&str]) -> Option<bool> {
    let [
        noun @ ("task" | "gate" | "plan"),
        verb @ ("start" | "done" | "run" | "close"),
        id,
        rest @ ..,
    ] = args
    else {
        return None;
    };
    // With approvals off Piton runs anything, and the user has approved none of it.
    if space.config.approvals != Approvals::On {
        return None;
    }
    let plan = log::ok("open the plan", Plan::open(space, &id.parse().ok()?))?;
    let intent = &plan.intent;
    let all_gates = || intent.gates.values().flat_map(Gate::commands);
    let task = |id: &str| plan.task(&id.parse().ok()?).ok();
    let commands: Vec<&str> = match (*noun, *verb, rest) {
        ("plan", "close", _) | ("gate", "run", ["--all"]) => all_gates().collect(),
        ("gate", "run", [gate]) => vec![&plan.gate(&gate.parse().ok()?).ok()?.run],
        ("task", "start", [id]) => task(id)?.commands().collect(),
        // It goes on to start the next task, or to close the plan.
        ("task", "done", [id, ..]) => {
            let own = intent.gate_of(task(id)?).into_iter().flat_map(|(_, gate)| gate.commands());
            let open = intent.tasks.iter().filter(|it| plan.progress(&it.id).is_open());
            let mut commands: Vec<_> = own.chain(open.flat_map(|it| it.commands())).collect();
            if intent.closes_itself {
                commands.extend(all_gates());
            }
            commands
        }
        _ => return None,
    };
    let approved = log::ok("read the approvals", plan.approved_commands())?;
    Some(commands.into_iter().all(|command| approved.allows(command)))
}
