//! Which files hold secrets.

mod entries;
pub(crate) mod mark;
pub(crate) mod pairs;
pub(crate) mod shapes;
pub(crate) mod value;

use std::{fmt, fs::File, io::Read, path::Path};

use super::{git::Git, rel_path::stem_and_ending, words::is_listed};
pub(crate) use value::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Secret {
    EnvFile,
    PrivateKey,
    CredentialStore,
    /// Of a tool or a host, with a key among them.
    Settings,
}

use Secret::{CredentialStore, EnvFile, PrivateKey, Settings};

/// What shows that a file of some name is secret.
#[derive(Debug, Clone, Copy)]
enum Sign {
    Name,
    /// A line with one of these, and no variable.
    Line(&'static [&'static str]),
    Values,
}

/// Of a larger file, only the start is read.
const MOST_BYTES: u64 = 8 << 20;

/// Parts of a name that mark it as a pattern for the real thing.
const TEMPLATE_WORDS: &str = "example examples sample template tmpl tpl dist defaults schema";

/// Endings of code and prose, as in `.env.d.ts`.
const SOURCE_ENDINGS: &str = "ts js mjs cjs py rb go rs md";

const KEY_LINE: Sign = Sign::Line(&["PRIVATE KEY"]);

/// By the end of the path.
#[rustfmt::skip]
const FILES: &[(Secret, Sign, &[&str])] = &[
    (EnvFile, Sign::Name, &[".env", "/.dev.vars"]),
    (EnvFile, Sign::Values, &["/.envrc", "/.envrc.local", "/.flaskenv", "/.secrets", "/.renviron"]),
    (PrivateKey, Sign::Name, &["/id_rsa", "/id_dsa", "/id_ecdsa", "/id_ed25519", "/id_ecdsa_sk", "/id_ed25519_sk"]),
    (PrivateKey, Sign::Name, &[".p12", ".pfx", ".jks", ".keystore", ".ppk", "/config/master.key"]),
    (PrivateKey, KEY_LINE, &[".pem", ".key", ".p8", ".asc", "_rsa", "_ed25519"]),
    (CredentialStore, Sign::Name, &["/.netrc", "/_netrc", "/.pgpass", "/.git-credentials", "/.vault-token"]),
    (CredentialStore, Sign::Name, &["/.aws/credentials", "/.docker/config.json", "/.kube/config", ".kdbx"]),
    (CredentialStore, Sign::Name, &["/.cargo/credentials", "/.cargo/credentials.toml", "/.gem/credentials"]),
    (CredentialStore, Sign::Name, &["/gh/hosts.yml", "/application_default_credentials.json", "/credentials.tfrc.json"]),
    (CredentialStore, Sign::Name, &["/.claude/.credentials.json", "/.codex/auth.json", "/oauth_creds.json"]),
    (CredentialStore, Sign::Line(&["_authToken=", "_password=", "_auth="]), &["/.npmrc"]),
    (CredentialStore, Sign::Line(&["password"]), &["/.pypirc"]),
    (CredentialStore, Sign::Line(&["\"private_key\"", "\"client_secret\""]), &["account.json"]),
    (CredentialStore, Sign::Values, &["/credentials.json", "/credentials.toml", "/credentials.yml", "/credentials.yaml", "/.my.cnf"]),
    (CredentialStore, Sign::Values, &["/.yarnrc.yml", "/auth.json", "/key.properties", "/keystore.properties"]),
    (Settings, Sign::Values, &[".tfvars", ".tfvars.json", ".tfstate", ".tfstate.backup", "/local.settings.json"]),
    (Settings, Sign::Values, &["secrets.toml", "secrets.json", "secrets.yml", "secrets.yaml", "secrets.ini", "secrets.properties"]),
    (Settings, Sign::Values, &["/.claude/settings.json", "/.claude/settings.local.json", "/.claude.json", "/.mcp.json"]),
    (Settings, Sign::Values, &["/.codex/config.toml", "/.gemini/settings.json", "/.qwen/settings.json", "/.cursor/mcp.json", "/.vscode/mcp.json"]),
    (Settings, Sign::Values, &["/opencode.json", "/opencode.jsonc"]),
];

