//! The map, context packages and alignment.

use crate::{
    support::session::TEST,
    support::{Project, payload::start},
};

fn shop() -> Project {
    let project = Project::new();
    project
        .file("package.json", r#"{"dependencies":{"pg":"8"}}"#)
        .file("lib/invoice.js", "exports.total = () => 1; // tax\n");
    project
        .file("lib/cart.js", "require('./invoice');\n")
        .file("lib/login.js", "1\n")
        .file("web/page.js", "1\n");
    project.file("test/invoice.test.js", TEST).file(".env", "invoice=s3cret");
    project.file("docs/adr/0001-money.md", "# Money\r\n\r\n## Context\r\nWe tried Floats.\r\n\r\n## Decision\r\n`lib/invoice.js` counts in cents.\r\n");
    project.file(
        "docs/adr/0002-old.md",
        "# Old\n\nStatus: superseded\n\n`lib/invoice.js` counts in euros.\n",
    );
    project
}

#[test]
fn the_map_keeps_annotations_and_says_what_is_out_of_date() {
    let project = shop();
    project.piton("map").ok().says("Say what these are for: ./, docs/, lib/, test/, web/");
    let annotated = project
        .read(".piton/map.md")
        .replace("\n\n## `test/`", "\nThe logic.\n\nStart at cart.js.\n\n## `test/`")
        + "Pages.\n";
    project
        .file(".piton/map.md", annotated.replace('\n', "\r\n"))
        .piton("map")
        .ok()
        .says("for: ./, docs/, test/\n");
    project.file("lib/new.js", "1").remove("web");
    for _ in 0..2 {
        project.piton("map").ok().says("--confirm: lib/").says("move it: web/");
    }
    project.piton("map --confirm lib").ok().never_says("Out of date");
    project.piton("map --confirm nowhere").exits(2);
    let map = project.read(".piton/map.md");
    assert!(
        map.contains("The logic.\r\n\r\nStart at cart.js.\r\n")
            && map.contains("Pages.")
            && map.contains("new.js"),
        "{map}"
    );
}

#[test]
fn a_package_ranks_files_with_their_tests_dependents_and_decisions() {
    let project = shop();
    let package = project.commit("Start").piton("context add tax to invoices").ok();
    let package = package.says("Node (package.json): pg").says("first:\n- lib/invoice.js (has: invoice, tax); tested in test/invoice.test.js; used by lib/cart.js\n- lib/cart.js");
    package.says("counts in cents").never_says("euros").never_says("login").never_says("s3cret");
    project.piton("quick Rework --gate false --files lib/login.js").ok();
    project.piton("context t1").ok().says("first:\n- lib/login.js");
}

#[test]
fn a_decision_is_shown_at_its_files_first_edit_and_blocks_no_stop() {
    let project = shop();
    project.begin().edit("lib/login.js", "2\n").never_says("cents");
    project.edit("lib/invoice.js", "exports.total = () => 2;\n").says("cents").never_says("euros");
    project.edit("lib/invoice.js", "exports.total = () => 3;\n").never_says("cents");
    project.stop().never_says("cents");
}

#[test]
fn a_change_that_may_reverse_a_decision_stops_once_and_twice_a_session_at_most() {
    let project = shop();
    project.piton("plan new p").ok();
    project.piton("decide p --what 'We stay on Postgres, and add no Redis'").ok();
    project.begin().append("lib/login.js", "2\n").stop().lets_go();
    project
        .append("lib/login.js", "require('redis');\n")
        .stop()
        .blocks()
        .says("add no Redis")
        .says("for the user")
        .never_says("cents");
    project.stop().lets_go();
    project.append("web/page.js", "// Postgres\n").stop().lets_go();
    project.remove("lib/invoice.js").stop().blocks().says("cents");
    project.append("lib/cart.js", "require('redis');\n").stop().lets_go();
    project.hook("claude", &start("startup", "one"));
    project.file("ROADMAP.md", "- Refunds\n").piton("queue add 'Add a cache'").ok();
    project.piton("align").ok().says("Add a cache").says("no Redis (plan p)").says("Refunds");
}

#[test]
fn the_context_follows_edits_to_what_it_has_parsed_before() {
    let project = Project::new();
    project.file("lib/price.js", "exports.price = 1;\n");
    project.file("lib/cart.js", "const { price } = require('./price');\n");
    project.file("test/price.test.js", "test('a', () => { expect(price).toBe(1); });\n");
    project.commit("Start");
    let first = project.piton("context price").ok().stdout;
    insta::assert_snapshot!(first);
    assert_eq!(project.piton("context price").ok().stdout, first);
    project.replace("lib/cart.js", "./price", "price-list");
    project.replace("test/price.test.js", "test(", "test.skip(");
    project.piton("context price").ok().never_says("used by").never_says("tested in");
}

#[test]
fn the_map_and_a_package_read_as_pinned() {
    let project = shop();
    let said = project.piton("map").ok().pinned();
    let map = project.sh("cat .piton/map.md").ok().pinned();
    insta::assert_snapshot!("map", format!("{said}\n{map}"));
    insta::assert_snapshot!("package", project.piton("context add tax to invoices").ok().pinned());
}
