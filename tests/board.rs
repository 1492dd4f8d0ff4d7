//! `piton board`, as the text of its page. `real/board.rs` opens one in a browser.

use piton::testing::{
    plan::{Checker, Fact, Judgment},
    state::{Event, Stamp},
};
use regex_lite::Regex;

use crate::support::{
    Project,
    plans::{JOURNAL, PLAN, TWO_TASKS, approved, drafted, plan_of},
    repository,
    session::sums,
};

const PAGE: &str = ".piton/local/board.html";

fn page(project: &Project) -> String {
    assert_eq!(project.piton("board").ok().text(), format!("{}\n", project.path(PAGE).display()));
    project.read(PAGE)
}

/// What a reader sees of `html` between two marks, with a space for each tag.
#[track_caller]
fn read(html: &str, from: &str, to: &str) -> String {
    let (_, rest) = html.split_once(from).unwrap_or_else(|| panic!("no {from} in:\n{html}"));
    let text = Regex::new("<[^>]*>").unwrap().replace_all(rest.split(to).next().unwrap(), " ");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn card(html: &str, task: &str) -> String {
    read(html, &format!("id=\"plan-p/{task}\">"), "</details>\n")
}

#[track_caller]
fn holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[test]
fn skipped_tests_a_failed_verdict_and_an_unplanned_edit_head_their_plan() {
    let project = sums();
    let test = "def test_total():\n    assert sum([2, 3]) == 5\n";
    project.file("tests/test_shop.py", test).commit("Start");
    project.piton("plan new p").ok();
    let intent = "title = \"Note\"\n[gates.g]\nrun = \"test -e note\"\n[[tasks]]\nid = \"t\"\n\
        title = \"Write it\"\nfiles = [\"note\"]\ngate = \"g\"\nproof = \"green\"\n";
    project.file(PLAN, intent).approve().file("note", "").done("t").ok();
    project
        .file("tests/test_shop.py", format!("import pytest\n@pytest.mark.skip\n{test}"))
        .file("lib/other.sh", "true\n");
    let said = "fail, the note is empty".to_owned();
    let verdict = Judgment { by: Checker::Verifier, passed: false, said, about: Stamp::of(&"") };
    let event = Event::new(100, jiff::Timestamp::now(), Fact::Judged(verdict));
    project.file(&format!("{JOURNAL}/{}", event.file_name()), event.raw.to_string());
    project.piton("plan close p").exits(1).says("stays open");

    let html = page(&project);
    assert_eq!(
        read(&html, "<section><h3>", "</section>"),
        "Look here verdict The verifier's verdict is a fail: &quot;fail, the note is empty&quot;. \
         not answered Gone: test_total is now skipped tests/test_shop.py:2 \
         unplanned Unplanned, as no task lists it: lib/other.sh , tests/test_shop.py \
         not verified Not verified by: challenger, reviewer, security"
    );
    holds(&read(&html, "<nav", "</nav>"), &["3 to look at"]);
}

#[test]
fn a_task_under_way_shows_the_findings_in_its_files() {
    let project = drafted(TWO_TASKS);
    let test = "def test_total():\n    assert sum([2, 3]) == 5\n";
    project.file("tests/test_shop.py", test).commit("Test").approve();
    project.piton("task start p one").ok();
    project.file("tests/test_shop.py", format!("@pytest.mark.skip\n{test}"));
    let html = page(&project);
    holds(&card(&html, "one"), &["not answered Gone: test_total", "1 + @pytest.mark.skip"]);
    assert!(!card(&html, "two").contains("Gone"));
}

#[test]
fn each_task_has_its_own_diff_and_its_runs_also_in_a_clone_of_the_closed_plan() {
    let project = approved(TWO_TASKS);
    project.complete("one").commit("One").write_test("two");
    project.piton("gate run p two").exits(1);
    project.write_code("two");
    let html = page(&project);
    holds(&card(&html, "two"), &["since it started", "lib/two.txt +1 −1 1 − nothing 1 + two"]);
    holds(&html, &["aria-label=\"red, green\"", "aria-label=\"red\"", "href=\"#plan-p/two\""]);

    project.done("two").ok();
    project.at_terminal("plan close p").ok();
    project.commit("Two").file("lib/one.txt", "later\n").commit("Later");
    let clone = Project::new();
    clone.run("git", &["clone", "-q", project.root.to_str().unwrap(), "."]).ok();
    let html = page(&clone);
    holds(&read(&html, "<h2>Finished", "</nav>"), &["Two words closed 2/2 done"]);
    let one = card(&html, "one");
    let two = card(&html, "two");
    holds(&one, &["run before the code worked", "lib/one.txt +1 −1 1 − nothing 1 + one tests/"]);
    holds(&two, &["lib/two.txt +1 −1 1 − nothing 1 + two tests/"]);
    assert!(!one.contains("two.txt") && !two.contains("one.txt"), "{one}\n{two}");
}

#[test]
fn uncommitted_work_on_one_file_is_told_apart_also_for_a_task_that_was_never_started() {
    let task = |id| {
        format!(
            "[[tasks]]\nid = \"{id}\"\ntitle = \"Add\"\nfiles = [\"lib/one.txt\"]\n\
             gate = \"g\"\nproof = \"green\"\n"
        )
    };
    let tasks = ["a", "b", "c"].map(task).concat();
    let project = approved(&format!("title = \"Lines\"\n[gates.g]\nrun = \"true\"\n{tasks}"));
    // Closing `a` starts `b`.
    for id in ["a", "c"] {
        project.append("lib/one.txt", &format!("line {id}\r\n")).done(id).ok();
    }
    let html = page(project.file("lib/one.txt", "gone\n"));
    holds(&card(&html, "a"), &["+1 −0 1 1 nothing 2 + line a"]);
    holds(&card(&html, "c"), &["+1 −0 1 1 nothing 2 2 line a 3 + line c"]);
}

#[test]
fn both_samples_of_format_1_are_shown_whole() {
    let project = Project::from_repository(&["tests/samples/format-1/."]);
    std::fs::rename(project.path("piton"), project.path(".piton")).unwrap();
    let queue = repository().join("tests/samples/format-1-queue/.");
    project.run("cp", &["-R", queue.to_str().unwrap(), ".piton"]).ok();
    let html = page(&project);
    assert_eq!(
        read(&html, "</header>", "</nav>"),
        "Under way Five words execute 1 to look at 3/4 done, 1 blocked, 1 dropped \
         Later The queue 1 to do Cache prices Finished idea abandoned 0/0 done Say zero closed 1/1 done"
    );
    holds(&card(&html, "one"), &["The gate was green", "No diff"]);
    holds(&read(&html, "id=\"queue\"", "</article>"), &["high Cache prices", "Euro", "dropped"]);
    holds(&html, &["Words are short", "Not worth it"]);
    assert!(!html.contains("cannot be read"));
}

#[test]
fn a_plan_that_cannot_be_read_hides_no_other() {
    let project = plan_of(&[("one", "")]);
    project.file(".piton/plans/torn/plan.toml", "title = [");
    project.file(&format!("{JOURNAL}/99-torn.json"), "{");
    holds(
        &read(&page(&project), "<body>", "</body>"),
        &["torn cannot be read", "Look here 1 event cannot be read", "Say one"],
    );
}

#[test]
fn the_projects_text_stays_text() {
    const MARKUP: &str = "\"><img src=x onerror=go()>";
    let intent = TWO_TASKS.replace("Say one", &MARKUP.replace('"', "\\\""));
    let project = drafted(&intent.replace("Two words", "</title><script>go()</script>"));
    let prose = format!(
        "\u{feff}## Requirement\r\n\r\n**Bold** {MARKUP} [a](javascript:go()) \
         ![b](https://example.com/b.png)\r\n\r\n<script>go()</script>\r\n"
    );
    project.file(".piton/plans/p/PLAN.md", prose).approve().queue(&format!("'{MARKUP}'"));
    project.piton("task start p one").ok();
    project.piton(&format!("learn p --what '{MARKUP}'")).ok();
    // Windows allows no such name.
    let name = if cfg!(windows) { "plain" } else { MARKUP };
    project.file(&format!("lib/{name}"), format!("{MARKUP}\u{202e}\n"));

    let html = page(&project);
    for markup in ["<img", "<script", "href=\"javascript", "\u{202e}"] {
        assert!(!html.contains(markup), "{markup} in:\n{html}");
    }
    let text = "&quot;&gt;&lt;img src=x onerror=go()&gt;";
    holds(&html, &["<h4>Requirement</h4><p><strong>Bold</strong> &quot;&gt;&lt;img"]);
    let name = name.replace(MARKUP, text);
    holds(&card(&html, "one"), &[&format!("lib/{name} +1 −0 1 + {text}\\u{{202e}}")]);
    holds(&read(&html, "id=\"queue\"", "</article>"), &[text]);
}

#[test]
fn secrets_stay_out() {
    const KNOWN: &str = "v9Kq2LmZx7Rt4WbN";
    const RANDOM: &str = "q7Lm2ZxP9vKt4RbN8wYc3HsD6fGj1AeU5oTi";
    let project = drafted(&TWO_TASKS.replace("Say two", &format!("Send {KNOWN}")));
    project.file("lib/old.txt", format!("ghp_{RANDOM}\n")).commit("Key");
    project.file(".piton/plans/p/PLAN.md", format!("It is `{KNOWN}`.\n")).approve();
    project.piton("task start p one").ok();
    let key =
        format!("-----BEGIN PRIVATE KEY-----\n{RANDOM}\n{RANDOM}\n-----END PRIVATE KEY-----\n");
    project
        .file(".env", format!("MAIL_TOKEN={KNOWN}\nCOLOUR=lilac\n"))
        .file("lib/old.txt", "gone\n")
        .file("lib/one.txt", format!("send({KNOWN})\n{key}last\n"));

    let html = page(&project);
    for secret in [&KNOWN[..8], &RANDOM[..8], "lilac"] {
        assert!(!html.contains(secret), "{secret} in:\n{html}");
    }
    holds(
        &card(&html, "one"),
        &[".env A secret file", "1 + send([piton-masked:MAIL_TOKEN])", "6 + last", "1 + gone"],
    );
}

#[test]
fn only_a_board_is_overwritten() {
    let project = Project::new();
    project.file("index.html", "mine\n");
    project.piton("board --out index.html").exits(1).says("index.html exists, and is not a board");
    assert_eq!(project.read("index.html"), "mine\n");
    for _ in 0..2 {
        project.piton("board --out site/board.html").ok();
    }
    holds(&project.read("site/board.html"), &["No plan yet"]);
    assert!(!project.has(".piton"));
}

#[test]
#[cfg(target_os = "linux")]
fn it_is_opened_only_for_a_user_at_a_terminal() {
    let project = Project::new();
    project.script("../home dir/bin/xdg-open", "#!/bin/sh\necho \"$1\" >> opened\n");
    project.piton("board --out piped.html").ok();
    project.as_agent("one").at_terminal("board --out agents.html").ok();
    project.at_terminal("board").ok();
    // Piton does not wait for the opener.
    project.sh("for _ in $(seq 500); do [ -s opened ] && exit; sleep 0.02; done; exit 1").ok();
    assert_eq!(project.read("opened"), format!("{}\n", project.path(PAGE).display()));
}
