//! Whose failure it is when a gate failed before its task too.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::examination::Examination;
use crate::event::{CheckResult, CheckRun, Claim};
use crate::execute::gates::Judged;
use crate::plan::Task;
use crate::text;
use crate::verify::{self, Comparison, FileRole};

/// Too common in paths to tie a failure to a file.
const VAGUE_STEMS: [&str; 7] = ["index", "init", "lib", "main", "mod", "test", "tests"];

static MENDING: LazyLock<Regex> = LazyLock::new(|| {
    let words = concat!(
        r"(?i-u)\b(?:(?:fix|mend|repair|resolve)(?:e?s|ing)? (?:(?:the|all|any|\d+|failing|broken|red|flaky|remaining",
        r"|existing|unit|test) )*(?:tests|suite|build|(?:lint|type|compil\w+) (?:errors|warnings))",
        r"|(?:tests|suite|build) (?:is|are) (?:red|failing|broken)|(?:make|get) (?:\w+ ){0,2}(?:failing|red|broken) tests?)\b",
    );
    Regex::new(words).expect("the pattern is valid")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Blame {
    Task,
    /// Someone other than the agent must say.
    Doubtful,
    Older,
}

/// What is known of a gate that failed both before and after.
#[derive(Debug, Clone, Copy, Default)]
struct Signs {
    /// Both runs name all that fails, and the later one nothing new.
    same: bool,
    /// The later run shows a fault that the earlier one did not.
    worse: bool,
    project_wide: bool,
    /// The task's own words name what fails.
    named: bool,
    /// The earlier run's output names a file of the task, or the task speaks of mending what fails.
    related: bool,
    disputed: bool,
    /// The task does not ask for this gate itself.
    added: bool,
}

fn blame(signs: Signs) -> Blame {
    let is_elsewhere = signs.project_wide && !signs.related;
    match signs {
        Signs { worse: true, .. } | Signs { named: true, .. } => Blame::Task,
        Signs { added: true, .. } => Blame::Older,
        Signs { same: true, .. } | Signs { disputed: true, .. } if is_elsewhere => Blame::Older,
        Signs { same: true, .. } | Signs { project_wide: true, .. } => Blame::Doubtful,
        _ => Blame::Task,
    }
}

/// Waives the failures that are older than the task or were accepted before, and marks those in doubt.
pub(in crate::execute) fn weigh_failures(of: Examination, checks: &mut [Judged], claim: Claim) {
    let Examination { trials, task, changes } = of;
    let is_named = |run: &CheckRun| run.failures.iter().any(|failure| names(task.action(), &failure.name));
    for judged in checks.iter_mut().filter(|judged| judged.is_open() && !is_named(&judged.run)) {
        // What was mended since it was accepted, and fails again, is this task's doing.
        let has_passed = of.baseline(judged.check).is_some_and(|run| run.result == CheckResult::Passed);
        if !has_passed && is_excused(&judged.run, trials.job.excused.iter().chain(&trials.record.excused)) {
            judged.run.waived = Some("the same failure was accepted before".into());
        }
    }

    let disputed = claim == Claim::GateWrong;
    let is_added = |judged: &Judged| task.listed.added_gates.contains(&judged.check.command);
    let may_compare = |judged: &&mut Judged| {
        let is_wanted =
            trials.job.settings.baseline_checks || (disputed && judged.is_project_wide()) || is_added(judged);
        let has_failed =
            judged.stands_as(CheckResult::Failed) || (is_added(judged) && judged.stands_as(CheckResult::CouldNotRun));
        is_wanted && has_failed && judged.check.is_repeatable() && !task.listed.to_mend.contains(&judged.check.command)
    };
    let failed: Vec<_> = checks.iter_mut().filter(may_compare).collect();
    let before = of.before(&failed.iter().map(|judged| judged.check).collect::<Vec<_>>());
    for (judged, before) in failed.into_iter().zip(before).filter(|(judged, run)| run.result == judged.run.result) {
        let files = task.files.iter().map(|file| Path::new(file.as_str()));
        let mut files = files.chain(changes.kept().iter().map(|change| change.path.as_path()));
        let signs = Signs {
            same: matches!(verify::compare(&before, &judged.run), Comparison::Same(_)),
            worse: verify::is_new_failure(&before, &judged.run),
            project_wide: judged.is_project_wide(),
            named: is_named(&judged.run),
            related: files.any(|file| speaks_of(&before, file)) || may_be_to_mend(task, &before),
            disputed,
            added: is_added(judged),
        };
        match blame(signs) {
            Blame::Task => {}
            Blame::Doubtful => judged.in_doubt = true,
            Blame::Older => {
                let names = text::short_list(judged.run.failures.iter().map(|failure| &failure.name), 3);
                let what = if names.is_empty() { names } else { format!(", on {names}") };
                let base = changes.base().short();
                judged.run.waived = Some(format!("it already failed before the task, at {base}{what}"));
            }
        }
    }
}

/// Whether a person or a reviewer has accepted this very failure.
pub(in crate::execute) fn is_excused<'r>(run: &CheckRun, mut excused: impl Iterator<Item = &'r CheckRun>) -> bool {
    excused.any(|old| {
        let is_alike = match run.result {
            CheckResult::CouldNotRun => old.detail.lines().next() == run.detail.lines().next(),
            _ => old.detail == run.detail || matches!(verify::compare(old, run), Comparison::Same(_)),
        };
        (&old.command, old.result) == (&run.command, run.result) && is_alike
    })
}

/// Whether `action` names a failing test, or the file that it is in.
fn names(action: &str, failure: &str) -> bool {
    let parts = failure.split(['(', ')', '>', ':', '/']).map(str::trim);
    let mut telling = parts.filter(|part| part.len() > 5 && part.contains([' ', '_', '.']));
    telling.any(|part| action.contains(part))
}

/// "All tests pass" ends most tasks, so it takes more than that: a failing test's file, or words about a red suite.
fn may_be_to_mend(task: &Task, before: &CheckRun) -> bool {
    let words = task.request().split(|c: char| c.is_whitespace() || "<>`\"',()".contains(c));
    let files = words.map(|word| Path::new(word.trim_end_matches('.'))).filter(|path| path.extension().is_some());
    files.filter(|path| FileRole::of(path) == FileRole::Test).any(|test| speaks_of(before, test))
        || [&task.name, task.action()].into_iter().any(|text| MENDING.is_match(text))
}

/// Whether a failed run names `file`, or a test that is named after it.
fn speaks_of(run: &CheckRun, file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let stem = name.split('.').next().unwrap_or_default().trim_start_matches("test_").trim_matches('_');
    let is_passing = |line: &&str| ["ok ", "✔", "✓", "PASS"].iter().any(|mark| line.trim_start().starts_with(mark));
    let lines = run.detail.lines().filter(|line| !is_passing(line) && !line.ends_with("... ok"));
    let said = lines.collect::<Vec<_>>().join("\n").to_lowercase();
    let is_word = |(at, _): (usize, &str)| {
        !said[..at].ends_with(char::is_alphanumeric) && !said[at + stem.len()..].starts_with(char::is_alphanumeric)
    };
    if stem.len() < 3 || VAGUE_STEMS.contains(&stem) {
        said.contains(&name)
    } else {
        said.match_indices(stem).any(is_word)
    }
}

#[cfg(test)]
mod tests {
    use super::Blame::{Doubtful, Older, Task};
    use super::*;

    #[test]
    fn only_an_unrelated_failure_of_the_whole_project_is_surely_older() {
        for (signs, expected) in [
            ("same wide", Older),
            ("same wide related", Doubtful),
            ("same wide named", Task),
            ("same", Doubtful),
            ("wide", Doubtful),
            ("wide disputed", Older),
            ("wide disputed related", Doubtful),
            ("wide disputed worse", Task),
            ("wide related added", Older),
            ("wide worse added", Task),
            ("disputed", Task),
            ("", Task),
        ] {
            let [same, worse, project_wide, named, related, disputed, added] =
                ["same", "worse", "wide", "named", "related", "disputed", "added"].map(|sign| signs.contains(sign));
            assert_eq!(
                blame(Signs { same, worse, project_wide, named, related, disputed, added }),
                expected,
                "{signs}"
            );
        }
    }

    #[test]
    fn a_task_may_be_meant_to_mend_a_red_suite() {
        let run = CheckRun::new("t", CheckResult::Failed, "not ok 2 - a\n at test/checkout.test.js:2".into());
        for (body, expected) in [
            ("<action>The suite is red. Find out why.</action>", true),
            ("<action>Fix greeting and add tests, with fixtures for its tests.</action>", false),
            ("<action>Fix all the lint errors.</action>", true),
            ("<action>Add tax.</action><done>test/checkout.test.js passes.</done>", true),
            (
                "<action>Add tax, and fix the rounding.</action><done>All tests pass, as test/tax.test.js does</done>",
                false,
            ),
        ] {
            let plan = crate::plan::parse("01-01-PLAN.md".as_ref(), &format!("<task><name>A</name>{body}</task>")).0;
            assert_eq!(may_be_to_mend(&plan.tasks[0], &run), expected, "{body}");
        }
    }

    #[test]
    fn a_failure_is_tied_to_a_task_by_a_name() {
        assert!(names("Make test_adds pass.", "test_adds (test_price.Price.test_adds)"));
        assert!(!names("It adds up.", "adds"));
        let run = CheckRun::new("t", CheckResult::Failed, "ok 1 - tax\nnot ok 2 - a\n at test/price.test.js:2".into());
        assert!(speaks_of(&run, "src/price.js".as_ref()));
        assert!(!speaks_of(&run, "src/tax.js".as_ref()) && !speaks_of(&run, "src/rice.js".as_ref()));
    }
}
