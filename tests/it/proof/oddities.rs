//! Passing gates that show less than they seem to.

use serde_json::{Value, json};

use super::{execute, first_plan, first_task, one_task};
use crate::judging::toolchain;
use crate::support::{PlanFile, Sandbox};

const UNITTEST: &str = "python3 -m unittest discover -s tests";

#[track_caller]
fn assert_flagged(task: &Value, flag: &str) {
    assert!(task["flags"].to_string().contains(flag), "{task:#}");
}

/// A test file with one class, whose body is `body`.
fn case(import: &str, body: &str) -> String {
    format!("import unittest\n{import}\nclass T(unittest.TestCase):\n{body}\n")
}

#[test]
fn a_new_test_that_never_passes_is_no_evidence() {
    let test = "    def test_total(self): self.assertEqual(cart.total(), 3)";
    for (body, evidence) in [
        (test.to_owned(), json!(["gates"])),
        (test.replace("test_total", "check_total"), json!([])),
        (format!("    @unittest.skip('later')\n{test}"), json!([])),
        (format!("    @unittest.expectedFailure\n{}", test.replace('3', "4")), json!([])),
    ] {
        let Some(sandbox) = toolchain::python() else { return };
        let sandbox = sandbox.file("tests/test_old.py", case("", "    def test_old(self): pass"));
        let write = format!("cat > tests/test_cart.py <<'END'\n{}END", case("import cart", &body));
        let sandbox = sandbox.agent(&format!("echo 'def total(): return 3' > cart.py; {write}"));
        let task = first_task(&execute(&one_task(sandbox, "cart.py, tests/test_cart.py", UNITTEST)).exits(0));
        assert_eq!(task["evidence"], evidence, "{task:#}");
        assert_eq!(task["flags"].to_string().contains("no more tests pass"), body != test, "{task:#}");
    }
}

#[test]
fn a_gate_that_exits_with_zero_over_a_failed_test_proves_nothing() {
    for output in [r"Ran 2 tests in 0.001s\n\nFAILED (failures=1)", r"ok 1 - a\nnot ok 2 - b"] {
        let sandbox = Sandbox::new().script("check.sh", &format!("test -f 01-01-1.txt && printf '{output}\\n'"));
        let task = first_task(&execute(&one_task(sandbox, "01-01-1.txt", "./check.sh")).exits(0));
        assert_eq!(task["evidence"], json!([]));
        assert_flagged(&task, "exits with 0, but reports a failed test");
    }
}

#[test]
fn a_gate_that_needs_what_no_commit_holds_proves_nothing() {
    for (make, gate, cause) in [
        ("mkdir logs", "test -d logs", "the empty folder `logs`"),
        ("mkdir -p node_modules/a; touch node_modules/a/b.js", "ls node_modules/*/*.js", "changed `node_modules`"),
    ] {
        let sandbox = Sandbox::new().file("package.json", "{}").file(".gitignore", "node_modules\n");
        let sandbox = one_task(sandbox.agent(&format!("work; {make}")), "01-01-1.txt", gate);
        let task = first_task(&execute(&sandbox).exits(0));
        assert_eq!(task["evidence"], json!([]), "{task:#}");
        assert_flagged(&task, cause);
    }
}

#[test]
fn a_path_into_the_worktree_is_flagged() {
    let sandbox = one_task(Sandbox::new().agent("pwd -P > data.conf"), "data.conf", "test -s data.conf");
    assert_flagged(&first_task(&execute(&sandbox).exits(0)), "holds the path of the agent's worktree");
}

#[test]
fn a_task_that_takes_back_an_earlier_ones_work_is_flagged() {
    let plan = PlanFile::new("01-01").task_on("01-01-1.txt", "true").task();
    let sandbox = Sandbox::new().agent("git reset -q --hard main; work").plan(plan).commit();
    assert_flagged(&first_plan(&execute(&sandbox))["tasks"][1], "undoes what task 1 did to `01-01-1.txt`");
}

#[test]
fn a_declared_file_that_was_never_written_is_named() {
    let sandbox = one_task(Sandbox::new().agent("echo 1 > cart.py"), "cart.py, till.py", "test -f cart.py");
    let task = first_task(&execute(&sandbox).exits(0));
    assert!(task.to_string().contains("`till.py`, which it did not write"), "{task:#}");
}

#[test]
fn a_run_leaves_no_link_in_the_project_for_other_tools_to_trip_on() {
    let sandbox = Sandbox::new().plan(PlanFile::new("01-01").task()).commit();
    execute(&sandbox).exits(0);
    assert_eq!(sandbox.program("find").args([".", "-type", "l"]).output().unwrap().stdout, b"");
}

#[test]
fn a_test_that_moves_to_another_file_is_not_blunted() {
    let sandbox =
        Sandbox::new().file("tests/test_a.py", "def test_a():\n    assert a()\ndef test_b():\n    assert b()\n");
    let sandbox = sandbox.settings("test_command = ''");
    let sandbox = sandbox.agent("sed -n 3,4p tests/test_a.py > tests/test_b.py; sed -i 3,4d tests/test_a.py");
    let task = first_task(
        &execute(&one_task(sandbox, "tests/test_a.py, tests/test_b.py", "test -f tests/test_b.py")).exits(0),
    );
    assert!(!task["flags"].to_string().contains("blunts"), "{task:#}");
}

#[test]
fn a_new_rust_module_is_proved_by_its_own_tests_if_they_use_it() {
    for (assertion, evidence) in [("super::tax(), 19", json!(["gates"])), ("19, 19", json!([]))] {
        let sandbox = toolchain::cargo().file(".gitignore", "target\nCargo.lock\n").file("src/lib.rs", "");
        let sandbox = sandbox.file("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2021\"\n");
        let module = format!(
            "pub fn tax() -> u8 {{ 19 }} #[cfg(test)] mod tests {{ #[test] fn t() {{ assert_eq!({assertion}); }} }}"
        );
        let sandbox = sandbox.agent(&format!("echo 'pub mod tax;' > src/lib.rs; echo '{module}' > src/tax.rs"));
        let task = first_task(&execute(&one_task(sandbox, "src/lib.rs, src/tax.rs", "cargo test")).exits(0));
        assert_eq!(task["evidence"], evidence, "{task:#}");
    }
}
