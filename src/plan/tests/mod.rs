//! Whole plans, in the forms that real ones take.

mod frontmatter;
mod properties;
mod tasks;

use std::path::Path;

use super::Plan;
use super::parse::parse;

const FRONTMATTER: &str = "---\nwave: 1\n---\n";
const TASK: &str = "<task type=\"auto\">\n  <name>Work</name>\n</task>\n";

/// The plan, and each diagnostic as `code:line`.
fn read(text: &str) -> (Plan, Vec<String>) {
    let (plan, diagnostics) = parse(Path::new("phases/07-x/07-02-PLAN.md"), text);
    (plan, diagnostics.iter().map(|diagnostic| format!("{}:{}", diagnostic.code, diagnostic.line)).collect())
}

#[track_caller]
fn read_quietly(text: &str) -> Plan {
    let (plan, diagnostics) = read(text);
    assert_eq!(diagnostics, [""; 0], "{text}");
    plan
}

#[test]
fn the_objective_gives_the_title_and_context_the_references() {
    let plan = read_quietly(include_str!("../../../fixtures/plans/prose-checks-PLAN.md"));
    assert_eq!(plan.title, "Add CSV export to the ledger");
    assert_eq!(plan.references, [".planning/STATE.md", "src/ledger/export.py"]);
    assert_eq!(plan.summary_path(), Path::new("phases/07-x/07-02-SUMMARY.md"));
    assert_eq!(plan.files().len(), 4);
}

#[test]
fn a_file_is_mentioned_by_path_name_or_folder() {
    let plan =
        read_quietly(&format!("{FRONTMATTER}Drop old.rs, legacy/ and `vendor`. Keep src/lib.rs and docs.\n{TASK}"));
    let mentions = |path: &str| plan.mentions(Path::new(path));
    assert!(["src/old.rs", "legacy/deep/a.rs", "vendor/a.c", "src/lib.rs"].into_iter().all(mentions));
    assert!(!["src/main.rs", "docs/a.md", "ld.rs", "src/lib"].into_iter().any(mentions));
}
