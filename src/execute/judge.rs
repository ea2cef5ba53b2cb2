//! Gathering the facts about an attempt, and acting on the verdict.

use super::decide::{Decision, Facts, decide};
use super::gates::{self, Judged};
use super::log::{Flow, STOPPED};
use super::proof::{self, Substance};
use super::work::{Acceptance, TaskWork, out_of_scope};
use crate::agent::Caller;
use crate::area::StrayWatch;
use crate::error::Error;
use crate::event::{AgentReport, CheckResult, CheckRun, Claim, Finding, FindingStatus, QuestionKind, Trouble};
use crate::plan::Task;
use crate::scope::ChangeSet;

pub(super) struct Judge<'s, 'a> {
    pub work: TaskWork<'s, 'a>,
    pub caller: &'s mut Caller,
    pub strays: &'s mut StrayWatch,
}

impl Judge<'_, '_> {
    pub(super) fn judge(mut self) -> Flow {
        let (task, open) = (self.work.task, self.work.log.state().open_agent());
        let report = open.and_then(|run| run.report.clone()).expect("the step is about a call that has reported");
        // The agent may have changed a lock file, or installed things that must not be committed.
        self.work.area.prepare()?;
        let mut changes = self.work.gather()?;
        if report.claim == Claim::Question {
            return self.work.ask(QuestionKind::Agent, report.notes, Vec::new(), changes.paths());
        }
        let list = &self.work.log.plan().path;
        if let Some(copy) = changes.edited_list.as_ref().filter(|_| task.names_file(list)) {
            let (list, copy) = (list.display(), copy.display());
            let text =
                format!("no agent can change the list `{list}`; take its edit over from `{copy}`, and run again");
            return self.work.ask(QuestionKind::Agent, text, Vec::new(), changes.paths());
        }
        if let Some(reason) = out_of_scope(changes.violations()) {
            return self.work.reject(&changes, reason, Vec::new());
        }

        let mut checks = self.work.run_checks(&mut changes)?;
        proof::weigh_failures(self.work.examine(&changes), &mut checks, report.claim);
        if self.work.area.stop.is_raised() {
            return self.work.area.sweep_around(&changes).and(STOPPED);
        }
        let (trouble, substance) = (report.trouble.as_ref(), proof::substance(self.work.examine(&changes))?);
        let failed = || checks.iter().filter(|check| check.stands_as(CheckResult::Failed));
        let facts = Facts {
            failed: failed().any(|check| !check.in_doubt),
            doubted: failed().any(|check| check.in_doubt),
            has_second_chance: self.work.log.state_of(task).attempts == 0
                && self.work.log.job.settings.max_attempts > 1,
            broken: checks.iter().any(|check| check.stands_as(CheckResult::CouldNotRun)),
            idle: substance != Substance::Work && task.expects_changes(),
            is_whole: trouble.is_none_or(|trouble| is_whole(task, &changes, &checks, trouble)),
            is_vouched_for: is_vouched_for(task, &checks),
            may_back_off: trouble.is_some_and(|trouble| trouble.transient),
        };
        match (decide(&report, facts), trouble) {
            (Decision::BackOff, Some(trouble)) => {
                let end = self.caller.back_off(trouble, self.work.area.stop, self.work.log)?;
                self.work.log.follow(end)
            }
            (Decision::Reject | Decision::BackOff, _) => {
                let reason = self.explain(&report, facts.idle.then_some(substance), &checks)?;
                self.work.reject(&changes, reason, gates::runs(&checks))
            }
            (Decision::Accept | Decision::Dispute, _) => self.conclude(changes, &checks, &report, substance),
        }
    }

