//! The queue's facts, and what they add up to.

use std::{fmt, ops::Deref, str::FromStr};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::state::{event::Event, journal::Fold};

/// The start of the id of the event that added the item, so that two branches never pick the same.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct ItemId(String);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Size {
    Small,
    Medium,
    Large,
}

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Priority {
    High,
    #[default]
    Normal,
    Low,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    #[default]
    Work,
    /// The user owes an answer.
    Question,
}

/// What triage settles. A field that is not set stays as it was.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub(crate) struct Traits {
    /// How much work it is.
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<Size>,
    /// How soon it should be done.
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<Priority>,
    /// An item that must be closed first. May be repeated.
    #[arg(long, value_name = "ITEM")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<ItemId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(super) enum Fact {
    Added {
        title: String,
        #[serde(rename = "type")]
        kind: Kind,
        traits: Traits,
    },
    Changed {
        item: ItemId,
        traits: Traits,
    },
    Closed {
        item: ItemId,
        end: End,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum End {
    /// With what was done, or with a question's answer.
    Done(Option<String>),
    Dropped(Option<String>),
    /// With the plan that it became.
    Promoted(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Item {
    pub id: ItemId,
    pub title: String,
    pub kind: Kind,
    pub size: Option<Size>,
    pub priority: Priority,
    pub after: Vec<ItemId>,
    pub added: Timestamp,
    pub end: Option<End>,
}

/// Every item, oldest first. Closed ones are the archive.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Items(pub Vec<Item>);

impl ItemId {
    pub(super) fn of(event: &Event<Fact>) -> Self {
        Self(format!("q{}", &event.id.to_string()[..6]))
    }
}

impl Item {
    fn take(&mut self, traits: &Traits) {
        self.size = traits.size.or(self.size);
        self.priority = traits.priority.unwrap_or(self.priority);
        self.after.extend(traits.after.iter().cloned());
        self.after.sort();
        self.after.dedup();
    }
}

impl Fold for Items {
    type Fact = Fact;

    fn apply(&mut self, event: &Event<Fact>) {
        match &event.fact {
            Fact::Added { title, kind, traits } => {
                let mut item = Item {
                    id: ItemId::of(event),
                    title: title.clone(),
                    kind: *kind,
                    size: None,
                    priority: Priority::default(),
                    after: Vec::new(),
                    added: event.at,
                    end: None,
                };
                item.take(traits);
                self.0.push(item);
            }
            Fact::Changed { item, traits } => {
                for item in self.with_id(item) {
                    item.take(traits);
                }
            }
            Fact::Closed { item, end } => {
                for item in self.with_id(item) {
                    item.end.get_or_insert_with(|| end.clone());
                }
            }
        }
    }
}

impl Items {
    fn with_id(&mut self, id: &ItemId) -> impl Iterator<Item = &mut Item> {
        self.0.iter_mut().filter(move |item| item.id == *id)
    }
}

impl FromStr for ItemId {
    type Err = std::convert::Infallible;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        Ok(Self(id.trim().to_lowercase()))
    }
}

impl Deref for ItemId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
