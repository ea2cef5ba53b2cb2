//! Looks for the signs of failure that a plan's `<fails_when>` names.

use crate::plan::{Sign, TestOutcome};

/// What makes another form of the same word.
const ENDINGS: [&str; 6] = ["s", "ed", "ing", "ings", "ure", "ures"];

/// Why a run that succeeded has failed all the same.
pub(super) fn shown(signs: &[Sign], output: &str, tests: Option<TestOutcome>) -> Option<String> {
    let reason = signs.iter().find_map(|sign| match sign {
        Sign::NoTests => (tests == Some(TestOutcome::NoneRan)).then(|| "it ran no tests".to_owned()),
        // A runner's own count outranks a word in a test's name, or the "0 passed" of an empty target.
        Sign::Prints(text) if tests == Some(TestOutcome::Passed) && is_about_results(text) => None,
        Sign::Prints(text) => prints(output, text).then(|| format!("it printed `{text}`")),
        Sign::Lacks(text) => (!output.contains(text)).then(|| format!("it did not print `{text}`")),
    })?;
    Some(format!("{reason}, which the plan counts as a failure"))
}

fn is_about_results(text: &str) -> bool {
    let text = text.to_lowercase();
    ["fail", "error", "0 pass", "0 tests", "no test"].iter().any(|word| text.contains(word))
}

/// As whole words or forms of them, so that "10 passed" is not "0 passed", and not where it is counted as none.
fn prints(output: &str, text: &str) -> bool {
    output.match_indices(text).any(|(at, _)| {
        let (before, after) = (&output[..at], &output[at + text.len()..]);
        let is_joined = |c: char| c.is_alphanumeric();
        let lead = if text.starts_with(is_joined) { before.trim_end_matches(is_joined) } else { before };
        let rest = if text.ends_with(is_joined) { after.trim_start_matches(is_joined) } else { after };
        let count = lead.strip_suffix(' ').and_then(|lead| lead.split_whitespace().next_back()).unwrap_or_default();
        let is_label = text.ends_with(':') || rest.starts_with(':');
        count != "0"
            && match (&before[lead.len()..], &after[..after.len() - rest.len()]) {
                ("", "") => true,
                // `Error` in `TypeError:`
                (head, "") => is_label && [head, text].iter().all(|part| is_capitalised(part)),
                // `FAIL` in `FAILED`, `error` in `2 errors`
                ("", ending) if ENDINGS.contains(&ending.to_lowercase().as_str()) => {
                    let is_verdict = is_label || ending.starts_with(char::is_uppercase) || count.parse::<u32>().is_ok();
                    is_verdict && !count.eq_ignore_ascii_case("no") && !lead.ends_with('_') && !counts_none(rest)
                }
                _ => false,
            }
    })
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

/// As after the label in `Failures: 0, Errors: 0`.
fn counts_none(after_label: &str) -> bool {
    let value = after_label.trim_start_matches([':', '=', ' ']).split(|c: char| !c.is_alphanumeric()).next();
    value.is_some_and(|value| value == "0" || value.eq_ignore_ascii_case("none"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_is_found_in_other_forms_but_not_in_other_words() {
        for (text, output, is_found) in [
            ("Error:", "TypeError: x", true),
            ("Error", "OSError: x", true),
            ("FAIL", "FAILED: x", true),
            ("WARN", "[WARNING] x", true),
            ("error", "Found 2 errors.", true),
            ("error", "Found 0 errors.", false),
            ("error", "checked src/errors.ts for errors", false),
            ("Error", "ErrorBoundary onError: set", false),
            ("FAIL", "PASSED=3 FAILED=0", false),
            ("FAIL", "NO FAILURES in FAILOVER", false),
            ("Fail", "Failures: 0, Errors: 0", false),
            ("0 passed", "10 passed", false),
        ] {
            assert_eq!(prints(output, text), is_found, "`{text}` in `{output}`");
        }
    }
}
