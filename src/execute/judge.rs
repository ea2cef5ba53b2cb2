//! The verdict on an attempt. Evidence decides, not what the agent or its exit status says.

use std::fmt::Write;
use std::ops::ControlFlow::Break;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Outcome;
use super::attempt::MAX_SETBACKS;
use super::evidence::Evidence;
use super::executor::{PlanExecutor, Step};
use super::gates::Judged;
use crate::agent;
use crate::error::Error;
use crate::event::{AgentReport, ChangeKind, CheckResult, CheckRun, Claim, PlanEvent, Question, QuestionKind, Trouble};
use crate::plan::Task;

/// How many files a rejection names before it only counts them.
const FILES_NAMED: usize = 50;

impl<'a> PlanExecutor<'a> {
    pub(super) fn judge(&mut self, task: &'a Task, report: &AgentReport) -> Step {
        // The agent may have changed a lock file, or installed things that must not be committed.
        self.provide()?;
        let mut evidence = self.gather(task)?;
        if report.claim == Claim::Question {
            return self.ask(task, QuestionKind::Agent, report.notes.clone(), Vec::new(), evidence.touched());
        }
        if !evidence.review.violations.is_empty() {
            return self.reject(task, &evidence, out_of_scope(&evidence), Vec::new());
        }

        let mut checks = self.run_checks(task)?;
        if report.claim == Claim::GateWrong {
            self.waive_what_failed_before(task, &mut checks)?;
        }
        if self.area.stop.is_raised() {
            self.sweep_after_checks(&evidence)?;
            return Ok(Break(Outcome::Stopped));
        }
        let failed = checks.iter().any(|check| check.stands_as(CheckResult::Failed));
        let broken = checks.iter().any(|check| check.stands_as(CheckResult::CouldNotRun));
        let disputed = report.claim == Claim::GateWrong && (failed || broken);
        let idle = evidence.review.keep.is_empty() && !task.files.is_empty() && report.claim != Claim::AlreadySatisfied;
        let doubt = report.trouble.as_ref().filter(|trouble| !is_vouched_for(task, &evidence, &checks, trouble));
        let runs: Vec<CheckRun> = checks.into_iter().map(|check| check.run).collect();

        if !disputed && (failed || idle || doubt.is_some()) {
            if let Some(trouble) = report.trouble.as_ref().filter(|t| t.transient && self.setbacks < MAX_SETBACKS) {
                return self.set_back(trouble.what.clone(), Duration::from_secs(2 * 4_u64.pow(self.setbacks)));
            }
            let reason = self.explain(report, idle, &runs)?;
            return self.reject(task, &evidence, reason, runs);
        }
        if disputed || broken {
            self.sweep_after_checks(&evidence)?;
            return self.ask(task, QuestionKind::Gate, gate_question(report, &runs), runs, evidence.touched());
        }
        let oddity = report.trouble.as_ref().map(|trouble| format!("{}, but its work passed", trouble.what));
        evidence.remarks.extend(oddity);
        let notes = Vec::from_iter((!report.notes.is_empty()).then(|| report.notes.clone()));
        self.accept(task, evidence, runs, notes, task.checkpoint().is_none())
    }

    /// Takes the work as it is, on the user's word.
    pub(super) fn overrule(&mut self, task: &Task, reason: &str) -> Step {
        let mut evidence = self.gather(task)?;
        let mut checks = self.state_of(task).checks.clone();
        for check in
            checks.iter_mut().filter(|check| matches!(check.result, CheckResult::Failed | CheckResult::CouldNotRun))
        {
            check.waived.get_or_insert_with(|| format!("accepted by the user: {reason}"));
        }
        evidence.remarks.push(format!("the user accepted this task as it was: {reason}"));
        evidence.remarks.extend(evidence.review.violations.iter().map(ToString::to_string));
        self.accept(task, evidence, checks, Vec::new(), true)
    }

    pub(super) fn ask(
        &mut self,
        task: &Task,
        kind: QuestionKind,
        text: String,
        checks: Vec<CheckRun>,
        touched: Vec<PathBuf>,
    ) -> Step {
        let options = task.checkpoint().filter(|_| kind == QuestionKind::Decision).map(|stop| stop.options.clone());
        let question = Question { task: task.number, kind, text, options: options.unwrap_or_default() };
        self.stop_with(PlanEvent::Asked { question, checks, touched }, Outcome::Waiting)
    }

