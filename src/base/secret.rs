//! Which files hold secrets.

use std::{fmt, fs::File, io::Read, path::Path};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Secret {
    EnvFile,
    PrivateKey,
    CredentialStore,
}

use Secret::{CredentialStore, EnvFile, PrivateKey};

/// Parts of a name that mark it as a pattern for the real thing.
const TEMPLATE_WORDS: &[&str] =
    &["example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema"];

/// Endings of code and prose, as in `.env.d.ts`.
const SOURCE_ENDINGS: &[&str] = &["ts", "js", "mjs", "cjs", "py", "rb", "go", "rs", "md"];

/// Path endings that give a file away.
const BY_NAME: &[(Secret, &[&str])] = &[
    (EnvFile, &[".env", "/.dev.vars"]),
    (
        PrivateKey,
        &["/id_rsa", "/id_dsa", "/id_ecdsa", "/id_ed25519", "/id_ecdsa_sk", "/id_ed25519_sk"],
    ),
    (PrivateKey, &[".p12", ".pfx", ".jks", ".keystore", ".ppk", "/config/master.key"]),
    (CredentialStore, &["/.netrc", "/_netrc", "/.pgpass", "/.git-credentials", "/.vault-token"]),
    (CredentialStore, &["/.aws/credentials", "/.docker/config.json", "/.kube/config", ".kdbx"]),
    (CredentialStore, &["/.cargo/credentials", "/.cargo/credentials.toml", "/.gem/credentials"]),
    (CredentialStore, &["/gh/hosts.yml", "/application_default_credentials.json"]),
    (CredentialStore, &["/.claude/.credentials.json", "/.codex/auth.json", "/oauth_creds.json"]),
];

/// Path endings that harmless files have too, each with the text that tells them apart.
const BY_CONTENT: &[(Secret, &[&str], &[&str])] = &[
    (PrivateKey, &[".pem", ".key", ".p8", ".asc", "_rsa", "_ed25519"], &["PRIVATE KEY"]),
    (CredentialStore, &["/.npmrc"], &["_authToken=", "_password=", "_auth="]),
    (CredentialStore, &["/.pypirc"], &["password"]),
    (
        CredentialStore,
        &["/credentials.json", "account.json"],
        &["\"private_key\"", "\"client_secret\""],
    ),
];

/// What kind of secret is at `path`, or at the end of the link that it is.
pub fn at(path: &Path) -> Option<Secret> {
    // `.env` is also a common name for a Python environment.
    if path.is_dir() {
        return None;
    }
    let judge = |path: &Path| classify(&path.to_string_lossy(), || head(path));
    judge(path).or_else(|| judge(&path.canonicalize().ok().filter(|real| real != path)?))
}

/// Judges a file by its path, and asks for its content only where the path does not settle it.
pub fn classify(path: &str, content: impl FnOnce() -> String) -> Option<Secret> {
    let path = format!("/{}", path.to_lowercase().replace('\\', "/"));
    let (dir, name) = path.rsplit_once('/')?;
    if name.split(['.', '-', '_']).any(|word| TEMPLATE_WORDS.contains(&word)) {
        return None;
    }
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| path.ends_with(ending));
    if let Some(variant) =
        name.strip_prefix(".env").and_then(|n| n.strip_prefix(['.', '-', '_', '~']))
    {
        let is_source = variant.rsplit('.').next().is_some_and(|end| SOURCE_ENDINGS.contains(&end));
        return (!is_source).then_some(EnvFile);
    }
    if let Some((kind, _)) = BY_NAME.iter().find(|(_, endings)| ends_with(endings)) {
        return Some(*kind);
    }
    let in_ssh_folder = dir.ends_with("/.ssh").then_some(&BY_CONTENT[0]);
    let (kind, _, marks) = BY_CONTENT.iter().find(|row| ends_with(row.1)).or(in_ssh_folder)?;
    // A line that takes its value from a variable gives nothing away.
    let reveals = |line: &str| marks.iter().any(|mark| line.contains(mark)) && !line.contains("${");
    content().lines().any(reveals).then_some(*kind)
}

/// Whether the file is the committed pattern for a secret one.
pub fn is_template(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let has = |words: &[&str]| name.split(['.', '-', '_']).any(|word| words.contains(&word));
    has(TEMPLATE_WORDS)
        && has(&["env", "vars", "secrets", "credentials", "npmrc", "config", "settings"])
}

/// The start of a file, as text.
pub fn head(path: &Path) -> String {
    let mut bytes = Vec::new();
    // Opening a pipe would block. A file that cannot be read here cannot be read by the tool.
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(64 * 1024).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            EnvFile => "an environment file",
            PrivateKey => "a private key",
            CredentialStore => "a credential store",
        })
    }
}
