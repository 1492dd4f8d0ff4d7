//! Each cmdlet that handles files, as the POSIX program that does the same.

use super::{
    Reader,
    arguments::{Argument, Bound},
    listing::{every_file, with_dotfiles},
};
use crate::base::{
    shell::{Call, Form, Word},
    words::is_listed,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cmdlet {
    /// This program, on the same paths.
    Like(&'static str),
    Remove,
    /// This program, from the paths to the destination.
    Transfer(&'static str),
    Rename,
    Search,
    Write,
    Append,
    New,
    List,
    Resolve,
    Join,
    Expression,
    Process,
    Object,
    Upload,
}

use Cmdlet::{
    Append, Expression, Join, Like, List, New, Object, Process, Remove, Rename, Resolve, Search,
    Transfer, Upload, Write,
};

const ON_PATHS: &str = "Path=1 LiteralPath,PSPath,lp= Recurse,rf,fr Force Filter= Include= Exclude= \
                        TotalCount,First,Head= Tail,Last= Delimiter= PathType= Algorithm= n=";
const TRANSFER: &str =
    "Path=1 Destination,DestinationPath=2 LiteralPath,PSPath,lp= Filter= Include= Exclude=";
const WRITE: &str = "Path,FilePath=1 Value,InputObject=2 LiteralPath,PSPath,lp= Append Width=";

/// Names with their aliases, and the parameters for [`Bound::of`].
const CMDLETS: &[(&str, Cmdlet, &str)] = &[
    ("Remove-Item ri rm rmdir rd del erase", Remove, ON_PATHS),
    ("Get-Content gc cat type Import-Csv ipcsv Format-Hex fhx", Like("cat"), ON_PATHS),
    ("Set-Location sl cd chdir", Like("cd"), ON_PATHS),
    ("Push-Location pushd", Like("pushd"), ON_PATHS),
    ("Pop-Location popd", Like("popd"), ON_PATHS),
    ("Get-Location gl pwd", Like("pwd"), ON_PATHS),
    ("Get-Item gi", Like("ls"), ON_PATHS),
    ("Test-Path", Like("test"), ON_PATHS),
    ("mkdir md", Like("mkdir"), ON_PATHS),
    ("Move-Item mi mv move", Transfer("mv"), TRANSFER),
    ("Copy-Item cpi cp copy", Transfer("cp"), TRANSFER),
    ("Compress-Archive", Transfer("zip"), TRANSFER),
    ("Rename-Item rni ren", Rename, "Path=1 NewName=2 LiteralPath,PSPath,lp="),
    (
        "Select-String sls",
        Search,
        "Pattern=1 Path=2 LiteralPath,PSPath,lp= Quiet NotMatch Include= Exclude= Context=",
    ),
    ("Set-Content sc Out-File Clear-Content clc Tee-Object tee Export-Csv", Write, WRITE),
    ("Add-Content ac", Append, WRITE),
    ("New-Item ni", New, "Path=1 Name= ItemType,Type= Value,Target= Force"),
    (
        "Get-ChildItem gci ls dir",
        List,
        "Path=1 Filter=2 LiteralPath,PSPath,lp= Recurse,s Force,Hidden File,af Directory,ad Depth= \
         Include= Exclude= Attributes=",
    ),
    ("Resolve-Path rvpa Convert-Path cvpa", Resolve, ON_PATHS),
    ("Join-Path", Join, "Path=1 ChildPath,AdditionalChildPath=2"),
    ("Invoke-Expression iex", Expression, "Command=1"),
    (
        "Start-Process saps start",
        Process,
        "FilePath=1 ArgumentList,Args=2 WorkingDirectory= Verb= WindowStyle=",
    ),
    ("New-Object", Object, "TypeName=1 ArgumentList,Args=2"),
    ("Invoke-WebRequest iwr Invoke-RestMethod irm", Upload, "Uri=1 InFile= OutFile="),
];

pub(super) fn literals<const N: usize>(texts: [&str; N]) -> Vec<Word> {
    texts.map(Word::literal).to_vec()
}

impl Reader<'_> {
    /// `None` if there is no cmdlet of this name.
    pub(super) fn known(&mut self, name: &str, arguments: &[Argument]) -> Option<Vec<Word>> {
        let &(_, cmdlet, syntax) = CMDLETS.iter().find(|row| is_listed(row.0, name))?;
        Some(self.cmdlet(cmdlet, &Bound::of(syntax, arguments)))
    }

    /// The paths that a cmdlet is given, by name or else down the pipeline.
    pub(super) fn paths(&self, given: &Bound) -> Vec<Word> {
        if given.has("Path") || given.has("LiteralPath") {
            let exact = given.get("LiteralPath").iter().map(|word| self.exact_path(word));
            return given.get("Path").iter().map(|word| self.path(word)).chain(exact).collect();
        }
        self.piped().iter().map(|word| self.path(word)).collect()
    }

    fn cmdlet(&mut self, cmdlet: Cmdlet, given: &Bound) -> Vec<Word> {
        let paths = self.paths(given);
        let names_variables = |word: &Word| word.text.to_lowercase().starts_with("env:");
        match cmdlet {
            _ if given.has("WhatIf") => Vec::new(),
            Like("cat" | "ls") | List if paths.iter().any(names_variables) => {
                self.run("printenv", Vec::new())
            }
            Like("ls") => self.run("ls", [literals(["-d"]), paths].concat()),
            Like("cat") => self.run("cat", paths.into_iter().flat_map(every_file).collect()),
            Like(program) => self.run(program, paths),
            Remove => self.remove(given),
            Transfer(program) => {
                let to = given.get("Destination").last().map(|word| self.exact_path(word));
                let to = vec![to.unwrap_or_else(|| Word::literal("."))];
                self.run(program, if program == "zip" { [to, paths] } else { [paths, to] }.concat())
            }
            Rename => {
                let from = self.one(paths);
                let mut to =
                    Word::literal(&from.text[..from.text.rfind('/').map_or(0, |at| at + 1)]);
                to.push(self.one(given.get("NewName").to_vec()));
                self.run("mv", vec![from, to])
            }
            Search => self.search(given),
            Write | Append => {
                let text =
                    if given.has("Value") { given.get("Value").to_vec() } else { self.piped() };
                let mut call = self.walk.blank().beside("echo", text);
                let adds = cmdlet == Append || given.has("Append");
                if given.has("Path") || given.has("LiteralPath") || given.has("Value") {
                    *(if adds { &mut call.appends } else { &mut call.outputs }) = paths;
                }
                self.start(call)
            }
            New => self.create(given),
            List => self.list(given),
            Resolve => paths,
            Join => {
                let mut whole = self.one(paths);
                for child in given.get("ChildPath") {
                    whole.push(Word::literal("/"));
                    whole.push(child.clone());
                }
                vec![whole]
            }
            Expression => {
                let piped = self.walk.input.as_ref().map(|call| call.args()).unwrap_or_default();
                self.read_text(&Word::spaced(&[given.get("Command"), piped].concat()).text);
                vec![Word::unknown()]
            }
            Process => {
                let program = Word::spaced(given.get("FilePath")).text.replace('\'', "''");
                let arguments = Word::spaced(given.get("ArgumentList")).text;
                self.read_text(&format!("& '{program}' {arguments}"));
                Vec::new()
            }
            Object => {
                let class = Word::spaced(given.get("TypeName")).text;
                self.static_method(&class, "new", given.get("ArgumentList").to_vec())
            }
            Upload => {
                let named = |name| given.get(name).iter().map(|it| self.exact_path(it)).collect();
                let call = self.walk.blank().beside("curl", given.get("Uri").to_vec());
                self.start(Call { inputs: named("InFile"), outputs: named("OutFile"), ..call })
            }
        }
    }

    fn remove(&mut self, given: &Bound) -> Vec<Word> {
        let is_narrowed = ["Filter", "Include", "Exclude"].iter().any(|name| given.has(name));
        let is_named = given.has("Path") || given.has("LiteralPath");
        let paths = if is_narrowed && is_named { self.list(given) } else { self.paths(given) };
        // Without `-Recurse` it asks about a folder, and a host may have it answered.
        let is_folder =
            |it: &Word| it.form == Form::Literal && self.walk.scope.cwd.join(&it.text).is_dir();
        let option = if given.has("Recurse") || paths.iter().any(is_folder) { "-rf" } else { "-f" };
        self.run(
            "rm",
            [literals([option, "--"]), paths.into_iter().flat_map(with_dotfiles).collect()]
                .concat(),
        )
    }

    fn create(&mut self, given: &Bound) -> Vec<Word> {
        let mut paths = self.paths(given);
        if let [name] = given.get("Name") {
            let mut path = paths.pop().unwrap_or_else(|| Word::literal("."));
            path.push(Word::literal(format!("/{}", name.text)));
            paths = vec![path];
        }
        if given.get("ItemType").iter().any(|kind| kind.text.starts_with(['d', 'D'])) {
            self.run("mkdir", paths.clone());
        } else if given.has("Force") {
            let call = self.walk.blank().beside("echo", given.get("Value").to_vec());
            self.start(Call { outputs: paths.clone(), ..call });
        } else {
            self.run("touch", paths.clone());
        }
        paths
    }
}
