//! An agent's one try at merging a finished plan with what landed while it ran.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::log::{Flow, GO_ON, PlanLog, STOPPED};
use super::proof::Trials;
use super::review::run_proofs;
use super::{gates, message};
use crate::agent::{AgentCall, AgentHost, CallEnd, Caller, Grant};
use crate::area::{Resolution, WorkArea};
use crate::error::Error;
use crate::event::{
    AgentRun, CheckResult, CheckRun, Commit, Failure, Finding, FindingStatus, MergeConflict, PlanEvent, Purpose,
};
use crate::plan::FilePattern;
use crate::scope::Scope;
use crate::text;
use crate::workspace::{Committed, Merge, Snapshot};

#[derive(Serialize)]
struct Values<'a> {
    plan: &'a Path,
    files: &'a [PathBuf],
}

pub(super) struct Resolver<'s, 'a> {
    pub log: &'s mut PlanLog<'a>,
    pub area: &'s mut WorkArea<'a>,
    pub caller: &'s mut Caller,
}

impl Resolver<'_, '_> {
    /// Merges in what has landed, and calls the agent if git cannot finish that.
    pub(super) fn merge(mut self, checkout: &Snapshot) -> Flow {
        let job = self.log.job;
        self.area.supply.withdraw()?;
        self.area.tree.reset_to(&self.log.head())?;
        let merge = self.area.tree.merge(&job.start, &message::for_merge(job))?;
        job.supply(self.area, checkout)?;
        let files = match merge {
            Merge::Clean(head) => return self.log.go_on(PlanEvent::CaughtUp { base: job.start.clone(), head }),
            Merge::Conflict(files) => files,
        };

        let Some(harness) = job.resolver()? else { return self.give_up("no harness is set to resolve conflicts") };
        let grant = match Grant::ask(self.log, &harness) {
            Ok(grant) => grant,
            Err(withheld) => return self.follow(CallEnd::Suspended(withheld)),
        };
        let (plan, label) = (self.log.plan(), format!("{}-merge", self.log.plan().id));
        let prompt = job.templates.render("conflict", &Values { plan: &plan.path, files: &files })?;
        let model = job.model_on(&harness);
        let mut call =
            AgentCall::new(Purpose::Resolve, &label, MergeConflict::RESOLVER, harness, prompt, &job.settings)
                .in_phase(&job.record.phase)
                .with_env("PLANWAVE_PLAN", &plan.id);
        call.request.model = model;
        call.conflict = Some(Resolution { area: self.area }.begin(&job.start, files)?);
        let end = self.caller.start(call, grant, self.area, self.log)?;
        self.follow(end)
    }

    pub(super) fn rejoin(mut self, run: &AgentRun) -> Flow {
        let end = self.caller.rejoin(run, self.area, self.log)?;
        self.follow(end)
    }

    pub(super) fn judge(mut self) -> Flow {
        let (job, run) = (self.log.job, self.log.state().open_agent().expect("the step is about an open call").clone());
        if let Some(trouble) = run.report.and_then(|report| report.trouble) {
            if !trouble.transient {
                return self.give_up(&trouble.what);
            }
            let end = self.caller.back_off(&trouble, self.area.stop, self.log)?;
            return self.follow(end);
        }
        // Format 1 did not keep the merge as git left it, without which the agent's part cannot be told.
        let Some(conflict) = run.conflict else {
            self.log.abandon("the merge is begun again".into())?;
            return self.follow(CallEnd::Again);
        };

        let (write_scope, created) = (self.write_scope(), self.log.state().created_files());
        let scope = Scope::for_task(self.log.plan(), job.settings.scope, &write_scope, &created);
        let approved = match (Resolution { area: self.area }).judge(&conflict, &scope)? {
            Ok(approved) => approved,
            Err(why) => return self.give_up(&why),
        };
        let head = match self.area.commit(&approved, &message::for_merge(job), job.settings.check_timeout)? {
            Committed::Made(head) => head,
            Committed::Stopped => return STOPPED,
            Committed::Rejected(said) => return self.give_up(&format!("a commit hook rejected the result\n{said}")),
        };

        let runs = self.check_again(&head)?;
        if self.area.stop.is_raised() {
            return STOPPED;
        }
        if let Some(failed) = runs.iter().find(|run| run.result == CheckResult::Failed && run.waived.is_none()) {
            return self.give_up(&format!("after it, {}", gates::complaint(failed).unwrap_or_default()));
        }
        if let Some(why) = (Resolution { area: self.area }).lost_work(&conflict, &head)? {
            return self.give_up(&why);
        }
        self.area.discard_leftovers()?;
        approved.remarks().into_iter().try_for_each(|remark| self.log.warn(format!("the resolver {remark}")))?;
        self.log.go_on(PlanEvent::CaughtUp { base: conflict.theirs, head })
    }

    /// Runs all that vouched for the work: the gates that passed, and the commands of findings that were fixed.
    fn check_again(&mut self, head: &Commit) -> Result<Vec<CheckRun>, Error> {
        let is_fixed = |finding: &Finding| finding.status == FindingStatus::Fixed;
        let fixed = || self.log.state().review.findings.iter().filter(|finding| is_fixed(finding));
        let mut checks = gates::in_question(self.log);
        checks.retain(|check| fixed().any(|finding| finding.gate.as_ref() == Some(&check.command)));
        checks.extend(gates::passed(self.log));
        let mut runs = gates::runs(&gates::run_all(checks, self.log.last_work_task(), &[], self.log, self.area)?);
        runs.extend(run_proofs(
            Trials { job: self.log.job, record: self.log.state(), area: self.area },
            head,
            is_fixed,
        )?);
        Ok(runs)
    }

    /// The resolver may write wherever one of the plan's specialists may.
    fn write_scope(&self) -> Vec<FilePattern> {
        let scopes = self.log.job.plan.assignments.iter().map(|assignment| &assignment.write_scope);
        if scopes.clone().any(Vec::is_empty) { Vec::new() } else { scopes.flatten().cloned().collect() }
    }

    /// No merge stays open without an agent at work on it.
    fn follow(&mut self, end: CallEnd) -> Flow {
        if matches!(end, CallEnd::Reported(_)) {
            return GO_ON;
        }
        Resolution { area: self.area }.abandon(&self.log.head())?;
        self.log.follow(end)
    }

    fn give_up(&mut self, why: &str) -> Flow {
        Resolution { area: self.area }.abandon(&self.log.head())?;
        let failure = Failure::conflict(&format!("and an agent could not resolve that: {}", text::printable(why)));
        self.log.fail(failure)
    }
}
