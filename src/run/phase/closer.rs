//! Closing a phase: verifying what has landed, and writing the report.

use std::path::PathBuf;

use jiff::Timestamp;

use super::merged::MergedWork;
use super::verifier;
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{CheckResult, Commit, PhaseEvent, PhaseState};
use crate::land::{CompletionFiles, Offer, Queue};
use crate::run::live::RunContext;
use crate::schedule::PhaseIndex;
use crate::tracking::{Status, Update, Verification, verification_status};
use crate::verify::{Finding, must_haves};

pub(crate) struct PhaseCloser<'a> {
    pub run: &'a RunContext,
    pub index: PhaseIndex,
}

impl PhaseCloser<'_> {
    /// Says whether later phases may go on.
    pub(crate) fn close(&self) -> Result<bool, Error> {
        let record = self.run.recorder.phase_record(self.index)?;
        let is_signed_off = || {
            verification_status(&self.run.project.root, &self.run.schedule[self.index].phase) == Some(Status::Passed)
        };
        if record.state != PhaseState::Passed {
            self.merged().inspect(|area, tip| self.verify_phase(area, tip))?;
        } else if let Some(report) = record.report.filter(|_| !record.unconfirmed.is_empty() && is_signed_off()) {
            self.follow_sign_off(report)?;
        }
        Ok(self.run.recorder.phase_record(self.index)?.state == PhaseState::Passed)
    }

    /// The user has passed the verification by hand. Its effects go beside that edit, for them to commit.
    fn follow_sign_off(&self, report: PathBuf) -> Result<(), Error> {
        let (phase, requirements) = (&self.run.schedule[self.index].phase, self.requirements());
        let update =
            Update::phase_closed(&self.run.project, phase, &requirements, Status::Passed, &[], Timestamp::now());
        let _one_writer = self.run.machine.repo.lock("tracking")?;
        update.write(&self.run.project.root, &|_| true)?;
        self.run
            .recorder
            .record_phase(self.index, PhaseEvent::Closed { gaps: Vec::new(), unconfirmed: Vec::new(), report })
    }

    fn merged(&self) -> MergedWork<'_> {
        MergedWork { run: self.run, index: self.index }
    }

    fn requirements(&self) -> Vec<String> {
        self.run.plans_to_verify(self.index).flat_map(|scheduled| scheduled.plan.requirements.clone()).collect()
    }

    fn verify_phase(&self, area: &mut WorkArea, tip: &Commit) -> Result<(), Error> {
        let phase = &self.run.schedule[self.index].phase;
        let plans: Vec<_> = self.run.plans_to_verify(self.index).map(|scheduled| &scheduled.plan).collect();
        let mut findings = self.check_must_haves(area)?;
        let project_checks = self.merged().run_project_commands(area, tip)?;
        let Some(truths) = verifier::judge(self.run, self.index, area, &mut findings)? else { return Ok(()) };
        if self.run.halt.stop.is_raised() {
            return Ok(());
        }

        for (run, old) in &project_checks {
            match run.result {
                CheckResult::Failed if *old => {
                    self.run.recorder.warn(format!("`{}` fails, as it did before the phase", run.command))?
                }
                CheckResult::CouldNotRun => {
                    let reason = run.detail.lines().next().unwrap_or_default();
                    self.run
                        .recorder
                        .warn(format!("`{}` could not run, so it did not check the phase: {reason}", run.command))?;
                }
                _ => {}
            }
        }

        let (tasks, now) = (plans.iter().flat_map(|plan| &plan.tasks), Timestamp::now());
        let human_checks = tasks.flat_map(|task| task.human_checks.clone()).collect();
        let verification = Verification { phase, at: now, project_checks, findings, truths, human_checks };
        let requirements = self.requirements();
        let landed = self.run.landed().plans.clone();
        let papers = CompletionFiles {
            path: verification.path(),
            contents: verification.render(),
            update: Update::phase_closed(&self.run.project, phase, &requirements, verification.status(), &landed, now),
            message: format!("docs(phase-{}): verify the phase", phase.number),
            plan: &phase.plans[0],
            commit_docs: self.run.commit_docs,
            is_managed: &|path| area.is_provisioned(path),
            hook_limit: self.run.project.settings.check_timeout,
        };
        // Nothing that the tests or the verifier did to the tree may land, commits included.
        if area.tree.discard_leftovers(&|path| area.is_managed(path))? != *tip && !area.tree.is_checkout() {
            area.tree.reset_to(tip)?;
        }
        let offer = Offer { tree: &area.tree, base: tip, head: tip, message: &papers.message };
        if let (_, Some(said)) =
            (Queue { repo: &self.run.machine.repo, target: &self.run.target() }).land_with(&offer, &papers)?
        {
            self.run.recorder.warn(format!(
                "a commit hook rejected the verification, so it is uncommitted in your checkout: {said}"
            ))?;
        }
        let unconfirmed = verification.for_a_person().into_iter().map(str::to_owned).collect();
        self.run.recorder.record_phase(
            self.index,
            PhaseEvent::Closed { gaps: verification.gaps(), unconfirmed, report: papers.path.clone() },
        )
    }

    fn check_must_haves(&self, area: &WorkArea) -> Result<Vec<Finding>, Error> {
        let mut findings = Vec::new();
        for plan in
            self.run.schedule.plans_of(self.index).filter(|&plan| !self.run.schedule[plan].standing.is_superseded())
        {
            let record = self.run.recorder.plan_record(plan)?;
            let changed: Option<Vec<PathBuf>> =
                record.landed.as_ref().map(|_| record.changes().map(|c| c.path.clone()).collect());
            let dirs = [area.tree.dir(), &self.run.project.root];
            findings.extend(must_haves::check(&self.run.schedule[plan].plan, &dirs, changed.as_deref()));
        }
        Ok(findings)
    }
}
