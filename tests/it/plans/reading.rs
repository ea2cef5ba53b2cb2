//! Plans as people save them, and what is said about the broken ones.

use std::fs;

use serde_json::Value;

use super::{gates, items};
use crate::support::{Sandbox, in_checkout};

const PATH: &str = ".planning/phases/07-export/07-02-PLAN.md";
const SAMPLE: &str = include_str!("../../../fixtures/plans/prose-checks-PLAN.md");

fn validate(contents: impl AsRef<[u8]>) -> Value {
    Sandbox::bare().file(PATH, contents).run(&["validate", "--json"]).json()
}

fn gate_counts(report: &Value) -> Vec<usize> {
    items(&report["plans"][0]["tasks"]).iter().map(|task| gates(task).count()).collect()
}

#[test]
fn each_command_in_prose_is_a_gate() {
    let report = validate(SAMPLE);
    assert_eq!(gate_counts(&report), [3, 4]);
    assert_eq!(report["plans"][0]["tasks"][1]["checks"][3]["command"], "python -m pytest tests/ -v");
    assert!(items(&report["diagnostics"]).is_empty(), "{report}");
}

#[test]
fn the_real_plan_of_the_same_shape_reads_alike() {
    match fs::read(in_checkout("../shared/seeds/000-a-real-plan.md")) {
        Ok(plan) => assert_eq!(gate_counts(&validate(plan)), [3, 4]),
        Err(_) => crate::support::report_skip("the real plan beside the checkout"),
    }
}

#[test]
fn a_plan_reads_like_its_clean_twin_however_it_is_saved() {
    let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = validate(SAMPLE);
    for saved in [windows.into_bytes(), utf16, SAMPLE.replace('\n', "\r").into_bytes()] {
        assert_eq!(validate(saved), clean);
    }
    let mut lower = clean;
    for task in lower["plans"][0]["tasks"].as_array_mut().unwrap() {
        task["lines"] = items(&task["lines"]).iter().map(|line| line.as_u64().unwrap() + 1).collect();
    }
    assert_eq!(validate(format!("\n{SAMPLE}")), lower);
}

#[test]
fn every_problem_is_shown_in_its_place() {
    let broken = SAMPLE.replace("wave: 2", "wave: second").replace("autonomous:", "autonomus:");
    let ran = Sandbox::bare().file(PATH, broken).run(&["validate"]).exits(1);
    let shown = format!(
        "\
error[unreadable-field]: `wave` cannot be read: `second` is not a wave's number
 --> {PATH}:5:1
  |
5 | wave: second
  | ^^^^^^^^^^^^
  |
  = help: write it like `wave: 2`

warning[unknown-key]: the key `autonomus` is ignored
 --> {PATH}:9:1
  |
9 | autonomus: true
  | ^^^^^^^^^
  |
  = help: did you mean `autonomous`?

"
    );
    assert_eq!(ran.stderr, shown);
}

#[test]
fn an_empty_or_binary_file_is_an_error_and_is_still_listed() {
    for (contents, code) in [(&b""[..], "plan-empty"), (b"\x89PNG\r\n\x1a\n\0\0", "plan-not-text")] {
        let report = Sandbox::bare().file(PATH, contents).run(&["validate", "--json"]).exits(1).json();
        assert_eq!((&report["diagnostics"][0]["code"], &report["plans"][0]["id"]), (&code.into(), &"07-02".into()));
    }
}
