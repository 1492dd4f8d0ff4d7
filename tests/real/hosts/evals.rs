//! The cases under evals/: every listed skill and agent has one, and every grader can pass and
//! fail.

use std::{collections::BTreeMap, fs};

use piton::testing::base::shipped;
use serde_json::{Value, json};

use super::{
    client::{Client, Kind},
    model::Turn,
    packaged_with,
};
use crate::support::{Output, Project, repository};

fn read(path: &str) -> Value {
    serde_yaml::from_str(&fs::read_to_string(repository().join("evals").join(path)).unwrap())
        .unwrap()
}

fn cases() -> BTreeMap<String, Value> {
    let names = piton::testing::base::fs::names_in(&repository().join("evals")).unwrap();
    let is_case = |name: &String| repository().join("evals").join(name).join("case.yaml").exists();
    names
        .into_iter()
        .filter(is_case)
        .map(|name| (name.clone(), read(&format!("{name}/case.yaml"))))
        .collect()
}

#[test]
fn every_agent_and_listed_skill_has_a_case_in_a_tier() {
    let (cases, policy) = (cases(), read("policy.json"));
    let is_listed = |entry: &&(&str, &str)| {
        shipped::parse(entry).unwrap().flag("disable-model-invocation") != Some(true)
    };
    let skills = shipped::SKILLS.iter().filter(is_listed).map(|entry| format!("skill-{}", entry.0));
    for name in skills.chain(shipped::AGENTS.iter().map(|entry| format!("agent-{}", entry.0))) {
        let case = cases.get(&name).unwrap_or_else(|| panic!("add evals/{name}/case.yaml"));
        assert!(
            policy["tiers"][case["tags"][0].as_str().unwrap()].is_object(),
            "{name} is in no tier"
        );
    }
}

#[test]
fn a_good_run_passes_every_grader_and_a_bad_run_fails_every_one() {
    let project = Project::new();
    // It refuses a plugin whose files are links.
    let plugin = packaged_with(&project, "").path("claude");
    let claude = Client::new(Kind::Claude, &project);
    project
        .run("cp", &["-RL", repository().join("evals").to_str().unwrap(), plugin.to_str().unwrap()])
        .ok();
    for (run, passes) in [("good", true), ("bad", false)] {
        let turn = |step: &Value| match step.as_object().and_then(|call| call.iter().next()) {
            Some((tool, input)) => Turn::Call(tool.clone().leak(), input.clone()),
            None => Turn::Say(step.as_str().unwrap().to_owned()),
        };
        let replays: Vec<_> =
            cases().keys().map(|name| read(&format!("{name}/replay.yaml"))).collect();
        claude
            .model
            .script(replays.iter().flat_map(|replay| replay[run].as_array().unwrap()).map(turn));
        let flags = "--trust-plugin --no-publish --scaffold --ablation none --runs 1 --json result.json --allow-tools WebFetch WebSearch";
        let output = Output::of(
            claude.command().args(["plugin", "eval"]).arg(&plugin).args(flags.split(' ')),
            b"",
        );
        let result = project.json("result.json");
        assert_eq!(result["cases"].as_array().unwrap().len(), replays.len(), "{}", output.text());
        for case in result["cases"].as_array().unwrap() {
            let graders =
                case["arms"]["with"][0]["graders"].as_array().unwrap_or_else(|| panic!("{case:#}"));
            assert!(
                !graders.is_empty() && graders.iter().all(|it| it["passed"] == json!(passes)),
                "{run}: {case:#}"
            );
        }
        output.exits(i32::from(!passes));
    }
}
