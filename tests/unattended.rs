//! A run that nobody watches: limits, caps, commits and its end. The clients' events are in the
//! form that the real ones print.

use jiff::{SignedDuration, Timestamp, tz::Offset};
use serde_json::{Value, json};

use crate::{
    engines::with_engine,
    support::{
        Project,
        payload::tool,
        plans::{TWO_TASKS, approved, drafted, plan_of},
    },
};

const CONFIG: &str = "../home dir/.config/piton/config.toml";

/// `engine` prints `events` and fails, every time.
fn failing(engine: &str, events: &[Value]) -> Project {
    let project = plan_of(&[("a", ""), ("b", "")]);
    let lines: String = events.iter().map(|event| format!("{event}\n")).collect();
    let hook = json!({ "source": "sessionFlags", "key": "k", "currentHash": "h" });
    let hooks: Vec<_> =
        (0..4).map(|n| hook.to_string().replace("\"k\"", &format!("\"{n}\""))).collect();
    let script = format!(
        "#!/bin/sh\n[ $1 = app-server ] && exec echo '{{\"id\":2,\"result\":{{\"data\":[{{\"hooks\":[{}]}}]}}}}'\n\
         touch \"$PITON_ENGINE/fired\"; echo >> ~/calls; cat ~/events; exit 1\n",
        hooks.join(",")
    );
    project.file("../home dir/events", lines).script(&format!("../home dir/bin/{engine}"), &script);
    project.user_config(&format!("[engines]\nenabled = [\"{engine}\"]\nattempts = 1\n"));
    project
}

fn claude_error(class: &str, status: u16, limit: &Value) -> Vec<Value> {
    vec![
        json!({ "type": "rate_limit_event", "rate_limit_info": limit }),
        json!({ "type": "assistant", "error": class, "api_error_status": status }),
        json!({ "type": "result", "is_error": true, "result": "It says no" }),
    ]
}

fn copilot_error(kind: &str, status: u16, message: &str) -> Vec<Value> {
    let data = json!({ "errorType": kind, "statusCode": status, "message": message });
    vec![json!({ "type": "session.error", "data": data })]
}

fn failure(engine: &str, message: &str) -> Vec<Value> {
    let kind = if engine == "codex" { "turn.failed" } else { "result" };
    vec![json!({ "type": kind, "is_error": true, "error": { "message": message } })]
}

#[test]
fn each_clients_limit_is_waited_for_until_the_end_that_it_names() {
    let end = Timestamp::now() + SignedDuration::from_mins(50 * 60 + 30);
    // The tests' clock is five hours behind UTC.
    let local = Offset::constant(-5).to_datetime(end).strftime("%b %-dth, %Y %-I:%M %p");
    let rejected = json!({ "status": "rejected", "resetsAt": end.as_second() });
    let advice = "Please wait and try again later, or switch to another /auth method";
    for (engine, events, wait) in [
        ("claude", claude_error("rate_limit", 429, &rejected), "in 50 h"),
        ("claude", claude_error("server_error", 529, &json!({})), "in 59 s"),
        (
            "codex",
            failure("codex", &format!("You’ve hit your usage limit. Try again at {local}.")),
            "in 50 h",
        ),
        (
            "codex",
            failure("codex", "exceeded retry limit, last status: 429 Too Many Requests"),
            "in 59 s",
        ),
        (
            "gemini",
            failure(
                "gemini",
                &format!("[API Error: Your quota will reset after 50h30m4s.]\n{advice}"),
            ),
            "in 50 h",
        ),
        (
            "gemini",
            failure(
                "gemini",
                "[API Error: You exceeded your current quota, please check your plan and billing details. Please retry in 330.5s.]",
            ),
            "in 5 min",
        ),
        (
            "copilot",
            copilot_error(
                "rate_limit",
                429,
                "Please wait for your limit to reset in 50 hours 30 minutes or switch to auto model to continue.",
            ),
            "in 50 h",
        ),
        ("copilot", copilot_error("query", 429, "429 Slow down"), "in 59 s"),
        (
            "qwen",
            failure(
                "qwen",
                &format!(
                    "Quota exhausted: The quota will reset at {} UTC.",
                    end.strftime("%m-%d %T")
                ),
            ),
            "in 50 h",
        ),
    ] {
        let project = failing(engine, &events).with_env("TZ", "EST5");
        let run = project.piton("run p --max-time 55s").exits(1).says("is at a limit").says(wait);
        run.says("The limit outlasts the time that is left");
        assert_eq!(
            (project.statuses(), project.read("../home dir/calls")),
            ("doing todo".into(), "\n".into())
        );
    }
}

