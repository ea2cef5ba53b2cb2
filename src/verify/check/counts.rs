//! Reads how many tests a runner says that it ran.

use std::sync::LazyLock;

use regex::Regex;

/// The lines in which Cargo, pytest, Jest, Vitest and Mocha count their tests by outcome.
static BY_OUTCOME: LazyLock<Regex> = LazyLock::new(|| {
    line_pattern(&[
        r"test result: ",
        r"=* ?(?:no tests ran|[0-9]+ (?:passed|failed|skipped|deselected|errors?|xfailed)).* in [0-9.]+s",
        r"Tests:? +(?:[0-9]+ |no tests)",
        r"[0-9]+ (?:passing \([0-9]+m?s\)|failing|pending)$",
        r"No test(?:s| files) found",
    ])
});

/// The lines in which RSpec, Minitest, PHPUnit, Maven and .NET give a total, and how many of those did not pass.
static WITH_TOTAL: LazyLock<Regex> = LazyLock::new(|| {
    line_pattern(&[
        r"[0-9]+ (?:examples?|runs, [0-9]+ assertions), [0-9]+ failure",
        r"Tests: [0-9]+, Assertions: |OK \([0-9]+ tests?, |No tests executed!",
        r"\[[A-Z]+\] (?:Tests run: [0-9]+(?:, [A-Za-z]+: [0-9]+)+$|No tests to run\.)",
        r"(?:Passed|Failed|Skipped)! +- Failed: |Total tests: [0-9]|No test (?:matches the given|is available in) ",
    ])
});

/// Most lines have none of these, and compiling the patterns takes longer than many checks do.
const SIGNS: [&str; 9] = ["pass", "fail", "Fail", "pending", "skipped", "deselected", "test", "Test", "error"];

pub(super) fn line_pattern(forms: &[&str]) -> Regex {
    Regex::new(&format!("^(?:{})", forms.join("|"))).expect("the pattern is valid")
}

#[derive(Debug, Default)]
pub(super) struct Counts {
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
    /// Those among `passed` that failed as they were marked to.
    pub expected_failures: u32,
    /// Go counts packages, not tests.
    pub is_by_package: bool,
    /// How many times a runner summed up, even if it found no test.
    pub summaries: u32,
}

impl Counts {
    /// `lines` are trimmed.
    pub(super) fn read(lines: &[&str]) -> Self {
        let mut counts = Self::default();
        for (index, line) in lines.iter().enumerate() {
            counts.read_line(line, &lines[index + 1..]);
        }
        counts
    }

    fn read_line(&mut self, line: &str, rest: &[&str]) {
        let words: Vec<&str> = line.split_whitespace().take(24).collect();
        match words[..] {
            ["#" | "ℹ", what, count] => {
                self.summaries += u32::from(what == "tests" && number(count).is_some());
                self.add(what, number(count).unwrap_or(0));
            }
            [count, what @ ("pass" | "fail" | "skip" | "todo")] => self.add(what, number(count).unwrap_or(0)),
            ["Ran", _, "test" | "tests", "across", ..] => self.summaries += 1,
            ["Ran", count, "test" | "tests", "in", _] => {
                let verdict = rest.iter().find(|line| !line.is_empty()).copied().unwrap_or_default();
                let of =
                    |key: &str| verdict.split(['(', ',', ')']).find_map(|part| number(part.trim().strip_prefix(key)?));
                let failed = of("failures=").unwrap_or(0).saturating_add(of("errors=").unwrap_or(0));
                self.add_total(number(count).unwrap_or(0), failed, of("skipped=").unwrap_or(0));
                self.expected_failures = self.expected_failures.saturating_add(of("expected failures=").unwrap_or(0));
            }
            ["ok" | "?" | "FAIL", _, _, ..] if line.contains('\t') => {
                (self.summaries, self.is_by_package) = (self.summaries + 1, true);
                self.add("passed", u32::from(words[0] == "ok" && !line.contains("[no tests to run]")));
            }
            _ if !SIGNS.iter().any(|word| line.contains(word)) => {}
            _ if BY_OUTCOME.is_match(line) => {
                self.summaries += 1;
                for pair in words.windows(2) {
                    self.add(pair[1].trim_end_matches([',', ';']), number(pair[0]).unwrap_or(0));
                }
            }
            _ if WITH_TOTAL.is_match(line) => self.read_total(line),
            _ => {}
        }
    }

    /// Each part between commas is a number and its label, in either order.
    fn read_total(&mut self, line: &str) {
        let line = line.to_lowercase();
        let sum_of = |labels: &[&str]| {
            let counts = line.split(',').filter_map(|part| {
                let words: Vec<_> = part.split([' ', ':', '(']).filter(|word| !word.is_empty()).collect();
                let at = words.iter().position(|word| number(word).is_some())?;
                let label = words.get(if part.contains(':') { at.checked_sub(1)? } else { at + 1 })?;
                number(words[at]).filter(|_| labels.contains(&label.trim_end_matches('s')))
            });
            counts.fold(0, u32::saturating_add)
        };
        let (failed, skipped) =
            (sum_of(&["failure", "failed", "error"]), sum_of(&["pending", "skip", "skipped", "incomplete"]));
        self.add_total(sum_of(&["example", "run", "test", "total"]), failed, skipped);
    }

    fn add_total(&mut self, total: u32, failed: u32, skipped: u32) {
        self.summaries += 1;
        self.add("failed", failed);
        self.add("skipped", skipped);
        self.add("passed", total.saturating_sub(failed).saturating_sub(skipped));
    }

    fn add(&mut self, what: &str, count: u32) {
        if what == "xfailed" {
            self.expected_failures = self.expected_failures.saturating_add(count);
        }
        let total = match what {
            "pass" | "passed" | "passing" | "xfailed" | "xpassed" => &mut self.passed,
            "fail" | "failed" | "failing" | "cancelled" => &mut self.failed,
            "skip" | "skipped" | "ignored" | "pending" | "todo" => &mut self.skipped,
            _ => return,
        };
        // Bounded, so that sums cannot overflow.
        *total = total.saturating_add(count).min(1 << 30);
    }
}

fn number(text: &str) -> Option<u32> {
    text.trim().trim_end_matches('.').parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_total_is_split_by_outcome() {
        for (line, expected) in [
            ("5 examples, 1 failure, 2 pending", [2, 1, 2]),
            ("4 runs, 9 assertions, 1 failures, 1 errors, 1 skips", [1, 2, 1]),
            ("Tests: 3, Assertions: 2, Skipped: 1.", [2, 0, 1]),
            ("OK (2 tests, 5 assertions)", [2, 0, 0]),
            ("[WARNING] Tests run: 3, Failures: 0, Errors: 0, Skipped: 1", [2, 0, 1]),
            (
                "Failed!  - Failed:     1, Passed:     4, Skipped:     2, Total:     7, Duration: 9 ms - A.dll",
                [4, 1, 2],
            ),
            ("No test matches the given testcase filter `Name~Cart` in /shop/A.dll", [0, 0, 0]),
        ] {
            let Counts { passed, failed, skipped, summaries, .. } = Counts::read(&[line]);
            assert_eq!(([passed, failed, skipped], summaries), (expected, 1), "{line}");
        }
    }
}
