//! Tells a failure that is new from one that was there before.

use std::collections::BTreeMap;

use super::check::output::Output;
use crate::event::{CheckResult, CheckRun};

/// How a failed run stands to a run of the same command before the work.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Comparison {
    /// It fails only on these, which failed before too.
    Same(Vec<String>),
    /// The work broke something. There are no names if the output gives none.
    New(Vec<String>),
    /// Both runs fail, and one does not name all that is wrong.
    Doubtful,
}

/// `after` has failed.
pub(crate) fn compare(before: &CheckRun, after: &CheckRun) -> Comparison {
    let (old, new) = (counted(before), counted(after));
    let more = new.iter().filter(|&(name, count)| old.get(name).is_none_or(|before| before < count));
    let added: Vec<String> = more.map(|(name, _)| name.clone()).collect();
    match before.result {
        CheckResult::Failed if old.is_empty() => Comparison::Doubtful,
        // What an incomplete run did not name may have failed all the same.
        CheckResult::Failed if before.partial => Comparison::Doubtful,
        CheckResult::Failed if added.is_empty() && after.partial && !new.is_empty() => Comparison::Doubtful,
        CheckResult::Failed if added.is_empty() && !new.is_empty() => Comparison::Same(new.into_keys().collect()),
        // That includes a suite that named its failures and now names none, for it has stopped running.
        _ => Comparison::New(added),
    }
}

/// Whether `after` shows a fault that the same command did not show `before` the work began.
///
/// A suite that already failed is blamed only for tests that it did not name then.
pub(crate) fn is_new_failure(before: &CheckRun, after: &CheckRun) -> bool {
    match (before.result, after.result) {
        (CheckResult::Failed, CheckResult::Failed) => {
            matches!(compare(&CheckRun { partial: false, ..before.clone() }, after), Comparison::New(_))
        }
        (_, CheckResult::Failed) | (CheckResult::Passed, CheckResult::CouldNotRun) => true,
        _ => false,
    }
}

/// Two tests may share a name, and a file may have the same fault twice.
fn counted(run: &CheckRun) -> BTreeMap<String, usize> {
    // A run that an earlier release stored has only its detail.
    let failures = if run.failures.is_empty() { Output::read(&run.detail).failures } else { run.failures.clone() };
    let mut counts = BTreeMap::new();
    for failure in failures {
        *counts.entry(failure.name).or_default() += 1;
    }
    counts
}

#[cfg(test)]
mod tests {
    use Comparison::{Doubtful, New, Same};

    use super::*;

    fn failed(output: &str) -> CheckRun {
        crate::verify::check::failure("test", 1, output, "/tree".as_ref())
    }

    #[test]
    fn only_tests_that_did_not_fail_before_are_new() {
        let old = failed("not ok 1 - a\nok 2 - b");
        assert!(!is_new_failure(&old, &failed("ok 1 - c\nnot ok 2 - a")));
        assert!(is_new_failure(&old, &failed("ok 1 - a\nnot ok 2 - b")));
        assert!(!is_new_failure(&failed("it does not compile"), &old));
        assert!(is_new_failure(&old, &failed("it does not compile")));
        assert!(is_new_failure(&CheckRun { result: CheckResult::CouldNotRun, ..failed("") }, &old));
    }

    #[test]
    fn a_failure_is_old_only_if_both_runs_name_everything() {
        let fault = "a.ts(1,1): error TS1: x\n";
        let first = "FAILED t.py::a - x\n! stopping after 1 failures !";
        for (before, after, expected) in [
            ("not ok 1 - a\nnot ok 2 - b", "not ok 7 - a", Same(vec!["a".into()])),
            (fault, &*fault.repeat(2), New(vec!["a.ts TS1: x".into()])),
            ("not ok 1 - a", "Segmentation fault", New(Vec::new())),
            ("not ok 1 - a\n# fail 1", "not ok 1 - a\n# fail 2", Doubtful),
            (first, first, Doubtful),
            ("not ok 1 - ./a.js", "not ok 1 - /tree/a.js", Same(vec!["./a.js".into()])),
            ("it is broken", "it is broken", Doubtful),
        ] {
            assert_eq!(compare(&failed(before), &failed(after)), expected, "{after}");
        }
    }
}
