//! A scripted model on loopback that speaks the APIs of all the clients.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    thread,
};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// In a call, it stands for the name that Claude gave the file of its plan mode.
pub(super) const PLAN_NAME: &str = "NAME-OF-THE-PLAN";
/// A call that holds it reports a full context, so that the client compacts by itself.
pub(super) const FILLS_CONTEXT: &str = "FILLS-THE-CONTEXT";

#[derive(Debug, Clone)]
pub(super) enum Turn {
    Say(String),
    Call(&'static str, Value),
    /// A Codex tool that takes free text.
    Custom(&'static str, String),
}

/// An error in the place of a turn.
pub(super) struct Refusal {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
}

#[derive(Default)]
struct State {
    refusal: Option<Refusal>,
    turns: VecDeque<Turn>,
    /// Turns for the requests that hold a text, for sessions that run side by side.
    routes: Vec<(String, VecDeque<Turn>)>,
    requests: Vec<Value>,
    served: usize,
}

pub(super) struct Model {
    pub url: String,
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

impl Model {
    pub(super) fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let model =
            Self { url: format!("http://{}", server.server_addr()), server, state: Arc::default() };
        let (server, state) = (model.server.clone(), model.state.clone());
        thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let has_tools = body["tools"].as_array().is_some_and(|it| !it.is_empty());
                if let Some(refusal) = state.lock().unwrap().refusal.take_if(|_| has_tools) {
                    let mut response = Response::from_data(refusal.body.to_string());
                    let json = ("content-type", "application/json".to_owned());
                    for (name, value) in refusal.headers.into_iter().chain([json]) {
                        response.add_header(Header::from_bytes(name, value).unwrap());
                    }
                    let _ = request.respond(response.with_status_code(refusal.status));
                    continue;
                }
                let (status, kind, text) = state.lock().unwrap().answer(request.url(), body);
                let header = Header::from_bytes("content-type", kind).unwrap();
                let _ = request.respond(
                    Response::from_string(text).with_status_code(status).with_header(header),
                );
            }
        });
        model
    }

    /// Each request that offers tools gets the next turn, and "done" once they run out.
    pub(super) fn script(&self, turns: impl IntoIterator<Item = Turn>) {
        let mut state = self.state.lock().unwrap();
        state.turns = turns.into_iter().collect();
        state.requests.clear();
    }

    pub(super) fn route(&self, needle: &str, turns: impl IntoIterator<Item = Turn>) {
        self.state
            .lock()
            .unwrap()
            .routes
            .insert(0, (needle.to_owned(), turns.into_iter().collect()));
    }

    /// For the next request that offers tools.
    pub(super) fn refuse_once(&self, refusal: Refusal) {
        self.state.lock().unwrap().refusal = Some(refusal);
    }

    pub(super) fn is_through(&self) -> bool {
        self.state.lock().unwrap().turns.is_empty()
    }

    /// The requests since the last script, as JSON text.
    pub(super) fn requests(&self) -> Vec<String> {
        self.state.lock().unwrap().requests.iter().map(Value::to_string).collect()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl State {
    fn answer(&mut self, url: &str, body: Value) -> (u16, &'static str, String) {
        let path = url.split('?').next().unwrap_or_default();
        let encode = match path.rsplit(['/', ':']).next().unwrap_or_default() {
            "messages" if body["stream"] == true => anthropic,
            "responses" => openai,
            "completions" if body["stream"] == true => chat,
            "streamGenerateContent" => gemini,
            "generateContent" => {
                return (200, "application/json", gemini(0, Turn::Say("{}".into()))[0].to_string());
            }
            "count_tokens" | "countTokens" => {
                return (
                    200,
                    "application/json",
                    json!({ "input_tokens": 1, "totalTokens": 1 }).to_string(),
                );
            }
            _ => return (404, "application/json", "{}".into()),
        };
        let last =
            body["messages"].as_array().and_then(|all| all.iter().rfind(|it| it["role"] == "user"));
        let turn =
            if last.is_some_and(|last| last.to_string().contains("create a detailed summary of")) {
                Turn::Say("<summary>A summary that mentions nothing.</summary>".into())
            } else if body["tools"].as_array().is_some_and(|tools| !tools.is_empty()) {
                let text = body.to_string();
                self.requests.push(body);
                let route = self.routes.iter_mut().find(|(needle, _)| text.contains(needle));
                route
                    .map_or(&mut self.turns, |it| &mut it.1)
                    .pop_front()
                    .map_or_else(|| Turn::Say("done".into()), |turn| with_plan_name(turn, &text))
            } else {
                Turn::Say("ok".into())
            };
        self.served += 1;
        let frame = |event: &Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        };
        (200, "text/event-stream", encode(self.served, turn).iter().map(frame).collect())
    }
}

