//! `piton init`: what a project shares with everyone who works on it.

use std::path::Path;

use serde_json::json;

use super::change::{Addition, Changes, Edit};
use crate::{
    base::{Error, RelPath, Result, fs, redact, root::Root},
    host::{self, Host},
};

const CONFIG: &str = "# This project's settings for Piton. `piton config` lists them all.\n";
const ATTRIBUTES: &str = "memory.md merge=union\nlessons.md merge=union\n";
const POINTER: &str = "This project uses Piton. Plans, the queue and memory are in `.piton/`. \
                       `piton next` says what to do now.";
const VALIDATE: &str = "piton validate";

fn inside(root: &Root, path: &str) -> Result<std::path::PathBuf> {
    fs::confine(root.dir(), &RelPath::known(path))
}

pub(crate) fn basics(changes: &mut Changes, root: &Root) -> Result<()> {
    changes.seed(root.writable("config.toml")?, "the project's settings", CONFIG);
    changes.seed(root.writable(".gitattributes")?, "merge memory without conflicts", ATTRIBUTES);
    let claude = inside(root, "CLAUDE.md")?;
    let agents = inside(root, "AGENTS.md")?;
    let imports = fs::read_verbatim(&claude)?.is_some_and(|text| text.contains("@AGENTS.md"));
    let needs_own_pointer = claude.exists() && !imports && claude != agents;
    let has_only_other_hosts =
        || !Host::USUAL.home().exists() && Host::ALL.iter().any(|it| it.home().exists());
    let files = match (needs_own_pointer, agents.exists()) {
        (true, true) => vec![claude, agents],
        (false, true) => vec![agents],
        (false, false) if has_only_other_hosts() => vec![agents],
        _ => vec![claude],
    };
    for file in files {
        let pointer = Edit::Block { id: "pointer".into(), text: POINTER.into() };
        changes.edit(&file, "a pointer to Piton", pointer)?;
    }
    Ok(())
}

/// `source` is a GitHub `owner/name` or a git URL, with an optional `#ref`. Empty: where the user
/// got Piton.
pub(crate) fn offer_to_team(changes: &mut Changes, root: &Root, source: &str) -> Result<()> {
    // The default branch holds no executable, so its hooks would do nothing.
    let (place, reference) = source.split_once('#').unwrap_or((source, "release"));
    let source = match place {
        "" => host::marketplace_source()?,
        url if url.contains(':') => json!({ "source": "git", "url": url, "ref": reference }),
        name => json!({ "source": "github", "repo": name, "ref": reference }),
    };
    let text = source.to_string();
    if !["git", "github"].iter().any(|kind| source["source"] == *kind)
        || redact::secrets(&text) != text
    {
        return Err(Error::unusable(
            "teammates need a git address for the marketplace, with no password in it",
        )
        .help("piton init --team <owner/name>"));
    }
    let offer = host::team_offer(root.dir(), source)?;
    changes.edit(&offer.file, offer.what, offer.edit)
}

pub(crate) fn validate_in_check_script(changes: &mut Changes, root: &Root) -> Result<()> {
    const WHAT: &str = "run `piton validate` with the project's checks";
    // Each file, the line to follow, and the margin if the next line does not show it.
    const PLACES: [(&str, &str, &str); 6] = [
        ("Makefile", "check:", "\t"),
        ("justfile", "check:", "    "),
        ("Justfile", "check:", "    "),
        ("scripts/check", "#!", ""),
        ("scripts/check.sh", "#!", ""),
        ("check.sh", "#!", ""),
    ];
    let manifest = inside(root, "package.json")?;
    if let Some(script) = Changes::json(&manifest)?["scripts"]["check"].as_str() {
        let mut additions = Vec::new();
        if !script.contains(VALIDATE) {
            additions.push(Addition::set(&["scripts", "check"], format!("{VALIDATE} && {script}")));
        }
        return changes.edit(&manifest, WHAT, Edit::Json(additions));
    }
    for (name, anchor, margin) in PLACES {
        let file = inside(root, name)?;
        let text = fs::read_verbatim(&file)?.unwrap_or_default();
        let mut lines = text.lines().skip_while(|line| !line.starts_with(anchor));
        let Some(first) = lines.next() else { continue };
        let is_recipe = !margin.is_empty();
        let line = if is_recipe {
            let next = lines.next().unwrap_or_default();
            let own = &next[..next.len() - next.trim_start().len()];
            format!("{}{VALIDATE}\n", if own.is_empty() { margin } else { own })
        } else if is_shell(first) {
            format!("{VALIDATE} || exit\n")
        } else {
            continue;
        };
        return changes.edit(
            &file,
            WHAT,
            Edit::Lines { text: line, anchor: Some(first.to_owned()) },
        );
    }
    Err(Error::refused(
        "found no `check` script in package.json, a Makefile, a justfile or scripts/",
    )
    .help(format!("add `{VALIDATE}` to your checks by hand")))
}

pub(super) fn is_shell(first_line: &str) -> bool {
    let program = |word: &str| {
        Path::new(word)
            .file_name()
            .is_some_and(|name| ["sh", "bash", "dash", "zsh"].iter().any(|it| name == *it))
    };
    first_line.strip_prefix("#!").is_some_and(|line| line.split_whitespace().any(program))
}
