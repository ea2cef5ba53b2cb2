//! Reads a phase's `NN-VERIFICATION.md`, whether we, GSD or the user wrote it.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::gap::{Gap, Override, text_in, words};
use super::render::quoted;
use super::status::{Status, document_path};
use crate::event::{Look, LookState, Score};
use crate::plan::PlanId;
use crate::project::outline::heading;
use crate::project::{Fields, Phase};
use crate::text;

/// The key for the plans that have landed since the report was written.
const OUTDATED_BY: &str = "outdated_by";

/// The keys and the sections that each verification writes afresh.
const OWN_KEYS: [&str; 11] = [
    OUTDATED_BY,
    "phase",
    "verified",
    "status",
    "score",
    "gaps",
    "human_verification",
    "overrides_applied",
    "re_verification",
    "covered_digest",
    "requirements_judged",
];
const OWN_SECTIONS: [&str; 5] =
    ["Build and Tests", "Goal Achievement", "Notes of the Run", "Human Verification Required", "Gaps Summary"];

#[derive(Debug, Clone)]
pub(crate) struct Report {
    text: String,
    fields: Fields,
    body: String,
    pub status: Option<Status>,
}

impl Report {
    pub(crate) fn read(root: &Path, phase: &Phase) -> Option<Self> {
        text::read(&root.join(report_path(root, phase))).ok().map(|text| Self::parse(&text))
    }

    pub(crate) fn parse(text: &str) -> Self {
        let (fields, body) = Fields::split(text);
        Self { status: Status::in_fields(&fields), text: text.to_owned(), body: body.to_owned(), fields }
    }

    /// Whether it says that all is well, of less than the phase's work.
    pub(crate) fn is_outdated(&self) -> bool {
        self.fields.has(OUTDATED_BY) && self.status != Some(Status::GapsFound)
    }

    pub(crate) fn current_status(&self) -> Option<Status> {
        self.status.filter(|_| !self.is_outdated())
    }

    /// Those that are open. A report that says there are some always gives one.
    pub(crate) fn gaps(&self) -> Vec<Gap> {
        if self.status != Some(Status::GapsFound) {
            return Vec::new();
        }
        let entries = self.entries("gaps");
        let unlisted = entries.is_empty().then(|| Gap {
            truth: "The gaps that the phase's earlier verification report describes are closed".into(),
            reason: "its status is `gaps_found`".into(),
            ..Gap::default()
        });
        entries.iter().filter_map(Gap::from_entry).chain(unlisted).collect()
    }

    /// The open gaps that someone judged, and that only a new judgement can close.
    pub(crate) fn judged_gaps(&self) -> Vec<Gap> {
        self.gaps().into_iter().filter(|gap| !gap.is_found_by_code()).collect()
    }

    pub(crate) fn has_gap_for(&self, command: &str) -> bool {
        self.gaps().iter().any(|gap| gap.is_of_command(command))
    }

    /// What it asks a person to confirm; all of it is approved once someone has set it to `passed`.
    pub(crate) fn looks(&self) -> Vec<Look> {
        let state = if self.status == Some(Status::Passed) { LookState::Approved } else { LookState::Pending };
        let look = |entry: &Value| {
            let test = Some(text_in(entry, &["test", "name", "description"])).filter(|text| !text.is_empty());
            Look {
                plan: entry["plan"].as_str().map(PlanId::new),
                task: entry["task"].as_u64().and_then(|task| task.try_into().ok()),
                text: test.unwrap_or_else(|| words(entry)),
                expected: text_in(entry, &["expected"]),
                state,
                ..Look::default()
            }
        };
        let mut looks: Vec<_> = self.entries("human_verification").iter().map(look).collect();
        let redone = self.fields.list(OUTDATED_BY);
        let is_redone =
            |look: &Look| look.plan.as_ref().is_some_and(|plan| redone.iter().any(|id| id == plan.as_str()));
        looks.retain(|look| !look.text.is_empty());
        if looks.is_empty() && self.status == Some(Status::HumanNeeded) {
            let text = "What the phase's verification report leaves to a person is confirmed".into();
            looks.push(Look { text, ..Look::default() });
        }
        looks.retain(|look| !is_redone(look));
        looks
    }

    /// The text with a note that it does not cover `plan`. One that lists gaps needs none.
    pub(super) fn outdated_by(&self, plan: &PlanId) -> Option<String> {
        self.status.filter(|status| *status != Status::GapsFound)?;
        let (mut fields, mut plans) = (self.fields.clone(), self.fields.list(OUTDATED_BY));
        plans.retain(|id| id != plan.as_str());
        plans.push(plan.to_string());
        fields.set(OUTDATED_BY, Some(plans));
        Some(format!("{fields}\n{}", self.body.trim_start()))
    }

    /// `None` if it says that nothing was verified.
    pub(crate) fn score(&self) -> Option<Score> {
        let score = self.fields.text("score")?;
        let (passed, total) = score.split_whitespace().next()?.split_once('/')?;
        Some(Score { passed: passed.parse().ok()?, total: total.parse().ok()? }).filter(|score| score.total > 0)
    }

