//! Looks for phrases in prose, as whole words and in any case.

use regex::Regex;

/// "No errors" and its kin are one of these, a few words, and one of [`MISHAPS`]. They mean success.
const DENIALS: &[&str] = &["no", "zero", "0", "without", "not", "never"];
const MISHAPS: &[&str] = &[
    "error",
    "errors",
    "failure",
    "failures",
    "failed",
    "failing",
    "warning",
    "warnings",
    "regression",
    "regressions",
    "issues",
    "crash",
    "crashes",
    "crashing",
    "throwing",
];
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
    "will be written",
    "will be created",
    "will be added",
    "end of plan",
    "end of the plan",
    "after task",
    "after plan",
    "next task",
    "next plan",
    "later task",
    "later plan",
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
        for word in text.replace("!=", " not ").split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.' | '/')) {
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
        let words: Vec<&str> = self.0.split(' ').collect();
        let (mut kept, mut index) = (Vec::new(), 0);
        while let Some(&word) = words.get(index) {
            let mishap = words[index + 1..].iter().take(4).rposition(|word| MISHAPS.contains(word));
            let is_status = word == "0" && matches!(kept.last(), Some(&("exit" | "exits" | "code" | "status")));
            match mishap.filter(|_| DENIALS.contains(&word)) {
                Some(distance) => index += distance + 1,
                None if is_status => {}
                None => kept.push(word),
            }
            index += 1;
        }
        Self(kept.join(" ")).has(phrases)
    }
}

/// The sentences of a text, and its lines.
pub(super) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split(". ")).flat_map(|sentence| sentence.split("; "))
}
