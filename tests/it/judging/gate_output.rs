//! Verdicts that rest on what a gate prints, and the forms of checks that need a real run to show.

use std::net::TcpListener;

use super::{assert_all_checks_pass, execute, first_task, one_task};
use crate::support::{PlanFile, Sandbox, has};

fn one_attempt(agent: &str) -> Sandbox {
    Sandbox::new().settings("max_attempts = 1\n").agent(agent)
}

fn with_node(sandbox: Sandbox) -> Sandbox {
    sandbox.script("../bin/node", &format!("exec {:?} \"$@\"", which::which("node").unwrap()))
}

#[test]
fn a_gate_that_ran_no_tests_is_no_pass() {
    if !has("node") {
        return;
    }
    let test = |kind| format!("echo 'require(\"node:test\").{kind}(\"a\", () => {{}})' > a.test.js");
    for (agent, files, check, result) in [
        (&*test("it"), "a.test.js", "node --test | tail -1", "passed"),
        (&test("skip"), "a.test.js", "node --test", "not-checked"),
        ("touch a.js", "a.js", "node --test 2>&amp;1 | grep -q 'fail 0'", "not-checked"),
        ("touch a.js", "a.js, a.test.js", "node --test | tail -1", "failed"),
    ] {
        let task = first_task(&execute(&one_task(with_node(one_attempt(agent)), files, check)));
        assert_eq!(task["checks"][0]["result"], result, "{task}");
    }
}

#[test]
fn a_false_console_assert_fails() {
    if !has("node") {
        return;
    }
    for (value, result) in [(2, "passed"), (3, "failed")] {
        let sandbox = with_node(one_attempt(&format!("echo 'exports.two = {value}' > a.js")));
        let check = r#"node -e "console.assert(require('./a').two === 2, 'two'); console.log('OK')""#;
        assert_eq!(first_task(&execute(&one_task(sandbox, "a.js", check)))["checks"][0]["result"], result);
    }
}

#[test]
fn the_signs_of_fails_when_fail_a_command_that_succeeds() {
    let task = "<task><name>Work</name><files>a.txt</files><verify><automated>sh show.sh</automated>\
                <fails_when>Non-zero exit, or the output contains \"0 rows\"</fails_when></verify></task>";
    for (rows, result) in [(10, "passed"), (0, "failed")] {
        let sandbox = one_attempt(&format!("echo {rows} rows > a.txt")).file("show.sh", "cat a.txt");
        let ran = execute(&sandbox.plan(PlanFile::new("01-01").raw_task(task)).commit());
        assert_eq!(first_task(&ran)["checks"][0]["result"], result);
    }
}

#[test]
fn two_gates_that_want_one_port_take_turns() {
    // Whichever comes first holds the port until the other has been refused.
    let listen = r#"mkdir "$OUT/port" 2>/dev/null || { touch "$OUT/refused"; echo 'Address already in use'; exit 1; }
        until [ -e "$OUT/refused" ]; do sleep 0.02; done; rmdir "$OUT/port""#;
    let plan = |id: &str| PlanFile::new(id).with("wave: 1").task_on(&format!("{id}-1.txt"), "sh listen.sh");
    let sandbox = one_attempt("work").file("listen.sh", listen).plan(plan("01-01")).plan(plan("01-02")).commit();
    assert_all_checks_pass(&sandbox);
    assert_eq!(sandbox.calls().len(), 2);
}

#[test]
fn a_port_that_stays_taken_is_a_question_and_a_free_one_is_no_excuse() {
    let held = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = held.local_addr().unwrap().port();
    let result = || {
        let sandbox = one_attempt("work").file("listen.sh", format!("echo 'listen EADDRINUSE :::{port}'; exit 1"));
        first_task(&execute(&one_task(sandbox, "01-01-1.txt", "sh listen.sh")))["checks"][0]["result"].clone()
    };
    assert_eq!(result(), "could-not-run");
    drop(held);
    assert_eq!(result(), "failed");
}
