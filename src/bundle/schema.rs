//! JSON Schema violations, as findings at their line.

use jsonschema::{Validator, error::ValidationErrorKind as Kind};
use serde_json::Value;

use crate::base::{
    Finding,
    finding::Severity,
    json::{self, Json},
    words,
};

pub(super) struct Schema {
    rules: Value,
    validator: Validator,
}

impl Schema {
    pub(super) fn new(rules: Value) -> Self {
        Self { validator: jsonschema::validator_for(&rules).expect("our schemas are valid"), rules }
    }

    /// One of the files in `packaging/schemas/`.
    pub(super) fn parse(text: &str) -> Self {
        Self::new(serde_json::from_str(text).expect("our schemas are JSON"))
    }

    /// Checks `value`, which stands at `pointer` in `file`. Hosts pass over unknown keys, so those
    /// are warnings; anything else stops them from loading the file.
    pub(super) fn check(&self, file: &Json, pointer: &str, value: &Value) -> Vec<Finding> {
        let mut findings = Vec::new();
        for fault in self.validator.iter_errors(value) {
            let place = format!("{pointer}{}", fault.instance_path());
            let keyword = fault.schema_path().as_str();
            let rule = keyword.rsplit_once('/').and_then(|(parent, _)| self.rules.pointer(parent));
            let rule = rule.unwrap_or(&Value::Null);
            if let Kind::AdditionalProperties { unexpected } = fault.kind() {
                let known =
                    || rule["properties"].as_object().into_iter().flatten().map(|(k, _)| &**k);
                findings.extend(unexpected.iter().map(|key| {
                    Finding::warning("unknown-field", format!("unknown key `{key}`"))
                        .at(file.locate(&json::step(&place, key)))
                        .help(words::suggest(key, known(), "remove it"))
                }));
            } else {
                let help = rule["description"].as_str().unwrap_or("correct the value");
                findings.push(
                    Finding::error("schema", fault.to_string()).at(file.locate(&place)).help(help),
                );
            }
        }
        findings.sort_by_key(|finding| finding.severity != Severity::Error);
        findings
    }
}
