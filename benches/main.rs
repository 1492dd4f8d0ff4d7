//! Piton's speed, as ratios to something else measured in the same run. `scripts/bench` runs this.

mod generator;
mod hooks;
mod limits;
mod memory;
mod plans;
mod projects;
mod safety;
mod stops;
#[path = "../tests/support/mod.rs"]
#[expect(dead_code, reason = "the benchmarks need only part of the tests' fixture builder")]
mod support;
mod timing;

const MORE_PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/tools/conda/bin");
const SUITES: [(&str, fn()); 5] = [
    ("limits", limits::run),
    ("hooks", hooks::run),
    ("stops", stops::run),
    ("plans", plans::run),
    ("generator", generator::run),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (name, run) in SUITES {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            println!("\n{name}");
            run();
        }
    }
}
