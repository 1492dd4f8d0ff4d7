//! C and C++, with CMake and CTest.

use crate::{
    base::words::quote_path,
    ecosystem::{
        Ecosystem, Folder, Language, Profile, Usual,
        report::{Evidence, Reading, Runner, Status},
    },
};

pub(super) const LANGUAGE: Language = &C;

const MANIFEST: &str = "CMakeLists.txt";

struct C;

impl Ecosystem for C {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "C",
            endings: "c h cc cpp hpp",
            manifests: MANIFEST,
            checkers: "CMakeLists.txt CTestCustom.cmake",
            outputs: "*/CMakeCache.txt */meson-info",
            leavings: "*.o *.gcda *.gcno *.gcov *.dSYM CMakeFiles CMakeCache.txt autom4te.cache",
            products: "*.a *.lo *.la *.lib *.pdb compile_commands.json cmake_install.cmake config.status",
            compiled: ".d:.c .d:.cpp Makefile:Makefile.in",
            imports: &["#include"],
            runners: &[Runner { starts: &["ctest"], read }],
            missing: &["or higher is required.  You are running version", "No CMAKE_C"],
            unbuilt: &["undefined reference to", "CMake Error"],
            ..Profile::NONE
        }
    }

    /// A Makefile that does not call CMake is a second build, and seldom has all the tests.
    fn declared(&self, folder: &Folder, name: &str) -> Option<String> {
        let is_wrapped =
            ["Makefile:cmake", "Makefile:ctest", "justfile"].iter().any(|it| folder.shows(it));
        let is_rivalled = name == "test" && folder.has("Makefile") && !is_wrapped;
        if !is_rivalled {
            return None;
        }
        self.usual(folder).filter(|it| it.dir == folder.dir).map(|it| it.command)
    }

    fn usual(&self, folder: &Folder) -> Option<Usual> {
        if !folder.has(MANIFEST) {
            return None;
        }
        let top = folder.upwards().filter(|it| it.has(MANIFEST)).last()?;
        let text = top.text(MANIFEST).to_lowercase();
        if !["enable_testing", "include(ctest", "add_test"].iter().any(|it| text.contains(it)) {
            return None;
        }
        let configured =
            top.names().into_iter().find(|it| top.has(&format!("{it}/CMakeCache.txt")));
        let build = quote_path(configured.as_deref().unwrap_or("build"));
        Some(top.usual(format!(
            "cmake -S . -B {build} && cmake --build {build} && ctest --test-dir {build} --output-on-failure"
        )))
    }
}

fn read(evidence: &Evidence) -> Option<Reading> {
    let mut reading = Reading::default();
    for (line, after) in evidence.lines() {
        // `1/2 Test #1: name ....   Passed    0.00 sec`
        let result = line
            .split_once(" Test ")
            .filter(|(count, _)| count.contains('/') && line.ends_with(" sec"));
        if let Some((name, result)) =
            result.and_then(|(_, it)| it.split_once(": ")?.1.split_once(" ."))
        {
            let status = match result.trim_start_matches(['.', ' ', '*']) {
                it if it.starts_with("Passed") => Status::Passed,
                it if it.starts_with("Skipped") || it.contains("(Disabled)") => Status::Skipped,
                _ => {
                    let mut printed = after
                        .lines()
                        .take(200)
                        .take_while(|it| !it.contains(" Start ") && !it.contains("% tests passed"));
                    Status::Failed(
                        printed
                            .find(|it| it.to_lowercase().contains("fail"))
                            .unwrap_or_default()
                            .into(),
                    )
                }
            };
            reading.count(name.to_owned(), status);
        } else if line.contains("% tests passed") || line == "No tests were found!!!" {
            reading.ends += 1;
        }
    }
    reading.is_cut_short = reading.counts.failed > 0 && evidence.starts(&["--stop-on-failure"]);
    reading.if_it_ran()
}
