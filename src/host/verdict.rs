//! What a hook answers, in terms that are the same on every host.

use crate::base::words;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Verdict {
    pub decision: Decision,
    /// For the model.
    context: Vec<String>,
    /// For the user.
    notices: Vec<String>,
    pub(super) agent: Option<(super::AgentCall, String)>,
    /// In place of what the tool gave back.
    pub(super) output: Option<super::Output>,
    /// The project that is owed a checkpoint, which can start once the answer is out.
    pub owes_checkpoint: Option<std::path::PathBuf>,
    /// The tool needs no permission prompt, unless something objects to it.
    pub(super) spares_prompt: bool,
    /// Why the turn ends here, for the user.
    pub(super) halt: Option<String>,
}

/// In rising order of strictness. Each holds its reason.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    /// No objection. The host's own permissions still apply.
    #[default]
    Proceed,
    /// The user decides.
    Ask(String),
    /// Refuses a tool or a prompt. At stop, sends the model back to work.
    Deny(String),
}

impl Verdict {
    /// The stricter decision stands.
    pub fn decide(&mut self, decision: Decision) {
        self.decision = match (std::mem::take(&mut self.decision), decision) {
            (Decision::Deny(first), Decision::Deny(second)) => {
                Decision::Deny(format!("{first}\n\n{second}"))
            }
            (first, second) => first.max(second),
        };
    }

    pub fn deny(&mut self, reason: impl Into<String>) {
        self.decide(Decision::Deny(reason.into()));
    }

    pub fn spare_prompt(&mut self) {
        self.spares_prompt = true;
    }

    pub fn tell_model(&mut self, text: impl Into<String>) {
        self.context.push(text.into());
    }

    pub fn tell_model_all(&mut self, texts: impl IntoIterator<Item = String>) {
        self.context.extend(texts);
    }

    pub fn tell_user(&mut self, text: impl Into<String>) {
        self.notices.push(words::printable(&text.into()));
    }

    pub fn run_agent_on(&mut self, call: &super::AgentCall, model: &str) {
        self.agent = Some((call.clone(), model.to_owned()));
    }

    pub fn replace_output(&mut self, output: super::Output) {
        self.output = Some(output);
    }

    pub fn halt(&mut self, reason: impl Into<String>) {
        self.halt = Some(words::printable(&reason.into()));
    }

    /// Each of Piton's own texts that the model may get.
    pub fn for_model(&mut self) -> Vec<&mut String> {
        let reason = match &mut self.decision {
            Decision::Proceed => None,
            Decision::Ask(reason) | Decision::Deny(reason) => Some(reason),
        };
        self.context.iter_mut().chain(reason).collect()
    }

    pub fn context(&self) -> Option<String> {
        (!self.context.is_empty()).then(|| self.context.join("\n\n"))
    }

    /// Takes back the context, for a later hook to give.
    pub fn take_context(&mut self) -> Vec<String> {
        std::mem::take(&mut self.context)
    }

    pub fn notice(&self) -> Option<String> {
        (!self.notices.is_empty()).then(|| self.notices.join("\n"))
    }

    /// The context and the notice, for a host that shows the user nothing from a hook.
    pub(super) fn relayed(&self) -> Option<String> {
        let notice = self.notice().map(|it| format!("Pass this on to the user:\n{it}"));
        [self.context(), notice]
            .into_iter()
            .flatten()
            .reduce(|first, second| first + "\n\n" + &second)
    }

    /// For the debug log. A reason goes on to quote commands and their output, so only its start is
    /// given.
    pub fn outline(&self) -> String {
        let start = |text: &str| words::cut(text.lines().next().unwrap_or_default(), 160);
        let decision = match &self.decision {
            Decision::Proceed if self.spares_prompt => "allow".to_owned(),
            Decision::Proceed => "go on".to_owned(),
            Decision::Ask(reason) => format!("ask: {}", start(reason)),
            Decision::Deny(reason) => format!("deny: {}", start(reason)),
        };
        format!(
            "{decision}; {} for the model, {} for the user",
            words::count(self.context.len(), "note"),
            self.notices.len()
        )
    }

    /// The reason to refuse, on a host that cannot ask.
    pub fn denial(&self) -> Option<String> {
        match &self.decision {
            Decision::Proceed => None,
            Decision::Ask(reason) => {
                Some(format!("{reason} If it is needed, ask the user to do it."))
            }
            Decision::Deny(reason) => Some(reason.clone()),
        }
    }
}
