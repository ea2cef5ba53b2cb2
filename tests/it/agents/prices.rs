//! Prices from settings, for a harness that counts only tokens.

use super::{RUN, first_task, one_task};
use crate::support::{PlanFile, Sandbox};

/// A million tokens in, half of them cached, and a tenth of that out.
const CODEX: &str = r#"cat > /dev/null; touch $PLANWAVE_PLAN-$PLANWAVE_TASK.txt
echo '{"type":"turn.completed","usage":{"input_tokens":1000000,"cached_input_tokens":500000,"output_tokens":100000}}'"#;

fn with_codex(sandbox: Sandbox, settings: &str) -> Sandbox {
    let program = sandbox.bin.join("codex");
    sandbox
        .script(program, CODEX)
        .settings(&format!("default_harness = \"codex\"\nreview = false\n{settings}"))
        .commit()
}

#[test]
fn a_price_is_found_by_name_then_by_class_then_as_the_default() {
    let prices = "[harness.codex]\nmodels.fast = \"small-1.5\"\nmodels.powerful = \"big\"\n[harness.codex.prices]\n\
                  default = { input = 1, output = 0 }\nfast = { input = 9, output = 9 }\n\
                  \"small-1.5\" = { input = 2, output = 10 }\npowerful = { input = 4, cached_input = 1, output = 20 }";
    for (model, cost) in [("other", 1.0), ("fast", 3.0), ("big", 4.5)] {
        let sandbox = with_codex(one_task(""), &format!("model = \"{model}\"\n{prices}"));
        assert_eq!(first_task(&sandbox.run(RUN).exits(0))["cost_usd"], cost, "{model}");
    }
}

#[test]
fn a_budget_holds_on_priced_tokens() {
    let sandbox = Sandbox::new().plan(PlanFile::new("01-01").task().task());
    let sandbox = with_codex(sandbox, "budget = 1.5\nharness.codex.prices.default = { input = 1, output = 10 }");
    let ran = sandbox.run(RUN).exits(3);
    assert_eq!(ran.json()["cost_usd"], 2.0);
    assert!(!ran.stderr.contains("cannot count"), "{}", ran.stderr);
}

#[test]
fn a_budget_that_cannot_count_says_so_before_any_agent_starts() {
    let sandbox = with_codex(one_task(""), "budget = 1");
    sandbox.run(&["execute-phase", "1", "--dry-run"]).exits(0).says("[harness.codex.prices]");
    let ran = sandbox.run(RUN).exits(0);
    let [warning, launch] = ["[harness.codex.prices]", "task 1"].map(|words| ran.stderr.find(words).expect(words));
    assert!(warning < launch, "{}", ran.stderr);
}

#[test]
fn a_harness_that_gives_neither_tokens_nor_cost_is_named() {
    let sandbox = one_task("default_harness = \"qwen-acp\"");
    let dry_run = |flags: &[&str]| sandbox.run(&[&["execute-phase", "1", "--dry-run"], flags].concat());
    dry_run(&["--budget", "1"]).says("`qwen-acp` reports neither tokens nor cost");
    assert!(!dry_run(&[]).stderr.contains("cannot count"));
}

#[test]
fn a_wrong_price_is_refused_with_its_line() {
    for (price, problem) in [
        ("{ input = \"$1\", output = 2 }", "per million tokens"),
        ("{ input = 1 }", "`output`"),
        ("3", "{ input = 1.25, output = 10 }"),
    ] {
        let sandbox = one_task(&format!("[harness.codex.prices]\ndefault = {price}"));
        sandbox.run(RUN).exits(2).says("planwave.toml").says(problem);
    }
}