    /// Commits the work. What is in dispute is left to the plan's reviewer, or without one goes to the user now.
    fn conclude(
        mut self,
        mut changes: ChangeSet,
        checks: &[Judged],
        report: &AgentReport,
        substance: Substance,
    ) -> Flow {
        let (task, runs, has_reviewer) = (self.work.task, gates::runs(checks), self.work.log.job.reviewer.is_some());
        // A checkpoint is asked again before any review, so its doubts cannot wait for one.
        let can_defer = has_reviewer && task.checkpoint().is_none();
        if !can_defer && runs.iter().any(CheckRun::is_open) {
            return self.ask(&changes, gate_question(report, checks), runs);
        }
        let mut assessment = proof::assess(self.work.examine(&changes), checks)?;
        if self.work.area.stop.is_raised() {
            return self.work.area.sweep_around(&changes).and(STOPPED);
        }
        if let Some(Finding { problem, gate, detail, .. }) = assessment.disputes.first().filter(|_| !can_defer) {
            return self.ask(&changes, format!("{problem}: `{}`\n{detail}", gate.as_deref().unwrap_or_default()), runs);
        }

        for check in checks.iter().filter(|check| check.is_open()) {
            let mut finding = Finding::of_check(task.number, &check.run, FindingStatus::Disputed);
            finding.problem += if check.in_doubt { ", as it did before the task" } else { "" };
            finding.objection = (report.claim == Claim::GateWrong).then(|| report.notes.clone());
            assessment.disputes.push(finding);
        }
        if substance == Substance::OnlyForm {
            assessment.evidence.clear();
            assessment.flags.push("the task changed only comments or white space".into());
        }
        if report.admits_failure {
            assessment.flags.push("its agent said that the work is not done, but its checks pass".into());
        }
        let unwritten = proof::unwritten_files(self.work.examine(&changes));
        changes.remarks.extend(unwritten);
        changes.remarks.extend(report.trouble.as_ref().map(|trouble| format!("{}, but its work passed", trouble.what)));
        let notes = Vec::from_iter((!report.notes.is_empty()).then(|| report.notes.clone()));
        self.caller.note_progress();
        let approved = changes.approve().expect("violations were rejected before the checks");
        self.work
            .accept(approved, Acceptance { checks: runs, notes, assessment, is_revision: task.checkpoint().is_some() })
    }

    fn ask(&mut self, changes: &ChangeSet, question: String, runs: Vec<CheckRun>) -> Flow {
        self.work.area.sweep_around(changes)?;
        self.work.ask(QuestionKind::Gate, question, runs, changes.paths())
    }

    /// The first line is for displays; the whole goes to the next attempt.
    fn explain(&mut self, report: &AgentReport, idle: Option<Substance>, checks: &[Judged]) -> Result<String, Error> {
        let mut reasons = Vec::from_iter(report.trouble.as_ref().map(|trouble| trouble.what.clone()));
        if let Some(idle) = idle.filter(|_| report.claim != Claim::AlreadySatisfied) {
            let what = if idle == Substance::Nothing { "nothing" } else { "only comments or white space" };
            reasons.push(format!("the agent changed {what}\nIf the task needs no change, report `already-satisfied`."));
        }
        reasons.extend(checks.iter().filter(|check| check.run.result == CheckResult::Failed).filter_map(complaint));
        if report.admits_failure {
            let way_on = "Finish the task. If only a person can help, report `question`.";
            reasons.push(format!("the agent said that the work is not done: {}\n{way_on}", report.notes));
        }
        if checks.iter().any(|check| check.in_doubt) {
            reasons.push("If it is not your task to mend what failed before, report `gate-wrong` and say so.".into());
        }
        reasons.extend(self.strays.look(self.work.area, self.work.log.state().agents.last())?);
        self.work.log.take_warnings(self.work.area)?;
        Ok(reasons.join("\n\n"))
    }
}

/// Whether the work of an agent that ended badly is whole. A gate that only builds cannot tell.
fn is_whole(task: &Task, changes: &ChangeSet, checks: &[Judged], trouble: &Trouble) -> bool {
    let changes = changes.kept();
    // A list's task may name no files.
    let wrote_all = !changes.is_empty()
        && (task.listed.boxes.is_empty() || !task.files.is_empty())
        && task.files.iter().all(|file| changes.iter().any(|change| file.matches(&change.path)));
    let has_passed = checks.iter().any(|check| check.run.result == CheckResult::Passed);
    is_vouched_for(task, checks) || (wrote_all && (!trouble.cut_short || has_passed))
}

/// A gate of a list's task may be about only one of its boxes.
fn is_vouched_for(task: &Task, checks: &[Judged]) -> bool {
    task.listed.boxes.len() <= 1
        && checks.iter().any(|check| check.run.result == CheckResult::Passed && !check.is_project_wide())
}

fn complaint(check: &Judged) -> Option<String> {
    let note = if check.in_doubt { "\nIt failed before the task too." } else { "" };
    gates::complaint(&check.run).map(|complaint| complaint + note)
}

fn gate_question(report: &AgentReport, checks: &[Judged]) -> String {
    let claim =
        (report.claim == Claim::GateWrong).then(|| format!("the agent says that a check is wrong: {}", report.notes));
    claim.into_iter().chain(checks.iter().filter_map(complaint)).collect::<Vec<_>>().join("\n")
}
