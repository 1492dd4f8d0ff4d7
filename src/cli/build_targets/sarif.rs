//! Findings as SARIF 2.1.0, which code scanning and editors read.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::base::Finding;

const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) fn log(tool: &str, findings: &[Finding]) -> Value {
    let codes: BTreeSet<_> = findings.iter().map(|finding| finding.code).collect();
    let rules: Vec<_> = codes.into_iter().map(|code| json!({ "id": code })).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": tool, "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let places = finding.location.iter().map(|at| {
        let path = at.file.replace(std::path::MAIN_SEPARATOR, "/");
        let scheme = if path.starts_with('/') { "file://" } else { "" };
        json!({ "physicalLocation": {
            "artifactLocation": { "uri": format!("{scheme}{}", utf8_percent_encode(&path, IN_PATH)) },
            "region": { "startLine": at.line, "startColumn": at.column },
        } })
    });
    let help = finding.help.as_ref().map_or_else(String::new, |help| format!("\n{help}"));
    json!({
        "ruleId": finding.code,
        "level": finding.severity,
        "message": { "text": format!("{}{help}", finding.message) },
        "locations": places.collect::<Vec<_>>(),
    })
}
