//! Only the tests of what changed, for a suite that is too slow to run whole.

use std::path::Path;

use super::discover::{Runner, Suite, read, script_in, upwards};
use crate::base::{
    RelPath,
    language::{Language, stem_and_ending},
    relations::Relations,
    test_files, toml_file,
    words::quote,
};

impl Suite {
    /// The line for only the tests of `changed`. `None` if the runner cannot pick, or none has any.
    pub fn narrowed(&self, root: &Path, changed: &[RelPath]) -> Option<String> {
        let own = || {
            changed.iter().filter(|file| file.is_within(&self.dir) && Language::of(file).is_some())
        };
        let relative =
            |path: &RelPath| quote(&format!("./{}", path.inside(&self.dir).unwrap_or_default()));
        let (program, mut picked): (String, Vec<String>) = match self.runner {
            Runner::Quality | Runner::Opaque => return None,
            Runner::Go => {
                let packages = own().map(RelPath::parent).filter(|dir| dir.under(root).is_dir());
                ("go test".into(), packages.map(|dir| relative(&dir)).collect())
            }
            Runner::Cargo => {
                let package_of = |file: &RelPath| {
                    let manifest =
                        upwards(&file.parent()).find_map(|dir| read(root, &dir, "Cargo.toml"))?;
                    let name =
                        toml_file::loosely(&manifest)["package"]["name"].as_str()?.to_owned();
                    Some(format!("-p {}", quote(&name)))
                };
                let targets_of = |file: &RelPath| match stem_and_ending(file).0 {
                    stem if file.parent().name() == "tests" => format!("--test {}", quote(stem)),
                    _ if upwards(&file.parent())
                        .any(|dir| dir.under(root).join("lib.rs").exists()) =>
                    {
                        "--lib".into()
                    }
                    _ => "--bins".into(),
                };
                let tests: Vec<_> =
                    own().flat_map(|file| Relations::of(root, file).tests()).collect();
                let is_target = |test: &&RelPath| {
                    !test_files::is_test(test)
                        || test.parent().name() == "tests"
                        || test.contains("src/")
                };
                let picks = tests
                    .iter()
                    .filter(is_target)
                    .flat_map(|test| package_of(test).into_iter().chain([targets_of(test)]));
                ("cargo test".into(), picks.collect())
            }
            Runner::Node | Runner::Pytest => {
                let tests = own()
                    .flat_map(|file| Relations::of(root, file).tests())
                    .filter(|test| test.is_within(&self.dir));
                let script = read(root, &self.dir, "package.json")
                    .and_then(|it| script_in(&it, "test"))
                    .unwrap_or_default();
                let program = match self.runner {
                    // Its own list of files would run as well.
                    Runner::Node if script.starts_with("node --test") => "node --test".to_owned(),
                    Runner::Node if self.command().starts_with("npm") => {
                        format!("{} --", self.command())
                    }
                    _ => self.command().to_owned(),
                };
                (program, tests.map(|test| relative(&test)).collect())
            }
        };
        picked.sort();
        picked.dedup();
        (!picked.is_empty()).then(|| self.in_dir(&format!("{program} {}", picked.join(" "))))
    }
}
