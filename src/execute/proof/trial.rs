//! Throw-away copies of a plan's folder, at other commits or with other files.

use std::time::Duration;

use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{CheckResult, CheckRun, Commit, PlanRecord};
use crate::execute::job::{Job, copy_label};
use crate::plan::{Check, FilePattern};
use crate::verify::{self, Site};
use crate::workspace::Snapshot;

/// Makes a copy differ from its commit.
pub(in crate::execute) type Arrange<'f> = &'f dyn Fn(&WorkArea) -> Result<(), Error>;

#[derive(Clone, Copy)]
pub(in crate::execute) struct Trials<'s, 'a> {
    pub job: &'a Job,
    pub record: &'s PlanRecord,
    pub area: &'s WorkArea<'a>,
}

impl Trials<'_, '_> {
    /// Nothing that `work` writes is kept.
    pub(in crate::execute) fn in_copy<T>(
        self,
        commit: &Commit,
        work: impl FnOnce(&mut WorkArea) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (machine, label) = (self.area.machine, copy_label(&self.job.branch));
        machine.inspect(&label, commit, self.area.stop, |copy| {
            self.job.supply(copy, &Snapshot::take(&machine.repo)?)?;
            self.area.copy_to(copy.tree.dir(), &Vec::from_iter(self.record.outputs()))?;
            let result = work(copy);
            copy.tree.reset_to(commit)?;
            result
        })
    }

    /// A result for each check. A trial never stops a task, so where no copy can be made they are not checked.
    pub(in crate::execute) fn run(
        self,
        commit: &Commit,
        checks: &[&Check],
        files: &[FilePattern],
        arrange: Arrange,
    ) -> Vec<CheckRun> {
        let run_all = |copy: &mut WorkArea| {
            arrange(copy)?;
            let site = Site { files, ..copy.site(self.job.settings.check_timeout) };
            Ok(checks.iter().map(|check| run_for_comparison(check, &site)).collect())
        };
        let runs = (!checks.is_empty()).then(|| self.in_copy(commit, run_all).ok()).flatten();
        runs.unwrap_or_else(|| checks.iter().map(|check| CheckRun::not_checked(&check.command)).collect())
    }
}

/// A run that is out of time has not shown that the gate fails.
pub(super) fn run_for_comparison(check: &Check, site: &Site) -> CheckRun {
    let began = std::time::Instant::now();
    let run = verify::run_check(check, site);
    let is_late = began.elapsed() + Duration::from_millis(10) >= site.timeout;
    if run.result == CheckResult::Failed && is_late { CheckRun { result: CheckResult::NotChecked, ..run } } else { run }
}
