//! The ways to type one Python test command.

use super::{environments::MANAGERS, picking};
use crate::{
    base::{fs, process},
    ecosystem::{Folder, listing, spelling},
};

/// A run that one of these stopped early is not green, and says so.
const HARMLESS: &str = "-q -v -vv -vvv -s -x -xq -xv -xvs -ra -rA -rf -rs --quiet --verbose \
                        --exitfirst --no-header --disable-warnings --tb= --color= --maxfail= --durations=";
/// They stand for where the program comes from, since that decides which packages it has.
const OWN: &str = "(the project's)";
const MACHINES: &str = "(the machine's)";

pub(super) fn respelt(folder: &Folder, words: &[&str]) -> Option<Vec<String>> {
    let (place, words) = match words {
        [manager, "run", rest @ ..] if is_managed_by(folder, manager) => (OWN, rest),
        _ => (place_of(folder, words.first()?)?, words),
    };
    let (program, arguments) = words.split_first()?;
    let program = program.rsplit('/').next()?.trim_end_matches(".exe");
    let (program, arguments) = match (program, arguments) {
        ("pytest" | "py.test", rest) | ("python" | "python3", ["-m", "pytest", rest @ ..]) => {
            let mut rest = spelling::without(rest, HARMLESS);
            if matches!(&rest[..], [only] if holds_every_test(folder, only)) {
                rest.clear();
            }
            ("pytest", rest)
        }
        ("python" | "python3", rest) => ("python", spelling::without(rest, "-v --verbose")),
        _ => return None,
    };
    Some([spelling::owned(&[place, program]), arguments].concat())
}

fn is_managed_by(folder: &Folder, program: &str) -> bool {
    let is_used = |sign: &str| folder.upwards().any(|it| it.shows(sign));
    MANAGERS.iter().any(|(manager, sign)| *manager == program && is_used(sign))
}

/// `None` for a path that leads to neither.
fn place_of(folder: &Folder, program: &str) -> Option<&'static str> {
    let is_path = program.contains('/');
    let found = if is_path {
        Some(fs::tidy(&folder.path().join(program)))
    } else {
        process::which(program)
    };
    let own_bin = folder.installed("python").map(|it| it.parent().under(folder.root));
    if own_bin.is_some_and(|bin| found.is_some_and(|it| it.parent() == Some(&bin))) {
        Some(OWN)
    } else if is_path {
        None
    } else {
        Some(MACHINES)
    }
}

/// Whether pytest finds no test outside `dir`.
fn holds_every_test(folder: &Folder, dir: &str) -> bool {
    let Some(dir) = folder.dir.join(dir).filter(|it| it.under(folder.root).is_dir()) else {
        return false;
    };
    let settings = picking::pytest_settings(folder);
    if dir == folder.dir {
        return !settings.contains("testpaths");
    }
    let Ok(mut others) = listing::own(folder.root) else { return false };
    others.retain(|file| file.is_within(&folder.dir) && !file.is_within(&dir));
    !["doctest", "python_files"].iter().any(|it| settings.contains(it))
        && !others.iter().any(|file| picking::is_collected(file.name()))
}
