//! The checks that git's own hooks run.

use std::env;

use super::malformed;
use crate::{
    base::{Error, Result, git::Git, redact, secret, text, words},
    state::{Workspace, caller::Caller},
};

/// On a line that only looks as if it held a key, or in a file that only looks broken.
pub(super) const EXEMPTION: &str = "piton:allow";

/// What is wrong with the staged change. No line quotes the secret.
pub(crate) fn staged(space: &Workspace) -> Result<Vec<String>> {
    let git = Git { root: space.root.dir().to_owned() };
    let private = PrivateNames::of(space);
    let mut faults = Vec::new();
    for file in diff(&git, &["--name-only", "-z", "--diff-filter=AR"])?.split_terminator('\0') {
        if let Some(kind) = secret::classify(file, || secret::head(&git.root.join(file))) {
            faults.push(format!("{file} is {kind}"));
        }
        if private.are_in(file) {
            faults.push(format!("the path {file} holds a private name"));
        }
    }
    faults.extend(malformed::among(&git, &diff(&git, &["--raw", "-z", "--no-abbrev", "-M"])?)?);
    for section in diff(&git, &["--unified=0"])?.split("\ndiff --git ") {
        let mut hunks = section.split("\n@@ ");
        let head = hunks.next().unwrap_or_default();
        let file = head.lines().find_map(|it| it.strip_prefix("+++ ")).unwrap_or_default();
        for hunk in hunks {
            faults.extend(Hunk::read(file.trim_end(), hunk).faults(&private));
        }
    }
    Ok(faults.iter().map(|fault| words::printable(fault)).collect())
}

/// Of what is staged.
fn diff(git: &Git, options: &[&str]) -> Result<String> {
    let mut command = git.command_for("diff");
    // `git commit -a` stages into an index of its own.
    command.envs(env::var_os("GIT_INDEX_FILE").map(|file| ("GIT_INDEX_FILE", file)));
    command.args(["-c", "core.quotePath=false", "diff", "--cached"]);
    command.args(["--no-ext-diff", "--no-textconv", "--no-prefix"]).args(options);
    Ok(text::lossy(command.output().map_err(Error::io("run git in", &git.root))?.stdout))
}

/// In lower case.
struct PrivateNames(Vec<String>);

impl PrivateNames {
    fn of(space: &Workspace) -> Self {
        let names = space.config.guard.private_names.iter().map(|it| it.trim().to_lowercase());
        Self(names.filter(|it| !it.is_empty()).collect())
    }

    fn are_in(&self, text: &str) -> bool {
        self.0.iter().any(|name| text.to_lowercase().contains(name))
    }
}

struct Hunk<'d> {
    file: &'d str,
    start: usize,
    /// With their numbers, and without those that are exempt.
    added: Vec<(usize, &'d str)>,
}

impl<'d> Hunk<'d> {
    /// `text` starts after the `@@`, as in `-1,2 +3,4 @@`.
    fn read(file: &'d str, text: &'d str) -> Self {
        let new_place = text.split_once('+').and_then(|(_, it)| it.split([',', ' ']).next());
        let start = new_place.and_then(|it| it.parse().ok()).unwrap_or(0);
        let added = (start..).zip(text.lines().filter_map(|line| line.strip_prefix('+')));
        Self { file, start, added: added.filter(|(_, line)| !line.contains(EXEMPTION)).collect() }
    }

    fn first_line_that(&self, is_it: impl Fn(&str) -> bool) -> Option<usize> {
        self.added.iter().find(|(_, line)| is_it(line)).map(|(number, _)| *number)
    }

    fn faults(&self, private: &PrivateNames) -> Vec<String> {
        let file = self.file;
        let mut faults = Vec::new();
        // A private key has several lines.
        let lines: Vec<_> = self.added.iter().map(|(_, line)| *line).collect();
        if redact::holds_real_key(&lines.join("\n")) {
            let number = self.first_line_that(redact::holds_real_key).unwrap_or(self.start);
            faults.push(format!(
                "{file}:{number} holds what looks like a real key; if it is none, put \
                 `{EXEMPTION}` on that line"
            ));
        }
        let lists_the_names = file.ends_with(".piton/config.toml");
        if !lists_the_names && let Some(number) = self.first_line_that(|it| private.are_in(it)) {
            faults.push(format!("{file}:{number} holds a private name"));
        }
        faults
    }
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
        } else if matches!(space.caller, Caller::Agent(_)) {
            "an agent may not push to it"
        } else {
            return None;
        };
        Some(format!("{} is a shared branch, and {how}", words::printable(branch)))
    };
    updates.lines().filter_map(fault).collect()
}
