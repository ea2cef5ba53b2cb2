//! What Temporal runs: one workflow with one activity for each job, and one that only finds a worker.
//!
//! Servers and workers of other releases know the workflows by their names.
#![expect(unreachable_pub, reason = "the SDK's macros declare public items")]

use std::sync::{Arc, Mutex};
use std::time::Duration;

use temporalio_common::RetryPolicy;
use temporalio_macros::{activities, workflow, workflow_methods};
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use temporalio_sdk::{ActivityCancellationType, ActivityOptions, ApplicationFailure, WorkflowContext, WorkflowResult};
use tokio::sync::Semaphore;

use crate::cluster::wire::{Call, Heartbeat, JobHandler, Turn, Unfinished};
use crate::event::JobId;
use crate::process::StopFlag;

pub(super) const BEAT_INTERVAL: Duration = Duration::from_millis(500);
/// A worker that is silent for this long has lost its job.
const SILENCE_LIMIT: Duration = Duration::from_secs(10);
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
const RETRY_AFTER_TROUBLE: Duration = Duration::from_secs(3);
/// Temporal demands a limit; a job's real ones are those of its agents and checks.
const TURN_LIMIT: Duration = Duration::from_hours(30 * 24);
/// A job that this many workers have lost or given back is itself the likely cause.
const MOST_WORKERS: u32 = 10;

/// The type of the failures that the user should hear of.
pub(super) const TROUBLE: &str = "Trouble";

/// Ends as soon as any worker on its queue sees it, however busy that worker is.
#[workflow]
#[derive(Default)]
pub struct RollCall;

#[workflow_methods]
impl RollCall {
    #[run]
    pub async fn run(_context: &mut WorkflowContext<Self>, _input: ()) -> WorkflowResult<()> {
        Ok(())
    }
}

#[workflow]
#[derive(Default)]
pub struct CarryPlan;

#[workflow_methods]
impl CarryPlan {
    #[run]
    pub async fn run(context: &mut WorkflowContext<Self>, job: String) -> WorkflowResult<()> {
        // Attempts are not capped here, because a full worker's refusal counts as one.
        let retries = RetryPolicy::builder().initial_interval(RETRY_INTERVAL).backoff_coefficient(1.0).build();
        let options = ActivityOptions::with_start_to_close_timeout(TURN_LIMIT)
            .heartbeat_timeout(SILENCE_LIMIT)
            .retry_policy(retries)
            .cancellation_type(ActivityCancellationType::WaitCancellationCompleted)
            .do_not_eagerly_execute(true)
            .build();
        Ok(context.execute_activity(Jobs::execute_plan, job, options).await?)
    }
}

#[derive(Clone)]
pub struct Jobs {
    pub(super) handler: Arc<dyn JobHandler>,
    /// The SDK counts slots for each queue, and this for all of them.
    pub(super) slots: Arc<Semaphore>,
}

#[activities]
impl Jobs {
    #[activity]
    pub async fn execute_plan(self: Arc<Self>, context: ActivityContext, job: String) -> Result<(), ActivityError> {
        let Ok(_slot) = self.slots.try_acquire() else {
            return Err(ActivityError::application(ApplicationFailure::new("the worker is full")));
        };
        let mut beat: Heartbeat = context.heartbeat_details().deserialize()?.unwrap_or_default();
        beat.workers += 1;
        if beat.workers > MOST_WORKERS {
            let reason = format!("it was lost or given back {MOST_WORKERS} times; see the workers' output");
            return Err(ActivityError::application(ApplicationFailure::non_retryable(reason)));
        }
        let info = context.info();
        let turn = Turn { execution: info.workflow_run_id.clone().unwrap_or_default(), attempt: info.attempt };
        let call = Call { job: JobId::new(&job), turn, stop: StopFlag::default(), beat: Arc::new(Mutex::new(beat)) };

        let (handler, theirs) = (Arc::clone(&self.handler), call.clone());
        let mut work = tokio::task::spawn_blocking(move || handler.handle(&theirs));
        let done = loop {
            let beat = call.beat().clone();
            context.record_heartbeat(beat).await?;
            tokio::select! {
                done = &mut work => break done?,
                () = context.cancelled(), if !call.stop.is_raised() => call.stop.raise(),
                () = tokio::time::sleep(BEAT_INTERVAL) => {}
            }
        };
        match done {
            Ok(()) => Ok(()),
            Err(_) if context.is_cancelled() => Err(ActivityError::cancelled()),
            Err(Unfinished::Stopped) => Err(ActivityError::application(ApplicationFailure::new("the worker stopped"))),
            Err(Unfinished::Trouble(what)) => {
                let failure = ApplicationFailure::builder(what).type_name(TROUBLE.to_owned());
                Err(ActivityError::application(failure.next_retry_delay(RETRY_AFTER_TROUBLE).build()))
            }
        }
    }
}
