//! Tells a gate that acts on the world, and so must not run more often than its plan asks.
//!
//! A wrong yes only costs a run before the task, so the words are read generously.

use super::program::{Call, Role};
use super::shell::Script;

/// Beginnings of words.
const ACTS: &[&str] = &[
    "migrat",
    "seed",
    "send",
    "deploy",
    "publish",
    "upload",
    "notif",
    "mail",
    "upgrade",
    "downgrade",
    "rollback",
    "backfill",
    "ingest",
    "provision",
    "populate",
    "insert",
    "charge",
    "webhook",
    "install",
    "smtp",
    "ecto",
    "db",
];
const WHOLE_WORDS: &[&str] = &["post", "put", "sync", "push", "load", "loaddata", "import", "update", "delete", "drop"];
const WRITES_IN_CODE: &[&str] = &["insert into", "delete from", "drop table", "create table", "fetch(", ".post("];

pub(super) fn acts(script: &Script) -> bool {
    let documents = || script.statements.iter().flat_map(|statement| &statement.documents);
    documents().any(|code| code_acts(code)) || script.commands().map(Call::of).any(|call| call_acts(&call))
}

fn call_acts(call: &Call) -> bool {
    match call.role() {
        Role::Asserts | Role::Prints => call.inline_code().is_some_and(code_acts),
        _ if call.has_arg(&["--help", "--version", "--dry-run"]) => false,
        // In `cargo test seed` the last word only picks tests, but `make seed test` does both.
        Role::Tests | Role::Builds => {
            matches!(call.program, "make" | "just" | "rake" | "rails")
                && call.targets().any(|target| !target.contains("test") && names_an_act(target))
        }
        Role::Other => names_an_act(call.program) || call.args.iter().any(|arg| names_an_act(arg)),
        Role::Searches | Role::Probes | Role::SetsUp => false,
    }
}

fn names_an_act(text: &str) -> bool {
    let text = text.to_lowercase();
    text.split(|c: char| !c.is_alphabetic()).any(|word| WHOLE_WORDS.contains(&word) || starts_an_act(word))
}

fn starts_an_act(word: &str) -> bool {
    ACTS.iter().any(|act| word.starts_with(act))
}

/// Importing `send_mail` sends nothing; calling it does.
fn code_acts(code: &str) -> bool {
    let code = code.to_lowercase();
    let mut called =
        code.rsplit('(').skip(1).filter_map(|text| text.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
    WRITES_IN_CODE.iter().any(|text| code.contains(text)) || called.any(|name| name.split('_').any(starts_an_act))
}
