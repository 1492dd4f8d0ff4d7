//! Reads a plugin's folder into memory, once. Nothing later touches the source on disk.

use std::{
    fs as disk,
    io::{self, Read},
    path::Path,
    sync::mpsc,
};

use ignore::{DirEntry, WalkBuilder, WalkState};

use crate::{
    base::{
        Error, Finding, Location, RelPath, Result, Text,
        fs::{self, Mode},
        json::Json,
        secret,
    },
    bundle::{
        project::Project,
        site,
        tree::{self, File, Tree},
    },
    host::Target,
};

/// At the top of a plugin these belong to its repository, or are another host's hand-made copy.
const NOT_THE_PLUGIN: &[&str] = &[
    ".agents",
    ".antigravity-plugin",
    ".claude",
    ".claude-plugin/marketplace.json",
    ".codex-plugin",
    ".cursor",
    ".cursor-plugin",
    ".github",
    ".gitignore",
    ".gitmodules",
    ".piton",
    "gemini-extension.json",
    "packaging/targets.json",
    site::ROOT_LOCK,
];

/// GitHub takes no larger file.
const MOST_MB: u64 = 100;
const TEMPLATE: &str = ".md.tera";

#[derive(Debug, Clone)]
pub struct Source {
    pub files: Tree,
    pub findings: Vec<Finding>,
    /// The folder, as messages name it.
    shown: String,
}

impl Source {
    pub fn read(project: &Project) -> Result<Self> {
        let dir = &project.source;
        disk::read_dir(dir).map_err(Error::io("read the source folder", dir))?;
        if dir.starts_with(&project.out) {
            return Err(Error::unusable(format!("the source is inside {}", project.out.display()))
                .help("give `--out` a folder of its own"));
        }
        let files = read_all(project)?;
        if files.is_empty() {
            return Err(Error::unusable(format!("{} holds no files", dir.display()))
                .help("name the plugin's folder with `--source`"));
        }
        let mut source = Self { files, findings: Vec::new(), shown: fs::shown(dir) };
        source.withhold_secrets();
        if let (Some(program), Some(path)) =
            (&project.config.executable, project.config.launcher_path())
        {
            let script = project.path(&program.launcher)?;
            let launcher = Text::decode(fs::shown(&script), &read_file(&script)?.bytes())?;
            source.files.insert(path, File::new(launcher.content, Mode::Executable));
        }
        Ok(source)
    }

    fn withhold_secrets(&mut self) {
        let kind_of = |(path, file): (&RelPath, &File)| {
            let content = || String::from_utf8_lossy(&file.bytes()).into_owned();
            // Without its settings, a plugin would lose its servers.
            let kind = secret::classify(path, content).filter(|_| path.name() != ".mcp.json")?;
            Some((path.clone(), kind))
        };
        for (path, kind) in self.files.iter().filter_map(kind_of).collect::<Vec<_>>() {
            self.files.remove(&path);
            self.findings.push(
                Finding::warning("secret-file", format!("{path} is {kind}; no bundle carries it"))
                    .at(self.top_of(&path))
                    .help(
                        "move it out of the plugin, or put `example` in its name if it is a \
                         template",
                    ),
            );
        }
    }

    /// Keeps warnings for the lint, and stops at an error.
    pub fn note(&mut self, findings: Vec<Finding>) -> Result<()> {
        match findings.iter().find(|finding| finding.is_error()) {
            Some(error) => Err(error.clone().into()),
            None => {
                self.findings.extend(findings);
                Ok(())
            }
        }
    }

    pub fn has_templates(&self) -> bool {
        self.files.keys().any(|path| path.ends_with(TEMPLATE))
    }

    /// The source with each `*.md.tera` replaced by what it gives for `target`.
    pub fn expanded(&self, target: Target) -> Result<Self> {
        let mut expanded = self.clone();
        let mut context = tera::Context::new();
        context.insert("target", target.name());
        for (path, file) in self.files.iter().filter(|(path, _)| path.ends_with(TEMPLATE)) {
            let text = self.text(path)?;
            let rendered = tera::Tera::one_off(&text.content, &context, false)
                .map_err(|cause| Error::unusable(format!("{}: {cause}", text.file)))?;
            expanded.files.remove(path);
            let plain = RelPath::known(path.trim_end_matches(".tera"));
            if expanded.files.insert(plain.clone(), File::new(rendered, file.mode)).is_some() {
                return Err(Error::unusable(format!("{} would replace {plain}", text.file))
                    .help("keep one of the two"));
            }
        }
        Ok(expanded)
    }

    fn shown(&self, path: &str) -> String {
        if self.shown == "." { path.to_owned() } else { format!("{}/{path}", self.shown) }
    }

