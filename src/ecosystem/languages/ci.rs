//! Workflows of GitHub Actions and GitLab. Having no source files, they serve every language.

use serde_json::Value;

use crate::ecosystem::{
    Ecosystem, Language, Profile,
    signs::{Recipe, Signs, Way},
};

pub(super) const LANGUAGE: Language = &Ci;

struct Ci;

impl Ecosystem for Ci {
    fn profile(&self) -> &'static Profile {
        &Profile { name: "ci", ..Profile::NONE }
    }

    fn signs(&self) -> &'static Signs {
        static SIGNS: Signs = Signs {
            settings: &[("codecov.yml .codecov.yml", "codecov")],
            dials: &[
                Way::Floor.of(r"codecov\..*\.target"),
                Way::Lax.of(r"codecov\..*\.informational"),
            ],
            ..Signs::NONE
        };
        &SIGNS
    }

    fn recipes(&self, path: &str, text: &str) -> Vec<Recipe> {
        let is_workflow = path.starts_with(".github/workflows/") || path == ".gitlab-ci.yml";
        if !is_workflow {
            return Vec::new();
        }
        let file: Value = serde_yaml::from_str(text).unwrap_or_default();
        let jobs = file.get("jobs").unwrap_or(&file).as_object().into_iter().flatten();
        jobs.map(|(name, job)| Recipe { name: name.clone(), body: body(job) }).collect()
    }
}

fn body(job: &Value) -> String {
    let steps = job.get("steps").unwrap_or(&job["script"]).as_array().into_iter().flatten();
    let command = |step: &Value| {
        let script = step.as_str().or(step["run"].as_str())?.replace("${{", "{{");
        // A shell that is named is started with `pipefail`.
        let start = if step["shell"].is_string() || step.is_string() {
            "set -eo pipefail"
        } else {
            "set -e"
        };
        let end = if is_ignored(job) || is_ignored(step) { " || true" } else { "" };
        Some(format!("( {start}\n{script}\n){end}\n"))
    };
    format!("set -e\n{}", steps.filter_map(command).collect::<String>())
}

fn is_ignored(part: &Value) -> bool {
    let is = |key: &str, word: &str| {
        let value = part[key].as_str().map_or_else(|| part[key].to_string(), str::to_owned);
        value.trim_matches(['$', '{', '}', ' ']) == word
    };
    is("continue-on-error", "true") || is("allow_failure", "true") || is("if", "false")
}
