//! Piton's own readers, given their real input with pieces cut out, repeated and mixed in.
//!
//! The seed is fixed. `PROPTEST_CASES=200000 cargo test readers` searches for longer.

use std::{path::Path, time::Duration};

use piton::testing::{
    base::{
        Text,
        frontmatter::{self, Document},
        process::{End, Finished},
        redact, shell,
    },
    checks::Run,
    ecosystem::{Evidence, Outcome, Source},
    host::{Event, Host},
    plan::{Fact, State},
    state::{Contents, Event as Stored, Folded, Stamp},
};
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use crate::support::{Project, repository};

const PIECES: [&str; 34] = [
    "\n",
    "\r\n",
    "\r",
    "\u{feff}",
    "é",
    "𝔁",
    "\0",
    "\x1b[",
    "---\n",
    ": ",
    "\"",
    "'",
    "\\",
    "[",
    "{",
    "(",
    ")",
    "|",
    "#",
    " ",
    "\t",
    "-",
    "&a ",
    "*a",
    "$(",
    "`",
    "<<E\n",
    "${",
    "~",
    "18446744073709551615",
    "4294967296",
    "-1",
    "null",
    "*** ",
];

fn mangled(seeds: Vec<String>) -> impl Strategy<Value = String> {
    let edits =
        prop::collection::vec((any::<Index>(), 0..12_usize, select(&PIECES[..]), 0..3_usize), 0..8);
    (select(seeds), edits).prop_map(|(mut text, edits)| {
        for (at, length, piece, times) in edits {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            text.replace_range(
                start..text.floor_char_boundary(start + length / 2),
                &piece.repeat(times),
            );
        }
        text
    })
}

/// The text of every file under `dir` whose path holds `part`.
fn samples(dir: &str, part: &str) -> Vec<String> {
    let files = ignore::WalkBuilder::new(repository().join(dir))
        .hidden(false)
        .build()
        .map(|entry| entry.unwrap().into_path());
    files
        .filter(|path| path.is_file() && piton::testing::base::fs::slashed(path).contains(part))
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect()
}

/// A sample with one of its values replaced.
fn altered(seeds: Vec<String>) -> impl Strategy<Value = Value> {
    fn leaves<'v>(value: &'v mut Value, all: &mut Vec<&'v mut Value>) {
        match value {
            Value::Object(members) => members.values_mut().for_each(|it| leaves(it, all)),
            Value::Array(items) => items.iter_mut().for_each(|it| leaves(it, all)),
            leaf => all.push(leaf),
        }
    }
    let odd = select(vec![
        json!(null),
        json!(u64::MAX),
        json!(-1),
        json!(""),
        json!("../é\0"),
        json!([]),
        json!({}),
        json!(true),
    ]);
    (select(seeds), any::<Index>(), odd).prop_map(|(text, at, odd)| {
        let (mut value, mut all) = (serde_json::from_str(&text).unwrap(), Vec::new());
        leaves(&mut value, &mut all);
        **at.get_mut(&mut all) = odd;
        value
    })
}

