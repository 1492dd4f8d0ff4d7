//! Java, Kotlin and Scala, with Maven and Gradle.

mod grammar;
mod probes;
mod signs;

use std::path::Path;

use crate::ecosystem::{
    Ecosystem, Folder, Language, Profile, Usual, junit,
    launch::Launch,
    outcome::Counts,
    probing::Probing,
    report::{Evidence, Reading, Runner, number_after, number_before},
    signs::Signs,
    syntax::Grammar,
};

pub(super) const LANGUAGE: Language = &Java;

const GRADLE_BUILDS: &str = "build.gradle build.gradle.kts";
const GRADLE_SETTINGS: &str = "settings.gradle settings.gradle.kts";

struct Java;

impl Ecosystem for Java {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "Java",
            endings: "java kt scala",
            manifests: "pom.xml build.gradle build.gradle.kts",
            checkers: "pom.xml build.gradle build.gradle.kts testng.xml",
            settings: GRADLE_SETTINGS,
            builds: "target/maven-status",
            caches: ".gradle",
            leavings: "*.class .kotlin",
            products: "*.jar *.war",
            stores: ".m2/repository",
            imports: &["import "],
            homes: "GRADLE_USER_HOME=.gradle .m2/wrapper .m2/settings.xml .m2/toolchains.xml",
            runners: &[
                Runner {
                    starts: &["mvn test", "mvnw test", "mvn verify", "mvnw verify"],
                    read: maven,
                },
                Runner { starts: &["gradle test", "gradlew test"], read: gradle },
            ],
            missing: &[
                "invalid target release",
                "not supported\n[INFO] 1 error",
                "or one of its dependencies could not be resolved",
                "JAVA_HOME is not",
            ],
            unbuilt: &["COMPILATION ERROR", "Compilation failed"],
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

    /// Java takes both from the system, and not from the usual variables.
    fn confine(&self, launch: &mut Launch, home: &Path) {
        let temporary = launch.get("TMPDIR").unwrap_or_default();
        let options = format!(
            "\"-Duser.home={}\" \"-Djava.io.tmpdir={}\"",
            home.display(),
            temporary.display()
        );
        launch.append("JAVA_TOOL_OPTIONS", &options);
    }

    /// A build's top runs the modules that depend on the changed one too.
    fn usual(&self, folder: &Folder) -> Option<Usual> {
        let (top, program) = if folder.has("pom.xml") {
            (folder.upwards().filter(|it| it.shows("pom.xml:<module>")).last(), "mvn")
        } else {
            folder.first_of(GRADLE_BUILDS).or_else(|| folder.first_of(GRADLE_SETTINGS))?;
            (folder.upwards().find(|it| it.first_of(GRADLE_SETTINGS).is_some()), "gradle")
        };
        let top = top.unwrap_or_else(|| folder.clone());
        let wrapper = format!("./{program}w");
        let program = if top.has(&wrapper) { &wrapper } else { program };
        Some(top.usual(format!("{program} test")))
    }

    fn ask_for_reports(&self, launch: &mut Launch, _: &Path) {
        for program in ["mvn test", "mvnw test"] {
            launch.add_option(program, "--fail-at-end");
        }
        for program in ["gradle test", "gradlew test"] {
            launch.add_option(program, "--continue");
        }
    }
}

fn maven(evidence: &Evidence) -> Option<Reading> {
    if !evidence.output.contains("Tests run: ") && !evidence.starts(&["mvn", "mvnw"]) {
        return None;
    }
    let printed = || {
        let mut reading = Reading::default();
        for (line, after) in evidence.lines() {
            let text = line.split_once("] ").map_or(line, |it| it.1);
            if text.starts_with("Tests run: ") && !text.contains("Time elapsed") {
                let all = number_after(text, &["run"]);
                let failed = number_after(text, &["Failures", "Errors"]);
                let skipped = number_after(text, &["Skipped"]);
                reading.end(Counts::of_all(all, failed, skipped));
            } else if text.contains("<<< ") && !text.starts_with("Tests run: ") {
                reading.fail(text.split(' ').next().unwrap_or(text), after);
            }
        }
        reading.if_it_ran()
    };
    let mut reading =
        junit::read(&evidence.reports_in_project("surefire-reports", ".xml")).or_else(printed)?;
    reading.is_cut_short |= evidence.lines().any(|(line, _)| line.ends_with(". SKIPPED"))
        || evidence.output.contains("The forked VM terminated");
    Some(reading)
}

fn gradle(evidence: &Evidence) -> Option<Reading> {
    if !evidence.output.contains("actionable task") && !evidence.starts(&["gradle", "gradlew"]) {
        return None;
    }
    junit::read(&evidence.reports_in_project("test-results", ".xml")).or_else(|| {
        let mut reading = Reading::default();
        for (line, after) in evidence.lines() {
            if let Some(test) = line.strip_suffix(" FAILED").filter(|it| it.contains(" > ")) {
                reading.fail(test.replace(" > ", "."), after);
            } else if line.contains(" completed, ") {
                let all = number_before(line, &["test", "tests"]);
                let failed = number_before(line, &["failed"]);
                let skipped = number_before(line, &["skipped"]);
                reading.end(Counts::of_all(all, failed, skipped));
            }
        }
        reading.if_it_ran()
    })
}
