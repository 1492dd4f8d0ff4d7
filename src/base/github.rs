//! What GitHub Actions reads from a job: workflow commands in its output, and a summary in a file.

use super::words;

/// The variable that names the file of the job's summary.
pub(crate) const SUMMARY: &str = "GITHUB_STEP_SUMMARY";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    Notice,
    Warning,
    Error,
}

/// The workflow command that becomes an annotation.
pub(crate) fn annotation(level: Level, properties: &[(&str, String)], message: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |(name, value): &(&str, String)| {
        format!("{name}={}", data(value).replace(':', "%3A").replace(',', "%2C"))
    };
    let level = match level {
        Level::Notice => "notice",
        Level::Warning => "warning",
        Level::Error => "error",
    };
    let properties: Vec<_> = properties.iter().map(property).collect();
    format!("::{level} {}::{}", properties.join(","), data(message))
}

/// `text` for the log, where no line of it is a command. One starts with `::`, or in the older
/// form has `##[` anywhere.
pub(crate) fn inert(text: &str) -> String {
    words::indent(&words::printable(text).replace("##[", "## ["), "| ")
}
