//! What a reviewer and a fixer are told.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::diff::Piece;
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{CheckResult, CheckRun, Evidence, Finding, FindingStatus, PlanRecord, TaskRecord};
use crate::execute::job::Job;
use crate::plan::{PlanId, Task};
use crate::prompt::{Reading, Workplace};
use crate::text;
use crate::verify;

const OUTPUT_LINES: usize = 25;

/// The files that an agent in `area` is to read about the plan, and the passage that says so.
pub(super) fn reading(job: &Job, area: &WorkArea) -> Result<(Vec<PathBuf>, String), Error> {
    let (dir, root) = (area.tree.dir(), &area.machine.plans_root);
    let reading =
        Reading::for_review(&job.plan.plan, &Workplace { dir, localise: &|text| verify::localise(text, dir, root) });
    let passage = reading.render(&job.templates)?;
    Ok((reading.must, passage))
}

/// The variables of `review.md`.
#[derive(Serialize)]
pub(super) struct ReviewValues<'a> {
    pub plan: &'a PlanId,
    pub objective: &'a str,
    pub reading: &'a str,
    /// Only fixes are left to read.
    pub later_round: bool,
    pub tasks: Vec<TaskValues<'a>>,
    pub verification: Vec<String>,
    pub old_failures: Vec<String>,
    pub findings: Vec<FindingValues<'a>>,
    pub answer: Option<&'a str>,
    pub part: usize,
    pub parts: usize,
    pub diffs: &'a [Piece],
}

/// The variables of `fix.md`.
#[derive(Serialize)]
pub(super) struct FixValues<'a> {
    pub plan: &'a PlanId,
    pub plan_path: &'a Path,
    pub reading: &'a str,
    pub number: u32,
    pub task: String,
    pub findings: Vec<FindingValues<'a>>,
    pub gates: Vec<&'a str>,
    /// The tasks' notes, and the user's answers.
    pub notes: Vec<String>,
    pub answer: Option<&'a str>,
    pub rejection: Option<&'a str>,
}

#[derive(Serialize)]
pub(super) struct TaskValues<'a> {
    number: u32,
    text: String,
    checks: Vec<String>,
    is_proved: bool,
    is_unchanged: bool,
    /// What planwave found odd.
    suspicions: Vec<&'a str>,
    /// Its agent's own account, and the user's answers.
    notes: &'a [String],
}

#[derive(Serialize)]
pub(super) struct FindingValues<'a> {
    id: usize,
    task: Option<u32>,
    place: Option<String>,
    problem: &'a str,
    command: Option<&'a str>,
    status: FindingStatus,
    output: &'a str,
    objection: Option<&'a str>,
}

impl<'a> TaskValues<'a> {
    pub(super) fn of(task: &Task, state: &'a TaskRecord) -> Self {
        let deviations = state.work.iter().flat_map(|work| &work.deviations);
        Self {
            number: task.number,
            text: task.request().to_owned(),
            checks: state.checks.iter().map(result).collect(),
            is_proved: state.evidence.contains(&Evidence::Gates),
            is_unchanged: state.work.iter().all(|work| work.changes.is_empty()),
            suspicions: state.flags.iter().chain(deviations).map(String::as_str).collect(),
            notes: &state.notes,
        }
    }
}

pub(super) fn result(run: &CheckRun) -> String {
    let how = match (&run.waived, run.result) {
        (Some(why), result) => format!("{result}, and was let pass: {why}"),
        (None, CheckResult::NotChecked) => "was not run".into(),
        (None, result) => result.to_string(),
    };
    format!("`{}` {how}", text::one_line(&run.command, 300))
}

/// Each keeps its place among all the plan's findings as its number.
pub(super) fn findings(record: &PlanRecord, wanted: impl Fn(&Finding) -> bool) -> Vec<FindingValues<'_>> {
    let numbered = record.review.findings.iter().zip(1..).filter(|(finding, _)| wanted(finding));
    let values = numbered.map(|(finding, id)| FindingValues {
        id,
        task: finding.task,
        place: finding.place(),
        problem: &finding.problem,
        command: finding.command().map(String::as_str),
        status: finding.status,
        output: text::last_lines(&finding.detail, OUTPUT_LINES),
        objection: finding.objection.as_deref(),
    });
    values.collect()
}