    /// Those that no plan lists, and that are met once the phase has passed.
    pub(crate) fn judged_requirements(&self) -> Vec<String> {
        self.fields.list("requirements_judged")
    }

    pub(super) fn overrides(&self) -> Vec<Override> {
        let read = |entry: &Value| Override {
            must_have: text_in(entry, &["must_have", "truth"]),
            reason: text_in(entry, &["reason"]),
        };
        self.entries("overrides").iter().map(read).collect()
    }

    /// The entries of the frontmatter that are not ours to replace, as written.
    pub(super) fn kept_keys(&self) -> String {
        let mut fields = self.fields.clone();
        OWN_KEYS.iter().for_each(|key| fields.set(key, None::<()>));
        fields.to_string().trim().trim_start_matches("---").trim_end_matches("---").trim().to_owned()
    }

    /// Sections that a person added to our report, or all of someone else's as a quotation.
    pub(super) fn kept_text(&self) -> String {
        if !self.body.lines().any(|line| heading(line) == Some((2, OWN_SECTIONS[0]))) {
            let earlier = quoted(&self.body);
            return if earlier.is_empty() { earlier } else { format!("## Earlier Report\n\n{earlier}") };
        }
        let mut is_kept = false;
        let lines = self.body.lines().filter(|line| {
            if let Some((2, title)) = heading(line) {
                is_kept = !OWN_SECTIONS.contains(&title);
            }
            is_kept
        });
        lines.collect::<Vec<_>>().join("\n").trim().to_owned()
    }

    /// The status and the text once a person has answered `looks`. Nothing else in it changes.
    pub(crate) fn settled(&self, looks: &[Look]) -> (Status, String) {
        let with = |state| looks.iter().filter(move |look| look.state == state);
        let rejections: Vec<_> = with(LookState::Rejected).map(Gap::of_rejection).collect();
        let status = match () {
            () if !rejections.is_empty() || self.gaps().iter().any(|gap| gap.test.is_none()) => Status::GapsFound,
            () if with(LookState::Pending).next().is_some() && self.status != Some(Status::Passed) => {
                Status::HumanNeeded
            }
            () => Status::Passed,
        };
        if self.status == Some(status) && status != Status::GapsFound {
            return (status, self.text.clone());
        }
        let mut fields = self.fields.clone();
        fields.set("status", Some(status));
        if !rejections.is_empty() || self.gaps().iter().any(|gap| gap.test.is_some()) {
            let entry = |gap: &Gap| json!({"truth": gap.truth, "status": "failed", "reason": gap.reason, "artifacts": gap.artifacts, "missing": gap.missing});
            let numbered = rejections.iter().map(|gap| {
                let mut entry = entry(gap);
                entry["test"] = json!(gap.test);
                entry
            });
            let others = self.gaps().into_iter().filter(|gap| gap.test.is_none());
            let entries: Vec<_> = others.map(|gap| entry(&gap)).chain(numbered).collect();
            fields.set("gaps", Some(entries).filter(|entries| !entries.is_empty()));
        }
        let shown = |status: Status| format!("**Status:** {status}");
        let body = self.body.replacen(&shown(self.status.unwrap_or(status)), &shown(status), 1);
        (status, format!("{fields}\n{}", body.trim_start()))
    }

    /// A list of maps. Models write colons and quotes that YAML refuses, so then each line is read by itself.
    fn entries(&self, key: &str) -> Vec<Value> {
        if let Some(entries) = self.fields.yaml::<Option<Vec<Value>>>(key) {
            return entries.unwrap_or_default();
        }
        let mut lines = self.fields.value(key).unwrap_or_default().lines().filter(|line| line.contains(':')).peekable();
        let indent = |line: &str| line.len() - line.trim_start().len();
        let level = lines.peek().map_or(0, |line| indent(line));
        let mut entries: Vec<Map<String, Value>> = Vec::new();
        for line in lines.filter(|line| indent(line) <= level + 2) {
            if indent(line) == level && line.trim_start().starts_with('-') {
                entries.push(Map::new());
            }
            if let (Some(entry), Some((key, value))) = (entries.last_mut(), line.split_once(':')) {
                entry.insert(key.trim_matches([' ', '-']).into(), value.trim().trim_matches(['"', '\'']).into());
            }
        }
        entries.into_iter().map(Value::Object).collect()
    }
}

/// What the phase's verification says, whether we, GSD or the user wrote it, unless work has landed since.
pub(crate) fn verification_status(root: &Path, phase: &Phase) -> Option<Status> {
    Report::read(root, phase)?.current_status()
}

/// From the project root.
pub(crate) fn report_path(root: &Path, phase: &Phase) -> PathBuf {
    document_path(root, phase, "VERIFICATION")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_never_lost_to_bad_yaml() {
        for (gaps, truths) in [
            ("gaps:\n  - truth: Saves \"all\": [x\n    reason: no\n  - truth: B\n    status: resolved\n", 1),
            ("gaps:\n  - It saves\n  - It loads: fast\n", 2),
            ("", 1),
        ] {
            assert_eq!(
                Report::parse(&format!("---\nstatus: gaps_found\n{gaps}---\n")).judged_gaps().len(),
                truths,
                "{gaps}"
            );
        }
    }
}
