//! Giving a task to an agent.

use std::ops::ControlFlow::Break;

use super::Outcome;
use super::log::{Flow, PlanLog};
use super::request::{Brief, task_request};
use super::work::author_of;
use crate::agent::{AgentCall, Caller, Grant};
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{AgentRun, Purpose, Verdict};
use crate::harness::SessionId;
use crate::plan::Task;
use crate::project::ContextMode;
use crate::schedule::Assignment;
use crate::spawn::{Handle, LaunchRequest, Resume};

pub(super) struct Attempt<'s, 'a> {
    pub task: &'a Task,
    pub log: &'s mut PlanLog<'a>,
    pub area: &'s mut WorkArea<'a>,
    pub caller: &'s mut Caller,
}

impl<'a> Attempt<'_, 'a> {
    pub(super) fn start(self) -> Flow {
        let grant = match Grant::ask(self.log, &self.assignment().harness) {
            Ok(grant) => grant,
            Err(withheld) => return Ok(Break(Outcome::Suspended(withheld))),
        };
        let forbidden = &self.log.state_of(self.task).forbidden;
        if let Some(last) = self.log.state().agents.last().filter(|_| !forbidden.is_empty()) {
            self.area.set_aside(&last.handle, &self.log.head(), forbidden)?;
        }
        let end = self.caller.start(self.call()?, grant, self.area, self.log)?;
        self.log.follow(end)
    }

    fn assignment(&self) -> &'a Assignment {
        self.log.job.assignment(self.task)
    }

    fn call(&self) -> Result<AgentCall, Error> {
        let (job, record, task) = (self.log.job, self.log.state(), self.task);
        let (assignment, state) = (self.assignment(), self.log.state_of(task));
        let previous = record.agents.last();
        let resume = previous.and_then(|run| self.resumable(run));
        let brief = Brief {
            plan: self.log.plan(),
            task,
            assignment,
            workdir: self.area.tree.dir(),
            project_root: &self.area.machine.plans_root,
            attempt: state.attempts + 1,
            notes: &self.notes(),
            feedback: state.feedback.as_deref(),
            known_failures: &job.known_failures,
            interrupted: previous.is_some_and(|run| run.verdict == Some(Verdict::Interrupted)),
            continuing: resume.is_some() && previous.is_some_and(|run| run.task != Some(task.number)),
        };
        let label = format!("{}-{}", record.id, task.number);
        let request =
            LaunchRequest { resume, ..task_request(&brief, &job.settings, &job.templates, Handle::new(&label))? };
        let mut call =
            AgentCall::of_request(Purpose::Task, &label, &assignment.agent.name, request).in_phase(&record.phase);
        (call.task, call.foreign) = (Some(task.number), author_of(task, record).foreign_files(self.area)?);
        Ok(call)
    }

    /// The last agent's session, if the next should carry it on.
    fn resumable(&self, last: &AgentRun) -> Option<Resume> {
        let next = self.assignment();
        let unfinished =
            last.task == Some(self.task.number) && matches!(last.verdict, Some(Verdict::Interrupted | Verdict::Asked));
        let wanted = unfinished || self.log.job.settings.context == ContextMode::Continue;
        let same = last.agent == next.agent.name && last.harness == next.harness.name() && last.model == next.model;
        let session = last.session.as_ref().filter(|_| wanted && same && next.harness.can_resume())?;
        let of_session = self.log.state().agents.iter().filter(|run| run.session.as_ref() == Some(session));
        Some(Resume { session: SessionId(session.clone()), usage_so_far: of_session.map(|run| run.usage).sum() })
    }

    fn notes(&self) -> Vec<String> {
        let so_far = self.log.state().tasks.iter().take(self.task.number as usize);
        so_far.flat_map(|state| state.notes.iter().map(|note| format!("Task {}: {note}", state.number))).collect()
    }
}
