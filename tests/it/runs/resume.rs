//! Interruptions, the run lock, and watching a run from outside.

use nix::sys::signal::Signal;

use super::{RUN, assert_no_litter, is_running, project, run_with, simple, status, summary, task_commits};
use crate::support::{Ran, Sandbox, wait_until};

/// Does half of task 2 and waits, unless that half is already there.
const HALTING: &str = r#"
if [ "$PLANWAVE_TASK" = 2 ] && [ ! -e half.txt ]; then
    echo half > half.txt; echo "thinking hard"; echo $$ > "$OUT/pid"; touch "$OUT/started"; await go
fi
work"#;

fn halting() -> Sandbox {
    project([simple("01-01").task().task()]).agent(HALTING)
}

#[track_caller]
fn assert_finishes_with_calls(sandbox: &Sandbox, tasks: &[u32]) {
    let run = sandbox.run(RUN).exits(0).json();
    assert_eq!(sandbox.calls(), tasks.iter().map(|task| format!("01-01-{task}")).collect::<Vec<_>>());
    assert_eq!(task_commits(sandbox), ["01-01/1", "01-01/2", "01-01/3"]);
    assert!(sandbox.has("half.txt") && run["plans"][0]["tasks"][1]["attempts"] == 1);
    assert_no_litter(sandbox);
}

#[test]
fn ctrl_c_ends_the_agent_and_keeps_its_partial_work() {
    let sandbox = halting();
    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    running.signal(Signal::SIGINT);
    let run = running.finish().exits(130).json();
    assert!(run["state"] == "interrupted" && !is_running(&sandbox, "pid"));
    assert_finishes_with_calls(&sandbox, &[1, 2, 2, 3]);
    assert!(sandbox.prompt("01-01-2-1").contains("interrupted"));
    assert_eq!(status(&sandbox)["run"], run["run"]);
}

#[test]
fn an_agent_that_outlives_its_runner_is_not_doubled() {
    let sandbox = halting();
    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    drop(running);
    assert!(status(&sandbox)["state"] == "interrupted" && is_running(&sandbox, "pid"));

    let running = sandbox.start(RUN);
    wait_until("the run continues", || running.so_far().stderr.contains("continuing"));
    sandbox.release("go");
    running.finish().exits(0);
    assert_finishes_with_calls(&sandbox, &[1, 2, 3]);
}

#[test]
fn after_a_reboot_a_fresh_agent_goes_on_from_the_partial_work() {
    let sandbox = halting();
    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    drop(running);
    let kill_all = r#"agent=$(cat "$OUT/pid"); kill -9 $(ps -o ppid= -p "$agent") "$agent""#;
    assert!(sandbox.program("sh").args(["-c", kill_all]).status().unwrap().success());
    // A git call that died with the machine.
    sandbox.write(".git/worktrees/1/index.lock", "");
    assert_finishes_with_calls(&sandbox, &[1, 2, 2, 3]);
}

