//! Giving one task's findings to its agent, and committing what that changes. The gates run after the whole round.

use std::ops::ControlFlow::Break;

use super::prompt::{self, FixValues};
use crate::agent::{AgentCall, Caller, Grant};
use crate::error::Error;
use crate::event::{AgentReport, Assessment, Claim, Finding, FindingStatus, Purpose, ReviewEvent, Work};
use crate::execute::job::Outcome;
use crate::execute::log::{Flow, STOPPED};
use crate::execute::proof::{self, UnaskedFiles};
use crate::execute::work::{TaskWork, author_of, out_of_scope};
use crate::execute::{gates, message};
use crate::scope::ChangeSet;
use crate::spawn::Role;
use crate::text;
use crate::workspace::Committed;

pub(in crate::execute) struct Fixer<'s, 'a> {
    pub work: TaskWork<'s, 'a>,
    pub caller: &'s mut Caller,
}

impl Fixer<'_, '_> {
    pub(in crate::execute) fn start(self) -> Flow {
        let harness = &self.work.log.job.assignment(self.work.task).harness;
        let grant = match Grant::ask(self.work.log, harness) {
            Ok(grant) => grant,
            Err(withheld) => return Ok(Break(Outcome::Suspended(withheld))),
        };
        let end = self.caller.start(self.call()?, grant, self.work.area, self.work.log)?;
        self.work.log.follow(end)
    }

    fn is_due(&self, finding: &Finding) -> bool {
        let review = &self.work.log.state().review;
        let task = finding.task.unwrap_or(self.work.log.last_work_task());
        finding.stands() && review.to_fix.first() == Some(&task)
    }

    fn call(&self) -> Result<AgentCall, Error> {
        let TaskWork { task, log, area } = &self.work;
        let (job, plan, record) = (log.job, log.plan(), log.state());
        let (assignment, (files_to_read, reading)) = (job.assignment(task), prompt::reading(job, area)?);
        let values = FixValues {
            plan: &plan.id,
            plan_path: &plan.path,
            reading: &reading,
            number: task.number,
            task: task.request().to_owned(),
            findings: prompt::findings(record, |finding| self.is_due(finding)),
            gates: gates::passed(log).into_iter().map(|check| check.command.as_str()).collect(),
            notes: record.notes_through(log.last_work_task()),
            answer: record.review.answer.as_deref(),
            rejection: record.review.rejection.as_deref(),
        };
        let (agent, label) = (&assignment.agent, format!("{}-{}-fix", plan.id, task.number));
        let (harness, prompt) = (assignment.harness.clone(), job.templates.render("fix", &values)?);
        let mut call = AgentCall::new(Purpose::Fix, &label, &agent.name, harness, prompt, &job.settings)
            .in_phase(&record.phase)
            .with_env("PLANWAVE_PLAN", &plan.id)
            .with_env("PLANWAVE_TASK", task.number)
            .with_env("PLANWAVE_ATTEMPT", record.agents_of(task.number).count() + 1);
        let request = &mut call.request;
        request.role = Some(Role { name: agent.name.clone(), text: agent.role.clone() });
        (request.model, request.effort, request.backend) =
            (assignment.model.clone(), assignment.effort, job.settings.backend);
        (request.tools, request.files_to_read) = (assignment.tools(), files_to_read);
        let changed = record.changes().map(|change| change.path.clone());
        request.files_to_write = Vec::from_iter(std::collections::BTreeSet::from_iter(changed));
        (call.task, call.foreign) = (Some(task.number), author_of(task, record).foreign_files(area)?);
        Ok(call)
    }

    pub(in crate::execute) fn judge(mut self) -> Flow {
        let open = self.work.log.state().open_agent();
        let report = open.and_then(|run| run.report.clone()).expect("the step is about a call that has reported");
        if let Some(trouble) = report.trouble.as_ref().filter(|trouble| trouble.transient) {
            let end = self.caller.back_off(trouble, self.work.area.stop, self.work.log)?;
            return self.work.log.follow(end);
        }
        self.work.area.prepare()?;
        let mut changes = self.work.gather()?;
        if let Some(reason) = out_of_scope(changes.violations()) {
            return self.reject(&changes, reason);
        }
        let (mut findings, objected) = self.with_objection(&report, changes.kept().is_empty());
        let task = self.work.task.number;
        if changes.kept().is_empty() {
            return match report.trouble {
                Some(trouble) => self.reject(&changes, trouble.what),
                None => {
                    self.work.log.review(ReviewEvent::Fixed { task, work: None, flags: Vec::new(), findings, objected })
                }
            };
        }

        let checks = [gates::passed(self.work.log), gates::in_question(self.work.log)].concat();
        let suspects = UnaskedFiles::among(&changes, self.work.area).all();
        self.work.drop_outputs(&mut changes, &checks, &suspects)?;
        let Assessment { flags, disputes, .. } = proof::assess_fix(self.work.examine(&changes), &checks)?;
        findings.extend(disputes);
        if self.work.area.stop.is_raised() {
            return STOPPED;
        }

        let (plan, settings) = (self.work.log.plan(), &self.work.log.job.settings);
        let problems: Vec<_> = findings.iter().filter(|it| self.is_due(it)).map(|it| it.problem.as_str()).collect();
        let message = message::for_fix(plan, self.work.task, &problems);
        let approved = changes.approve().expect("violations were rejected above");
        let head = match self.work.area.commit(&approved, &message, settings.check_timeout)? {
            Committed::Made(head) => head,
            Committed::Stopped => return STOPPED,
            Committed::Rejected(said) => {
                return self
                    .reject(approved.changes(), format!("a commit hook rejected the fix\n{}", text::printable(&said)));
            }
        };
        let work = Work { is_fix: true, ..self.work.area.conclude(approved, head, plan.id.as_str())? };
        self.caller.note_progress();
        self.work.log.take_warnings(self.work.area)?;
        self.work.log.review(ReviewEvent::Fixed { task, work: Some(work), flags, findings, objected })
    }

    /// The findings with what the fixer has to say against them, and whether it says anything.
    fn with_objection(&self, report: &AgentReport, is_idle: bool) -> (Vec<Finding>, bool) {
        let mut findings = self.work.log.state().review.findings.clone();
        let objects =
            report.claim == Claim::GateWrong || ((is_idle || report.claim != Claim::Done) && !report.notes.is_empty());
        let mut is_news = false;
        for finding in findings.iter_mut().filter(|finding| objects && self.is_due(finding)) {
            is_news |= finding.objection.replace(report.notes.clone()).as_ref() != Some(&report.notes);
            if is_news && finding.command().is_some() && finding.status == FindingStatus::Open {
                finding.status = FindingStatus::Disputed;
            }
        }
        (findings, is_news)
    }

    /// The next fix starts from the committed work, and a copy of this one is kept.
    fn reject(&mut self, changes: &ChangeSet, reason: String) -> Flow {
        let TaskWork { task, log, area } = &mut self.work;
        let (snapshot, files) = (area.snapshot(changes).ok(), changes.paths());
        if let Some(run) = log.state().open_agent().filter(|_| !files.is_empty()) {
            area.set_aside(&run.handle, changes.base(), &files)?;
        }
        log.review(ReviewEvent::FixRejected { task: task.number, reason, snapshot })
    }
}
