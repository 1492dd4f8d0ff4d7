//! Works out the lists that one call hands to another, as in `git ls-files -o | xargs rm`.
//!
//! No part of the command runs: git is asked a query of our own, and the rest is imitated. Where a
//! filter is not understood, the list stays longer than it will be.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use regex_lite::RegexBuilder;

use super::{Step, find, git, unsaved::is_disposable_place};
use crate::{
    base::{
        fs, pattern,
        root::Root,
        shell::{Call, Form, Options, Word},
    },
    ecosystem::files,
};

/// Of lists that are made from lists, as along a pipe.
const MOST_DEPTH: usize = 100;
const GREP: &str = "invert-match,v ignore-case,i fixed-strings,F extended-regexp,E perl-regexp,P \
                    line-regexp,x files-with-matches,l files-without-match,L files regexp,e= \
                    include,glob,g= exclude= exclude-dir= type,t= file,f=";

impl Step<'_> {
    /// `words` with each list spelt out, and without what cannot be known.
    pub(super) fn spelt_out(self, words: &[Word]) -> Vec<Word> {
        let mut all = Vec::new();
        for word in words {
            if let Some(list) = &word.list {
                let before = &word.text[..list.span.start];
                let after = &word.text[list.span.end..];
                let items = self.items(&list.from).into_iter().filter(|it| !is_in_tools_folder(it));
                all.extend(items.map(|item| Word::unquoted(&format!("{before}{item}{after}"))));
            } else if word.form != Form::Unknown {
                let is_glob = word.form == Form::Glob;
                let search = is_glob.then(|| find::like_glob(&word.text, self.call)).flatten();
                all.extend(search.iter().flat_map(|it| self.printed(it)).map(Word::literal));
                all.push(self.through_links(word.clone()));
            }
        }
        all
    }

    /// The lines that `call` prints, and the names that a shell, `cut` or `awk` may take from them.
    pub(super) fn items(self, call: &Call) -> Vec<String> {
        let is_whole = |line: &str| call.program() == "find" || call.cwd.join(line).exists();
        let mut items = Vec::new();
        for line in self.printed(call) {
            let line = line.trim();
            if line.contains(char::is_whitespace) && !is_whole(line) {
                let (_, rest) = line.split_once(char::is_whitespace).unwrap_or_default();
                items.push(rest.trim().trim_matches('"').to_owned());
                // `git branch` marks the present branch with a star.
                items.extend(line.split_whitespace().filter(|it| *it != "*").map(str::to_owned));
            }
            if !line.is_empty() && !line.starts_with('#') {
                items.push(line.to_owned());
            }
        }
        let mut seen = BTreeSet::new();
        items.retain(|item| seen.insert(item.clone()));
        items
    }

    fn printed(mut self, call: &Call) -> Vec<String> {
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            self.give_up();
        }
        let input = || call.source().map(|it| self.printed(&it)).unwrap_or_default();
        let operands =
            || self.spelt_out(&call.operands(&[]).into_iter().cloned().collect::<Vec<_>>());
        let is_scratch = |start: &Word| self.is_scratch(&call.cwd.join(&start.text));
        match call.program() {
            _ if self.is_late() => Vec::new(),
            "echo" | "printf" => {
                let texts = operands().into_iter().flat_map(|word| as_typed(&word, &call.cwd));
                texts
                    .flat_map(|text| lines(&text.replace("\\n", "\n").replace("\\0", "\0")))
                    .collect()
            }
            "" | "cat" | "sort" | "uniq" | "tac" | "head" | "tail" => {
                let files = call.paths(&operands()).into_iter();
                files.flat_map(|file| self.content(&file)).chain(input()).collect()
            }
            "ls" => listed(call, &operands()),
            "find" if call.search().starts.iter().all(is_scratch) => Vec::new(),
            "find" => self.found_by(call),
            "dirname" | "basename" => {
                let part = |name: String| match name.trim_end_matches('/').rsplit_once('/') {
                    Some((folder, _)) if call.program() == "dirname" => folder.to_owned(),
                    None if call.program() == "dirname" => ".".to_owned(),
                    parts => parts.map_or(&*name, |it| it.1).to_owned(),
                };
                operands().iter().flat_map(|word| as_typed(word, &call.cwd)).map(part).collect()
            }
            "fd" | "fdfind" => self.found_by(&find::like_fd(call)),
            "git" => git::subcommand(call).map(|it| git::queries::printed(&it)).unwrap_or_default(),
            "grep" | "egrep" | "fgrep" | "rg" => self.searched(call),
            "awk" | "cut" | "sed" | "tr" | "xargs" | "tee" | "perl" => input(),
            _ => Vec::new(),
        }
    }

    /// Whether a search of `dir` can find nothing that would be missed.
    fn is_scratch(self, dir: &Path) -> bool {
        let dir = fs::resolve(dir).unwrap_or_default();
        is_disposable_place(&dir)
            && !self.root().starts_with(&dir)
            && Root::marked(&dir).is_none()
            && !dir.starts_with(self.root())
    }

    /// The lines of a file, with those that an earlier call writes to it.
    pub(super) fn content(self, file: &Path) -> Vec<String> {
        let present = fs::read_bounded(file).unwrap_or_default();
        let mut content = lines(&String::from_utf8_lossy(&present));
        for (at, call) in self.earlier.iter().enumerate().take_while(|_| !self.is_late()) {
            let tees = if call.program() == "tee" { call.operands(&[]) } else { Vec::new() };
            let written = call.paths(call.outputs.iter().chain(&call.appends).chain(tees));
            if written.iter().any(|it| it == file) {
                content.extend(Step { earlier: &self.earlier[..at], ..self }.printed(call));
            }
        }
        content
    }

    fn searched(self, call: &Call) -> Vec<String> {
        let mut options = call.options(GREP);
        let mut patterns: Vec<_> = options.values("regexp").cloned().collect();
        if patterns.is_empty() && !options.has("files") && !options.operands.is_empty() {
            patterns.push(options.operands.remove(0));
        }
        let selects = matcher(call, &options, &patterns);
        let places = self.spelt_out(&options.operands);
        if !["files-with-matches", "files-without-match", "files"].iter().any(|it| options.has(it))
        {
            let from_files = call.paths(&places).into_iter().flat_map(|file| self.content(&file));
            let from_input = call.source().into_iter().flat_map(|it| self.printed(&it));
            let is_kept = |line: &String| selects(line) != Some(options.has("invert-match"));
            return from_files.chain(from_input).filter(is_kept).collect();
        }
        let every_file = "-name .git -prune -o -type f -print".split(' ').map(Word::literal);
        let search = places.into_iter().chain(every_file);
        let is_listed = |file: &String| {
            let text = fs::read_bounded(&call.cwd.join(file)).unwrap_or_default();
            let name = file.rsplit('/').next().unwrap_or(file);
            let fits =
                |glob: &Word| glob.text.starts_with('!') || pattern::matches(&glob.text, name);
            (!options.has("include") || options.values("include").any(fits))
                && selects(&String::from_utf8_lossy(&text))
                    != Some(options.has("files-without-match"))
        };
        self.found_by(&call.beside("find", search))
            .into_iter()
            .take_while(|_| !self.is_late())
            .filter(is_listed)
            .collect()
    }
}

