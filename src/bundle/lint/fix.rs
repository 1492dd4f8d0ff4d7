//! Carries out the repairs that findings come with. Every other byte stays.

use std::{collections::BTreeMap, path::Path};

use crate::{
    base::{Error, Finding, Repair, Result, fs, text::line_end},
    bundle::{edit::Edit, project::Project},
};

/// Returns the findings that it mended. One whose text another repair has just changed is left for
/// the next reading.
pub(crate) fn apply(project: &Project, findings: &[Finding]) -> Result<Vec<Finding>> {
    let mut by_file: BTreeMap<&str, Vec<(&Finding, &Repair)>> = BTreeMap::new();
    for finding in findings {
        let Some((at, repair)) = finding.location.as_ref().zip(finding.repair.as_deref()) else {
            continue;
        };
        let file = match repair {
            Repair::Replace { .. } => &at.file,
            Repair::Executable(file) | Repair::UnixLineEnds(file) => file,
        };
        by_file.entry(file).or_default().push((finding, repair));
    }
    let mut mended = Vec::new();
    for (file, mut repairs) in by_file {
        let place = fs::resolve(Path::new(file))?;
        // A template's result has no file to mend.
        if !project.is_written_by_hand(&place) {
            continue;
        }
        repairs.sort_by(|a, b| b.0.location.cmp(&a.0.location));
        for (finding, repair) in repairs {
            let line = finding.location.as_ref().map_or(1, |at| at.line);
            if carry_out(&place, line, repair)? {
                mended.push(finding.clone());
            }
        }
    }
    mended.sort();
    Ok(mended)
}

/// Whether it changed the file.
fn carry_out(place: &Path, line: usize, repair: &Repair) -> Result<bool> {
    if let Repair::Executable(_) = repair {
        return make_executable(place);
    }
    let mut edit = Edit::open(place.to_owned())?;
    edit.after = match repair {
        Repair::Replace { old, new } => replaced(&edit.after, line, old, new).unwrap_or(edit.after),
        _ => edit.after.replace("\r\n", "\n"),
    };
    if edit.is_needed() {
        edit.apply()?;
    }
    Ok(edit.is_needed())
}

/// For whoever may read it. Returns whether that changed the file.
fn make_executable(place: &Path) -> Result<bool> {
    let metadata = place.metadata().map_err(Error::io("read", place))?;
    let Some(bits) = fs::permission_bits(&metadata) else { return Ok(false) };
    let wanted = bits | (bits & 0o444) >> 2;
    if wanted != bits {
        fs::set_permission_bits(place, wanted)?;
    }
    Ok(wanted != bits)
}

/// `text` with the `old` that starts on `line` replaced, in that file's line ends.
fn replaced(text: &str, line: usize, old: &str, new: &str) -> Option<String> {
    let last = if line_end(text) == "\r" { '\r' } else { '\n' };
    let start: usize = text.split_inclusive(last).take(line - 1).map(str::len).sum();
    let (before, rest) = text.split_at(start);
    let [old, new] = [old, new].map(|it| it.replace('\n', line_end(rest)));
    let at = rest.find(&old).filter(|&at| !rest[..at].contains(last))?;
    Some([before, &rest[..at], &new, &rest[at + old.len()..]].concat())
}
