//! Nothing that an agent starts outlives it, however it ends, and nothing else is touched.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::{RUN, RUN_IN_TMUX, is_alive, one_task, pids, tmux};
use crate::support::{PlanFile, Running, Sandbox, has, wait_until};

/// Starts a server in the background, one in its own session, and one that only SIGKILL ends.
const SERVERS: &str = r#"
sleep 600 & plain=$!
setsid sleep 600 > /dev/null 2>&1 & apart=$!
(trap '' TERM HUP; exec setsid sleep 600) & stubborn=$!
echo "$PPID" > "$OUT/supervisor"
echo "$$ $plain $apart $stubborn" > "$OUT/pids"
"#;

/// Starts servers and stays; a later call does the work, and notes which of the first one's processes it met.
fn lingering(settings: &str) -> Sandbox {
    let again = r#"ps -o stat= -p "$(cat "$OUT/pids")" | grep -v Z > "$OUT/met"; work"#;
    one_task(settings).agent(&format!("if [ -e \"$OUT/pids\" ]; then {again}; else {SERVERS}\nawait go; work; fi"))
}

#[track_caller]
fn assert_all_ended(sandbox: &Sandbox) {
    let alive: Vec<_> = pids(sandbox, "pids").into_iter().filter(|pid| is_alive(sandbox, pid)).collect();
    assert_eq!(alive, Vec::<String>::new());
}

#[test]
fn servers_end_when_the_agent_finishes_and_the_users_own_survive() {
    if !has("tmux") {
        return;
    }
    for run in [RUN, RUN_IN_TMUX] {
        let sandbox = one_task("").agent(&format!("{SERVERS}\nwork"));
        let mut same_name = sandbox.program("sleep");
        same_name.arg("600");
        let mut users_own = Running::start(same_name);
        sandbox.start(run).finish().exits(0);
        assert_all_ended(&sandbox);
        assert!(!users_own.has_ended());
    }
}

#[test]
fn a_server_gets_sigterm_first() {
    let server = r#"(trap 'touch "$OUT/gently"; exit' TERM; touch "$OUT/up"; while :; do sleep 0.05; done) &"#;
    let sandbox = one_task("").agent(&format!("{server}\nawait up; work"));
    sandbox.run(RUN).exits(0);
    assert!(sandbox.out.join("gently").exists());
}

#[test]
fn servers_end_when_the_agent_times_out() {
    let sandbox = lingering("idle_timeout = \"3s\"");
    sandbox.start(RUN).finish().exits(1);
    assert_all_ended(&sandbox);
}

#[test]
fn servers_end_on_ctrl_c() {
    let sandbox = lingering("");
    let run = sandbox.start(RUN);
    pids(&sandbox, "pids");
    run.signal(Signal::SIGINT);
    run.finish().exits(130);
    assert_all_ended(&sandbox);
}

#[test]
fn servers_end_when_the_window_is_closed() {
    if !has("tmux") {
        return;
    }
    let sandbox = lingering("");
    let run = sandbox.start(RUN_IN_TMUX);
    let started = pids(&sandbox, "pids");
    tmux(&sandbox, &["kill-window", "-t", "=project:"]);
    wait_until("the servers end", || !started.iter().any(|pid| is_alive(&sandbox, pid)));
    run.finish();
}

#[test]
fn an_agent_outlives_a_killed_runner_and_is_not_doubled() {
    if !has("tmux") {
        return;
    }
    for run in [RUN, RUN_IN_TMUX] {
        let sandbox = lingering("");
        let first = sandbox.start(run);
        let agent = pids(&sandbox, "pids").remove(0);
        first.signal(Signal::SIGKILL);
        first.finish();
        assert!(is_alive(&sandbox, &agent));

        let second = sandbox.start(run);
        sandbox.release("go");
        second.finish().exits(0);
        assert_eq!(sandbox.calls().len(), 1);
        assert_all_ended(&sandbox);
    }
}

#[test]
fn what_a_killed_supervisor_left_is_ended_before_the_task_goes_on() {
    let sandbox = lingering("");
    let first = sandbox.start(RUN);
    pids(&sandbox, "pids");
    first.signal(Signal::SIGKILL);
    first.finish();
    kill(Pid::from_raw(pids(&sandbox, "supervisor")[0].parse().unwrap()), Signal::SIGKILL).unwrap();

    sandbox.start(RUN).finish().exits(0);
    assert_eq!(sandbox.read(sandbox.out.join("met")), "");
    assert_all_ended(&sandbox);
}

#[test]
fn a_check_ends_with_a_killed_runner() {
    let plan = PlanFile::new("01-01").task_on("01-01-1.txt", "sh check.sh");
    let sandbox = Sandbox::new().file("check.sh", format!("{SERVERS}\nwait")).plan(plan).commit();
    let run = sandbox.start(RUN);
    let started = pids(&sandbox, "pids");
    run.signal(Signal::SIGKILL);
    wait_until("the check's processes end", || !started.iter().any(|pid| is_alive(&sandbox, pid)));
}
