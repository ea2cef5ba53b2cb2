//! Giving a task to an agent and seeing it end.

use std::ops::ControlFlow::Break;
use std::path::PathBuf;
use std::time::Duration;

use super::executor::{PlanExecutor, Step};
use super::request::{Brief, task_request};
use super::{Outcome, Permit};
use crate::agent::{self, CallEnd};
use crate::error::Error;
use crate::event::{AgentEvent, AgentRun, PlanEvent, TaskRecord, Verdict};
use crate::harness::SessionId;
use crate::plan::Task;
use crate::project::ContextMode;
use crate::schedule::Assignment;
use crate::spawn::{Handle, Launch, LaunchRequest, Resume};
use crate::workspace::Snapshot;

/// Launches in a row that may end with nothing to judge before the plan gives up.
pub(super) const MAX_SETBACKS: u32 = 3;

impl PlanExecutor<'_> {
    pub(super) fn start_attempt(&mut self, task: &Task, state: &TaskRecord) -> Step {
        let job = self.job;
        let assignment = &job.plan.assignments[task.number as usize - 1];
        let Permit::Granted { budget_usd } = self.host.permit(assignment.harness.name()) else {
            return Ok(Break(Outcome::Withheld { harness: assignment.harness.name().to_owned() }));
        };
        self.set_aside(state)?;

        let previous = self.record.agents.last();
        let resume = previous.and_then(|run| self.resumable(run, task, assignment));
        let notes = self.notes_for(task);
        let brief = Brief {
            plan: self.plan(),
            task,
            assignment,
            workdir: self.area.tree.dir(),
            project_root: &self.area.machine.plans_root,
            attempt: state.attempts + 1,
            notes: &notes,
            feedback: state.feedback.as_deref(),
            known_failures: &job.known_failures,
            interrupted: previous.is_some_and(|run| run.verdict == Some(Verdict::Interrupted)),
            continuing: resume.is_some() && previous.is_some_and(|run| run.task != Some(task.number)),
        };
        let handle = Handle::new(&format!("{}-{}", self.plan().id, task.number));
        let request =
            LaunchRequest { resume, budget_usd, ..task_request(&brief, &job.settings, &job.templates, handle)? };
        let run = AgentRun {
            task: Some(task.number),
            foreign: self.foreign_files(task)?,
            ..agent::announce(&request, &assignment.agent.name)
        };
        self.launch(request, run)
    }

    pub(super) fn launch(&mut self, mut request: LaunchRequest, run: AgentRun) -> Step {
        self.area.equip(&mut request);
        let run = Box::new(AgentRun { worker: self.area.machine.worker.clone(), ..run });
        let _ = self.emit(PlanEvent::Agent { agent: AgentEvent::Starting { run } })?;
        let launch = self.area.machine.launches.start(&request)?;
        self.attend(&launch, false)
    }

    /// Picks up an agent that an earlier runner started, or was about to.
    pub(super) fn rejoin(&mut self, run: &AgentRun) -> Step {
        match agent::reopen(&self.area.machine.launches, run) {
            Some(launch) => self.attend(&launch, launch.outcome().is_some()),
            None => self.emit(PlanEvent::Abandoned { reason: "the agent is gone".into() }),
        }
    }

    fn attend(&mut self, launch: &Launch, ended_unwatched: bool) -> Step {
        let stop = self.area.stop;
        let (_, end) = agent::watch(launch, stop, |agent| self.emit(PlanEvent::Agent { agent }).map(drop))?;
        // An agent that was ended by force may have been in the middle of a git call.
        self.area.tree.clear_stale_locks();
        let harness = self.record.agents.last().map(|run| run.harness.clone()).unwrap_or_default();
        let abandoned = |reason: &str| PlanEvent::Abandoned { reason: reason.into() };
        match end {
            CallEnd::Judge => Ok(std::ops::ControlFlow::Continue(())),
            CallEnd::Stopped if stop.is_raised() => {
                self.stop_with(abandoned("the agent was stopped"), Outcome::Stopped)
            }
            CallEnd::Stopped if ended_unwatched => self.emit(abandoned("the agent was stopped")),
            CallEnd::Stopped => {
                let _ = self.emit(abandoned("the agent was stopped"))?;
                self.fail("its agent was stopped from outside the run".into(), false)
            }
            CallEnd::Limited { resets_at } => {
                self.stop_with(abandoned("the agent met a usage limit"), Outcome::Limited { harness, resets_at })
            }
            CallEnd::LoginFailed { message } => {
                self.stop_with(abandoned("the agent could not log in"), Outcome::LoginFailed { harness, message })
            }
            CallEnd::Again { reason } => self.set_back(reason, Duration::ZERO),
        }
    }

    /// Lets the task go again without using an attempt, but not for ever.
    pub(super) fn set_back(&mut self, reason: String, pause: Duration) -> Step {
        self.setbacks += 1;
        let step = self.emit(PlanEvent::Abandoned { reason: reason.clone() })?;
        if self.setbacks > MAX_SETBACKS {
            return self.fail(format!("{reason}, {} times in a row", self.setbacks), false);
        }
        self.area.stop.sleep(pause);
        Ok(step)
    }

    /// The last agent's session, if the next should carry it on.
    fn resumable(&self, last: &AgentRun, task: &Task, next: &Assignment) -> Option<Resume> {
        let unfinished =
            last.task == Some(task.number) && matches!(last.verdict, Some(Verdict::Interrupted | Verdict::Asked));
        let wanted = unfinished || self.job.settings.context == ContextMode::Continue;
        let same = last.agent == next.agent.name && last.harness == next.harness.name() && last.model == next.model;
        let session = last.session.as_ref().filter(|_| wanted && same && next.harness.can_resume())?;
        let of_session = self.record.agents.iter().filter(|run| run.session.as_ref() == Some(session));
        Some(Resume { session: SessionId(session.clone()), usage_so_far: of_session.map(|run| run.usage).sum() })
    }

    fn notes_for(&self, task: &Task) -> Vec<String> {
        let so_far = self.record.tasks.iter().take(task.number as usize);
        so_far.flat_map(|state| state.notes.iter().map(|note| format!("Task {}: {note}", state.number))).collect()
    }

    /// In the user's checkout, whatever is uncommitted and was not left by this task is someone else's.
    fn foreign_files(&self, task: &Task) -> Result<Vec<PathBuf>, Error> {
        if !self.area.tree.is_checkout() {
            return Ok(Vec::new());
        }
        let last = self.record.agents_of(task.number).next_back();
        let unjudged = last.filter(|run| matches!(run.verdict, Some(Verdict::Interrupted | Verdict::Asked)));
        let is_foreign = |path: &PathBuf| match unjudged {
            Some(run) => self.is_foreign(run, task, path),
            None => !self.state_of(task).touched.contains(path),
        };
        Ok(Snapshot::take(&self.area.machine.repo)?.dirty().map(PathBuf::from).filter(is_foreign).collect())
    }
}
