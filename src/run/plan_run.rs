//! Carrying one plan from wherever it stands to the user's branch.

use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::runner::Runner;
use super::summary;
use crate::cluster::{self, Ledger};
use crate::error::Error;
use crate::event::{Branch, Failure, PlanEvent, PlanRecord, Verdict};
use crate::execute::{self, Host, Job, Outcome, Permit};
use crate::land::{CompletionFiles, Landing, Offer, Queue};
use crate::project::ModelChoice;
use crate::schedule::{Input, PlanIndex};
use crate::text;
use crate::tracking::Update;

/// Records a job's events in the store as they happen.
struct PlanHost<'a> {
    runner: &'a Runner,
    index: PlanIndex,
}

impl Host for PlanHost<'_> {
    fn record(&self, event: PlanEvent) -> Result<(), Error> {
        self.runner.record_plan(self.index, event)
    }

    fn permit(&self, harness: &str) -> Permit {
        if self.runner.plan_was_edited(self.index).unwrap_or(false) {
            Permit::Withheld
        } else {
            self.runner.permit(harness)
        }
    }
}

impl Runner {
    /// An error inside the plan fails that plan alone; only a broken store is returned.
    pub(super) fn carry(&self, index: PlanIndex) -> Result<Input, Error> {
        match self.carry_until_settled(index) {
            Err(_) if self.live.stop.is_raised() => self.suspend(index),
            Err(error) => self.fail(index, error.to_string()),
            settled => settled,
        }
    }

