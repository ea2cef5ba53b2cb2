//! Looks for phrases in prose, as whole words and in any case.

use std::sync::LazyLock;

use regex::Regex;

/// "No errors" and its kin, whose negation and whose mention of failure both mean success.
static NO_FAILURES: LazyLock<Regex> = LazyLock::new(|| {
    let failure = "(errors?|failures?|failed|failing|warnings?|regressions?|issues|crash(es|ing)?|throwing)";
    pattern(&format!(" (no|zero|0|without|not|never)( [a-z0-9]+){{0,3}}? {failure}( (or|and) {failure})? "))
});

const NEGATIONS: &[&str] = &[
    "no",
    "not",
    "none",
    "nothing",
    "never",
    "zero",
    "0",
    "empty",
    "without",
    "only",
    "removed",
    "gone",
    "absent",
    "deleted",
    "missing",
    "cannot",
    "t",
    "removal",
    "absence",
    "instead",
    "replaced",
    "remaining",
    "remain",
    "stale",
];
const FAILURES: &[&str] = &[
    "fail",
    "fails",
    "failed",
    "failing",
    "failure",
    "failures",
    "error",
    "errors",
    "red",
    "non zero",
    "nonzero",
    "exit 1",
    "exits 1",
    "exit 2",
    "exits 2",
    "code 1",
    "code 2",
    "status 1",
    "returns 1",
    "not pass",
    "not compile",
    "t pass",
    "t compile",
    "no test files",
    "no tests",
    "throws",
    "raises",
];
/// Phrases that allow some failures, wherever they stand near a command.
const ALLOWANCES: &[&str] = &[
    "no new",
    "new errors",
    "pre existing",
    "preexisting",
    "ignore",
    "ignoring",
    "ignored",
    "acceptable",
    "baseline",
    "is expected",
    "are expected",
    "expected to fail",
    "will fail",
    "may fail",
    "might fail",
    "will error",
    "is ok",
    "are ok",
    "is fine",
    "are fine",
    "s ok",
    "s fine",
    "unrelated",
    "known",
    "not yet",
    "until",
    "may have",
    "will have",
    "may show",
    "may still",
    "existing errors",
    "existing failures",
    "as before",
    "aside from",
    "besides",
    "beyond",
];
/// Phrases that make the sentence around a command conditional.
const CONDITIONS: &[&str] = &[
    "if",
    "unless",
    "may",
    "might",
    "except",
    "excluding",
    "other than",
    "apart from",
    "outside",
    "optional",
    "optionally",
    "passes or",
    "succeeds or",
    "or equivalent",
    "or similar",
    "temporarily",
    "e g",
    "alternatively",
    "once",
    "otherwise",
];

/// Patterns are ASCII, which keeps their compilation short.
pub(super) fn pattern(source: &str) -> Regex {
    regex::RegexBuilder::new(source).unicode(false).build().expect("the pattern is valid")
}

/// Lowercase words, each between single spaces.
pub(super) struct Wording(String);

impl Wording {
    pub(super) fn of(text: &str) -> Self {
        let mut words = String::with_capacity(text.len() + 2);
        words.push(' ');
        // A file name or an identifier is one word, so that `error.rs` says nothing about errors.
        for word in text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.' | '/')) {
            match word.trim_matches(['.', '/']) {
                "" => {}
                "e.g" => words.push_str("e g "),
                word => words.extend([word, " "]),
            }
        }
        words.make_ascii_lowercase();
        Self(words)
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.len() == 1
    }

    pub(super) fn has(&self, phrases: &[&str]) -> bool {
        let starts_with =
            |rest: &str, phrase: &str| rest.strip_prefix(phrase).is_some_and(|after| after.starts_with(' '));
        self.0.match_indices(' ').any(|(at, _)| phrases.iter().any(|phrase| starts_with(&self.0[at + 1..], phrase)))
    }

    pub(super) fn negates(&self) -> bool {
        self.has_beyond_no_failures(NEGATIONS)
    }

    pub(super) fn expects_failure(&self) -> bool {
        self.has_beyond_no_failures(FAILURES)
    }

    pub(super) fn allows_failures(&self) -> bool {
        self.has(ALLOWANCES)
    }

    pub(super) fn is_conditional(&self) -> bool {
        self.has(CONDITIONS)
    }

    fn has_beyond_no_failures(&self, phrases: &[&str]) -> bool {
        if !self.has(phrases) {
            return false;
        }
        // Twice, because neighbouring matches share a space.
        let rest = NO_FAILURES.replace_all(&NO_FAILURES.replace_all(&self.0, " "), " ").into_owned();
        Self(
            rest.replace(" exits 0 ", " ").replace(" exit 0 ", " ").replace(" code 0 ", " ").replace(" status 0 ", " "),
        )
        .has(phrases)
    }
}

/// The sentences of a text, and its lines.
pub(super) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split(". ")).flat_map(|sentence| sentence.split("; "))
}
