//! What an agent says about its own work, in a file or at the end of its final message.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::event::Usage;
use crate::text;

/// How many opening braces from the end may start a report.
const CANDIDATES: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Report {
    pub status: ReportStatus,
    pub notes: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ReportStatus {
    Done,
    AlreadySatisfied,
    Question,
    GateWrong,
}

/// The report that ends a text, and the usage given in it. An object further up is only being talked about.
pub(super) fn read(text: &str) -> Option<(Report, Usage)> {
    let (body, after) = text.split_at(text.rfind('}')? + 1);
    let is_closing_tag = after.trim().starts_with("</") && !after.trim().contains(char::is_whitespace);
    if after.contains(char::is_alphanumeric) && !is_closing_tag {
        return None;
    }
    let candidates = || body.rmatch_indices('{').take(CANDIDATES).map(|(start, _)| &body[start..]);
    // YAML also reads JSON as people and models type it: single quotes, a last comma, a line break in the notes.
    let loosely = || candidates().find_map(|object| serde_yaml::from_str(object).ok());
    let object: Value = candidates().find_map(|object| serde_json::from_str(object).ok()).or_else(loosely)?;

    let status = object["status"].as_str().or_else(|| object["cost_usd"].is_number().then_some("done"))?;
    let status = status.trim().to_lowercase().replace(['_', ' '], "-");
    let notes = match &object["notes"] {
        Value::Null => String::new(),
        Value::String(notes) => notes.clone(),
        other => other.to_string(),
    };
    let usage = Usage {
        input_tokens: object["input_tokens"].as_u64().unwrap_or(0),
        output_tokens: object["output_tokens"].as_u64().unwrap_or(0),
        cost_usd: object["cost_usd"].as_f64().filter(|&cost| cost >= 0.0),
    };
    // Without a known status it means `done`, as no report does, but its notes are worth keeping.
    let report = match serde_json::from_value(status.as_str().into()) {
        Ok(status) => Report { status, notes },
        Err(_) if notes.is_empty() => return None,
        Err(_) => Report { status: ReportStatus::Done, notes: format!("{status}: {notes}") },
    };
    Some((report, usage))
}

/// A file that holds no report still holds what the agent meant to say.
pub(super) fn read_file(text: &str) -> Option<(Report, Usage)> {
    let notes = format!("its report could not be read: {}", text::one_line(text, 2000));
    let unreadable = (Report { status: ReportStatus::Done, notes }, Usage::default());
    read(text).or(Some(unreadable).filter(|_| !text.trim().is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_ends_the_message() {
        for text in [
            r#"{"status": "gate-wrong", "notes": "a {b}"}"#,
            "I looked at `fn f() {}`.\n\n```json\n{\n  \"status\": \"gate-wrong\",\n  \"notes\": \"a {b}\"\n}\n```\n",
            r#"Report: `{"notes": "a {b}", "status": "Gate_Wrong"}`."#,
            r#"<report>{"status": "gate-wrong", "notes": "a {b}"}</report>"#,
            "{'status': 'gate-wrong', notes: \"a\n{b}\",}",
        ] {
            let expected = Report { status: ReportStatus::GateWrong, notes: "a {b}".into() };
            assert_eq!(read(text).unwrap().0, expected, "{text}");
        }
    }

    #[test]
    fn other_objects_are_no_report() {
        for text in ["", "}", r#"Send {"status": "question"} if unsure. All done."#, r#"It returns {"status": "ok"}"#] {
            assert!(read(text).is_none(), "{text}");
        }
    }

    #[test]
    fn a_broken_file_is_kept_as_a_note() {
        let (report, _) = read_file(r#"{"status": "question", "notes": "Which"#).unwrap();
        assert!(report.status == ReportStatus::Done && report.notes.ends_with("\"Which"));
        assert!(read_file("\n").is_none());
    }

    #[test]
    fn usage_may_come_with_it() {
        let (_, usage) = read(r#"{"cost_usd": 0.25, "input_tokens": 7}"#).unwrap();
        assert_eq!(usage, Usage { input_tokens: 7, output_tokens: 0, cost_usd: Some(0.25) });
    }
}
