//! A phase's `NN-VERIFICATION.md`.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::render::render;
use super::{Status, markdown};
use crate::event::{CheckResult, CheckRun};
use crate::plan::PlanId;
use crate::project::{Fields, Phase};
use crate::text;
use crate::verify::{Finding, Weight};

const TEMPLATE: &str = include_str!("../../templates/verification.md");

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
    Holds,
    Fails,
    NeedsHuman,
    /// There was no verifier. It blocks nothing.
    NotJudged,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Truth {
    pub plan: PlanId,
    pub text: String,
    pub verdict: Verdict,
    pub evidence: String,
}

pub(crate) struct Verification<'a> {
    pub phase: &'a Phase,
    pub at: Timestamp,
    /// The project's build and tests, each with whether its failure is older than the phase.
    pub project_checks: Vec<(CheckRun, bool)>,
    pub findings: Vec<Finding>,
    pub truths: Vec<Truth>,
    pub human_checks: Vec<String>,
}

/// In the shape that GSD plans gap closure from.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Gap {
    truth: String,
    reason: String,
}

fn passes(command: &str) -> String {
    format!("`{command}` passes")
}

impl Verification<'_> {
    /// From the project root.
    pub(crate) fn path(&self) -> PathBuf {
        path(self.phase)
    }

    pub(crate) fn status(&self) -> Status {
        match (self.found_gaps().is_empty(), self.for_a_person().is_empty()) {
            (false, _) => Status::GapsFound,
            (true, false) => Status::HumanNeeded,
            (true, true) => Status::Passed,
        }
    }

    /// Why the phase is not complete, a sentence each.
    pub(crate) fn gaps(&self) -> Vec<String> {
        self.found_gaps().into_iter().map(|gap| gap.reason).collect()
    }

    /// What a person has to confirm.
    pub(crate) fn for_a_person(&self) -> Vec<&str> {
        self.truths_that(Verdict::NeedsHuman)
            .map(|truth| &truth.text)
            .chain(&self.human_checks)
            .map(String::as_str)
            .collect()
    }

    fn truths_that(&self, verdict: Verdict) -> impl Iterator<Item = &Truth> {
        self.truths.iter().filter(move |truth| truth.verdict == verdict)
    }

    fn found_gaps(&self) -> Vec<Gap> {
        let broken = self.project_checks.iter().filter(|(run, old)| run.result == CheckResult::Failed && !old);
        let of_checks = broken.map(|(run, _)| Gap {
            truth: passes(&run.command),
            reason: format!("`{}` has a failure that it did not have before this phase", run.command),
        });
        let of_findings = self.findings.iter().filter(|finding| finding.weight == Weight::Gap).map(|finding| Gap {
            truth: format!("The artifacts of plan {} are in place", finding.plan),
            reason: format!("plan {}: {}", finding.plan, finding.text),
        });
        let of_truths = self.truths_that(Verdict::Fails).map(|truth| Gap {
            truth: truth.text.clone(),
            reason: format!("plan {}: \"{}\" does not hold: {}", truth.plan, truth.text, truth.evidence),
        });
        of_checks.chain(of_findings).chain(of_truths).collect()
    }

    pub(crate) fn render(&self) -> String {
        let check = |(run, old): &(CheckRun, bool)| json!({"run": run, "old": old});
        let values = json!({
            "phase": self.phase.name(),
            "phase_number": self.phase.number,
            "at": markdown::instant(self.at),
            "status": self.status(),
            "checks": self.project_checks.iter().map(check).collect::<Value>(),
            "findings": self.findings,
            "truths": self.truths,
            "holding": self.truths_that(Verdict::Holds).count(),
            "not_judged": self.truths_that(Verdict::NotJudged).count(),
            "gaps": self.found_gaps(),
            "for_a_person": self.for_a_person(),
        });
        render(TEMPLATE, &values)
    }
}

fn path(phase: &Phase) -> PathBuf {
    phase.dir.join(format!("{}-VERIFICATION.md", phase.number))
}

fn frontmatter(root: &Path, phase: &Phase) -> Option<Fields> {
    let paths = [path(phase), phase.dir.join("VERIFICATION.md")];
    paths.iter().find_map(|path| text::read(&root.join(path)).ok()).map(|report| Fields::split(&report).0)
}

/// Whether the phase's verification lists the failure of `command` among its gaps.
pub(crate) fn is_reported_gap(root: &Path, phase: &Phase, command: &str) -> bool {
    let gaps = frontmatter(root, phase).and_then(|fields| fields.yaml::<Vec<Gap>>("gaps"));
    gaps.unwrap_or_default().iter().any(|gap| gap.truth == passes(command))
}
