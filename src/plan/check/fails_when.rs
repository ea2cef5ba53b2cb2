//! Reads `<fails_when>`, the prose that names the signs of a command's failure.

use super::expectation::Expectation;
use super::gate::{Doubt, Judged, Sign};
use super::measure::measure;
use super::pipeline::Reading;
use super::program::Role;
use super::shell::Script;
use super::wording::Wording;

const OUTPUT: &[&str] = &[
    "output", "stdout", "stderr", "summary", "prints", "printed", "print", "reports", "shows", "says", "appears",
    "line",
];
/// What may stand around a quoted text without changing its meaning.
const AROUND: &[&str] = &[
    "the", "a", "any", "its", "it", "in", "on", "is", "does", "from", "contains", "contain", "includes", "include",
    "show", "appear", "text", "string", "command", "run", "when", "if", "with", "final", "present",
];
const ABSENCE: &[&str] = &["no", "not", "lacks", "missing", "absent", "without", "never"];
const NO_TESTS: &[&str] =
    &["0 passed", "0 passing", "0 tests", "zero tests", "no tests", "no test files", "0 items", "pass 0", "tests 0"];
const FAILING_STATUS: &[&str] = &["non zero", "nonzero"];
const EXIT: &[&str] = &["exit", "exits"];
/// A clause with one of these is about what is printed, which the exit status need not reflect.
const PRINTED: &[&str] =
    &["output", "stdout", "stderr", "log", "line", "prints", "printed", "contains", "includes", "appears"];
const SUCCEEDING: &[&str] = &["exits 0", "exits zero", "exit 0", "exit code 0", "exit status 0", "exit code is 0"];
const ANYTHING: &[&str] =
    &["any output", "any match", "any matches", "any line is", "any lines", "any hit", "any result", "prints anything"];
const NOTHING: &[&str] = &["no output", "no match", "no matches", "prints nothing", "empty output", "output is empty"];
const NONE_COUNTED: &[&str] = &["count is 0", "count of 0", "prints 0", "count is zero", "output is 0", "returns 0"];

/// Gives the gate of `script` the signs that can be read. The rest are listed as not checked.
pub(super) fn apply(text: &str, script: &Script, judged: Result<Judged, Doubt>) -> Result<Judged, Doubt> {
    let clauses = clauses(text);
    let says = |phrases: &[&str]| clauses.iter().any(|clause| Wording::of(clause).has(phrases));
    let last = script.statements.last().and_then(|statement| statement.pipelines.last()).ok_or(Doubt::Unclear)?;
    let reading = Reading::of(last);
    let call = reading.call.as_ref();
    let searches = reading.role() == Role::Searches && !last.negated;
    let lists =
        call.is_some_and(|call| matches!(call.program, "find" | "gofmt" | "git") && call.role() == Role::Prints);
    let least = clauses.iter().find_map(|clause| least_count(clause)).filter(|_| reading.counts);
    let is_reversed = |clause: &&str| {
        let words = Wording::of(clause);
        words.as_str().split(' ').count() < 8
            && words.has(SUCCEEDING)
            && !words.has(&["not", "t", "with", "but", "and"])
    };
    let wanted = match least {
        Some(least) => Some(Expectation::AtLeast(least)),
        None if (searches || lists) && !reading.counts && says(ANYTHING) => Some(Expectation::Nothing),
        None if clauses.iter().any(is_reversed) && !last.negated => return Err(Doubt::Unclear),
        None => None,
    };
    if let Some(wanted) = wanted {
        return measure(script, wanted).map(|gate| Judged { gate, left_out: Vec::new() }).ok_or(Doubt::Unclear);
    }
    let mut judged = judged?;
    for clause in clauses {
        let words = Wording::of(clause);
        let is_plain_failure = words.has(EXIT) || (words.expects_failure() && words.as_str().split(' ').count() < 8);
        let is_status =
            words.has(FAILING_STATUS) || (searches && words.has(NOTHING)) || (is_plain_failure && !words.has(PRINTED));
        judged.gate.signs.extend(words.has(NO_TESTS).then_some(Sign::NoTests));
        match quoted_sign(clause) {
            Some(sign) => judged.gate.signs.push(sign),
            None if is_status || words.has(NO_TESTS) => {}
            None => judged.left_out.push((format!("fails when {clause}"), Doubt::Prose)),
        }
    }
    Ok(judged)
}

/// The alternatives of a sentence. Quoted text stays whole.
fn clauses(text: &str) -> Vec<&str> {
    let (mut clauses, mut start, mut quote) = (Vec::new(), 0, None);
    for (index, c) in text.char_indices() {
        match (quote, c) {
            (None, '"' | '`') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, _) if index >= start => {
                if let Some(mark) =
                    [",", ";", " or ", " OR ", ". "].iter().find(|mark| text[index..].starts_with(**mark))
                {
                    clauses.push(&text[start..index]);
                    start = index + mark.len();
                }
            }
            _ => {}
        }
    }
    clauses.push(&text[start..]);
    clauses.into_iter().map(|clause| clause.trim().trim_end_matches('.')).filter(|clause| !clause.is_empty()).collect()
}

/// As in `the output contains "FAIL"`, or `"OK" is absent from the output`.
fn quoted_sign(clause: &str) -> Option<Sign> {
    let quote = clause.chars().find(|c| matches!(c, '"' | '`'))?;
    let [before, text, after] = clause.split(quote).collect::<Vec<_>>()[..] else { return None };
    let around = Wording::of(&format!("{before} {after}"));
    let is_understood = |word: &str| [OUTPUT, AROUND, ABSENCE].iter().any(|list| list.contains(&word));
    let is_pattern =
        text.contains(['<', '*', '|', '…', '\\', '{']) || text.split(' ').any(|word| matches!(word, "N" | "..."));
    if text.trim().is_empty()
        || is_pattern
        || !around.has(OUTPUT)
        || !around.as_str().split_whitespace().all(is_understood)
    {
        return None;
    }
    match around.has(ABSENCE) {
        // Planners guess at counts, as in "5 passed".
        true => (!text.contains(|c: char| c.is_ascii_digit())).then(|| Sign::Lacks(text.to_owned())),
        false => Some(Sign::Prints(text.to_owned())),
    }
}

fn least_count(clause: &str) -> Option<u32> {
    let words = Wording::of(clause);
    let below = |mark: &&str| words.as_str().split_once(*mark)?.1.split(' ').next()?.parse().ok();
    [" less than ", " fewer than ", " below "].iter().find_map(below).or(words.has(NONE_COUNTED).then_some(1))
}
