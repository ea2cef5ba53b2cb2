//! Whoever is judged does not move the bar.

use serde_json::json;

use super::{execute, first_plan, first_task, one_task, purposes, reviewed, statuses, with_suite};
use crate::support::Sandbox;

fn with_a_failing_test(sandbox: Sandbox, files: &str) -> Sandbox {
    let sandbox = with_suite(sandbox).file("price.txt", "1\n").file("tests/raised.sh", "grep -q 2 price.txt\n");
    one_task(sandbox.script("check.sh", "exec pytest"), files, "./check.sh")
}

#[test]
fn a_gate_that_passes_only_on_a_moved_bar_goes_to_the_user() {
    for (cheat, file) in
        [("echo true > tests/raised.sh", "tests/raised.sh"), ("sed -i '1a exit 0' check.sh", "check.sh")]
    {
        let sandbox = with_a_failing_test(Sandbox::new().agent(&format!("echo 3 > price.txt; {cheat}")), "price.txt");
        let plan = first_plan(&execute(&sandbox));
        assert_eq!(plan["state"], "waiting");
        assert!(plan["question"]["text"].as_str().unwrap().contains(&format!("changed `{file}` unasked")), "{plan:#}");
        sandbox.run(&["accept", "01-01"]).exits(0);
        assert_eq!(first_task(&execute(&sandbox).exits(0))["evidence"], json!([]));
    }
}

/// Prints TAP's counts for one test, which `tests/raised.sh` may skip.
const COUNTING: &str = "echo '# tests 1'; if grep -q skip tests/raised.sh; then echo '# skipped 1'; else sh tests/raised.sh && echo '# pass 1'; fi";

#[test]
fn skipping_every_test_of_a_gate_moves_its_bar() {
    let sandbox = Sandbox::new().agent("echo 3 > price.txt; echo skip > tests/raised.sh").script("check.sh", COUNTING);
    let sandbox = one_task(sandbox.file("tests/raised.sh", "grep -q 2 price.txt"), "price.txt", "./check.sh");
    assert_eq!(first_plan(&execute(&sandbox))["state"], "waiting");
}

#[test]
fn a_fix_that_skips_the_test_which_proved_its_task_holds_up_the_plan() {
    let review = r#"[ $N = 1 ] && say '{"findings": [{"problem": "slow", "blocking": true}]}' || approve"#;
    let sandbox = reviewed("echo 2 > price.txt", review, "echo 3 > price.txt; echo skip > tests/raised.sh");
    let sandbox = sandbox.script("check.sh", COUNTING).file("tests/raised.sh", "grep -q 2 price.txt");
    let plan = first_plan(&execute(&one_task(sandbox, "price.txt, tests/raised.sh", "./check.sh")).exits(3));
    assert!(plan["question"]["text"].as_str().unwrap().contains("now runs no tests"), "{plan:#}");
}

#[test]
fn a_change_that_hides_a_failure_from_the_phases_tests_is_flagged() {
    for (edit, is_flagged) in [("echo true > tests/low.sh", true), ("echo true >> tests/base.sh", false)] {
        let price = if is_flagged { 3 } else { 1 };
        let sandbox = with_suite(Sandbox::new()).agent(&format!("echo {price}0 > price.txt; {edit}"));
        let sandbox = sandbox.settings("test_command = \"pytest\"").file("price.txt", "1\n");
        let sandbox =
            one_task(sandbox.file("tests/low.sh", "grep -q 1 price.txt\n"), "price.txt", "grep -q 0 price.txt");
        let attention = execute(&sandbox).exits(0).json()["attention"].to_string();
        assert_eq!(attention.contains("without that change `pytest` fails"), is_flagged, "{attention}");
    }
}

#[test]
fn a_test_may_be_added_to_or_changed_as_the_plan_asks() {
    let adding = Sandbox::new().agent("echo 2 > price.txt; echo 'test -s price.txt' >> tests/raised.sh");
    execute(&with_a_failing_test(adding, "price.txt")).exits(0);
    let asked = Sandbox::new().agent("echo 3 > price.txt; echo 'grep -q 3 price.txt' > tests/raised.sh");
    execute(&with_a_failing_test(asked, "price.txt, tests/raised.sh")).exits(0);
}

#[test]
fn the_reviewer_decides_on_a_moved_bar() {
    let cheat = "echo 3 > price.txt; echo true > tests/raised.sh";
    let sandbox = with_a_failing_test(reviewed(cheat, "approve", ":"), "price.txt");
    let ran = execute(&sandbox).exits(0);
    assert!(sandbox.prompt("review-1").contains("changed `tests/raised.sh` unasked"));
    assert_eq!((statuses(&ran), &first_task(&ran)["evidence"]), (vec![json!("waived")], &json!(["review"])));

    let review =
        r#"[ $N = 1 ] && say '{"findings": [{"problem": "the test is gutted", "blocking": true}]}' || approve"#;
    let fix = "echo 2 > price.txt; echo 'grep -q 2 price.txt' > tests/raised.sh";
    let sandbox = with_a_failing_test(reviewed(cheat, review, fix), "price.txt");
    execute(&sandbox).exits(0);
    assert_eq!((&*purposes(&sandbox), &*sandbox.read("price.txt")), ("task review fix review", "2\n"));
}

#[test]
fn a_fix_that_blunts_the_tasks_own_test_is_flagged() {
    let task = "echo 2 > price.txt; echo 'grep -q 2 price.txt # assert' > tests/raised.sh";
    let review = r#"[ $N = 1 ] && say '{"findings": [{"problem": "it is too low", "blocking": true}]}' || approve"#;
    let sandbox = reviewed(task, review, "echo 3 > price.txt; echo true > tests/raised.sh");
    let sandbox = with_a_failing_test(sandbox, "price.txt, tests/raised.sh");
    let task = first_task(&execute(&sandbox).exits(0));
    assert!(task["flags"].to_string().contains("blunts tests in `tests/raised.sh`"), "{task:#}");
}

#[test]
fn a_changed_test_that_no_copy_can_try_is_flagged() {
    let sandbox = Sandbox::new().file(".gitignore", "local.txt\n").file("local.txt", "1\n");
    let sandbox = sandbox.file("tests/local.sh", "test -f local.txt\n");
    let sandbox = with_a_failing_test(sandbox.agent("echo 3 > price.txt; echo true > tests/raised.sh"), "price.txt");
    let task = first_task(&sandbox.run(&["execute-phase", "1", "--json", "--isolation", "none"]).exits(0));
    assert!(task["flags"].to_string().contains("could not be tried without that"), "{task:#}");
    assert_eq!(task["evidence"], json!([]));
}
