//! Reads what test runners, compilers and linters print: what ran, and what failed.

use std::sync::LazyLock;

use regex::Regex;

use super::counts::{Counts, line_pattern};
use crate::plan::{FailedItem, TestOutcome};

/// A text that shows code to have failed before it could be tried.
const LOAD_ERRORS: &[&str] = &[
    "ImportError",
    "ModuleNotFoundError",
    "IndentationError",
    "SyntaxError",
    "Cannot find module",
    "ERR_MODULE_NOT_FOUND",
    "Failed to load url",
    "Failed to resolve import",
    "Test suite failed to run",
    "Exception during run",
    "error: could not compile",
    "[build failed]",
    "[setup failed]",
    "(LoadError)",
    "An error occurred while loading ",
    "Error: Class \"",
    "COMPILATION ERROR",
    ": error CS",
];
const ASSERTIONS: &[&str] = &["AssertionError", "ERR_ASSERTION", "Assertion failed", "Trace: "];
const STOPPED_EARLY: &[&str] = &["! stopping after ", "! Interrupted: ", "Bail out!"];
/// How far below a failure's name its cause may stand.
const CAUSE_LINES: usize = 40;

/// How each runner names a test that failed.
static FAILED_TEST: LazyLock<Regex> = LazyLock::new(|| {
    line_pattern(&[
        r"---- (.+?)(?: \(line [0-9]+\))? stdout ----$",
        r"test (.+?)(?: \(line [0-9]+\))? \.\.\. FAILED$",
        r"FAILED ([^ ]+\.py::.+?)(?: - .*)?$",
        r"(?:FAIL|ERROR): ([^ ]+ \(.+\).*)$",
        r"--- FAIL: ([^ ]+)",
        r"not ok(?: [0-9]+)?(?: -)? ((?:[^#]|\\#)+)$",
        r"FAIL +(.+ > .+)$",
        r"● (.+)$",
        r"✖ (.+) \([0-9.]+ms\)$",
        r"\(fail\) (.+?)(?: \[[0-9.]+m?s\])?$",
        r"rspec [^ ]+ # (.+)$",
        r"([A-Z].*)#test_(?:[0-9]{4}_)?(.+?)(?: \[.+\])?:$",
        r"[0-9]+\) ([^ ]+Test::.+)$",
        r"\[ERROR\] ([^ ]+) +(?:-- )?Time elapsed: .+ <<< [A-Z]+!$",
        r"Failed (.+) \[[<0-9][0-9 ms]*s\]$",
    ])
});

/// How they name a file or package that failed, and how tsc, rustc, Go, mypy and Ruff name a fault.
static FAILED_FILE: LazyLock<Regex> = LazyLock::new(|| {
    line_pattern(&[
        r"ERROR ([^ ]+\.py[^ ]*)",
        r"FAIL[ \t]+([^\t]+?)(?: \([0-9.]+ ?m?s\)|\t.*| \[ .+ \])?$",
        r"([^ (]+)(?:\([0-9]+,[0-9]+\):|:[0-9]+:[0-9]+ -) error (TS[0-9]+.*)",
        r"(error\[E[0-9]+\]: .+)",
        r"([^ :]+\.go):[0-9]+:[0-9]+: (.+)",
        r"([^ :]+\.pyi?):[0-9]+(?::[0-9]+)?: (error: .+|[A-Z]+[0-9]+ .+)",
    ])
});

/// What one command's output says.
#[derive(Debug, Default)]
pub(in crate::verify) struct Output {
    pub failures: Vec<FailedItem>,
    /// The runner gave up early, or counted more failures than it named.
    pub partial: bool,
    pub(super) counts: Counts,
    load_error: bool,
    assertion: bool,
}

impl Output {
    pub(in crate::verify) fn read(text: &str) -> Self {
        let has = |texts: &[&str]| texts.iter().any(|wanted| text.contains(wanted));
        let lines: Vec<&str> = text.lines().map(str::trim).collect();
        let mut counts = Counts::read(&lines);
        // The end of Cargo's output is that of its last target, the doc-tests, of which there are often none.
        if counts.summaries == 1 && text.contains("Doc-tests") && !has(&["Running ", "Finished "]) && counts.passed == 0
        {
            counts.summaries = 0;
        }
        let mut output = Self { counts, load_error: has(LOAD_ERRORS), assertion: has(ASSERTIONS), ..Self::default() };
        // Most checks pass, and compiling the patterns takes longer than many of them do.
        if output.counts.failed > 0
            || has(&["FAIL", "Failed ", "ERROR", "error", "not ok", "●", "✖", " failing", ".go:", ".py:"])
        {
            output.failures = failures(&lines);
        }
        let cargo_stopped = text.contains("to rerun pass") && !has(&["target failed", "targets failed"]);
        output.partial = has(STOPPED_EARLY) || cargo_stopped || output.counts.failed as usize > output.failures.len();
        output
    }