fn with_plan_name(turn: Turn, request: &str) -> Turn {
    let name = request.split_once("/.claude/plans/").and_then(|it| it.1.split_once(".md"));
    match (turn, name) {
        (Turn::Call(tool, input), Some((name, _))) => {
            Turn::Call(tool, input.to_string().replace(PLAN_NAME, name).parse().unwrap())
        }
        (turn, _) => turn,
    }
}

fn anthropic(n: usize, turn: Turn) -> Vec<Value> {
    let tokens = if format!("{turn:?}").contains(FILLS_CONTEXT) { 990_000 } else { 100 };
    let (block, delta, stop) = match turn {
        Turn::Call(name, input) => (
            json!({ "type": "tool_use", "id": format!("toolu_{n}"), "name": name, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
            "tool_use",
        ),
        Turn::Say(text) | Turn::Custom(_, text) => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": text }),
            "end_turn",
        ),
    };
    let usage = json!({ "input_tokens": tokens, "output_tokens": 1 });
    let message = json!({ "id": format!("msg_{n}"), "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage });
    vec![
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]
}

fn openai(n: usize, turn: Turn) -> Vec<Value> {
    let id = format!("item_{n}");
    let item = match turn {
        Turn::Say(text) => {
            json!({ "type": "message", "role": "assistant", "id": id, "content": [{ "type": "output_text", "text": text }] })
        }
        Turn::Call(name, input) => {
            let (namespace, name) =
                name.split_once('.').map_or((None, name), |it| (Some(it.0), it.1));
            json!({ "type": "function_call", "call_id": id, "namespace": namespace, "name": name, "arguments": input.to_string() })
        }
        Turn::Custom(name, input) => {
            json!({ "type": "custom_tool_call", "call_id": id, "name": name, "input": input })
        }
    };
    vec![
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "id": format!("response_{n}") } }),
    ]
}

fn gemini(_: usize, turn: Turn) -> Vec<Value> {
    let part = match turn {
        Turn::Call(name, args) => json!({ "functionCall": { "name": name, "args": args } }),
        Turn::Say(text) | Turn::Custom(_, text) => json!({ "text": text }),
    };
    vec![
        json!({ "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }] }),
    ]
}

fn chat(n: usize, turn: Turn) -> Vec<Value> {
    let fills_context = format!("{turn:?}").contains(FILLS_CONTEXT);
    let (delta, reason) = match turn {
        Turn::Call(name, input) => {
            let function = json!({ "name": name, "arguments": input.to_string() });
            (
                json!({ "tool_calls": [{ "index": 0, "id": format!("call_{n}"), "type": "function", "function": function }] }),
                "tool_calls",
            )
        }
        Turn::Say(text) | Turn::Custom(_, text) => {
            (json!({ "role": "assistant", "content": text }), "stop")
        }
    };
    let chunk = |delta, reason: Option<&str>| json!({ "id": format!("chat_{n}"), "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }] });
    let mut last = chunk(json!({}), Some(reason));
    if fills_context {
        last["usage"] = json!({ "prompt_tokens": 990_000, "completion_tokens": 1 });
    }
    vec![chunk(delta, None), last]
}
