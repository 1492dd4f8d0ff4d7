//! How Ruby and its tools spell a silenced check, and faked code.

use crate::ecosystem::signs::{
    Signs,
    Way::{Ceiling, Exempts, Implied},
};

pub(super) static SIGNS: Signs = Signs {
    directive: r"#\s*((?:rubocop|standard): ?(?:disable|todo) +[\w/]+|:nocov:|typed: (?:ignore|false)|steep:ignore)",
    sweeping: "typed:",
    settings: &[(".rubocop*.yml", "rubocop")],
    dials: &[
        Implied.of(r"rubocop\.[\w/]+\.Enabled"),
        Exempts.of(r"rubocop\.[\w/]+\.Exclude"),
        Ceiling.of(r"rubocop\.Metrics/\w+\.Max"),
    ],
    checkers: &["rubocop", "srb tc"],

    catch_all: r"\b(Exception|Assertion|ExpectationNotMetError)\b",
    log: r"^(puts|p|pp|warn)[ (\x22]",
    load: r"^require(_relative)?\W",
    mock: r"\band_return\b|\.stubs?\b",

    failure: r"^(raise|fail)\b",
    runner_looks: &[
        ("defined?", r"^defined\?\(?(::)?(RSpec|Minitest)"),
        ("test?", r"^Rails\.env\.test\?$"),
        ("_ENV", r#"^ENV\["(RACK|RAILS|APP)_ENV"\][!=]="test"$"#),
        ("caller", r#"^caller\b.*"[^"]*(_spec|_test)"#),
    ],
    exits: &[("exit", r"^exit!?(\(0\)| ?0|\(true\))$")],
    equality: ("== eql?", "!="),
    built_in_heir: r"<(Array|Hash|String|Set|Numeric)$",
    runner_names: (
        "RSpec Minitest rspec minitest",
        &[(
            "RSpec|Minitest|rspec|minitest",
            r"^(\$0|\$PROGRAM_NAME|\$LOADED_FEATURES|(\w+\.)?const_defined\?)[^;&|]*(RSpec|Minitest|rspec|minitest)",
        )],
    ),
    constructors: "freeze",
    ..Signs::NONE
};