#[test]
fn an_engine_that_cannot_work_stops_the_run_and_parks_nothing() {
    for (engine, events, cause) in [
        ("claude", claude_error("billing_error", 400, &json!({})), "waiting will not lift"),
        ("claude", claude_error("authentication_failed", 401, &json!({})), "is not signed in"),
        ("copilot", copilot_error("quota", 402, "No credits are left"), "waiting will not lift"),
        ("copilot", copilot_error("authentication", 401, "It says no"), "is not signed in"),
        ("claude", vec![json!("Cannot find module")], "before it did any work: \"Cannot find"),
        (
            "codex",
            failure("codex", "Quota exceeded. Check your plan and billing details."),
            "waiting will not lift",
        ),
        (
            "gemini",
            failure("gemini", "Your project has exceeded its spending cap. Try again later."),
            "waiting will not lift",
        ),
        (
            "qwen",
            failure("qwen", "Qwen OAuth free tier has been discontinued"),
            "waiting will not lift",
        ),
    ] {
        let project = failing(engine, &events);
        project.piton("run p").exits(2).says("0 parked, in 1 session").says(cause);
        assert_eq!(project.statuses(), "doing todo");
    }
}

#[test]
fn an_engine_that_breaks_in_the_middle_of_a_session_parks_nothing() {
    for (error, end) in [("API key expired", "is not signed in"), ("fetch failed", "any work")] {
        let project = failing("gemini", &failure("gemini", error));
        let once = "[ -e ~/calls ] || echo '{\"type\":\"tool_use\"}'; touch";
        project.replace("../home dir/bin/gemini", "touch", once);
        project.piton("run p").exits(2).says("0 parked").says(end);
    }
}

#[test]
fn what_a_model_or_a_tool_says_is_no_limit() {
    let words = "You've hit your usage limit. Quota exceeded. Not logged in, so check the API key.";
    let item = json!({ "type": "command_execution", "command": "x", "aggregated_output": words });
    let said = json!({ "type": "agent_message", "text": words });
    let events = [item, said].map(|item| json!({ "type": "item.completed", "item": item }));
    let project = failing("codex", &events);
    project.append("../home dir/events", words);
    project.piton("run p").exits(1).says("2 parked").never_says("at a limit");
}

#[test]
fn a_limit_costs_no_attempt_and_nothing_starts_until_it_ends() {
    let project = plan_of(&[("a", ""), ("b", "")]);
    let once = r#"[ -e ~/end ] || { echo $(($(date +%s) + 1)) > ~/end
        echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(cat ~/end)'}}'; exit 1; }
        [ $(date +%s) -gt $(cat ~/end) ] || exit"#;
    with_engine(&project, once);
    project.append(CONFIG, "attempts = 1\n");
    project.piton("run p").ok().says("2 tasks done, 0 parked, in 3 sessions");
}

#[test]
fn a_cap_on_money_stops_the_run_and_each_task_shows_its_cost() {
    let project = plan_of(&[("a", ""), ("b", ""), ("c", "")]);
    with_engine(&project, "");
    let run = project.piton("run p --max-dollars 0.4").exits(1);
    run.says("Still open: c.\nThe cap of $0.40 is reached.");
    let calls = project.read("../home dir/calls");
    assert!(calls.contains("usd=0.4000") && calls.contains("usd=0.1500"), "{calls}");
    assert_eq!(
        project.piton("status p --json").json()["tasks"][1]["spent"]["microdollars"],
        250_000
    );
    project.piton("board --out ../board.html").ok();
    let views = [
        project.piton("status p").stdout,
        project.piton("review p").stdout,
        project.read("../board.html"),
    ];
    for view in views {
        assert!(view.matches(" s, $0.25").count() == 2 && view.contains(" s, $0.50."), "{view}");
    }
    for cap in ["--max-dollars 0", "--max-dollars nan", "--max-time 8"] {
        project.piton(&format!("run p {cap}")).exits(2).says("such as");
    }
}

