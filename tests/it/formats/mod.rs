//! Task lists in other formats than GSD's.

mod corpus;
mod naming;
mod progress;
mod running;

use std::fs;

use regex::Regex;
use serde_json::Value;
use walkdir::WalkDir;

use crate::support::{Sandbox, in_checkout};

const TODO: &[&str] = &["run", "TODO.md", "--json"];

/// Adds a line to each file in `box/` that its prompt names before the checks, so that work done twice, or unasked, shows.
const COOK: &str = r#"
cook() {
  mkdir -p box
  for file in $(sed '/<checks>/,$d' "$OUT/prompt-$ID-$PLANWAVE_ATTEMPT" | grep -o 'box/[a-z]*\.txt' | sort -u); do echo "$ID" >> "$file"; done
}
"#;

/// A project with the files of `fixtures/formats/FORMAT`, not yet committed, whose agent can `cook`.
fn fixture(format: &str, agent: &str) -> Sandbox {
    let folder = in_checkout(&format!("fixtures/formats/{format}"));
    let files = WalkDir::new(&folder).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    files.fold(Sandbox::new().agent(&format!("{COOK}{agent}")), |sandbox, file| {
        sandbox.file(file.path().strip_prefix(&folder).unwrap().to_str().unwrap(), fs::read(file.path()).unwrap())
    })
}

/// A committed project with one list, `TODO.md`.
fn checklist(text: &str, agent: &str) -> Sandbox {
    Sandbox::new().agent(&format!("{COOK}{agent}")).file("TODO.md", text).commit()
}

/// What stands in each box of a list's text, code blocks included.
fn marks(text: &str) -> String {
    Regex::new(r"(?m)^\s*(?:[-*]|\d\.) \[([^P])\]")
        .unwrap()
        .captures_iter(text)
        .map(|found| found[1].to_owned())
        .collect()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().expect("a list")
}

fn tasks(report: &Value) -> impl Iterator<Item = &Value> {
    items(&report["plans"]).iter().flat_map(|plan| items(&plan["tasks"]))
}
