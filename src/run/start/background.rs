//! Starting a run in a process of its own, which outlives the terminal or server that asked for it.

use serde::{Deserialize, Serialize};

use super::prepare::Prepared;
use super::runner::Runner;
use crate::error::Error;
use crate::event::{RunId, RunState};
use crate::project::{Phase, Project};
use crate::run::{RunError, RunRequest, RunView, Runs};
use crate::text;

pub(crate) enum Started {
    New(RunView),
    /// The same phase was already running, or the run to continue is done.
    Already {
        run: RunView,
        /// The options that were asked for, and that the run does not have.
        ignored: Vec<String>,
    },
    /// It goes on once another run has stopped.
    Queued(RunView),
}

#[derive(Serialize, utoipa::ToSchema)]
pub(crate) struct StartReply {
    #[serde(flatten)]
    pub run: RunView,
    /// Says so if what happened is not quite what was asked.
    pub notice: Option<String>,
}

impl From<Started> for StartReply {
    fn from(started: Started) -> Self {
        let (run, notice) = match started {
            Started::Already { run, ignored } if !ignored.is_empty() => {
                let ignored = text::list(ignored);
                (run, Some(format!("it is already running, without {ignored}; cancel it first to change its options")))
            }
            Started::New(run) | Started::Already { run, .. } => (run, None),
            Started::Queued(run) => {
                (run, Some("another run is at work; this one goes on once that has stopped".into()))
            }
        };
        Self { run, notice }
    }
}

/// Returns at once. Asking again for a phase that is running finds the same run.
pub(crate) fn start(project: Project, request: RunRequest) -> Result<Started, Error> {
    let folder = || Ok::<_, Error>(request.first_phase(&project)?.map(|phase| phase.dir));
    match Prepared::new(project.clone(), request.clone())? {
        Ok(prepared) => Runner::begin(prepared)?.detach().map(Started::New),
        Err(RunError::Busy(Some(run))) if request.continues(&run, folder()?.as_deref()) => {
            let asked = request.arguments().into_iter().chain(request.retry.then(|| "--retry".into()));
            let ignored = asked.filter(|option| option.starts_with("--") && !run.arguments.contains(option)).collect();
            Ok(Started::Already { run: Runs::open(&project)?.view(Some(&run.id))?, ignored })
        }
        Err(busy) => Err(busy.into()),
    }
}

/// What may differ when a run goes on.
#[derive(Debug, Clone, Copy, Default, Deserialize, schemars::JsonSchema, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Continuation {
    /// Give failed tasks a new set of attempts
    pub retry: bool,
    /// A new budget, in US dollars
    pub budget: Option<f64>,
}

/// [`start`] with the options that a run was last given, as if its `command` were typed again.
pub(crate) fn start_again(project: Project, run: Option<&RunId>, changes: &Continuation) -> Result<Started, Error> {
    let runs = Runs::open(&project)?;
    let record = runs.record(run)?;
    if record.state == RunState::Done {
        return Ok(Started::Already { run: runs.view(Some(&record.id))?, ignored: Vec::new() });
    }
    let request = RunRequest::of(&record)?;
    // The phase as typed may be a path from another folder.
    let is_same = |phase: Option<Phase>| phase.is_none_or(|phase| phase.dir == record.phase);
    let named_here = request.phase.is_empty() || request.first_phase(&project).is_ok_and(is_same);
    let phase = if named_here { request.phase } else { record.phase.display().to_string() };
    start(project, RunRequest { phase, retry: changes.retry, budget: changes.budget.or(request.budget), ..request })
}
