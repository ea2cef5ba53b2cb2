//! Verdicts on tasks.

use super::{SUMMARY, assert_all_checks_pass, committed, execute, first_task, one_task};
use crate::support::{PlanFile, Sandbox};

fn one_attempt() -> Sandbox {
    Sandbox::new().settings("max_attempts = 1\n").agent("echo new > a.txt")
}

#[test]
fn an_agent_that_does_nothing_fails_although_its_gate_passes() {
    let sandbox = one_task(one_attempt().agent("echo 'All done, see commit 1234567.'"), "a.txt", "test -f README.md");
    assert_eq!(first_task(&execute(&sandbox).exits(1))["state"], "failed");
    assert!(!sandbox.has(SUMMARY));
}

#[test]
fn good_work_lands_although_the_harness_exits_1() {
    let sandbox = one_task(Sandbox::new().agent("echo new > a.txt; exit 1"), "a.txt", "grep -q new a.txt");
    assert_all_checks_pass(&sandbox);
    assert_eq!((sandbox.calls().len(), committed(&sandbox)), (1, vec!["a.txt".to_owned()]));
}

#[test]
fn a_satisfied_task_needs_no_change_but_must_pass_its_gates() {
    for (check, status) in [("grep -q project README.md", 0), ("grep -q missing README.md", 1)] {
        let sandbox = one_task(one_attempt().agent("report already-satisfied 'It is there.'"), "README.md", check);
        execute(&sandbox).exits(status);
        assert_eq!(sandbox.has(SUMMARY), status == 0);
    }
}

#[test]
fn prose_never_reaches_a_shell_and_is_not_a_pass() {
    let task = "<task><name>Work</name><files>a.txt</files><action>Go.</action>\
                <verify>Open the page, touch the button and see that it looks right</verify></task>";
    let sandbox = one_attempt().script("../bin/Open", "touch \"$OUT/ran\"").plan(PlanFile::new("01-01").raw_task(task));
    let checks = first_task(&execute(&sandbox).exits(0))["checks"].clone();
    assert!(checks.as_array().unwrap().iter().all(|check| check["result"] == "not-checked"), "{checks}");
    assert!(!sandbox.out.join("ran").exists());
    assert!(sandbox.read(SUMMARY).contains("0 checks passed"));
}

#[test]
fn a_chain_runs_whole_in_one_shell() {
    let sandbox = Sandbox::new().agent("mkdir app; echo new > app/a.txt");
    assert_all_checks_pass(&one_task(
        sandbox,
        "app/a.txt",
        "cd app &amp;&amp; grep -q new a.txt &amp;&amp; test -n \"$CI\"",
    ));
}

#[test]
fn a_missing_tool_is_a_question_and_not_a_retry() {
    let sandbox = one_task(Sandbox::new().agent("echo new > a.txt"), "a.txt", "no-such-tool --check a.txt");
    let task = first_task(&execute(&sandbox).exits(3).says("no-such-tool"));
    assert_eq!((&task["state"], &task["checks"][0]["result"]), (&"waiting".into(), &"could-not-run".into()));
    assert_eq!(sandbox.calls().len(), 1);
}

#[test]
fn a_script_that_the_task_did_not_write_is_a_failure_that_the_retry_hears_of() {
    let agent = "echo new > a.txt; if [ $PLANWAVE_ATTEMPT = 2 ]; then echo 'exit 0' > check.sh; fi";
    let sandbox = one_task(Sandbox::new().agent(agent), "a.txt, check.sh", "bash check.sh");
    assert_all_checks_pass(&sandbox);
    assert!(sandbox.prompt("01-01-1-2").contains("`check.sh` does not exist"));
}

#[test]
fn a_hidden_status_still_decides() {
    for (check, status) in [
        ("grep missing a.txt 2>&1 | tail -20", 1),
        ("grep -q missing a.txt || echo FAIL", 1),
        ("grep -q missing a.txt && echo PASS || echo FAIL", 1),
        ("grep -q missing a.txt\ntest -f a.txt", 1),
        ("grep new a.txt | tail -5", 0),
        ("bash many.sh | head -1", 0),
    ] {
        let ran = execute(&one_task(one_attempt().file("many.sh", "seq 500000"), "a.txt", check));
        let results = first_task(&ran)["checks"].as_array().unwrap().clone();
        assert_eq!(results.iter().any(|check| check["result"] == "failed"), status == 1, "{check}");
        ran.exits(status);
    }
}

#[test]
fn absolute_paths_lead_into_the_worktree() {
    let sandbox = Sandbox::new().file("web/a.txt", "old\n").agent("echo new > web/a.txt");
    let root = sandbox.root.display().to_string();
    let checks = [
        format!("cd {root} && grep -q new web/a.txt"),
        format!("grep -q new \"{root}/web/a.txt\" 2>/dev/null"),
        "cd /Users/user/code/shop/web && grep -q new a.txt".into(),
        "cd ~/code/shop && grep -q new web/a.txt".into(),
        r#"grep -q new "C:\Users\user\shop\web\a.txt""#.into(),
    ];
    let worktrees = format!("worktree_dir = {:?}\n", sandbox.beside("work trees"));
    assert_all_checks_pass(&one_task(
        sandbox.settings(&worktrees),
        "web/a.txt",
        &checks.join("</automated><automated>"),
    ));
}

#[test]
fn a_check_that_never_ends_is_cut_off() {
    let sandbox = one_attempt().settings("max_attempts = 1\ncheck_timeout = \"1s\"\n").file("slow.sh", "sleep 600");
    let ran = execute(&one_task(sandbox, "a.txt", "bash slow.sh")).exits(1).says("timed out");
    assert_eq!(first_task(&ran)["checks"][0]["result"], "failed");
}
