//! The checks that git's own hooks run.

use crate::{
    base::{Error, Result, git::Git, redact, secret, words},
    state::{Workspace, caller::Caller},
};

/// On a line that only looks as if it held a key, or in a file that only looks broken.
pub(super) const EXEMPTION: &str = "piton:allow";

/// What is wrong with the staged change. No line quotes the secret.
pub(crate) fn staged(space: &Workspace) -> Result<Vec<String>> {
    let git = Git { root: space.root.dir().to_owned() };
    let ask = |args: &[&str]| {
        let mut command = git.command();
        // `git commit -a` stages into an index of its own.
        command.envs(std::env::var_os("GIT_INDEX_FILE").map(|file| ("GIT_INDEX_FILE", file)));
        let options = [
            "-c",
            "core.quotePath=false",
            "diff",
            "--cached",
            "--no-color",
            "--no-ext-diff",
            "--no-textconv",
            "--no-prefix",
            "--no-relative",
        ];
        let output = command
            .args(options)
            .args(args)
            .output()
            .map_err(Error::io("run git in", &git.root))?;
        Ok::<_, Error>(String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let names: Vec<_> = space
        .config
        .guard
        .private_names
        .iter()
        .map(|it| it.trim().to_lowercase())
        .filter(|it| !it.is_empty())
        .collect();
    let names_in = |text: &str| names.iter().any(|name| text.to_lowercase().contains(name));
    let mut faults = Vec::new();
    for file in ask(&["--name-only", "-z", "--diff-filter=AR"])?.split_terminator('\0') {
        faults.extend(
            secret::classify(file, || secret::head(&git.root.join(file)))
                .map(|kind| format!("{file} is {kind}")),
        );
        faults.extend(names_in(file).then(|| format!("the path {file} holds a private name")));
    }
    faults.extend(super::malformed::among(&git, &ask(&["--raw", "-z", "--no-abbrev", "-M"])?)?);
    let diff = ask(&["--unified=0"])?;
    for section in diff.split("\ndiff --git ") {
        let mut hunks = section.split("\n@@ ");
        let file = hunks
            .next()
            .and_then(|head| head.lines().find_map(|line| line.strip_prefix("+++ ")))
            .unwrap_or_default()
            .trim_end();
        for hunk in hunks {
            let start = hunk
                .split_once('+')
                .and_then(|(_, rest)| rest.split([',', ' ']).next()?.parse().ok())
                .unwrap_or(0_usize);
            let added = || {
                hunk.lines()
                    .filter_map(|line| line.strip_prefix('+'))
                    .zip(start..)
                    .filter(|(line, _)| !line.contains(EXEMPTION))
            };
            if redact::holds_real_key(&added().map(|(line, _)| line).collect::<Vec<_>>().join("\n"))
            {
                let number =
                    added().find(|(line, _)| redact::holds_real_key(line)).map_or(start, |it| it.1);
                faults.push(format!(
                    "{file}:{number} holds what looks like a real key; if it is none, put \
                     `{EXEMPTION}` on that line"
                ));
            }
            let is_list = file.ends_with(".piton/config.toml");
            faults.extend(
                added()
                    .find(|(line, _)| !is_list && names_in(line))
                    .map(|(_, number)| format!("{file}:{number} holds a private name")),
            );
        }
    }
    Ok(faults.iter().map(|fault| words::printable(fault)).collect())
}

/// `updates` is what git gives a pre-push hook.
pub(crate) fn pushed(space: &Workspace, updates: &str) -> Vec<String> {
    let git = Git { root: space.root.dir().to_owned() };
    let fault = |line: &str| {
        let [_, new, reference, old] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
        let branch = reference
            .strip_prefix("refs/heads/")
            .filter(|name| super::git::is_shared(space, Some(&git), name))?;
        let is_none = |id: &str| id.trim_matches('0').is_empty();
        let how = if is_none(new) {
            "this would delete it"
        } else if !is_none(old) && git.run(&["merge-base", "--is-ancestor", old, new]).is_err() {
            "this would rewrite it"
        } else {
            matches!(space.caller, Caller::Agent(_)).then_some("an agent may not push to it")?
        };
        Some(format!("{} is a shared branch, and {how}", words::printable(branch)))
    };
    updates.lines().filter_map(fault).collect()
}
