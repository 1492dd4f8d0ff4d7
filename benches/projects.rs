//! Generated repositories.

use std::fmt::Write;

use crate::support::{Output, Project};

/// Modules `lib/d{n / 50}/m{n}.js`, of which each imports the next.
pub(crate) fn of_size(files: usize, commits: usize) -> Project {
    let project = Project::new();
    let mut stream = String::new();
    for commit in 0..commits {
        let subject = if commit % 3 == 0 { "Fix a thing" } else { "Add a thing" };
        write!(
            stream,
            "commit refs/heads/main\ncommitter T <t@example.com> {} +0000\ndata 11\n{subject}\n",
            1_700_000_000 + commit
        )
        .unwrap();
        for file in if commit == 0 { 0..files } else { commit * 7 % files..commit * 7 % files + 1 }
        {
            let code = format!("const next = require('./m{}');\n// {commit}\n", file + 1);
            write!(
                stream,
                "M 644 inline lib/d{}/m{file}.js\ndata {}\n{code}\n",
                file / 50,
                code.len()
            )
            .unwrap();
        }
    }
    project.git("init -q");
    Output::of(project.command("git").args(["fast-import", "--quiet"]), stream.as_bytes()).ok();
    project.git("reset -q --hard");
    project
}
