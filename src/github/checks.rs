//! A pull request's checks, and the logs of those that failed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::retry::is_transient;
use super::{Gh, GithubError};
use crate::event::Commit;
use crate::text;

/// Of one job's log. A failure is nearly always told at the end.
const LINES_PER_JOB: usize = 200;
const LINE_WIDTH: usize = 400;
/// The jobs of a matrix mostly fail alike.
const MOST_JOBS: usize = 6;

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub(crate) struct Check {
    pub name: String,
    bucket: Bucket,
    link: String,
    description: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Bucket {
    Pass,
    Fail,
    Skipping,
    Cancel,
    #[default]
    #[serde(other)]
    Pending,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum CheckSummary {
    /// Also when all were skipped.
    NoneRan,
    Pending,
    Passed,
    Failed(Vec<Check>),
    /// No check failed, but these were cancelled or never began. They have no log to repair from.
    Unfinished(Vec<Check>),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WorkflowRun {
    #[serde(rename = "databaseId")]
    id: u64,
    workflow_database_id: u64,
    workflow_name: String,
    event: String,
    status: String,
    conclusion: Option<String>,
}

impl WorkflowRun {
    /// `None` if it ended well.
    fn as_failed_check(&self) -> Option<Check> {
        let conclusion = self.conclusion.as_deref().filter(|end| !["success", "skipped", "neutral"].contains(end))?;
        let name = if self.workflow_name.is_empty() { "a workflow" } else { &self.workflow_name };
        Some(Check { name: format!("{name} ({conclusion})"), ..Check::default() })
    }
}

impl CheckSummary {
    /// A failure counts only once all have ended: no log can be read before that.
    fn of(checks: &[Check]) -> Self {
        let those = |bucket| checks.iter().filter(|check| check.bucket == bucket).cloned().collect::<Vec<_>>();
        match [Bucket::Pending, Bucket::Fail, Bucket::Cancel, Bucket::Pass].map(those) {
            [pending, ..] if !pending.is_empty() => Self::Pending,
            [_, failed, ..] if !failed.is_empty() => Self::Failed(failed),
            [_, _, cancelled, _] if !cancelled.is_empty() => Self::Unfinished(cancelled),
            [.., passed] if !passed.is_empty() => Self::Passed,
            _ => Self::NoneRan,
        }
    }

    /// A workflow that is queued, is between two jobs or could not start has no check to show for it.
    fn with_runs(self, mut runs: Vec<WorkflowRun>) -> Self {
        if runs.iter().any(|run| run.status != "completed") {
            return Self::Pending;
        }
        runs.sort_by_key(|run| run.id);
        // A workflow may run again on the same commit, as when a draft is marked ready.
        let latest: BTreeMap<_, _> = runs.iter().map(|run| ((run.workflow_database_id, &run.event), run)).collect();
        let failed: Vec<_> = latest.into_values().filter_map(WorkflowRun::as_failed_check).collect();
        match self {
            Self::Passed | Self::NoneRan if !failed.is_empty() => Self::Unfinished(failed),
            summary => summary,
        }
    }
}

impl Gh {
    /// `head` is the commit that the pull request is at.
    pub(crate) fn checks(&self, pull: u64, head: &Commit) -> Result<CheckSummary, GithubError> {
        let checks = match self.json(&["pr", "checks", &pull.to_string(), "--json", "name,bucket,link,description"]) {
            // Only its words tell that from a failure.
            Err(GithubError::Failed { said, .. }) if said.contains("no checks reported") => Vec::new(),
            checks => checks?,
        };
        Ok(match CheckSummary::of(&checks) {
            CheckSummary::Pending => CheckSummary::Pending,
            summary => summary.with_runs(self.workflow_runs(head)?),
        })
    }

    /// What the checks say of themselves, and the end of each failed job's log. It is anybody's text.
    pub(crate) fn failure_log(&self, failed: &[Check], head: &Commit) -> String {
        static RUN_IN_LINK: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"/actions/runs/(\d+)").expect("the pattern is valid"));
        let linked = failed.iter().filter_map(|check| RUN_IN_LINK.captures(&check.link)?[1].parse().ok());
        let runs =
            self.workflow_runs(head).into_iter().flatten().filter(|run| run.conclusion.as_deref() == Some("failure"));
        let ids: BTreeSet<u64> = linked.chain(runs.map(|run| run.id)).collect();
        let read = |id: &u64| self.call(&["run", "view", &id.to_string(), "--log-failed"], None).ok();
        let log: Vec<_> = ids.iter().filter_map(read).collect();

        let said = |check: &Check| text::one_line(&format!("{} failed. {}", check.name, check.description), LINE_WIDTH);
        failed.iter().map(said).chain(excerpts(&log.join("\n"))).collect::<Vec<_>>().join("\n")
    }

    /// Empty where Actions is off, or the login may not see it.
    fn workflow_runs(&self, head: &Commit) -> Result<Vec<WorkflowRun>, GithubError> {
        let fields = "databaseId,workflowDatabaseId,workflowName,event,status,conclusion";
        match self.json(&["run", "list", "--commit", head.as_str(), "--limit", "100", "--json", fields]) {
            Err(error) if !is_transient(&error) => Ok(Vec::new()),
            runs => runs,
        }
    }
}

/// `gh` prints each line as job, step and text, with tabs between and the time before the text.
fn excerpts(log: &str) -> Vec<String> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([^\t]*)\t[^\t]*\t\u{feff}?(?:\d{4}-[\d-]+T[\d:.]+Z ?)?(.*)$").expect("the pattern is valid")
    });
    let mut jobs: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in log.lines() {
        let (job, said) = LINE.captures(line).map_or(("log", line), |parts| parts.extract::<2>().1.into());
        match jobs.last_mut().filter(|(last, _)| *last == job) {
            Some((_, lines)) => lines.push(said),
            None => jobs.push((job, vec![said])),
        }
    }
    let excerpt = |(job, lines): (&str, Vec<&str>)| {
        // Where `gh` cannot tell the steps apart, the job's clean-up follows the failure.
        let end = lines.iter().rposition(|line| line.starts_with("##[error]")).map_or(lines.len(), |last| last + 1);
        let shown = lines[end.saturating_sub(LINES_PER_JOB)..end].iter();
        let shown = shown.map(|line| console::truncate_str(&text::printable(line), LINE_WIDTH, "…").into_owned());
        format!("\n--- {} ---\n{}", text::one_line(job, LINE_WIDTH), shown.collect::<Vec<_>>().join("\n"))
    };
    jobs.into_iter().take(MOST_JOBS).map(excerpt).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_checks_that_ran_and_passed_make_a_pass() {
        use Bucket::*;
        let check = |bucket| Check { bucket, ..Check::default() };
        for (buckets, expected) in [
            (&[][..], CheckSummary::NoneRan),
            (&[Skipping], CheckSummary::NoneRan),
            (&[Pass, Skipping], CheckSummary::Passed),
            (&[Fail, Pending], CheckSummary::Pending),
            (&[Pass, Cancel], CheckSummary::Unfinished(vec![check(Cancel)])),
            (&[Pass, Cancel, Fail], CheckSummary::Failed(vec![check(Fail)])),
        ] {
            assert_eq!(CheckSummary::of(&buckets.iter().copied().map(check).collect::<Vec<_>>()), expected);
        }
    }

    #[test]
    fn the_latest_run_of_each_workflow_must_end_well() {
        for (runs, passes) in [
            (&[(1, "success"), (2, "skipped")][..], true),
            (&[(1, "cancelled"), (1, "success")], true),
            (&[(1, "success"), (1, "failure")], false),
            (&[(1, "startup_failure"), (2, "success")], false),
            (&[(1, "action_required")], false),
        ] {
            let run = |(&(workflow_database_id, conclusion), id): (&(u64, &str), u64)| {
                let (status, conclusion) = ("completed".into(), Some(conclusion.into()));
                WorkflowRun { id, workflow_database_id, status, conclusion, ..WorkflowRun::default() }
            };
            let summary = CheckSummary::Passed.with_runs(runs.iter().zip(1..).map(run).collect());
            assert_eq!(summary == CheckSummary::Passed, passes, "{runs:?}");
        }
    }

    #[test]
    fn each_job_keeps_the_lines_before_its_error() {
        let line = |job: &str, said: &str| format!("{job}\tUNKNOWN STEP\t2026-01-02T03:04:05.678Z {said}\n");
        let noise: String = (0..1000).map(|number| line("test", &format!("ok {number}"))).collect();
        let log = [noise, line("test", "##[error]exit 1"), line("test", "Cleaning up"), line("lint", "\x1b[31mbad")];
        let found = excerpts(&log.concat());
        assert!(found[0].starts_with("\n--- test ---\nok 801\n") && found[0].ends_with("ok 999\n##[error]exit 1"));
        assert_eq!(found[1], "\n--- lint ---\nbad");
    }
}
