//! Compiles the plugin's rules into `piton`, so that it has them wherever it was installed from.

use std::{env, fs, io, path::Path};

const RULES: &str = "plugin-src/rules";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={RULES}");
    let mut rules = Vec::new();
    for entry in fs::read_dir(RULES)? {
        let path = entry?.path();
        if let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md")) {
            rules.push((name.to_owned(), fs::read_to_string(&path)?));
        }
    }
    rules.sort();
    let out = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("rules.rs"), format!("&{rules:?}"))
}
