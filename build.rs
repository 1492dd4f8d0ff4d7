//! Compiles the plugin's texts into `piton`, so that it has them wherever it was installed from,
//! and lists the languages and the hosts.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    // Windows gives a program an eighth of the stack that the limits on nesting were set for.
    if env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|it| it == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }
    let out = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    for kind in ["rules", "guides", "agents", "skills"] {
        let folder = Path::new("plugin-src").join(kind);
        println!("cargo::rerun-if-changed={}", folder.display());
        let mut texts = Vec::new();
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            if path.extension().is_some_and(|ending| ending == "md") {
                texts.push((name, fs::read_to_string(&path)?));
            } else if path.is_dir() {
                texts.push((name, fs::read_to_string(path.join("SKILL.md"))?));
            }
        }
        texts.sort();
        fs::write(Path::new(&out).join(format!("{kind}.rs")), format!("&{texts:?}"))?;
    }
    let languages = "src/ecosystem/languages/mod.rs";
    let entries = entries_of(languages, |module| format!("{module}::LANGUAGE"))?;
    fs::write(Path::new(&out).join("languages.rs"), format!("&[{entries}]"))?;

    let client = |module: &str| format!("{module}::{}{}", module[..1].to_uppercase(), &module[1..]);
    let entries = entries_of("src/host/clients/mod.rs", client)?;
    fs::write(Path::new(&out).join("hosts.rs"), format!("hosts! {{ {entries} }}"))
}

/// An entry for each `mod` line of `file`, with commas between.
fn entries_of(file: &str, entry: impl Fn(&str) -> String) -> io::Result<String> {
    println!("cargo::rerun-if-changed={file}");
    let text = fs::read_to_string(file)?;
    let modules = text.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
    Ok(modules.map(entry).collect::<Vec<_>>().join(","))
}
