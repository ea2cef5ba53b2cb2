//! Giving a task to an agent.

use std::borrow::Cow;
use std::ops::ControlFlow::Break;

use super::log::{Flow, PlanLog};
use super::request::Brief;
use super::session::NextLaunch;
use super::work::author_of;
use super::{Outcome, proof};
use crate::agent::{AgentCall, Caller, Grant};
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{Purpose, Verdict};
use crate::plan::Task;
use crate::schedule::Assignment;
use crate::spawn::Handle;
use crate::workspace::space;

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
        space::require(&self.area.machine.repo, "")?;
        let forbidden = &self.log.state_of(self.task).forbidden;
        if let Some(last) = self.log.state().agents.last().filter(|_| !forbidden.is_empty()) {
            self.area.set_aside(&last.handle, &self.log.head(), forbidden)?;
        }
        let end = self.caller.start(self.call()?, grant, self.area, self.log)?;
        self.log.follow(end)
    }

    fn assignment(&self) -> Cow<'a, Assignment> {
        let job = self.log.job;
        job.assignment(self.task).for_attempt(self.log.state_of(self.task).attempts + 1, &job.settings)
    }

    fn call(&self) -> Result<AgentCall, Error> {
        let (job, record, task) = (self.log.job, self.log.state(), self.task);
        let (assignment, state) = (self.assignment(), self.log.state_of(task));
        let previous = record.agents.last();
        let plan = self.log.plan();
        let session = NextLaunch { plan, task: task.number, assignment: &assignment, context: job.settings.context }
            .session(&record.agents);
        let brief = Brief {
            plan,
            task,
            assignment: &assignment,
            workdir: self.area.tree.dir(),
            project_root: &self.area.machine.plans_root,
            attempt: state.attempts + 1,
            notes: &self.log.state().notes_through(self.task.number),
            feedback: state.feedback.as_deref(),
            known_failures: &Vec::from_iter(job.known_failures.iter().cloned().chain(proof::known_failures(state))),
            old_failures: &proof::old_failures(job, Some(state)),
            interrupted: previous.is_some_and(|run| run.verdict == Some(Verdict::Interrupted)),
            session: session.as_ref(),
        };
        let label = format!("{}-{}", record.id, task.number);
        let mut request =
            brief.request(brief.prompt(&job.settings, &job.templates)?, &job.settings, Handle::new(&label));
        request.prompt.extend(job.ci_failure.clone());
        let purpose = if job.ci_failure.is_some() { Purpose::RepairCi } else { Purpose::Task };
        let mut call = AgentCall::of_request(purpose, &label, &assignment.agent.name, request).in_phase(&record.phase);
        (call.task, call.foreign) = (Some(task.number), author_of(task, record).foreign_files(self.area)?);
        call.plan_digest = Some(plan.digest.clone());
        Ok(call)
    }
}
