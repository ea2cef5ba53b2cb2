//! Opening a phase: its branch, and the commit that it is measured from.

use super::branching::{self, branch_to_enter};
use crate::error::Error;
use crate::event::{PhaseEvent, RunEvent};
use crate::land::Queue;
use crate::run::RunError;
use crate::run::live::RunContext;
use crate::schedule::PhaseIndex;

/// Called before a phase's first plan starts. Returns why the plans must be read again, if they must.
pub(crate) fn open(run: &RunContext, index: PhaseIndex) -> Result<Option<String>, Error> {
    let (repo, target) = (&run.machine.repo, run.target());
    let queue = Queue { repo, target: &target };
    let base = queue.start_point()?;
    let mut change = None;
    if let Some(branch) = branch_to_enter(&run.project, run.request.command, &run.schedule.phases[index.0..], &target) {
        // The new branch starts from the checkout, which must have the last phase's work.
        if let Some(held) = queue.deliver()? {
            return Err(RunError::Undelivered(held).into());
        }
        queue.tidy()?;
        if branching::enter(&run.project, repo, &run.schedule, &run.schedule[index], &branch)? {
            change = Some(format!("branch `{branch}` has commits of its own"));
        }
        run.landed().target = branch.clone();
        run.recorder.record_run(RunEvent::Switched { target: branch })?;
    }
    if run.recorder.phase_record(index)?.base.is_none() {
        run.recorder.record_phase(index, PhaseEvent::Opened { base })?;
    }
    Ok(change)
}
