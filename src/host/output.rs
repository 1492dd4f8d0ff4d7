//! What a tool gave back, in whatever shape its host has for that.

use serde_json::Value;

use super::{Host, Printed};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Output {
    host: Host,
    payload: Value,
    place: Place,
}

/// Where a payload has what the model gets.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pointer: String,
    /// If only the members of this name count, at any depth.
    member: Option<&'static str>,
    hold: Hold,
}

impl Place {
    /// `None` if the payload has nothing at `pointer`.
    pub(super) fn of(payload: &Value, pointer: &str, hold: Hold) -> Option<Self> {
        payload.pointer(pointer).filter(|it| !it.is_null())?;
        Some(Self { pointer: pointer.to_owned(), member: None, hold })
    }

    pub(super) fn only(self, member: &'static str) -> Self {
        Self { member: Some(member), ..self }
    }
}

/// What a hook can do about an output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    Replace,
    /// It can end the turn before the model is asked again.
    Halt,
    /// Nothing, but a later hook gets it too.
    Later,
    None,
}

impl Output {
    /// From the payload of the event `name`.
    pub fn decode(host: Host, name: &str, payload: Value) -> Option<Self> {
        Some(Self { place: host.client().output(name, &payload)?, host, payload })
    }

    pub fn hold(&self) -> Hold {
        self.place.hold
    }

    /// The result of a shell command that ran to its end, on a host that tells.
    pub fn printed(&self) -> Option<Printed<'_>> {
        self.host.client().printed(&self.payload)
    }

    pub(super) fn value(&self) -> &Value {
        self.payload.pointer(&self.place.pointer).unwrap_or(&Value::Null)
    }

    /// Each text in it. Pictures and sounds are none.
    pub fn texts(&mut self) -> Vec<&mut String> {
        let mut texts = Vec::new();
        if let Some(value) = self.payload.pointer_mut(&self.place.pointer) {
            add_texts(value, self.place.member, &mut texts);
        }
        texts
    }

    /// As one text, for a host that takes nothing else in its place.
    pub(super) fn flat(&self) -> String {
        let parts = [self.value(), &self.value()["content"]].into_iter().find_map(Value::as_array);
        let text = |part: &Value| {
            part.as_str().or(part["text"].as_str()).map_or_else(|| part.to_string(), str::to_owned)
        };
        parts.map_or_else(
            || text(self.value()),
            |all| all.iter().map(text).collect::<Vec<_>>().join("\n"),
        )
    }
}

fn add_texts<'v>(value: &'v mut Value, member: Option<&str>, texts: &mut Vec<&'v mut String>) {
    match value {
        Value::String(text) if member.is_none() => texts.push(text),
        Value::Array(items) => items.iter_mut().for_each(|it| add_texts(it, member, texts)),
        Value::Object(fields) => {
            let kind =
                ["mimeType", "media_type", "type"].iter().find_map(|it| fields.get(*it)?.as_str());
            let is_media = kind.is_some_and(|kind| {
                ["image", "audio", "application/pdf"].iter().any(|it| kind.starts_with(it))
            });
            for (name, field) in fields {
                if name != "base64" && !(is_media && name == "data") {
                    add_texts(field, member.filter(|it| it != name), texts);
                }
            }
        }
        _ => {}
    }
}
