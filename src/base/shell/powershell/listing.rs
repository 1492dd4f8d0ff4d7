//! `Get-ChildItem` and the cmdlets that narrow or use its files, as `find` and `grep`.

use std::sync::Arc;

use poshtree::v2::{Node, NodeKind};

use super::{
    Reader,
    arguments::{Argument, Bound},
    statements::SAME_PATH,
};
use crate::base::{
    shell::{Form, Word, lists},
    words::is_listed,
};

fn tests(line: &str) -> Vec<Word> {
    line.split(' ').map(Word::literal).collect()
}

/// On Windows, a wildcard also matches a name that starts with a dot.
pub(super) fn with_dotfiles(path: Word) -> Vec<Word> {
    let (folder, name) = path.text.split_at(path.text.rfind('/').map_or(0, |at| at + 1));
    let (Form::Glob, Some(rest)) = (&path.form, name.strip_prefix('*')) else {
        return vec![path];
    };
    let glob = |name: &str| Word { form: Form::Glob, ..Word::literal(format!("{folder}{name}")) };
    let whole = rest.starts_with('.').then(|| glob(rest));
    [glob(name), glob(&format!(".{name}"))].into_iter().chain(whole).collect()
}

/// The same, and a listing with no filter as each of its files.
pub(super) fn every_file(path: Word) -> Vec<Word> {
    if path.form == Form::Found(Vec::new()) {
        return vec![Word { form: Form::Found(vec!["*".into()]), ..path }];
    }
    with_dotfiles(path)
}

/// `find`'s test for any of `globs`.
fn any_name(globs: &[Word]) -> Vec<Word> {
    let each = globs.iter().flat_map(|glob| ["-o", "-iname", &glob.text].map(Word::literal));
    [tests("( -false"), each.collect(), tests(")")].concat()
}

/// `find`'s test for `$_.PROPERTY OPERATOR VALUE`, where it has one.
fn comparison(property: &str, operator: &str, value: &str) -> Option<Vec<Word>> {
    let operator = operator.to_lowercase();
    let is_negated = operator.starts_with("-not") || operator == "-ne";
    let glob = value.replace('\\', "/");
    let (test, pattern) = match (&*property.to_lowercase(), operator.trim_start_matches("-not")) {
        ("name", "-like" | "like" | "-eq" | "-ne") => ("-iname", glob),
        ("extension", "-like" | "like" | "-eq" | "-ne") => ("-iname", format!("*{glob}")),
        ("fullname", "-like" | "like" | "-eq" | "-ne") => ("-ipath", glob),
        ("fullname", "-match" | "match") => {
            ("-iregex", format!(".*({}).*", value.replace(r"\\", "/")))
        }
        ("name" | "extension", "-match" | "match") => {
            ("-iregex", format!(".*/[^/]*({})[^/]*", value.replace('^', "")))
        }
        _ => return None,
    };
    let negation = if is_negated { tests("-not") } else { Vec::new() };
    Some([negation, vec![Word::literal(test), Word::literal(pattern)]].concat())
}

/// `find`'s test for the script block of a `Where-Object`, where it has one.
fn condition_of(node: &Node) -> Option<Vec<Word>> {
    let group = |parts: &[Vec<Word>]| [tests("("), parts.concat(), tests(")")].concat();
    match &node.kind {
        NodeKind::Script(only) if only.len() == 1 => condition_of(&only[0]),
        NodeKind::Paren(inner) => condition_of(inner),
        NodeKind::MemberAccess { member, .. } if is_listed("PSIsContainer", member) => {
            Some(tests("-type d"))
        }
        NodeKind::Unary { op, operand } if is_listed("! -not", op) => {
            Some(group(&[tests("-not"), condition_of(operand)?]))
        }
        NodeKind::Binary { op, left, right } if is_listed("-and -or", op) => {
            let side = |side| condition_of(side).unwrap_or_else(|| tests("-unknown"));
            Some(group(&[side(left), tests(&op.to_lowercase()), side(right)]))
        }
        NodeKind::Binary { op, left, right } => {
            let NodeKind::MemberAccess { member, .. } = &left.kind else { return None };
            let NodeKind::StringLiteral { value, parts, .. } = &right.kind else { return None };
            if !parts.is_empty() {
                return None;
            }
            comparison(member, op, value.trim_matches(['"', '\'']))
        }
        _ => None,
    }
}

