//! Reading what real runners printed and reported.

use std::{fs, path::Path, time::SystemTime};

use piton::testing::{
    base::process::{End, without_colours},
    ecosystem::{Counts, Evidence, Files, Judged, Outcome, Reach, judge, steps},
};

use crate::support::{Project, repository};

/// `text` is a line with the exit status, and then the output.
fn judged(command: &str, text: &str, files: Option<Files>) -> Judged {
    let (status, output) = text.split_once('\n').unwrap();
    let end = End::Exited(status.trim_start_matches("exit ").parse().unwrap());
    let output = without_colours(output);
    let steps = steps::of(command, Path::new("/project"));
    judge(end, &Evidence { output: &output, steps: &steps, files }, Path::new("/project"))
}

fn failures(judged: &Judged) -> String {
    let lines = judged.failures.iter().map(|(id, failure)| format!("{id}: {}", failure.message));
    lines.collect::<Vec<_>>().join("\n")
}

/// Each sample's name says what it should count as.
#[test]
fn output_alone_gives_the_outcome() {
    let samples: Vec<_> =
        fs::read_dir(repository().join("tests/samples/runners")).unwrap().collect();
    assert!(samples.len() > 30);
    for path in samples.into_iter().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let run = judged("", &fs::read_to_string(&path).unwrap(), None);
        let wanted = match name.split(['-', '.']).nth(1).unwrap() {
            "green" if name == "go-green-quiet.txt" => {
                (Outcome::Green, Some(Counts { passed: 1, failed: 0 }))
            }
            "green" => (Outcome::Green, Some(Counts { passed: 2, failed: 0 })),
            "red" => (Outcome::Red, Some(Counts { passed: 1, failed: 1 })),
            "empty" => (Outcome::NoTests, Some(Counts::default())),
            "weak" => (Outcome::WeakRed, run.counts),
            _ => (Outcome::Broken, None),
        };
        assert_eq!((run.outcome, run.counts), wanted, "{name}");
        let failed: Vec<_> = run.failures.keys().collect();
        assert!(
            run.outcome != Outcome::Red
                || matches!(failed[..], [id] if id.to_lowercase().ends_with("two")),
            "{name}: {failed:?}"
        );
    }
}

#[test]
fn tape_names_each_test_above_its_assertions() {
    let start = "TAP version 13\n# one\nok 1 should be equal\n# two\n";
    let green = judged(
        "",
        &format!("exit 0\n{start}ok 2 should be equal\n\n1..2\n# tests 2\n# pass  2\n\n# ok\n"),
        None,
    );
    assert_eq!(
        (green.outcome, green.counts),
        (Outcome::Green, Some(Counts { passed: 2, failed: 0 }))
    );
    let failure = "not ok 2 should be equal\n  ---\n    operator: equal\n    expected: 2\n    actual:   1\n  ...\n";
    let red = judged(
        "",
        &format!("exit 1\n{start}{failure}\n1..2\n# tests 2\n# pass  1\n# fail  1\n"),
        None,
    );
    assert_eq!(failures(&red), "two › should be equal: failed (got 1, want 2)");
}

/// In each, the test `one` passed and `two` failed.
#[test]
fn each_runners_report_names_its_tests() {
    let samples = [
        ("bun", "a.test.js › sums › two: expect(received).toBe(expected)"),
        ("ctest", "two: "),
        ("gradle", "SumsTest.two: java.lang.AssertionError: expected:<2> but was:<1>"),
        ("maven", "SumsTest.two: expected:<2> but was:<1>"),
        ("minitest", "SumsTest#test_two: failed (got 1, want 2)"),
        ("mix", "test two (SumsTest): Assertion with == failed (1 != 2)"),
        ("phpunit", "SumsTest.testTwo: Failed asserting that 1 is identical to 2."),
        ("rspec", "spec/a_spec.rb › sums two: failed (got 1, want 2)"),
        ("yarn", "test/a.test.js › sums › deep › two: Error: no"),
    ];
    for (name, failure) in samples {
        let dir = repository().join("tests/samples/reports").join(name);
        let output = fs::read_to_string(dir.join("output.txt")).unwrap();
        let reports = dir.join("reports");
        let root = dir.join("project");
        let run = judged(
            "",
            &output,
            Some(Files { reports: &reports, root: &root, began: SystemTime::UNIX_EPOCH }),
        );
        assert_eq!((failures(&run).as_str(), run.reach), (failure, Reach::Whole), "{name}");
        assert!(
            name == "mix" || run.passed.iter().any(|id| id.to_lowercase().ends_with("one")),
            "{name}"
        );
        // The agent's own run has no report.
        for run in [run, judged("", &output, None)] {
            assert_eq!(
                (run.counts, run.failures.len()),
                (Some(Counts { passed: 1, failed: 1 }), 1),
                "{name}"
            );
        }
    }
}

#[test]
fn a_report_from_an_earlier_run_is_not_read() {
    let project = Project::from_repository(&["tests/samples/reports/maven/project"]);
    let began = SystemTime::now() + std::time::Duration::from_secs(1);
    let run = judged(
        "mvn test",
        "exit 0\n",
        Some(Files { reports: &project.home, root: &project.root, began }),
    );
    assert_eq!((run.outcome, run.counts), (Outcome::Green, None));
}

