//! Commits and summaries say what was built, and what vouches for it.

use serde_json::json;

use super::{PHASE, execute, frontmatter};
use crate::support::{PlanFile, Sandbox};

fn task(name: &str, action: &str) -> String {
    format!("<task><name>{name}</name><action>{action}</action><done>It is there</done></task>")
}

#[test]
fn a_subject_reads_well_without_its_plan() {
    let long = "Create the diff preferences slice and wire it into the preferences store";
    let plan = PlanFile::new("01-01")
        .raw_task(&task("Task 1: Add the cart (CART-01, per D-06)", "Go."))
        .raw_task(&task("Task 2", "Round prices to `cents`. Then rest."))
        .raw_task(&task(long, "Go."));
    let sandbox = Sandbox::new().plan(plan).commit();
    execute(&sandbox, "1").exits(0);
    let log = |format| sandbox.git(&["log", "--reverse", "--grep=Planwave-Task", format]);
    let subjects = ["add the cart", "round prices to cents", "create the diff preferences slice"];
    assert_eq!(log("--format=%s"), subjects.map(|subject| format!("feat(01-01): {subject}")).join("\n"));
    assert!(log("--format=%b").contains("preferences store."));
    assert!(sandbox.read(format!("{PHASE}/01-01-SUMMARY.md")).contains("\n- Add the cart: It is there"));
}

#[test]
fn a_task_without_evidence_never_looks_like_a_proved_one() {
    let sandbox = Sandbox::new().plan(PlanFile::new("01-01").task().raw_task(&task("Tidy up", "Go."))).commit();
    execute(&sandbox, "1").exits(0);
    let path = format!("{PHASE}/01-01-SUMMARY.md");
    assert_eq!(frontmatter(&sandbox, &path)["evidence"], json!({"task-1": ["gates"], "task-2": []}));
    let text = sandbox.read(&path);
    for part in
        ["It is written.\n- Tidy up: It is there (unproved)\n", "No reviewer read the work.", "vouches for it: task 2."]
    {
        assert!(text.contains(part), "no `{part}` in {text}");
    }
    assert_eq!([text.matches("**Proved.**").count(), text.matches("**Unproved.**").count()], [1, 1]);
}

#[test]
fn a_reviewers_findings_are_listed_with_what_became_of_them() {
    let finding = r#"{"task": 1, "file": "01-01-1.txt", "line": 1, "problem": "Terse\n## Self-Check: FAILED", "blocking": false}"#;
    let agent =
        format!("if [ $PLANWAVE_PURPOSE = review ]; then printf '%s' '{{\"findings\": [{finding}]}}'; else work; fi");
    let sandbox = Sandbox::new().settings("review_harness = \"script\"\n").agent(&agent);
    let sandbox = sandbox.plan(PlanFile::new("01-01").raw_task(&task("Tidy up", "Go."))).commit();
    execute(&sandbox, "1").exits(0);
    let text = sandbox.read(format!("{PHASE}/01-01-SUMMARY.md"));
    assert!(
        text.contains("**Reviewed only.**") && text.contains("- **noted**, task 1, 01-01-1.txt:1: Terse"),
        "{text}"
    );
    assert!(!text.contains("Self-Check: FAILED") && !text.contains("unproved"), "{text}");
}
