//! Learns the secret values that a tool could print. They are read anew each time, and never stored.

use std::{
    env, fs as disk,
    path::{Path, PathBuf},
};

use crate::{
    base::{
        rel_path::stem_and_ending,
        secret::{self, Value, value},
    },
    host::Host,
    snapshot::{corner::Corner, secret_files},
};

/// From the user's home.
const CREDENTIALS: [&str; 19] = [
    ".env",
    ".netrc",
    ".pgpass",
    ".my.cnf",
    ".npmrc",
    ".pypirc",
    ".git-credentials",
    ".vault-token",
    ".aws/credentials",
    ".docker/config.json",
    ".kube/config",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".gem/credentials",
    ".terraform.d/credentials.tfrc.json",
    ".config/gh/hosts.yml",
    ".config/gcloud/application_default_credentials.json",
    ".streamlit/secrets.toml",
    ".claude.json",
];

/// `named` are the files that the call itself named.
pub(super) fn values(corner: &Corner, cwd: &Path, named: &[PathBuf]) -> Vec<Value> {
    let mut values = Vec::new();
    for file in secret_files::of(corner, cwd, named) {
        let mut found = secret::values(&file.to_string_lossy(), &secret::head(&file));
        drop_placeholders(&mut found, &file);
        values.append(&mut found);
    }
    let home = env::home_dir().unwrap_or_default();
    for file in CREDENTIALS.iter().map(|name| home.join(name)).chain(private_keys(&home)) {
        values.extend(in_file(&file, &file.to_string_lossy()));
    }
    // A host's folder may have another name.
    for host in Host::ALL {
        let dir = host.home();
        let profile = host.profile();
        if !dir.is_dir() {
            continue;
        }
        for name in profile.credentials {
            values.extend(in_file(&dir.join(name), &format!("{}/{name}", profile.home)));
        }
    }
    for (name, text) in env::vars_os() {
        let name = name.to_string_lossy();
        let text = text.to_string_lossy();
        values.extend(value::secrets(&name, &text, value::Source::Mixed));
    }
    values
}

fn in_file(file: &Path, usual_name: &str) -> Vec<Value> {
    let text = secret::head(file);
    if text.is_empty() { Vec::new() } else { secret::values(usual_name, &text) }
}

fn private_keys(home: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = disk::read_dir(home.join(".ssh")).into_iter().flatten().flatten();
    let is_public = |name: &str| {
        stem_and_ending(name).1 == "pub"
            || ["known_hosts", "authorized_keys", "config"].iter().any(|it| name.starts_with(it))
    };
    entries.filter(move |it| !is_public(&it.file_name().to_string_lossy())).map(|it| it.path())
}

/// A value that was copied from the template beside `file` is public, unless it looks like a real
/// key that got there by mistake.
fn drop_placeholders(values: &mut Vec<Value>, file: &Path) {
    if values.iter().all(|it| value::is_random(&it.text)) {
        return;
    }
    let beside = file.parent().and_then(|dir| disk::read_dir(dir).ok());
    let beside = beside.into_iter().flatten().flatten().map(|it| it.path());
    let templates: String =
        beside.filter(|it| secret::is_template(it)).map(|it| secret::head(&it)).collect();
    values.retain(|it| value::is_random(&it.text) || !templates.contains(&it.text));
}
