//! What a hook answers, in terms that are the same on every host.

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Verdict {
    pub decision: Decision,
    /// For the model.
    context: Vec<String>,
    /// For the person.
    notices: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Decision {
    /// No objection. The host's own permissions still apply.
    #[default]
    Proceed,
    /// With the reason, which the model sees.
    Deny(String),
}

impl Verdict {
    pub fn deny(reason: impl Into<String>) -> Self {
        Self { decision: Decision::Deny(reason.into()), ..Self::default() }
    }

    pub fn tell_model(&mut self, text: impl Into<String>) {
        self.context.push(text.into());
    }

    pub fn tell_person(&mut self, text: impl Into<String>) {
        self.notices.push(text.into());
    }

    pub fn context(&self) -> Option<String> {
        (!self.context.is_empty()).then(|| self.context.join("\n\n"))
    }

    pub fn notice(&self) -> Option<String> {
        (!self.notices.is_empty()).then(|| self.notices.join("\n"))
    }

    pub fn denial(&self) -> Option<&str> {
        match &self.decision {
            Decision::Proceed => None,
            Decision::Deny(reason) => Some(reason),
        }
    }
}
