//! What goes into carrying out a plan, and what comes out.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::agent::{Permit, Suspension};
use crate::area::{Placement, WorkArea, supply_inputs};
use crate::error::Error;
use crate::event::{Branch, CheckRun, Commit, PlanEvent, PlanRecord};
use crate::format;
use crate::harness::Harness;
use crate::plan::Task;
use crate::project::Settings;
use crate::prompt::Templates;
use crate::schedule::{Assignment, ScheduledPlan};
use crate::text;
use crate::workspace::Snapshot;

/// Everything about one plan that does not depend on the machine that runs it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub plan: ScheduledPlan,
    /// How far it has come.
    pub record: PlanRecord,
    /// Its branch, unless the record already names one.
    pub branch: Branch,
    /// The user's branch.
    pub target: Branch,
    /// Holds everything that has landed.
    pub start: Commit,
    /// The plan's finished work conflicts with `start`, and an agent is to resolve that.
    pub conflicts: bool,
    /// The project's commands that earlier waves broke.
    pub known_failures: Vec<String>,
    /// Those that failed before the run.
    #[serde(default)]
    pub old_failures: Vec<CheckRun>,
    /// Ignored files that earlier plans wrote, which no worktree gets from git.
    pub outputs: Vec<PathBuf>,
    /// Whether new files under `.planning/` belong in git.
    pub commit_docs: bool,
    /// Set if the plan repairs a pull request's CI: what its agent is told of the failure.
    #[serde(default)]
    pub ci_failure: Option<String>,
    /// The scripts with which CI checks such a repair.
    #[serde(default)]
    pub ci_scripts: Vec<PathBuf>,
    #[serde(default)]
    pub reviewer: Option<ReviewChoice>,
    /// Failures that were accepted in other plans.
    #[serde(default)]
    pub excused: Vec<CheckRun>,
    pub settings: Settings,
    pub templates: Templates,
}

/// Who reviews a plan.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ReviewChoice {
    pub harness: Harness,
    pub model: Option<String>,
}

/// Names the throw-away copy of the work of the job with this branch.
pub(crate) fn copy_label(branch: &Branch) -> String {
    format!("copy-{branch}")
}

/// Whoever runs a job.
pub(crate) trait Host: Sync {
    /// Returns once the event is safe, because what it announces happens next.
    fn record(&self, event: PlanEvent) -> Result<(), Error>;

    /// Asked before each launch.
    fn permit(&self, harness: &str) -> Permit;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Outcome {
    /// Every task is committed on the plan's branch, ready to land.
    Finished,
    /// The record holds a question.
    Waiting,
    /// The record holds the reason.
    Failed,
    /// Untagged, since workers of format 1 report its variants as this type's own.
    #[serde(untagged)]
    Suspended(Suspension),
}

impl Job {
    pub(super) fn assignment(&self, task: &Task) -> &Assignment {
        &self.plan.assignments[task.number as usize - 1]
    }

    pub(super) fn placement(&self) -> Placement<'_> {
        let Self { record, branch, target, start, .. } = self;
        Placement { plan: &self.plan.plan, record, isolation: self.settings.isolation, branch, target, start }
    }

    /// Gives a worktree the files that the plan needs and git does not bring.
    pub(super) fn supply(&self, area: &mut WorkArea, checkout: &Snapshot) -> Result<(), Error> {
        let plan = &self.plan.plan;
        let private = !self.commit_docs || checkout.is_untracked(&plan.path);
        // A checkout that was switched to another branch may hold another version.
        let is_current =
            text::read(&area.supply.source().join(&plan.path)).is_ok_and(|text| format::is_unchanged(plan, &text));
        let files = self.outputs.iter().chain(is_current.then_some(&plan.path));
        let files = files.chain(plan.listed.companions.iter().filter(|path| checkout.is_loose(path)));
        area.supply.refresh(checkout, private, &files.map(PathBuf::as_path).collect::<Vec<_>>())?;
        supply_inputs(area, plan, checkout)
    }

    /// The harness that may resolve this plan's conflicts. A `command` harness is never assumed to be able to.
    pub(crate) fn resolver(&self) -> Result<Option<Harness>, Error> {
        if let Some(name) = &self.settings.conflict_harness {
            return Ok(Some(Harness::named(name, &self.settings)?));
        }
        let mut harnesses = self.plan.assignments.iter().map(|assignment| &assignment.harness);
        Ok(harnesses.find(|harness| !harness.is_command()).cloned())
    }

    /// The model of the plan's tasks, as `harness` calls it.
    pub(super) fn model_on(&self, harness: &Harness) -> Option<String> {
        self.plan.assignments.iter().find_map(|assignment| harness.model(assignment.model_choice.as_ref()?))
    }
}
