//! Which file a path of Rust leads to.

use std::path::Path;

use super::MANIFEST;
use crate::{
    base::RelPath,
    ecosystem::{
        Folder,
        imports::{Address, Links},
    },
};

pub(super) const LINKS: Links = Links {
    words: &["\nuse ", "  use ", "\tuse ", "pub use ", ") use "],
    end: Some("\nmod tests {"),
    address,
    leads_to: |import, user, to| leads_to(&import.module, user, to),
    names,
};

const ENTRIES: [&str; 3] = ["mod", "lib", "main"];

fn address(root: &Path, file: &RelPath) -> Address {
    let own = Folder::new(root, &file.parent());
    let top = own.upwards().find(|it| it.has("lib.rs") || it.has("main.rs")).unwrap_or(own);
    let manifest = top.package().map(|it| it.toml(MANIFEST)).unwrap_or_default();
    let name = manifest["lib"]["name"].as_str().or(manifest["package"]["name"].as_str());
    let package = name.unwrap_or_default().replace('-', "_");
    let address = Address::below(top.dir, file, &ENTRIES);
    let word = address.steps.last().or((!package.is_empty()).then_some(&package));
    Address { word: word.unwrap_or(&address.word).clone(), package, ..address }
}

fn leads_to(path: &str, user: &RelPath, to: &Address) -> bool {
    let own = user.is_within(&to.top).then(|| Address::below(to.top.clone(), user, &ENTRIES).steps);
    let mut steps = path.trim_start_matches("::").split("::").peekable();
    let start = match steps.peek() {
        Some(first) if *first == to.package => steps.next().map(|_| Vec::new()),
        Some(&"crate") => steps.next().and(own).map(|_| Vec::new()),
        _ => own,
    };
    let Some(mut whole) = start else { return false };
    // From inside it, a path that does not climb leads to another crate or further down.
    let is_inside = whole.starts_with(&to.steps) && !whole.is_empty() && !path.starts_with("super");
    for step in steps {
        match step {
            "self" => {}
            "super" => {
                whole.pop();
            }
            _ => whole.push(step.to_owned()),
        }
    }
    // A further step in lower case, with more after it, is a module in another file.
    let stays = |rest: &[String]| rest.len() < 2 || rest[0].starts_with(char::is_uppercase);
    !is_inside && whole.strip_prefix(&to.steps[..]).is_some_and(stays)
}

fn names(line: &str, user: &RelPath, to: &Address) -> bool {
    let words = line.split(|it: char| !it.is_alphanumeric() && !"_:".contains(it));
    let is_path = |word: &&str| word.rsplit("::").skip(1).any(|it| it == to.word);
    words.filter(is_path).any(|path| leads_to(path, user, to))
}
