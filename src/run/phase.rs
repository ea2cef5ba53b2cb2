//! A phase's own steps: opening it, checking the merged result after a wave, and closing it.

use std::path::PathBuf;

use jiff::Timestamp;

use super::branching::{self, branch_to_enter};
use super::runner::Runner;
use super::{RunError, verifier};
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{CheckResult, CheckRun, Commit, PhaseEvent, PhaseState, RunEvent};
use crate::land::{CompletionFiles, Offer, Queue};
use crate::project::Isolation;
use crate::schedule::{PhaseIndex, ScheduledPlan};
use crate::tracking::{Status, TrackingFile, Update, Verification, is_reported_gap, verification_status};
use crate::verify::{self, Finding, ProjectCommand, must_haves};

impl Runner {
    /// Called before a phase's first plan starts.
    pub(super) fn open_phase(&self, index: PhaseIndex) -> Result<(), Error> {
        let (repo, target) = (&self.machine.repo, self.target());
        let queue = Queue { repo, target: &target };
        let base = queue.start_point()?;
        if let Some(branch) = branch_to_enter(&self.project, &self.schedule.phases[index.0..], &target) {
            // The new branch starts from the checkout, which must have the last phase's work.
            if let Some(held) = queue.deliver()? {
                return Err(RunError::Undelivered(held).into());
            }
            queue.tidy()?;
            if branching::enter(&self.project, repo, &self.schedule, &self.schedule[index], &branch)? {
                self.note_change(format!("branch `{branch}` has commits of its own"))?;
            }
            self.state().target = branch.clone();
            self.record_run(RunEvent::Switched { target: branch })?;
        }
        if self.phase_record(index)?.base.is_none() {
            self.record_phase(index, PhaseEvent::Opened { base })?;
        }
        Ok(())
    }

    /// A plan may leave the build broken for a later one to mend, so this only tells later agents.
    pub(super) fn check_wave(&self, index: PhaseIndex, wave: u32) -> Result<(), Error> {
        // Until the checkout has the wave's work, only the merged tree can tell whether there is anything to run.
        let all_delivered =
            self.machine.repo.head()? == Queue { repo: &self.machine.repo, target: &self.target() }.start_point()?;
        if all_delivered && verify::project_commands(&self.project.settings, &self.project.root).is_empty() {
            return Ok(());
        }
        let checks = self.on_merged(index, |area, tip| self.run_project_commands(index, area, tip))?;
        if self.live.stop.is_raised() {
            return Ok(());
        }
        let broken = checks.into_iter().filter(|(run, old)| run.result == CheckResult::Failed && !old);
        self.record_phase(index, PhaseEvent::WaveChecked { wave, broken: broken.map(|(run, _)| run).collect() })
    }

    /// Says whether later phases may go on.
    pub(super) fn close_phase(&self, index: PhaseIndex) -> Result<bool, Error> {
        let record = self.phase_record(index)?;
        let is_signed_off =
            || verification_status(&self.project.root, &self.schedule[index].phase) == Some(Status::Passed);
        if record.state != PhaseState::Passed {
            self.on_merged(index, |area, tip| self.verify_phase(index, area, tip))?;
        } else if let Some(report) = record.report.filter(|_| !record.unconfirmed.is_empty() && is_signed_off()) {
            self.follow_sign_off(index, report)?;
        }
        Ok(self.phase_record(index)?.state == PhaseState::Passed)
    }

    /// The user has passed the verification by hand. Its effects go beside that edit, for them to commit.
    fn follow_sign_off(&self, index: PhaseIndex, report: PathBuf) -> Result<(), Error> {
        let (phase, requirements) = (&self.schedule[index].phase, self.requirements(index));
        let update = Update::phase_closed(&self.project, phase, &requirements, Status::Passed, &[], Timestamp::now());
        let _one_writer = self.machine.repo.lock("tracking")?;
        for file in TrackingFile::ALL {
            update.apply(file, &self.project.root.join(file.path()))?;
        }
        self.record_phase(index, PhaseEvent::Closed { gaps: Vec::new(), unconfirmed: Vec::new(), report })
    }

    fn requirements(&self, index: PhaseIndex) -> Vec<String> {
        self.plans_to_verify(index).flat_map(|scheduled| scheduled.plan.requirements.clone()).collect()
    }