/// Written from these runners' documented formats.
#[test]
fn the_runners_that_were_never_run() {
    let project = Project::new();
    let trx = r#"<TestRun><Results><UnitTestResult testName="S.One" outcome="Passed"/><UnitTestResult testName="S.Two" outcome="Failed">
        <Output><ErrorInfo><Message>1 &lt; 2</Message></ErrorInfo></Output></UnitTestResult></Results></TestRun>"#;
    let dart = r#"{"type":"suite","suite":{"id":0,"path":"test/a_test.dart"}}
        {"type":"testStart","test":{"id":1,"suiteID":0,"name":"one"}}
        {"type":"testDone","testID":1,"result":"success"}
        {"type":"testStart","test":{"id":2,"suiteID":0,"name":"two"}}
        {"type":"error","testID":2,"error":"Expected: <2>\n"}
        {"type":"testDone","testID":2,"result":"failure"}
        {"type":"done"}"#;
    let xctest = "Test Suite 'All tests' started at 1\nTest Case 'S.one' passed (0.0 seconds)\na.swift:3: error: S.two : XCTAssertTrue failed\n\
                  Test Case 'S.two' failed (0.0 seconds)\nTest Suite 'All tests' failed at 1\n";
    let testing = "◇ Test run started.\n✔ Test one() passed after 0.1 seconds.\n✘ Test two() recorded an issue at a.swift:3:5: no\n\
                   ✘ Test two() failed after 0.1 seconds with 1 issue.\n✘ Test run with 2 tests failed after 0.1 seconds with 1 issue.\n";
    let cases = [
        ("a.trx", trx, "", "S.Two: 1 < 2"),
        (
            "none",
            "",
            "  Failed S.Two [1 ms]\n  Error Message:\n   no\nFailed!  - Failed:     1, Passed:     1, Skipped:     0\n",
            "S.Two: no",
        ),
        ("dart.json", dart, "", "test/a_test.dart › two: Expected: <2>"),
        (
            "none",
            "",
            "00:00 +1 -1: test/a_test.dart: two [E]\n  no\n00:00 +1 -1: Some tests failed.\n",
            "test/a_test.dart › two: no",
        ),
        ("none", "", xctest, "S.two: XCTAssertTrue failed"),
        ("none", "", testing, "two(): no"),
    ];
    for (file, report, output, failure) in cases {
        let files = Files {
            reports: &project.file(file, report).root,
            root: &project.home,
            began: SystemTime::UNIX_EPOCH,
        };
        let run = judged("", &format!("exit 1\n{output}"), Some(files));
        assert_eq!(
            (failures(&run).as_str(), run.counts, run.reach),
            (failure, Some(Counts { passed: 1, failed: 1 }), Reach::Whole)
        );
        project.remove(file);
    }
}

#[test]
fn what_only_looks_like_a_runner_turns_no_green_into_something_else() {
    let cases = [
        (
            "go test ./...",
            "=== RUN   TestA\n--- FAIL: inner (0.00s)\npanic: meant\n# fail 1\n--- PASS: TestA (0.00s)\nok  \tm\t0.1s\n",
        ),
        ("deno test", "running 2 tests from ./a_test.ts\nok | 2 passed | 0 failed\n"),
        (
            "tap",
            "TAP version 14\n# Subtest: a.js\n    ok 1 - a\n    1..1\nok 1 - a.js # time=1ms\n1..1\n",
        ),
        ("make unittest", "All good.\n"),
        ("python manage.py test", "1 passed in 0.1s\n"),
        ("python -m unittest 2> log", ""),
    ];
    for (command, output) in cases {
        assert_eq!(
            judged(command, &format!("exit 0\n{output}"), None).outcome,
            Outcome::Green,
            "{command}"
        );
    }
}

#[test]
fn a_missing_program_is_not_red_and_a_missing_function_is() {
    assert_eq!(judged("jest", "exit 1\nsh: 1: jest: not found\n", None).outcome, Outcome::Broken);
    assert_eq!(
        judged("sh t.sh", "exit 1\nt.sh: 2: double: not found\n", None).outcome,
        Outcome::Red
    );
}

#[test]
fn a_run_that_ends_early_says_so() {
    let cases = [
        "exit 0\nrunning 2 tests\ntest one ... ok\n",
        "exit 0\n1..2\nok 1 one\n",
        "exit 1\n=== RUN   TestA\n--- FAIL: TestA (0.00s)\npanic: no\nFAIL\tm\t0.1s\n",
        "exit 1\nFAILED a.py::b\n!!! stopping after 1 failures !!!\n1 failed in 0.1s\n",
        "exit 1\n2 failed in 0.1s\n",
    ];
    for text in cases {
        let run = judged("", text, None);
        assert!(run.reach == Reach::CutShort && run.outcome != Outcome::Green, "{text}");
    }
}

#[test]
fn an_old_go_gives_a_package_that_does_not_compile_no_verdict() {
    let run = judged("go test ./...", include_str!("samples/reports/go-1.19.txt"), None);
    assert_eq!(
        failures(&run),
        "m/a › TestA: \nm/a › TestA/x_y: got 1\nm/b: b/b.go:2:22: undefined: x"
    );
}
