//! Plans with their order and their agents settled.

use std::collections::BTreeMap;
use std::ops::{Index, Range};

use serde::{Deserialize, Serialize};

use super::Assignment;
use crate::diagnostic::Diagnostic;
use crate::plan::{Plan, PlanId};
use crate::project::{Phase, PhaseNumber};

/// A place in [`Schedule::plans`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct PlanIndex(pub usize);

/// A place in [`Schedule::phases`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct PhaseIndex(pub usize);

#[derive(Debug, Clone)]
pub(crate) struct Schedule {
    pub phases: Vec<ScheduledPhase>,
    /// The phase without plans at which `--through` stops.
    pub unplanned: Option<PhaseNumber>,
    /// Phase by phase, each in the order of its files.
    pub plans: Vec<ScheduledPlan>,
    /// Plan by plan, each in the order of its lines.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, Clone)]
pub(crate) struct ScheduledPhase {
    pub phase: Phase,
    /// The phases of this schedule that it follows even where phases may overlap. They form no loop.
    pub depends_on: Vec<PhaseIndex>,
    /// Its part of [`Schedule::plans`].
    pub plans: Range<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ScheduledPlan {
    pub plan: Plan,
    pub phase: PhaseIndex,
    /// The later of what it declares and what its dependencies need.
    pub wave: u32,
    /// The plans that it names, in this schedule or not.
    pub depends_on: Vec<PlanId>,
    /// Those of `depends_on` that are in this schedule.
    pub needs: Vec<PlanIndex>,
    /// The first of `depends_on` that is neither finished nor in this schedule.
    pub waits_outside: Option<PlanId>,
    /// Its wave is its only ordering, so it depends on all earlier waves of its phase.
    pub after_earlier_waves: bool,
    pub standing: Standing,
    /// One for each task.
    pub assignments: Vec<Assignment>,
}

/// Where a plan stands before the run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Standing {
    Todo,
    /// It has a summary, or its boxes are ticked.
    Done,
    /// Its summary says that it stopped short; its dependants are blocked.
    Halted,
    Superseded,
    /// A part of a task list that is all for a person, optional or put off. Nothing waits for it.
    LeftOpen,
    /// Unfinished, but left out by `--wave`, `--gaps-only` or another plan's path; its dependants are blocked.
    FilteredOut,
}

impl Standing {
    /// Whether nothing needs to wait for the plan's work.
    pub(crate) fn is_finished(self) -> bool {
        matches!(self, Self::Done | Self::Superseded | Self::LeftOpen)
    }

    pub(crate) fn is_superseded(self) -> bool {
        self == Self::Superseded
    }
}

impl ScheduledPlan {
    /// A plan that is not yet linked to others or assigned.
    pub(super) fn new(plan: Plan, phase: PhaseIndex, standing: Standing) -> Self {
        Self {
            plan,
            phase,
            wave: 1,
            depends_on: Vec::new(),
            needs: Vec::new(),
            waits_outside: None,
            after_earlier_waves: false,
            standing,
            assignments: Vec::new(),
        }
    }

    /// How long it is taken to last, at one unit a task.
    pub(crate) fn length(&self) -> usize {
        self.plan.tasks.iter().filter(|task| task.needs_agent()).count().max(1)
    }
}

impl Schedule {
    pub(crate) fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (PlanIndex, &ScheduledPlan)> {
        self.plans.iter().enumerate().map(|(index, plan)| (PlanIndex(index), plan))
    }

    pub(crate) fn plans_of(&self, phase: PhaseIndex) -> impl Iterator<Item = PlanIndex> + use<> {
        self[phase].plans.clone().map(PlanIndex)
    }

    /// The plans of a phase by wave.
    pub(crate) fn waves(&self, phase: PhaseIndex) -> BTreeMap<u32, Vec<PlanIndex>> {
        let mut waves = BTreeMap::<_, Vec<_>>::new();
        self.plans_of(phase).for_each(|plan| waves.entry(self[plan].wave).or_default().push(plan));
        waves
    }
}

impl Index<PlanIndex> for Schedule {
    type Output = ScheduledPlan;

    fn index(&self, index: PlanIndex) -> &ScheduledPlan {
        &self.plans[index.0]
    }
}

impl Index<PhaseIndex> for Schedule {
    type Output = ScheduledPhase;

    fn index(&self, index: PhaseIndex) -> &ScheduledPhase {
        &self.phases[index.0]
    }
}
