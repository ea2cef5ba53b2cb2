//! The connection to a Temporal server, and what a runner asks of it.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use temporalio_client::errors::{WorkflowGetResultError, WorkflowInteractionError, WorkflowStartError};
use temporalio_client::tonic::{Code, IntoRequest, Status};
use temporalio_client::{
    Client, ClientOptions, Connection, ConnectionOptions, RetryOptions, UntypedWorkflowHandle, WorkflowExecutionStatus,
    WorkflowIdReusePolicy, WorkflowStartOptions,
};
use temporalio_common::envconfig::load_client_config_profile;
use temporalio_common::protos::temporal::api::enums::v1::PendingActivityState;
use temporalio_common::protos::temporal::api::failure::v1::failure::FailureInfo;
use temporalio_common::protos::temporal::api::workflow::v1::PendingActivityInfo;
use temporalio_common::protos::temporal::api::workflowservice::v1::DescribeNamespaceRequest;
use tokio::runtime::Runtime;

use super::workflows::{CarryPlan, RollCall, TROUBLE};
use crate::cluster::ClusterError;
use crate::cluster::wire::JobState;
use crate::event::JobId;

const ANSWER_LIMIT: Duration = Duration::from_secs(8);
/// How long a worker may sit on a step of a workflow, which takes it no time, before another is asked.
const STEP_LIMIT: Duration = Duration::from_secs(3);
/// How long a worker gets to stop its agent and hand in the work.
const STOP_LIMIT: Duration = Duration::from_secs(20);
const STOP_CHECK: Duration = Duration::from_millis(100);

/// One for the process, because a runtime cannot be dropped wherever its last user happens to be.
pub(super) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().expect("threads can be started")
});

pub(in crate::cluster) struct Server {
    address: String,
    pub(super) client: Client,
}

impl Server {
    /// The namespace, TLS and API key come from Temporal's own variables and profiles.
    pub(in crate::cluster) fn connect(address: &str) -> Result<Self, ClusterError> {
        let client = ask(address, async {
            let mut profile = load_client_config_profile(Default::default(), None).map_err(cause)?;
            profile.address = Some(with_port(address));
            let namespace = profile.namespace.clone().unwrap_or_else(|| "default".into());
            let mut options = ConnectionOptions::try_from(profile).map_err(cause)?;
            // Every caller either tries again or should hear at once.
            options.retry_options = RetryOptions::builder().max_elapsed_time(Some(Duration::from_secs(5))).build();
            let connection = Connection::connect(options).await.map_err(cause)?;
            let request = DescribeNamespaceRequest { namespace: namespace.clone(), ..Default::default() };
            connection.workflow_service().describe_namespace(request.into_request()).await.map_err(cause)?;
            Client::new(connection, ClientOptions::new(namespace).build()).map_err(cause)
        })?;
        Ok(Self { address: address.to_owned(), client })
    }

    /// The server's own list of pollers would name workers that died minutes ago.
    pub(in crate::cluster) fn has_worker(&self, queue: &str) -> Result<bool, ClusterError> {
        let id = format!("roll-call-{}", uuid::Uuid::new_v4());
        let options = WorkflowStartOptions::new(queue, id).execution_timeout(ANSWER_LIMIT).task_timeout(STEP_LIMIT);
        let start = self.client.start_workflow(RollCall::run, (), options.build());
        let call = ask(&self.address, async { start.await.map_err(cause) })?;
        let answer =
            RUNTIME.block_on(async { tokio::time::timeout(ANSWER_LIMIT, call.get_result(Default::default())).await });
        match answer {
            Ok(Ok(())) => Ok(true),
            Ok(Err(WorkflowGetResultError::TimedOut)) | Err(_) => Ok(false),
            Ok(Err(error)) => Err(self.failure(cause(error))),
        }
    }

