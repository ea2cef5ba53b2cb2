//! What closing a phase found, and the `NN-VERIFICATION.md` that says so.

use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::gap::{Gap, Override};
use super::render::{line, render};
use super::{Report, Status, Uat, markdown};
use crate::event::{CheckResult, CheckRun, Holding, Look, LookState, Ruling, Score};
use crate::plan::PlanId;
use crate::project::Phase;
use crate::verify::{Finding, Weight};

const TEMPLATE: &str = include_str!("../../templates/verification.md");

/// Something that must be true of the finished phase.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct Truth {
    pub source: Source,
    pub text: String,
    /// What an earlier verification found wrong with it.
    pub earlier: Option<Gap>,
    /// `None` where there was no verifier. That blocks nothing, and closes no earlier gap.
    pub ruling: Option<Ruling>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, strum::Display)]
#[serde(into = "String")]
pub(crate) enum Source {
    #[strum(to_string = "plan {0}")]
    Plan(PlanId),
    #[strum(to_string = "roadmap")]
    Roadmap,
    /// One that the roadmap gives the phase, and that no plan lists.
    #[strum(to_string = "requirement {0}")]
    Requirement(String),
    #[strum(to_string = "earlier gap")]
    EarlierGap,
}

impl From<Source> for String {
    fn from(source: Source) -> Self {
        source.to_string()
    }
}

impl Truth {
    pub(crate) fn new(source: Source, text: String) -> Self {
        Self { source, text, earlier: None, ruling: None }
    }

    pub(crate) fn verdict(&self) -> Option<Holding> {
        self.ruling.as_ref().map(|ruling| ruling.verdict)
    }

    pub(crate) fn plan(&self) -> Option<&PlanId> {
        if let Source::Plan(plan) = &self.source { Some(plan) } else { None }
    }

    /// Whether `text` is this truth as a report or a UAT file spells it.
    pub(crate) fn is(&self, text: &str) -> bool {
        line(&self.text) == line(text)
    }

    fn gap(&self) -> Option<Gap> {
        let Some(ruling) = &self.ruling else { return self.earlier.clone() };
        (ruling.verdict == Holding::Fails).then(|| Gap {
            truth: self.text.clone(),
            reason: format!("{}: \"{}\" does not hold: {}", self.source, self.text, ruling.evidence),
            artifacts: ruling.artifacts.clone(),
            missing: if ruling.missing.is_empty() { vec![self.text.clone()] } else { ruling.missing.clone() },
            test: None,
        })
    }
}

pub(crate) struct Verification<'a> {
    pub phase: &'a Phase,
    pub at: Timestamp,
    /// The project's build and tests, each with whether its failure is older than the phase.
    pub project_checks: Vec<(CheckRun, bool)>,
    /// Gates that passed in their plans and fail on the merged result.
    pub broken_gates: Vec<(CheckRun, Gap)>,
    pub findings: Vec<Finding>,
    pub truths: Vec<Truth>,
    /// Everything in the phase's UAT file.
    pub looks: Vec<Look>,
    /// What is worth knowing and blocks nothing, a sentence each.
    pub notes: Vec<String>,
    /// The report that this one replaces.
    pub earlier: Option<&'a Report>,
}

