//! A packaged marketplace as a local `release` branch, and as archives that are the same on every
//! run.

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::Stdio,
};

use super::{
    market::Market,
    package::{Executable, Executables},
    render,
    site::Site,
    tree::File,
};
use crate::{
    base::{
        Digest, Error, Result,
        fs::{self, Mode},
        git::Git,
    },
    host::Target,
};

const BRANCH: &str = "release";
/// Holds a commit while it is archived.
const SCRATCH: &str = "refs/build-targets/archive";

struct Publisher {
    git: Git,
    /// A commit's head lines. They are the source commit's, so that no clock or person enters.
    stamp: String,
}

pub(crate) struct Published {
    pub files: Vec<PathBuf>,
    /// For the hosts that install only a repository's root.
    pub host_branches: Vec<(Target, String)>,
}

/// The archives go where `site` would.
pub(crate) fn publish(
    market: &Market,
    site: &Site,
    executables: &Executables,
) -> Result<Published> {
    let root = &market.project.root;
    let out = &site.dir;
    let git = Git::enclosing(root)
        .ok_or_else(|| Error::refused("a release needs a git repository").help("git init"))?;
    if !git.run(&["status", "--porcelain", "--untracked-files=no"])?.is_empty() {
        return Err(Error::refused(
            "there are uncommitted changes, so the release would match no commit",
        )
        .help("commit or stash them"));
    }
    let version = market.version().unwrap_or("0.0.0");
    let name = format!("{}-{}", slug::slugify(market.owner()), version.replace(['/', '\\'], "-"));
    let source = git.run(&["log", "-1", "--format=%cn <%ce> %ct +0000"])?;
    let subject = format!("Release {name}");
    let publisher =
        Publisher { stamp: format!("committer {source}data {}\n{subject}\n", subject.len()), git };

    let papers = papers(root)?;
    let papers: Vec<(&str, &File)> = papers.iter().map(|(path, file)| (*path, file)).collect();
    let everything: Vec<_> =
        site.tree.iter().map(|(path, file)| (&**path, file)).chain(papers.clone()).collect();
    let mut archives =
        vec![(format!("{name}.tar.gz"), publisher.archive(&name, "tar.gz", &everything)?)];
    publisher.move_branch(BRANCH)?;
    let mut host_branches = Vec::new();
    for (target, folder) in render::installed_from_root(market) {
        let inside =
            site.tree.iter().filter_map(|(path, file)| Some((path.inside(&folder)?, file)));
        let attributes = everything.iter().copied().filter(|it| it.0 == ".gitattributes");
        publisher
            .commit(&papers.iter().copied().chain(inside).chain(attributes).collect::<Vec<_>>())?;
        let branch = format!("{BRANCH}-{target}");
        publisher.move_branch(&branch)?;
        host_branches.push((target, branch));
    }
    for Executable { program, suffix, file } in executables {
        let (platform, format, inside) = match suffix.as_str() {
            ".exe" => ("-windows-x86_64", "zip", format!("{program}.exe")),
            platform => (platform, "tar.gz", program.clone()),
        };
        let is_plugins =
            market.project.config.executable.as_ref().is_some_and(|it| it.name == *program);
        let stem = if is_plugins {
            format!("{name}{platform}")
        } else {
            format!("{program}-{version}{platform}")
        };
        let files = [&papers[..], &[(&*inside, file)]].concat();
        archives.push((format!("{stem}.{format}"), publisher.archive(&stem, format, &files)?));
    }
    publisher.git.run(&["update-ref", "-d", SCRATCH])?;
    let sums: String =
        archives.iter().map(|(name, bytes)| format!("{}  {name}\n", Digest::of(bytes))).collect();
    archives.push(("SHA256SUMS".into(), sums.into_bytes()));
    let mut files = Vec::new();
    for (name, bytes) in archives {
        let file = out.join(name);
        fs::write(&file, &bytes, Mode::Plain)?;
        files.push(file);
    }
    Ok(Published { files, host_branches })
}

/// What goes at the top of each branch and archive, for people to read.
fn papers(root: &Path) -> Result<Vec<(&'static str, File)>> {
    let mut papers = Vec::new();
    for name in ["README.md", "LICENSE", "CHANGELOG.md"] {
        if let Some(bytes) = fs::read_if_exists(&root.join(name))? {
            papers.push((name, File::new(bytes, Mode::Plain)));
        }
    }
    Ok(papers)
}

impl Publisher {
    fn import(&self, stream: &[u8]) -> Result<()> {
        let feed = || {
            let mut import = self
                .git
                .command()
                .args(["fast-import", "--quiet", "--force"])
                .stdin(Stdio::piped())
                .spawn()?;
            if let Some(mut stdin) = import.stdin.take() {
                stdin.write_all(stream)?;
            }
            import.wait()
        };
        let status = feed().map_err(Error::io("run git in", &self.git.root))?;
        if status.success() { Ok(()) } else { Err(Error::unusable("`git fast-import` failed")) }
    }

    /// At [`SCRATCH`].
    fn commit(&self, files: &[(&str, &File)]) -> Result<()> {
        let mut stream = format!("commit {SCRATCH}\n{}", self.stamp).into_bytes();
        for (path, file) in files {
            let mode = if file.mode == Mode::Executable { 755 } else { 644 };
            stream.extend(
                format!("M {mode} inline {}\ndata {}\n", serde_json::json!(path), file.size())
                    .bytes(),
            );
            stream.extend(file.bytes().iter());
        }
        self.import(&stream)
    }

    /// Leaves the files committed at [`SCRATCH`].
    fn archive(&self, folder: &str, format: &str, files: &[(&str, &File)]) -> Result<Vec<u8>> {
        self.commit(files)?;
        let settled = [
            "-c",
            "tar.umask=022",
            "-c",
            "core.autocrlf=false",
            "archive",
            "--format",
            format,
            "--prefix",
            &format!("{folder}/"),
            SCRATCH,
        ];
        let output = self
            .git
            .command()
            .args(settled)
            .env("TZ", "UTC")
            .output()
            .map_err(Error::io("run git in", &self.git.root))?;
        if !output.status.success() {
            let cause = String::from_utf8_lossy(&output.stderr);
            return Err(Error::unusable(format!("`git archive` failed: {cause}")));
        }
        Ok(output.stdout)
    }

    /// Each release follows the last, so that a marketplace's clone can pull it.
    fn move_branch(&self, name: &str) -> Result<()> {
        let branch = format!("refs/heads/{name}");
        let tree = |commit: &str| {
            self.git
                .run(&["rev-parse", &format!("{commit}^{{tree}}")])
                .map(|id| id.trim().to_owned())
        };
        let last = self
            .git
            .commit(&branch)
            .or_else(|| self.git.commit(&format!("refs/remotes/origin/{name}")));
        let new = tree(SCRATCH)?;
        match last {
            Some(last) if tree(&last)? == new => {
                self.git.run(&["update-ref", &branch, &last]).map(drop)
            }
            Some(last)
                if !self.git.run(&["log", "-1", "--format=%s", &last])?.starts_with("Release ")
                    || self.git.branch().as_deref() == Some(name) =>
            {
                Err(Error::refused(format!(
                    "the branch `{name}` is checked out or has other commits, and stays as it is",
                ))
                .help(format!("git branch -m {name} <another name>")))
            }
            last => {
                let parent = last.map(|id| format!("from {id}\n")).unwrap_or_default();
                self.import(
                    format!("commit {branch}\n{}{parent}M 040000 {new} \"\"\n", self.stamp)
                        .as_bytes(),
                )
            }
        }
    }
}
