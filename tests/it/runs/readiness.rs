//! What is found out before the first agent is paid, and the machine that must stay awake.

use super::{RUN, assert_no_litter, is_running, project, simple};
use crate::support::wait_until;

#[test]
fn a_hook_that_lacks_its_tool_is_found_before_any_agent_starts() {
    let sandbox = project([simple("01-01")]).script(".git/hooks/commit-msg", "commitlint \"$1\"");
    sandbox.run(RUN).exits(1).says("a git hook needs `commitlint`").says("run the same command again");
    assert!(sandbox.calls().is_empty());
    let sandbox = sandbox.script("../bin/commitlint", "");
    sandbox.run(RUN).exits(0);
    assert_no_litter(&sandbox);
}

#[test]
fn a_tool_that_a_plan_is_to_bring_gives_only_a_warning() {
    let sandbox = project([simple("01-01").with("note: installs commitlint")]);
    let agent = format!("work; ln -s true '{}/commitlint'", sandbox.bin.display());
    let sandbox = sandbox.script(".git/hooks/commit-msg", "commitlint").agent(&agent);
    sandbox.run(RUN).exits(0).says("refuses a commit of nothing");
}

#[test]
fn a_key_that_cannot_sign_is_found_before_any_agent_starts() {
    let sandbox = project([simple("01-01")]);
    sandbox.git(&["config", "commit.gpgsign", "true"]);
    sandbox.git(&["config", "gpg.program", "false"]);
    sandbox.run(RUN).exits(1).says("git could not sign");
    assert!(sandbox.calls().is_empty());
}

#[test]
fn a_suite_that_already_fails_is_named_before_the_first_task() {
    let sandbox = project([simple("01-01")]).settings("test_command = 'test -f 01-01-1.txt'").commit();
    let progress = sandbox.run(RUN).exits(0).stderr;
    let (warned, started) = (progress.find("already fails before any work"), progress.find("task 1 started"));
    assert!(warned.is_some() && warned < started, "{progress}");
}

#[test]
fn agents_are_told_of_the_projects_tests_that_already_fail() {
    let sandbox = project([simple("01-01")]).settings("test_command = 'echo FAILED tests/old.py::test_tax; exit 1'");
    let sandbox = sandbox.commit();
    sandbox.run(RUN).exits(0);
    let prompt = sandbox.prompt("01-01-1-1");
    assert!(
        prompt.contains("failed before this run began") && prompt.contains("`: `tests/old.py::test_tax"),
        "{prompt}"
    );
    super::assert_log_explains_records(&sandbox);
}

#[test]
fn the_machine_is_kept_awake_for_as_long_as_the_runner_lives() {
    let keeper = r#"echo $$ > "$OUT/pid"; mv "$OUT/pid" "$OUT/keeper"; shift; exec "$@""#;
    let sandbox = project([simple("01-01")]).script("../bin/caffeinate", keeper).agent("await go; work");
    let running = sandbox.start(RUN);
    sandbox.await_mark("keeper");
    assert!(is_running(&sandbox, "keeper"));
    drop(running);
    wait_until("the machine may sleep again", || !is_running(&sandbox, "keeper"));
    sandbox.release("go");
    sandbox.run(RUN).exits(0);
}
