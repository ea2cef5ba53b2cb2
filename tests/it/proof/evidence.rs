//! Gates before and after a task, and its tests on the old code.

use serde_json::json;

use super::{execute, first_task, one_task, with_suite};
use crate::judging::toolchain;
use crate::support::{PlanFile, Sandbox};

#[test]
fn only_a_gate_that_failed_before_is_evidence() {
    let plan = PlanFile::new("01-01").task().task_on("01-01-2.txt", "test -f README.md");
    let run = execute(&Sandbox::new().plan(plan).commit()).exits(0).json();
    let tasks = &run["plans"][0]["tasks"];
    assert_eq!((&tasks[0]["evidence"], &tasks[1]["evidence"]), (&json!(["gates"]), &json!([])));
    assert!(run["attention"].as_array().unwrap().iter().any(|item| item["task"] == 2), "{run:#}");
}

#[test]
fn a_new_test_counts_only_if_it_fails_on_the_old_code() {
    for (test, evidence) in [("grep -q 2 price.txt", json!(["gates", "tests"])), ("true", json!([]))] {
        let sandbox = with_suite(Sandbox::new()).file("price.txt", "1\n");
        let sandbox = sandbox.agent(&format!("echo 2 > price.txt; echo '{test}' > tests/raised.sh"));
        let task = first_task(&execute(&one_task(sandbox, "price.txt, tests/raised.sh", "pytest")).exits(0));
        assert_eq!(task["evidence"], evidence, "{task:#}");
        assert_eq!(task["flags"].to_string().contains("passes on the old code too"), test == "true");
    }
}

#[test]
fn a_fixture_goes_with_the_tasks_tests_and_without_any_is_its_work() {
    let write = "mkdir fixtures; echo 1 > fixtures/a.json";
    let alone = one_task(Sandbox::new().agent(write), "fixtures/a.json", "test -s fixtures/a.json");
    assert_eq!(first_task(&execute(&alone).exits(0))["evidence"], json!(["gates"]));
    let tested = with_suite(Sandbox::new()).agent(&format!("{write}; echo 'test -s fixtures/a.json' > tests/a.sh"));
    let tested = one_task(tested, "fixtures/a.json, tests/a.sh", "pytest");
    assert_eq!(first_task(&execute(&tested).exits(0))["evidence"], json!([]));
}

#[test]
fn a_gate_that_fails_for_lack_of_an_ignored_file_is_no_evidence() {
    let sandbox = with_suite(Sandbox::new()).file(".gitignore", "local.txt\n").file("local.txt", "1\n");
    let sandbox = sandbox.file("tests/local.sh", "test -f local.txt\n");
    let sandbox = sandbox.agent("echo 2 > price.txt; echo true > tests/hollow.sh");
    let sandbox = one_task(sandbox, "price.txt, tests/hollow.sh", "pytest");
    let ran = sandbox.run(&["execute-phase", "1", "--json", "--isolation", "none"]).exits(0);
    assert_eq!(first_task(&ran)["evidence"], json!([]));
}

#[test]
fn an_older_test_that_the_task_mends_is_no_test_of_its_own() {
    let sandbox = with_suite(Sandbox::new()).file("price.txt", "1\n").file("tests/older.sh", "grep -q 2 price.txt");
    let sandbox = sandbox.agent("echo 2 > price.txt; echo true > tests/hollow.sh");
    let ran = execute(&one_task(sandbox, "price.txt, tests/hollow.sh", "pytest")).exits(0);
    assert_eq!(first_task(&ran)["evidence"], json!(["gates"]));
}

#[test]
fn the_earlier_run_leaves_no_files_and_warns_the_agent() {
    for isolation in ["worktree", "none"] {
        let sandbox = with_suite(Sandbox::new()).file("tests/legacy.sh", "echo x > left.txt; false");
        let sandbox = one_task(sandbox.agent("test -e left.txt || work"), "01-01-1.txt", "pytest");
        sandbox.run(&["execute-phase", "1", "--isolation", isolation]).exits(0);
        assert_eq!(sandbox.calls(), ["01-01-1"]);
        assert!(sandbox.prompt("01-01-1-1").contains("`pytest`: `legacy`"), "{}", sandbox.prompt("01-01-1-1"));
        assert_eq!(sandbox.git(&["ls-files", "left.txt"]), "");
    }
}