    /// Starting a job twice starts it once.
    pub(in crate::cluster) fn start(&self, job: &JobId, queue: &str) -> Result<(), ClusterError> {
        let options = WorkflowStartOptions::new(queue, job.to_string())
            .id_reuse_policy(WorkflowIdReusePolicy::RejectDuplicate)
            .task_timeout(STEP_LIMIT);
        ask(&self.address, async {
            match self.client.start_workflow(CarryPlan::run, job.to_string(), options.build()).await {
                Ok(_) | Err(WorkflowStartError::AlreadyStarted { .. }) => Ok(()),
                Err(error) => Err(cause(error)),
            }
        })
    }

    pub(in crate::cluster) fn job_state(&self, job: &JobId) -> Result<JobState, ClusterError> {
        let workflow = self.workflow(job);
        ask(&self.address, async {
            let description = match workflow.describe(Default::default()).await {
                Err(WorkflowInteractionError::NotFound(_)) => return Ok(JobState::Unknown),
                described => described.map_err(cause)?,
            };
            if matches!(description.status(), WorkflowExecutionStatus::Running | WorkflowExecutionStatus::Paused) {
                let activity = description.raw().pending_activities.first();
                return Ok(activity.map_or(JobState::Queued { setback: None }, state_of));
            }
            let failure = workflow.get_result(Default::default()).await.err();
            Ok(JobState::Closed(failure.map_or_else(|| "its last report is missing".into(), cause)))
        })
    }

    /// Has the job's worker stop and hand in its work, as far as the server and the worker still answer.
    pub(in crate::cluster) fn cancel(&self, job: &JobId) {
        let (workflow, began) = (self.workflow(job), Instant::now());
        if ask(&self.address, async { workflow.cancel(Default::default()).await.map_err(cause) }).is_err() {
            return;
        }
        while began.elapsed() < STOP_LIMIT && matches!(self.job_state(job), Ok(JobState::Running(_))) {
            std::thread::sleep(STOP_CHECK);
        }
        // Without a worker, nobody would act on the cancellation. This fails if somebody has.
        let _ = ask(&self.address, async { workflow.terminate(Default::default()).await.map_err(cause) });
    }

    pub(super) fn failure(&self, reason: String) -> ClusterError {
        ClusterError::NoServer { address: self.address.clone(), reason }
    }

    fn workflow(&self, job: &JobId) -> UntypedWorkflowHandle<Client> {
        self.client.get_workflow_handle(job.to_string())
    }
}

fn state_of(activity: &PendingActivityInfo) -> JobState {
    if matches!(activity.state(), PendingActivityState::Started | PendingActivityState::CancelRequested) {
        let details = activity.heartbeat_details.as_ref().and_then(|details| details.payloads.first());
        return JobState::Running(details.and_then(|beat| serde_json::from_slice(&beat.data).ok()).unwrap_or_default());
    }
    let trouble = activity.last_failure.as_ref().filter(|failure| {
        matches!(&failure.failure_info, Some(FailureInfo::ApplicationFailureInfo(info)) if info.r#type == TROUBLE)
    });
    JobState::Queued { setback: trouble.map(|failure| failure.message.clone()) }
}

fn ask<T>(address: &str, call: impl Future<Output = Result<T, String>>) -> Result<T, ClusterError> {
    let answer = RUNTIME.block_on(async { tokio::time::timeout(ANSWER_LIMIT, call).await });
    let answer = answer.unwrap_or_else(|_| Err("it does not answer".into()));
    answer.map_err(|reason| ClusterError::NoServer { address: address.to_owned(), reason })
}

/// The innermost cause; the SDK's outer messages are debugging output.
pub(super) fn cause(error: impl std::error::Error + 'static) -> String {
    let chain = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    let innermost = chain.last().unwrap_or(&error);
    match innermost.downcast_ref::<Status>() {
        Some(status) if status.code() == Code::Unauthenticated => {
            format!("it refuses the API key: {}", status.message())
        }
        Some(status) => status.message().to_owned(),
        None => innermost.to_string(),
    }
}

/// A bare host name means Temporal's usual port, not HTTP's.
fn with_port(address: &str) -> String {
    if address.contains(':') { address.to_owned() } else { format!("{address}:7233") }
}