    fn verify_phase(&self, index: PhaseIndex, area: &mut WorkArea, tip: &Commit) -> Result<(), Error> {
        let phase = &self.schedule[index].phase;
        let plans: Vec<_> = self.plans_to_verify(index).map(|scheduled| &scheduled.plan).collect();
        let mut findings = self.check_must_haves(index, area)?;
        let project_checks = self.run_project_commands(index, area, tip)?;
        let Some(truths) = verifier::judge(self, index, area, &mut findings)? else { return Ok(()) };
        if self.live.stop.is_raised() {
            return Ok(());
        }

        for (run, old) in &project_checks {
            match run.result {
                CheckResult::Failed if *old => {
                    self.warn(format!("`{}` fails, as it did before the phase", run.command))?
                }
                CheckResult::CouldNotRun => {
                    let reason = run.detail.lines().next().unwrap_or_default();
                    self.warn(format!("`{}` could not run, so it did not check the phase: {reason}", run.command))?;
                }
                _ => {}
            }
        }

        let (tasks, now) = (plans.iter().flat_map(|plan| &plan.tasks), Timestamp::now());
        let human_checks = tasks.flat_map(|task| task.human_checks.clone()).collect();
        let verification = Verification { phase, at: now, project_checks, findings, truths, human_checks };
        let requirements = self.requirements(index);
        let landed = self.state().landed.clone();
        let papers = CompletionFiles {
            path: verification.path(),
            contents: verification.render(),
            update: Update::phase_closed(&self.project, phase, &requirements, verification.status(), &landed, now),
            message: format!("docs(phase-{}): verify the phase", phase.number),
            plan: &phase.plans[0],
            commit_docs: self.commit_docs,
            is_managed: &|path| area.is_provisioned(path),
            hook_limit: self.project.settings.check_timeout,
        };
        // Nothing that the tests or the verifier did to the tree may land, commits included.
        if area.tree.discard_leftovers(&|path| area.is_managed(path))? != *tip && !area.tree.is_checkout() {
            area.tree.reset_to(tip)?;
        }
        let offer = Offer { tree: &area.tree, base: tip, head: tip, message: &papers.message };
        if let (_, Some(said)) =
            (Queue { repo: &self.machine.repo, target: &self.target() }).land_with(&offer, &papers)?
        {
            self.warn(format!(
                "a commit hook rejected the verification, so it is uncommitted in your checkout: {said}"
            ))?;
        }
        let unconfirmed = verification.for_a_person().into_iter().map(str::to_owned).collect();
        self.record_phase(
            index,
            PhaseEvent::Closed { gaps: verification.gaps(), unconfirmed, report: papers.path.clone() },
        )
    }

    pub(super) fn plans_to_verify(&self, index: PhaseIndex) -> impl Iterator<Item = &ScheduledPlan> {
        self.schedule.plans[self.schedule[index].plans.clone()].iter().filter(|plan| !plan.standing.is_superseded())
    }

    fn check_must_haves(&self, index: PhaseIndex, area: &WorkArea) -> Result<Vec<Finding>, Error> {
        let mut findings = Vec::new();
        for plan in self.schedule.plans_of(index).filter(|&plan| !self.schedule[plan].standing.is_superseded()) {
            let record = self.plan_record(plan)?;
            let changed: Option<Vec<PathBuf>> =
                record.landed.as_ref().map(|_| record.changes().map(|c| c.path.clone()).collect());
            let dirs = [area.tree.dir(), &self.project.root];
            findings.extend(must_haves::check(&self.schedule[plan].plan, &dirs, changed.as_deref()));
        }
        Ok(findings)
    }

    fn on_merged<T>(
        &self,
        index: PhaseIndex,
        work: impl FnOnce(&mut WorkArea, &Commit) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (repo, target, stop) = (&self.machine.repo, self.target(), &self.live.stop);
        let tip = Queue { repo, target: &target }.start_point()?;
        if self.project.settings.isolation == Isolation::None {
            let mut area = self.machine.area(repo.checkout(target), stop);
            return area.provide().and_then(|_| work(&mut area, &tip));
        }
        self.machine
            .inspect(&format!("phase-{}", self.schedule[index].phase.number), &tip, stop, |area| work(area, &tip))
    }

    /// Each result comes with whether its failure is older than the phase.
    fn run_project_commands(
        &self,
        index: PhaseIndex,
        area: &WorkArea,
        tip: &Commit,
    ) -> Result<Vec<(CheckRun, bool)>, Error> {
        let settings = &self.project.settings;
        let mut results = Vec::new();
        for command in verify::project_commands(settings, area.tree.dir()) {
            self.record_phase(index, PhaseEvent::Checking { command: command.command.clone() })?;
            let after = command.run(&area.site(settings.check_timeout));
            let old = after.result == CheckResult::Failed
                && self.baseline(index, &command, tip)?.is_none_or(|before| !verify::is_new_failure(&before, &after));
            results.push((after, old));
        }
        Ok(results)
    }

    /// How `command` did before the phase. It is only run once something fails. `None` if nothing has changed.
    fn baseline(&self, index: PhaseIndex, command: &ProjectCommand, tip: &Commit) -> Result<Option<CheckRun>, Error> {
        let record = self.phase_record(index)?;
        // A fresh clone has no base, or only that of the gap plans. A failure that was found to be a gap stays one.
        let (root, phase) = (&self.project.root, &self.schedule[index].phase);
        let has_gaps = verification_status(root, phase) == Some(Status::GapsFound);
        if has_gaps && (record.base.is_none() || is_reported_gap(root, phase, &command.command)) {
            return Ok(Some(CheckRun::not_checked(&command.command)));
        }
        let Some(base) = record.base.filter(|base| base != tip) else { return Ok(None) };
        if let Some(known) = record.baseline.into_iter().find(|check| check.command == command.command) {
            return Ok(Some(known));
        }
        if !self.machine.repo.has_commit(&base)? {
            return Ok(Some(CheckRun::not_checked(&command.command)));
        }
        let (label, settings) = (format!("before-{}", record.number), &self.project.settings);
        let check = self.machine.inspect(&label, &base, &self.live.stop, |area| {
            // A suite that the phase itself brought in cannot have failed before it.
            let existed = verify::project_commands(settings, area.tree.dir()).contains(command);
            let absent = CheckRun::not_checked(&command.command);
            Ok(if existed { command.run(&area.site(settings.check_timeout)) } else { absent })
        })?;
        if !self.live.stop.is_raised() {
            self.record_phase(index, PhaseEvent::BaselineTaken { check: check.clone() })?;
        }
        Ok(Some(check))
    }
}
