//! Something that a phase should have achieved and has not, in the shape that GSD plans gap closure from.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::Value;

use super::render::line;
use crate::event::{FaultyFile, Look};
use crate::plan::PlanId;
use crate::text;

const OF_ARTIFACTS: &str = "The artifacts of plan ";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Gap {
    /// What should be true.
    pub truth: String,
    pub reason: String,
    pub artifacts: Vec<FaultyFile>,
    pub missing: Vec<String>,
    /// The test of the UAT file that the user rejected.
    pub test: Option<u32>,
}

/// The user's acceptance of a gap, from a report's `overrides`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct Override {
    pub must_have: String,
    pub reason: String,
}

impl Gap {
    /// `files` are those to look at first.
    pub(crate) fn of_command(command: &str, reason: String, files: Vec<FaultyFile>) -> Self {
        let missing = vec![format!("A change that makes `{command}` pass, without weakening what it checks")];
        Self { truth: passes(command), reason, artifacts: files, missing, test: None }
    }

    pub(super) fn of_artifact(plan: &PlanId, path: &str, issue: &str) -> Self {
        Self {
            truth: format!("{OF_ARTIFACTS}{plan} are in place"),
            reason: format!("plan {plan}: {issue}"),
            artifacts: vec![FaultyFile { path: path.into(), issue: issue.into() }],
            missing: vec![format!("`{path}` as the `must_haves` of plan {plan} describe it")],
            test: None,
        }
    }

    pub(super) fn of_rejection(look: &Look) -> Self {
        let reason = format!("User reported: {}", look.remark.as_deref().unwrap_or("it is not as expected"));
        let missing = vec![if look.expected.is_empty() { &look.text } else { &look.expected }.clone()];
        Self { truth: look.text.clone(), reason, artifacts: Vec::new(), missing, test: Some(look.number) }
    }

    /// An entry as a model or a person wrote it; `None` for one that is marked as closed.
    pub(super) fn from_entry(entry: &Value) -> Option<Self> {
        let status = text_in(entry, &["status"]).to_lowercase();
        let truth = text_in(entry, &["truth", "must_have", "description", "gap"]);
        let gap = Self {
            truth: if truth.is_empty() { words(entry) } else { truth },
            reason: text_in(entry, &["reason"]),
            artifacts: faulty_files(&entry["artifacts"]),
            missing: texts(&entry["missing"]),
            test: entry["test"].as_u64().and_then(|number| number.try_into().ok()),
        };
        let is_closed = ["resolved", "closed", "fixed", "passed", "verified"].contains(&status.as_str());
        (!is_closed && !gap.truth.is_empty()).then_some(gap)
    }

    pub(super) fn is_of_command(&self, command: &str) -> bool {
        line(&self.truth) == line(&passes(command))
    }

    /// Whether code finds it again by itself for as long as it lasts, so that nobody has to judge it.
    pub(super) fn is_found_by_code(&self) -> bool {
        let is_of_a_command =
            self.truth.ends_with("` passes") && self.reason.starts_with(self.truth.trim_end_matches("passes"));
        self.truth.starts_with(OF_ARTIFACTS) || is_of_a_command || self.test.is_some()
    }

    /// All that a planner needs to know of it.
    pub(crate) fn sentence(&self) -> String {
        if self.is_found_by_code() && self.test.is_none() {
            return self.reason.clone();
        }
        let mut sentence = match &self.reason {
            reason if reason.contains(&self.truth) => reason.clone(),
            reason if reason.is_empty() => format!("\"{}\" does not hold", self.truth),
            reason => format!("\"{}\" does not hold: {reason}", self.truth),
        };
        if !self.artifacts.is_empty() {
            sentence += &format!("; see {}", text::list(self.artifacts.iter().map(|file| &file.path)));
        }
        if !self.missing.is_empty() && self.missing != [self.truth.as_str()] {
            sentence += &format!("; missing: {}", self.missing.join("; "));
        }
        sentence
    }
}

impl Override {
    /// As in GSD, four words in five must be shared. One or two words would fit too much, so they must be the whole
    /// truth or the path of its artifact.
    pub(super) fn covers(&self, gap: &Gap) -> bool {
        if gap.truth.starts_with(OF_ARTIFACTS) {
            let mut named = self.must_have.split([' ', '`']).filter(|word| word.contains(['.', '/']));
            let is_its_file =
                |name: &str| gap.artifacts.iter().any(|file| std::path::Path::new(&file.path).ends_with(name));
            return self.must_have == gap.truth
                || gap.artifacts.iter().any(|file| file.path == self.must_have)
                || named.any(is_its_file);
        }
        let words = |text: &str| -> HashSet<String> {
            text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
        };
        let (own, truth) = (words(&self.must_have), words(&gap.truth));
        let shared = own.intersection(&truth).count();
        let is_most_of = |all: &HashSet<String>| shared > 0 && shared * 5 >= all.len() * 4;
        is_most_of(&truth) || is_most_of(&own) && own.len() > 2
    }
}

fn passes(command: &str) -> String {
    format!("`{command}` passes")
}

/// The first of `keys` that a map has, as text.
pub(super) fn text_in(entry: &Value, keys: &[&str]) -> String {
    keys.iter().map(|&key| words(&entry[key])).find(|text| !text.is_empty()).unwrap_or_default()
}

/// Any value as text, since an unquoted colon turns a sentence into a map.
pub(super) fn words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        Value::Array(_) => texts(value).join("; "),
        Value::Object(map) => {
            map.iter().map(|(key, value)| format!("{key}: {}", words(value))).collect::<Vec<_>>().join("; ")
        }
        other => other.to_string(),
    }
}

/// A list, or one item in place of it.
fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter(|item| !item.is_null())
}

pub(crate) fn texts(value: &Value) -> Vec<String> {
    items(value).map(words).filter(|text| !text.is_empty()).collect()
}

/// Maps with `path` and `issue`, or bare paths.
pub(crate) fn faulty_files(value: &Value) -> Vec<FaultyFile> {
    let file = |item: &Value| FaultyFile {
        path: item.as_str().map_or_else(|| text_in(item, &["path", "file"]), str::to_owned),
        issue: text_in(item, &["issue", "problem"]),
    };
    items(value).map(file).filter(|file| !file.path.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_override_covers_only_what_it_names() {
        let judged = Gap { truth: "Rate limiting on /api/auth/login".into(), ..Gap::default() };
        let absent = Gap::of_artifact(&PlanId::new("01-01"), "docs/manual.pdf", "it is missing");
        for (must_have, gap, covers) in [
            ("rate limiting on api/auth/login.", &judged, true),
            ("Rate limiting on login", &judged, true),
            ("login", &judged, false),
            ("", &judged, false),
            ("manual.pdf explains it", &absent, true),
            ("The artifacts of plan 01-02 are in place", &absent, false),
        ] {
            assert_eq!(
                Override { must_have: must_have.into(), reason: String::new() }.covers(gap),
                covers,
                "{must_have}"
            );
        }
    }
}
