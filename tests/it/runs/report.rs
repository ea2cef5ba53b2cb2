//! The morning report, and the `attention` that it is made from.

use serde_json::{Value, json};

use super::{RUN, project, run_with, simple};
use crate::support::PlanFile;

const CHECKPOINT: &str =
    "<task type=\"checkpoint:human-verify\"><name>Look</name><what-built>A page.</what-built></task>";

/// A plan whose one task has no gate.
fn unchecked(id: &str) -> PlanFile {
    PlanFile::new(id).task_on(&format!("{id}-1.txt"), "It reads well.")
}

/// The kind, plan and task of each item.
fn subjects(attention: &Value) -> Vec<Value> {
    attention.as_array().unwrap().iter().map(|item| json!([item["kind"], item["plan"], item["task"]])).collect()
}

#[test]
fn what_waits_comes_first_with_its_command_then_what_is_unproved() {
    let failing = PlanFile::new("01-02").task_on("01-02-1.txt", "grep -q never 01-02-1.txt");
    let sandbox = project([unchecked("01-01"), failing, simple("01-03").raw_task(CHECKPOINT)])
        .settings("max_attempts = 1\nreview = false")
        .agent("work; [ $ID != 01-01-1 ] || report done 'I left out <b>caching</b>, closes #12, ask @everyone'");
    sandbox.run(&["report"]).exits(2).says("no run yet");
    let run = sandbox.run(RUN).exits(1).json();
    let expected = [("question", "01-03", 2), ("failed", "01-02", 1), ("unproved", "01-01", 1), ("note", "01-01", 1)];
    assert_eq!(subjects(&run["attention"]), expected.map(|item| json!(item)));
    let task = &run["plans"][0]["tasks"][0];
    assert_eq!((&task["evidence"], &task["proof"]), (&json!([]), &json!("unproved")));

    let report = sandbox.run(&["report", run["run"].as_str().unwrap(), "--json"]).exits(0).json();
    assert_eq!(report["attention"], run["attention"]);
    let commits = sandbox.git(&["log", "--format=%s", report["landed"][0]["commits"].as_str().unwrap()]);
    assert!(commits.lines().count() == 1 && commits.contains("01-01"), "{commits}");

    let markdown = sandbox.run(&["report"]).exits(0).stdout;
    assert_eq!(markdown, report["markdown"]);
    let in_order = [
        "## Needs you",
        "planwave answer 01-03",
        "planwave accept 01-02",
        "## Unproved",
        "## Warnings",
        "## Landed",
        "## Cost",
    ];
    let places = in_order.map(|text| markdown.find(text).unwrap_or_else(|| panic!("no `{text}` in:\n{markdown}")));
    assert!(places.is_sorted(), "{markdown}");
    assert!(markdown.contains(r"\<b\>caching\</b\>, closes `#12,` ask `@everyone`"), "{markdown}");

    sandbox.run(&["status", "-v"]).says("~ 01-01").says("(1 unproved)").says("evidence: none");
    sandbox.run(&["report", "nonsense"]).exits(2).says("there is no run `nonsense`");
}

#[test]
fn an_overruled_check_and_an_unasked_checkpoint_are_reported() {
    let plan = PlanFile::new("01-01").task_on("01-01-1.txt", "grep -q never 01-01-1.txt").raw_task(CHECKPOINT);
    let sandbox = project([plan]).settings("max_attempts = 1");
    sandbox.run(RUN).exits(1);
    sandbox.run(&["accept", "01-01", "--reason", "too strict"]).exits(0);
    let attention = &run_with(&sandbox, &["--auto"]).exits(0).json()["attention"];
    let expected = [("unproved", "01-01", 1), ("waived", "01-01", 1), ("unasked", "01-01", 2)];
    assert_eq!(subjects(attention)[..3], expected.map(|item| json!(item)));
    sandbox.run(&["report"]).says("Nothing needs you.").says("accepted by the user: too strict");
}

#[test]
fn twenty_five_plans_fit_on_two_screens() {
    let sandbox = project((1..=25).map(|number| unchecked(&format!("01-{number:02}"))))
        .settings("review = false")
        .agent("work; report done \"A remark on $ID\"");
    let short = sandbox.run(&["execute-phase", "1"]).exits(0).says("and 13 more").stdout;
    let report = sandbox.run(&["report"]).exits(0).says("25 unproved").says("17 more").stdout;
    assert!(short.lines().count() <= 60 && report.lines().count() <= 60, "{short}\n{report}");
    sandbox.run(&["report", "-v"]).says("A remark on 01-25-1").says("01-24 task 1, 01-25 task 1");
}

#[test]
fn spending_is_added_up_by_purpose() {
    let agent = r#"work; echo '{"status": "done", "cost_usd": 0.25, "input_tokens": 1000, "cached_input_tokens": 600}' > "$PLANWAVE_REPORT""#;
    let sandbox = project([simple("01-01").task()]).agent(agent);
    let spent = &sandbox.run(RUN).exits(0).json()["purposes"][0];
    let figures = ["purpose", "calls", "input_tokens", "cached_input_tokens", "cost_usd"].map(|name| &spent[name]);
    assert_eq!(json!(figures), json!(["task", 2, 2000, 1200, 0.5]));
    sandbox.run(&["report"]).says("| 60%").says("$0.50").says("Phase 01 is closed, but nothing was verified.");
}

#[test]
fn a_lists_open_boxes_are_reported() {
    let list = "# Tasks\n\n- [ ] 1. Create `a.txt`\n- [ ] 2. Manual smoke test: try it in a browser\n- [ ]* 3. Create `b.txt`\n";
    let sandbox =
        project([]).settings("review = false").file(".kiro/specs/shop/tasks.md", list).agent("echo a > a.txt").commit();
    let run = sandbox.run(&["run", ".kiro/specs/shop", "--json"]).exits(0).json();
    let kinds: Vec<_> = run["attention"].as_array().unwrap().iter().map(|item| &item["kind"]).collect();
    assert_eq!(json!(kinds), json!(["manual", "unproved", "left-open"]));
    sandbox.run(&["report"]).says("try it in a browser").says("tick its box in .kiro/specs/shop/tasks.md");
}
