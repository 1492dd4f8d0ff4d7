//! The methods of .NET that handle files.

use poshtree::v2::{Node, NodeKind};

use super::{Reader, statements::SAME_PATH};
use crate::base::{
    shell::{Call, Word},
    words::is_listed,
};

const READING: &str = "ReadAllText ReadAllLines ReadAllBytes ReadLines OpenText OpenRead";

impl<'a> Reader<'a> {
    pub(super) fn method(&mut self, target: &'a Node, name: &str, args: &'a [Node]) -> Vec<Word> {
        if let NodeKind::TypeExpression(class) = &target.kind {
            let args = args.iter().flat_map(|it| self.evaluate(it)).collect();
            return self.static_method(class, name, args);
        }
        let subjects = self.evaluate(target);
        if is_listed("ForEach Where", name) {
            self.set("_", subjects.clone());
        }
        let args: Vec<_> = args.iter().flat_map(|it| self.evaluate(it)).collect();
        if is_listed(SAME_PATH, name) || is_listed("Where", name) {
            return subjects;
        }
        self.file_method(&subjects, name, &args)
    }

    pub(super) fn static_method(
        &mut self,
        class: &str,
        name: &str,
        mut args: Vec<Word>,
    ) -> Vec<Word> {
        let class = class.rsplit('.').next().unwrap_or(class);
        let rest = args.split_off(args.len().min(1));
        if is_listed("File Directory", class) {
            self.file_method(&args, name, &rest)
        } else if is_listed("StreamReader", class) {
            self.file_method(&args, "OpenText", &rest)
        } else if is_listed("FileInfo DirectoryInfo", class) || is_listed("GetFullPath", name) {
            args
        } else if is_listed("Path", class) && is_listed("Combine Join", name) {
            let mut whole = self.one(args);
            for part in rest {
                whole.push(Word::literal("/"));
                whole.push(part);
            }
            vec![whole]
        } else {
            vec![Word::unknown()]
        }
    }

    pub(super) fn file_method(&mut self, files: &[Word], name: &str, args: &[Word]) -> Vec<Word> {
        let mut files: Vec<_> = files.iter().map(|file| self.exact_path(file)).collect();
        let name = name.to_lowercase();
        let echo = || self.walk.blank().beside("echo", args.to_vec());
        match &*name {
            _ if is_listed(READING, &name) => self.run("cat", files),
            _ if name.starts_with("writeall") => self.start(Call { outputs: files, ..echo() }),
            _ if name.starts_with("appendall") => self.start(Call { appends: files, ..echo() }),
            "delete" => {
                let recurses = args.iter().any(|word| word.text == "true");
                files.insert(0, Word::literal(if recurses { "-r" } else { "-d" }));
                self.run("rm", files)
            }
            "move" | "moveto" | "copy" | "copyto" => {
                files.extend(args.first().map(|to| self.exact_path(to)));
                self.run(if name.starts_with("move") { "mv" } else { "cp" }, files)
            }
            _ => vec![Word::unknown()],
        }
    }
}
