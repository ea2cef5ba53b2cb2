//! Keys of plans and of GSD's config, and the fields of a summary that later planning reads.

use serde_json::{Value, json};

use super::{PHASE, execute};
use crate::support::{PlanFile, Sandbox};

#[test]
fn a_config_value_that_gsd_does_not_know_is_named() {
    let config =
        r#"{"model_profile": "qualty", "git": {"branching_strategy": "phases"}, "agent_skills": {"a": "gone"}}"#;
    let sandbox = Sandbox::new().plan(PlanFile::new("01-01").task()).file(".planning/config.json", config);
    sandbox.run(&["validate"]).exits(0).says("did you mean `quality`?").says("did you mean `phase`?").says("`gone`");
}

#[test]
fn an_agent_hint_takes_the_tasks_that_name_no_specialist() {
    let own = "<task specialist=\"reviewer\"><name>Own</name><action>Go.</action></task>";
    let sandbox = Sandbox::new()
        .agent("work; echo $PLANWAVE_AGENT >> \"$OUT/agents\"")
        .plan(PlanFile::new("01-01").with("agent_hint: tester").task().raw_task(own))
        .plan(PlanFile::new("01-02").after("01-01").with("agent_hint: nobody").task())
        .commit();
    execute(&sandbox, "1").exits(0).says("`nobody` is not available");
    assert_eq!(sandbox.read(sandbox.out.join("agents")), "tester\nreviewer\ngsd-executor\n");
}

#[test]
fn files_deleted_are_within_a_strict_scope() {
    let sandbox = Sandbox::new().settings("scope = \"strict\"\n").file("old.txt", "x").agent("work; rm old.txt");
    let sandbox = sandbox.plan(PlanFile::new("01-01").with("files_deleted: [old.txt]").task()).commit();
    execute(&sandbox, "1").exits(0);
    assert!(!sandbox.has("old.txt"));
}

#[test]
fn what_the_user_must_set_up_is_collected_and_their_ticks_stay() {
    let setup = |service: &str| {
        format!("user_setup:\n  - service: {service}\n    env_vars:\n      - {{name: KEY, source: \"Keys | New\"}}")
    };
    let path = format!("{PHASE}/01-USER-SETUP.md");
    let sandbox = Sandbox::new().plan(PlanFile::new("01-01").with(&setup("stripe")).task()).commit();
    execute(&sandbox, "1").exits(0);
    sandbox.write(&path, sandbox.read(&path).replace("[ ]", "[x]").replace("Incomplete", "Complete"));

    let sandbox = sandbox.plan(PlanFile::new("01-02").with(&setup("mail")).task()).commit();
    execute(&sandbox, "1").exits(0);
    let text = sandbox.read(&path);
    for line in ["**Status:** Incomplete", "| [x] | `KEY` | Keys \\| New |", "## mail (plan 01-02)", "| [ ] | `KEY`"] {
        assert!(text.contains(line), "no `{line}` in {text}");
    }
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_summary_briefs_later_planners() {
    let agent = "mkdir -p src/cart; echo x > src/cart/a; report done 'Decision: keep cents\\nPattern: one store'";
    let plan = PlanFile::new("01-01").with("must_haves:\n  artifacts: [{path: src/cart/a, provides: The cart}]");
    let sandbox = Sandbox::new().agent(agent).plan(plan.task_on("src/cart/a", "test -f src/cart/a")).commit();
    execute(&sandbox, "1").exits(0);
    let text = sandbox.read(format!("{PHASE}/01-01-SUMMARY.md"));
    let fields: Value = serde_yaml::from_str(text.split("---\n").nth(1).unwrap()).unwrap();
    let lists = ["provides", "affects", "key-decisions", "patterns-established"].map(|key| fields[key].clone());
    assert_eq!(lists, ["The cart (src/cart/a)", "src/cart", "keep cents", "one store"].map(|item| json!([item])));
    assert!(text.contains("## Accomplishments\n\n- Write src/cart/a: It is written.\n"), "{text}");
}
