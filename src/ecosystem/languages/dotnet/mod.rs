//! C# and F#.

mod grammar;
mod probes;
mod signs;

use std::path::Path;

use crate::{
    base::words::quote_path,
    ecosystem::{
        Ecosystem, Folder, Language, Profile, Usual, junit,
        launch::Launch,
        outcome::Counts,
        probing::Probing,
        report::{Evidence, Reading, Runner, number_after},
        signs::Signs,
        syntax::Grammar,
    },
};

pub(super) const LANGUAGE: Language = &Dotnet;

struct Dotnet;

impl Ecosystem for Dotnet {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: ".NET",
            endings: "cs fs",
            manifests: "*.sln *.slnx *.csproj *.fsproj",
            checkers: "*.runsettings xunit.runner.json",
            builds: "obj/project.assets.json",
            outputs: "bin/Debug bin/Release TestResults",
            leavings: ".vs",
            products: "*.nupkg *.snupkg",
            stores: ".nuget/packages",
            homes: "NUGET_PACKAGES=.nuget/packages .dotnet .nuget/NuGet/NuGet.Config",
            imports: &["open "],
            runners: &[Runner { starts: &["dotnet test"], read }],
            missing: &["error NETSDK1045", "A compatible .NET SDK was not found"],
            unbuilt: &["error CS", "error FS"],
            ..Profile::NONE
        }
    }

    fn signs(&self) -> &'static Signs {
        &signs::SIGNS
    }

    fn grammar(&self) -> Option<&'static Grammar> {
        Some(&grammar::GRAMMAR)
    }

    fn probing(&self) -> Option<&'static dyn Probing> {
        Some(&probes::Probes)
    }

    /// A solution runs the projects that depend on the changed one too.
    fn usual(&self, folder: &Folder) -> Option<Usual> {
        let with = |folder: &Folder, endings: [&str; 2]| {
            folder.names().into_iter().find(|name| endings.iter().any(|it| name.ends_with(it)))
        };
        let project = with(folder, [".csproj", ".fsproj"]);
        let mut above = folder.upwards().take(if project.is_some() { usize::MAX } else { 1 });
        match above.find_map(|it| Some((with(&it, [".sln", ".slnx"])?, it))) {
            Some((solution, top)) => {
                Some(top.usual(format!("dotnet test {}", quote_path(&solution))))
            }
            None => folder.text(&project?).contains("Test").then(|| folder.usual("dotnet test")),
        }
    }

    /// MSBuild takes variables as properties.
    fn ask_for_reports(&self, launch: &mut Launch, reports: &Path) {
        if launch.step(&["dotnet test"]).is_some() {
            launch.set("VSTestLogger", "trx");
            launch.set("VSTestResultsDirectory", reports);
        }
    }
}

fn read(evidence: &Evidence) -> Option<Reading> {
    junit::read(&evidence.reports("", ".trx")).or_else(|| {
        let mut reading = Reading::default();
        for (line, after) in evidence.lines() {
            if let Some((name, _)) =
                line.strip_prefix("  Failed ").and_then(|it| it.rsplit_once(" ["))
            {
                reading.fail(name, after.trim_start().trim_start_matches("Error Message:"));
            } else if line.contains("!  - Failed:") {
                reading.end(Counts {
                    passed: number_after(line, &["Passed"]),
                    failed: number_after(line, &["Failed"]),
                });
            }
        }
        reading.if_it_ran()
    })
}
