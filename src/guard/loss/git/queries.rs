//! The names that a git command in a pipe or a substitution would print.
//!
//! The command is never run as it was typed. A query is put together from the options listed here,
//! none of which writes or starts a program.

use crate::{
    base::{
        git::Git,
        shell::{Call, Form},
    },
    guard::loss::lists::as_typed,
};

const REFS: &str =
    "merged= no-merged= contains= no-contains= format= sort= all,a remotes,r verbose,v list,l";
const CHANGES: &str = "name-only name-status z cached,staged relative diff-filter= no-renames r \
                       no-commit-id format= pretty max-count,n= 1";

/// Each verb, with the options that may be passed on and those that are always given.
const QUERIES: [(&str, &str, &[&str]); 13] = [
    ("check-ignore", "", &[]),
    (
        "ls-files",
        "others,o modified,m deleted,d cached,c ignored,i killed,k unmerged,u z exclude-standard \
         directory no-empty-directory full-name exclude,x= exclude-from,X= deduplicate",
        &[],
    ),
    ("ls-tree", "r d z name-only full-name full-tree", &[]),
    ("status", "short,s porcelain z untracked-files,u ignored no-renames", &[]),
    ("diff", CHANGES, &["--name-only", "--no-ext-diff", "--no-textconv"]),
    ("diff-tree", CHANGES, &["--name-only"]),
    ("diff-index", CHANGES, &["--name-only"]),
    ("show", CHANGES, &["--name-only", "--no-show-signature"]),
    (
        "grep",
        "files-with-matches,l,name-only files-without-match,L ignore-case,i extended-regexp,E \
         fixed-strings,F word-regexp,w e= null,z untracked I",
        &["--no-textconv"],
    ),
    ("clean", "dry-run,n d x X force,f exclude,e=", &["--dry-run"]),
    ("branch", REFS, &["--list"]),
    ("for-each-ref", REFS, &[]),
    ("rev-parse", "abbrev-ref", &[]),
];
/// For a list of files that cannot be followed: all that could be lost.
const UNCOMMITTED: [&str; 4] = ["ls-files", "--modified", "--others", "--exclude-standard"];

/// `call` starts at git's verb.
pub(in crate::guard::loss) fn printed(call: &Call) -> Vec<String> {
    let verb = call.program();
    if verb == "branch" && call.has(&["--show-current"]) {
        return Vec::from_iter(Git::enclosing(&call.cwd).and_then(|git| git.branch()));
    }
    let Some(&(_, syntax, always)) = QUERIES.iter().find(|row| row.0 == verb) else {
        return Vec::new();
    };
    let options = call.options(syntax);
    let mut args = vec![verb.to_owned()];
    args.extend(always.iter().map(|it| (*it).to_owned()).chain(options.spelt_out()));
    let (before, after) =
        options.operands.split_at(options.dashes.unwrap_or(options.operands.len()));
    args.extend(before.iter().flat_map(|word| as_typed(word, &call.cwd)));
    args.extend(options.dashes.map(|_| "--".to_owned()));
    args.extend(after.iter().flat_map(|word| as_typed(word, &call.cwd)));
    // `git status` has the same files in every format.
    let is_followed = (verb == "status" || !options.has_others)
        && options.operands.iter().all(|word| word.form <= Form::Glob);
    let args = match syntax {
        _ if is_followed => args.iter().map(String::as_str).collect(),
        REFS => vec!["branch", "--list"],
        _ if verb == "rev-parse" => return Vec::new(),
        _ => UNCOMMITTED.to_vec(),
    };
    let settings = ["core.quotePath=false", "diff.autoRefreshIndex=false", "color.ui=never"];
    let own = settings.into_iter().flat_map(|it| ["-c", it]).chain(["--no-literal-pathspecs"]);
    let text = Git { root: call.cwd.clone() }.run(&own.chain(args).collect::<Vec<_>>());
    let text = text.unwrap_or_default();
    let lines = text.split(['\n', '\0']).map(|line| line.trim_start_matches("Would remove "));
    lines.map(str::to_owned).collect()
}
