//! Tables in the docs that are generated.

use crate::{
    base::{Result, markdown},
    bundle::{config::Table, edit::Edit, load::Plugin, market::Build},
    host::{Target, capability::Feature},
    knowledge::rules::Tier,
};

pub(super) fn edits(build: &Build) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    for (file, tables) in &build.project.config.repository.tables {
        let mut edit = Edit::open(build.project.path(file)?)?;
        for &table in tables {
            let (id, rows) = rows(table, build.plugin());
            edit.put_block(id, &markdown::table(&rows))?;
        }
        edits.push(edit);
    }
    Ok(edits)
}

/// The table's block name, and its rows under their head.
fn rows(table: Table, plugin: &Plugin) -> (&'static str, Vec<Vec<String>>) {
    let prefix = &plugin.manifest.name;
    let (id, head, body): (_, Vec<&str>, Vec<Vec<String>>) = match table {
        Table::Capabilities => {
            let row = |feature: Feature| {
                let cells = Target::ALL.map(|target| target.support(feature).to_string());
                [feature.label().to_owned()].into_iter().chain(cells).collect()
            };
            let head = [""].into_iter().chain(Target::ALL.map(Target::name)).collect();
            ("capabilities", head, Feature::ALL.map(row).into())
        }
        Table::Skills => {
            let rows = plugin.skills.iter().chain(&plugin.commands).map(|it| {
                let starter = if it.is_hidden() { "you" } else { "you or the model" };
                vec![format!("`/{prefix}:{}`", it.name), starter.into(), it.description().into()]
            });
            ("skills", vec!["Skill", "Started by", "When"], rows.collect())
        }
        Table::Agents => {
            let rows = plugin.agents.iter().map(|it| {
                let model = it.document.string("model").unwrap_or("inherit");
                vec![format!("`{prefix}:{}`", it.name), model.into(), it.description().into()]
            });
            ("agents", vec!["Agent", "Model", "Job"], rows.collect())
        }
        Table::Rules => {
            let rows = plugin.rules().map(|rule| {
                let tier = match rule.tier {
                    Tier::Always => "always",
                    Tier::Scoped { .. } => "scoped",
                    Tier::OnRequest => "on request",
                };
                vec![format!("`{}`", rule.name), tier.into(), rule.summary()]
            });
            ("rules", vec!["Rule", "Tier", "About"], rows.collect())
        }
    };
    (id, [head.into_iter().map(str::to_owned).collect()].into_iter().chain(body).collect())
}
