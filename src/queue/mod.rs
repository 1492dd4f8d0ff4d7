//! The queue: work for later, and questions for the user. A journal of its own, apart from any
//! plan.

pub(crate) mod autopilot;
mod fold;

use std::collections::BTreeSet;

pub(crate) use fold::{End, Item, ItemId, Kind, Priority, Size, Traits};
use fold::{Fact, Items};

use crate::{
    base::{Error, Result, words},
    state::{
        Workspace,
        event::Damage,
        journal::{Folded, Journal},
    },
};

const HOME: &str = "queue";

pub(crate) struct Queue<'a> {
    space: &'a Workspace,
    folded: Folded<Items>,
}

impl<'a> Queue<'a> {
    pub(crate) fn open(space: &'a Workspace) -> Result<Self> {
        Ok(Self { space, folded: Journal::new(&space.root, HOME.into()).read()? })
    }

    pub(crate) fn items(&self) -> &[Item] {
        &self.folded.state.0
    }

    pub(crate) fn damaged(&self) -> &[Damage] {
        &self.folded.damaged
    }

    /// By priority, then by age.
    pub(crate) fn open_items(&self) -> Vec<&Item> {
        let mut open: Vec<_> = self.items().iter().filter(|item| item.end.is_none()).collect();
        open.sort_by_key(|item| item.priority);
        open
    }

    pub(crate) fn questions(&self) -> Vec<&Item> {
        self.open_items().into_iter().filter(|item| item.kind == Kind::Question).collect()
    }

    /// The work that could start now.
    pub(crate) fn ready(&self) -> Vec<&Item> {
        self.open_items()
            .into_iter()
            .filter(|item| item.kind == Kind::Work && self.waits_for(item).is_empty())
            .collect()
    }

