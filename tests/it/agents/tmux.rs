//! The tmux backend, on a private server.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use super::{RUN_IN_TMUX, first_handle, health, launch_folders, one_task, tmux};
use crate::support::{Sandbox, has, wait_until};

const AGENT_PANE: &str = "=project:01-01-task-1";

/// A server that is older than planwave's environment, with a window of the user's.
fn start_server(sandbox: &Sandbox) {
    let mut server = sandbox.program("tmux");
    server.env("STALE", "old").env("CHANGED", "old").args(["new-session", "-d", "-s", "project", "-n", "mine", "cat"]);
    assert!(server.status().unwrap().success());
}

#[test]
fn the_agent_gets_the_callers_environment_and_not_the_servers() {
    if !has("tmux") {
        return;
    }
    let sandbox = one_task("").agent(r#"work; echo "$STALE,$CHANGED,${TMUX_PANE%%[0-9]*}" > "$OUT/env""#);
    start_server(&sandbox);
    tmux(&sandbox, &["set-option", "-g", "remain-on-exit", "on"]);
    let sandbox = sandbox.env("CHANGED", "new");
    sandbox.run(RUN_IN_TMUX).exits(0);
    assert_eq!(sandbox.read(sandbox.out.join("env")), ",new,%\n");
    assert_eq!(tmux(&sandbox, &["list-windows", "-a", "-F", "#W"]), "mine");
}

#[test]
fn an_agent_that_dies_at_once_leaves_its_status_and_last_output() {
    if !has("tmux") {
        return;
    }
    let sandbox = one_task("").agent("echo 'cannot load libfoo' >&2; exit 9");
    sandbox.run(RUN_IN_TMUX).exits(1).says("status 9").says("cannot load libfoo");
}

#[test]
fn a_dialog_shows_as_waiting_until_the_user_answers_it() {
    if !has("tmux") {
        return;
    }
    let ask =
        r#"printf 'Do you trust the files in this folder? '; read answer < /dev/tty; [ "$answer" = yes ] && work"#;
    let sandbox = one_task("").agent(ask);
    let run = sandbox.start(RUN_IN_TMUX);
    let handle = first_handle(&sandbox);
    wait_until("it is waiting", || health(&sandbox, &handle) == "waiting");
    tmux(&sandbox, &["send-keys", "-t", AGENT_PANE, "yes", "Enter"]);
    run.finish().exits(0);
    assert_eq!(health(&sandbox, &handle), "dead");
}

#[test]
fn splitting_and_renaming_the_window_loses_neither_the_agent_nor_the_users_pane() {
    if !has("tmux") {
        return;
    }
    let sandbox = one_task("").agent(r#"echo at work; touch "$OUT/up"; await go; work"#);
    let run = sandbox.start(RUN_IN_TMUX);
    sandbox.await_mark("up");
    wait_until("the output shows", || tmux(&sandbox, &["capture-pane", "-p", "-t", AGENT_PANE]).contains("at work"));
    let users = tmux(&sandbox, &["split-window", "-b", "-t", AGENT_PANE, "-P", "-F", "#D", "echo 'Go on? [y/n]'; cat"]);
    tmux(&sandbox, &["rename-window", "-t", AGENT_PANE, "other"]);
    assert_eq!(health(&sandbox, &first_handle(&sandbox)), "alive");
    sandbox.release("go");
    run.finish().exits(0);
    assert_eq!(tmux(&sandbox, &["list-panes", "-a", "-F", "#D"]), users);
}

#[test]
fn two_minutes_without_change_are_hung_but_not_within_the_first_minute() {
    if !has("tmux") {
        return;
    }
    let sandbox = one_task("").agent("await go; work");
    let run = sandbox.start(RUN_IN_TMUX);
    let handle = first_handle(&sandbox);
    let age = |file: &str, seconds| {
        let file = File::options().append(true).open(launch_folders(&sandbox)[0].join(file)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
    };
    age("output.log", 121);
    assert_eq!(health(&sandbox, &handle), "alive");
    age("supervisor.json", 121);
    wait_until("it is hung", || {
        age("output.log", 121);
        health(&sandbox, &handle) == "hung"
    });
    age("output.log", 10);
    assert_eq!(health(&sandbox, &handle), "alive");
    sandbox.release("go");
    run.finish().exits(0);
}

#[test]
fn a_missing_tmux_is_refused_before_anything_starts() {
    if !has("tmux") {
        return;
    }
    let sandbox = one_task("");
    fs::remove_file(sandbox.bin.join("tmux")).unwrap();
    assert_eq!(sandbox.run(RUN_IN_TMUX).exits(2).json()["code"], "tmux_unavailable");
    assert!(sandbox.calls().is_empty());
}
