//! One repair of a pull request's CI, carried out and landed as any plan is.

use super::ci_scripts;
use super::repair_plan::RepairPlan;
use crate::agent::{Permit, Suspension};
use crate::error::Error;
use crate::event::{Branch, Commit, Event, Failure, FailureCause, PhaseEvent, PlanEvent, PlanRecord, RunEvent};
use crate::execute::{self, Host, Job, Outcome};
use crate::land::{Landing, Offer, Queue};
use crate::run::live::{RunContext, StandIn, reviewer};
use crate::run::reconcile;
use crate::schedule::PhaseIndex;
use crate::text;

pub(super) struct Repair<'a> {
    pub run: &'a RunContext,
    /// Its place among the run's repairs.
    pub index: usize,
}

pub(super) enum Repaired {
    Landed,
    No(String),
    OverBudget,
    Stopped,
}

impl Host for Repair<'_> {
    fn record(&self, event: PlanEvent) -> Result<(), Error> {
        let (recorder, index) = (&self.run.recorder, self.index);
        recorder.store.append(&recorder.run.id, Event::Repair { index, plan: RepairPlan::id(index), event })?;
        Ok(())
    }

    fn permit(&self, harness: &str) -> Permit {
        self.run.limits.permit(harness)
    }
}

impl Repair<'_> {
    /// Begins the repair of `head`, or goes on with it. `log` is what CI printed.
    pub(super) fn make(&self, head: &Commit, log: &str) -> Result<Repaired, Error> {
        let run = self.run;
        let is_new = run.recorder.stored()?.run.repairs.len() <= self.index;
        if is_new && run.limits.pauses_for_budget() {
            return Ok(Repaired::OverBudget);
        }
        let plan = RepairPlan::write(run, self.index, head, log)?;
        if run.halt.stop.is_raised() {
            return Ok(Repaired::Stopped);
        }
        if is_new {
            let phase = run.schedule[plan.scheduled.phase].phase.number.to_string();
            let record = Box::new(reconcile::fresh(&plan.scheduled, &phase));
            run.recorder.record_run(RunEvent::RepairBegan { record })?;
        }
        match self.carry(&plan, head) {
            Err(_) if run.halt.stop.is_raised() => self.record(PlanEvent::Suspended).map(|()| Repaired::Stopped),
            Err(error) => {
                let failure = Failure::new(FailureCause::Environment, error.to_string());
                self.record(PlanEvent::Failed { failure }).map(|()| Repaired::No(error.to_string()))
            }
            repaired => repaired,
        }
    }

    /// Records a landing that a killed runner could not, and frees the worktree of a repair that has landed.
    pub(super) fn conclude_if_landed(&self, tip: &Commit) -> Result<(), Error> {
        let (record, repo) = (self.state()?, &self.run.machine.repo);
        if record.landed.is_none() {
            match record.head.clone().filter(|head| record.base.as_ref() != Some(head)) {
                Some(commit) if repo.contains(tip, &commit)? => self.record_landing(&record, commit)?,
                _ => return Ok(()),
            }
        }
        self.release(&record)
    }

    fn carry(&self, plan: &RepairPlan, head: &Commit) -> Result<Repaired, Error> {
        let run = self.run;
        loop {
            match execute::execute(&self.job(plan, head)?, &run.machine, self, &run.halt.stop)? {
                Outcome::Finished => return self.land(),
                Outcome::Waiting | Outcome::Failed => return self.give_up(),
                Outcome::Suspended(suspension) => {
                    let stand_in = StandIn::in_plan(&self.state()?);
                    let Some(lasting) = run.limits.wait_out_with(stand_in, suspension)? else { continue };
                    self.record(PlanEvent::Suspended)?;
                    let is_budget = matches!(lasting, Suspension::Withheld { .. });
                    return Ok(if is_budget { Repaired::OverBudget } else { Repaired::Stopped });
                }
            }
        }
    }

    fn job(&self, plan: &RepairPlan, head: &Commit) -> Result<Job, Error> {
        let (run, record) = (self.run, self.state()?);
        let mut scheduled = plan.scheduled.clone();
        run.limits.apply_fallback(&mut scheduled)?;
        Ok(Job {
            reviewer: reviewer::choose(run, &scheduled)?,
            excused: run.excused.get(&run.recorder)?,
            plan: scheduled,
            branch: Branch::for_work("plan", &format!("{}-{}", record.id, run.recorder.run.id)),
            record,
            target: run.target(),
            start: head.clone(),
            conflicts: false,
            known_failures: Vec::new(),
            old_failures: Vec::new(),
            outputs: run.landed().outputs.clone(),
            commit_docs: run.commit_docs,
            ci_failure: Some(plan.failure.clone()),
            ci_scripts: ci_scripts::at(&run.machine.repo, head)?,
            settings: run.project.settings.clone(),
            templates: run.templates.clone(),
        })
    }

    fn land(&self) -> Result<Repaired, Error> {
        let (record, repo) = (self.state()?, &self.run.machine.repo);
        let (Some(place), Some(base), Some(head)) = (&record.place, &record.base, &record.head) else {
            unreachable!("a finished plan has been started");
        };
        let tree = repo.pool().lease(&place.branch, head)?;
        let offer = Offer { tree: &tree, base, head, message: "Merge a repair of CI" };
        let queue = Queue { repo, target: &self.run.target() };
        let Landing::Landed { commit, held } = queue.land(&offer, |_, merged| Ok::<_, Error>(merged))? else {
            return Ok(Repaired::No(format!("the repair on `{}` conflicts with newer commits", place.branch)));
        };
        self.record_landing(&record, commit)?;
        self.release(&record)?;
        let notes = record.tasks.iter().flat_map(|task| &task.notes).map(|note| format!(": {note}"));
        Ok(match held {
            Some(held) => Repaired::No(held.to_string()),
            None if base == head => {
                Repaired::No(brief(&format!("the agent changed nothing{}", String::from_iter(notes))))
            }
            None => Repaired::Landed,
        })
    }

    fn record_landing(&self, record: &PlanRecord, commit: Commit) -> Result<(), Error> {
        let recorder = &self.run.recorder;
        for (index, phase) in recorder.stored()?.phases.iter().enumerate() {
            if phase.verified.is_some() && !phase.repaired_since && record.base != record.head {
                recorder.record_phase(PhaseIndex(index), PhaseEvent::Repaired)?;
            }
        }
        self.record(PlanEvent::Landed { commit })
    }

    fn give_up(&self) -> Result<Repaired, Error> {
        let record = self.state()?;
        let asked = record.question.as_ref().map(|question| &question.text);
        let why = brief(asked.or(record.failure.as_ref().map(|failure| &failure.reason)).map_or("", String::as_str));
        let kept = record.place.map(|place| format!("; what was tried is on `{}`", place.branch));
        Ok(Repaired::No(why + &kept.unwrap_or_default()))
    }

    fn release(&self, record: &PlanRecord) -> Result<(), Error> {
        let pool = self.run.machine.repo.pool();
        let tree = record.place.as_ref().and_then(|place| pool.find(&place.branch));
        Ok(tree.map_or(Ok(()), |tree| pool.release(&tree))?)
    }

    fn state(&self) -> Result<PlanRecord, Error> {
        Ok(self.run.recorder.stored()?.run.repairs.swap_remove(self.index))
    }
}

fn brief(said: &str) -> String {
    text::one_line(said, 600)
}
