//! How Go and its tools spell a silenced check, and faked code.

use crate::ecosystem::signs::{
    Signs,
    Way::{Demands, Exempts, Implied},
};

pub(super) static SIGNS: Signs = Signs {
    directive: r"^[/*\s]*(nolint(?::[\w,-]+)?|lint:(?:file-)?ignore \w+|#nosec|revive:disable\S*|coverage-ignore)",
    sweeping: "file-ignore",
    settings: &[(".golangci.*", "golangci")],
    dials: &[
        Exempts.of(r"golangci\.(linters\.(disable|exclusions\.(paths|rules\.linters))|issues\.exclude(-dirs|-files|-rules\.linters)?|run\.skip-(dirs|files))"),
        Demands.of(r"golangci\.linters\.enable"),
        Implied.of(r"golangci\.run\.(tests|issues-exit-code)|--issues-exit-code"),
    ],
    checkers: &["go vet", "golangci-lint run", "staticcheck", "gotestsum"],

    log: r"^(\w+\.Logf?|(fmt|log)\.Print\w*)\(",
    vacuous: r"^len\([^()]*\)>=0$|^!\(len\([^()]*\)<0\)$",
    load: r"^(var )?_=[\w.]+$",
    excuses: &[("recover()", r"^defer func\(\)\{((_=)?recover\(\)|if \w+:=recover\(\);\w+!=nil\{(\w+\.Logf?\([^{}]*\))?\})\}\(\)$")],

    failure: r"^panic\(|^return .*(errors\.New|fmt\.Errorf)\(",
    runner_looks: &[
        ("Testing()", r"^testing\.Testing\(\)$"),
        ("Lookup(", r#"^flag\.Lookup\("test\."#),
        (".test|-test.", r#"^strings\.\w+\(.*(os\.Args|[eE]xe|arg).*,"(\.test(\.exe)?|-test\.\w*)"\)$"#),
        ("Stack()", r#"^(strings|bytes)\.Contains\(.*Stack\(\).*"(testing\.|_test\.go|Test)"#),
        ("_test.go", r#"^if .*runtime\.Caller.*"_test\.go""#),
    ],
    exits: &[("Exit(", r"^(os|syscall)\.Exit\(0\)$")],
    equality: ("Equal Equals", ""),
    constructors: "int int64 uint float64 string byte rune map",
    ..Signs::NONE
};
