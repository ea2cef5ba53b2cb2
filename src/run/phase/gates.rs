//! Running a phase's gates again on its merged result, which is what the user gets.

use std::collections::HashSet;

use super::merged::MergedWork;
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{CheckResult, CheckRun, Commit, FaultyFile, PhaseEvent, PlanRecord, Work};
use crate::plan::Check;
use crate::run::live::RunContext;
use crate::schedule::{PhaseIndex, ScheduledPlan};
use crate::tracking::{Gap, Report};
use crate::verify::run_check;

/// How many of the files of a plan that broke a gate are named.
const MOST_FILES: usize = 10;

#[derive(Default)]
pub(super) struct Reruns {
    pub broken: Vec<(CheckRun, Gap)>,
    /// Gates that a later step has outdated, as it may on purpose.
    pub notes: Vec<String>,
}

pub(super) struct MergedGates<'a> {
    run: &'a RunContext,
    index: PhaseIndex,
    /// In the order in which they landed.
    plans: Vec<Landed<'a>>,
}

struct Landed<'a> {
    scheduled: &'a ScheduledPlan,
    record: PlanRecord,
}

struct Gate<'a> {
    check: &'a Check,
    /// `None` if it is not known to have passed.
    passed_at: Option<&'a Commit>,
    /// What its own plan did afterwards.
    later_work: Vec<&'a Work>,
}

impl<'a> MergedGates<'a> {
    pub(super) fn of(run: &'a RunContext, index: PhaseIndex) -> Result<Self, Error> {
        let mut plans = Vec::new();
        for plan in run.schedule.plans_of(index).filter(|&plan| !run.schedule[plan].standing.is_superseded()) {
            plans.push(Landed { scheduled: &run.schedule[plan], record: run.recorder.plan_record(plan)? });
        }
        plans.sort_by_key(|plan| plan.record.finished);
        Ok(Self { run, index, plans })
    }

    /// Each command runs at most once, and those in `already_run` not at all.
    pub(super) fn rerun(
        &self,
        area: &WorkArea,
        tip: &Commit,
        already_run: &[&str],
        earlier: Option<&Report>,
    ) -> Result<Reruns, Error> {
        let (mut reruns, mut seen) = (Reruns::default(), already_run.iter().copied().collect::<HashSet<_>>());
        for plan in self.plans.iter().rev() {
            for gate in plan.gates().iter().rev() {
                let command = &gate.check.command;
                // A fresh clone has no records, but a gate that was found to be a gap stays one.
                let is_known_gap = earlier.is_some_and(|report| report.has_gap_for(command));
                if !(is_known_gap || gate.passed_at.is_some())
                    || !seen.insert(command.as_str())
                    || !is_known_gap && !self.may_have_changed(gate, tip)?
                {
                    continue;
                }
                self.run.recorder.record_phase(self.index, PhaseEvent::Checking { command: command.clone() })?;
                let result = self.run_in(area, gate.check);
                if self.run.halt.stop.is_raised() {
                    return Ok(reruns);
                }
                if result.is_open() {
                    self.explain(plan, gate, result, is_known_gap, &mut reruns)?;
                }
            }
        }
        Ok(reruns)
    }

    fn run_in(&self, area: &WorkArea, check: &Check) -> CheckRun {
        run_check(check, &area.site(self.run.project.settings.check_timeout))
    }

    /// Whether the merged tree differs from the one that passed, in anything that the gate can read.
    fn may_have_changed(&self, gate: &Gate, tip: &Commit) -> Result<bool, Error> {
        let others =
            self.plans.iter().flat_map(|plan| plan.record.works()).filter(|work| Some(&work.head) != gate.passed_at);
        if !gate.check.may_read(others.flat_map(|work| &work.changes).map(|change| change.path.as_path())) {
            return Ok(false);
        }
        match gate.passed_at {
            Some(commit) if self.run.machine.repo.has_commit(commit)? => {
                Ok(self.run.machine.repo.code_differs(commit, tip)?)
            }
            _ => Ok(true),
        }
    }

