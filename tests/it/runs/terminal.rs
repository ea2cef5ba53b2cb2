//! A run with a person at the terminal, here a tmux pane.

use super::checkpoints::{VERIFY, around};
use super::project;
use crate::support::{Ran, Sandbox, has, wait_until};

fn tmux(sandbox: &Sandbox, args: &[&str]) -> String {
    Ran::from(sandbox.program("tmux").args(args).output().unwrap()).exits(0).stdout
}

#[track_caller]
fn await_screen(sandbox: &Sandbox, text: &str) -> String {
    let screen = || tmux(sandbox, &["capture-pane", "-p", "-J"]);
    wait_until(&format!("the screen shows `{text}`"), || screen().contains(text));
    screen()
}

#[test]
fn a_terminal_shows_live_progress_and_asks_questions() {
    if !has("tmux") {
        return;
    }
    let sandbox = project([around(VERIFY)]).agent("echo 'editing the page'; await go; work");
    let line = r#""$0" execute-phase 1; echo "exit $?"; sleep 600"#;
    tmux(&sandbox, &["new-session", "-d", "-x", "120", "-y", "50", "sh", "-c", line, env!("CARGO_BIN_EXE_planwave")]);
    assert!(await_screen(&sandbox, "editing the page").contains("01-01  task 1/3  gsd-executor"));
    sandbox.release("go");
    let screen = await_screen(&sandbox, "Your answer");
    assert!(screen.contains("Open the page") && screen.contains("The work is in"), "{screen}");
    tmux(&sandbox, &["send-keys", "approved", "Enter"]);
    await_screen(&sandbox, "exit 0");
    assert!(sandbox.has("01-01-3.txt"));
}
