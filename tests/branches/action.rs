//! The steps of action.yml, run as GitHub's runner would, with a release and a remote on the disk.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::{branched, formats::commands_in};
use crate::support::{
    Output, PITON, Project, repository,
    session::{RUNNER, SUBTRACTS, sums},
};

const NAME: &str = concat!("piton-", env!("CARGO_PKG_VERSION"), "-linux-x86_64");
const TOKEN: &str = "made-up-token-0123";

/// For a machine that has no curl, which GitHub's runners do.
const CURL: &str = r#"#!/bin/sh
while [ $# -gt 0 ]; do
    case $1 in --output) to=$2 ;; --url) from=$2 ;; esac
    shift
done
exec cp "$(printf %s "${from#file://}" | sed 's/%20/ /g')" "$to"
"#;

fn action() -> Value {
    serde_yaml::from_str(&fs::read_to_string(repository().join("action.yml")).unwrap()).unwrap()
}

fn url(path: &Path) -> String {
    format!("file://{}", path.display()).replace(' ', "%20")
}

struct Job {
    /// A shallow clone, at the merge of the pull request.
    checkout: Project,
    release: Project,
    /// Each expression that the action may use, with its value.
    context: BTreeMap<&'static str, String>,
}

impl Job {
    /// For a pull request from `origin`'s branch `work` into `base`, which has moved on since.
    fn of(origin: &Project, base: &str) -> Self {
        origin.run("git", &["branch", "-m", "main", base]).ok();
        origin.run("git", &["checkout", "-q", base]).ok();
        origin.file("NEWS.md", "Later.\n").commit("Move on").git("checkout -q --detach");
        origin.git("merge -q --no-ff --no-edit work");
        origin.git("update-ref refs/pull/1/merge HEAD");
        let checkout = origin.sibling("checkout");
        checkout.user_config("").git("init -q");
        if checkout.sh("command -v curl").code != Some(0) {
            checkout.script("../home dir/bin/curl", CURL);
        }
        let remote = format!("file://{}", origin.root.display());
        checkout.run("git", &["remote", "add", "origin", &remote]).ok();
        checkout.git("fetch -q --depth=1 origin refs/pull/1/merge");
        checkout.git("checkout -q FETCH_HEAD");

        let release = origin.sibling("release");
        // A debug build is too large to pack in every test.
        release.script(&format!("{NAME}/piton"), &format!("#!/bin/sh\nexec '{PITON}' \"$@\"\n"));
        release.sh(&format!("tar -czf {NAME}.tar.gz {NAME} && sha256sum *.gz > SHA256SUMS")).ok();
        let context = BTreeMap::from([
            ("github.action_repository", String::new()),
            ("inputs.archives", url(&release.root)),
            ("inputs.base", base.to_owned()),
            ("inputs.directory", ".".into()),
            ("inputs.sha256", String::new()),
            ("inputs.token", TOKEN.into()),
        ]);
        Self { checkout, release, context }
    }

    fn with(mut self, expression: &'static str, value: &str) -> Self {
        self.context.insert(expression, value.to_owned());
        self
    }

    fn temp(&self, name: &str) -> PathBuf {
        self.checkout.home.join("tmp").join(name)
    }

    /// The output of the last step that ran.
    fn run(&self, event: &str) -> Output {
        let mut last = None;
        for step in action()["runs"]["steps"].as_array().unwrap() {
            let mut bash = self.checkout.command(step["shell"].as_str().unwrap());
            bash.args(["--noprofile", "--norc", "-eo", "pipefail", "-c"]);
            bash.arg(step["run"].as_str().unwrap());
            bash.env("GITHUB_ACTION_PATH", repository()).env("GITHUB_EVENT_NAME", event);
            bash.env("GITHUB_STEP_SUMMARY", self.temp("summary")).env("RUNNER_TEMP", self.temp(""));
            bash.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")]);
            bash.env("GITHUB_SERVER_URL", url(&self.checkout.home));
            for (name, value) in step["env"].as_object().unwrap() {
                let expression = value.as_str().unwrap().trim_matches(['$', '{', '}', ' ']);
                bash.env(name, &self.context[expression]);
            }
            if last.insert(Output::of(&mut bash, b"")).code != Some(0) {
                break;
            }
        }
        last.unwrap()
    }
}

fn pull_request(change: impl FnOnce(&Project) -> &Project) -> Job {
    let origin = branched(sums());
    change(&origin).commit("Work");
    Job::of(&origin, "main")
}

fn harmless() -> Job {
    pull_request(|it| it.append("lib/add.sh", "# Adds.\n"))
}

#[test]
fn no_expression_is_put_into_shell_text() {
    let action = action();
    assert_eq!(action["runs"]["using"], "composite");
    for step in action["runs"]["steps"].as_array().unwrap() {
        assert!(!step["run"].as_str().unwrap().contains("${{"), "{step}");
    }
}

#[test]
fn a_good_pull_request_passes_from_a_shallow_clone_and_leaves_no_approval() {
    let job = harmless();
    job.run("pull_request").ok().says("since origin/main");
    assert_eq!(job.checkout.runs(), 1);
    assert!(fs::read_to_string(job.temp("summary")).unwrap().contains("1 passed, 0 failed"));
    assert!(!job.checkout.read(".git/config").contains("Authorization"));
    job.checkout.git("status --porcelain --ignored").says_nothing();
    job.checkout.piton("check --base origin/main").exits(1).says("not approved");
}

#[test]
fn a_bad_one_fails_with_an_annotation_and_a_summary() {
    let job = pull_request(|it| it.file("lib/add.sh", SUBTRACTS));
    let output = job.run("pull_request").exits(1);
    assert!(commands_in(&output.text())[0].contains("title=Broken::`test_adds` fails"));
    assert!(fs::read_to_string(job.temp("summary")).unwrap().contains("**Broken**"));
}

#[test]
fn an_answer_is_read_from_a_commit_that_the_checkout_lacked() {
    let origin = branched(sums());
    origin.git("mv scripts/test scripts/old");
    origin.commit("Retire it\n\nPiton-Answer: ./scripts/test: the tests moved").commit("More");
    Job::of(&origin, "main").run("pull_request").ok().says("Answered: the tests moved");
}

#[test]
fn the_default_address_is_the_release_of_the_actions_own_repository() {
    let job = harmless().with("inputs.archives", "");
    job.run("pull_request").exits(2).says("needs the input 'archives'");
    let downloads = job.checkout.home.join("some/piton/releases/download");
    fs::create_dir_all(&downloads).unwrap();
    let tag = concat!("v", env!("CARGO_PKG_VERSION"));
    fs::rename(&job.release.root, downloads.join(tag)).unwrap();
    job.with("github.action_repository", "some/piton").run("pull_request").ok();
}

#[test]
fn an_archive_without_the_right_sum_is_not_unpacked() {
    let refuses = |job: &Job, why: &str| {
        job.run("pull_request").exits(2).says(why);
        assert!(!job.temp("piton-action/piton").exists() && job.checkout.runs() == 0);
    };
    let job = harmless().with("inputs.sha256", &"0".repeat(64));
    refuses(&job, "does not have the expected SHA-256 sum");
    let job = job.with("inputs.sha256", "");
    let sum = job.release.read("SHA256SUMS")[..64].to_owned();
    for sums in
        [format!("{}  {NAME}.tar.gz\n", "0".repeat(64)), format!("{sum}  other\n"), String::new()]
    {
        job.release.file("SHA256SUMS", sums);
        refuses(&job, "does not have the expected SHA-256 sum");
    }
    job.release.remove("SHA256SUMS");
    refuses(&job, "Could not download SHA256SUMS");
    job.with("inputs.sha256", &sum.to_uppercase()).run("pull_request").ok();
}

#[test]
fn events_that_hold_secrets_are_refused_before_anything_is_fetched() {
    let job = harmless();
    for event in ["pull_request_target", "workflow_run"] {
        job.run(event).exits(2).says(&format!("::error title=Piton::{event} would run"));
        assert!(!job.temp("piton-action").exists());
    }
    job.with("inputs.base", "").run("push").exits(2).says("no base branch");
}

#[test]
fn a_branchs_name_is_neither_a_command_nor_an_option() {
    let origin = branched(sums());
    origin.append("lib/add.sh", "# Adds.\n").commit("Work");
    let job = Job::of(&origin, "a$(touch${IFS}ran);`touch${IFS}ran`\"'%0A");
    job.run("pull_request").ok();
    let job = job.with("inputs.base", "--upload-pack=touch${IFS}ran");
    job.run("pull_request").exits(2).says("Could not fetch the base branch");
    assert!(!job.checkout.has("ran"));
    let output = job.with("inputs.base", "a\n::warning::b").run("pull_request").exits(2);
    assert_eq!(commands_in(&output.text()).len(), 1);
}

#[test]
fn the_tests_get_no_token_and_nothing_of_the_runners() {
    let origin = sums();
    let look = "env >> \"$HOME/seen\"; cat \"$XDG_CONFIG_HOME/tool/rc\" >> \"$HOME/seen\"\npass=0";
    origin.script("scripts/test", &RUNNER.replace("pass=0", look).replace("/bin/sh", "/bin/bash"));
    let origin = branched(origin);
    origin.file("lib/add.sh", SUBTRACTS).commit("Work");
    let mut job = Job::of(&origin, "main");
    let hidden =
        "GITHUB_TOKEN GH_TOKEN ACTIONS_RUNTIME_URL INPUT_MY-NAME GITHUB_ENV npm_config_authToken";
    for name in hidden.split(' ') {
        job.checkout = job.checkout.with_env(name, TOKEN);
    }
    job.checkout = job.checkout.with_env("DATABASE_URL", "kept");
    job.checkout.file("../home dir/.config/tool/rc", "the tool's settings\n");
    job.run("pull_request").exits(1).never_says(TOKEN);
    let seen = job.checkout.read("../home dir/seen");
    assert!(seen.contains("DATABASE_URL=kept") && seen.contains("the tool's settings"), "{seen}");
    for word in [TOKEN, "GITHUB_", "ACTIONS_", "INPUT_", "Authorization"] {
        assert!(!seen.contains(word), "{word} in {seen}");
    }
}
