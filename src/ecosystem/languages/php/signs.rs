//! How PHP and its tools spell a silenced check, and faked code.

use crate::ecosystem::signs::{
    Signs,
    Way::{Ceiling, Floor, Strict},
};

pub(super) static SIGNS: Signs = Signs {
    directive: r"(@phpstan-ignore\S*|@psalm-suppress \w+|phpcs:(?:ignore|disable)\w*|@codeCoverageIgnore(?:Start)?\b)",
    sweeping: "ignoreFile",
    settings: &[
        ("phpunit.xml*", ""),
        ("psalm.xml*", ""),
        ("phpstan*.neon phpstan*.dist", "phpstan"),
    ],
    dials: &[
        Strict.of(r"phpunit\.(failOn|beStrictAbout)\w+"),
        Ceiling.of(r"psalm\.errorLevel"),
        Floor.of(r"phpstan\.parameters\.level"),
    ],
    checkers: &["phpstan", "psalm", "phpcs"],

    catch_all: r"[ (\\|](Throwable|Exception|AssertionFailedError|ExpectationFailedException)\b",
    log: r"^(echo|print|var_dump|error_log)\b",
    exists: r"^(class|method|function)_exists\(",
    mock: r"\bwillReturn\(",

    runner_looks: &[(
        "PHPUNIT|PHPUnit|runningUnitTests",
        r#"^(defined|class_exists)\("\\*(PHPUNIT_|PHPUnit)|->runningUnitTests\(\)$"#,
    )],
    exits: &[("exit|die", r"^(exit|die)\(0\)$")],
    equality: ("equals", ""),
    constructors: "array",
    ..Signs::NONE
};
