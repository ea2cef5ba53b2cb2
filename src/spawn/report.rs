//! What an agent says about its own work, in a file or at the end of its final message.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::event::Usage;
use crate::project::Fields;
use crate::text;

/// How many opening braces from the end may start a report.
const CANDIDATES: usize = 64;
/// How many lines of farewell may follow a report in a message.
const FAREWELL_LINES: usize = 2;
const NOTE_KEYS: [&str; 7] = ["question", "notes", "note", "reason", "error", "message", "summary"];
/// How the statuses start by which agents say that the work is not done.
const ADMISSIONS: [&str; 9] =
    ["fail", "error", "block", "stuck", "abort", "partial", "incomplete", "unfinished", "not-done"];

static JSON_KEY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(?:^\{|,)\s*"(\w+)"\s*:"#).expect("it is valid"));
static YAML_STATUS: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?im)^status:").expect("it is valid"));

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Report {
    pub status: ReportStatus,
    pub notes: String,
    /// It gave a status such as `failed`. That is no status of its own, because a task's own gate outranks it.
    #[serde(default)]
    pub admits_failure: bool,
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
    let in_braces = last_object(text).filter(|(before, object, after)| {
        let is_closing_tag = after.trim().starts_with("</") && !after.trim().contains(char::is_whitespace);
        if is_closing_tag || !after.contains(char::is_alphanumeric) {
            return object.is_meant_as_report();
        }
        let stands_alone = before.rsplit('\n').take(1).chain(after.lines().take(1)).all(|rest| rest.trim().is_empty());
        let farewell = after.lines().filter(|line| line.contains(char::is_alphanumeric)).count();
        stands_alone && farewell <= FAREWELL_LINES && object.is_unmistakable()
    });
    let in_yaml = || {
        let lines = text[YAML_STATUS.find_iter(text).last()?.start()..].trim_end().trim_end_matches('`');
        let is_last_paragraph = !lines.trim_end().contains("\n\n");
        Some(Object::from_lines(lines)).filter(|object| is_last_paragraph && object.is_unmistakable())
    };
    in_braces.map(|(_, object, _)| object).or_else(in_yaml).map(|object| object.report())
}

/// Whatever is in the file was meant as a report, so one that holds none still holds what the agent meant to say.
pub(super) fn read_file(text: &str) -> Option<(Report, Usage)> {
    let text = Some(text.trim().trim_matches('`').trim()).filter(|text| !text.is_empty())?;
    let readings = last_object(text).map(|(_, object, _)| object).into_iter().chain([Object::from_broken_json(text)]);
    let readings = readings.filter(|object| object.status().is_some() || object.0.contains_key("notes"));
    let unreadable = || {
        let notes = format!("its report could not be read: {}", text::one_line(text, 2000));
        (Report { status: ReportStatus::Done, notes, admits_failure: false }, Usage::default())
    };
    Some(readings.min_by_key(|object| !object.is_unmistakable()).map_or_else(unreadable, |object| object.report()))
}

/// Whether an agent says with `status` that it did not do its job.
pub(crate) fn is_admission(status: &str) -> bool {
    ADMISSIONS.iter().any(|word| status.to_lowercase().starts_with(word))
}

/// The object that the last `}` closes, with the text before and after it.
fn last_object(text: &str) -> Option<(&str, Object, &str)> {
    let (body, after) = text.split_at(text.rfind('}')? + 1);
    let first = |parse: fn(&str) -> Option<Object>| {
        let mut starts = body.rmatch_indices('{').take(CANDIDATES);
        starts.find_map(|(start, _)| Some((&body[..start], parse(&body[start..])?, after)))
    };
    first(|object| serde_json::from_str(object).ok().map(Object::new))
        // YAML also reads JSON as people and models type it: single quotes, a last comma, a line break in the notes.
        .or_else(|| first(|object| serde_yaml::from_str(object).ok().map(Object::new)))
        .or_else(|| {
            first(|object| {
                let ends_in_text = object.trim_end_matches('}').trim_end().ends_with('"');
                ends_in_text.then(|| Object::from_broken_json(object)).filter(Object::is_unmistakable)
            })
        })
}

/// What may be a report, with its keys in lower case.
struct Object(Map<String, Value>);

impl Object {
    fn new(fields: Map<String, Value>) -> Self {
        Self(fields.into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect())
    }

    /// Reads `key: value` lines one at a time, so that a fault in the notes does not cost the status.
    fn from_lines(lines: &str) -> Self {
        let frontmatter = format!("---\n{}\n---\n", lines.trim_start_matches("---"));
        let (fields, _) = Fields::split(&frontmatter);
        let unquoted = |text: String| match text.strip_prefix('"') {
            Some(inner) => inner.strip_suffix('"').unwrap_or(inner).to_owned(),
            None => text,
        };
        let notes = NOTE_KEYS.map(|key| (key, fields.sentence(key)));
        let found = notes.into_iter().chain([("status", fields.text("status"))]);
        Self(found.filter_map(|(key, text)| Some((key.to_owned(), unquoted(text?).into()))).collect())
    }

    /// For JSON with bare quotes or backslashes in a string, or with its end cut off. Plain YAML passes unchanged.
    fn from_broken_json(text: &str) -> Self {
        let text = text.strip_suffix('}').filter(|_| text.starts_with('{')).unwrap_or(text);
        Self::from_lines(&JSON_KEY.replace_all(text, "\n$1:"))
    }

    fn get(&self, key: &str) -> &Value {
        self.0.get(key).unwrap_or(&Value::Null)
    }

