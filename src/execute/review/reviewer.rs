//! Having an agent read a plan's work, in a copy of its folder.

use std::ops::ControlFlow::Break;
use std::path::{Path, PathBuf};

use super::answer::Answer;
use super::diff::{Parts, outside_git};
use super::prompt::{self, ReviewValues, TaskValues};
use super::proofs::run_proof;
use super::settle::{Reading, Tried, settle};
use crate::agent::{AgentCall, Caller, NoAnswer};
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{ChangeKind, Finding, PlanRecord, Purpose, QuestionKind, ReviewEvent, Work};
use crate::execute::job::{Outcome, ReviewChoice};
use crate::execute::log::{Flow, PlanLog, STOPPED};
use crate::execute::proof::{Trials, old_failures};
use crate::text;
use crate::workspace::Repo;

const AGENT: &str = "reviewer";

pub(in crate::execute) struct Reviewer<'s, 'a> {
    pub log: &'s mut PlanLog<'a>,
    pub area: &'s WorkArea<'a>,
    pub caller: &'s mut Caller,
}

/// The work that no reviewer has read, each with its task.
struct Unread<'r> {
    works: Vec<(u32, &'r Work)>,
    later_round: bool,
}

impl<'r> Unread<'r> {
    fn of(record: &'r PlanRecord) -> Self {
        let all = record.tasks.iter().flat_map(|task| task.work.iter().map(|work| (task.number, work)));
        let works: Vec<_> = all.filter(|(_, work)| !work.is_reviewed).collect();
        Self { later_round: record.review.read.is_some() && works.iter().all(|(_, work)| work.is_fix), works }
    }

    fn files(&self) -> Vec<PathBuf> {
        self.works.iter().flat_map(|(_, work)| &work.changes).map(|change| change.path.clone()).collect()
    }
}

impl Reviewer<'_, '_> {
    pub(in crate::execute) fn review(mut self) -> Flow {
        let (job, record, head) = (self.log.job, self.log.state().clone(), self.log.head());
        let unread = Unread::of(&record);
        let has_news = !unread.works.is_empty() || record.review.objected;
        let Some(choice) = job.reviewer.as_ref().filter(|_| has_news && record.was_worked_on()) else {
            return self.log.review(ReviewEvent::Read { commit: None, findings: record.review.findings.clone() });
        };

        let trials = Trials { job, record: &record, area: self.area };
        let outcome = trials.in_copy(&head, |copy| {
            let answer = match self.consult(choice, &record, &unread, copy)? {
                Ok(answer) => answer,
                Err(silence) => return Ok(Err(silence)),
            };
            let mut raised = Vec::new();
            for each in answer.findings {
                let (id, mut finding) = (each.id, each.into_finding(copy.tree.dir()));
                finding.task = Some(self.task_of(&finding));
                let run = finding.proof.as_deref().map(|proof| run_proof(proof, copy, &head, &job.settings));
                raised.push(Tried { id, run: run.transpose()?, finding });
            }
            Ok(Ok((raised, answer.wrong_gates.unwrap_or_default())))
        })?;
        match outcome {
            _ if self.area.stop.is_raised() => STOPPED,
            Ok((raised, wrong_gates)) => {
                let fixed_files = unread.later_round.then(|| unread.files());
                let reading = Reading { raised, wrong_gates: &wrong_gates, fixed_files: fixed_files.as_deref() };
                let findings = settle(record.review.findings.clone(), reading);
                self.log.review(ReviewEvent::Read { commit: Some(head), findings })
            }
            Err(NoAnswer::Suspended(suspension)) => Ok(Break(Outcome::Suspended(suspension))),
            Err(NoAnswer::Silent(why)) => {
                let text = format!("no review could be had, so nothing vouches for the work: {why}");
                self.log.ask(self.log.last_work_task(), QuestionKind::Review, text)
            }
        }
    }

