//! A real plan's board, in headless Chromium.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::PathBuf,
    process::{Child, ChildStdout, Stdio},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::{
    network,
    support::{Project, plans::PLAN, repository},
};

/// Spoken to in the DevTools protocol, over a pipe.
struct Browser {
    process: Child,
    log: PathBuf,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    events: Vec<Value>,
}

impl Browser {
    fn start(project: &Project) -> Self {
        network::isolate();
        let flags = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
            --disable-background-networking --disable-component-update --disable-sync \
            --disable-dev-shm-usage --hide-scrollbars";
        let mut command = project.command("sh");
        command.args(["-c", "exec \"$0\" \"$@\" 3<&0 4>&1 </dev/null >&2"]);
        command.arg(repository().join("target/tools/chromium/run")).args(flags.split(' '));
        command.arg(format!("--user-data-dir={}", project.home.join("browser").display()));
        // It would speak to the machine's own services.
        command
            .envs(["SYSTEM", "SESSION"].map(|it| (format!("DBUS_{it}_BUS_ADDRESS"), "disabled:")));
        // SAFETY: it takes nothing, and cannot fail.
        if unsafe { libc::geteuid() } == 0 {
            command.arg("--no-sandbox");
        }
        let log = project.home.join("browser.log");
        command.stderr(fs::File::create(&log).unwrap());
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, log, replies, session: None, events: Vec::new() };
        let mut tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        tab["flatten"] = true.into();
        browser.session = Some(browser.call("Target.attachToTarget", tab)["sessionId"].take());
        for domain in ["Page", "Network", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.replies.read_until(0, &mut bytes).unwrap();
        assert!(
            bytes.pop() == Some(0),
            "Chromium ended:\n{}",
            fs::read_to_string(&self.log).unwrap()
        );
        serde_json::from_slice(&bytes).unwrap()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut call = json!({ "id": 1, "method": method });
        call["params"] = params;
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_ref().unwrap(), "{call}\0").unwrap();
        loop {
            let mut message = self.receive();
            if message["id"] == 1 {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    fn events(&self, method: &str) -> Vec<&Value> {
        self.events.iter().filter(|it| it["method"] == method).map(|it| &it["params"]).collect()
    }

    fn load(&mut self, url: &str) {
        self.events.clear();
        self.call("Page.navigate", json!({ "url": url }));
        while self.events("Page.loadEventFired").is_empty() {
            let event = self.receive();
            self.events.push(event);
        }
    }

    /// Once the page has been drawn anew.
    fn value(&mut self, code: &str) -> Value {
        let expression = format!("new Promise(requestAnimationFrame).then(() => {code})");
        let call = json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut result = self.call("Runtime.evaluate", call);
        assert!(result["exceptionDetails"].is_null(), "{code}: {result}");
        result["result"]["value"].take()
    }

    /// The text of each match that is not hidden.
    fn shown(&mut self, selector: &str) -> Value {
        self.value(&format!(
            "[...document.querySelectorAll('{selector}')]\
             .filter(it => it.checkVisibility()).map(it => it.textContent)"
        ))
    }

    fn press(&mut self, key: &str, code: u8) {
        for kind in ["keyDown", "keyUp"] {
            let text = if key == "Enter" { "\r" } else { "" };
            let event =
                json!({ "type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text });
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// Tabs to the control that has `text`, and presses Enter.
    fn choose(&mut self, text: &str) {
        let is_there = format!(
            "document.activeElement.matches('a, summary') \
             && document.activeElement.textContent.includes('{text}')"
        );
        let is_reached = (0..30).any(|_| {
            self.press("Tab", 9);
            self.value(&is_there) == true
        });
        assert!(is_reached, "the keyboard does not reach {text}");
        self.press("Enter", 13);
    }

    fn screen(&mut self, width: u32, height: u32, scheme: &str) {
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", size);
        let features = json!([{ "name": "prefers-color-scheme", "value": scheme }]);
        self.call("Emulation.setEmulatedMedia", json!({ "features": features }));
    }

    fn screenshot(&mut self) -> Vec<u8> {
        let shot = self.call("Page.captureScreenshot", json!({}));
        BASE64_STANDARD.decode(shot["data"].as_str().unwrap()).unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It ends with its pipe.
        drop(self.process.stdin.take());
        self.process.wait().ok();
    }
}

const INTENT: &str = r#"title = "Weekly digest"

[gates.digest]
run = "node --test"

[[tasks]]
id = "query"
title = "Select the week's top posts"
files = ["lib/digest.js", "test/digest.test.js"]
gate = "digest"

[[tasks]]
id = "render"
title = "Render the mail"
files = ["lib/mail.js", "test/mail.test.js"]
gate = "digest"
after = ["query"]

[[tasks]]
id = "opt-out"
title = "Let readers opt out"
gate = "digest"
after = ["query"]

[[tasks]]
id = "send"
title = "Send it on Mondays"
gate = "digest"
after = ["render", "opt-out"]
"#;

const PROSE: &str = "## Requirement\n\nEach Monday, readers get the week's **five most-read \
    posts** by mail, with no <img> in it.\n";
const DIGEST: &str = "exports.top = function top(posts) {
  return posts.toSorted((a, b) => b.reads - a.reads).slice(0, 5);
};

exports.since = function since(now) {
  return new Date(now - 7 * 24 * 3600 * 1000);
};
";

fn test_of(module: &str, name: &str, check: &str) -> String {
    format!(
        "const test = require('node:test');\nconst assert = require('node:assert');\n\
         const {module} = require('../lib/{module}');\n\ntest('{name}', () => {{\n  {check};\n}});\n"
    )
}

/// One task is done, with a function that no test holds, and the next is red.
fn digest() -> Project {
    let project = Project::new().sibling("blog").approvals_off();
    project
        .file("lib/digest.js", "exports.top = function top(posts) {\n  return posts;\n};\n")
        .file("lib/mail.js", "exports.subject = () => '';\n")
        .commit("Start");
    project.piton("quick 'Explain the feed' --gate 'test -s FEED.md' --proof green").ok();
    project.file("FEED.md", "The feed is Atom.\n");
    project.piton("task done explain-feed t1 --what 'Wrote it'").ok();
    project.commit("Explain the feed").queue("'Cache the read counts' --priority high");
    project.piton("plan new p").ok();
    project.file(PLAN, INTENT).file(".piton/plans/p/PLAN.md", PROSE);
    project.piton("task start p query").ok();
    let check = "assert.equal(digest.top([{ reads: 1 }, { reads: 9 }])[0].reads, 9)";
    project.file("test/digest.test.js", test_of("digest", "the most read comes first", check));
    project.piton("gate run p digest").exits(1);
    project.file("lib/digest.js", DIGEST).file("lib/config.js", "exports.day = 'Monday';\n");
    let answer = "--answer since='The send task will test it, with a fixed clock'";
    project.piton(&format!("task done p query --what 'Sorted by reads' {answer}")).ok();
    let check = "assert.equal(mail.subject(), 'Your week')";
    project.file("test/mail.test.js", test_of("mail", "it has a subject", check));
    project.piton("gate run p digest").exits(1);
    project
}

#[test]
fn the_board_works_offline_by_keyboard_in_the_dark_and_on_a_phone() {
    let project = digest();
    let url = format!("file://{}", project.piton("board").ok().stdout.trim());
    let mut browser = Browser::start(&project);
    browser.screen(1200, 900, "light");
    browser.load(&url);
    assert_eq!(browser.events("Network.requestWillBeSent").len(), 1);
    assert_eq!(browser.events("Log.entryAdded"), [&Value::Null; 0]);
    if let Some(file) = std::env::var_os("BOARD_SCREENSHOT") {
        fs::write(file, browser.screenshot()).unwrap();
    }
    assert_eq!(browser.shown("article > h2"), json!(["Weekly digest"]));
    assert!(browser.shown(".prose p")[0].as_str().unwrap().contains("with no <img> in it"));
    assert_eq!(
        browser.shown(".loose td:last-child, .remark"),
        json!(["exports.since = function since(now) {", "Not held: no test reaches since"])
    );

    browser.choose("The queue");
    assert_eq!(browser.shown("article > h2"), json!(["The queue"]));
    let marked = "[...document.querySelectorAll('nav a')]\
        .filter(it => getComputedStyle(it).boxShadow != 'none').map(it => it.hash)";
    assert_eq!(browser.value(marked), json!(["#queue"]));
    browser.choose("Weekly digest");
    browser.choose("Select the week");
    assert_eq!(browser.shown("figcaption .name"), json!(["test/mail.test.js"]));
    browser.press("Enter", 13);

    let colour = "getComputedStyle(document.body).backgroundColor";
    assert_eq!(browser.value(colour), "rgb(251, 250, 248)");
    browser.screen(320, 700, "dark");
    assert_eq!(browser.value(colour), "rgb(21, 23, 27)");
    assert_eq!(browser.value("document.documentElement.scrollWidth"), 320);

    // Even markup that got in could load nothing.
    let smuggled = "new Promise(done => { \
        document.onsecuritypolicyviolation = it => done(it.effectiveDirective); \
        const image = new Image(); image.onload = () => done('loaded'); \
        image.src = 'data:image/svg+xml,<svg xmlns=\"http://www.w3.org/2000/svg\"/>' })";
    assert_eq!(browser.value(smuggled), "img-src");
}