/// What kind of secret is at `path`, or at the end of the link that it is.
pub(crate) fn at(path: &Path) -> Option<Secret> {
    // `.env` is also a common name for a Python environment.
    if path.is_dir() {
        return None;
    }
    let judge = |path: &Path| {
        let kind = classify(&path.to_string_lossy(), || head(path))?;
        (kind != EnvFile || !is_ordinary(path)).then_some(kind)
    };
    judge(path).or_else(|| judge(&path.canonicalize().ok().filter(|real| real != path)?))
}

/// Whether an environment file is committed, and holds no secret.
fn is_ordinary(file: &Path) -> bool {
    let committed = || {
        let git = Git::within(file.parent()?)?;
        git.show("HEAD", file.file_name()?.to_str()?)
    };
    let is_harmless = |text: &str| values(&file.to_string_lossy(), text).is_empty();
    file.is_file()
        && is_harmless(&head(file))
        && committed().is_some_and(|it| is_harmless(&String::from_utf8_lossy(&it)))
}

/// Judges a file by its path, and asks for its content only where the path does not settle it.
pub(crate) fn classify(path: &str, content: impl FnOnce() -> String) -> Option<Secret> {
    let (kind, sign) = by_name(path)?;
    let is_shown = match sign {
        Sign::Name => true,
        Sign::Line(marks) => content()
            .lines()
            .any(|line| marks.iter().any(|mark| line.contains(mark)) && !line.contains("${")),
        Sign::Values => !values(path, &content()).is_empty(),
    };
    is_shown.then_some(kind)
}

/// Whether a file of this name is secret, or is so with the right content.
pub(crate) fn may_be(path: &str) -> bool {
    by_name(path).is_some()
}

fn by_name(path: &str) -> Option<(Secret, Sign)> {
    let path = format!("/{}", path.to_ascii_lowercase().replace('\\', "/"));
    let (dir, name) = path.rsplit_once('/')?;
    let variant = name.strip_prefix(".env").and_then(|it| it.strip_prefix(['.', '-', '_', '~']));
    let listed =
        || FILES.iter().find(|(.., endings)| endings.iter().any(|ending| path.ends_with(ending)));
    let found = match variant.and_then(|it| it.rsplit('.').next()) {
        Some(ending) if is_listed(SOURCE_ENDINGS, ending) => return None,
        Some(_) => (EnvFile, Sign::Name),
        None => listed().map(|&(kind, sign, _)| (kind, sign)).or_else(|| by_folder(dir, name))?,
    };
    (!has_word(name, TEMPLATE_WORDS)).then_some(found)
}

fn by_folder(dir: &str, name: &str) -> Option<(Secret, Sign)> {
    let is_bare = stem_and_ending(name).1 == "txt" || !name.contains('.');
    match dir.rsplit('/').next()? {
        ".ssh" => Some((PrivateKey, KEY_LINE)),
        "secrets" | ".secrets" if is_bare => Some((CredentialStore, Sign::Values)),
        _ => {
            (dir.ends_with("/.envs") || dir.contains("/.envs/.")).then_some((EnvFile, Sign::Values))
        }
    }
}

fn has_word(name: &str, list: &str) -> bool {
    name.split(['.', '-', '_']).any(|word| is_listed(list, word))
}

/// The secrets in `text`, which the file at `path` holds. None unless it [`may_be`] secret.
pub fn values(path: &str, text: &str) -> Vec<Value> {
    let Some((kind, _)) = by_name(path) else { return Vec::new() };
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let source = if kind == EnvFile || name.contains("secrets.") {
        value::Source::EnvFile
    } else {
        value::Source::Mixed
    };
    let mut found = Vec::new();
    entries::each(name, text, &mut |name, text| found.extend(value::secrets(name, text, source)));
    found
}

/// Whether the file is the committed pattern for a secret one.
pub(crate) fn is_template(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    has_word(&name, TEMPLATE_WORDS)
        && has_word(&name, "env envrc vars tfvars secrets credentials npmrc config settings")
}

/// The start of a file, as text.
pub(crate) fn head(path: &Path) -> String {
    // Opening a pipe would block. A file that cannot be read here cannot be read by the tool.
    let Some(size) = path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len()) else {
        return String::new();
    };
    let mut bytes = Vec::with_capacity(size.min(MOST_BYTES) as usize + 1);
    let _ = File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
    // Which is all that tells the ASCII in UTF-16 from that in UTF-8.
    bytes.retain(|byte| *byte != 0);
    super::text::lossy(bytes)
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            EnvFile => "an environment file",
            PrivateKey => "a private key",
            CredentialStore => "a credential store",
            Settings => "a settings file with a key in it",
        })
    }
}
