//! `piton config`.

use clap::Args;
use serde_json::json;

use super::Format;
use crate::{
    base::{Error, Result, fs, root, words},
    cli::output::{Exit, say, warn},
    state::{
        caller::Caller,
        config::Config,
        settings::{self, Layer, Settings},
    },
};

#[derive(Debug, Args)]
pub(super) struct Command {
    /// Such as stop.test
    key: Option<String>,
    /// Set it to this.
    value: Option<String>,
    /// Set it for all of your projects, and not for this one.
    #[arg(long, requires = "value")]
    user: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(root: &root::Root, args: &Command) -> Result<Exit> {
    let all: Vec<_> =
        settings::flatten(&Config::default()).into_iter().map(|(key, _)| key).collect();
    let wanted = args.key.as_deref().unwrap_or_default();
    let is_wanted = |key: &&String| {
        wanted.is_empty()
            || *key == wanted
            || key.starts_with(&format!("{wanted}."))
            || wanted.starts_with(&format!("{key}."))
    };
    let keys: Vec<_> = all.iter().filter(is_wanted).collect();
    if keys.is_empty() {
        return Err(Error::unusable(format!("there is no setting `{wanted}`"))
            .help(words::suggest(wanted, all.iter().map(String::as_str), "piton config")));
    }
    if let Some(value) = &args.value {
        let layer = if args.user { Layer::User } else { Layer::Project };
        say(format!(
            "Set in {}.",
            fs::shown(&settings::set(root, layer, wanted, value, &Caller::detect())?)
        ));
        return Ok(Exit::Fine);
    }
    let settings = Settings::load(root).sound()?;
    settings.faults.iter().for_each(warn);
    let rows: Vec<_> = keys
        .into_iter()
        .filter_map(|key| settings.value(key).map(|(value, layer)| (key, value, json!(layer))))
        .collect();
    let entry =
        |(key, value, from): &(_, _, _)| json!({ "key": key, "value": value, "from": from });
    let data = || json!({ "settings": rows.iter().map(entry).collect::<Vec<_>>() });
    let line = |(key, value, from): &(&String, toml::Value, serde_json::Value)| {
        [(*key).clone(), from.as_str().unwrap_or_default().to_owned(), value.to_string()]
    };
    Ok(args.format.show(data, || words::columns(&rows.iter().map(line).collect::<Vec<_>>())))
}
