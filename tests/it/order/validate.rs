//! What `validate` reads, prints and returns.

use serde_json::json;

use super::{column, plan, project, validate};
use crate::support::{PlanFile, Sandbox};

#[test]
fn the_json_has_the_documented_shape() {
    let task = "<task type=\"auto\" specialist=\"rust-pro\"><name>Task 1: Add it</name><files>a.py</files>\
                <action>Do.</action><verify><automated>pytest -q</automated></verify></task>";
    let second = PlanFile::new("07-02").with("wave: 2\nfiles_modified: [src/a.py]").after("07-01").raw_task(task);
    let report = validate(&project([plan("07-01", ""), second]), 0);
    let expected = json!({
        "id": "07-02", "path": ".planning/phases/07-work/07-02-PLAN.md", "title": "Do the work of 07-02",
        "format": "gsd", "left_open": [], "wave": 2, "depends_on": ["07-01"], "files_modified": ["src/a.py"],
        "tasks": [{"number": 1, "type": "auto", "name": "Task 1: Add it", "specialist": "rust-pro",
                   "lines": [15, 15], "done": false,
                   "agent": "gsd-executor", "checks": [{"command": "pytest -q", "gate": true}]}],
    });
    assert_eq!(report["plans"][1], expected);
}

#[test]
fn a_clean_phase_gets_one_line() {
    let ran = project([plan("01-01", "wave: 1"), plan("01-02", "wave: 1")]).run(&["validate"]).exits(0);
    assert_eq!((&*ran.stdout, &*ran.stderr), ("2 plans, 2 tasks, 2 with a gate: no problems\n", ""));
}

#[test]
fn every_problem_is_reported_in_one_pass() {
    let plans = [plan("01-01", "wave: soon"), plan("01-02", "").after("01-07"), plan("02-01", "").after("02-01")];
    let sandbox = project(plans);
    let ran = sandbox.run(&["validate"]).exits(1).says("01-02-PLAN.md:5:").says("^^^^^").says("3 errors");
    assert_eq!(ran.stderr.matches("error[").count(), 3);
    assert_eq!(column(&validate(&sandbox, 1)["plans"], "id"), json!(["01-01", "01-02", "02-01"]));
}

#[test]
fn strict_fails_on_warnings_and_shows_them_even_when_quiet() {
    let sandbox = project([plan("01-01", "wave: 1"), plan("01-02", "wave: 1").after("01-01")]);
    assert_eq!(sandbox.run(&["validate", "-q"]).exits(0).stderr, "");
    sandbox.run(&["validate", "-q", "--strict"]).exits(1).says("warning[wave-mismatch]");
}

#[test]
fn targets_choose_the_plans() {
    let archived = ".planning/milestones/v1.0-phases/01-old/01-07-PLAN.md";
    let sandbox = project([plan("01-01", "").after("01-09"), plan("01-02", "").after("01"), plan("02-01", "")])
        .file(archived, plan("01-07", "").text())
        .file(".planning/quick/003-fix/PLAN.md", plan("00-00", "").text());
    let second = ".planning/phases/01-work/01-02-PLAN.md";
    for (args, status, ids) in [
        (&["2"][..], 0, json!(["02-01"])),
        (&["2", "01-work", "02"], 1, json!(["01-01", "01-02", "02-01"])),
        (&[second, archived], 0, json!(["01-07", "01-02"])),
        (&["-C", ".planning/phases/01-work", "01-02-PLAN.md"], 0, json!(["01-02"])),
        (&[".planning/milestones"], 0, json!(["01-07"])),
    ] {
        let report = sandbox.run(&[&["validate", "--json"], args].concat()).exits(status).json();
        assert_eq!(column(&report["plans"], "id"), ids, "{args:?}");
    }
    let all = sandbox.run(&["validate", "--all", "--json"]).json();
    assert_eq!(all["plans"].as_array().unwrap().len(), 5);
}

#[test]
fn a_wrong_target_is_a_usage_error() {
    let sandbox = project([plan("01-01", "")]).file("README.md", "Hello.\n");
    for target in ["9", ".planning/phases/01-work/01-09-PLAN.md", "nowhere.md"] {
        assert!(sandbox.run(&["validate", "--json", target]).exits(2).json()["error"].is_string());
    }
}

#[test]
fn it_serves_as_a_pre_commit_hook() {
    let sandbox = Sandbox::new().plan(plan("01-01", "")).plan(plan("01-02", "").after("01-01"));
    let others = [".planning/STATE.md", ".planning/config.json", ".planning/phases/01-work/01-01-SUMMARY.md"];
    let sandbox = others.iter().fold(sandbox, |sandbox, path| sandbox.file(path, "{}")).commit();
    sandbox.run(&[&["validate", ".planning/deleted-notes.md"], &others[..]].concat()).exits(0).says("no plans");

    let first = ".planning/phases/01-work/01-01-PLAN.md";
    sandbox.run(&["validate", others[0], first]).exits(0).says("1 plan,");
    sandbox.git(&["rm", "-q", first]);
    sandbox.run(&["validate", first]).exits(1).says("unknown plan `01-01`");
}

#[test]
fn a_file_outside_any_project_is_read_on_its_own() {
    let sandbox = Sandbox::bare().file("draft.md", plan("07-02", "wave: 2").after("07-01").text());
    let report = sandbox.run(&["validate", "draft.md", "--json"]).exits(0).json();
    assert_eq!(column(&report["plans"], "path"), json!(["draft.md"]));
    assert_eq!(column(&report["diagnostics"], "severity"), json!(["warning"]));
    sandbox.run(&["validate"]).exits(2);
}

#[test]
fn a_file_of_another_project_is_judged_there() {
    let other = project([plan("01-01", ""), plan("02-01", "").after("01-01")]);
    let path = other.root.join(".planning/phases/02-work/02-01-PLAN.md");
    let report = Sandbox::bare().run(&["validate", "--json", path.to_str().unwrap()]).exits(0).json();
    assert_eq!(column(&report["plans"], "path"), json!([".planning/phases/02-work/02-01-PLAN.md"]));
    assert_eq!(report["diagnostics"], json!([]));
}
