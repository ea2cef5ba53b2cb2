//! Agents that hang, are merely slow, or never stop printing.

use super::{RUN, RUN_IN_TMUX, first_task, launch_folders, one_task, pids};
use crate::support::has;

#[test]
fn a_silent_agent_is_ended_and_its_finished_work_kept() {
    if !has("tmux") {
        return;
    }
    for run in [RUN, RUN_IN_TMUX] {
        let sandbox = one_task("idle_timeout = \"3s\"").agent("work; sleep 600");
        sandbox.start(run).finish().exits(0);
        assert!(sandbox.has("01-01-1.txt"));
    }
}

#[test]
fn a_silent_agent_without_work_fails_with_the_reason() {
    let sandbox = one_task("idle_timeout = \"1s\"").agent("sleep 600");
    assert_eq!(first_task(&sandbox.start(RUN).finish().exits(1).says("idle"))["state"], "failed");
}

#[test]
fn a_slow_agent_is_spared_while_it_prints_or_writes_files() {
    for sign_of_life in ["printf .", "touch README.md"] {
        let agent = format!("for i in $(seq 30); do {sign_of_life}; sleep 0.2; done; work");
        one_task("idle_timeout = \"3s\"").agent(&agent).start(RUN).finish().exits(0);
    }
}

#[test]
fn a_busy_agent_is_ended_at_the_time_limit_although_it_ignores_sigterm() {
    let sandbox = one_task("task_timeout = \"1s\"").agent("trap '' TERM; while :; do echo busy; sleep 0.1; done");
    sandbox.start(RUN).finish().exits(1).says("task_timeout");
}

#[test]
fn a_flood_of_output_leaves_a_bounded_log_with_its_end() {
    let sandbox =
        one_task("").agent("yes | head -c 30000000; yes | tr -d '\\n' | head -c 30000000; echo; echo END; work");
    sandbox.start(RUN).finish().exits(0);
    let log = sandbox.read(launch_folders(&sandbox)[0].join("output.log"));
    assert!(log.len() < 9 << 20 && log.ends_with("\nEND\n"));
}

#[test]
fn time_in_which_everything_stood_still_is_not_the_agents() {
    let agent = r#"echo $$ $PPID > "$OUT/pids"; await go; for i in 1 2 3; do sleep 0.3; echo on; done; work"#;
    let sandbox = one_task("idle_timeout = \"4s\"\ntask_timeout = \"5s\"").agent(agent);
    let run = sandbox.start(RUN);
    let agent_and_supervisor = pids(&sandbox, "pids").join(" ");
    // Here the passing of time is the thing under test.
    let freeze = format!("kill -STOP {agent_and_supervisor}; sleep 6; kill -CONT {agent_and_supervisor}");
    assert!(sandbox.program("sh").args(["-c", &freeze]).status().unwrap().success());
    sandbox.release("go");
    run.finish().exits(0);
}