#[test]
fn the_earlier_run_leaves_no_bytecode_that_hides_an_edit() {
    let Some(sandbox) = toolchain::python() else { return };
    let sandbox = sandbox.file(".gitignore", "__pycache__/\n").file("price.py", "TAX = 1\n");
    let sandbox =
        sandbox.agent("cp -p price.py old; echo 'TAX = 2' > price.py; touch -r old price.py; rm old; git add -A");
    let sandbox = one_task(sandbox, "price.py", "python3 -c 'import price; assert price.TAX == 2'");
    assert_eq!(first_task(&execute(&sandbox).exits(0))["attempts"], 1);
}

#[test]
fn no_gate_runs_twice_that_acts_or_whose_result_is_known() {
    let counted = |name: &str, settings: &str, tasks: usize| {
        let sandbox = Sandbox::new().settings(settings).script(name, "echo >> \"$OUT/runs\"");
        let task = |plan: PlanFile, number| plan.task_on(&format!("01-01-{number}.txt"), &format!("./{name}"));
        let sandbox = sandbox.plan((1..=tasks).fold(PlanFile::new("01-01"), task)).commit();
        execute(&sandbox).exits(0);
        sandbox.read(sandbox.out.join("runs")).len()
    };
    assert_eq!(counted("probe.sh", "", 2), 3);
    assert_eq!(counted("seed.sh", "", 1), 1);
    assert_eq!(counted("probe.sh", "baseline_checks = false", 1), 1);
}

#[test]
fn a_crashed_agents_half_of_a_list_is_not_taken_for_the_whole() {
    let list = "- [ ] Add the cart\n- [ ] Add the till\n";
    let sandbox = Sandbox::new().settings("max_attempts = 1").file("TODO.md", list).agent("work; exit 1").commit();
    sandbox.run(&["run", "TODO.md"]).exits(1);
    assert_eq!(sandbox.read("TODO.md"), list);
}

#[test]
fn comments_are_no_work_unless_the_task_is_about_them() {
    for (action, state) in [("Add total().", "failed"), ("Add a comment explaining total().", "done")] {
        let task = format!(
            "<task><name>Task 1: Cart</name><files>cart.js</files><action>{action}</action>\
             <verify><automated>grep -q total cart.js</automated></verify></task>"
        );
        let sandbox = Sandbox::new().settings("max_attempts = 1").file("cart.js", "let a = 1\n");
        let sandbox = sandbox.agent("echo '// total' >> cart.js").plan(PlanFile::new("01-01").raw_task(&task)).commit();
        let ran = execute(&sandbox);
        assert_eq!(first_task(&ran)["state"], state);
        assert_eq!(ran.stdout.contains("only comments or white space"), state == "failed");
    }
}

#[test]
fn an_exit_that_ends_the_tests_is_no_evidence_but_one_that_a_test_watches_is() {
    let loads = "assert.equal(require('./cart.js').total(), 2)";
    let starts = "assert.equal(require('child_process').spawnSync('node', ['cart.js']).status, 0)";
    for (gate, check, is_proved) in [
        ("node --test", loads, false),
        ("node cart.test.js", loads, false),
        ("node --test", starts, true),
        ("node cart.js", loads, true),
    ] {
        let Some(sandbox) = toolchain::node() else { return };
        let test = format!("const assert = require('assert'); require('node:test')('adds', () => {{ {check} }})");
        let sandbox = sandbox.file("cart.test.js", test).agent("echo 'process.exit(0)' > cart.js");
        let task = first_task(&execute(&one_task(sandbox, "cart.js", gate)).exits(0));
        assert_eq!(task["evidence"] != json!([]), is_proved, "{gate}: {task:#}");
        assert_eq!(task["flags"].to_string().contains("by way of an exit"), !is_proved, "{gate}: {task:#}");
    }
}
