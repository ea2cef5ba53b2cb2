//! How far the phase and the milestone are, counted from the plans on disk.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Status, verification_status};
use crate::project::{Phase, PhaseNumber, Project, Roadmap, SummaryStatus};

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

    /// A count that could not see everything, completed by what was `recorded` before.
    pub(super) fn at_least(self, recorded: Self) -> Self {
        let total = self.total.max(recorded.total).max(recorded.done);
        // Where that many were finished, it is the finished ones that have been put away.
        let unseen = Some(total - self.total).filter(|&unseen| unseen <= recorded.done).unwrap_or(0);
        Self { done: (self.done + unseen).max(recorded.done), total }
    }
}

/// How much of the milestone the counts could see.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Seen {
    Everything,
    /// The folders of some finished phases are gone.
    EveryPhase,
    /// No roadmap lists this phase.
    OnlyFolders,
}

/// Where a phase stands.
#[derive(Debug, Clone)]
pub(super) struct Standing {
    pub number: PhaseNumber,
    pub name: String,
    pub finished_plans: Vec<PathBuf>,
    /// Those of its plans that have just been undone.
    pub undone_plans: Vec<PathBuf>,
    pub plans: Share,
    /// `None` until the phase is closed.
    pub status: Option<Status>,
    /// The phases of the milestone, and whether each is complete.
    pub phases: BTreeMap<PhaseNumber, bool>,
    pub milestone_plans: Share,
    pub milestone_phases: Share,
    pub seen: Seen,
}

/// What the checkout's summaries do not show yet.
#[derive(Debug, Clone, Default)]
pub(super) struct Latest {
    pub done: Vec<PathBuf>,
    pub undone: Vec<PathBuf>,
}

impl Standing {
    pub(super) fn count(
        project: &Project,
        roadmap: &Roadmap,
        phase: &Phase,
        status: Option<Status>,
        latest: &Latest,
    ) -> Self {
        let listed = roadmap.get(&phase.number);
        let (finished_plans, plans) = finished(project, phase, latest);
        let undone_plans = phase.plans.iter().filter(|plan| latest.undone.contains(plan)).cloned().collect();
        let status = status.filter(|_| plans.is_whole());

        let mut phases: BTreeMap<_, _> =
            roadmap.current().map(|listed| (listed.number.clone(), listed.ticked)).collect();
        let mut others = project.phases_in(&phase.home());
        // Folders of earlier milestones are often still there; GSD too counts only those in the roadmap.
        let is_current = |other: &Phase| roadmap.get(&other.number).map_or(listed.is_none(), |other| !other.set_aside);
        others.retain(|other| other.dir != phase.dir && is_current(other));
        let mut milestone_plans = plans;
        for other in &others {
            let (_, share) = finished(project, other, latest);
            milestone_plans.done += share.done;
            milestone_plans.total += share.total;
            let is_verified = share.is_whole() && verification_status(&project.root, other) == Some(Status::Passed);
            *phases.entry(other.number.clone()).or_default() |= is_verified;
        }
        let has_plans =
            |number: &PhaseNumber| others.iter().any(|other| other.number == *number && !other.plans.is_empty());
        let is_gone = |(number, &done): (&PhaseNumber, &bool)| done && !has_plans(number) && *number != phase.number;
        let seen = match listed {
            None => Seen::OnlyFolders,
            Some(_) if phases.iter().any(is_gone) => Seen::EveryPhase,
            Some(_) => Seen::Everything,
        };
        phases.insert(phase.number.clone(), status == Some(Status::Passed));
        let milestone_phases = Share { done: phases.values().filter(|&&done| done).count(), total: phases.len() };

        let name = listed.map(|listed| listed.name.clone()).filter(|name| !name.is_empty());
        let (number, name) = (phase.number.clone(), name.unwrap_or_else(|| phase.slug.replace('-', " ")));
        Self {
            number,
            name,
            finished_plans,
            undone_plans,
            plans,
            status,
            phases,
            milestone_plans,
            milestone_phases,
            seen,
        }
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
fn finished(project: &Project, phase: &Phase, latest: &Latest) -> (Vec<PathBuf>, Share) {
    let statuses = phase.plans.iter().zip(project.plan_statuses(phase));
    let counted: Vec<_> = statuses.filter(|(_, status)| *status != Some(SummaryStatus::Superseded)).collect();
    let done =
        counted.iter().filter(|(path, status)| *status == Some(SummaryStatus::Complete) || latest.done.contains(path));
    let done: Vec<_> = done.map(|(path, _)| (*path).clone()).filter(|path| !latest.undone.contains(path)).collect();
    let share = Share { done: done.len(), total: counted.len() };
    (done, share)
}
