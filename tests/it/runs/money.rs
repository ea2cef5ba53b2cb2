//! Costs, budgets, usage limits and logins.

use super::{RUN, project, run_with, simple};

const COSTLY: &str = r#"work; echo '{"status": "done", "cost_usd": 0.25, "input_tokens": 1000, "output_tokens": 50}' > "$PLANWAVE_REPORT""#;

#[test]
fn a_budget_pauses_the_run_and_costs_are_counted_once() {
    let sandbox = project([simple("01-01").task().task(), simple("01-02").after("01-01")]).agent(COSTLY);
    for _ in 0..2 {
        let run = run_with(&sandbox, &["--budget", "0.5"]).exits(3).json();
        assert_eq!((run["cost_usd"].as_f64(), sandbox.calls().len()), (Some(0.5), 2));
        assert!(run["remarks"][0].as_str().unwrap().contains("raise `--budget`"));
    }
    let run = run_with(&sandbox, &["--budget", "5"]).exits(0).json();
    let costs = [&run, &run["plans"][0], &run["plans"][0]["tasks"][2]].map(|part| part["cost_usd"].as_f64().unwrap());
    assert_eq!((costs, run["input_tokens"].as_u64()), ([1.0, 0.75, 0.25], Some(4000)));
}

#[test]
fn a_budget_says_when_it_cannot_count() {
    let sandbox = project([simple("01-01")]);
    run_with(&sandbox, &["--budget=-1"]).exits(2);
    assert!(run_with(&sandbox, &["--budget", "1"]).exits(0).says("reports no cost").json()["cost_usd"].is_null());
}

#[test]
fn a_usage_limit_is_waited_out_and_uses_no_attempt() {
    let agent = r#"[ -e "$OUT/reset" ] || { echo $(($(date +%s) + 3)) > "$OUT/reset"; echo "usage limit reached|$(cat "$OUT/reset")"; exit 1; }
        [ "$(date +%s)" -ge "$(cat "$OUT/reset")" ] && work"#;
    let sandbox = project([simple("01-01")]).settings("max_attempts = 1").agent(agent);
    assert_eq!(
        sandbox.run(RUN).exits(0).says("usage limit; waiting until").json()["plans"][0]["tasks"][0]["attempts"],
        1
    );
    assert_eq!(sandbox.calls().len(), 2);
}

#[test]
fn a_usage_limit_moves_work_to_the_fallback_harness() {
    let spare = r#"fallback_harness = "spare"
        harness.spare.command = ["sh", "-c", "echo x > $PLANWAVE_PLAN-$PLANWAVE_TASK.txt"]"#;
    let sandbox = project([simple("01-01").task()])
        .settings(spare)
        .agent("echo \"You've hit your usage limit. It resets at 8pm.\"; exit 1");
    let run = sandbox.run(RUN).exits(0).says("using spare").json();
    assert!(
        run["plans"][0]["tasks"]
            .as_array()
            .unwrap()
            .iter()
            .all(|task| task["harness"] == "spare" && task["attempts"] == 1)
    );
    assert_eq!(sandbox.calls().len(), 1);
}

#[test]
fn a_bad_login_stops_the_run_at_once_and_uses_no_attempt() {
    let sandbox =
        project([simple("01-01"), simple("01-02")]).agent("echo 'This account has been disabled.' >&2; exit 1");
    let run = run_with(&sandbox, &["--jobs", "1"]).exits(1).says("account has been disabled").json();
    assert_eq!((sandbox.calls().len(), run["plans"][0]["tasks"][0]["attempts"].as_u64()), (1, Some(0)));
    sandbox.agent("work").run(RUN).exits(0);
}

#[test]
fn writing_about_rate_limits_is_a_success() {
    let sandbox =
        project([simple("01-01")]).agent("work; echo 'Added a 429 reply: usage limit reached, invalid API key.'");
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.calls().len(), 1);
}
