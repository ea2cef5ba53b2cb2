//! What the dry run shows, and that it does nothing.

use serde_json::json;

use super::{column, dry_run, plan, project, summary};
use crate::support::{PlanFile, Sandbox};

const CHECKPOINT: &str =
    "<task type=\"checkpoint:human-verify\"><name>Look at it</name><what-built>A page</what-built></task>";

#[test]
fn it_changes_and_runs_nothing() {
    let sandbox = Sandbox::new()
        .plan(PlanFile::new("01-01").task_on("a", "touch $OUT/ran && test -f a"))
        .settings("setup = \"touch $OUT/ran\"\ntest_command = \"touch $OUT/ran\"\n")
        .commit();
    let listing = || sandbox.program("find").args(["..", "-printf", "%p %T@ %s\n"]).output().unwrap().stdout;
    let before = listing();
    sandbox.run(&["execute-phase", "1", "--dry-run", "-v"]).exits(0).says("agent.sh").says("<task_focus>");
    sandbox.run(&["validate", "--all"]).exits(0);
    assert_eq!(String::from_utf8(listing()), String::from_utf8(before));
}

#[test]
fn the_tree_shows_waves_agents_and_gates() {
    let prose = "<task><name>Style it</name><files>01-02-1.txt</files><action>Do.</action><verify>It looks right</verify></task>";
    let plans = [
        plan("01-01", ""),
        plan("01-02", "").after("01-01"),
        PlanFile::new("01-03").after("01-01").raw_task(prose).raw_task(CHECKPOINT),
    ];
    let sandbox = summary(project(plans), "01-01", "complete").settings("test_command = \"make test\"\n");
    let ran = sandbox.run(&["execute-phase", "1", "--dry-run"]).exits(0);
    for line in ["Wave 2", "gsd-executor", "test -f 01-02-1.txt", "not checked", "takes turns with 01-02", "make test"]
    {
        assert!(ran.stdout.contains(line), "no `{line}` in:\n{}", ran.stdout);
    }
    assert!(!ran.stdout.contains("<task_focus>"));
}

#[test]
fn every_task_has_its_launch_and_a_checkpoint_has_none() {
    let report = dry_run(&project([plan("01-01", "").raw_task(CHECKPOINT)]), &["1", "--model", "opus"]);
    let tasks = &report["plans"][0]["tasks"];
    assert_eq!(column(tasks, "harness"), json!(["claude", null]));
    assert!(tasks[0]["command"].as_str().unwrap().contains("--model opus"));
    assert_eq!(column(tasks, "prompt")[1], json!(null));
    assert!(report["missing"][0].as_str().unwrap().contains("claude"));
}

#[test]
fn it_forecasts_what_eager_order_gains() {
    let plans = [plan("01-01", ""), plan("01-02", "").task().task(), plan("01-03", "").after("01-01").task().task()];
    let sandbox = project(plans);
    let expected =
        json!({"serial": 7, "waves": 6, "eager": 4, "critical_path": ["01-01", "01-03"], "critical_length": 4});
    assert_eq!(dry_run(&sandbox, &["1"])["forecast"], expected);
    sandbox.run(&["execute-phase", "1", "--dry-run"]).says("01-01 → 01-03").says("33% less");
    assert_eq!(dry_run(&sandbox, &["1", "--jobs", "1"])["forecast"]["eager"], 7);
}

#[test]
fn independent_phases_overlap_unless_each_has_its_own_branch() {
    let roadmap = "### Phase 1: A\n**Depends on**: Nothing\n### Phase 2: B\n**Depends on**: Nothing\n\
                   ### Phase 3: C\n**Depends on**: whatever comes first\n### Phase 4: D\n**Depends on**: Phase 1\n";
    let sandbox = project(["01-01", "02-01", "03-01"].map(|id| plan(id, ""))).file(".planning/ROADMAP.md", roadmap);
    let args = ["1", "--through", "4", "--schedule", "eager"];
    let report = dry_run(&sandbox, &args);
    assert_eq!(column(&report["plans"], "starts_at"), json!([0, 0, 1]));
    assert_eq!(report["stops_at_phase"], "4");
    sandbox.write(".planning/config.json", r#"{"git": {"branching_strategy": "phase"}}"#);
    assert_eq!(column(&dry_run(&sandbox, &args)["plans"], "starts_at"), json!([0, 1, 2]));
}

#[test]
fn an_eager_run_starts_a_plan_when_the_forecast_says() {
    let plans = [plan("01-01", ""), plan("01-02", "").task(), plan("01-03", "").after("01-01")];
    let agent = r#"case $ID in 01-02-2) await third;; 01-03-1) touch "$OUT/third";; esac; work"#;
    let sandbox = plans.into_iter().fold(Sandbox::new(), Sandbox::plan).agent(agent).commit();
    assert_eq!(column(&dry_run(&sandbox, &["1", "--schedule", "eager"])["plans"], "starts_at"), json!([0, 0, 1]));
    sandbox.start(&["execute-phase", "1", "--schedule", "eager"]).finish().exits(0);
}

#[test]
fn a_plan_cannot_steer_the_terminal() {
    let sandbox = project([PlanFile::new("01-01").task_on("a\x1b[2J\x07", "test -f '\x1b]0;x\x07'")]);
    let ran = sandbox.run(&["execute-phase", "1", "--dry-run", "-v"]).exits(0);
    assert!(!ran.stdout.contains(['\x1b', '\x07']));
}
