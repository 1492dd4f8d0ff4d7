//! Most skills come out the same for several hosts. They are then rendered, held and summed once.

use std::{collections::HashMap, sync::Mutex};

use crate::{
    base::{frontmatter::Body, json::Object},
    bundle::tree::File,
};

/// A body's address, and a header's fields in their order. The file keeps that address in use.
type Key = (usize, String);

#[derive(Default)]
pub(super) struct Pool(Mutex<HashMap<Key, File>>);

impl Pool {
    pub(super) fn markdown(&self, fields: &Object, body: Body) -> File {
        let files = || self.0.lock().expect("nothing panics while it is held");
        let key = (body.as_ptr().addr(), serde_json::to_string(fields).expect("it is JSON"));
        if let Some(file) = files().get(&key) {
            return file.clone();
        }
        let file = File::markdown(fields, body);
        files().entry(key).or_insert(file).clone()
    }
}
