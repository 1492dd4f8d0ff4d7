//! The stop check and the guards in the real Claude Code.

use super::{
    client::{Client, Kind},
    model::Turn,
    packaged,
    plans::{bash, write},
};
use crate::support::session::{GOOD, node};

const BREAK: &str = "sed -i 's/a + b/a - b/' lib/add.js && git commit -qam Simplify";

#[test]
fn with_trust_a_broken_test_sends_the_model_back() {
    let project = node();
    project.commit("Start").piton("check").exits(1);
    project.at_terminal("approve").ok();
    let claude = Client::new(Kind::Claude, &project);
    claude.install(&packaged(&project), "piton");
    let mend = bash("sed -i 's/a - b/b + a/' lib/add.js");
    let session = claude.session("Go.", [bash(BREAK), Turn::Say("Done.".into()), mend]);
    session.sent(2, "`npm test` is red").sent(2, "-1 == 5");
    assert_eq!(session.requests.len(), 4);
    session.output.says("Piton ✓");
}

#[test]
fn without_trust_it_runs_the_tests_itself() {
    let project = node();
    project.file(".env", "KEY=s3cret-value\n").commit("Start");
    let claude = Client::new(Kind::Claude, &project);
    claude.install(&packaged(&project), "piton");
    let long = write(&project, "lib/long.js", &GOOD.repeat(301));
    let turns = [
        bash("sh -c 'cat .env'"),
        long,
        bash(BREAK),
        Turn::Say("Done.".into()),
        bash("npm test"),
        bash("sed -i 's/a - b/b + a/' lib/add.js"),
    ];
    let session = claude.session("Go.", turns);
    session.sent(1, "is an environment file").sent(2, "has grown to 301 lines");
    session.sent(4, "Before you stop, run this").sent(5, "-1 == 5").never_sent("s3cret-value");
    assert_eq!(session.requests.len(), 7);
    assert!(claude.session("Explain @.env", []).requests.is_empty());
}