    fn status(&self) -> Option<String> {
        let counts = ["cost_usd", "input_tokens"].iter().any(|key| self.get(key).is_number());
        let status = self.get("status").as_str().or(counts.then_some("done"))?;
        Some(status.trim().to_lowercase().replace(['_', ' '], "-"))
    }

    fn known_status(&self) -> Option<ReportStatus> {
        serde_json::from_value(self.status()?.into()).ok()
    }

    fn admits_failure(&self) -> bool {
        self.status().is_some_and(|status| is_admission(&status))
    }

    /// A message may as well end with an API's reply, such as `{"status": "error", "message": "…"}`.
    fn is_meant_as_report(&self) -> bool {
        let is_ours = |status: String| status == "failed" || self.0.contains_key("notes");
        self.known_status().is_some() || self.status().is_some_and(is_ours)
    }

    /// Enough like a report to be taken for one in the wrong place or the wrong form.
    fn is_unmistakable(&self) -> bool {
        let has_notes = self.0.contains_key("notes") || self.0.contains_key("question");
        has_notes && (self.known_status().is_some() || self.admits_failure())
    }

    fn report(&self) -> (Report, Usage) {
        let notes = NOTE_KEYS.iter().map(|key| self.get(key)).filter(|value| !value.is_null());
        let notes = notes.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        let notes = notes.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n");
        // Without a known status it means `done`, as no report does, but its own word is worth keeping.
        let notes = match self.status().filter(|_| self.known_status().is_none()) {
            Some(status) if notes.is_empty() => status,
            Some(status) => format!("{status}: {notes}"),
            None => notes,
        };
        let usage = Usage {
            input_tokens: self.get("input_tokens").as_u64().unwrap_or(0),
            cached_input_tokens: self.get("cached_input_tokens").as_u64().unwrap_or(0),
            cache_write_tokens: self.get("cache_write_tokens").as_u64().unwrap_or(0),
            output_tokens: self.get("output_tokens").as_u64().unwrap_or(0),
            cost_usd: self.get("cost_usd").as_f64().filter(|&cost| cost >= 0.0),
        };
        let status = self.known_status().unwrap_or(ReportStatus::Done);
        (Report { status, notes, admits_failure: self.admits_failure() }, usage)
    }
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
            let expected = Report { status: ReportStatus::GateWrong, notes: "a {b}".into(), admits_failure: false };
            assert_eq!(read(text).unwrap().0, expected, "{text}");
        }
    }

    #[test]
    fn a_question_is_heard_however_it_is_typed() {
        for (text, notes) in [
            (r#"{"status":"question","notes":"Use "pg" or "lite"?"}"#, r#"Use "pg" or "lite"?"#),
            (r#"{"notes": "Is \d+ right?", "status": "question"}"#, r"Is \d+ right?"),
            ("{\"status\":\"question\",\"notes\":\"Which?\"}\nLet me know.", "Which?"),
            ("status: question\nnotes: Which: #1 or {2}?", "Which: #1 or {2}?"),
            ("```yaml\nStatus: question\nNotes: |\n  Which?\n```", "Which?"),
            (r#"{"Status":"question","Notes":"Which?"}"#, "Which?"),
            (r#"{"status":"question","question":"Which?"}"#, "Which?"),
        ] {
            let expected = Report { status: ReportStatus::Question, notes: notes.into(), admits_failure: false };
            assert_eq!(read_file(text).unwrap().0, expected, "{text}");
            assert_eq!(read(&format!("I am stuck.\n\n{text}\n")).unwrap().0, expected, "{text}");
        }
    }

    #[test]
    fn other_objects_are_no_report() {
        for text in [
            "",
            "}",
            r#"Send {"status": "question"} if unsure. All done."#,
            r#"Send {"status": "question", "notes": "Why?"} if unsure. It returns {"a": "b"}"#,
            "{\"status\": \"question\", \"notes\": \"Why?\"}\nThat was the form.\nI had no need of it.\nAll done.",
            r#"It returns {"status": "ok"}"#,
            r#"It returns {"status": "error", "message": "no such user"}"#,
            "The job now shows\nstatus: failed",
        ] {
            assert!(read(text).is_none(), "{text}");
        }
    }

    #[test]
    fn an_admitted_failure_is_marked_and_left_to_the_caller() {
        let expected = |notes: &str| Report { status: ReportStatus::Done, notes: notes.into(), admits_failure: true };
        assert_eq!(read(r#"{"status": "failed"}"#).unwrap().0, expected("failed"));
        assert_eq!(read_file(r#"{"status": "Blocked", "reason": "no key"}"#).unwrap().0, expected("blocked: no key"));
        assert!(!read_file(r#"{"status": "success"}"#).unwrap().0.admits_failure);
    }

    #[test]
    fn a_broken_file_gives_what_it_can() {
        let (report, _) = read_file(r#"{"status": "question", "notes": "Which"#).unwrap();
        assert_eq!((report.status, report.notes.as_str()), (ReportStatus::Question, "Which"));
        let (report, _) = read_file("All went well.").unwrap();
        assert!(report.status == ReportStatus::Done && report.notes.ends_with("All went well."));
        assert!(read_file("\n").is_none());
    }

    #[test]
    fn usage_may_come_with_it() {
        let (_, usage) = read(r#"{"cost_usd": 0.25, "input_tokens": 7}"#).unwrap();
        assert_eq!(usage, Usage { input_tokens: 7, cost_usd: Some(0.25), ..Usage::default() });
    }
}
