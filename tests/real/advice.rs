//! After green: advice forces no turn, and never repeats.

use crate::support::session::node;

#[test]
fn an_import_cycle_through_a_changed_file() {
    let project = node().approvals_off();
    project
        .node_modules(&["madge"])
        .file("lib/a.js", "require('./b');\n")
        .file("lib/b.js", "1;\n")
        .begin();
    project
        .file("lib/b.js", "require('./a');\n")
        .stop()
        .lets_go()
        .says("an import cycle runs through lib/a.js → lib/b.js");
    project.append("lib/b.js", "2;\n").stop().says("✓").never_says("cycle");
}

#[test]
fn rising_coupling() {
    let project = node().approvals_off();
    let imports = |n| "require('fs');\n".repeat(n);
    project.file("lib/a.js", imports(20)).begin();
    project.file("lib/a.js", imports(22)).stop().says("✓").never_says("coupling");
    project.file("lib/a.js", imports(24)).stop().lets_go().says("Imports per file are up 20%");
    project.file("lib/a.js", imports(25)).stop().says("✓").never_says("coupling");
}

#[test]
fn the_prune_report_offers_its_cuts_to_the_queue() {
    let project = node().approvals_off();
    let long = "1;\n".repeat(301);
    project.file("lib/a.js", &long).begin();
    project.file("lib/b.js", &long).stop().never_says("piton prune");
    project.file("lib/c.js", &long).stop().lets_go().says("3 files are over the size budget");
    project.append("lib/c.js", "2;\n").stop().never_says("piton prune");
    project
        .piton("prune --queue")
        .ok()
        .says("Split or trim lib/c.js  302 lines")
        .says("Queued 3 new items");
    project.piton("prune --queue").ok().says("Queued 0 new items");
}
