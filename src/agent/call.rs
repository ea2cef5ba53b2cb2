//! Who is asked what, and why.

use std::path::PathBuf;

use jiff::Timestamp;
use sha2::{Digest, Sha256};

use crate::area::WorkArea;
use crate::event::{AgentRun, Commit, MergeConflict, Purpose};
use crate::harness::Harness;
use crate::project::Settings;
use crate::spawn::{Handle, LaunchRequest};

#[derive(Debug, Clone)]
pub(crate) struct AgentCall {
    pub purpose: Purpose,
    /// Begins the handle of each launch.
    pub label: String,
    pub agent: String,
    pub task: Option<u32>,
    /// The folder and the budget are filled in at the launch.
    pub request: LaunchRequest,
    /// Uncommitted files that are not the agent's.
    pub foreign: Vec<PathBuf>,
    pub conflict: Option<MergeConflict>,
    pub plan_digest: Option<String>,
    pub(super) subject: Option<String>,
}

impl AgentCall {
    /// A headless call under the run's limits. One whose result is an answer is read-only.
    pub(crate) fn new(
        purpose: Purpose,
        label: &str,
        agent: &str,
        harness: Harness,
        prompt: String,
        settings: &Settings,
    ) -> Self {
        let request = LaunchRequest {
            read_only: purpose.answer_key().is_some(),
            idle_timeout: Some(settings.idle_timeout),
            time_limit: Some(settings.task_timeout),
            sandbox: settings.sandbox,
            ..LaunchRequest::new(Handle::new(label), harness, PathBuf::new(), prompt)
        };
        Self::of_request(purpose, label, agent, request)
    }

    pub(crate) fn of_request(purpose: Purpose, label: &str, agent: &str, request: LaunchRequest) -> Self {
        let (label, name) = (label.to_owned(), agent.to_owned());
        Self {
            purpose,
            label,
            agent: name,
            task: None,
            request,
            foreign: Vec::new(),
            conflict: None,
            plan_digest: None,
            subject: None,
        }
        .with_env("PLANWAVE_PURPOSE", purpose)
        .with_env("PLANWAVE_AGENT", agent)
    }

    pub(crate) fn in_phase(self, number: impl ToString) -> Self {
        self.with_env("PLANWAVE_PHASE", number)
    }

    pub(crate) fn with_env(mut self, name: &str, value: impl ToString) -> Self {
        self.request.env.insert(name.to_owned(), value.to_string());
        self
    }

    /// The same question about the same commit has the same subject.
    pub(super) fn subject_at(&self, commit: &Commit) -> String {
        format!("{:.16x}", Sha256::digest(format!("{} {commit} {}", self.purpose, self.request.prompt)))
    }

    /// One launch in `area`, and its record.
    pub(super) fn launch_in(self, area: &WorkArea, budget_usd: Option<f64>) -> (LaunchRequest, AgentRun) {
        let mut request = LaunchRequest { handle: Handle::new(&self.label), budget_usd, ..self.request };
        area.equip(&mut request);
        let run = AgentRun {
            handle: request.handle.to_string(),
            stored_purpose: Some(self.purpose),
            task: self.task,
            agent: self.agent,
            harness: request.harness.name().to_owned(),
            model: request.model.clone(),
            worker: area.machine.worker.clone(),
            foreign: self.foreign,
            conflict: self.conflict,
            subject: self.subject,
            plan_digest: self.plan_digest,
            started: Timestamp::now(),
            ..AgentRun::default()
        };
        (request, run)
    }
}
