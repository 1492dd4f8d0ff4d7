//! Reports in XML: JUnit's, which most runners can write, and .NET's TRX.

use quick_xml::{
    Reader, XmlVersion, escape,
    events::{BytesStart, Event},
};

use super::{
    mismatch,
    report::{Reading, Status},
};

/// `None` if there are no reports.
pub(super) fn read(reports: &[String]) -> Option<Reading> {
    let mut reading = Reading::default();
    for report in reports {
        reading.is_cut_short |= read_into(&mut reading, report).is_none();
        reading.ends += 1;
    }
    reading.if_it_ran()
}

fn attribute(element: &BytesStart, name: &str) -> String {
    let value = element.try_get_attribute(name).ok().flatten();
    value
        .and_then(|it| Some(it.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned()))
        .unwrap_or_default()
}

/// `None` if it is not XML to its end.
fn read_into(reading: &mut Reading, report: &str) -> Option<()> {
    let mut reader = Reader::from_str(report);
    let mut case = None::<(String, Status)>;
    reader.config_mut().expand_empty_elements = true;
    loop {
        match (reader.read_event().ok()?, &mut case) {
            (Event::Start(element), None) => case = opened(&element),
            (Event::Start(element), Some((id, status))) => match element.local_name().as_ref() {
                // TRX has a message for a skipped test too.
                name @ ("failure" | "error" | "Message")
                    if name != "Message" || *status != Status::Skipped =>
                {
                    let message = attribute(&element, "message");
                    let text = reader.read_text(element.name()).ok()?;
                    let message = if message.is_empty() {
                        escape::unescape(&text).unwrap_or_default()
                    } else {
                        message.into()
                    };
                    if !matches!(status, Status::Failed(first) if !first.is_empty()) {
                        // PHPUnit starts with the test's name.
                        let name = id.rsplit('.').next().unwrap_or_default();
                        let rest = message
                            .split_once('\n')
                            .filter(|(first, _)| first.ends_with(&format!("::{name}")));
                        *status =
                            Status::Failed(mismatch::headline(rest.map_or(&message, |it| it.1)));
                    }
                }
                // An expected failure did run.
                "skipped" if !attribute(&element, "type").ends_with("xfail") => {
                    *status = Status::Skipped;
                }
                _ => {}
            },
            (Event::End(end), Some(_))
                if ["testcase", "UnitTestResult"].contains(&end.local_name().as_ref()) =>
            {
                let (id, status) = case.take()?;
                reading.count(id, status);
            }
            (Event::Eof, open) => return open.is_none().then_some(()),
            _ => {}
        }
    }
}

fn opened(element: &BytesStart) -> Option<(String, Status)> {
    match element.local_name().as_ref() {
        "testcase" => {
            let id = format!("{}.{}", attribute(element, "classname"), attribute(element, "name"));
            Some((id.trim_start_matches('.').to_owned(), Status::Passed))
        }
        "UnitTestResult" => {
            let status = match &*attribute(element, "outcome") {
                "Passed" => Status::Passed,
                "NotExecuted" | "Inconclusive" => Status::Skipped,
                _ => Status::Failed(String::new()),
            };
            Some((attribute(element, "testName"), status))
        }
        _ => None,
    }
}
