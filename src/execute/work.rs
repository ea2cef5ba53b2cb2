//! One task's work in the plan's folder: gathering it, and putting its verdict on the record.

use std::fmt::Write;
use std::path::PathBuf;

use super::gates::{self, Judged};
use super::log::{Flow, PlanLog, STOPPED};
use super::proof::{self, Examination, Trials, UnaskedFiles};
use super::{Outcome, message};
use crate::agent;
use crate::area::{Author, WorkArea};
use crate::error::Error;
use crate::event::{Assessment, CheckResult, CheckRun, PlanEvent, PlanRecord, Purpose, Question, QuestionKind};
use crate::plan::{Check, Task};
use crate::scope::{Approved, ChangeSet, Scope, Violation};
use crate::text;
use crate::workspace::{Committed, space};

/// A summary that an agent wrote is kept up to this many characters.
const SUMMARY_LENGTH: usize = 20_000;

/// How many files a rejection names before it only counts them.
const FILES_NAMED: usize = 50;

pub(super) struct TaskWork<'s, 'a> {
    pub task: &'a Task,
    pub log: &'s mut PlanLog<'a>,
    pub area: &'s mut WorkArea<'a>,
}

/// What goes on the record with accepted work.
#[derive(Default)]
pub(super) struct Acceptance {
    pub checks: Vec<CheckRun>,
    pub notes: Vec<String>,
    pub assessment: Assessment,
    /// It is a change that a checkpoint asked for, which is then asked again.
    pub is_revision: bool,
}

pub(super) fn author_of<'r>(task: &'r Task, record: &'r PlanRecord) -> Author<'r> {
    let state = &record.tasks[task.number as usize - 1];
    let by_hand = state.reply.is_some();
    let fixer = record.open_agent().filter(|run| run.purpose() == Purpose::Fix);
    Author {
        label: record.id.as_str(),
        files: &task.files,
        since: fixer.or_else(|| record.agents_of(task.number).next()).map(|run| run.started),
        last_agent: record.agents_of(task.number).next_back(),
        touched: &state.touched,
        by_hand,
        at_checkpoint_since: record.stopped.filter(|_| by_hand && task.checkpoint().is_some()),
    }
}

pub(super) fn out_of_scope(violations: &[Violation]) -> Option<String> {
    let (first, others) = violations.split_first()?;
    let mut reason = first.to_string();
    if !others.is_empty() {
        let _ = write!(reason, " (and {} more)", others.len());
    }
    for violation in others.iter().take(FILES_NAMED) {
        let _ = write!(reason, "\n{violation}");
    }
    Some(reason)
}

impl<'s, 'a> TaskWork<'s, 'a> {
    pub(super) fn new(task: u32, log: &'s mut PlanLog<'a>, area: &'s mut WorkArea<'a>) -> Self {
        Self { task: log.task(task), log, area }
    }

    pub(super) fn gather(&mut self) -> Result<ChangeSet, Error> {
        self.take_summary()?;
        let (job, record) = (self.log.job, self.log.state());
        let created = record.created_files();
        let scope =
            Scope::for_task(self.log.plan(), job.settings.scope, &job.assignment(self.task).write_scope, &created)
                .closing_ci(job.ci_failure.is_some().then_some(&job.ci_scripts));
        let changes = self.area.changes(&self.log.head(), &author_of(self.task, record), &scope)?;
        self.log.take_warnings(self.area).map(|()| changes)
    }

