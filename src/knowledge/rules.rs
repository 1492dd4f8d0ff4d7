//! Rules: short standing instructions, each with a tier that says when the model gets it.

use super::docs::Docs;
use crate::{
    base::{Error, Result, Text, frontmatter::Document, pattern, shipped, words},
    host::{Host, Target},
};

/// The keys of a rule's frontmatter. `globs` and `alwaysApply` are Cursor's spellings.
pub(crate) const FIELDS: &[&str] =
    &["name", "description", "tier", "paths", "signals", "portable", "globs", "alwaysApply"];

#[derive(Debug, Clone)]
pub(crate) struct Rule {
    pub name: String,
    pub tier: Tier,
    pub reach: Reach,
    pub document: Document,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Tier {
    Always,
    /// While working on files that match one of the globs, or in one of the named situations.
    Scoped {
        paths: Vec<String>,
        signals: Vec<String>,
    },
    OnRequest,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    Everywhere,
    ClaudeOnly,
}

/// A situation that a hook can see, and that a scoped rule may name.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Signal {
    Delegating,
    Exploring,
    Mistake,
    Planning,
}

impl Signal {
    /// As a rule's frontmatter has it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Delegating => "delegating",
            Self::Exploring => "exploring",
            Self::Mistake => "mistake",
            Self::Planning => "planning",
        }
    }
}

impl Rule {
    pub(crate) fn new(name: String, document: Document) -> Result<Self> {
        let list = |key| document.list(key, |c| c == ',');
        let paths = list("paths").or_else(|| list("globs")).unwrap_or_default();
        let signals = list("signals").unwrap_or_default();
        let has_scope = !paths.is_empty() || !signals.is_empty();
        let bad = |key: &str, message: &str, help: &str| {
            Err(Error::unusable(message).at(document.locate(key)).help(help))
        };
        if let Some(limits) = paths.iter().find_map(|glob| pattern::excess(glob)) {
            return bad("paths", &limits, "write several shorter globs");
        }
        let declared = document.fields.get("tier").map(|tier| tier.as_str().unwrap_or_default());
        let tier = match (declared.map(str::to_lowercase).as_deref(), document.flag("alwaysApply"))
        {
            (None, Some(true)) => Tier::Always,
            (Some("scoped") | None, _) if has_scope => Tier::Scoped { paths, signals },
            (Some("scoped"), _) => {
                return bad("tier", "a scoped rule needs a scope", "add `paths` or `signals`");
            }
            (Some("always" | "request"), _) if has_scope => {
                return bad(
                    "tier",
                    "this tier takes no `paths` or `signals`",
                    "remove one or the other",
                );
            }
            (Some("request"), _) | (None, Some(false)) => Tier::OnRequest,
            (Some("always"), _) | (None, None) => Tier::Always,
            (Some(_), _) => {
                return bad("tier", "unknown tier", "write `always`, `scoped` or `request`");
            }
        };
        let reach = match document.flag("portable") {
            None if document.fields.contains_key("portable") => {
                return bad("portable", "`portable` is a switch", "write `true` or `false`");
            }
            None | Some(true) => Reach::Everywhere,
            Some(false) => Reach::ClaudeOnly,
        };
        Ok(Self { name, tier, reach, document })
    }

    pub(crate) fn built_in() -> Result<Vec<Self>> {
        let parse = |(name, text): &(&str, &str)| {
            let document = Document::parse(Text::new(format!("rules/{name}.md"), text), FIELDS)?;
            Self::new((*name).to_owned(), document)
        };
        shipped::RULES.iter().map(parse).collect()
    }

    pub(crate) fn reaches(&self, target: Target) -> bool {
        self.reach == Reach::Everywhere || target == Target::Claude
    }

    /// Its globs as one list, for hosts that cut it at every comma. `None` if it has none.
    pub(crate) fn globs(&self) -> Option<String> {
        let Tier::Scoped { paths, .. } = &self.tier else { return None };
        let globs: Vec<_> =
            paths.iter().filter_map(|glob| pattern::without_braces(glob)).flatten().collect();
        (!globs.is_empty()).then(|| globs.join(","))
    }

    /// Its row in the capability table.
    #[cfg(feature = "generator")]
    pub(crate) fn feature(&self) -> crate::host::capability::Feature {
        use crate::host::capability::Feature::{AlwaysRules, OtherRules};
        if self.tier == Tier::Always { AlwaysRules } else { OtherRules }
    }

    pub(crate) fn description(&self) -> String {
        words::one_line(self.document.description().unwrap_or(&self.name))
    }

    /// The description, with the scope in words for a host that cannot enforce it.
    pub(crate) fn summary(&self) -> String {
        let description = self.description();
        let Tier::Scoped { paths, signals } = &self.tier else { return description };
        let files = paths.iter().map(|glob| format!("`{glob}`"));
        let scope: Vec<_> = files.chain(signals.iter().cloned()).collect();
        format!("{}. Applies to: {}.", description.trim_end_matches('.'), scope.join(", "))
    }
}

/// The text of the always-on ones among `rules`. `None` when there are none.
pub(crate) fn always_on<'a>(rules: impl IntoIterator<Item = &'a Rule>) -> Option<String> {
    let always = rules.into_iter().filter(|rule| rule.tier == Tier::Always);
    let bodies: Vec<_> = always.map(|rule| rule.document.body().trim_matches('\n')).collect();
    (!bodies.is_empty()).then(|| bodies.join("\n\n"))
}

/// Piton's own always-on rules, for a host that does not load them from the bundle. One whose
/// subject the project's instructions already cover shrinks to its description, and one that they
/// hold is left out.
pub(crate) fn to_inject(host: Host, docs: &Docs) -> Result<Option<String>> {
    const COVERED_BY: [(&str, &str); 1] = [("reuse", "reuse")];
    let target = host.target();
    if !host.gets_rules_by_hook() {
        return Ok(None);
    }
    let is_covered =
        |rule: &Rule| COVERED_BY.iter().any(|(name, word)| *name == rule.name && docs.say(word));
    let loaded = if docs.say("piton:begin piton") { docs.loaded_by(target) } else { String::new() };
    let is_due =
        |rule: &Rule| rule.reaches(target) && !loaded.contains(rule.document.body().trim());
    let (covered, rest): (Vec<_>, Vec<_>) =
        Rule::built_in()?.into_iter().filter(is_due).partition(is_covered);
    Ok(always_on(&rest).map(|text| {
        covered.iter().fold(text, |text, rule| format!("{text}\n\n{}", rule.description()))
    }))
}

/// The text of Piton's own rules for the situation `signal`.
pub(crate) fn on_signal(host: Host, signal: Signal) -> Vec<String> {
    let applies = |rule: &Rule| match &rule.tier {
        Tier::Scoped { signals, .. } => signals.iter().any(|it| it == signal.name()),
        _ => false,
    };
    let rules = Rule::built_in()
        .unwrap_or_default()
        .into_iter()
        .filter(|rule| rule.reaches(host.target()) && applies(rule));
    rules.map(|rule| rule.document.body().trim().to_owned()).collect()
}