#[test]
fn an_engine_that_reports_no_money_takes_a_cap_on_tokens() {
    let stats = json!({ "input_tokens": 900, "output_tokens": 100 });
    let events = [json!({ "type": "tool_use" }), json!({ "type": "result", "stats": stats })];
    let project = failing("gemini", &events);
    project.piton("run p --max-dollars 5").exits(2).says("reports tokens and no money");
    project.piton("run p --max-tokens 1000").exits(1).says("in 1 session, 1000 tokens");
}

#[test]
fn a_cap_on_time_ends_the_session_and_costs_no_attempt() {
    let project = plan_of(&[("a", "")]);
    with_engine(&project, "sleep 600");
    project.append(CONFIG, "attempts = 1\n");
    project.piton("run p --max-time 1s").exits(1).says("The cap of 1 s is reached");
    assert_eq!(project.statuses(), "doing");
}

#[test]
fn a_commit_takes_one_task_and_none_of_the_users_work() {
    let project = plan_of(&[("a", ""), ("b", "a"), ("c", "b")]);
    project
        .file("lib/one.txt", "staged\n")
        .file("lib/two.txt", "1\n2\n3\n4\n")
        .git("add lib/one.txt");
    let work = "echo mine > \"$top/$t.meanwhile\"; case $t in a) echo x > 'odd [n]ame';; \
        b) rm 'odd [n]ame';; c) sed -i s/4/c/ lib/two.txt;; esac";
    with_engine(&project, work);
    let run = project.piton("run p --commit").exits(1).says("3 tasks done");
    run.says("c: not committed: there was other uncommitted work in lib/two.txt");
    let log = project.run("git", &["log", "-2", "--format=%s", "--name-status", "--", ":!.piton"]);
    assert_eq!(
        log.stdout,
        "Say b\n\nA\tlib/b.txt\nD\todd [n]ame\nA\ttests/b.sh\nSay a\n\nA\tlib/a.txt\nA\todd [n]ame\nA\ttests/a.sh\n"
    );
    project.git("status --short").says("M  lib/one.txt\n M lib/two.txt").says("?? a.meanwhile");
    project.git("clone -q . ../clone");
    assert_eq!(project.sibling("clone").statuses(), "stale done todo");
}

#[test]
#[cfg(unix)]
fn a_commit_that_a_hook_refuses_leaves_the_index_and_one_that_is_cut_short_is_made_later() {
    let project = plan_of(&[("a", ""), ("b", "a")]);
    with_engine(&project, "echo $PPID > ~/runner");
    project.script(".git/hooks/pre-commit", "#!/bin/sh\necho Lint first; exit 1\n");
    project
        .piton("run p --commit --max-tasks 1")
        .exits(1)
        .says("Lint first")
        .says("Not committed: a.");
    project.git("status --short").never_says("A ");
    project.script(".git/hooks/pre-commit", "#!/bin/sh\nkill -INT $(cat ~/runner); sleep 600\n");
    project.piton("run p --commit").says("Interrupted");
    project.remove(".git/hooks/pre-commit").piton("run p --commit").ok().says("b: committed");
    project
        .git("show --name-only")
        .says("Piton-Task: p/b")
        .says("lib/b.txt")
        .never_says("lib/a.txt");
}

#[test]
fn only_the_users_command_is_notified_and_gets_the_summary_as_data() {
    let project = failing("qwen", &failure("qwen", "$(touch ~/run) '; touch ~/run"));
    project.file(".piton/config.toml", "[engines]\nnotify = \"touch ~/run\"\n");
    project.piton("run p").exits(2);
    project.as_agent("one").piton("config --user engines.notify true").exits(1);
    project.append(CONFIG, "notify = 'cat > told; echo \"$PITON_PLAN $PITON_SUMMARY\" >> told'\n");
    project.piton("run p").exits(2);
    let told = project.read("../home dir/told");
    assert!(told.contains("\np 0 tasks done") && told.matches("$(touch").count() == 2, "{told}");
    assert!(!project.has("../home dir/run"));
}

