//! What each fuzz target does with its input. `docs/plans.md` says how to run them.
//!
//! planwave exports only `main`, so the modules under test are included by path, with those that they use.

#![expect(dead_code, unused_imports, reason = "the targets reach only part of each module")]

#[path = "../../../src/diagnostic/mod.rs"]
mod diagnostic;
#[path = "../../../src/error.rs"]
mod error;
#[path = "../../../src/event/mod.rs"]
mod event;
#[path = "../../../src/harness/mod.rs"]
mod harness;
#[path = "../../../src/plan/mod.rs"]
mod plan;
#[path = "../../../src/process/mod.rs"]
mod process;
#[path = "../../../src/project/mod.rs"]
mod project;
#[path = "../../../src/text.rs"]
mod text;

use std::path::Path;

use harness::{Ended, Reader, Source, Turn};

const PATH: &str = "01-01-PLAN.md";

/// Any bytes give tasks or an error, and diagnostics that can be shown.
pub fn plan(bytes: &[u8]) {
    let text = text::decode(bytes);
    let (plan, diagnostics) = plan::parse(Path::new(PATH), &text);
    assert!(!plan.tasks.is_empty() || diagnostics.iter().any(diagnostic::Diagnostic::is_error));
    assert!(plan.tasks.iter().all(|task| text.contains(&task.text) && !task.name.is_empty()));
    for diagnostic in diagnostics {
        assert!(!diagnostic.render(false).contains('\x1b'));
    }
}

/// Any text is read as a command and as prose, and each check is a gate or says why not. Nothing is run.
pub fn checks(text: &str) {
    let tasks =
        format!("<task><verify><automated>{text}</automated></verify></task><task><verify>{text}</verify></task>");
    let (plan, _) = plan::parse(Path::new(PATH), &tasks);
    for check in plan.tasks.iter().flat_map(|task| &task.checks) {
        assert_ne!(check.gate.is_some(), check.why_not.is_some());
    }
}

/// Every adapter takes any output, on any stream.
pub fn harness_output(bytes: &[u8]) {
    let output = String::from_utf8_lossy(bytes);
    let reader = |name| Reader::new(name, None, event::Usage::default());
    let readers = ["claude", "codex", "opencode", "gemini", "aider", "script"].map(reader);
    for mut reader in readers.into_iter().chain([reader("acp").asking(Turn::default())]) {
        for source in [Source::Stdout, Source::Stderr, Source::Events] {
            reader.read(source, &output);
        }
        reader.conclude(Ended { status: Some(bytes.len() as i32 % 3), ..Ended::default() }, || false);
    }
}
