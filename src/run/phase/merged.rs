//! The merged result of a phase's plans, and how the project's own build and tests do on it.

use std::path::{Path, PathBuf};

use crate::area::{WorkArea, supply_inputs};
use crate::error::Error;
use crate::event::{CheckResult, CheckRun, Commit, PhaseEvent};
use crate::land::Queue;
use crate::plan::Check;
use crate::project::Isolation;
use crate::run::live::RunContext;
use crate::schedule::PhaseIndex;
use crate::tracking::{Report, Status};
use crate::verify::{self, ProjectCommand, Site};
use crate::workspace::{Snapshot, space};

pub(crate) struct MergedWork<'a> {
    pub run: &'a RunContext,
    pub index: PhaseIndex,
}

/// A build or test of the whole project.
enum WholeCheck<'a> {
    /// From the settings, or detected.
    Own(ProjectCommand),
    /// From a plan's `<verification>`.
    Stated(&'a Check),
}

impl WholeCheck<'_> {
    fn command(&self) -> &str {
        match self {
            Self::Own(own) => &own.command,
            Self::Stated(check) => &check.command,
        }
    }

    fn run(&self, site: &Site) -> CheckRun {
        match self {
            Self::Own(own) => own.run(site),
            Self::Stated(check) => verify::run_check(check, site),
        }
    }
}

