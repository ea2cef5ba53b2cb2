//! Polling a worker's queues.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use temporalio_common::worker::WorkerDeploymentOptions;
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};
use tokio::sync::Semaphore;

use super::Server;
use super::server::{RUNTIME, cause};
use super::workflows::{BEAT_INTERVAL, CarryPlan, Jobs, RollCall};
use crate::cluster::ClusterError;
use crate::cluster::wire::JobHandler;
use crate::process::{ExitRequest, ExitRequests};

/// How long a stopping worker waits for its jobs to be handed back.
const STOP_LIMIT: Duration = Duration::from_secs(30);
/// For everything but jobs, none of which takes any time.
const OTHER_SLOTS: usize = 8;

impl Server {
    /// Gives `handler` at most `slots` jobs at once from `queues`, until SIGINT or SIGTERM.
    pub(in crate::cluster) fn serve(
        &self,
        name: &str,
        queues: &[String],
        slots: usize,
        handler: Arc<dyn JobHandler>,
    ) -> Result<(), ClusterError> {
        let jobs = Jobs { handler, slots: Arc::new(Semaphore::new(slots.min(Semaphore::MAX_PERMITS))) };
        let serve = async {
            let mut exit_requests = ExitRequests::listen().map_err(cause)?;
            let runtime = Runtime::from_current_tokio(Default::default()).map_err(cause)?;
            let mut workers = Vec::new();
            for queue in queues {
                let options = options(name, queue, jobs.clone())?;
                workers.push(Worker::new(&runtime, self.client.clone(), options).map_err(cause)?);
            }
            let stops = Vec::from_iter(workers.iter().map(Worker::shutdown_handle));
            let mut polling = Box::pin(try_join_all(workers.iter_mut().map(Worker::run)));
            tokio::select! {
                ended = &mut polling => return ended.map(drop).map_err(cause),
                _ = exit_requests.next() => {}
            }
            stops.iter().for_each(|stop| stop());
            tokio::select! {
                _ = tokio::time::timeout(STOP_LIMIT, polling) => {}
                () = async { while exit_requests.next().await != ExitRequest::Interrupt {} } => {}
            }
            Ok(())
        };
        RUNTIME.block_on(serve).map_err(|reason| self.failure(reason))
    }
}

fn options(name: &str, queue: &str, jobs: Jobs) -> Result<WorkerOptions, String> {
    let slots = TunerHolder::builder()
        .activity_task_slot_supplier(FixedSizeSlotSupplier::new(jobs.slots.available_permits()))
        .workflow_task_slot_supplier(FixedSizeSlotSupplier::new(OTHER_SLOTS))
        .local_activity_task_slot_supplier(FixedSizeSlotSupplier::new(OTHER_SLOTS))
        .nexus_task_slot_supplier(FixedSizeSlotSupplier::new(OTHER_SLOTS));
    let options = WorkerOptions::new(queue)
        .client_identity_override(name)
        // The default is a checksum of the whole program.
        .deployment_options(WorkerDeploymentOptions::from_build_id(env!("CARGO_PKG_VERSION").to_owned()))
        .tuner(slots.build())
        // A cached workflow would wait for its worker after that has died.
        .max_cached_workflows(0)
        // Progress goes out, and a cancellation comes back, only with a heartbeat.
        .max_heartbeat_throttle_interval(BEAT_INTERVAL)
        .graceful_shutdown_period(Duration::ZERO)
        .register_activities(jobs);
    Ok(options
        .register_workflow::<CarryPlan>()
        .and_then(|options| options.register_workflow::<RollCall>())
        .map_err(cause)?
        .build())
}
