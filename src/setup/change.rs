//! Changes to files that are not Piton's. Each is shown first, backed up, and can be taken back.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::base::{
    Digest, Error, Result,
    block::Block,
    fs::{self, Mode},
    json_edit, root,
    text::with_line_ends_of,
};
pub(crate) use crate::base::{file_edit::Edit, json_edit::Addition};

const RECEIPTS: &str = "receipts.json";

/// What was done to one file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Receipt {
    /// The project that it was for. `None` for the user's own set-up.
    project: Option<PathBuf>,
    edits: Vec<Edit>,
    original: Option<String>,
    written: String,
}

#[derive(Debug)]
pub(crate) struct Change {
    pub path: PathBuf,
    pub what: String,
    before: Option<String>,
    after: Option<String>,
    mode: Mode,
}

/// Changes that are worked out in full before any is made.
pub(crate) struct Changes {
    pub list: Vec<Change>,
    /// What the user should know of what was left alone.
    pub notes: Vec<String>,
    project: Option<PathBuf>,
    receipts: BTreeMap<PathBuf, Receipt>,
    /// The files whose receipts go, once they are taken back.
    settled: Vec<PathBuf>,
}

impl Receipt {
    /// The file without what Piton put there.
    fn undone(&self, file: &str, now: Option<String>) -> Result<Option<String>> {
        let Some(now) = now else { return Ok(None) };
        if now == self.written {
            return Ok(self.original.clone());
        }
        let undo = |now: String, edit: &Edit| match edit {
            Edit::Text(_) | Edit::Script(_) => Ok(now),
            Edit::Lines { text, .. } => Ok(now.replacen(&with_line_ends_of(&now, text), "", 1)),
            Edit::Block { id, .. } => Ok(match Block::named(id).find(file, &now)? {
                Some(block) => {
                    [&now[..block.start], now[block.end..].trim_start_matches(['\r', '\n'])]
                        .concat()
                }
                None => now,
            }),
            Edit::Json(additions) => json_edit::take_back(
                file,
                &now,
                additions,
                &json_edit::read(file, self.original.as_deref().unwrap_or("{}"))?,
            ),
        };
        self.edits.iter().rev().try_fold(now, undo).map(Some)
    }
}

impl Changes {
    pub(crate) fn new(project: Option<&Path>) -> Result<Self> {
        let file = root::config_dir()?.join(RECEIPTS);
        let receipts =
            fs::read_if_exists(&file)?.map(|bytes| serde_json::from_slice(&bytes)).transpose();
        let receipts = receipts.map_err(|cause| {
            Error::unusable(format!("{} is damaged: {cause}", file.display())).help("delete it")
        })?;
        Ok(Self {
            list: Vec::new(),
            notes: Vec::new(),
            project: project.map(Path::to_owned),
            receipts: receipts.unwrap_or_default(),
            settled: Vec::new(),
        })
    }

    /// The file as it is now, as JSON.
    pub(crate) fn json(path: &Path) -> Result<serde_json::Value> {
        json_edit::read(&fs::shown(path), &fs::read_verbatim(path)?.unwrap_or_default())
    }

    /// Makes a file that is not there, and that stays when the rest is taken back.
    pub(crate) fn seed(&mut self, path: PathBuf, what: &str, text: &str) {
        if !path.exists() {
            self.list.push(Change {
                path,
                what: what.to_owned(),
                before: None,
                after: Some(text.to_owned()),
                mode: Mode::Plain,
            });
        }
    }

    pub(crate) fn edit(&mut self, path: &Path, what: &str, edit: Edit) -> Result<()> {
        let path = fs::resolve(path)?;
        let file = fs::shown(&path);
        let before = fs::read_verbatim(&path)?;
        if before.is_some() && before == Some(edit.applied(&file, before.as_deref())?) {
            return Ok(());
        }
        let earlier = self.receipts.get(&path);
        let original = match earlier {
            Some(receipt) => receipt.undone(&file, before.clone())?,
            None => before.clone(),
        };
        let mut edits: Vec<_> =
            earlier.iter().flat_map(|it| &it.edits).filter(|it| **it != edit).cloned().collect();
        let mode = if matches!(edit, Edit::Script(_)) { Mode::Executable } else { Mode::Plain };
        edits.push(edit);
        let written = edits.iter().try_fold(original.clone(), |text, edit| {
            edit.applied(&file, text.as_deref()).map(Some)
        })?;
        let written = written.unwrap_or_default();
        self.list.push(Change {
            path: path.clone(),
            what: what.to_owned(),
            before,
            after: Some(written.clone()),
            mode,
        });
        self.receipts
            .insert(path, Receipt { project: self.project.clone(), edits, original, written });
        Ok(())
    }

    pub(crate) fn take_back_all(&mut self) -> Result<()> {
        for (path, receipt) in
            self.receipts.iter().filter(|(_, receipt)| receipt.project == self.project)
        {
            self.settled.push(path.clone());
            let file = fs::shown(path);
            let before = fs::read_verbatim(path)?;
            let after = receipt.undone(&file, before.clone())?;
            if after != before {
                let what = if after.is_some() { "take out what Piton added" } else { "remove it" }
                    .to_owned();
                self.list.push(Change {
                    path: path.clone(),
                    what,
                    before,
                    after,
                    mode: Mode::Plain,
                });
            } else if after.is_some() {
                self.notes.push(format!("{file} stays: it was changed after Piton wrote it."));
            }
        }
        Ok(())
    }

    /// Returns the folder of the backups, if any were made.
    pub(crate) fn apply(mut self) -> Result<Option<PathBuf>> {
        let dir = root::config_dir()?;
        let backups = dir.join("backups");
        fs::make_private(&backups).map_err(Error::io("create", &dir))?;
        for Change { path, before, .. } in &self.list {
            let Some(before) = before else { continue };
            let sum = Digest::of(before).to_string();
            let name = format!("{}-{}", &sum[..8], path.file_name().unwrap_or_default().display());
            fs::rewrite(&backups.join(name), before.as_bytes())?;
        }
        for Change { path, before, .. } in &self.list {
            if fs::read_verbatim(path)? != *before {
                return Err(Error::refused(format!("{} has changed meanwhile", fs::shown(path)))
                    .help("run the command again"));
            }
        }
        // Before the changes too, so that a run which fails halfway can still be taken back.
        self.save_receipts(&dir)?;
        for Change { path, after, mode, .. } in &self.list {
            match after {
                Some(text) if *mode == Mode::Executable => fs::write(path, text.as_bytes(), *mode)?,
                Some(text) => fs::rewrite(path, text.as_bytes())?,
                None => fs::remove(path)?,
            }
        }
        self.receipts.retain(|path, _| !self.settled.contains(path));
        self.save_receipts(&dir)?;
        Ok(self.list.iter().any(|change| change.before.is_some()).then_some(backups))
    }

    /// They hold whole settings files, and those can hold keys.
    fn save_receipts(&self, dir: &Path) -> Result<()> {
        let bytes = serde_json::to_vec_pretty(&self.receipts).expect("paths are text");
        fs::write_private(&dir.join(RECEIPTS), &bytes)
    }
}
