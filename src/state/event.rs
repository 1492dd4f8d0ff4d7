//! One fact in a journal: a small JSON file that never changes and is named by its content.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::base::{Digest, Text};

/// The version of the stored format. `docs/format.md` describes it.
pub(crate) const FORMAT: u64 = 1;

/// The start of a SHA-256 sum: enough to tell contents apart, and short enough to read.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stamp(String);

impl Stamp {
    /// Over compact JSON with sorted keys, so that a formatter or a line end changes nothing.
    pub fn of(value: &impl Serialize) -> Self {
        let mut value = json!(value);
        value.sort_all_objects();
        let mut sum = Digest::of(serde_json::to_vec(&value).expect("it is JSON")).to_string();
        sum.truncate(20);
        Self(sum)
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Event<F> {
    pub id: Stamp,
    /// One more than the highest counter that its writer had seen.
    pub n: u64,
    pub at: Timestamp,
    pub fact: F,
    /// The file's content, with any fields that this version does not know.
    pub raw: Value,
}

/// A file in a journal that could not be read as an event.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Damage {
    pub file: String,
    pub why: String,
}

impl<F: Serialize + DeserializeOwned> Event<F> {
    pub fn new(n: u64, at: Timestamp, fact: F) -> Self {
        let mut raw = json!({ "format": FORMAT, "n": n, "at": at });
        if let (Some(head), Value::Object(fields)) = (raw.as_object_mut(), json!(fact)) {
            head.extend(fields);
        }
        Self { id: Stamp::of(&raw), n, at, fact, raw }
    }

    pub fn file_name(&self) -> String {
        format!("{:06}-{}.json", self.n, self.id)
    }

    pub fn from_file(name: &str, bytes: &[u8]) -> Result<Self, Damage> {
        let damage = |why: String| Damage { file: name.to_owned(), why };
        let text = Text::decode(name, bytes).map_err(|_| damage("it is not text".into()))?;
        let raw = serde_json::from_str(&text.content)
            .map_err(|cause| damage(format!("it is not JSON: {cause}")))?;
        Self::from_value(name, raw)
    }

    pub fn from_value(name: &str, raw: Value) -> Result<Self, Damage> {
        let damage = |why: &str| Damage { file: name.to_owned(), why: why.to_owned() };
        let id = Stamp::of(&raw);
        if !name.contains(&id.0) {
            return Err(damage(
                "its name is not the sum of its content, so it was written or changed by hand",
            ));
        }
        let head = (
            raw["format"].as_u64(),
            raw["n"].as_u64(),
            raw["at"].as_str().and_then(|at| at.parse().ok()),
        );
        match (head, F::deserialize(&raw)) {
            ((Some(FORMAT), Some(n), Some(at)), Ok(fact)) => Ok(Self { id, n, at, fact, raw }),
            _ => Err(damage(
                "this version of Piton does not know its form; a newer one may have written it",
            )),
        }
    }
}

/// Puts events in the one order that every reader uses, each once.
pub(crate) fn order<F>(events: &mut Vec<Event<F>>) {
    events.sort_by(|a, b| (a.n, a.at, &a.id).cmp(&(b.n, b.at, &b.id)));
    events.dedup_by(|a, b| a.id == b.id);
}