fn texts(seeds: &[&str]) -> Vec<String> {
    seeds.iter().map(|it| (*it).to_owned()).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn frontmatter_that_is_read_is_written_back_the_same(text in mangled(samples("plugin-src", ".md").iter().map(|it| it.chars().take(200).collect()).collect())) {
        if let Ok(document) = Document::parse(Text::new("a.md", &text), &["name", "tools"]) && !document.fields.is_empty() {
            document.fields.keys().for_each(|key| _ = document.locate(key));
            let again = Document::parse(Text::new("a.md", &frontmatter::compose(&document.fields, "Body\n")), &[]).unwrap();
            prop_assert_eq!(again.fields, document.fields);
        }
    }

    #[test]
    fn a_patch_never_hides_a_file(text in mangled(texts(&["*** Begin Patch\n*** Update File: a.txt\n*** Move to: b.txt\n@@\n-a\n+b\n"]))) {
        let payload = json!({ "tool_name": "apply_patch", "tool_input": { "command": format!("{text}\n*** Add File: .env\n+A=1\n") } });
        let event = Event::decode(Host::Codex, "PreToolUse", &payload);
        prop_assert!(format!("{event:?}").contains("\".env\""), "{:?}", event);
    }

    #[test]
    fn a_payload_gives_a_safe_session_name(payload in altered(samples("tests/samples/payloads", ".json"))) {
        for host in <Host as clap::ValueEnum>::value_variants() {
            let event = Event::decode(*host, Event::name_in(&payload).unwrap_or_default(), &payload);
            prop_assert!(event.is_none_or(|it| !it.session.to_string().contains(['/', '.'])));
        }
    }

    #[test]
    fn output_with_a_failing_status_is_never_green(output in mangled(texts(&[
        "test a ... FAILED\ntest result: FAILED. 1 passed; 2 failed; 0 ignored\n",
        "FAILED a.py::b - x\n=== 1 failed, 2 passed in 0.1s ===\nRan 3 tests in 0.1s\n\nFAILED (failures=1)\n",
        "--- FAIL: TestA (0.00s)\nFAIL\tpkg\t0.1s\nPASS\nok  \tpkg\t0.1s\n",
        "not ok 1 - a\n# tests 2\n# pass 1\n# fail 1\n✖ a (1ms)\nTests:       1 failed, 1 passed, 2 total\n      Tests  1 failed | 1 passed (2)\n",
        "  1) a\n  1 passing (1ms)\n  1 failing\n  1) é\n    b:\nbun test v1\n(fail) a [1ms]\n00:01 +1 -1: a [E]\nFailure: test_a(A): é\n",
        "Test Case 'A.b' failed (1 s)\n✘ Test a() failed after 1 s\n1/2 Test #1: a ...***Failed 0.0 sec\n   FAIL [ 0.1s] (1/2) a b\n",
    ]))) {
        let finished = Finished { end: End::Exited(1), output, took: Duration::ZERO };
        let run = Run::of(&finished, &Evidence { output: &finished.output, steps: &[], files: None }, Path::new("/p"));
        prop_assert_ne!(run.outcome(), Outcome::Green);
        prop_assert!(!run.account(|_| true).contains('\x1b'));
        prop_assert!(!run.outcome().is_red() || !run.tests.failures.is_empty());
    }

    #[test]
    fn any_event_folds_or_counts_as_damaged(raw in altered(samples("tests/samples/format-1", "journal/")), text in mangled(samples("tests/samples/format-1", "journal/"))) {
        prop_assert!(Stored::<Fact>::from_file("000001-0.json", text.as_bytes()).is_err());
        if let Ok(event) = Stored::<Fact>::from_value(&Stamp::of(&raw).to_string(), raw) {
            let n = event.n;
            prop_assert_eq!(Folded::<State>::of(Contents { events: vec![event], damaged: Vec::new() }).counter, n);
        }
    }

    #[test]
    fn a_command_before_any_text_is_still_seen(text in mangled(texts(&[
        "for f in a b; do sudo rm -rf \"$f\" | xargs -I {} sh -c 'cat {}'; done",
        "cd x && git -C .. push origin +main <<E\n$(ls)\nE\nfind . -name a -exec env -C b cp {} c \\;",
    ]))) {
        let calls = shell::read(&format!("cat .env\n{text}"), Path::new("/nowhere"));
        let calls = calls.unwrap();
        prop_assert!(calls.iter().flat_map(shell::Call::changes).all(|(path, _)| path.has_root()));
        prop_assert_eq!(calls[0].line(), "cat .env");
    }

    #[test]
    fn a_cmdlet_before_any_text_is_still_seen(text in mangled(texts(&[
        "foreach ($f in 'a', \"b$x\") { rm -Path:$f\\c, `\n d -r 2>&1 >> $null }; [IO.File]::Delete(\"$(pwd)\")",
        "$p = @{ Path = 'a' }; gci @p | ? { $_.Name -like '*.é' } | % { cmd /c del $_ }\n@'\na\n'@ | iex",
    ]))) {
        let calls = shell::read_powershell(&format!("gc .env\n{text}"), Path::new("/nowhere")).unwrap();
        prop_assert!(calls.iter().flat_map(shell::Call::changes).all(|(path, _)| path.has_root()));
        prop_assert_eq!(calls[0].line(), "cat .env");
    }

    #[test]
    fn test_files_and_redaction(text in mangled(texts(&[crate::support::session::TEST, "#[test]\nfn a() { assert_eq!(1, 2) }\n", "password=hunter22 Bearer abcdefgh12345678 a://b:c@d"]))) {
        for ending in ["py", "js", "tsx", "rs", "go", "java", "rb", "php", "cs"] {
            let source = Source::parse(&format!("a_test.{ending}"), text.as_bytes()).unwrap();
            let spans = source.outline.items.iter().map(|it| &it.span).chain(source.outline.tests.iter().map(|it| &it.span));
            prop_assert!(spans.into_iter().all(|it| text.get(it.clone()).is_some() && source.tokens(it).len() <= 2 * text.len()));
        }
        prop_assert!(!redact::secrets(&format!("{text}\ntoken=a1b2c3d4e5\n")).contains("a1b2c3d4e5"), "{:?}", text);
    }
}

#[test]
fn a_file_that_is_endless_huge_deep_or_secret_is_refused_at_once() {
    let project = Project::new();
    project.file(".env", "KEY=s3cret\n");
    for (target, why) in [
        #[cfg(unix)]
        ("/dev/zero", "not a plain file"),
        ("../.env", "a secret"),
    ] {
        project
            .link(".piton/config.toml", target)
            .piton("next")
            .exits(2)
            .says(why)
            .never_says("s3cret");
        project.hook("claude", &crate::support::payload::bash("cat .env")).says("deny");
        project.remove(".piton");
    }
    project
        .file(".piton/plans/p/plan.toml", "#".repeat(33 << 20))
        .piton("status p")
        .exits(2)
        .says("over 32 MB");
    project
        .file(".piton/plans/p/plan.toml", format!("title = {}", "[".repeat(100_000)))
        .piton("status p")
        .exits(2)
        .says("plan.toml");
    let glob = "{".repeat(50_000) + &"}".repeat(50_000);
    let plan = format!("title = 'T'\n[[rules]]\npaths = ['{glob}']\ntext = 'A rule.'");
    project
        .file(".piton/plans/p/plan.toml", plan)
        .piton("status p")
        .exits(2)
        .says("a glob may have");
}