    fn carry_until_settled(&self, index: PlanIndex) -> Result<Input, Error> {
        let (mut conflicts, mut gone_base) = (false, None);
        loop {
            let job = self.job(index, conflicts)?;
            if self.live.stop.is_raised()
                || (job.record.place.is_none() && self.pauses_for_budget())
                || self.plan_was_edited(index)?
            {
                return self.suspend(index);
            }
            if self.edit_is_on_its_way(index, &job.start)? {
                return self.fail(
                    index,
                    "an earlier plan has edited it, and that work has not reached your checkout yet".into(),
                );
            }
            let (host, stop) = (PlanHost { runner: self, index }, &self.live.stop);
            let outcome = match self.cluster.as_ref().filter(|_| cluster::needs_a_worker(&job)) {
                Some(cluster) => {
                    let ledger = Ledger { store: &self.store, run: &self.run.id, index: index.0 };
                    let Some(outcome) = cluster.execute(&job, &self.machine, &host, ledger, stop)? else { continue };
                    outcome
                }
                None => execute::execute(&job, &self.machine, &host, stop)?,
            };
            match outcome {
                Outcome::Finished | Outcome::Withheld { .. } if self.plan_was_edited(index)? => {
                    return self.suspend(index);
                }
                Outcome::Waiting | Outcome::Failed if self.plan_was_edited(index)? => return Ok(Input::Waiting(index)),
                Outcome::Finished => {
                    let record = self.plan_record(index)?;
                    let files = match self.land(index, &record)? {
                        Landing::Landed { .. } => return Ok(Input::Landed(index)),
                        Landing::Conflict { files } => files,
                        Landing::BaseGone if gone_base == record.base => {
                            return self.fail(index, "the commit that it started from is gone from your branch".into());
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
                        .is_some_and(|run| run.task.is_none() && run.verdict == Some(Verdict::Rejected));
                    if tried || job.resolver()?.is_none() {
                        let files = text::list(files.iter().map(|file| file.display()));
                        return self.fail(index, format!("{}, in {files}", Failure::CONFLICT));
                    }
                    conflicts = true;
                }
                Outcome::Waiting => return Ok(Input::Waiting(index)),
                Outcome::Failed => return Ok(Input::Failed(index)),
                Outcome::Stopped => return self.suspend(index),
                Outcome::Withheld { .. } if self.pauses_for_budget() => return self.suspend(index),
                Outcome::Withheld { harness } => self.wait_for(&harness),
                Outcome::Limited { harness, resets_at } => self.note_limit(&harness, resets_at)?,
                Outcome::LoginFailed { harness, message } => {
                    return self.fail(index, self.halt_for_login(&harness, &message));
                }
            }
        }
    }

    fn job(&self, index: PlanIndex, conflicts: bool) -> Result<Job, Error> {
        let (mut plan, target) = (self.schedule[index].clone(), self.target());
        for assignment in &mut plan.assignments {
            if let Some(fallback) = self.fallback_for(assignment.harness.name())? {
                // A model's own name means nothing to another harness.
                let class = assignment.model_choice.as_ref().filter(|choice| matches!(choice, ModelChoice::Class(_)));
                assignment.model = class.and_then(|class| fallback.model(class));
                assignment.harness = fallback;
            }
        }
        let broken = self.phase_record(plan.phase)?.broken;
        let unique = Sha256::digest(format!("{} {} {}", self.run.id, plan.plan.path.display(), plan.plan.digest));
        Ok(Job {
            record: self.plan_record(index)?,
            branch: Branch::for_work("plan", &format!("{}-{unique:.4x}", plan.plan.id)),
            start: Queue { repo: &self.machine.repo, target: &target }.start_point()?,
            known_failures: broken
                .iter()
                .map(|check| format!("`{}`: {}", check.command, text::last_lines(&check.detail, 15)))
                .collect(),
            outputs: self.state().outputs.clone(),
            commit_docs: self.commit_docs,
            settings: self.project.settings.clone(),
            templates: self.templates.clone(),
            plan,
            target,
            conflicts,
        })
    }

    fn land(&self, index: PlanIndex, record: &PlanRecord) -> Result<Landing, Error> {
        let (repo, target, now) = (&self.machine.repo, self.target(), Timestamp::now());
        let (plan, phase) = (&self.schedule[index].plan, &self.schedule[self.schedule[index].phase].phase);
        let (Some(place), Some(base), Some(head)) = (&record.place, &record.base, &record.head) else {
            unreachable!("a finished plan has been started");
        };
        let tree =
            if place.in_place { repo.checkout(target.clone()) } else { repo.pool().lease(&place.branch, head)? };
        let mut area = self.machine.area(tree, &self.live.stop);
        area.provide()?;

        let landed = self.state().landed.clone();
        let papers = CompletionFiles {
            path: plan.summary_path(),
            contents: summary::of(plan, phase, record, now).render(),
            update: Update::plan_finished(&self.project, phase, plan, &landed, now),
            message: format!("docs({}): complete {} plan", plan.id, text::one_line(&plan.title, 45)),
            plan: &plan.path,
            commit_docs: self.commit_docs,
            is_managed: &|path| area.is_provisioned(path),
            hook_limit: self.project.settings.check_timeout,
        };
        let message = format!("Merge plan {}: {}", plan.id, text::one_line(&plan.title, 55));
        let offer = Offer { tree: &area.tree, base, head, message: &message };
        let (landing, objection) = Queue { repo, target: &target }.land_with(&offer, &papers)?;
        if let Some(said) = objection {
            let text = format!("a commit hook rejected the summary, so it is uncommitted in your checkout: {said}");
            self.record_plan(index, PlanEvent::Warning { text })?;
        }
        if let Landing::Landed { commit, .. } = &landing {
            self.state().landed.push(plan.path.clone());
            self.state().outputs.extend(record.outputs());
            self.record_plan(index, PlanEvent::Landed { commit: commit.clone() })?;
            repo.pool().release(&area.tree)?;
        }
        Ok(landing)
    }

    fn suspend(&self, index: PlanIndex) -> Result<Input, Error> {
        self.record_plan(index, PlanEvent::Suspended).map(|()| Input::Waiting(index))
    }

    fn fail(&self, index: PlanIndex, reason: String) -> Result<Input, Error> {
        let failure = Failure { reason, exhausted: false };
        self.record_plan(index, PlanEvent::Failed { failure }).map(|()| Input::Failed(index))
    }
}
