//! A goal taken to a verified phase by real CLIs, against the scripted model.

use serde_json::json;

use crate::support::real::Real;
use crate::support::{PlanFile, Sandbox};

fn takes_a_goal_to_a_verified_phase(cli: &str) {
    let plan = PlanFile::new("01-01").task().text();
    let write = format!("cat > \"$PLANWAVE_PLAN_DIR/01-01-PLAN.md\" <<'END'\n{plan}END");
    let steps = [json!({"shell": write}), json!({"text": "Planned."}), json!({"shell": "echo hello > 01-01-1.txt"})];
    let sandbox = Sandbox::new().settings(&format!("default_harness = '{cli}'")).commit();
    let Some(real) = Real::new(sandbox, &[cli], &steps) else { return };
    let run = real.run(&["run", "--goal", "Greet the user", "--json"]).exits(0).json();
    assert_eq!((run["phases"][0]["state"].as_str(), real.read("01-01-1.txt").as_str()), (Some("passed"), "hello\n"));
    for role in ["worker", "reviewer", "verifier"] {
        assert!(real.requests_of(role)[0].text.contains("Greet the user"), "{role}");
    }
}

#[test]
fn claude_plans_checks_works_and_verifies() {
    takes_a_goal_to_a_verified_phase("claude");
}

#[test]
fn codex_plans_checks_works_and_verifies() {
    takes_a_goal_to_a_verified_phase("codex");
}
