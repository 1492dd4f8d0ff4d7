//! Elixir.

use crate::ecosystem::{
    Ecosystem, Folder, Language, Profile, Usual,
    outcome::Counts,
    report::{Evidence, Reading, Runner, number_before, numbered},
};

pub(super) const LANGUAGE: Language = &Elixir;

struct Elixir;

impl Ecosystem for Elixir {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "Elixir",
            endings: "ex exs",
            manifests: "mix.exs",
            settings: "mix.lock",
            packages: "deps/../mix.lock",
            builds: "_build/../mix.exs",
            outputs: "cover/../mix.exs",
            leavings: "*.beam .elixir_ls erl_crash.dump",
            imports: &["import ", "alias ", "use ", "require "],
            runners: &[Runner { starts: &["mix test"], read }],
            missing: &[
                "Unchecked dependencies for environment",
                "but it has declared in its mix.exs",
            ],
            unbuilt: &["== Compilation error", "UndefinedFunctionError"],
            asserted: &["Assertion with", "Expected truthy"],
            ..Profile::NONE
        }
    }

    fn usual(&self, folder: &Folder) -> Option<Usual> {
        if !folder.has("mix.exs") {
            return None;
        }
        let umbrella = folder.upwards().find(|it| it.shows("mix.exs:apps_path"));
        Some(umbrella.as_ref().unwrap_or(folder).usual("mix test"))
    }
}

fn read(evidence: &Evidence) -> Option<Reading> {
    const KINDS: [&str; 6] = ["test", "tests", "doctest", "doctests", "property", "properties"];
    let mut reading = Reading::default();
    let mut has_finished = false;
    for (line, after) in evidence.lines() {
        let is_test = |name: &&str| {
            name.ends_with(')') && KINDS.contains(&name.split(' ').next().unwrap_or(""))
        };
        if let Some(name) = numbered(line).filter(is_test) {
            // The test's place comes first.
            reading.fail(name, after.split_once('\n').unwrap_or_default().1);
        } else if has_finished && line.contains(" failure") && number_before(line, &KINDS) > 0 {
            let failed = number_before(line, &["failure", "failures", "invalid"]);
            let skipped = number_before(line, &["skipped", "excluded"]);
            reading.end(Counts::of_all(number_before(line, &KINDS), failed, skipped));
        } else if line.starts_with("There are no tests to run") {
            reading.end(Counts::default());
        }
        reading.is_cut_short |= line.starts_with("--max-failures reached");
        has_finished = line.starts_with("Finished in ") && line.contains("sync")
            || has_finished && line.is_empty();
    }
    reading.if_it_ran()
}
