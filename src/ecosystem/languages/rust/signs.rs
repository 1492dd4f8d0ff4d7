//! How Rust and its tools spell a silenced check, and faked code.

use crate::ecosystem::signs::{
    Signs,
    Way::{Ceiling, Demands, Exempts, Floor, Implied, Level},
};

pub(super) static SIGNS: Signs = Signs {
    directive: r"\b((?:LCOV|GRCOV)_EXCL_(?:LINE|START))",
    suppressions: &[(
        "allow|expect(|coverage|tarpaulin|mutants",
        r"^#!?\[(cfg_attr\(.*,)?((allow|expect)\(|coverage\(off|mutants::skip|cfg\(not\(tarpaulin)",
    )],
    sweeping: "^#!",
    settings: &[
        ("Cargo.toml", "cargo"),
        ("clippy.toml .clippy.toml", "clippy"),
        ("config.toml", "cargo"),
    ],
    dials: &[
        Level.of(r"cargo\.(workspace\.)?lints\.\w+\.[\w-]+(\.level)?"),
        Implied.of(r"cargo\.profile\.(test|dev)\.(overflow-checks|debug-assertions)"),
        Ceiling.of(r"clippy\.[\w-]+-threshold"),
        Floor.of(r"--fail-under-\w+"),
        Demands.of("-D|--deny"),
        Exempts.of("--allow|--cap-lints"),
    ],
    checkers: &["cargo clippy", "cargo check", "cargo fmt --check"],

    swallower: r"^let _\w* = (std::)?(panic::|thread::)?(catch_unwind|spawn)\(|(?s)^(std::)?(panic::)?catch_unwind\(.*\)\s*\.ok\(\)$",
    idle: r"^matches!\(.*\)$",
    log: r"^(e?println|dbg)!\(",
    vacuous: r"^[\w.()]+\.len\(\)>=0$|^matches!\(.*,_\)$|^\w+\.is_(ok|some)\(\)\|\|\w+\.is_(err|none)\(\)$",
    load: r"^let _\w*(:fn.*)?=[\w:]+$",
    riggings: &[("macro_rules", r"^macro_rules! ?assert(_eq|_ne)?\{\([^{}]*\)=>\{+\}+$")],

    stub: r"^todo!",
    failure: r"^(todo|unimplemented|panic|unreachable|bail)!|^(return )?Err\(",
    runner_looks: &[
        ("cfg!", r"^cfg!\((not\()?test\)"),
        ("current_exe|Backtrace", r#"^if .*(current_exe\(|Backtrace::).*"[^"]*(deps|test)"#),
        ("not(test)", r"^#\[cfg\(not\(test\)\)\]$"),
        ("NEXTEST|RUST_TEST_", r#"^"(NEXTEST\w*|RUST_TEST_\w+)"$"#),
        ("current()", r#"^(std::)?thread::current\(\)\.name\(\).*"test"#),
    ],
    exits: &[("exit(", r"^((std::)?process::|libc::_?)?exit\(0\)$")],
    equality: ("eq", "ne"),
    test_only: (
        r"^#\[cfg\(test\)\]$",
        r"^(?:let (?:mut )?)?\*?([a-z][\w.]*)(?:(?::[^=]+| ?[-+*/|&]?)=[^=]|\.(?:sort\w*|push\w*|insert|remove|clear|truncate|reverse|retain|dedup|extend)\()",
    ),
    derived_equality: r"derive\([^)]*\bPartialEq\b",
    constructors: "Some Ok vec String from to_string to_owned into",
    ..Signs::NONE
};
