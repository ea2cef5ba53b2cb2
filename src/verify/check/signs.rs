//! Looks for the signs of failure that a plan's `<fails_when>` names.

use crate::plan::{Sign, TestOutcome};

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

/// As whole words, so that "10 passed" is not "0 passed", and not where it is counted as none.
fn prints(output: &str, text: &str) -> bool {
    let joins = |a: Option<char>, b: Option<char>| [a, b].into_iter().all(|c| c.is_some_and(char::is_alphanumeric));
    output.match_indices(text).any(|(at, _)| {
        let (before, after) = (&output[..at], &output[at + text.len()..]);
        let is_none = before.ends_with(' ') && before.split_whitespace().next_back() == Some("0");
        !joins(before.chars().next_back(), text.chars().next())
            && !joins(text.chars().next_back(), after.chars().next())
            && !is_none
    })
}
