//! Frontmatter that is odd, broken or somewhere else.

use super::{TASK, read, read_quietly};
use crate::plan::{Artifact, KeyLink, Plan};

fn with(yaml: &str) -> String {
    format!("---\n{yaml}\n---\n{TASK}")
}

fn order(plan: &Plan) -> (Option<u32>, Vec<&str>) {
    (plan.wave.as_ref().map(|wave| wave.value), plan.depends_on.iter().map(|id| id.value.as_str()).collect())
}

#[test]
fn scheduling_fields_in_every_valid_spelling() {
    for yaml in [
        "wave: 2\ndepends_on: [01, 2.10]",
        "wave: \"2\"\ndepends_on:\n- 01\n- '2.10'",
        "wave: 02 # second\ndepends_on: 01, 2.10",
        "  wave: 2\n  depends_on: [\n    01, # why\n    2.10\n  ]",
        "\"wave\": 2\nids: &ids [01, 2.10]\ndepends_on: *ids",
        "wave: 2\ndepends_on:\n  - plan: 01\n    why: types\n  - 2.10\nnotes: |\n  wave: 9\nrequirement: R-1",
    ] {
        assert_eq!(order(&read_quietly(&with(yaml))), (Some(2), vec!["01", "2.10"]), "{yaml}");
    }
    for yaml in ["depends_on:", "depends_on: []", "depends_on: none", "depends_on: [null]\nwave: ~", ""] {
        assert_eq!(order(&read_quietly(&with(yaml))), (None, vec![]), "{yaml}");
    }
}

#[test]
fn what_can_be_recovered_is_a_located_warning() {
    let fields = "wave: 2\ndepends_on: [07-01]";
    for (text, warning) in [
        (with(&format!("must_haves:\n  key_links:\n    - pattern: \"a\\.b\"\n{fields}")), "invalid-yaml:4"),
        (with(&format!("title: Fix: the thing\n{fields}")), "invalid-yaml:2"),
        (with("wave: 2\n depends_on: [07-01]"), "invalid-yaml:3"),
        (with("wave: 2\ndepends_on:\n\t- 07-01"), "invalid-yaml:4"),
        (with("wave: 2\ndepends_on [07-01]"), "invalid-yaml:3"),
        (with(&format!("wave: 1\n{fields}")), "duplicate-key:3"),
        (with("wave: 2\ndepends-on: [07-01]"), "unknown-key:3"),
        (with(&format!("{fields}\nfiles_modifed: [a]")), "unknown-key:4"),
        (with(&format!("{fields}\nautonomous: maybe")), "ignored-field:4"),
        (format!("# Plan\n\n```yaml\n{fields}\n```\n{TASK}"), "frontmatter-misplaced:3"),
        (format!("# Plan\n---\n{fields}\n---\n{TASK}"), "frontmatter-misplaced:2"),
        (format!("{fields}\n---\n{TASK}"), "frontmatter-misplaced:1"),
        (format!("---\n{fields}\n\n{TASK}\n---\n"), "frontmatter-unclosed:1"),
    ] {
        let (plan, diagnostics) = read(&text);
        assert_eq!((order(&plan), plan.tasks.len()), ((Some(2), vec!["07-01"]), 1), "{text}");
        assert_eq!(diagnostics, [warning], "{text}");
    }
    assert_eq!(read(TASK).1, ["frontmatter-missing:1"]);
}

#[test]
fn doubt_about_order_is_an_error_and_the_rest_is_still_read() {
    for yaml in
        ["wave: two", "wave: -1", "wave: [1", "depends_on: [07-01", "depends_on: {a: b}", "files_modified: [\"a]"]
    {
        let (plan, diagnostics) = read(&with(&format!("{yaml}\ngap_closure: yes")));
        assert_eq!(diagnostics, ["unreadable-field:2"], "{yaml}");
        assert!(plan.gap_closure && plan.tasks.len() == 1);
    }
}

#[test]
fn each_dependency_knows_its_line() {
    let plan = read_quietly(&with("depends_on:\n  - 07-01\n  - 01"));
    assert_eq!(plan.depends_on.iter().map(|id| id.location.line).collect::<Vec<_>>(), [3, 4]);
}

#[test]
fn flags_and_lists() {
    let plan = read_quietly(&with(
        "autonomous: false\nstatus: superseded\nrequirements: [A-1, B-2]\nwrite_scope: src/**\n\
         files_modified:\n  - app/[id]/page.tsx (new)\n  - ./docs/\n  - none",
    ));
    assert!(!plan.autonomous && plan.superseded);
    assert_eq!(plan.requirements, ["A-1", "B-2"]);
    let files: Vec<_> = plan.files_modified.iter().chain(&plan.write_scope).map(ToString::to_string).collect();
    assert_eq!(files, ["app/[id]/page.tsx", "docs/", "src/**"]);
}

#[test]
fn must_haves_in_every_form() {
    let plan = read_quietly(&with(
        r#"must_haves:
  truths:
    - fix #12 is in
    - Errors: are shown
    - statement: It loads
      verification: by hand
  artifacts:
    - path: src/a.rs (new)
      contains: "\bfn run"
      exports: [run, stop]
      min_lines: 20
    - src/b.rs exports stop
    - A migration
  key_links:
    - {from: a, to: b, via: call, pattern: 'run\('}
    - a calls b
  prohibitions:
    - statement: No globals"#,
    ));
    let wanted = plan.must_haves;
    assert_eq!(wanted.truths, ["fix #12 is in", "Errors: are shown", "It loads"]);
    assert_eq!(wanted.prohibitions, ["No globals"]);
    let (contains, exports) = (vec![r"\bfn run".into()], vec!["run".into(), "stop".into()]);
    assert_eq!(
        wanted.artifacts[0],
        Artifact { path: "src/a.rs".into(), provides: None, contains, exports, min_lines: Some(20) }
    );
    assert_eq!([&wanted.artifacts[1].path, &wanted.artifacts[2].path], ["src/b.rs", ""]);
    let link = KeyLink { from: "a".into(), to: "b".into(), via: "call".into(), pattern: Some(r"run\(".into()) };
    assert_eq!(wanted.key_links, [link, KeyLink { via: "a calls b".into(), ..KeyLink::default() }]);
    assert_eq!(read_quietly(&with("must_haves:\n  - One\n  - Two")).must_haves.truths, ["One", "Two"]);
}

#[test]
fn what_is_no_plan_is_refused() {
    assert_eq!(read(" \n").1, ["plan-empty:1"]);
    assert_eq!(read("---\nwave: 1\n---\n").1, ["plan-empty:1"]);
    assert_eq!(read("PK\u{3}\u{4}\0\0").1, ["plan-not-text:1"]);
    assert_eq!(read(&format!("a\n<<<<<<< HEAD\n{TASK}=======\n{TASK}>>>>>>> other\n")).1, ["merge-conflict:2"]);
}
