//! Tells a failure that is new from one that was there before.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::event::{CheckResult, CheckRun};

/// Starts a line of a check's detail that names one failure.
const LABEL: &str = "failing: ";
const MOST_LISTED: usize = 200;

/// How Cargo, pytest, unittest, Go, TAP, Jest, Vitest, Node and TypeScript name one failure.
static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"test (.+) \.\.\. FAILED$",
        r"(?:FAILED|ERROR) ([^ ]+\.py[^ ]*)",
        r"(?:FAIL|ERROR): ([^ ]+ \(.+\))$",
        r"--- FAIL: ([^ ]+)",
        r"not ok(?: [0-9]+)?(?: -)? ([^#]+)$",
        r"FAIL[ \t]+([^\t]+?)(?: \([0-9.]+ ?m?s\)|\t.*)?$",
        r"● (.+ › .+)$",
        r"✖ (.+) \([0-9.]+ms\)$",
        r"([^ (]+)\([0-9]+,[0-9]+\): error (TS[0-9]+)",
    ];
    Regex::new(&format!("^(?:{})", forms.join("|"))).expect("the pattern is valid")
});

/// A line for each failure that `output` names.
pub(super) fn listed(output: &str) -> String {
    let name = |line: &str| {
        let found = FAILURE.captures(line.trim())?;
        Some(found.iter().skip(1).flatten().map(|part| part.as_str()).collect::<Vec<_>>().join(" "))
    };
    let names: BTreeSet<_> = output.lines().filter_map(name).collect();
    names.iter().take(MOST_LISTED).flat_map(|name| ["\n", LABEL, name]).collect()
}

/// Whether `after` shows a fault that the same command did not show `before` the work began.
///
/// A suite that already failed is blamed only for tests that are known not to have failed then.
pub(crate) fn is_new_failure(before: &CheckRun, after: &CheckRun) -> bool {
    match (before.result, after.result) {
        (CheckResult::Failed, CheckResult::Failed) => {
            let (old, new) = (names(before), names(after));
            // A suite that named its failures and now names none has stopped running.
            (1..MOST_LISTED).contains(&old.len()) && (new.is_empty() || !new.is_subset(&old))
        }
        (_, CheckResult::Failed) | (CheckResult::Passed, CheckResult::CouldNotRun) => true,
        _ => false,
    }
}

fn names(run: &CheckRun) -> BTreeSet<&str> {
    run.detail.lines().skip(1).map_while(|line| line.strip_prefix(LABEL)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failed(output: &str) -> CheckRun {
        let detail = crate::verify::check::failure(1, output);
        CheckRun { command: "test".into(), result: CheckResult::Failed, detail, waived: None }
    }

    #[test]
    fn failures_are_named_without_what_varies_between_runs() {
        for (line, name) in [
            ("test cart::adds ... FAILED", "cart::adds"),
            ("FAILED tests/test_a.py::test_b - assert 1 == 2", "tests/test_a.py::test_b"),
            ("FAIL: test_b (tests.A.test_b)", "test_b (tests.A.test_b)"),
            ("    --- FAIL: TestCart/empty (0.01s)", "TestCart/empty"),
            ("FAIL\tshop/cart\t0.004s", "shop/cart"),
            ("not ok 12 - adds up", "adds up"),
            ("FAIL src/a.test.js (5.1 s)", "src/a.test.js"),
            (" FAIL  src/a.test.ts > cart > adds", "src/a.test.ts > cart > adds"),
            ("  ● cart › adds", "cart › adds"),
            ("✖ adds (1.25ms)", "adds"),
            ("src/a.ts(3,7): error TS2322: Type is wrong", "src/a.ts TS2322"),
        ] {
            assert_eq!(names(&failed(line)), BTreeSet::from([name]));
        }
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
}