#[test]
#[cfg(unix)]
fn a_terminal_shows_what_a_session_is_doing_and_ctrl_c_still_notifies() {
    use crate::support::PITON;
    let project = plan_of(&[("a", "")]);
    let call = json!({ "type": "tool_use", "name": "Bash", "input": { "command": "npm test" } });
    let event = json!({ "type": "assistant", "message": { "content": [call] } });
    with_engine(&project, &format!("echo '{event}'; sleep 600"));
    project.append(CONFIG, "notify = 'cat > told'\n");
    let (pty, terminal) = pty_process::blocking::open().unwrap();
    let plain = project.command(PITON);
    let command = pty_process::blocking::Command::new(PITON).args(["run", "p"]).env_clear();
    let variables = plain.get_envs().filter_map(|(name, value)| Some((name, value?)));
    let mut run = command.envs(variables).current_dir(&project.root).spawn(terminal).unwrap();
    let mut screen = std::io::BufRead::lines(std::io::BufReader::new(&pty)).map_while(Result::ok);
    assert!(screen.by_ref().take(400).any(|line| line.contains(" s): Bash npm test")));
    std::io::Write::write_all(&mut &pty, b"\x03").unwrap();
    assert!(screen.any(|line| line.contains("Interrupted")));
    assert_eq!(run.wait().unwrap().code(), None);
    assert!(project.read("../home dir/told").contains("Still open: a.\nInterrupted."));
}

#[test]
fn a_worker_gets_the_whole_plan_and_what_is_known() {
    let project = drafted(TWO_TASKS);
    let long = "Words. ".repeat(400);
    let prose =
        format!("## Requirement\n{long}\n## Expected results\nTHE-RESULT\n## Risks\nTHE-RISK\n");
    project.file(".piton/plans/p/PLAN.md", prose).file("CONTRIBUTING.md", "Tabs.\n");
    project.file("go.mod", "module words\n").approve().complete("one");
    project.piton("remember THE-MEMORY").ok();
    project.piton("decide p --what THE-DECISION --why THE-REASON").ok();
    (0..10).for_each(|n| _ = project.piton(&format!("learn p --what LESSON-{n}")).ok());
    let brief = project.piton("agent-brief p two").ok().stdout;
    with_engine(&project, "");
    project.piton("run p").ok();
    let parts =
        "THE-RESULT THE-RISK THE-MEMORY THE-DECISION THE-REASON LESSON-0 (go.mod) CONTRIBUTING.md";
    let earlier = "- one (done): Say one [lib/one.txt, tests/one.sh] Done: Wrote the word";
    for text in [brief, project.read("../home dir/prompt")] {
        for part in parts.split(' ').chain([long.trim(), earlier]) {
            assert!(text.contains(part), "no {part} in {text}");
        }
    }
}

#[test]
fn a_tasks_effort_chooses_its_model() {
    let project =
        approved(&TWO_TASKS.replace("gate = \"one\"", "gate = \"one\"\neffort = \"Small\""));
    with_engine(&project, "");
    project.piton("config models.efforts.claude.small haiku").ok();
    let model = |prompt: &str| {
        let call = tool("Agent", json!({ "subagent_type": "piton:implementer", "prompt": prompt }));
        project.hook("claude", &call).stdout.contains(r#""model":"haiku""#)
    };
    let brief = |task: &str| project.piton(&format!("agent-brief p {task}")).ok().stdout;
    let prompts = [&*brief("one"), "Plan p, task one.", &brief("two"), "Fix one thing."];
    assert_eq!(prompts.map(model), [true, true, false, false]);
    project.piton("run p").ok();
    let calls = project.read("../home dir/calls");
    let on_haiku: Vec<_> = calls.lines().map(|it| it.contains("--model=haiku")).collect();
    assert_eq!(on_haiku, [true, false]);
}

#[test]
fn a_question_can_continue_the_last_conversation() {
    let project = plan_of(&[("a", "")]);
    with_engine(
        &project,
        r#"echo '{"type":"result","result":"ANSWER-'$(grep -c '' ~/calls)'"}'; exit"#,
    );
    project.piton("ask More --continue").exits(1).says("no conversation");
    for line in
        ["OLD", "'FIRST DB_PASSWORD=hunter2hunter2'", "SECOND --continue", "THIRD --continue"]
    {
        project.piton(&format!("ask {line}")).ok();
    }
    let prompt = project.read("../home dir/prompt");
    let places =
        ["FIRST", "ANSWER-2", "SECOND", "ANSWER-3", "THIRD"].map(|it| prompt.find(it).unwrap());
    assert!(places.is_sorted() && !prompt.contains("OLD"), "{prompt}");
    project.sh("grep -r hunter2 ~/.local/state").exits(1);
}

#[test]
fn a_cap_on_tokens_is_refused_for_an_engine_that_counts_none() {
    let project = failing("copilot", &[]);
    project.piton("run p --max-tokens 1000").exits(2).says("neither tokens nor money");
    assert!(!project.has("../home dir/calls"));
}
