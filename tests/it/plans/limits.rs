//! Hostile plans are refused or read within 150 MB and 5 seconds.

use std::fs::File;

use super::items;
use crate::support::Sandbox;

const PATH: &str = ".planning/phases/01-work/01-01-PLAN.md";
const TASK: &str = "<task>\n<name>Work</name>\n</task>\n";

/// The codes that `validate` reports. The kernel enforces the limits, on processor time so that load cannot matter.
#[track_caller]
fn codes(sandbox: &Sandbox) -> Vec<String> {
    let limited = "ulimit -t 5; ulimit -d 150000; exec \"$0\" validate --json";
    let output = sandbox.program("bash").args(["-c", limited, env!("CARGO_BIN_EXE_planwave")]).output().unwrap();
    let ran = crate::support::Ran::from(output);
    assert!(matches!(ran.code, Some(0 | 1)), "{:?}: {:.300}", ran.code, ran.stderr);
    items(&ran.json()["diagnostics"]).iter().map(|diagnostic| diagnostic["code"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn codes_of(yaml: &str, body: &str) -> Vec<String> {
    codes(&Sandbox::bare().file(PATH, format!("---\n{yaml}\n---\n{body}")))
}

#[test]
fn a_huge_file_is_refused_unread() {
    let sandbox = Sandbox::bare().file(PATH, TASK);
    File::options().write(true).open(sandbox.root.join(PATH)).unwrap().set_len(200 << 20).unwrap();
    assert_eq!(codes(&sandbox), ["plan-too-large"]);
}

#[test]
fn aliases_are_never_expanded() {
    let level = |n: u32| format!("a{}: &a{} [{}]\n", n + 1, n + 1, format!("*a{n},").repeat(9));
    let bomb = format!("a0: &a0 [x]\n{}must_haves: *a30", (0..30).map(level).collect::<String>());
    assert_eq!(codes_of(&bomb, TASK), [""; 0]);
}

#[test]
fn deep_nesting_is_refused() {
    assert_eq!(codes_of(&format!("depends_on: {}", "[".repeat(100_000)), TASK), ["plan-too-large"]);
    assert_eq!(codes_of(&format!("depends_on:\n{}x", "- ".repeat(20_000)), TASK), ["unreadable-field"]);
    for opener in ["$(", "( ", "if ", "> ", "\"$(`"] {
        assert_eq!(codes_of("", &format!("<task>\n<verify>{}</verify>\n</task>", opener.repeat(3_000))), [""; 0]);
    }
}

#[test]
fn floods_of_tags_are_refused() {
    for tag in ["<task>", "<task>\n", "<a>", "<task \"x\" \"", "```\n"] {
        assert_eq!(codes_of("", &tag.repeat(100_000)), ["plan-too-large"], "{tag}");
    }
    assert_eq!(codes_of("", &TASK.repeat(2_001)), ["plan-too-large"]);
    let checks = format!("<task><verify>{}</verify></task>\n", "ls\n".repeat(5_000));
    assert_eq!(codes_of("", &checks.repeat(100)), ["plan-too-large"]);
}

#[test]
fn floods_within_the_limits_are_read() {
    let floods = [
        ("<verify>\n", 40_000),
        ("<!--\n", 100_000),
        ("<![CDATA[", 50_000),
        ("` <", 100_000),
        ("\n", 1_000_000),
        ("<", 500_000),
    ];
    for (piece, count) in floods {
        let codes = codes_of("", &format!("<task>\n{}\n</task>", piece.repeat(count)));
        assert!(!codes.contains(&"plan-too-large".to_owned()), "{piece}");
    }
    assert_eq!(codes_of(&"wave: 1\n".repeat(10_000), TASK).len(), 100);
}