/// Such items can be very many, and none would be missed.
fn is_in_tools_folder(item: &str) -> bool {
    let mut folders = item.trim_end_matches('/').rsplit('/').skip(1);
    Path::new(item).is_relative() && folders.any(files::is_only_for_tools)
}

fn lines(text: &str) -> Vec<String> {
    text.split(['\n', '\0']).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

/// The names that the shell makes of `word`.
pub(super) fn as_typed(word: &Word, cwd: &Path) -> Vec<String> {
    let shown = |path: PathBuf| match path.strip_prefix(cwd) {
        Ok(rest) if !word.text.starts_with('/') => fs::slashed(rest),
        _ => fs::slashed(&path),
    };
    let matches = if word.form == Form::Glob { word.paths(cwd) } else { Vec::new() };
    if matches.is_empty() {
        vec![word.text.clone()]
    } else {
        matches.into_iter().map(shown).collect()
    }
}

fn listed(ls: &Call, operands: &[Word]) -> Vec<String> {
    let here = [Word::literal(".")];
    let operands = if ls.operands(&[]).is_empty() { &here } else { operands };
    let inside = |name: String| match fs::names_in(&ls.cwd.join(&name)) {
        Ok(mut names) if ls.cwd.join(&name).is_dir() && !ls.has(&["-d"]) => {
            names.retain(|it| !it.starts_with('.') || ls.has(&["-a", "-A"]));
            names
        }
        _ => vec![name],
    };
    operands.iter().flat_map(|word| as_typed(word, &ls.cwd)).flat_map(inside).collect()
}

/// Whether grep's patterns match a text. `None` where they cannot be followed.
fn matcher(
    call: &Call,
    options: &Options,
    patterns: &[Word],
) -> impl Fn(&str) -> Option<bool> + use<> {
    let is_extended = ["egrep", "rg"].contains(&call.program())
        || options.has("extended-regexp")
        || options.has("perl-regexp");
    let translate = |word: &Word| {
        if options.has("fixed-strings") || call.program() == "fgrep" {
            regex_lite::escape(&word.text)
        } else if is_extended {
            word.text.clone()
        } else {
            from_basic(&word.text, "|(){}+?")
        }
    };
    let any = patterns.iter().map(translate).collect::<Vec<_>>().join("|");
    let pattern = if options.has("line-regexp") { format!("^(?:{any})$") } else { any };
    let is_known = !patterns.is_empty()
        && !options.has("file")
        && patterns.iter().all(|word| word.form <= Form::Glob);
    let mut builder = RegexBuilder::new(&pattern);
    let regex = builder.case_insensitive(options.has("ignore-case")).multi_line(true).build().ok();
    // The regular expression would take a hundred times as long.
    let is_plain = !options.has("ignore-case") && regex_lite::escape(&pattern) == pattern;
    move |text| match &regex {
        _ if !is_known => None,
        _ if is_plain => Some(text.contains(&pattern)),
        regex => regex.as_ref().map(|it| it.is_match(text)),
    }
}

/// A pattern in which each of `swapped` is special only after a backslash, in the usual syntax.
pub(super) fn from_basic(pattern: &str, swapped: &str) -> String {
    let mut usual = String::new();
    let mut letters = pattern.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' if letters.peek().is_some_and(|it| swapped.contains(*it)) => {
                usual.extend(letters.next());
            }
            '\\' => usual.extend([letter].into_iter().chain(letters.next())),
            _ if swapped.contains(letter) => usual.extend(['\\', letter]),
            _ => usual.push(letter),
        }
    }
    usual
}