    fn reject(&mut self, task: &Task, evidence: &Evidence, reason: String, checks: Vec<CheckRun>) -> Step {
        self.sweep_after_checks(evidence)?;
        let review = &evidence.review;
        // In the user's checkout, bringing back a deleted file is all that can be done safely.
        let may_undo = |path: &&PathBuf| {
            !self.area.tree.is_checkout()
                || review.keep.iter().any(|c| c.path == **path && c.kind == ChangeKind::Deleted)
        };
        let forbidden = review.violations.iter().map(|violation| &violation.path).filter(may_undo).cloned().collect();
        let touched = evidence.touched();
        self.log_rejection(&reason);
        self.emit(PlanEvent::Rejected { task: task.number, reason, checks, touched, forbidden })
    }

    /// Whoever reads what an agent did also wants to know why that was not enough.
    pub(super) fn log_rejection(&self, reason: &str) {
        if let Some(launch) = self.record.open_agent().and_then(|run| agent::reopen(&self.area.machine.launches, run)) {
            launch.annotate(&format!("planwave rejected this attempt: {reason}"));
        }
    }

    /// What the checks wrote would pass for the next attempt's work.
    fn sweep_after_checks(&self, evidence: &Evidence) -> Result<(), Error> {
        let is_work = |path: &Path| evidence.to_commit.iter().any(|file| file == path);
        Ok(self.area.tree.discard_leftovers(&|path| self.area.is_managed(path) || is_work(path)).map(drop)?)
    }

    /// The first line is for displays; the whole goes to the next attempt.
    fn explain(&mut self, report: &AgentReport, idle: bool, checks: &[CheckRun]) -> Result<String, Error> {
        let mut reasons = Vec::from_iter(report.trouble.as_ref().map(|trouble| trouble.what.clone()));
        if idle {
            reasons.push("the agent changed nothing\nIf the task needs no change, report `already-satisfied`.".into());
        }
        let failed = checks.iter().filter(|check| check.result == CheckResult::Failed && check.waived.is_none());
        reasons.extend(failed.map(|check| format!("check `{}` failed: {}", check.command, check.detail)));
        reasons.extend(self.report_strays()?);
        Ok(reasons.join("\n\n"))
    }
}

/// Whether the work of an agent that ended badly is whole. A gate that only builds cannot tell.
fn is_vouched_for(task: &Task, evidence: &Evidence, checks: &[Judged], trouble: &Trouble) -> bool {
    let mut passed = checks.iter().filter(|check| check.run.result == CheckResult::Passed);
    let changes = &evidence.review.keep;
    let wrote_all =
        !changes.is_empty() && task.files.iter().all(|file| changes.iter().any(|change| file.matches(&change.path)));
    passed.clone().any(|check| !check.is_project_wide())
        || (wrote_all && (!trouble.cut_short || passed.next().is_some()))
}

fn out_of_scope(evidence: &Evidence) -> String {
    let violations = &evidence.review.violations;
    let mut reason = violations[0].to_string();
    if violations.len() > 1 {
        let _ = write!(reason, " (and {} more)", violations.len() - 1);
    }
    for violation in violations.iter().skip(1).take(FILES_NAMED) {
        let _ = write!(reason, "\n{violation}");
    }
    reason
}

fn gate_question(report: &AgentReport, checks: &[CheckRun]) -> String {
    let mut parts = Vec::new();
    for check in checks.iter().filter(|check| check.waived.is_none()) {
        match check.result {
            CheckResult::Failed => parts.push(format!("check `{}` failed: {}", check.command, check.detail)),
            CheckResult::CouldNotRun => {
                parts.push(format!("check `{}` could not run: {}", check.command, check.detail))
            }
            CheckResult::Passed | CheckResult::NotChecked => {}
        }
    }
    if report.claim == Claim::GateWrong {
        parts.insert(0, format!("the agent says that a check is wrong: {}", report.notes));
    }
    parts.join("\n")
}
