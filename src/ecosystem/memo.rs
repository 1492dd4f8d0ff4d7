//! What parsing has shown of some texts, so that each is parsed once for as long as it stays the same.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

const MOST_ANSWERS: usize = 5000;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Memo {
    /// As JSON, by the hash of their question.
    answers: Mutex<HashMap<u64, String>>,
    #[serde(skip)]
    has_learned: AtomicBool,
}

/// Each holds all that its answer depends on, besides the file.
#[derive(Hash)]
pub(super) enum Question<'a> {
    Imports,
    OwnNames,
    HasRealTest,
    Names(&'a super::imports::Address),
}

impl Memo {
    pub(crate) fn has_learned(&self) -> bool {
        self.has_learned.load(Ordering::Relaxed)
    }

    /// The answer to `question` about the file at `path` with `text`. `work_out` gives a new one.
    pub(super) fn answer<T: Serialize + DeserializeOwned>(
        &self,
        question: &Question,
        path: &str,
        text: &str,
        work_out: impl FnOnce() -> T,
    ) -> T {
        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), question, path, text).hash(&mut hasher);
        let key = hasher.finish();
        let known = self.answers().get(&key).and_then(|it| serde_json::from_str(it).ok());
        known.unwrap_or_else(|| {
            let answer = work_out();
            self.learn(key, &answer);
            answer
        })
    }

    fn learn(&self, key: u64, answer: &impl Serialize) {
        let Ok(json) = serde_json::to_string(answer) else { return };
        let mut answers = self.answers();
        // By then, most are about texts that are gone.
        if answers.len() >= MOST_ANSWERS {
            answers.clear();
        }
        answers.insert(key, json);
        self.has_learned.store(true, Ordering::Relaxed);
    }

    fn answers(&self) -> MutexGuard<'_, HashMap<u64, String>> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