    /// Whether `text`, from a run that succeeded, reports a failed test. With several summaries, the failure may be
    /// that of a runner under test, or of a try that was repeated.
    pub(super) fn hides_a_failure(&self, text: &str) -> bool {
        match self.counts.summaries {
            0 => self.failures.iter().any(|failure| failure.ran) && text.lines().any(|line| line.starts_with("not ok")),
            1 => self.counts.failed > 0,
            _ => false,
        }
    }

    /// `None` if it shows no sign of tests.
    pub(super) fn tests(&self, succeeded: bool) -> Option<TestOutcome> {
        let Counts { passed, failed, summaries, .. } = self.counts;
        let unnamed_ran = self.failures.is_empty() && (failed > 0 || self.assertion) && !self.load_error;
        if succeeded {
            let ran = passed + failed > 0;
            (summaries > 0).then_some(if ran { TestOutcome::Passed } else { TestOutcome::NoneRan })
        } else if unnamed_ran || self.failures.iter().any(|failure| failure.ran) {
            Some(TestOutcome::Failed)
        } else if self.load_error || (summaries > 0 && !self.failures.is_empty() && passed == 0) {
            Some(TestOutcome::NotLoaded)
        } else {
            (summaries > 0).then_some(if passed > 0 { TestOutcome::Passed } else { TestOutcome::NoneRan })
        }
    }
}

/// Each failure as often as it is named, without what varies between runs.
fn failures(lines: &[&str]) -> Vec<FailedItem> {
    let name_in = |pattern: &Regex, line: &str| {
        let found = pattern.captures(line)?;
        Some(found.iter().skip(1).flatten().map(|part| part.as_str()).collect::<Vec<_>>().join(" "))
    };
    let counts = |line: &str, what| line.strip_suffix(what).is_some_and(|count| count.parse::<u32>().is_ok());
    let mocha_list = lines.iter().position(|line| counts(line, " failing"));
    // After a long run, Jest and Bun list their failures a second time.
    let repeats = |line: &&str| *line == "Summary of all failing tests" || counts(line, " tests failed:");
    let end = lines.iter().position(repeats).unwrap_or(lines.len());
    let mut named: Vec<(usize, String, bool)> = Vec::new();
    let mut linted_file = "";
    for (index, line) in lines[..end].iter().enumerate() {
        let of_mocha = || mocha_name(&lines[index..]).filter(|_| mocha_list.is_some_and(|start| index > start));
        if let Some(name) = name_in(&FAILED_TEST, line).or_else(of_mocha) {
            named.extend((name != "Console").then_some((index, name, true)));
        } else if let Some(name) = name_in(&FAILED_FILE, line).or_else(|| eslint_name(linted_file, line)) {
            named.push((index, name, false));
        } else if line.trim_start_matches('.').starts_with('/') && !line.contains(':') {
            linted_file = line;
        }
    }
    let asserted = lines.iter().any(|line| ASSERTIONS.iter().any(|text| line.contains(text)));
    let failure = |(place, (index, name, is_test)): (usize, &(usize, String, bool))| {
        let next = named.get(place + 1).map_or(lines.len(), |(next, ..)| *next);
        let cause = &lines[*index..next.min(index + CAUSE_LINES)];
        let not_loaded = cause.iter().any(|line| LOAD_ERRORS.iter().any(|text| line.contains(text)));
        // Node names the file where it failed outside any test, as a plain script of assertions does.
        let is_file =
            [".js", ".mjs", ".cjs", ".ts", ".mts"].iter().any(|end| name.ends_with(end)) && name.contains('/');
        let is_suite = cause.iter().any(|line| line.contains("'subtestsFailed'"));
        FailedItem { name: name.clone(), ran: *is_test && !not_loaded && !is_suite && (asserted || !is_file) }
    };
    named.iter().enumerate().map(failure).collect()
}