impl<'a> Reader<'a> {
    pub(super) fn list(&mut self, given: &Bound) -> Vec<Word> {
        let mut starts = self.paths(given);
        if starts.is_empty() {
            starts.push(Word::literal("."));
        }
        starts.into_iter().flat_map(|start| self.list_from(start, given)).collect()
    }

    fn list_from(&mut self, start: Word, given: &Bound) -> Vec<Word> {
        if self.walk.scope.cwd.join(&start.text).is_file() {
            return self.run("ls", vec![start]);
        }
        let (folder, name) = start.text.rsplit_once('/').unwrap_or((".", &start.text));
        let has_wildcard = start.form == Form::Glob && name.contains(['*', '?', '[']);
        let mut words = vec![if has_wildcard { Word::unquoted(folder) } else { start.clone() }];
        words.extend(tests("-regextype egrep -mindepth 1"));
        if !given.has("Recurse") && !given.has("Depth") {
            words.extend(tests("-maxdepth 1"));
        }
        if has_wildcard && name != "*" {
            words.extend(any_name(&[Word::literal(name)]));
        }
        for parameter in ["Filter", "Include"].into_iter().filter(|it| given.has(it)) {
            words.extend(any_name(given.get(parameter)));
        }
        for glob in given.get("Exclude") {
            words.extend(["-not", "-iname", &glob.text].map(Word::literal));
        }
        if !given.has("Force") {
            words.extend(tests("-not -name .git -not -path */.git/*"));
        }
        if given.has("File") || given.has("Directory") {
            words.extend(tests(if given.has("File") { "-type f" } else { "-type d" }));
        }
        self.run("find", words)
    }

    /// A condition that `find` has no test for lets everything through.
    pub(super) fn filter(&mut self, arguments: &[Argument<'a>]) -> Vec<Word> {
        let words: Vec<_> = arguments.iter().flat_map(|it| &it.words).collect();
        let condition = match (arguments.iter().find_map(|it| it.block), &words[..]) {
            (Some(body), _) => {
                let piped = self.piped();
                self.set("_", piped);
                self.perhaps(body);
                condition_of(body)
            }
            (None, [property, operator, value]) => {
                comparison(&property.text, &operator.text, &value.text)
            }
            _ => None,
        };
        let Some(condition) = condition else { return self.piped() };
        let narrowed = |word: Word| match &word.list {
            Some(list) if list.from.program() == "find" => {
                let mut find = (*list.from).clone();
                find.words.extend(condition.clone());
                lists::printed_by(&Arc::new(find))
            }
            _ => vec![word],
        };
        self.piped().into_iter().flat_map(narrowed).collect()
    }

    pub(super) fn for_each(&mut self, arguments: &[Argument<'a>]) -> Vec<Word> {
        let piped = self.piped();
        let mut values = Vec::new();
        let outer = self.walk.input.take();
        for argument in arguments.iter().filter(|it| !it.is_parameter) {
            self.set("_", piped.clone());
            values.extend(match argument.block {
                Some(body) => self.perhaps(body),
                None if is_listed(SAME_PATH, &argument.words[0].text) => piped.clone(),
                None => self.file_method(&piped, &argument.words[0].text, &[]),
            });
        }
        self.walk.input = outer;
        values
    }

    pub(super) fn search(&mut self, given: &Bound) -> Vec<Word> {
        let mut words = tests("-iE");
        for (switch, option) in [("Quiet", "-q"), ("NotMatch", "-v")] {
            words.extend(given.has(switch).then(|| Word::literal(option)));
        }
        for (parameter, option) in
            [("Pattern", "-e"), ("Include", "--include"), ("Exclude", "--exclude")]
        {
            words.extend(
                given.get(parameter).iter().flat_map(|it| [Word::literal(option), it.clone()]),
            );
        }
        // Down the pipeline come either files to search, or the lines themselves.
        let is_named = given.has("Path") || given.has("LiteralPath");
        let is_file = |word: &Word| {
            is_named || word.list.as_ref().is_some_and(|it| is_listed("find ls", it.from.program()))
        };
        let files: Vec<_> =
            self.paths(given).into_iter().filter(is_file).flat_map(with_dotfiles).collect();
        if files.iter().any(|word| word.form == Form::Found(Vec::new())) {
            words.extend(tests("-r"));
        }
        self.run("grep", [words, files].concat())
    }
}
