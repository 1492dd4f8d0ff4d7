//! `piton config`.

use clap::Args;
use serde::Serialize;
use serde_json::json;

use super::args::Format;
use crate::{
    base::{Error, Result, fs, root::Root, words},
    cli::output::{Exit, name_of, say, warn},
    state::{
        caller::Caller,
        config::Config,
        settings::{self, Layer, Settings},
    },
};

#[derive(Debug, Args)]
pub(super) struct Command {
    /// A setting such as stop.test, or a section such as stop [default: all]
    key: Option<String>,
    /// The setting's new value.
    value: Option<String>,
    /// Set it for all of your projects, and not for this one.
    #[arg(long, requires = "value")]
    user: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Row<'a> {
    key: &'a str,
    value: toml::Value,
    from: Layer,
}

pub(super) fn run(root: &Root, args: &Command) -> Result<Exit> {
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
        let file = settings::set(root, layer, wanted, value, &Caller::detect())?;
        say(format!("Set in {}.", fs::shown(&file)));
        return Ok(Exit::Fine);
    }
    let settings = Settings::load(root).sound()?;
    settings.faults.iter().for_each(warn);
    let mut rows = Vec::new();
    for key in keys {
        rows.extend(settings.value(key).map(|(value, from)| Row { key, value, from }));
    }
    let cells = |row: &Row| [row.key.to_owned(), name_of(row.from), row.value.to_string()];
    let table = || words::columns(&rows.iter().map(cells).collect::<Vec<_>>());
    Ok(args.format.show(|| json!({ "settings": rows }), table))
}
