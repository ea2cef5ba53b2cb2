//! Starting a run in a process of its own, which outlives the terminal or server that asked for it.

use std::fs::File;
use std::process::Command;

use serde::Deserialize;

use super::runner::Runner;
use super::{Prepared, RunError, RunRequest, RunView, Runs};
use crate::error::{At, Error};
use crate::event::{RunId, RunState};
use crate::process::{self, ProcessId};
use crate::project::Project;

/// Followed by the id of the last entry that the new runner need not act on.
pub(crate) const ADOPT_FLAG: &str = "adopt-after";

pub(crate) enum Started {
    New(RunView),
    /// The same phase was already running, or the run to continue is done.
    Already(RunView),
}

/// Returns at once. Asking again for a phase that is running finds the same run.
pub(crate) fn start(project: Project, request: RunRequest) -> Result<Started, Error> {
    let phase = project.phase(&request.phase)?;
    match Prepared::new(project.clone(), request)? {
        Ok(prepared) => prepared.begin()?.detach().map(Started::New),
        Err(RunError::Busy(Some(run))) if run.phase == phase.dir => {
            Runs::open(&project)?.view(Some(&run.id)).map(Started::Already)
        }
        Err(busy) => Err(busy.into()),
    }
}

/// What may differ when a run goes on.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema, utoipa::ToSchema)]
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
        return runs.view(Some(&record.id)).map(Started::Already);
    }
    let request = RunRequest::from_arguments(&record.arguments)?;
    // The phase as typed may be a path from another folder.
    let named_here = project.phase(&request.phase).is_ok_and(|phase| phase.dir == record.phase);
    let phase = if named_here { request.phase } else { record.phase.display().to_string() };
    start(project, RunRequest { phase, retry: changes.retry, budget: changes.budget.or(request.budget), ..request })
}

impl Runner {
    pub(crate) fn detach(self) -> Result<RunView, Error> {
        let log = self.machine.repo.state_dir().join("runner.log");
        let output = File::create(&log).at("create", &log)?;
        let phase = self.project.root.join(&self.run.phase);
        let mut command = Command::new(process::own_executable());
        command.arg("execute-phase").arg(phase).args(&self.request.arguments()[1..]).arg("-C").arg(&self.project.root);
        command.args(self.project.config_file.iter().flat_map(|file| ["--config".as_ref(), file.as_os_str()]));
        command.args(self.request.retry.then_some("--retry")).arg(format!("--{ADOPT_FLAG}={}", self.live.first_after));
        command.current_dir(&self.project.root).env_remove("PLANWAVE_TOKEN");

        let spawn = || {
            command.stdin(self.lock.share()?).stdout(output.try_clone()?).stderr(output);
            process::spawn_detached(command)
        };
        let mut child = spawn().map_err(RunError::Runner)?;
        if let Some(owner) = ProcessId::of(child.id()) {
            self.store.hand_over(&self.run.id, owner)?;
        }
        // A server lives on, and must not collect zombies.
        std::thread::spawn(move || child.wait());
        self.view()
    }
}
