use std::fs;

use serde_json::Value;

use crate::support::{PlanFile, Sandbox, has};

/// The findings that are not `ok`, as `name status`. Each must have a remedy.
fn problems(sandbox: &Sandbox, exit: i32) -> Vec<String> {
    let report = sandbox.run(&["doctor", "--json"]).exits(exit).json();
    let describe = |check: &Value| {
        assert!(check["remedy"].is_string(), "{check}");
        format!("{} {}", check["name"], check["status"]).replace('"', "")
    };
    report["checks"].as_array().unwrap().iter().filter(|check| check["status"] != "ok").map(describe).collect()
}

fn planned() -> Sandbox {
    Sandbox::new().plan(PlanFile::new("01-01").task())
}

#[test]
fn a_sound_project_passes_and_shows_no_keys() {
    if !has("tmux") {
        return;
    }
    let sandbox = planned().settings("[harness.script.env]\nKEY = \"hunter2\"\n");
    assert_eq!(problems(&sandbox, 0), [""; 0]);
    let ran = sandbox.run(&["doctor", "-v"]).exits(0).says("jobs = 4").says("KEY").says("Ready to run.");
    assert!(!ran.stdout.contains("hunter2"));
}

#[test]
fn what_would_stop_a_run_fails() {
    if !has("tmux") {
        return;
    }
    assert_eq!(problems(&Sandbox::bare(), 2), ["project warning", "git failed", "harness failed"]);
    assert_eq!(problems(&planned().settings("jobs = none"), 2), ["settings failed"]);
    assert_eq!(problems(&planned().settings("sandbox = true"), 2), ["sandbox failed"]);
    assert_eq!(problems(&planned().file(".planning/templates/task.md", "{% if"), 2), ["settings failed"]);

    let nameless = planned().file("../home/.gitconfig", "[user]\nuseConfigOnly = true\n");
    nameless.git(&["switch", "-q", "--detach"]);
    assert_eq!(problems(&nameless, 2), ["git failed", "identity failed"]);
}

#[test]
fn tmux_matters_only_where_it_is_the_backend() {
    if !has("tmux") {
        return;
    }
    let sandbox = planned();
    fs::remove_file(sandbox.bin.join("tmux")).unwrap();
    assert_eq!(problems(&sandbox, 0), ["tmux warning"]);
    assert_eq!(problems(&sandbox.settings("backend = \"tmux\""), 2), ["tmux failed"]);
}

#[test]
fn a_plan_that_cannot_run_is_a_warning() {
    let sandbox = planned().plan(PlanFile::new("01-02").task().after("01-02")).commit();
    assert!(problems(&sandbox, 0).contains(&"project warning".into()));
}

#[test]
fn oddities_and_leftovers_only_warn() {
    if !has("tmux") {
        return;
    }
    let sandbox = planned().settings("jbos = 1\nfallback_harness = \"codex\"\n").commit();
    let commit = sandbox.git(&["commit-tree", "-p", "HEAD", "-m", "Kept", "HEAD^{tree}"]);
    sandbox.git(&["branch", "planwave/kept/cora", &commit]);
    assert_eq!(problems(&sandbox, 0), ["settings warning", "harness warning", "leftovers warning"]);
}

#[test]
fn each_program_that_the_project_needs_comes_with_a_way_to_get_it() {
    if !has("tmux") {
        return;
    }
    let sandbox = planned().file("package.json", r#"{"scripts": {"test": "vitest"}}"#).file("pnpm-lock.yaml", "");
    let sandbox = sandbox.file("poetry.lock", "").file("go.mod", "");
    assert_eq!(problems(&sandbox, 0), ["programs warning"; 3]);
    sandbox.run(&["doctor"]).says("npm install -g pnpm").says("pipx install poetry").says("go.dev");

    let sandbox = planned();
    fs::remove_file(sandbox.bin.join("bash")).unwrap();
    assert_eq!(problems(&sandbox, 2), ["bash failed"]);
    sandbox.script("../bin/bash", "echo 3").run(&["doctor"]).exits(0).says("brew install bash");
}

#[test]
fn a_python_without_pytest_is_named() {
    for (found, is_named) in [("None", true), ("ModuleSpec", false)] {
        let sandbox = planned().file("tests/test_cart.py", "").script("../bin/python3", &format!("echo {found}"));
        assert_eq!(sandbox.run(&["doctor"]).stdout.contains("pip install pytest"), is_named);
    }
}
