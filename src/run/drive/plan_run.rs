//! Carrying one plan from wherever it stands to the user's branch.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::plan_watcher::PlanWatcher;
use super::summary;
use crate::agent::{Permit, Suspension};
use crate::cluster::{self, PlanSlot};
use crate::error::Error;
use crate::event::{Branch, Failure, FailureCause, PlanEvent, PlanRecord, Purpose, ReviewEvent, Verdict};
use crate::execute::{self, Host, Job, Outcome};
use crate::land::{CompletionFiles, DoneMark, Landing, Offer, Queue};
use crate::plan::changelog;
use crate::project::Isolation;
use crate::run::live::{RunContext, StandIn, reviewer};
use crate::run::ticks::TickGuard;
use crate::schedule::{Input, PlanIndex};
use crate::text;
use crate::tracking::{UatEdit, Update};
use crate::workspace::{ByProduct, Repo};

pub(super) struct PlanRun<'a> {
    pub run: &'a RunContext,
    pub watcher: &'a PlanWatcher,
    pub index: PlanIndex,
}

impl Host for PlanRun<'_> {
    fn record(&self, event: PlanEvent) -> Result<(), Error> {
        let excuses = match &event {
            PlanEvent::Accepted { assessment, .. } => !assessment.excused.is_empty(),
            PlanEvent::Review { review: ReviewEvent::Ended { .. } } => {
                !self.run.recorder.plan_record(self.index)?.review.findings.is_empty()
            }
            _ => false,
        };
        self.run.recorder.record_plan(self.index, event)?;
        if excuses {
            self.run.excused.note_more();
        }
        Ok(())
    }

    fn permit(&self, harness: &str) -> Permit {
        if self.watcher.plan_was_edited(self.index).unwrap_or(false) {
            Permit::Withheld
        } else {
            self.run.limits.permit(harness)
        }
    }
}