    pub(crate) fn waits_for<'i>(&self, item: &'i Item) -> Vec<&'i str> {
        let is_open =
            |id: &&ItemId| self.items().iter().any(|it| it.id == **id && it.end.is_none());
        item.after.iter().filter(is_open).map(|id| &**id).collect()
    }

    /// The item with this id, or with an id that starts so.
    pub(crate) fn item(&self, id: &ItemId) -> Result<&Item> {
        let mut matching =
            self.items().iter().filter(|item| item.id.starts_with(&**id) && id.len() > 1);
        match (matching.next(), matching.next()) {
            (Some(item), None) => Ok(item),
            (Some(_), Some(_)) => Err(Error::unusable(format!("several items start with `{id}`"))
                .help("piton queue list")),
            (None, _) => Err(Error::unusable(format!("the queue has no item `{id}`"))
                .help("piton queue list --all")),
        }
    }

    pub(crate) fn open_item(&self, id: &ItemId) -> Result<&Item> {
        let item = self.item(id)?;
        match item.end {
            Some(_) => Err(Error::refused(format!("item {} is already closed", item.id))
                .help("piton queue list --all")),
            None => Ok(item),
        }
    }

    fn record(&mut self, fact: Fact) -> Result<ItemId> {
        let journal = Journal::new(&self.space.root, HOME.into());
        let mut writer = journal.writer(std::mem::take(&mut self.folded))?;
        let event = writer.append(fact)?;
        self.folded = writer.folded;
        Ok(ItemId::of(&event))
    }

    fn resolved(&self, mut traits: Traits) -> Result<Traits> {
        traits.after =
            traits.after.iter().map(|id| Ok(self.item(id)?.id.clone())).collect::<Result<_>>()?;
        Ok(traits)
    }

    /// An open item that reads the same is returned instead of a second one.
    pub(crate) fn add(&mut self, title: &str, kind: Kind, traits: Traits) -> Result<ItemId> {
        let title = words::one_line(&self.space.for_record(title));
        let traits = self.resolved(traits)?;
        let same = self.open_items().into_iter().find(|it| it.kind == kind && it.title == title);
        let Some(id) = same.map(|item| item.id.clone()) else {
            return self.record(Fact::Added { title, kind, traits });
        };
        if traits != Traits::default() {
            self.change(&id, traits)?;
        }
        Ok(id)
    }

    /// Adds those of `titles` that were never in the queue, and returns how many.
    pub(crate) fn offer(&mut self, titles: &[String]) -> Result<usize> {
        let new: Vec<_> = titles
            .iter()
            .filter(|title| self.items().iter().all(|item| item.title != **title))
            .collect();
        for title in &new {
            self.add(
                title,
                Kind::Work,
                Traits { priority: Some(Priority::Low), ..Traits::default() },
            )?;
        }
        Ok(new.len())
    }

    pub(crate) fn change(&mut self, id: &ItemId, traits: Traits) -> Result<()> {
        let item = self.open_item(id)?.id.clone();
        let traits = self.resolved(traits)?;
        if self.with_all_before(&traits.after).contains(&item) {
            return Err(Error::refused(format!("item {item} would wait for itself"))
                .help("piton queue list"));
        }
        self.record(Fact::Changed { item, traits }).map(drop)
    }

    /// These items, and all that they wait for, however indirectly.
    fn with_all_before(&self, ids: &[ItemId]) -> BTreeSet<ItemId> {
        let mut reached = BTreeSet::new();
        let mut waiting = ids.to_vec();
        while let Some(id) = waiting.pop() {
            if reached.insert(id.clone())
                && let Ok(item) = self.item(&id)
            {
                waiting.extend(item.after.iter().cloned());
            }
        }
        reached
    }

    pub(crate) fn close(&mut self, id: &ItemId, end: End) -> Result<()> {
        let item = self.open_item(id)?;
        let clean = |text: Option<String>| text.map(|it| self.space.for_record(&it));
        let end = match end {
            End::Done(None) if item.kind == Kind::Question => {
                return Err(Error::refused("a question closes with the user's answer")
                    .help(format!("piton queue done {} --what \"<their answer>\"", item.id)));
            }
            End::Done(what) => End::Done(clean(what)),
            End::Dropped(why) => End::Dropped(clean(why)),
            End::Promoted(plan) => End::Promoted(plan),
        };
        self.record(Fact::Closed { item: item.id.clone(), end }).map(drop)
    }

    /// Makes the item wait for the user's answer to `question`, and returns that question.
    pub(crate) fn park(&mut self, id: &ItemId, question: &str) -> Result<ItemId> {
        self.open_item(id)?;
        let question = self.add(question, Kind::Question, Traits::default())?;
        self.change(id, Traits { after: vec![question.clone()], ..Traits::default() })?;
        Ok(question)
    }

    /// The item, with the answers that it waited for.
    pub(crate) fn describe(&self, item: &Item) -> String {
        let answer = |id: &ItemId| match self.item(id).ok()? {
            Item { kind: Kind::Question, title, end: Some(End::Done(Some(answer))), .. } => {
                Some(format!(
                    "\n  Asked: {} The user: {}",
                    words::clip(title, 200),
                    words::clip(answer, 400)
                ))
            }
            _ => None,
        };
        format!(
            "{}: {}{}",
            item.id,
            words::clip(&item.title, 600),
            item.after.iter().filter_map(answer).collect::<String>()
        )
    }

    /// For session start. `None` when nothing is open.
    pub(crate) fn brief(&self) -> Option<String> {
        let questions = self.questions();
        let ready = self.ready();
        let first = |items: &[&Item], what: &str| {
            items.first().map(|it| {
                format!(
                    "{} (first {}: {})",
                    words::count(items.len(), what),
                    it.id,
                    words::clip(&it.title, 70)
                )
            })
        };
        let parts: Vec<_> = [first(&questions, "open question"), first(&ready, "ready item")]
            .into_iter()
            .flatten()
            .collect();
        (!parts.is_empty()).then(|| format!("Queue, for when the user asks: {}.", parts.join("; ")))
    }
}
