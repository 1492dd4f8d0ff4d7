//! The top of a review: the findings, each with the answer that it was given.

use std::collections::BTreeSet;

use crate::{
    base::{
        Result,
        markdown::{code, plain, prose},
    },
    plan::{Plan, fact::Looked, fold::Progress},
};

impl Plan<'_> {
    /// `base` is the commit that the branch left.
    pub(super) fn look_here(&self, base: Option<&str>) -> Result<Option<String>> {
        let mut looked = self.looked_at()?;
        looked.sort_by_key(|it| it.answer.is_none());
        let mut lines = Vec::from_iter(looked.iter().map(line));
        if let Some(base) = base.filter(|_| !self.state().life.is_over()) {
            let open = self
                .unjudged(base)?
                .iter()
                .map(|it| line(it) + ". **Not answered.**")
                .collect::<Vec<_>>();
            lines.splice(..0, open);
        }
        Ok((!lines.is_empty()).then(|| format!("## Look here\n\n{}", lines.join("\n"))))
    }

    /// A review runs nothing. This is what the text shows in the files that no closing vouches for.
    fn unjudged(&self, base: &str) -> Result<Vec<Looked>> {
        let mut vouched = BTreeSet::new();
        for task in &self.intent.tasks {
            if let Progress::Done { files, .. } = self.progress(&task.id) {
                let drifted = self.drifted(files);
                vouched.extend(files.keys().filter(|it| !drifted.contains_key(*it)));
            }
        }
        let findings = self.findings_since(base)?;
        let open = findings
            .open()
            .filter(|it| it.file.as_ref().is_none_or(|file| !vouched.contains(file)));
        Ok(open.map(|it| Looked { text: it.saying(), place: it.place(), answer: None }).collect())
    }
}

fn line(Looked { text, place, answer }: &Looked) -> String {
    let place = place.as_ref().map(|it| format!(" ({})", code(it))).unwrap_or_default();
    let answer = answer.as_ref().map(|it| format!(". **The agent's answer:** {}", plain(it)));
    format!("- {}{place}{}", prose(text), answer.unwrap_or_default())
}
