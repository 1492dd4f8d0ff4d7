//! Where each plugin goes for each target.

use super::{bundle::Place, dialect::Sharing, dialects};
use crate::{
    base::RelPath,
    bundle::{
        load::Plugin,
        market::{Build, Market, Shape},
        project::Layout,
    },
    host::{
        Target,
        capability::{Feature, Support},
    },
};

/// Where `build` goes for `target`, or why it goes nowhere.
pub(super) fn of(market: &Market, build: &Build, target: Target) -> Result<Place, String> {
    let plugin = build.plugin_for(target);
    if market.shape == Shape::Marketplace && !has_something_for(plugin, target) {
        return Err("plugins left out: the host could use nothing of them".to_owned());
    }
    let layout = market.project.layout;
    let folder = build.folder();
    if layout == Layout::InPlace {
        let (base, own_folder) = in_place(market, build, target)?;
        return Ok(Place { layout, base, own_folder, folder });
    }
    let base = match market.shape {
        Shape::Plugin => RelPath::known(target.name()),
        Shape::Marketplace => RelPath::known(&format!("{target}/{}", plugin.manifest.id)),
    };
    Ok(Place { layout, base, own_folder: "", folder })
}

fn has_something_for(plugin: &Plugin, target: Target) -> bool {
    let held = [
        (Feature::Skills, plugin.skills.len()),
        (Feature::Commands, plugin.commands.len()),
        (Feature::Agents, plugin.agents.len()),
        (Feature::OtherRules, plugin.rules.len()),
        (Feature::ClaudeHooks, plugin.hooks.all.len()),
        (Feature::Mcp, plugin.servers.all.len()),
    ];
    let loads = |feature| !matches!(target.support(feature), Support::No | Support::ByHand);
    target == Target::Claude || held.into_iter().any(|(feature, count)| count > 0 && loads(feature))
}

/// The folder of `build` for `target`, from the run's destination.
pub(crate) fn folder_of(market: &Market, build: &Build, target: Target) -> Option<RelPath> {
    of(market, build, target).ok().map(|place| place.base)
}

/// The plugin's folder in the repository and the host's own folder in that, or else the way that
/// works.
fn in_place(
    market: &Market,
    build: &Build,
    target: Target,
) -> Result<(RelPath, &'static str), String> {
    let base = RelPath::between(&market.project.home, &build.dir).unwrap_or_default();
    let is_alone = market.builds.iter().filter(|it| it.dir == build.dir).count() == 1;
    let sharing = dialects::of(target).sharing();
    let why = match sharing {
        Sharing::Anywhere(own) if is_alone || target == Target::Claude => return Ok((base, own)),
        Sharing::AtRoot(own) if is_alone && base.is_empty() => return Ok((base, own)),
        Sharing::Never => "the host cannot share a folder",
        _ if !is_alone => "several plugins share one folder",
        _ => "the host installs only a repository's root",
    };
    Err(format!("not built in place: {why}; {}", sharing.way_apart()))
}
