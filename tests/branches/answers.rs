//! A commit's trailer says why a finding is meant.

use super::{branched, check, checked, faults};
use crate::support::{Project, session::sums};

const TITLE: &str = "add: small numbers";

/// A branch that has skipped one test.
fn skipping() -> Project {
    let project = sums();
    let test = format!("it('{TITLE}', () => {{\n  expect(add(2, 3)).toBe(5);\n}});\n");
    project.file(".piton/config.toml", "[stop]\ntest = \"scripts/test\"\n");
    project
        .file("tests/add.test.js", test)
        .commit(&format!("Begin\n\nPiton-Answer: {TITLE}: on the base"));
    let project = branched(project);
    project.replace("tests/add.test.js", "it(", "it.skip(").commit("Skip it");
    project
}

#[test]
fn the_trailer_that_is_offered_makes_a_note() {
    let project = skipping();
    let trailer = format!("Piton-Answer: {TITLE}: <why>");
    check(&project).exits(1).says(&trailer);
    project.commit(&format!("Explain\n\n{}", trailer.replace("<why>", "see: the issue")));
    check(&project).ok().says("Note: ").says("Answered: see: the issue").never_says("✓ No");
    let log = project.piton("check --base main --format github").ok();
    log.says("::notice file=tests/add.test.js,line=1,title=Note::");
}

#[test]
fn it_may_name_the_file_and_be_spelt_loosely() {
    for trailer in [
        "Piton-Answer: tests/add.test.js: too slow",
        "piton-answer:./tests/add.test.js: too slow\r\n\r\nSigned-off-by: Test <test@example.com>",
        "Piton-Answer: `add: small numbers`: too\n  slow",
        "Piton-Answer: tests/add.test.js::add: small numbers: too slow",
    ] {
        check(skipping().commit(&format!("Explain\n\n{trailer}"))).ok().says("Answered: too slow");
    }
}

#[test]
fn it_takes_the_right_subject_and_a_reason() {
    let project = skipping();
    for answer in [
        "add: small numbers",
        "add: small numbers: <why>",
        "add: small numbers: -",
        "other: slow",
        "tests: slow",
    ] {
        project.commit(&format!("Explain\n\nPiton-Answer: {answer}"));
    }
    assert_eq!(faults(&checked(&project, 1)), ["gone"]);
}
