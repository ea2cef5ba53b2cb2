//! Why a run cannot be started or steered.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::diagnostic::Diagnostic;
use crate::error::{ErrorKind, Fault};
use crate::event::{Branch, RunId, RunRecord, State};
use crate::land::Held;
use crate::plan::PlanId;
use crate::schedule::Schedule;
use crate::text::{self, Count};

/// The code of [`RunError::NothingLeft`], which is no failure on the command line.
pub(crate) const NOTHING_LEFT: &str = "nothing_to_run";

#[derive(Debug, thiserror::Error)]
pub(crate) enum RunError {
    #[error("{0}")]
    Invalid(&'static str),
    #[error("`{}` has no plans", .0.display())]
    NoPlans(PathBuf),
    #[error("there is no roadmap with phases in this project")]
    NoRoadmap,
    /// With what is open all the same.
    #[error("every phase of the roadmap is {}", if .0.is_empty() { "finished".into() } else { format!("ticked off or built, but {}", .0.join(". Also, ")) })]
    NothingLeft(Vec<String>),
    #[error("no harness can write plans")]
    NoPlanner,
    #[error("the phase has no wave `{wave}`")]
    NoSuchWave { wave: u32, waves: BTreeSet<u32> },
    #[error("the plans have {}, the first at {}:{}: {}", Count(.0.len(), "error"), .0[0].path.display(), .0[0].line, .0[0].message)]
    InvalidPlans(Vec<Diagnostic>),
    #[error("another runner is active in this project{}", holder(.0.as_deref()))]
    Busy(Option<Box<RunRecord>>),
    #[error("{0}")]
    Undelivered(Held),
    #[error("the unfinished run lands on `{target}`, and your checkout lacks that branch's `{}`", plan.display())]
    OtherBranch { target: Branch, plan: PathBuf },
    #[error("the phase runs on branch `{branch}`, which lacks `{}`", plan.display())]
    StaleBranch { branch: Branch, plan: PathBuf },
    #[error("could not start the runner")]
    Runner(#[source] std::io::Error),
    #[error("planwave met a fault of its own: {0}")]
    Bug(String),
    #[error("this project has had no run yet")]
    NoRun,
    #[error("there is no run `{0}`")]
    UnknownRun(RunId),
    #[error("the run has no plan `{asked}`")]
    UnknownPlan { asked: String, known: Vec<PlanId> },
    #[error("plan `{plan}` has no task `{task}`")]
    UnknownTask { plan: PlanId, task: u32 },
    #[error("there is no attempt {attempt}: the task has had {}", Count(*made, "attempt"))]
    UnknownAttempt { attempt: usize, made: usize },
    #[error("the run has no phase `{0}`")]
    UnknownPhase(String),
    #[error("plan `{plan}` is {state}, and is not waiting for an answer")]
    NotWaiting { plan: PlanId, state: State },
    #[error("plan `{plan}` is waiting for an answer, but not at task {task}")]
    OtherQuestion { plan: PlanId, task: u32 },
    #[error("{}", if .0.is_empty() { "no plan is waiting for an answer" } else { "several plans are waiting for an answer" })]
    WhichPlan(Vec<PlanId>),
    #[error("plan `{plan}` is {state}, and has no rejected work to accept")]
    NothingToAccept { plan: PlanId, state: State },
}

impl RunError {
    /// `None` if the plans have no errors.
    pub(super) fn of_plans(schedule: &Schedule) -> Option<Self> {
        let errors: Vec<Diagnostic> = schedule.diagnostics.iter().filter(|found| found.is_error()).cloned().collect();
        (!errors.is_empty()).then_some(Self::InvalidPlans(errors))
    }
}

fn holder(run: Option<&RunRecord>) -> String {
    let describe = |run: &RunRecord| format!(": process {} runs `{}` (run {})", run.owner.pid, run.command(), run.id);
    run.map(describe).unwrap_or_default()
}

impl Fault for RunError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::Invalid(_) => (ErrorKind::Usage, "validation_error"),
            Self::NoPlans(_) => (ErrorKind::Usage, "no_plans"),
            Self::NoRoadmap => (ErrorKind::NotFound, "no_roadmap"),
            Self::NothingLeft(_) => (ErrorKind::Conflict, NOTHING_LEFT),
            Self::NoPlanner => (ErrorKind::Usage, "no_planner"),
            Self::NoSuchWave { .. } => (ErrorKind::Usage, "no_such_wave"),
            Self::InvalidPlans(_) => (ErrorKind::InvalidPlans, "invalid_plans"),
            Self::Busy(_) => (ErrorKind::Conflict, "runner_active"),
            Self::Undelivered(_) => (ErrorKind::Conflict, "undelivered_work"),
            Self::OtherBranch { .. } | Self::StaleBranch { .. } => (ErrorKind::Conflict, "other_branch"),
            Self::Runner(_) => (ErrorKind::Failed, "spawn_error"),
            Self::Bug(_) => (ErrorKind::Failed, "internal_error"),
            Self::NoRun | Self::UnknownRun(_) | Self::UnknownPlan { .. } | Self::UnknownTask { .. } => {
                (ErrorKind::NotFound, "not_found")
            }
            Self::UnknownAttempt { .. } | Self::UnknownPhase(_) => (ErrorKind::NotFound, "not_found"),
            Self::NotWaiting { .. } | Self::OtherQuestion { .. } | Self::WhichPlan(_) => {
                (ErrorKind::Conflict, "not_waiting")
            }
            Self::NothingToAccept { .. } => (ErrorKind::Conflict, "nothing_to_accept"),
        }
    }

    fn help(&self) -> Option<String> {
        Some(match self {
            Self::NoPlans(_) => {
                "plan it with `planwave plan-phase` or in GSD, or use `planwave run` without `--wave`".into()
            }
            Self::NoRoadmap => "say what you want with `planwave run --goal TEXT`, or name a plan file".into(),
            Self::NoPlanner => "a `command` harness plans only if `planner_harness` names it".into(),
            Self::NoSuchWave { waves, .. } => format!("its waves are {}", text::list(waves)),
            Self::InvalidPlans(_) => "nothing was started; `planwave validate` shows them all".into(),
            Self::Busy(_) => "watch it with `planwave logs --follow`, or stop it with `planwave cancel`".into(),
            Self::OtherBranch { target, .. } => format!("run `git switch {target}`, or merge it"),
            Self::StaleBranch { .. } => "merge your branch into it, or delete it if its work is merged".into(),
            Self::NoRun => "start one with `planwave run` or `planwave execute-phase PHASE`".into(),
            Self::UnknownPlan { known, .. } => format!("its plans are {}", text::list(known.iter().take(30))),
            Self::WhichPlan(waiting) if !waiting.is_empty() => format!("name one of {}", text::list(waiting)),
            Self::NothingToAccept { state: State::Waiting, plan } => format!("use `planwave answer {plan} TEXT`"),
            Self::NotWaiting { .. } | Self::OtherQuestion { .. } | Self::NothingToAccept { .. } => {
                "`planwave status` shows what is needed".into()
            }
            _ => return None,
        })
    }
}
