//! Who runs each task, with which harness and model.

use serde_json::{Value, json};

use super::{column, dry_run, project, validate};
use crate::support::{PlanFile, Sandbox};

/// One task for each specialist and list of files.
fn with_tasks(tasks: &[(&str, &str)]) -> Sandbox {
    let plan = tasks.iter().fold(PlanFile::new("01-01"), |plan, (specialist, files)| {
        plan.raw_task(&format!(
            "<task specialist=\"{specialist}\"><name>Work</name><files>{files}</files><action>Do.</action></task>"
        ))
    });
    project([plan]).file(".claude/agents/python-pro.md", "---\nname: python-pro\nmodel: opus\n---\nYou write Python.\n")
}

fn of_tasks(report: &Value, field: &str) -> Value {
    column(&report["plans"][0]["tasks"], field)
}

#[test]
fn an_unlisted_specialist_falls_back_with_a_suggestion() {
    let report =
        validate(&with_tasks(&[("python-pro", "a"), ("pyhton-pro", "a"), ("null", "a"), ("gsd-executor", "a")]), 0);
    assert_eq!(of_tasks(&report, "agent"), json!(["python-pro", "gsd-executor", "gsd-executor", "gsd-executor"]));
    assert_eq!(column(&report["diagnostics"], "code"), json!(["specialist-unavailable"]));
    assert_eq!(report["diagnostics"][0]["help"], "did you mean `python-pro`?");
}

#[test]
fn the_roster_file_is_authoritative() {
    let roster = "# Available Specialists\n\n- **go-pro**: Writes Go.\n";
    let sandbox = with_tasks(&[("python-pro", "a"), ("go-pro", "a")]).file(".planning/available_agents.md", roster);
    assert_eq!(of_tasks(&validate(&sandbox, 0), "agent"), json!(["gsd-executor", "go-pro"]));
}

#[test]
fn file_patterns_route_only_tasks_that_name_nobody() {
    let tasks = [("", "src/a.py"), ("", "a.py, a.rs, b.rs"), ("", "README.md"), ("nobody", "a.py"), ("", "src/")];
    let sandbox = with_tasks(&tasks)
        .file(".claude/agents/rust-pro.md", "---\nname: rust-pro\n---\nYou write Rust.\n")
        .settings("[specialist.python-pro]\nfiles = [\"**/*.py\"]\n[specialist.rust-pro]\nfiles = [\"**/*.rs\"]\n");
    let agents = json!(["python-pro", "rust-pro", "gsd-executor", "gsd-executor", "gsd-executor"]);
    assert_eq!(of_tasks(&dry_run(&sandbox, &["1"]), "agent"), agents);
    sandbox.run(&["execute-phase", "1", "--dry-run"]).says("src/a.py matches **/*.py").says("nobody is not available");
}

#[test]
fn a_route_to_an_unlisted_specialist_is_reported_once() {
    let sandbox = with_tasks(&[("", "a.go"), ("", "b.go")]).settings("[specialist.go-pro]\nfiles = [\"*.go\"]\n");
    let sandbox = sandbox.file(".planning/available_agents.md", "- **python-pro**: Writes Python.\n");
    let report = validate(&sandbox, 0);
    assert_eq!(of_tasks(&report, "agent"), json!(["gsd-executor", "gsd-executor"]));
    assert_eq!(column(&report["diagnostics"], "code"), json!(["specialist-unavailable"]));
}

#[test]
fn flags_outrank_specialist_settings_then_roles_then_settings_then_the_profile() {
    let sandbox = with_tasks(&[("python-pro", "a"), ("", "a")]);
    let sandbox = sandbox.file(".planning/config.json", r#"{"model_profile": "budget"}"#);
    let models = |sandbox: &Sandbox, args: &[&str]| of_tasks(&dry_run(sandbox, args), "model");
    assert_eq!(models(&sandbox, &["1"]), json!(["opus", "sonnet"]));
    let sandbox = sandbox.settings("model = \"mine\"\n");
    assert_eq!(models(&sandbox, &["1"]), json!(["opus", "mine"]));
    let sandbox = sandbox.settings("model = \"mine\"\n[specialist.python-pro]\nmodel = \"fast\"\n");
    assert_eq!(models(&sandbox, &["1"]), json!(["haiku", "mine"]));
    assert_eq!(models(&sandbox, &["1", "--model", "flag"]), json!(["flag", "flag"]));
}

#[test]
fn a_specialist_can_have_its_own_harness() {
    let settings = "[harness.codex.models]\npowerful = \"gpt-5\"\n[specialist.python-pro]\nharness = \"codex\"\n";
    let sandbox = with_tasks(&[("python-pro", "a"), ("", "a")]).settings(settings);
    let report = dry_run(&sandbox, &["1"]);
    assert_eq!(of_tasks(&report, "harness"), json!(["codex", "claude"]));
    assert_eq!(of_tasks(&report, "model")[0], "gpt-5");
    let report = dry_run(&sandbox, &["1", "--harness", "gemini"]);
    assert_eq!(of_tasks(&report, "harness"), json!(["gemini", "gemini"]));
    assert_eq!(of_tasks(&report, "model"), json!(["pro", null]));
    sandbox.run(&["execute-phase", "1", "--dry-run", "--harness", "cluade"]).exits(2).says("cluade");
}