impl MergedWork<'_> {
    /// A plan may leave the build broken for a later one to mend, so this only tells later agents.
    pub(crate) fn check_wave(&self, wave: u32) -> Result<(), Error> {
        // Until the checkout has the wave's work, only the merged tree can tell whether there is anything to run.
        let all_delivered = self.run.machine.repo.head()?
            == Queue { repo: &self.run.machine.repo, target: &self.run.target() }.start_point()?;
        if all_delivered && verify::project_commands(&self.run.project.settings, &self.run.project.root).is_empty() {
            return Ok(());
        }
        let checks = self.inspect(|area, tip| self.run_all(self.own_checks(area), area, tip))?;
        if self.run.halt.stop.is_raised() {
            return Ok(());
        }
        let broken = checks.into_iter().filter(|(run, old)| run.result == CheckResult::Failed && !old);
        self.run
            .recorder
            .record_phase(self.index, PhaseEvent::WaveChecked { wave, broken: broken.map(|(run, _)| run).collect() })
    }

    /// Runs `work` in a tree that holds everything that has landed.
    pub(super) fn inspect<T>(&self, work: impl FnOnce(&mut WorkArea, &Commit) -> Result<T, Error>) -> Result<T, Error> {
        let (repo, target, stop) = (&self.run.machine.repo, self.run.target(), &self.run.halt.stop);
        let tip = Queue { repo, target: &target }.start_point()?;
        if self.run.project.settings.isolation == Isolation::None {
            let mut area = self.run.machine.area(repo.checkout(target), stop);
            return area.provide().and_then(|_| work(&mut area, &tip));
        }
        self.run.machine.inspect(&format!("phase-{}", self.run.schedule[self.index].phase.number), &tip, stop, |area| {
            work(area, &tip)
        })
    }

    /// Gives a worktree the files that the tasks had, and that git does not bring.
    pub(super) fn supply(&self, area: &mut WorkArea) -> Result<(), Error> {
        let (run, outputs) = (self.run, self.run.landed().outputs.clone());
        let plans = run.plans_to_verify(self.index).map(|scheduled| scheduled.plan.path.as_path());
        let files: Vec<&Path> = plans.chain(outputs.iter().map(PathBuf::as_path)).collect();
        let checkout = Snapshot::take_or_reuse(&run.machine.repo)?;
        area.supply.refresh(&checkout, !run.commit_docs, &files)?;
        run.plans_to_verify(self.index).try_for_each(|scheduled| supply_inputs(area, &scheduled.plan, &checkout))
    }

    /// The project's own commands, then those that plans name and that gate no plan by itself.
    pub(super) fn run_project_commands(&self, area: &WorkArea, tip: &Commit) -> Result<Vec<(CheckRun, bool)>, Error> {
        let mut checks = self.own_checks(area);
        let stated = self.run.plans_to_verify(self.index).flat_map(|scheduled| &scheduled.plan.verification);
        for check in stated.filter(|check| check.is_project_wide() && check.is_repeatable()) {
            if checks.iter().all(|known| known.command() != check.command) {
                checks.push(WholeCheck::Stated(check));
            }
        }
        self.run_all(checks, area, tip)
    }

    fn own_checks(&self, area: &WorkArea) -> Vec<WholeCheck<'_>> {
        verify::project_commands(&self.run.project.settings, area.tree.dir()).into_iter().map(WholeCheck::Own).collect()
    }

    /// Each result comes with whether its failure is older than the phase.
    fn run_all(&self, checks: Vec<WholeCheck>, area: &WorkArea, tip: &Commit) -> Result<Vec<(CheckRun, bool)>, Error> {
        let settings = &self.run.project.settings;
        let mut results = Vec::new();
        for command in checks {
            self.run.recorder.record_phase(self.index, PhaseEvent::Checking { command: command.command().into() })?;
            let mut after = command.run(&area.site(settings.check_timeout));
            if after.result != CheckResult::Passed {
                space::require(&self.run.machine.repo, &after.detail)?;
            }
            let is_put_out = after.result == CheckResult::CouldNotRun && self.could_run_before(&command, tip)?;
            if is_put_out {
                after.result = CheckResult::Failed;
            }
            let old = after.result == CheckResult::Failed
                && !is_put_out
                && self.baseline(&command, tip)?.is_none_or(|before| !verify::is_new_failure(&before, &after));
            results.push((after, old));
        }
        Ok(results)
    }

    /// Then it is the phase's work that keeps it from starting, and not the machine.
    fn could_run_before(&self, command: &WholeCheck, tip: &Commit) -> Result<bool, Error> {
        let ran = |before: CheckRun| matches!(before.result, CheckResult::Passed | CheckResult::Failed);
        let is_known_gap = self.report().is_some_and(|report| report.has_gap_for(command.command()));
        Ok(!self.run.halt.stop.is_raised() && (is_known_gap || self.baseline(command, tip)?.is_some_and(ran)))
    }

    fn report(&self) -> Option<Report> {
        Report::read(&self.run.project.root, &self.run.schedule[self.index].phase)
    }

    /// How `command` did before the phase. It is only run once something fails. `None` if nothing has changed.
    fn baseline(&self, command: &WholeCheck, tip: &Commit) -> Result<Option<CheckRun>, Error> {
        let record = self.run.recorder.phase_record(self.index)?;
        // A fresh clone has no base, or only that of the gap plans. A failure that was found to be a gap stays one.
        let with_gaps = self.report().filter(|report| report.status == Some(Status::GapsFound));
        if with_gaps.is_some_and(|report| record.base.is_none() || report.has_gap_for(command.command())) {
            return Ok(Some(CheckRun::not_checked(command.command())));
        }
        let Some(base) = record.base.filter(|base| base != tip) else { return Ok(None) };
        if let Some(known) = record.baseline.into_iter().find(|check| check.command == command.command()) {
            return Ok(Some(known));
        }
        if !self.run.machine.repo.has_commit(&base)? {
            return Ok(Some(CheckRun::not_checked(command.command())));
        }
        let (label, settings) = (format!("before-{}", record.number), &self.run.project.settings);
        let check = self.run.machine.inspect(&label, &base, &self.run.halt.stop, |area| {
            // A suite that the phase itself brought in cannot have failed before it.
            let existed = match command {
                WholeCheck::Own(own) => verify::project_commands(settings, area.tree.dir()).contains(own),
                WholeCheck::Stated(_) => true,
            };
            let absent = CheckRun::not_checked(command.command());
            Ok(if existed { command.run(&area.site(settings.check_timeout)) } else { absent })
        })?;
        // What kept it from starting may be mended by the next time.
        if !self.run.halt.stop.is_raised() && check.result != CheckResult::CouldNotRun {
            self.run.recorder.record_phase(self.index, PhaseEvent::BaselineTaken { check: check.clone() })?;
        }
        Ok(Some(check))
    }
}
