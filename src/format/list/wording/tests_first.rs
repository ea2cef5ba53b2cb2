//! Steps that write a test before its code, and so leave it failing.

use super::title::Title;
use super::words::{Words, clauses, prose};

const FAILING: &[&str] = &[
    "failing test",
    "failing tests",
    "failing unit",
    "test must fail",
    "tests must fail",
    "test should fail",
    "tests should fail",
    "fail before",
    "fail first",
    "fail initially",
    "fail until",
    "test fails",
    "tests fail",
    "expected fail",
    "red phase",
];
/// These may as well describe the product, as in "a wrong password should fail".
const MAYBE_FAILING: &[&str] = &[
    "must fail",
    "should fail",
    "it fails",
    "they fail",
    "it must fail",
    "it should fail",
    "they must fail",
    "they should fail",
];
const SEEING_RED: &[&str] = &["verify red", "confirm red", "expect red", "be red"];
const WATCHING: &[&str] = &["run", "verify", "confirm", "ensure", "make sure", "see", "watch"];
/// Before "fail", these make it something to avoid, or something that the product reacts to.
const DENYING: &[&str] = &["no", "none", "not", "don t", "doesn t", "never", "without", "any", "when", "whenever"];

/// Whether a group's title says that it holds only tests for the code of later groups.
pub(crate) fn is_tests_first(title: &str) -> bool {
    let rest = Title::of(title).rest;
    let words = Words::of(rest);
    (words.starts(&["tests first"]) || is_marked_red(rest)) && !words.has(&["then", "green"])
}

/// Whether a title or an introduction says that tests are written before their code.
pub(crate) fn puts_tests_first(text: &str) -> bool {
    let words = Words::of(text);
    speaks_of_tests(&words) && (words.has(&["tdd"]) || words.has(FAILING) || words.has(MAYBE_FAILING))
}

/// Whether a box asks for a test and for nothing that would make it pass.
pub(crate) fn only_writes_tests(text: &str) -> bool {
    let words = Words::of(&text.replace('`', ""));
    speaks_of_tests(&words) && !words.has(&["implement", "pass", "passes", "green"])
}

pub(crate) fn leaves_tests_failing(text: &str) -> bool {
    let (words, rest) = (Words::of(text), Title::of(text));
    let says_red = prose(text).split(|c: char| !c.is_alphanumeric()).any(|word| word == "RED")
        && (speaks_of_tests(&words) || is_marked_red(text) || is_marked_red(rest.rest) || words.ends(SEEING_RED));
    let clauses = clauses(text);
    // With an object, as in "verify failure responses", the failure is the product's.
    let sees_failure = clauses.iter().any(|clause| clause.ends(&["verify fail", "verify failure"]));
    let opens_clause =
        prose(text).split(['(', ',', ';', '.', '-', '–', '—']).any(|clause| Words::of(clause).starts(MAYBE_FAILING));
    let is_watched = words.has(MAYBE_FAILING) && words.has(WATCHING);
    let ends_failure = words.has(&["fix", "pass", "passes", "green", "implement", "if", "no failing"])
        || Words::of(Title::of(text).rest).starts(&[
            "remove",
            "delete",
            "repair",
            "resolve",
            "update the failing",
            "update failing",
        ]);
    let is_undenied = |lead: &str| {
        let verb =
            [" and ", " confirm ", " verify ", " see "].iter().filter_map(|word| format!("{lead} ").rfind(word)).max();
        !Words::of(&lead[verb.unwrap_or(0)..]).has(DENYING)
    };
    let mut leads = clauses.iter().filter_map(|clause| Some(clause.as_str().split_once(" fail")?.0));
    let is_wanted = leads.any(is_undenied) || words.has(&["red phase"]);
    (says_red || (is_wanted && (sees_failure || words.has(FAILING) || opens_clause || is_watched))) && !ends_failure
}

/// Also within a word, since Japanese has no spaces.
fn speaks_of_tests(words: &Words) -> bool {
    words.has(&["test", "tests", "tdd"]) || words.as_str().contains("テスト")
}

fn is_marked_red(text: &str) -> bool {
    clauses(&text.replace(',', "")).iter().any(|clause| clause.is(&["red", "red phase", "tdd red"]))
}
