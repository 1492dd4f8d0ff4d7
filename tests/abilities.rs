//! The README's table of hosts, and the tests in real clients that stand behind each "seen".

use std::fs;

use piton::testing::{
    base::{Block, markdown},
    host::{Ability, Host, Known},
};

use crate::support::{assert_generated, repository};

/// The tests that see an ability: a file under tests/real/hosts/, how their names start, and a text
/// that they look for.
fn witness(ability: Ability, host: Host) -> (&'static str, &'static str, &'static str) {
    let scenario = |sign| ("everywhere", "the_scenario_on_", sign);
    match ability {
        Ability::Brief => scenario("Piton plan double"),
        Ability::Guards => scenario("is an environment file"),
        Ability::Checkpoints => scenario("Restored photos"),
        Ability::Masking => scenario("API_KEY={MARK}"),
        Ability::Asking => ("status", "the_status_line_", "this would destroy"),
        Ability::Edits => scenario("Piton formatted"),
        Ability::StopCheck => scenario("assert -1 == 5"),
        Ability::OwnRuns => ("stop", "without_approval_each_host_", "your last run of"),
        // Its approval counts only at a terminal.
        Ability::Approval if host == Host::Claude => {
            ("plans", "from_proposal_", "recorded the user's approval")
        }
        Ability::Approval => scenario("recorded the user's approval"),
        Ability::Skills => scenario("when something fails"),
        Ability::Agents if [Host::Copilot, Host::Qwen].contains(&host) => {
            ("everywhere", "a_verifier_gets_", "verifier failed")
        }
        Ability::Agents => ("agents", "a_verifiers_verdict_", "verifier passed"),
        Ability::StatusLine => ("status", "the_status_line_", "piton: MCP down"),
    }
}

/// Whether `source` has a test whose name starts so, which runs, and which starts the host's client.
fn runs_on(source: &str, start: &str, host: Host) -> bool {
    source.split("\n\n#[test]\n").skip(1).any(|test| {
        let body = test.split("\n}\n").next().unwrap_or_default();
        let mut code = body.lines().filter(|line| !line.trim().starts_with("//"));
        body.starts_with(&format!("fn {start}"))
            && code.any(|it| it.contains(&format!("Kind::{host:?}")))
    })
}

#[test]
fn a_test_that_is_ignored_or_for_another_host_is_no_witness() {
    let test =
        |head: &str, kind: &str| format!("\n\n{head}\nfn sees_it() {{\n    go({kind});\n}}\n");
    assert!(runs_on(&test("#[test]", "Kind::Codex"), "sees_", Host::Codex));
    assert!(!runs_on(&test("#[test]", "Kind::Gemini"), "sees_", Host::Codex));
    assert!(!runs_on(&test("#[test]\n#[ignore]", "Kind::Codex"), "sees_", Host::Codex));
    assert!(!runs_on(&test("#[ignore]\n#[test]", "Kind::Codex"), "sees_", Host::Codex));
}

#[test]
fn each_seen_has_a_test_in_the_real_client() {
    let read = |name: &str| {
        fs::read_to_string(repository().join(format!("tests/real/hosts/{name}.rs"))).unwrap()
    };
    for &host in Host::ALL {
        for ability in Ability::ALL.into_iter().filter(|it| matches!(it.on(host), Known::Seen(_))) {
            let (file, start, sign) = witness(ability, host);
            let source = read(file);
            assert!(
                read("mod").contains(&format!("mod {file};")) && source.contains(sign),
                "{file}.rs: no {sign}"
            );
            assert!(
                runs_on(&source, start, host),
                "{ability:?} is called seen on {host:?}, but no {start}… in {file}.rs runs there"
            );
        }
    }
}

#[test]
fn the_readmes_table_of_hosts_is_their_profiles() {
    let seen = |host: &Host| {
        Ability::ALL.iter().filter(|it| matches!(it.on(*host), Known::Seen(_))).count()
    };
    let mut hosts = Host::ALL.to_vec();
    hosts.sort_by_key(|host| std::cmp::Reverse(seen(host)));
    let row = |head: &str, cell: &dyn Fn(Host) -> String| -> Vec<String> {
        [head.to_owned()].into_iter().chain(hosts.iter().map(|host| cell(*host))).collect()
    };
    let mut rows = vec![row("", &|host| host.profile().title.to_owned())];
    rows.extend(Ability::ALL.map(|it| row(it.label(), &|host| it.on(host).to_string())));
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    let wanted = Block::named("hosts").put("README.md", &readme, &markdown::table(&rows)).unwrap();
    assert_generated("README.md", &wanted);
}
