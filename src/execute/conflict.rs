//! An agent's one try at merging a finished plan with what landed while it ran.

use std::ops::ControlFlow::{Break, Continue};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::executor::{PlanExecutor, Step};
use super::{Job, Outcome, Permit};
use crate::agent;
use crate::error::Error;
use crate::event::{AgentReport, CheckResult, Failure, PlanEvent};
use crate::harness::Harness;
use crate::spawn::{Handle, LaunchRequest};
use crate::text;
use crate::workspace::{Committed, Merge};

const AGENT: &str = "conflict-resolver";

#[derive(Serialize)]
struct Values<'a> {
    plan: &'a Path,
    files: &'a [PathBuf],
}

impl Job {
    /// The harness that may resolve this plan's conflicts. A `command` harness is never assumed to be able to.
    pub(crate) fn resolver(&self) -> Result<Option<Harness>, Error> {
        if let Some(name) = &self.settings.conflict_harness {
            return Ok(Some(Harness::named(name, &self.settings)?));
        }
        Ok(self
            .plan
            .assignments
            .iter()
            .map(|assignment| &assignment.harness)
            .find(|harness| !harness.is_command())
            .cloned())
    }
}

impl PlanExecutor<'_> {
    pub(super) fn resolve_conflict(&mut self) -> Step {
        loop {
            let step = match self.record.open_agent().cloned() {
                Some(run) => match &run.report {
                    Some(report) => return self.judge_resolution(report),
                    None => self.rejoin(&run)?,
                },
                None => match self.open_merge()? {
                    Merge::Clean(head) => return self.emit(PlanEvent::CaughtUp { base: self.job.start.clone(), head }),
                    Merge::Conflict(files) => self.start_resolver(&files)?,
                },
            };
            if step.is_break() {
                self.area.tree.reset_to(&self.head())?;
                return Ok(step);
            }
        }
    }

    fn open_merge(&mut self) -> Result<Merge, Error> {
        self.area.supply.withdraw()?;
        self.area.tree.reset_to(&self.head())?;
        let merge = self.area.tree.merge(&self.job.start, &self.merge_message())?;
        self.supply().map(|()| merge)
    }

    fn start_resolver(&mut self, files: &[PathBuf]) -> Step {
        let job = self.job;
        let Some(harness) = job.resolver()? else { return self.give_up("no harness is set to resolve conflicts") };
        let Permit::Granted { budget_usd } = self.host.permit(harness.name()) else {
            return Ok(Break(Outcome::Withheld { harness: harness.name().to_owned() }));
        };
        let prompt = job.templates.render("conflict", &Values { plan: &self.plan().path, files })?;
        let model = job.plan.assignments.iter().find_map(|assignment| harness.model(assignment.model_choice.as_ref()?));
        let handle = Handle::new(&format!("{}-merge", self.plan().id));
        let mut request =
            LaunchRequest { model, budget_usd, ..self.area.side_request(handle, harness, prompt, &job.settings) };
        request
            .env
            .extend([("PLANWAVE_PLAN".into(), self.plan().id.to_string()), ("PLANWAVE_AGENT".into(), AGENT.into())]);
        let run = agent::announce(&request, AGENT);
        self.launch(request, run)
    }

    fn judge_resolution(&mut self, report: &AgentReport) -> Step {
        if let Some(trouble) = &report.trouble {
            return self.give_up(&trouble.what);
        }
        let tree = self.area.tree.clone();
        if tree.has_conflict_markers(&self.head())? {
            return self.give_up("the agent left conflict markers");
        }
        self.provide()?;
        let is_managed = |path: &Path| self.area.is_managed(path);
        let files = tree.uncommitted(&is_managed)?;
        if tree.is_merging()? || !files.is_empty() {
            match tree.commit(
                &files,
                &self.merge_message(),
                &is_managed,
                self.job.settings.check_timeout,
                self.area.stop,
            )? {
                Committed::Made(_) => {}
                Committed::Stopped => return Ok(Break(Outcome::Stopped)),
                Committed::Rejected(said) => {
                    return self.give_up(&format!("a commit hook rejected the result\n{said}"));
                }
            }
        }
        let head = tree.head()?;
        let Some(base) = self.newer_base(&head)? else { return self.give_up("the agent abandoned the merge") };

        let last_task = self.plan().tasks.last().expect("a plan that is run has a task");
        for check in self.passed_checks() {
            let run = self.run_check(last_task, check)?;
            if self.area.stop.is_raised() {
                return Ok(Break(Outcome::Stopped));
            }
            if run.result == CheckResult::Failed {
                return self.give_up(&format!("after it, check `{}` failed: {}", run.command, run.detail));
            }
        }
        tree.discard_leftovers(&|path| self.area.is_managed(path))?;
        self.emit(PlanEvent::CaughtUp { base, head }).map(|_| Continue(()))
    }

    fn give_up(&mut self, why: &str) -> Step {
        self.area.tree.reset_to(&self.head())?;
        self.area.tree.discard_leftovers(&|path| self.area.is_managed(path))?;
        self.fail(
            format!("{}, and an agent could not resolve that: {}", Failure::CONFLICT, text::printable(why)),
            false,
        )
    }

    pub(super) fn merge_message(&self) -> String {
        format!("Merge branch '{}' into plan {}", self.job.target, self.plan().id)
    }
}
