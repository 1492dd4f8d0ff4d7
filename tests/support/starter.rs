//! A program of its own, for Windows, which starts no script: as `NAME.exe`, it has `sh` run the
//! script `NAME` beside it.

use std::{
    env,
    os::windows::process::CommandExt,
    process::{Command, exit},
};

fn main() {
    let script = env::current_exe().unwrap().with_extension("");
    let mut sh = Command::new("sh");
    for word in [script.to_str().unwrap().replace('\\', "/")].into_iter().chain(env::args().skip(1))
    {
        sh.raw_arg(format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"")));
    }
    exit(sh.status().unwrap().code().unwrap());
}
