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
    let (claude, agents) = (inside(root, "CLAUDE.md")?, inside(root, "AGENTS.md")?);
    let imports = fs::read_verbatim(&claude)?.is_some_and(|text| text.contains("@AGENTS.md"));
    let files = match (claude.exists() && !imports && claude != agents, agents.exists()) {
        (true, true) => vec![claude, agents],
        (false, true) => vec![agents],
        (false, false)
            if !Host::USUAL.home().exists() && Host::ALL.iter().any(|it| it.home().exists()) =>
        {
            vec![agents]
        }
        _ => vec![claude],
    };
    files.iter().try_for_each(|file| {
        changes.edit(
            file,
            "a pointer to Piton",
            Edit::Block { id: "pointer".into(), text: POINTER.into() },
        )
    })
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
        let addition = (!script.contains(VALIDATE))
            .then(|| Addition::set(&["scripts", "check"], format!("{VALIDATE} && {script}")));
        return changes.edit(&manifest, WHAT, Edit::Json(Vec::from_iter(addition)));
    }
    for (name, anchor, margin) in PLACES {
        let file = inside(root, name)?;
        let text = fs::read_verbatim(&file)?.unwrap_or_default();
        let mut lines = text.lines().skip_while(|line| !line.starts_with(anchor));
        let Some(first) = lines.next().filter(|line| !margin.is_empty() || is_shell(line)) else {
            continue;
        };
        let own = lines
            .next()
            .map(|line| &line[..line.len() - line.trim_start().len()])
            .filter(|it| !it.is_empty() && !margin.is_empty());
        let line = format!(
            "{}{VALIDATE}{}\n",
            own.unwrap_or(margin),
            if margin.is_empty() { " || exit" } else { "" }
        );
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
