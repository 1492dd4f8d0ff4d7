//! Asking one git process about many files.

use std::{
    hash::{BuildHasher, RandomState},
    path::Path,
};

use memchr::memmem;

use super::{Error, RelPath, Result, blob::BlobId, git::Git, log, odd_names, process};

impl Git {
    /// What the command printed, with `input` as its standard input.
    pub(crate) fn fed(&self, args: &[&str], input: &str) -> Result<Vec<u8>> {
        log::debug(|| format!("git {}", args.join(" ")));
        let mut command = self.command();
        let input = odd_names::path(input);
        let input = process::input(input.as_os_str().as_encoded_bytes());
        let output = input.and_then(|input| command.args(args).stdin(input).output());
        let output = output.map_err(Error::io("run git in", &self.root))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let cause = String::from_utf8_lossy(&output.stderr);
        Err(Error::unusable(format!("`git {}` failed: {}", args.join(" "), cause.trim())))
    }

    /// `file` as a line of such an input. `None` if git would read that line as another name.
    pub(crate) fn line_for(&self, file: &Path) -> Option<String> {
        let path = RelPath::between(&self.root, file)?;
        let real = odd_names::path(&path).to_string_lossy().into_owned();
        let is_plain = !real.contains(['\n', '\r']) && !real.starts_with(['"', ' ', '\t']);
        is_plain.then(|| path.to_string())
    }

    /// For each line of an id and a path: what a checkout would write there, if git has that blob.
    pub(crate) fn checked_out(&self, lines: &[&str]) -> Result<Vec<Option<Vec<u8>>>> {
        // The size that git states is the one before its filters, so a mark parts the contents.
        let mark = format!("piton-{:016x}", RandomState::new().hash_one(lines.len()));
        let format = format!("--batch={mark}");
        let printed =
            self.fed(&["cat-file", "--filters", "--buffer", &format], &lines.join("\n"))?;
        let missing = |line: &str| format!("{} missing\n", line.split(' ').next().unwrap_or(line));
        let head = format!("{mark}\n");
        let mut rest = &printed[..];
        let mut contents = Vec::new();
        for (at, line) in lines.iter().enumerate() {
            let Some(after_head) = rest.strip_prefix(head.as_bytes()) else {
                rest = rest.strip_prefix(missing(line).as_bytes()).unwrap_or_default();
                contents.push(None);
                continue;
            };
            let end = memmem::find(after_head, head.as_bytes()).unwrap_or(after_head.len());
            let mut content = &after_head[..end];
            // If the next blob is missing, the line that says so stands before the next mark.
            if content.ends_with(b" missing\n")
                && let Some(next) = lines.get(at + 1)
                && let Some(start) = memmem::rfind(content, missing(next).as_bytes())
            {
                content = &content[..start];
            }
            rest = &after_head[content.len()..];
            contents.push(content.strip_suffix(b"\n").map(<[u8]>::to_vec));
        }
        Ok(contents)
    }

    /// Those of the blobs `ids` that are in this clone, and of at most `most_bytes`.
    pub(crate) fn blobs(&self, ids: &[&str], most_bytes: usize) -> Result<Vec<(BlobId, Vec<u8>)>> {
        let ask = |option: &str, ids: &[&str]| {
            log::debug(|| format!("git cat-file {option}"));
            let mut command = self.command();
            command.args(["cat-file", option]).env("GIT_NO_LAZY_FETCH", "1");
            let output = process::input(&ids.join("\n")).and_then(|it| command.stdin(it).output());
            output.map(|it| it.stdout).map_err(Error::io("run git in", &self.root))
        };
        let listed = String::from_utf8_lossy(&ask("--batch-check", ids)?).into_owned();
        let (mut heads, mut wanted) = (Vec::new(), Vec::new());
        for head in listed.lines() {
            if let [id, "blob", size] = head.split(' ').collect::<Vec<_>>()[..]
                && let Some(size) = size.parse().ok().filter(|it| *it <= most_bytes)
            {
                heads.push((head, size));
                wanted.push(id);
            }
        }
        // Each content stands on the lines after its head, and before one more line end.
        let printed = ask("--batch", &wanted)?;
        let mut rest = &printed[..];
        let content = |(id, (head, size)): (&str, (&str, usize))| {
            let (bytes, after) =
                rest.strip_prefix(head.as_bytes())?.get(1..)?.split_at_checked(size)?;
            rest = after.get(1..)?;
            Some((BlobId::from_git(id), bytes.to_vec()))
        };
        Ok(wanted.into_iter().zip(heads).map_while(content).collect())
    }
}
