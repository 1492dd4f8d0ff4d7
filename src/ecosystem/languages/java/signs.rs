//! How Java and its tools spell a silenced check, and faked code.

use crate::ecosystem::signs::{
    Signs,
    Way::{Floor, Implied, Lax, Mute, Strict},
};

pub(super) static SIGNS: Signs = Signs {
    directive: r"\b(NOSONAR|NOPMD|CHECKSTYLE[:.]OFF)",
    suppressions: &[("@Suppress", r"^@Suppress(FB)?Warnings\(")],
    settings: &[("pom.xml", "maven")],
    dials: &[
        Mute.of(r"maven\..*\.(testFailureIgnore|maven\.test\.failure\.ignore)"),
        Lax.of(r"maven\..*\.(skipTests|(test|checkstyle|jacoco|spotbugs|pmd)\.skip)"),
        Implied.of(r"maven\..*\.(failOnViolation|failsOnError|haltOnFailure)"),
        Strict.of(r"maven\..*\.failOnWarning"),
        Floor.of(r"maven\..*\.limit\.minimum"),
    ],

    catch_all: r"\b(Throwable|AssertionError|AssertionFailedError|Error)\b",
    idle: r"^assertThat\(([^()]|\(([^()]|\([^()]*\))*\))*\)$",
    log: r"^(System\.(out|err)\.print\w*|\w+\.printStackTrace|log(ger)?\.\w+)\(",
    set_up: "contextLoads",
    mock: r"\b(thenReturn|willReturn)\(",

    runner_looks: &[(
        "junit|surefire",
        r#"^(Class\.forName|System\.getProperty|[\w.()]+\.(startsWith|contains))\("(org\.)?(junit|surefire)"#,
    )],
    exits: &[("exit(|halt(", r"^(System\.exit|Runtime\.getRuntime\(\)\.(halt|exit))\(0\)$")],
    equality: ("equals", ""),
    derived_equality: r"@(Data|Value|EqualsAndHashCode)([^(]|$)",
    constructors: "new int List Arrays Optional of asList",
    ..Signs::NONE
};
