//! A plugin's MCP servers, gathered from every place that declares some.

use std::sync::LazyLock;

use serde_json::Value;

use super::{manifest::Section, source::Source};
use crate::{
    base::{Error, Location, Result, json},
    bundle::schema::Schema,
};

static SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| Schema::parse(include_str!("../../../packaging/schemas/mcp.schema.json")));

#[derive(Debug, Default)]
pub(crate) struct Servers {
    pub all: Vec<Server>,
}

#[derive(Debug)]
pub(crate) struct Server {
    pub name: String,
    pub config: Value,
    pub at: Location,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Transport {
    Stdio,
    Http,
    Sse,
    Other,
}

impl Servers {
    pub(crate) fn load(sections: &[Section], source: &mut Source) -> Result<Self> {
        let mut all: Vec<Server> = Vec::new();
        for section in sections {
            let (pointer, table) = section.table("mcpServers");
            source.note(SCHEMA.check(&section.json, &pointer, table))?;
            for (name, config) in table.as_object().into_iter().flatten() {
                let at = section.json.locate(&json::step(&pointer, name));
                match all.iter().find(|server| server.name == *name) {
                    None => all.push(Server { name: name.clone(), config: config.clone(), at }),
                    Some(first) if first.config == *config => {}
                    Some(first) => {
                        return Err(Error::unusable(format!("two MCP servers are named `{name}`"))
                            .at(at)
                            .help(format!("rename this one or the one in {}", first.at.file)));
                    }
                }
            }
        }
        Ok(Self { all })
    }
}

impl Server {
    pub(crate) fn transport(&self) -> Transport {
        match self.config["type"].as_str() {
            None | Some("stdio") if self.config["command"].is_string() => Transport::Stdio,
            None | Some("http" | "streamable-http") => Transport::Http,
            Some("sse") => Transport::Sse,
            Some(_) => Transport::Other,
        }
    }
}
