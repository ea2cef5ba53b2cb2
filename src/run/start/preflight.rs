//! What is checked before the first agent starts. Nothing here changes anything.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::error::Error;
use crate::event::{Branch, RunCommand};
use crate::harness::Harness;
use crate::plan;
use crate::project::{Backend, Project};
use crate::run::{RunError, RunRequest, stretch, ticked};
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
        let executes = self.request.command != RunCommand::PlanPhase;
        let for_plans = [&settings.fallback_harness, &settings.conflict_harness].into_iter();
        let for_plans = for_plans.chain(settings.review.then_some(&settings.review_harness)).filter(|_| here);
        for name in for_plans.chain([&settings.verifier_harness]).flatten() {
            needed.insert(name.as_str(), Harness::named(name, settings)?);
        }
        let local = self.schedule.plans.iter().filter(|plan| plan.standing == Standing::Todo && here && executes);
        for assignment in local.flat_map(|plan| &plan.assignments) {
            needed.entry(assignment.harness.name()).or_insert_with(|| assignment.harness.clone());
        }
        needed.values().try_for_each(|harness| Launches::check(harness, settings.backend, settings.sandbox))?;
        Ok(needed.values().flat_map(Harness::warnings).chain(self.check_planning()?).collect())
    }

    /// A planner that cannot be had is an error if the run would begin with it.
    fn check_planning(&self) -> Result<Vec<String>, Error> {
        let Some(setup) = self.request.planning(self.project) else { return Ok(Vec::new()) };
        let (settings, first) = (&self.project.settings, &self.schedule.phases[0].phase);
        let unplanned = self.schedule.phases.iter().map(|each| &each.phase).find(|phase| phase.plans.is_empty());
        let usable = |harness: Harness| Ok::<_, Error>(Launches::check(&harness, Backend::Headless, settings.sandbox)?);
        let planner = setup.planner().and_then(usable);
        if first.plans.is_empty() || setup.only_plans && setup.gaps || settings.planner_harness.is_some() {
            planner.clone()?;
        }
        let checker = setup.checker()?.map(usable).transpose()?;
        let mut warnings = Vec::new();
        match (planner, unplanned) {
            (Err(error), Some(phase)) => warnings.push(format!("the run will stop at phase {}: {error}", phase.number)),
            (Ok(()), _) if checker.is_none() && self.project.gsd.plan_check && (unplanned.is_some() || setup.gaps) => {
                warnings.push("no harness can check plans, so only code checks them; see `review_harness`".into());
            }
            _ => {}
        }
        if !self.request.phase.is_empty() && first.plans.is_empty() {
            let early = stretch::unfinished_needs(self.project, first);
            warnings.extend(
                early
                    .iter()
                    .map(|number| format!("phase {number} is not finished, so the planner cannot see its work")),
            );
        }
        if self.request.is_for_roadmap() {
            let scheduled = self.schedule.phases.iter().map(|each| each.phase.number.clone());
            let taken: Vec<_> = scheduled.chain(self.request.begun.iter().cloned()).collect();
            warnings.extend(ticked::left_open(self.project, &taken));
        }
        Ok(warnings)
    }
}