impl Verification<'_> {
    pub(crate) fn status(&self) -> Status {
        match (self.gaps().is_empty(), self.pending().next()) {
            (false, _) => Status::GapsFound,
            (true, Some(_)) => Status::HumanNeeded,
            (true, None) => Status::Passed,
        }
    }

    /// Why the phase is not complete.
    pub(crate) fn gaps(&self) -> Vec<Gap> {
        self.sorted_gaps().0
    }

    pub(crate) fn has_gaps_found_by_code(&self) -> bool {
        self.gaps().iter().any(Gap::is_found_by_code)
    }

    pub(crate) fn score(&self) -> Option<Score> {
        score(self.truths.iter().filter_map(|truth| truth.ruling.as_ref()), &self.looks)
    }

    /// Those that no plan lists, and that are met once the phase has passed.
    pub(crate) fn judged_requirements(&self) -> Vec<String> {
        let judged =
            self.truths.iter().filter(|truth| truth.verdict().is_some_and(|verdict| verdict != Holding::Fails));
        judged
            .filter_map(|truth| if let Source::Requirement(id) = &truth.source { Some(id.clone()) } else { None })
            .collect()
    }

    fn pending(&self) -> impl Iterator<Item = &Look> {
        self.looks.iter().filter(|look| look.state == LookState::Pending)
    }

    /// The gaps that stand, and those that the user has accepted. Each override accepts one.
    fn sorted_gaps(&self) -> (Vec<Gap>, Vec<(Gap, Override)>) {
        let broken = self.project_checks.iter().filter(|(run, old)| run.result == CheckResult::Failed && !old);
        let of_checks = broken.map(|(run, _)| {
            let reason = format!("`{}` has a failure that it did not have before this phase", run.command);
            Gap::of_command(&run.command, reason, Vec::new())
        });
        let of_gates = self.broken_gates.iter().map(|(_, gap)| gap.clone());
        let absent = self.findings.iter().filter(|finding| finding.weight == Weight::Gap);
        let of_findings = absent.map(|finding| Gap::of_artifact(&finding.plan, &finding.path, &finding.text));
        let rejected = self.looks.iter().filter(|look| look.state == LookState::Rejected).map(Gap::of_rejection);
        let of_truths = self.truths.iter().filter_map(Truth::gap);
        let mut gaps: Vec<_> = of_checks.chain(of_gates).chain(of_findings).chain(of_truths).chain(rejected).collect();
        let overrides = self.earlier.map(Report::overrides).unwrap_or_default();
        let accepted = overrides.into_iter().filter_map(|accepted| {
            let exact = gaps.iter().position(|gap| gap.truth == accepted.must_have);
            let place = exact.or_else(|| gaps.iter().position(|gap| accepted.covers(gap)))?;
            Some((gaps.remove(place), accepted))
        });
        let accepted = accepted.collect();
        (gaps, accepted)
    }

    pub(crate) fn render(&self) -> String {
        let check = |(run, old): &(CheckRun, bool)| json!({"run": run, "old": old});
        let truth = |truth: &Truth| json!({"truth": truth, "holds": truth.ruling.as_ref().is_some_and(|ruling| holds(ruling, &self.looks))});
        let (gaps, accepted) = self.sorted_gaps();
        let earlier_gaps = self.earlier.map(Report::gaps).unwrap_or_default();
        let stands = |old: &&Gap| {
            let mut open = gaps.iter().map(|gap| &gap.truth).chain(self.pending().map(|look| &look.text));
            open.any(|truth| line(truth) == line(&old.truth))
        };
        let (remaining, closed): (Vec<_>, Vec<_>) = earlier_gaps.iter().partition(stands);
        let values = json!({
            "phase": self.phase.name(),
            "phase_number": self.phase.number,
            "at": markdown::instant(self.at),
            "status": self.status(),
            "checks": self.project_checks.iter().map(check).collect::<Value>(),
            "gates": self.broken_gates.iter().map(|(run, _)| run).collect::<Vec<_>>(),
            "findings": self.findings,
            "truths": self.truths.iter().map(truth).collect::<Value>(),
            "score": self.score(),
            "requirements": self.judged_requirements(),
            "not_judged": self.truths.iter().filter(|truth| truth.ruling.is_none()).count(),
            "gaps": gaps,
            "accepted": accepted,
            "pending": self.pending().collect::<Vec<_>>(),
            "notes": self.notes,
            "closed": closed,
            "remaining": remaining,
            "kept_keys": self.earlier.map(Report::kept_keys),
            "kept_text": self.earlier.map(Report::kept_text),
        });
        render(TEMPLATE, &values)
    }
}

/// `None` if nothing was judged.
pub(crate) fn score<'a>(rulings: impl Iterator<Item = &'a Ruling>, looks: &[Look]) -> Option<Score> {
    let held: Vec<_> = rulings.map(|ruling| holds(ruling, looks)).collect();
    (!held.is_empty()).then(|| Score { passed: held.iter().filter(|&&holds| holds).count(), total: held.len() })
}

/// On the verifier's word, or on that of the person it was left to.
fn holds(ruling: &Ruling, looks: &[Look]) -> bool {
    let is_approved = || looks.iter().any(|look| look.is_approved() && line(&look.text) == line(&ruling.statement));
    ruling.verdict == Holding::Holds || ruling.verdict == Holding::NeedsHuman && is_approved()
}

/// The phase's open gaps, a sentence each: those of its verification, and what its UAT file has as rejected.
pub(crate) fn reported_gaps(root: &Path, phase: &Phase) -> Vec<String> {
    let mut gaps = Report::read(root, phase).map(|report| report.gaps()).unwrap_or_default();
    gaps.retain(|gap| gap.test.is_none());
    gaps.extend(Uat::read(root, phase).rejected().iter().map(Gap::of_rejection));
    gaps.iter().map(Gap::sentence).collect()
}
