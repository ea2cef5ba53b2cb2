//! What a reviewer or a plan checker answers, as models really write it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::event::Finding;
use crate::{spawn, text};

const PROBLEM_WIDTH: usize = 1500;

#[derive(Debug, Default, Deserialize)]
pub(crate) struct Answer {
    pub findings: Vec<Raised>,
    #[serde(default)]
    pub wrong_gates: Option<Vec<String>>,
    #[serde(default)]
    status: Value,
    #[serde(default)]
    error: Value,
}

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Raised {
    /// The number of the earlier finding that this repeats.
    #[serde(default, deserialize_with = "number")]
    pub id: Option<u32>,
    #[serde(default, deserialize_with = "number")]
    task: Option<u32>,
    #[serde(default)]
    file: Option<String>,
    #[serde(default, deserialize_with = "number")]
    line: Option<u32>,
    problem: String,
    blocking: bool,
    #[serde(default)]
    proof: Option<String>,
}

/// A number may come in quotes, or as a range such as `"12-14"`.
fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    Ok(first_number(&Value::deserialize(deserializer)?.to_string()))
}

fn first_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

impl Answer {
    /// No findings from a reader that says it could not read are no approval.
    pub(crate) fn is_whole(&self) -> bool {
        if self.findings.is_empty() {
            return !self.status.as_str().is_some_and(spawn::is_admission)
                && self
                    .error
                    .as_str()
                    .is_none_or(|error| ["", "none", "null", "n/a"].contains(&&*error.trim().to_lowercase()));
        }
        self.findings.iter().all(|raised| !raised.problem.trim().is_empty())
    }

    /// A proof that needs one of the reviewer's own `files`, which are gone, could never pass.
    pub(super) fn drop_proofs_that_need(&mut self, files: &[PathBuf]) {
        let is_needed = |proof: &str, file: &PathBuf| {
            let is_in_name = |c: char| c.is_alphanumeric() || "_-".contains(c);
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            proof.split(|c| !is_in_name(c)).any(|word| Some(word) == name.split('.').next())
                && (proof.contains(&*name) || name.ends_with(".py") || name.ends_with(".rs"))
        };
        for raised in &mut self.findings {
            raised.proof.take_if(|proof| files.iter().any(|file| is_needed(proof, file)));
        }
    }

    /// Takes in the answer about another part of the diff.
    pub(super) fn merge(&mut self, other: Self) {
        for raised in other.findings {
            if !self.findings.iter().any(|known| (&known.problem, &known.file) == (&raised.problem, &raised.file)) {
                self.findings.push(raised);
            }
        }
        self.wrong_gates.get_or_insert_default().extend(other.wrong_gates.into_iter().flatten());
    }
}

impl Raised {
    /// The reviewer's `folder` is gone by the time that anyone reads this, so paths into it are made relative.
    pub(crate) fn into_finding(self, folder: &Path) -> Finding {
        let folder = folder.display();
        let relative = |text: &str| text.trim().replace(&format!("{folder}/"), "./").replace(&folder.to_string(), ".");
        let given = |text: Option<String>| text.map(|text| relative(&text)).filter(|text| !text.is_empty());
        let place = given(self.file).unwrap_or_default();
        let has_line = |(_, line): &(&str, &str)| line.starts_with(|c: char| c.is_ascii_digit());
        let (file, line) = place.split_once(':').filter(has_line).unwrap_or((&place, ""));
        Finding {
            task: self.task,
            file: (!file.is_empty()).then(|| PathBuf::from(text::one_line(file.trim_start_matches("./"), 300))),
            line: self.line.or_else(|| first_number(line)),
            problem: text::one_line(&relative(&self.problem), PROBLEM_WIDTH),
            blocking: self.blocking,
            proof: given(self.proof),
            ..Finding::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_finding_needs_only_its_problem_and_whether_it_blocks() {
        let read = |finding: Value| serde_json::from_value::<Raised>(finding).map(|it| it.into_finding("/w".as_ref()));
        let loose =
            json!({"problem": "p", "blocking": true, "file": "/w/a.py", "line": "12-14", "task": null, "proof": ""});
        let expected = Finding {
            problem: "p".into(),
            blocking: true,
            file: Some("a.py".into()),
            line: Some(12),
            ..Finding::default()
        };
        assert_eq!(read(loose).unwrap(), expected);
        assert_eq!(read(json!({"problem": "p", "blocking": true, "file": "a.py:12:3"})).unwrap(), expected);
        assert!(read(json!({"problem": "p"})).is_err());
    }
}
