//! How C# and its tools spell a silenced check, and faked code.

use crate::ecosystem::signs::{
    Signs,
    Way::{Exempts, Floor, Strict},
};

pub(super) static SIGNS: Signs = Signs {
    directive: r"(ReSharper disable(?: once)? \w+)",
    suppressions: &[
        ("#pragma|#nullable", r"^#(pragma warning|nullable) disable"),
        (
            "SuppressMessage|ExcludeFromCodeCoverage",
            r"^\[[\w.:]*(SuppressMessage|ExcludeFromCodeCoverage)",
        ),
    ],
    settings: &[("*.csproj Directory.Build.props", "msbuild")],
    dials: &[
        Strict.of(r"msbuild\..*\.(TreatWarningsAsErrors|Nullable|EnforceCodeStyleInBuild)"),
        Exempts.of(r"msbuild\..*\.(NoWarn|WarningsNotAsErrors)"),
        Floor.of(r"msbuild\..*\.Threshold"),
    ],

    catch_all: r"^catch\s*(\{|$)|[ (.](Exception|XunitException|AssertionException|AssertFailedException)\b",
    log: r"^(Console|Debug|_?output)\.Write\w*\(",
    mock: r"\.Returns\(",

    runner_looks: &[(
        "xunit|nunit|testhost",
        r#"(?i)^[\w.()]+\.(StartsWith|Contains)\("(xunit|nunit|testhost)"#,
    )],
    exits: &[("Exit(", r"^(System\.)?Environment\.Exit\(0\)$")],
    equality: ("Equals", ""),
    constructors: "new int",
    ..Signs::NONE
};
