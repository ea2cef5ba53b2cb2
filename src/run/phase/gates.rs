//! Running a phase's gates again on its merged result, which is what the user gets.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{CheckResult, CheckRun, Commit, FaultyFile, PhaseEvent, PlanRecord};
use crate::plan::Check;
use crate::project::PLANNING;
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
            let tasks = plan.scheduled.plan.tasks.iter().rev();
            for (task, check) in tasks.flat_map(|task| task.checks.iter().map(move |check| (task.number, check))) {
                // A fresh clone has no records, but a gate that was found to be a gap stays one.
                let is_known_gap = earlier.is_some_and(|report| report.has_gap_for(&check.command));
                if check.gate.as_ref().is_none_or(|gate| gate.side_effects)
                    || !(is_known_gap || plan.has_passed(task, check))
                    || !seen.insert(check.command.as_str())
                    || !is_known_gap && !self.may_have_changed(plan, task, check, tip)?
                {
                    continue;
                }
                self.run.recorder.record_phase(self.index, PhaseEvent::Checking { command: check.command.clone() })?;
                let result = self.run_in(area, check);
                if matches!(result.result, CheckResult::Failed | CheckResult::CouldNotRun) {
                    self.explain(plan, check, result, is_known_gap, &mut reruns)?;
                }
            }
        }
        Ok(reruns)
    }

    fn run_in(&self, area: &WorkArea, check: &Check) -> CheckRun {
        run_check(check, &area.site(self.run.project.settings.check_timeout))
    }

    /// Whether the merged tree differs from the one that passed, in anything that the gate can read.
    fn may_have_changed(&self, plan: &Landed, task: u32, check: &Check, tip: &Commit) -> Result<bool, Error> {
        let tasks = self.plans.iter().flat_map(|other| other.record.tasks.iter().map(move |each| (other, each)));
        let others = tasks.filter(|(other, each)| (&other.record.id, each.number) != (&plan.record.id, task));
        let mut changed =
            others.flat_map(|(_, each)| &each.work).flat_map(|work| &work.changes).map(|change| &change.path);
        if reads_only_named_files(&check.command) && !changed.any(|path| names(&check.command, path)) {
            return Ok(false);
        }
        let repo = &self.run.machine.repo;
        let work = plan.record.tasks.iter().find(|each| each.number == task).and_then(|each| each.work.last());
        match work {
            Some(work) if repo.has_commit(&work.head)? => code_differs(self.run, &work.head, tip),
            _ => Ok(true),
        }
    }

    /// Finds the landing after which the gate fails. It is a gap unless that work was built on the gate's plan.
    fn explain(
        &self,
        plan: &Landed,
        check: &Check,
        result: CheckRun,
        is_known_gap: bool,
        reruns: &mut Reruns,
    ) -> Result<(), Error> {
        let (command, id) = (&check.command, &plan.record.id);
        let mut breaker = None;
        if !is_known_gap && self.fails_at(check, plan.record.head.as_ref())? == Some(false) {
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

    /// `None` if the commit is not known.
    fn fails_at(&self, check: &Check, commit: Option<&Commit>) -> Result<Option<bool>, Error> {
        let Some(commit) = commit else { return Ok(None) };
        if !self.run.machine.repo.has_commit(commit)? {
            return Ok(None);
        }
        let label = format!("before-{}", self.run.schedule[self.index].phase.number);
        let result =
            self.run.machine.inspect(&label, commit, &self.run.halt.stop, |area| Ok(self.run_in(area, check)))?;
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
    fn has_passed(&self, task: u32, check: &Check) -> bool {
        let mut results = self.record.tasks.iter().filter(|each| each.number == task).flat_map(|each| &each.checks);
        results.any(|run| run.command == check.command && run.result == CheckResult::Passed && run.waived.is_none())
    }
}

/// Whether two commits differ outside `.planning`.
pub(super) fn code_differs(run: &RunContext, one: &Commit, other: &Commit) -> Result<bool, Error> {
    let differing =
        if one == other { Vec::new() } else { run.machine.repo.differing(one, other, &[PathBuf::from(".")])? };
    Ok(differing.iter().any(|path| !path.starts_with(PLANNING)))
}

/// As `test -f a.txt` and `grep -q word a.txt` do.
fn reads_only_named_files(command: &str) -> bool {
    let is_plain = |step: &str| {
        let mut words = step.split_whitespace();
        let is_recursive = |word: &str| word.starts_with('-') && word.contains(['r', 'R']);
        matches!(words.next(), Some("test" | "[" | "grep")) && !words.any(is_recursive)
    };
    !command.contains(['$', '`', '*', '?', '{', '|', ';', '\n', '<']) && command.split("&&").all(is_plain)
}

/// By its name, or as a folder that holds it and ends a path in the command.
fn names(command: &str, path: &Path) -> bool {
    let mut last_parts = command.split([' ', '"', '\'']).filter_map(|word| Path::new(word).file_name());
    last_parts.any(|part| path.iter().any(|own| own == part))
        || path.file_name().is_some_and(|name| command.contains(&*name.to_string_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_looks_at_files_are_known_not_to_read_others() {
        assert!(["test -f a.txt", "grep -q x a.txt && [ -s b.txt ]"].into_iter().all(reads_only_named_files));
        assert!(
            !["grep -rq x src", "grep x *.js", "test -n \"$(ls)\"", "node a.js"]
                .into_iter()
                .any(reads_only_named_files)
        );
        assert!(
            names("test ! -e src/old", Path::new("src/old/a.js")) && !names("test -f src/a.js", Path::new("src/b.js"))
        );
    }
}
