//! How far the phase and the milestone are, counted from the plans on disk.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::document::Document;
use super::{Status, roadmap, verification_status};
use crate::plan::{self, PlanId};
use crate::project::{Phase, PhaseNumber, Project, SummaryStatus};
use crate::text;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Share {
    pub done: usize,
    pub total: usize,
}

impl Share {
    pub(super) fn is_whole(self) -> bool {
        self.done == self.total
    }

    pub(super) fn percent(self) -> usize {
        (self.done * 100 + self.total / 2).checked_div(self.total).unwrap_or(0)
    }
}

/// Where a phase stands.
#[derive(Debug, Clone)]
pub(super) struct Standing {
    pub number: PhaseNumber,
    pub name: String,
    pub finished_plans: Vec<PlanId>,
    pub plans: Share,
    /// `None` until the phase is closed.
    pub status: Option<Status>,
    pub milestone_plans: Share,
    pub milestone_phases: Share,
}

impl Standing {
    /// `also_done` are plans or summaries that have landed, but not reached the checkout.
    pub(super) fn count(project: &Project, phase: &Phase, status: Option<Status>, also_done: &[PathBuf]) -> Self {
        let roadmap = std::fs::read(project.planning().join("ROADMAP.md")).unwrap_or_default();
        let listed = roadmap::listed_phases(&mut Document::parse(&roadmap));
        let name = listed.get(&phase.number).map(|listed| listed.name.clone()).filter(|name| !name.is_empty());
        let (finished_plans, plans) = finished(project, phase, also_done);
        let status = status.filter(|_| plans.is_whole());

        let mut complete: BTreeMap<_, _> =
            listed.iter().map(|(number, listed)| (number.clone(), listed.ticked)).collect();
        let mut milestone_plans = plans;
        // Folders of earlier milestones are often still there; GSD too counts only those in the roadmap.
        let is_current = |other: &Phase| listed.contains_key(&other.number) || !listed.contains_key(&phase.number);
        for other in project.phases().iter().filter(|other| other.dir != phase.dir && is_current(other)) {
            let (_, share) = finished(project, other, also_done);
            milestone_plans.done += share.done;
            milestone_plans.total += share.total;
            let is_verified = share.is_whole() && verification_status(&project.root, other) == Some(Status::Passed);
            *complete.entry(other.number.clone()).or_default() |= is_verified;
        }
        complete.insert(phase.number.clone(), status == Some(Status::Passed));
        let milestone_phases = Share { done: complete.values().filter(|&&done| done).count(), total: complete.len() };

        let name = name.unwrap_or_else(|| phase.slug.replace('-', " "));
        Self { number: phase.number.clone(), name, finished_plans, plans, status, milestone_plans, milestone_phases }
    }

    pub(super) fn is_complete(&self) -> bool {
        self.status == Some(Status::Passed)
    }

    /// As GSD works it out: phases that have no plans yet hold it back.
    pub(super) fn percent(&self) -> usize {
        self.milestone_plans.percent().min(self.milestone_phases.percent())
    }
}

/// A superseded plan counts neither way.
fn finished(project: &Project, phase: &Phase, also_done: &[PathBuf]) -> (Vec<PlanId>, Share) {
    let mut done = Vec::new();
    let mut total = 0;
    for path in &phase.plans {
        let summary = PathBuf::from(path.to_string_lossy().trim_end_matches("PLAN.md").to_owned() + "SUMMARY.md");
        let has_landed = also_done.contains(path) || also_done.contains(&summary);
        let is_superseded = || {
            // Parsing every open plan after each landing would be slow.
            let text = text::read(&project.root.join(path)).unwrap_or_default();
            text.contains("superseded") && plan::parse(path, &text).0.superseded
        };
        match if has_landed { Some(SummaryStatus::Complete) } else { project.summary_status(&summary) } {
            Some(SummaryStatus::Complete) => done.push(PlanId::of(path)),
            Some(SummaryStatus::Superseded) => continue,
            _ if is_superseded() => continue,
            _ => {}
        }
        total += 1;
    }
    let share = Share { done: done.len(), total };
    (done, share)
}
