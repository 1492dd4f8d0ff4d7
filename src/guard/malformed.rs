//! JSON and frontmatter that a commit would break.

use std::collections::BTreeMap;

use jsonc_parser::{CollectOptions, ParseOptions};
use serde::de::IgnoredAny;

use super::commits::EXEMPTION;
use crate::{
    base::{
        Error, Result, Text, frontmatter::Document, git::Git, json, rel_path::stem_and_ending,
        words::is_listed,
    },
    ecosystem::roles::{self, Role},
};

const MOST_BYTES: usize = 8 << 20;
/// The first words of the names, and the folders, of files whose readers take comments.
const WITH_COMMENTS: &str = "tsconfig jsconfig tslint typedoc eslintrc babelrc swcrc oxlintrc deno biome turbo nx \
                             rush renovate wrangler cspell devcontainer appsettings launchsettings pyrightconfig \
                             api-extractor language-configuration .vscode .zed .devcontainer";
const COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

struct Staged<'a> {
    file: &'a str,
    old: &'a str,
    new: &'a str,
}

/// `raw` is what `git diff --raw -z --no-abbrev` printed. A file that did not parse before is some
/// other format, and a fixture may be broken on purpose.
pub(super) fn among(git: &Git, raw: &str) -> Result<Vec<String>> {
    let mut fields = raw.split_terminator('\0');
    let mut staged = Vec::new();
    while let Some(head) = fields.next() {
        let [_, mode, old, new, status] = head.split(' ').collect::<Vec<_>>()[..] else { break };
        let former_names = usize::from(status.starts_with(['R', 'C']));
        let Some(file) = fields.nth(former_names) else { break };
        let is_ours = is_listed("json jsonc md mdc mdx", stem_and_ending(file).1);
        if is_ours && mode.starts_with("100") && roles::of(file) != Role::Tests {
            staged.push(Staged { file, old, new });
        }
    }
    let ids: Vec<_> = staged.iter().flat_map(|it| [it.old, it.new]).collect();
    let blobs = git.blobs(&ids, MOST_BYTES)?;
    let contents: BTreeMap<_, _> = blobs.iter().map(|(id, bytes)| (id.as_str(), bytes)).collect();
    let fault = |file: &str, id: &str| check(Text::decode(file, contents.get(id)?).ok()?).err();
    let newly = |it: &Staged| {
        let error = fault(it.file, it.new)?;
        fault(it.file, it.old).is_none().then_some(error)
    };
    Ok(staged.iter().filter_map(newly).map(|error| error.brief()).collect())
}

fn check(text: Text) -> Result<()> {
    if text.content.trim().is_empty() || text.content.contains(EXEMPTION) {
        return Ok(());
    }
    if is_listed("json jsonc", stem_and_ending(&text.file).1) {
        return check_json(&text);
    }
    let mut repairs = Document::parse(text, &[])?.repairs.into_iter();
    match repairs.find(|it| it.message.ends_with("is not valid YAML")) {
        Some(it) => {
            let error = Error::unusable(format!("in the frontmatter, {}", it.message));
            Err(it.location.into_iter().fold(error, Error::at))
        }
        None => Ok(()),
    }
}

fn check_json(text: &Text) -> Result<()> {
    // Unlike a value, this takes any depth and any size of number.
    if serde_json::from_str::<IgnoredAny>(&text.content).is_ok() {
        return Ok(());
    }
    if !takes_comments(&text.file) {
        return json::parse(text).map(drop);
    }
    let parsed = jsonc_parser::parse_to_ast(&text.content, &CollectOptions::default(), &COMMENTS);
    parsed.map(drop).map_err(|cause| {
        let place = text.locate(cause.range().start..cause.range().end);
        Error::unusable(format!("not valid JSON: {}", cause.kind())).at(place)
    })
}

fn takes_comments(file: &str) -> bool {
    let (folders, name) = file.rsplit_once('/').unwrap_or(("", file));
    let first_word = name.trim_start_matches('.').split('.').next();
    stem_and_ending(name).1.eq_ignore_ascii_case("jsonc")
        || folders.split('/').chain(first_word).any(|it| is_listed(WITH_COMMENTS, it))
}