    /// One call for each part of the diff.
    fn consult(
        &mut self,
        choice: &ReviewChoice,
        record: &PlanRecord,
        unread: &Unread,
        copy: &mut WorkArea,
    ) -> Result<Result<Answer, NoAnswer>, Error> {
        let (job, plan, head) = (self.log.job, self.log.plan(), self.log.head());
        let repo = &copy.machine.repo;
        // A plan that only moves a submodule to another release did not write what that brings.
        let is_inside = |file: &Path| repo.nested_repository_of(file).is_some_and(|folder| folder != file);
        let writes_inside = plan.files().iter().any(|file| is_inside(Path::new(file.as_str())));
        let patch = if writes_inside { Repo::diff_into_submodules } else { Repo::diff };
        let diff = |(task, work): &(u32, &Work)| {
            Ok((*task, patch(repo, &work.base, &work.head)? + "\n" + &outside_git(&work.outputs)))
        };
        let Parts { parts, abridged } = Parts::of(&unread.works.iter().map(diff).collect::<Result<Vec<_>, Error>>()?);
        if !abridged.is_empty() {
            self.log
                .warn_once(format!("the reviewer saw only the beginning of {}, for its size", text::list(abridged)))?;
        }
        let (files_to_read, reading) = prompt::reading(job, copy)?;
        let is_shown = |number: u32| {
            let has_finding = record.review.findings.iter().any(|it| it.task == Some(number) && it.is_followed());
            let is_checkpoint = plan.tasks[number as usize - 1].checkpoint().is_some();
            has_finding || is_checkpoint || unread.works.iter().any(|(task, _)| *task == number)
        };

        let mut answer = Answer::default();
        for (diffs, part) in parts.iter().zip(1..) {
            let tasks = plan.tasks.iter().zip(&record.tasks).filter(|(task, _)| is_shown(task.number));
            let values = ReviewValues {
                plan: &plan.id,
                objective: &plan.objective,
                reading: &reading,
                later_round: unread.later_round,
                tasks: tasks.map(|(task, state)| TaskValues::of(task, state)).collect(),
                verification: record.review.checks.iter().map(prompt::result).collect(),
                old_failures: old_failures(job, None),
                findings: prompt::findings(record, Finding::is_followed),
                answer: record.review.answer.as_deref(),
                part,
                parts: parts.len(),
                diffs,
            };
            let (label, prompt) = (format!("{}-review", plan.id), job.templates.render("review", &values)?);
            let mut call =
                AgentCall::new(Purpose::Review, &label, AGENT, choice.harness.clone(), prompt, &job.settings)
                    .in_phase(&record.phase)
                    .with_env("PLANWAVE_PLAN", &plan.id);
            (call.request.model, call.request.files_to_read) = (choice.model.clone(), files_to_read.clone());
            let given = self.caller.ask(&call, &head, copy, self.log, Answer::is_whole)?;
            let scratch = self.discard_changes(copy)?;
            match given {
                Ok(given) => answer.merge(given),
                Err(silence) => return Ok(Err(silence)),
            }
            answer.drop_proofs_that_need(&scratch);
        }
        Ok(Ok(answer))
    }

    /// A harness's read-only mode can leak, and proofs must meet the work as it is. Gives the files that were new.
    fn discard_changes(&mut self, copy: &WorkArea) -> Result<Vec<PathBuf>, Error> {
        let head = self.log.head();
        let changed = copy.tree.changes_since(&head, &|path| copy.is_managed(path))?;
        if changed.is_empty() {
            return Ok(Vec::new());
        }
        copy.tree.reset_to(&head)?;
        copy.discard_leftovers()?;
        let files = text::short_list(changed.iter().map(|change| change.path.display()), 5);
        self.log.warn_once(format!("the reviewer changed {files} in its copy of the work; that was discarded"))?;
        Ok(changed.into_iter().filter(|change| change.kind == ChangeKind::Added).map(|change| change.path).collect())
    }

    /// The task that it names, or else the last that changed its file.
    fn task_of(&self, finding: &Finding) -> u32 {
        let worked_on = || self.log.state().tasks.iter().filter(|task| !task.work.is_empty());
        let has_file = |work: &Work| work.changes.iter().any(|change| Some(&change.path) == finding.file.as_ref());
        let named = worked_on().find(|task| Some(task.number) == finding.task);
        let task = named.or_else(|| worked_on().rfind(|task| task.work.iter().any(has_file)));
        task.map_or_else(|| self.log.last_work_task(), |task| task.number)
    }
}