    /// For a finding about a file as a whole.
    pub fn top_of(&self, path: &str) -> Location {
        Text::new(self.shown(path), "").first_line()
    }

    pub fn text(&self, path: &RelPath) -> Result<Text> {
        let not_a_file = || Error::unusable(format!("{} is not a file", self.shown(path)));
        Text::decode(self.shown(path), &self.files.get(path).ok_or_else(not_a_file)?.bytes())
    }

    pub fn json(&self, path: &str) -> Result<Option<Json>> {
        let found = self.files.get_key_value(path);
        found.map(|(path, _)| Json::parse(self.text(path)?)).transpose()
    }

    /// The files in the folder `dir`, at any depth.
    pub fn inside<'a>(
        &'a self,
        dir: &RelPath,
    ) -> impl Iterator<Item = (&'a RelPath, &'a File)> + use<'a> {
        use std::ops::Bound::{Included, Unbounded};
        let prefix = if dir.is_empty() { String::new() } else { format!("{dir}/") };
        let from = self.files.range::<str, _>((Included(&*prefix), Unbounded));
        from.take_while(move |(path, _)| path.starts_with(&prefix))
    }

    pub fn has(&self, path: &RelPath) -> bool {
        self.files.contains_key(path) || self.inside(path).next().is_some()
    }
}

fn read_all(project: &Project) -> Result<Tree> {
    let dir = project.source.clone();
    let unusable =
        |cause: ignore::Error| Error::unusable(format!("cannot read the source: {cause}"));
    let mut excluded = ignore::overrides::OverrideBuilder::new(&dir);
    let own = NOT_THE_PLUGIN.iter().map(|path| format!("/{path}"));
    // Emacs locks a file with a link to nowhere, at which the walk fails before any filter sees it.
    for glob in own.chain([".#*".to_owned()]).chain(project.config.exclude.iter().cloned()) {
        excluded.add(&format!("!{glob}")).map_err(unusable)?;
    }
    // Only the plugin's own ignore files count, so that it builds alike wherever it stands.
    let mut walk = WalkBuilder::new(&dir);
    walk.standard_filters(false).add_custom_ignore_filename(".gitignore");
    let out = project.out.clone();
    walk.overrides(excluded.build().map_err(unusable)?).follow_links(true).filter_entry(
        move |entry| {
            let is_output = || entry.path() == out || entry.path().join(site::LOCK).exists();
            let is_dir = entry.file_type().is_some_and(|kind| kind.is_dir());
            !(tree::is_litter(&entry.file_name().to_string_lossy()) || is_dir && is_output())
        },
    );
    let (sender, found) = mpsc::channel();
    walk.threads(rayon::current_num_threads()).build_parallel().run(|| {
        Box::new(|entry| {
            let read = entry.map_err(unusable).and_then(|entry| read_entry(&dir, &entry));
            // Nothing is read through a link that leads outside.
            let next = if read.is_ok() { WalkState::Continue } else { WalkState::Skip };
            let _ = sender.send(read);
            next
        })
    });
    let (files, faults): (Vec<_>, Vec<_>) = found.try_iter().partition(Result::is_ok);
    // The same fault on every run, whichever thread met one first.
    match faults.into_iter().filter_map(Result::err).min_by_key(Error::brief) {
        Some(fault) => Err(fault),
        None => Ok(files.into_iter().flatten().flatten().collect()),
    }
}

/// `None` for a folder.
fn read_entry(dir: &Path, entry: &DirEntry) -> Result<Option<(RelPath, File)>> {
    let Some(path) = RelPath::between(dir, entry.path()) else {
        return Err(Error::unusable(format!("{:?} is not a portable file name", entry.path()))
            .help("rename it, without backslashes or control characters"));
    };
    if entry.path_is_symlink() {
        fs::confine(dir, &path)?;
    }
    match entry.file_type() {
        Some(kind) if kind.is_file() => Ok(Some((path, read_file(entry.path())?))),
        Some(kind) if kind.is_dir() => Ok(None),
        _ => Err(Error::unusable(format!("{} is not a regular file", entry.path().display()))),
    }
}

fn read_file(path: &Path) -> Result<File> {
    let read = || -> io::Result<File> {
        let mut file = disk::File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.len() > MOST_MB << 20 {
            return Err(io::Error::other(format!("it is over {MOST_MB} MB")));
        }
        let mut bytes = vec![0; metadata.len() as usize];
        file.read_exact(&mut bytes)?;
        let by_content = if bytes.starts_with(b"#!") { Mode::Executable } else { Mode::Plain };
        Ok(File::new(bytes, Mode::of(&metadata).unwrap_or(by_content)))
    };
    read().map_err(Error::io("read", path))
}
