//! What is checked before the first agent starts. Nothing here changes anything.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::error::Error;
use crate::event::Branch;
use crate::harness::Harness;
use crate::plan;
use crate::project::Project;
use crate::run::{RunError, RunRequest};
use crate::schedule::{Schedule, Standing};
use crate::spawn::Launches;
use crate::workspace::Repo;

pub(super) struct Preflight<'a> {
    pub project: &'a Project,
    pub schedule: &'a Schedule,
    pub request: &'a RunRequest,
    pub repo: &'a Repo,
}

impl Preflight<'_> {
    /// Plans are read from the checkout, which may have left the run's branch and lack that branch's edits to them.
    pub(super) fn refuse_older_plans(&self, target: &Branch) -> Result<(), Error> {
        let (head, Some(tip)) = (self.repo.head()?, self.repo.tip(target)?) else { return Ok(()) };
        let Some(fork) = (if head == tip.commit { None } else { self.repo.merge_base(&head, &tip.commit)? }) else {
            return Ok(());
        };
        let folders: Vec<_> = self.schedule.phases.iter().map(|scheduled| scheduled.phase.dir.clone()).collect();
        let is_plan = |path: &PathBuf| plan::is_plan_file(&path.file_name().unwrap_or_default().to_string_lossy());
        let edited: Vec<_> = self.repo.differing(&fork, &tip.commit, &folders)?.into_iter().filter(is_plan).collect();
        match self.repo.differing(&head, &tip.commit, &edited)?.pop() {
            Some(plan) => Err(RunError::OtherBranch { target: target.clone(), plan }.into()),
            None => Ok(()),
        }
    }

    /// Every harness that may be needed must be there now, not at three in the morning.
    pub(super) fn check_harnesses(&self) -> Result<Vec<String>, Error> {
        let settings = &self.project.settings;
        let mut needed = BTreeMap::new();
        // Workers bring their own, and only the verifier stays here.
        let here = self.request.temporal.is_none();
        let for_plans = [&settings.fallback_harness, &settings.conflict_harness].into_iter().filter(|_| here);
        for name in for_plans.chain([&settings.verifier_harness]).flatten() {
            needed.insert(name.as_str(), Harness::named(name, settings)?);
        }
        let local = self.schedule.plans.iter().filter(|plan| plan.standing == Standing::Todo && here);
        for assignment in local.flat_map(|plan| &plan.assignments) {
            needed.entry(assignment.harness.name()).or_insert_with(|| assignment.harness.clone());
        }
        needed.values().try_for_each(|harness| Launches::check(harness, settings.backend, settings.sandbox))?;
        Ok(needed.values().flat_map(Harness::warnings).collect())
    }
}
