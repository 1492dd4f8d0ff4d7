//! Whatever leads into the live project must lead into its copy: links, paths in files, variables.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    path::{Path, PathBuf},
};

use memchr::memmem;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, fs, git::Git, root::Root, words::quote};

/// In a task's worktree's own folder inside git, where no clone can put one.
pub(super) const FILE: &str = "piton-routes.json";

/// Live folders, each with its copy. The first is the project, and the others hold its packages.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Routes(pub(super) Vec<(PathBuf, PathBuf)>);

impl Routes {
    /// Those of a task's worktree.
    pub(crate) fn into_worktree(root: &Root) -> Option<Self> {
        let file = Git::enclosing(root.dir())?.own_dir().join(FILE);
        serde_json::from_slice(&std::fs::read(file).ok()?).ok()
    }

    /// The copy of the project's repository.
    pub(crate) fn top(&self) -> &Path {
        self.0.first().map_or(Path::new(""), |(_, copy)| copy)
    }

    /// A shell command, for the copy.
    pub(crate) fn command(&self, line: &str) -> Result<String> {
        let Some(rerouted) = self.text(line.as_bytes()) else { return Ok(line.to_owned()) };
        let needs_quotes = |path: &Path| quote(&path.to_string_lossy()).starts_with('\'');
        if self.0.iter().any(|(live, copy)| needs_quotes(copy) && !needs_quotes(live)) {
            return Err(Error::refused("the command names the project's own folder")
                .help("use relative paths in it"));
        }
        Ok(String::from_utf8_lossy(&rerouted).into_owned())
    }

    /// The copies of the package folders that are outside the project.
    pub(crate) fn borrowed(&self) -> Vec<PathBuf> {
        self.0.iter().skip(1).map(|(_, copy)| copy.clone()).collect()
    }

    pub(crate) fn path(&self, live: &Path) -> Option<PathBuf> {
        self.0
            .iter()
            .find_map(|(from, to)| Some(to.iter().chain(live.strip_prefix(from).ok()?).collect()))
    }

    /// This process's variables that name live paths, with the copy's instead.
    pub(crate) fn variables(&self) -> BTreeMap<OsString, OsString> {
        let rerouted = |(name, value): (OsString, OsString)| {
            let is_the_users =
                name == "HOME" || name == "TMPDIR" || name.to_string_lossy().starts_with("XDG_");
            if is_the_users || env::split_paths(&value).all(|it| self.path(&it).is_none()) {
                return None;
            }
            let paths = env::split_paths(&value).map(|it| self.path(&it).unwrap_or(it));
            Some((name, env::join_paths(paths).ok()?))
        };
        env::vars_os().filter_map(rerouted).collect()
    }

    /// `None` if `text` names no live path.
    pub(crate) fn text(&self, text: &[u8]) -> Option<Vec<u8>> {
        let mut done = text.to_owned();
        // A path that climbs out of the project does not lead into it.
        if let Some((top, parent)) = self.0.first().and_then(|(top, _)| Some((top, top.parent()?)))
        {
            done =
                replace_path(&done, &top.join("..").to_string_lossy(), &parent.to_string_lossy());
        }
        done = self.shebang(&done).unwrap_or(done);
        for (from, to) in &self.0 {
            if cfg!(windows) && from.is_absolute() {
                done = replace_path(&done, &from.to_string_lossy(), &to.to_string_lossy());
            }
            let [from, to] = [from, to].map(|it| fs::slashed(it));
            done = replace_path(&done, &url(&from), &url(&to));
            done = replace_path(&done, &from, &to);
        }
        (done != text).then_some(done)
    }

    /// A script's first line cannot quote its program.
    fn shebang(&self, text: &[u8]) -> Option<Vec<u8>> {
        let rest = text.strip_prefix(b"#!")?;
        let (program, rest) = rest.split_at(rest.iter().position(u8::is_ascii_whitespace)?);
        let program = self.path(Path::new(str::from_utf8(program).ok()?))?;
        let line = format!("#!/usr/bin/env -S \"{}\"", fs::slashed(&program));
        program.to_string_lossy().contains(' ').then(|| [line.as_bytes(), rest].concat())
    }
}

fn url(path: &str) -> String {
    const ESCAPED: AsciiSet =
        NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    format!("file://{}", utf8_percent_encode(path, &ESCAPED))
}

/// Only where `from` is a whole path, or the start of one.
fn replace_path(text: &[u8], from: &str, to: &str) -> Vec<u8> {
    let in_name = |byte: Option<&u8>| {
        byte.is_some_and(|it| it.is_ascii_alphanumeric() || b"-_.".contains(it))
    };
    let mut done = Vec::with_capacity(text.len());
    let mut copied = 0;
    for at in memmem::find_iter(text, from) {
        let before = &text[..at];
        // A compiler's options run straight into their paths.
        let follows_option = before.len() >= 2 && before[at - 2] == b'-';
        if (follows_option || !in_name(before.last())) && !in_name(text.get(at + from.len())) {
            done.extend([&text[copied..at], to.as_bytes()].concat());
            copied = at + from.len();
        }
    }
    done.extend(&text[copied..]);
    done
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rerouted(text: &str) -> Option<String> {
        let routes = Routes(vec![("/app".into(), "/my copy".into())]);
        routes.text(text.as_bytes()).map(|it| String::from_utf8(it).unwrap())
    }

    #[test]
    fn whole_paths_are_rerouted() {
        for (live, copy) in [
            ("/app/src\n/app", "/my copy/src\n/my copy"),
            ("cc -I/app/include", "cc -I/my copy/include"),
            (r#"{"url":"file:///app"}"#, r#"{"url":"file:///my%20copy"}"#),
            ("#!/app/bin/python -u\nx", "#!/usr/bin/env -S \"/my copy/bin/python\" -u\nx"),
        ] {
            assert_eq!(rerouted(live).as_deref(), Some(copy));
        }
        assert_eq!(rerouted("/usr/src/app /apple ./app /app.js"), None);
    }
}
