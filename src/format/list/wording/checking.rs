//! Steps that look at the work or commit it, and so change no file.

use super::handing_over::hands_over;
use super::title::Title;
use super::words::{Words, clauses};

const EDITING: &[&str] = &["add", "write", "implement", "return"];
const SAVING: &[&str] = &["save", "store", "load", "restore", "persist", "create"];
const CHECKING: &[&str] =
    &["run", "rerun", "re run", "verify", "confirm", "check", "checkpoint", "final", "ensure", "validate", "expected"];
/// What such a step is about if it asks for no work, as "Validate the address" does.
const CHECKED: &[&str] = &[
    "test",
    "tests",
    "suite",
    "pass",
    "passes",
    "passing",
    "green",
    "works",
    "build",
    "builds",
    "lint",
    "linter",
    "linters",
    "typecheck",
    "coverage",
    "acceptance",
    "requirements",
    "quickstart",
    "verification",
    "final validation",
];
/// With these, "Test" is no verb.
const TEST_TOOLING: &[&str] =
    &["setup", "harness", "runner", "infrastructure", "fixtures", "utilities", "helpers", "framework", "data"];
/// Kiro names these in the language of the list.
const CHECKPOINT: &[&str] = &[
    "checkpoint",
    "チェックポイント",
    "检查点",
    "檢查點",
    "체크포인트",
    "контрольная точка",
    "punto de control",
    "point de contrôle",
    "ponto de verificação",
];
const LAST: &[&str] = &["final ", "最終", "最终", "финальная "];

/// Whether a step only looks at the work.
pub(crate) fn only_checks(text: &str) -> bool {
    let rest = Title::of(text).rest;
    Words::of(rest).starts(CHECKING) || (rest.starts_with('`') && Words::of(rest).has(&["pass", "passes"]))
}

/// Whether an agent can do a whole item without changing anything. In doubt it cannot, and must say so if it did.
pub(crate) fn needs_no_edit(text: &str) -> bool {
    let rest = Title::of(text).rest;
    let words = Words::of(rest);
    let clauses = clauses(rest);
    let is_checkpoint = clauses.first().is_some_and(|opening| {
        let opening = opening.as_str().trim_matches(|c: char| c == ' ' || c.is_ascii_digit());
        CHECKPOINT.contains(&LAST.iter().find_map(|word| opening.strip_prefix(word)).unwrap_or(opening))
    });
    if is_checkpoint {
        return !clauses.get(1).is_some_and(|next| next.starts(EDITING) || next.starts(SAVING));
    }
    // `requirements.txt` is no word about requirements, but `quickstart.md` is what it says.
    let is_file =
        |word: &&str| word.trim_end_matches(['.', ',']).contains('.') && !word.contains(".md") && !word.contains('`');
    let said = Words::of(&rest.split(' ').filter(|word| !is_file(word)).collect::<Vec<_>>().join(" "));
    let is_look = only_checks(text) && said.has(CHECKED) && !words.has(EDITING);
    // "Commit offsets after the batch is written" is a feature.
    let is_for_git =
        words.as_str().split_whitespace().count() <= 3 || words.has(&["changes", "git", "message", "work"]);
    let runs_a_command = words.starts(&["run", "rerun", "re run"]) && rest.contains('`');
    runs_a_command || (only_commits(text) && is_for_git) || is_look
}

/// Whether a box only names the testing that the boxes under it spell out.
pub(crate) fn only_names_testing(text: &str) -> bool {
    let words = Words::of(Title::of(text).rest);
    let is_a_name = words.ends(&["tests", "testing", "acceptance", "qa"]) || words.as_str().ends_with("テスト ");
    words.after(&["test"]).is_some_and(|object| !object.starts(&["and"]) && !object.has(TEST_TOOLING))
        || is_a_name && !words.has(&["and", "with", "for"])
}

/// Whether a step is one that the runner takes itself.
pub(crate) fn only_commits(text: &str) -> bool {
    let words = Words::of(Title::of(text).rest);
    words.starts(&["commit", "git commit", "final commit"]) || hands_over(text)
}