/// Mocha numbers a failure, and then gives each level of its name a line, up to a colon.
fn mocha_name(lines: &[&str]) -> Option<String> {
    let (number, first) = lines[0].split_once(") ")?;
    number.parse::<u32>().ok()?;
    let last = lines.iter().take(8).position(|line| line.ends_with(':'))?;
    let parts: Vec<&str> = std::iter::once(first).chain(lines[1..=last].iter().copied()).collect();
    Some(parts.join(" ").trim_end_matches(':').to_owned())
}

/// ESLint names a file, and then its faults as `3:7  error  Text  rule`.
fn eslint_name(file: &str, line: &str) -> Option<String> {
    let (place, fault) = line.split_once(" error ")?;
    let is_place = place
        .trim()
        .split_once(':')
        .is_some_and(|(row, column)| [row, column].iter().all(|n| n.parse::<u32>().is_ok()));
    is_place.then(|| std::iter::once(file).chain(fault.split_whitespace()).collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    use TestOutcome::{Failed, NoneRan, NotLoaded, Passed};

    use super::*;

    #[test]
    fn recorded_runs_are_read_as_their_names_say() {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/test-output");
        let files: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(files.len() > 20);
        for file in files {
            let kind = file.file_stem().unwrap().to_str().unwrap().rsplit('-').next().unwrap();
            let output = Output::read(&crate::text::read(&file).unwrap());
            let expected = match kind {
                "failed" => Failed,
                "unloaded" => NotLoaded,
                "passed" => Passed,
                _ => NoneRan,
            };
            assert_eq!(
                output.tests(matches!(expected, NoneRan | Passed)),
                Some(expected),
                "{}: {output:?}",
                file.display()
            );
            let names_it = output.failures.iter().any(|failure| failure.ran && failure.name.contains("adds"));
            assert_eq!(names_it && !output.partial, expected == Failed, "{}: {output:?}", file.display());
        }
    }

    #[test]
    fn other_runners_and_plain_scripts_are_read() {
        let target = |passed| format!("Running x\ntest result: ok. {passed} passed; 0 failed; 0 ignored; 0 measured\n");
        for (text, succeeded, expected) in [
            (&*(target(1) + &target(0)), true, Some(Passed)),
            (&(target(0) + &target(0)), true, Some(NoneRan)),
            ("Doc-tests shop\ntest result: ok. 0 passed; 0 failed", true, None),
            ("test cart::adds ... FAILED\ntest result: FAILED. 0 passed; 1 failed", false, Some(Failed)),
            ("error[E0425]: cannot find function `add`\nerror: could not compile `shop`", false, Some(NotLoaded)),
            ("?   \tshop\t[no test files]\nok  \tshop/cart\t0.1s [no tests to run]", true, Some(NoneRan)),
            ("?   \tshop\t[no test files]\nok  \tshop/cart\t(cached)", true, Some(Passed)),
            ("--- FAIL: TestAdds (0.00s)\nFAIL\nFAIL\tshop/cart\t0.1s", false, Some(Failed)),
            ("./a_test.go:6:5: undefined: Add\nFAIL\tshop/cart [build failed]", false, Some(NotLoaded)),
            ("FAILED test_a.py::test_b - ModuleNotFoundError: No module\n1 failed in 0.1s", false, Some(NotLoaded)),
            ("Traceback (most recent call last):\nAssertionError", false, Some(Failed)),
            ("Error: Cannot find module './cart'", false, Some(NotLoaded)),
            ("all is well", true, None),
            ("something went wrong", false, None),
        ] {
            assert_eq!(Output::read(text).tests(succeeded), expected, "{text}");
        }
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
            ("  Failed Shop.CartTests.Adds [< 1 ms]", "Shop.CartTests.Adds"),
            ("[ERROR] shop.CartTest.adds -- Time elapsed: 0.01 s <<< FAILURE!", "shop.CartTest.adds"),
            ("Cart#test_0002_adds [test/cart_test.rb:3]:\n1 runs, 1 assertions, 1 failures", "Cart adds"),
            ("src/a.ts(3,7): error TS2322: Type is wrong", "src/a.ts TS2322: Type is wrong"),
            ("/src/a.js\n  3:7  error  'x' is unused   no-unused-vars", "/src/a.js 'x' is unused no-unused-vars"),
            ("app/a.py:3:1: F401 `os` imported but unused", "app/a.py F401 `os` imported but unused"),
        ] {
            let names: Vec<_> = Output::read(line).failures.into_iter().map(|failure| failure.name).collect();
            assert_eq!(names, [name]);
        }
    }
}