    /// Finds the landing after which the gate fails. It is a gap unless that work was built on the gate's plan.
    fn explain(
        &self,
        plan: &Landed,
        gate: &Gate,
        result: CheckRun,
        is_known_gap: bool,
        reruns: &mut Reruns,
    ) -> Result<(), Error> {
        let (check, command, id) = (gate.check, &gate.check.command, &plan.record.id);
        let mut breaker = None;
        if !is_known_gap
            && self.fails_at(check, gate.passed_at)? == Some(false)
            && !self.is_outdated_by_its_plan(gate)?
        {
            for other in self.plans.iter().skip_while(|other| other.record.id != *id) {
                if self.fails_at(check, other.record.landed.as_ref())? == Some(true) {
                    breaker = Some(other);
                    break;
                }
            }
        }
        let beside: Vec<_> = match breaker {
            // Its own merge broke it, with whatever had landed since it began.
            Some(other) if other.record.id == *id => {
                let earlier = self.plans.iter().take_while(|other| other.record.id != *id);
                earlier.filter(|other| other.record.finished > plan.record.started).collect()
            }
            Some(other) if !self.builds_on(other, plan) => vec![other],
            _ if is_known_gap => Vec::new(),
            _ => {
                let cause = breaker.map_or("later work".into(), |other| format!("plan {}", other.record.id));
                reruns.notes.push(format!(
                    "`{command}`, a gate of plan {id}, no longer passes after {cause}, which may be meant"
                ));
                return Ok(());
            }
        };
        let with: String = beside.iter().map(|other| format!(", with plan {} beside it", other.record.id)).collect();
        let files = beside.into_iter().chain([plan]).flat_map(|plan| {
            let issue = format!("plan {} changed it", plan.record.id);
            let paths = plan.record.changes().take(MOST_FILES);
            paths.map(move |change| FaultyFile { path: change.path.display().to_string(), issue: issue.clone() })
        });
        let reason = format!("`{command}` passed in plan {id}, but fails on the merged result{with}");
        reruns.broken.push((result, Gap::of_command(command, reason, files.collect())));
        Ok(())
    }

    /// As opposed to other plans' work, which may have been merged in between its tasks.
    fn is_outdated_by_its_plan(&self, gate: &Gate) -> Result<bool, Error> {
        for work in gate.later_work.iter().filter(|work| work.head != work.base) {
            if self.fails_at(gate.check, Some(&work.head))? == Some(true) {
                return Ok(self.fails_at(gate.check, Some(&work.base))? != Some(true));
            }
        }
        Ok(false)
    }

    /// `None` if the commit is not known.
    fn fails_at(&self, check: &Check, commit: Option<&Commit>) -> Result<Option<bool>, Error> {
        let Some(commit) = commit else { return Ok(None) };
        if !self.run.machine.repo.has_commit(commit)? {
            return Ok(None);
        }
        let label = format!("before-{}", self.run.schedule[self.index].phase.number);
        let result = self.run.machine.inspect(&label, commit, &self.run.halt.stop, |area| {
            MergedWork { run: self.run, index: self.index }.supply(area).map(|()| self.run_in(area, check))
        })?;
        Ok(Some(result.result != CheckResult::Passed))
    }

    /// Whether `later` was meant to follow `plan`, and saw its work.
    fn builds_on(&self, later: &Landed, plan: &Landed) -> bool {
        let follows = later.scheduled.wave > plan.scheduled.wave
            || later.scheduled.plan.gap_closure && !plan.scheduled.plan.gap_closure
            || plan.record.finished.is_some_and(|finished| finished < self.run.recorder.run.started);
        follows && later.record.started >= plan.record.finished
    }
}

impl Landed<'_> {
    /// Those of its tasks, then its own, as far as they can be run twice.
    fn gates(&self) -> Vec<Gate<'_>> {
        let has_passed = |runs: &[CheckRun], check: &Check| {
            runs.iter()
                .any(|run| run.command == check.command && run.result == CheckResult::Passed && run.waived.is_none())
        };
        let (plan, record) = (&self.scheduled.plan, &self.record);
        let (fixes, works): (Vec<_>, Vec<_>) = record.works().partition(|work| work.is_fix);
        let mut gates = Vec::new();
        for (place, (task, recorded)) in plan.tasks.iter().zip(&record.tasks).enumerate() {
            let later = record.tasks[place + 1..].iter().flat_map(|later| &later.work).filter(|work| !work.is_fix);
            let later_work: Vec<_> = later.chain(fixes.iter().copied()).collect();
            gates.extend(task.checks.iter().map(|check| Gate {
                check,
                passed_at: recorded.work.first().map(|work| &work.head).filter(|_| has_passed(&recorded.checks, check)),
                later_work: later_work.clone(),
            }));
        }
        let end = if fixes.is_empty() { works.last().map(|&work| &work.head) } else { record.head.as_ref() };
        gates.extend(plan.verification.iter().map(|check| Gate {
            check,
            passed_at: end.filter(|_| has_passed(&record.review.checks, check)),
            later_work: Vec::new(),
        }));
        gates.retain(|gate| gate.check.is_repeatable());
        gates
    }
}