    pub(super) fn examine<'e>(&'e self, changes: &'e ChangeSet) -> Examination<'e, 'a> {
        Examination { trials: self.trials(), task: self.task, changes }
    }

    fn trials(&self) -> Trials<'_, 'a> {
        Trials { job: self.log.job, record: self.log.state(), area: self.area }
    }

    /// Runs the task's checks, and takes what they write out of `changes`.
    pub(super) fn run_checks(&mut self, changes: &mut ChangeSet) -> Result<Vec<Judged<'a>>, Error> {
        let checks: Vec<_> = match self.task.checkpoint() {
            None => self.task.checks.iter().collect(),
            // A fix that a person asked for may contradict the plan's checks, but must not break the build.
            Some(_) => gates::passed(self.log).into_iter().filter(|check| check.is_project_wide()).collect(),
        };
        let unasked = UnaskedFiles::among(changes, self.area);
        let judged = gates::run_all(checks.clone(), self.task.number, &self.task.files, self.log, self.area)?;
        let suspects = unasked.written_again(self.area);
        self.drop_outputs(changes, &checks, &suspects).map(|()| judged)
    }

    pub(super) fn drop_outputs(
        &mut self,
        changes: &mut ChangeSet,
        checks: &[&Check],
        suspects: &[PathBuf],
    ) -> Result<(), Error> {
        if suspects.is_empty() {
            return Ok(());
        }
        proof::drop_outputs(self.trials(), changes, checks, suspects)?;
        self.area.undo_left_out(changes)
    }

    /// A summary marks a plan as finished, so one that an agent wrote cannot stay.
    fn take_summary(&mut self) -> Result<(), Error> {
        let since = self.log.state().agents.first().map(|run| run.started);
        let summary = since.and_then(|since| self.area.take_file(&self.log.plan().summary_path(), since));
        let offer = summary.map(|text| PlanEvent::SummaryOffered { text: text.chars().take(SUMMARY_LENGTH).collect() });
        offer.map_or(Ok(()), |offer| self.log.emit(offer))
    }

    /// Commits the work and records it as the task's. Only a commit hook can still refuse it.
    pub(super) fn accept(&mut self, approved: Approved, acceptance: Acceptance) -> Flow {
        let (plan, task) = (self.log.plan(), self.task);
        let Acceptance { mut checks, notes, assessment, is_revision } = acceptance;
        let message = message::for_task(plan, task, &self.log.state_of(task).agent, approved.changes().kept());
        let judged = self.area.before_hooks(approved.changes())?;
        let head = match self.area.commit(&approved, &message, self.log.job.settings.check_timeout)? {
            Committed::Made(head) => head,
            Committed::Stopped => return STOPPED,
            Committed::Rejected(said) => {
                let reason = format!("a commit hook rejected the work\n{}", text::printable(&said));
                return self.record_rejection(approved.changes(), reason, checks, Vec::new());
            }
        };
        if let Some(judged) = judged
            && !self.area.tree.files_between(&judged, &head)?.is_empty()
        {
            let complaint = self.recheck(&mut checks)?;
            if self.area.stop.is_raised() {
                return STOPPED;
            }
            if let Some(complaint) = complaint {
                self.area.uncommit(approved.changes())?;
                let reason = format!("a commit hook changed the work, and then {complaint}");
                return self.record_rejection(approved.changes(), reason, checks, Vec::new());
            }
        }
        let work = self.area.conclude(approved, head, plan.id.as_str())?;
        self.log.take_warnings(self.area)?;
        self.log.go_on(PlanEvent::Accepted {
            task: task.number,
            work,
            checks,
            notes,
            finished: !is_revision,
            assessment,
        })
    }

    /// Runs again the checks that passed, and says which no longer does.
    fn recheck(&mut self, runs: &mut [CheckRun]) -> Result<Option<String>, Error> {
        let has_passed =
            |check: &&Check| runs.iter().any(|run| run.command == check.command && run.result == CheckResult::Passed);
        let checks: Vec<_> = self.task.checks.iter().filter(has_passed).collect();
        let judged = gates::run_all(checks, self.task.number, &self.task.files, self.log, self.area)?;
        self.area.discard_leftovers()?;
        let Some(Judged { run: failed, .. }) = judged.into_iter().find(Judged::is_open) else { return Ok(None) };
        runs.iter_mut().filter(|run| run.command == failed.command).for_each(|run| run.clone_from(&failed));
        Ok(gates::complaint(&failed))
    }

    /// Takes the work as it is, on the user's word.
    pub(super) fn overrule(&mut self, reason: &str) -> Flow {
        let approved = self.gather()?.overrule(Some(format!("the user accepted this task as it was: {reason}")));
        let (mut checks, mut assessment) = (self.log.state_of(self.task).checks.clone(), Assessment::default());
        for check in checks.iter_mut().filter(|check| check.is_open()) {
            check.waived = Some(format!("accepted by the user: {reason}"));
            assessment.excused.push(check.clone());
        }
        self.accept(approved, Acceptance { checks, assessment, ..Acceptance::default() })
    }

    pub(super) fn reject(&mut self, changes: &ChangeSet, reason: String, checks: Vec<CheckRun>) -> Flow {
        self.area.sweep_around(changes)?;
        self.record_rejection(changes, reason, checks, self.area.undoable_violations(changes))
    }

    pub(super) fn ask(
        &mut self,
        kind: QuestionKind,
        text: String,
        checks: Vec<CheckRun>,
        touched: Vec<PathBuf>,
    ) -> Flow {
        let options =
            self.task.checkpoint().filter(|_| kind == QuestionKind::Decision).map(|stop| stop.options.clone());
        let question = Question { task: self.task.number, kind, text, options: options.unwrap_or_default() };
        self.log.stop_with(PlanEvent::Asked { question, checks, touched }, Outcome::Waiting)
    }

    fn record_rejection(
        &mut self,
        changes: &ChangeSet,
        reason: String,
        checks: Vec<CheckRun>,
        forbidden: Vec<PathBuf>,
    ) -> Flow {
        // A full disk is not the agent's failure.
        if let Err(full) = space::require(&self.area.machine.repo, &reason) {
            self.log.emit(PlanEvent::Abandoned { reason: "the disk is full".into() })?;
            return Err(full.into());
        }
        // Whoever reads what an agent did also wants to know why that was not enough.
        let open = self.log.state().open_agent();
        if let Some(launch) = open.and_then(|run| agent::reopen(&self.area.machine.launches, run)) {
            launch.annotate(&format!("planwave rejected this attempt: {reason}"));
        }
        // It is only for show, so a file that git cannot take is no reason to stop.
        let snapshot = self.area.snapshot(changes).ok();
        let (task, touched) = (self.task.number, changes.paths());
        self.log.go_on(PlanEvent::Rejected { task, reason, checks, touched, forbidden, snapshot })
    }
}