#[test]
fn a_run_killed_before_verification_only_verifies() {
    let sandbox = project([simple("01-01")])
        .settings(r#"test_command = '[ -e 01-01-1.txt ] || exit 0; touch "$OUT/testing"; until [ -e "$OUT/go" ]; do sleep 0.02; done'"#);
    let running = sandbox.start(RUN);
    sandbox.await_mark("testing");
    drop(running);
    sandbox.release("go");
    sandbox.run(RUN).exits(0);
    assert!(sandbox.calls().len() == 1 && sandbox.has(".planning/phases/01-work/01-VERIFICATION.md"));
    assert_no_litter(&sandbox);
}

#[test]
fn a_worktree_that_a_killed_runner_only_inspected_goes_although_nothing_asks_for_it_again() {
    // It fails with the phase's work, and so is run again at the phase's base, where it hangs.
    let hanging = r#"[ ! -e 01-01-1.txt ] && touch "$OUT/at-base" && until [ -e "$OUT/go" ]; do sleep 0.02; done"#;
    let sandbox = project([simple("01-01")]).settings(&format!("test_command = '{hanging}'\nbaseline_checks = false"));
    let running = sandbox.start(RUN);
    sandbox.await_mark("at-base");
    drop(running);
    sandbox.release("go");
    let sandbox = sandbox.settings("test_command = 'true'");
    sandbox.run(RUN).exits(0);
    assert_no_litter(&sandbox);
}

#[test]
fn a_mistake_in_the_settings_does_not_prevent_cancelling() {
    let sandbox = halting();
    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    sandbox.write("planwave.toml", "jobs = ");
    assert_eq!(sandbox.run(&["cancel", "--json"]).exits(0).json()["state"], "cancelled");
    running.finish().exits(130);
}

#[test]
fn a_second_runner_is_refused_even_while_the_first_sleeps() {
    let sandbox = halting().plan(simple("02-01"));
    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    let owner = format!("process {}", running.pid());
    sandbox.run(RUN).exits(2).says(&owner);
    sandbox.run(&["clean"]).exits(2).says(&owner);
    running.signal(Signal::SIGSTOP);
    assert_eq!(sandbox.run(&["execute-phase", "2", "--json"]).exits(2).says(&owner).json()["code"], "runner_active");
    running.signal(Signal::SIGCONT);
    sandbox.release("go");
    running.finish().exits(0);
}

#[test]
fn a_detached_run_can_be_watched_and_cancelled_from_elsewhere() {
    let sandbox = halting();
    let started = run_with(&sandbox, &["--detach"]).exits(0).json();
    assert_eq!(started["state"], "running");
    let (events, agents) = (sandbox.start(&["logs", "--follow"]), sandbox.start(&["logs", "01-01", "--follow"]));
    sandbox.await_mark("started");
    wait_until("the log shows the agent's words", || agents.so_far().stdout.contains("thinking hard"));
    sandbox.run(&["status"]).exits(0).says("task 2: gsd-executor on script, for ").says("no cost reported");

    assert_eq!(sandbox.run(&["cancel", "--json"]).exits(0).json()["state"], "cancelled");
    assert!(!is_running(&sandbox, "pid"));
    events.finish().exits(0).says("01-01 task 1 done").says("run cancelled");
    agents.finish().exits(0);

    assert_eq!(run_with(&sandbox, &["--detach"]).exits(0).json()["run"], started["run"]);
    sandbox.start(&["logs", "--follow"]).finish().says("run done");
    assert_finishes_with_calls(&sandbox, &[1, 2, 2, 3]);
}

#[test]
fn cancel_ends_the_agents_of_a_killed_runner() {
    let sandbox = halting();
    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    drop(running);
    sandbox.run(&["cancel"]).exits(0).says("cancelled");
    assert!(!is_running(&sandbox, "pid"));
    assert_finishes_with_calls(&sandbox, &[1, 2, 2, 3]);
}

#[test]
fn a_second_ctrl_c_does_not_wait_for_a_landing() {
    let hook = r#"git diff --cached --name-only | grep -q SUMMARY || exit 0; touch "$OUT/landing"; test -e "$OUT/go" || sleep 600"#;
    let sandbox = project([simple("01-01")]).script(".git/hooks/pre-commit", hook);
    let running = sandbox.start(RUN);
    sandbox.await_mark("landing");
    running.signal(Signal::SIGINT);
    wait_until("the first is noticed", || running.so_far().stderr.contains("Ctrl-C again"));
    running.signal(Signal::SIGINT);
    running.finish().exits(130);
    sandbox.release("go");
    sandbox.run(RUN).exits(0);
    assert!(sandbox.calls().len() == 1 && sandbox.has(summary("01-01")));
}

#[test]
fn a_closed_pipe_ends_the_output_quietly() {
    let sandbox = project([simple("01-01")]);
    for args in [RUN, &["status"], &["logs"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::from(sandbox.planwave(args).stdout(writer).output().unwrap()).exits(0);
        assert!(!ran.stderr.contains("panicked") && !ran.stderr.contains("pipe"), "{}", ran.stderr);
    }
}