impl PlanRun<'_> {
    /// An error inside the plan fails that plan alone; only a broken store is returned.
    pub(super) fn carry(&self) -> Result<Input, Error> {
        match self.carry_until_settled() {
            Err(_) if self.run.halt.stop.is_raised() => self.suspend(),
            Err(error) if self.has_reached_the_branch().unwrap_or(false) => {
                let (id, error) = (&self.run.schedule[self.index].plan.id, error.with_way_on());
                self.run
                    .halt
                    .pause_at_the_end(format!("the work of {id} has landed, but not all that goes with it: {error}"));
                self.suspend()
            }
            Err(error) => self.fail(error.with_way_on().to_string()),
            settled => settled,
        }
    }

    fn has_reached_the_branch(&self) -> Result<bool, Error> {
        let (record, repo) = (self.run.recorder.plan_record(self.index)?, &self.run.machine.repo);
        let is_whole = record.current_task().is_none() && record.head != record.base;
        let Some(head) = record.head.as_ref().filter(|_| is_whole) else { return Ok(false) };
        Ok(repo.contains(&Queue { repo, target: &self.run.target() }.start_point()?, head)?)
    }

    fn carry_until_settled(&self) -> Result<Input, Error> {
        let (mut conflicts, mut gone_base) = (false, None);
        loop {
            let job = self.job(conflicts)?;
            if self.run.halt.stop.is_raised()
                || (job.record.place.is_none() && self.run.limits.pauses_for_budget())
                || self.watcher.plan_was_edited(self.index)?
            {
                return self.suspend();
            }
            if self.watcher.edit_is_on_its_way(self.index, &job.start)? {
                return self
                    .fail("an earlier plan has edited it, and that work has not reached your checkout yet".into());
            }
            let (stop, ticks) = (&self.run.halt.stop, self.guard_ticks(&job)?);
            let outcome = match self.run.cluster.as_ref().filter(|_| cluster::needs_a_worker(&job)) {
                Some(cluster) => {
                    let slot = PlanSlot {
                        store: &self.run.recorder.store,
                        run: &self.run.recorder.run.id,
                        index: self.index.0,
                    };
                    let Some(outcome) = cluster.execute(&job, &self.run.machine, self, slot, stop)? else { continue };
                    outcome
                }
                None => execute::execute(&job, &self.run.machine, self, stop)?,
            };
            ticks.map_or(Ok(()), |ticks| ticks.end())?;
            match outcome {
                Outcome::Finished | Outcome::Suspended(Suspension::Withheld { .. })
                    if self.watcher.plan_was_edited(self.index)? =>
                {
                    return self.suspend();
                }
                Outcome::Waiting | Outcome::Failed if self.watcher.plan_was_edited(self.index)? => {
                    return Ok(Input::Waiting(self.index));
                }
                Outcome::Finished => {
                    let record = self.run.recorder.plan_record(self.index)?;
                    let files = match self.land(&record)? {
                        Landing::Landed { .. } => return Ok(Input::Landed(self.index)),
                        Landing::Conflict { files } => files,
                        Landing::BaseGone if gone_base == record.base => {
                            return self.fail("the commit that it started from is gone from your branch".into());
                        }
                        // Taking the plan up again moves its commits.
                        Landing::BaseGone => {
                            (conflicts, gone_base) = (false, record.base);
                            continue;
                        }
                    };
                    let tried = record
                        .agents
                        .last()
                        .is_some_and(|run| run.purpose() == Purpose::Resolve && run.verdict == Some(Verdict::Rejected));
                    if tried || job.resolver()?.is_none() {
                        let files = text::list(files.iter().map(|file| file.display()));
                        return self.fail_with(Failure::conflict(&format!("in {files}")));
                    }
                    conflicts = true;
                }
                Outcome::Waiting => return Ok(Input::Waiting(self.index)),
                Outcome::Failed => return Ok(Input::Failed(self.index)),
                Outcome::Suspended(suspension) => match self.wait_out(suspension)? {
                    None => {}
                    Some(Suspension::LoginFailed { harness, message }) => {
                        return self.fail_with(Failure::login(&harness, &message));
                    }
                    Some(_) => return self.suspend(),
                },
            }
        }
    }

    fn wait_out(&self, suspension: Suspension) -> Result<Option<Suspension>, Error> {
        self.run.limits.wait_out_with(StandIn::in_plan(&self.run.recorder.plan_record(self.index)?), suspension)
    }

    fn guard_ticks(&self, job: &Job) -> Result<Option<TickGuard>, Error> {
        let guard = TickGuard::of(&self.run.machine.repo, &self.run.schedule[job.plan.phase].phase);
        let in_place = job.record.place.as_ref().is_some_and(|place| place.in_place);
        if let Some(guard) = guard.as_ref().filter(|_| in_place || job.settings.isolation == Isolation::None) {
            guard.begin()?;
        }
        Ok(guard)
    }

    fn job(&self, conflicts: bool) -> Result<Job, Error> {
        let (mut plan, target) = (self.run.schedule[self.index].clone(), self.run.target());
        self.run.limits.apply_fallback(&mut plan)?;
        let mut settings = self.run.project.settings.clone();
        if let Some(resolver) = &mut settings.conflict_harness
            && let Some(fallback) = self.run.limits.stand_in_for(resolver, StandIn::NoCommand)?
        {
            *resolver = fallback.name().to_owned();
        }
        let broken = self.run.recorder.phase_record(plan.phase)?.broken;
        for last in plan.plan.tasks.iter_mut().filter(|task| task.listed.is_last) {
            last.listed.to_mend = broken.iter().map(|check| check.command.trim().to_owned()).collect();
        }
        let unique =
            Sha256::digest(format!("{} {} {}", self.run.recorder.run.id, plan.plan.path.display(), plan.plan.digest));
        Ok(Job {
            record: self.run.recorder.plan_record(self.index)?,
            branch: Branch::for_work("plan", &format!("{}-{unique:.4x}", plan.plan.id)),
            start: Queue { repo: &self.run.machine.repo, target: &target }.start_point()?,
            known_failures: broken
                .iter()
                .map(|check| format!("`{}`: {}", check.command, text::last_lines(&check.detail, 15)))
                .collect(),
            old_failures: self.run.recorder.run_record()?.old_failures,
            outputs: self.run.landed().outputs.clone(),
            commit_docs: self.run.commit_docs,
            ci_failure: None,
            ci_scripts: Vec::new(),
            settings,
            templates: self.run.templates.clone(),
            reviewer: reviewer::choose(self.run, &plan)?,
            excused: self.run.excused.get(&self.run.recorder)?,
            plan,
            target,
            conflicts,
        })
    }

    fn land(&self, record: &PlanRecord) -> Result<Landing, Error> {
        let (repo, target, now) = (&self.run.machine.repo, self.run.target(), Timestamp::now());
        let (plan, phase) =
            (&self.run.schedule[self.index].plan, &self.run.schedule[self.run.schedule[self.index].phase].phase);
        let (Some(place), Some(base), Some(head)) = (&record.place, &record.base, &record.head) else {
            unreachable!("a finished plan has been started");
        };
        let tree =
            if place.in_place { repo.checkout(target.clone()) } else { repo.pool().lease(&place.branch, head)? };
        let mut area = self.run.machine.area(tree, &self.run.halt.stop);
        area.provide()?;

        let landed = self.run.landed().plans.clone();
        let papers = CompletionFiles {
            path: plan.progress_path(),
            contents: DoneMark { plan, summary: &|| summary::of(plan, phase, record, now).render() },
            update: Update::plan_finished(&self.run.project, phase, plan, &landed, now)
                .with_looks(UatEdit::of_landing(plan, record)),
            message: format!("docs({}): complete {} plan", plan.id, changelog::of_plan_within(plan, 45)),
            plan: &plan.path,
            commit_docs: self.run.commit_docs,
            is_managed: &|path| area.is_provisioned(path),
            hook_limit: self.run.project.settings.check_timeout,
        };
        let message = format!("Merge plan {}: {}", plan.id, changelog::of_plan_within(plan, 55));
        let offer = Offer { tree: &area.tree, base, head, message: &message };
        let (landing, objection) = Queue { repo, target: &target }.land_with(&offer, &papers)?;
        if let Some(said) = objection {
            let text = format!("a commit hook rejected the summary, so it is uncommitted in your checkout: {said}");
            self.run.recorder.record_plan(self.index, PlanEvent::Warning { text })?;
        }
        if let Landing::Landed { commit, .. } = &landing {
            self.run.landed().plans.push(plan.path.clone());
            self.run.landed().outputs.extend(record.outputs());
            self.run.recorder.record_plan(self.index, PlanEvent::Landed { commit: commit.clone() })?;
            let left = repo.pool().release(&area.tree).err().map(Error::from);
            let left = left.map(|error| format!("its worktree `{}` stays: {error}", area.tree.dir().display()));
            for text in ignored_outputs(repo, record).into_iter().chain(left) {
                self.run.recorder.record_plan(self.index, PlanEvent::Warning { text })?;
            }
        }
        Ok(landing)
    }

    fn suspend(&self) -> Result<Input, Error> {
        self.run.recorder.record_plan(self.index, PlanEvent::Suspended).map(|()| Input::Waiting(self.index))
    }

    fn fail(&self, reason: String) -> Result<Input, Error> {
        self.fail_with(Failure::new(FailureCause::Environment, reason))
    }

    fn fail_with(&self, failure: Failure) -> Result<Input, Error> {
        self.run.recorder.record_plan(self.index, PlanEvent::Failed { failure }).map(|()| Input::Failed(self.index))
    }
}

/// Every other clone is without these files, and a broad pattern may have caught them by accident.
fn ignored_outputs(repo: &Repo, record: &PlanRecord) -> Option<String> {
    let is_plain =
        |path: &PathBuf| ByProduct::known(repo.root(), path).is_none() && repo.nested_repository_of(path).is_none();
    let files: BTreeSet<_> = record.outputs().filter(is_plain).collect();
    let named = text::short_list(files.iter().map(|file| file.display()), 10);
    (!files.is_empty()).then(|| {
        format!(
            "git ignores {named}, so your checkout has that work and no commit does; `git add -f` adds what is source"
        )
    })
}
