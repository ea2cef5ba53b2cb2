//! Task lists in other formats than GSD's.

mod corpus;

use std::fs;

use serde_json::Value;
use walkdir::WalkDir;

use crate::support::{Sandbox, in_checkout};

/// Adds a line to each file in `box/` that its prompt names, so that work done twice, or unasked, shows.
const COOK: &str = r#"
cook() {
  mkdir -p box
  for file in $(grep -o 'box/[a-z]*\.txt' "$OUT/prompt-$ID-$PLANWAVE_ATTEMPT" | sort -u); do echo "$ID" >> "$file"; done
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

fn items(list: &Value) -> &[Value] {
    list.as_array().expect("a list")
}

fn tasks(report: &Value) -> impl Iterator<Item = &Value> {
    items(&report["plans"]).iter().flat_map(|plan| items(&plan["tasks"]))
}
