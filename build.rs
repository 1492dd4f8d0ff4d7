//! Compiles the plugin's texts into `piton`, so that it has them wherever it was installed from,
//! and lists the languages.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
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
    println!("cargo::rerun-if-changed={languages}");
    let entry =
        |line: &str| Some(format!("{}::LANGUAGE,", line.strip_prefix("mod ")?.strip_suffix(';')?));
    let entries: String = fs::read_to_string(languages)?.lines().filter_map(entry).collect();
    fs::write(Path::new(&out).join("languages.rs"), format!("&[{entries}]"))
}
