//! Starting, watching and steering runs.

use std::fs::File;
use std::io::Write;

use serde_json::json;
use walkdir::WalkDir;

use super::browse;
use crate::support::real::{self, Real};
use crate::support::{PlanFile, Sandbox, has, wait_until};

const MARKUP_TASK: &str = "<task type=\"auto\"><name>Task 1: Escape <script>alert(1)</script> in names</name>\
    <files>01-01-1.txt</files><action>Do.</action><verify><automated>test -f 01-01-1.txt</automated></verify></task>";
const CHECKPOINT: &str = "<task type=\"checkpoint:human-verify\"><name>Task 2: Look at it</name>\
    <what-built>A page.</what-built><how-to-verify>Open the page.</how-to-verify></task>";

#[test]
fn a_run_is_started_watched_answered_and_finished() {
    let sandbox = Sandbox::new()
        .agent(
            "echo '<script>alert(2)</script><img src=x onerror=alert(3)>'\n\
             case $ID in 01-01-1) await first;; 01-03-1) await second;; esac\nwork",
        )
        .plan(PlanFile::new("01-01").raw_task(MARKUP_TASK))
        .plan(PlanFile::new("01-02").after("01-01").task().raw_task(CHECKPOINT))
        .plan(PlanFile::new("01-03").after("01-01").task())
        .commit();
    if browse(&sandbox, "run") {
        let status = sandbox.run(&["status", "--json"]).json();
        assert_eq!(status["state"], "done");
        assert!(status["command"].as_str().unwrap().contains("--jobs=3"), "the answer lost the run's options");
        assert!(sandbox.has(".planning/phases/01-work/01-02-SUMMARY.md"));
    }
}

#[test]
fn a_run_is_cancelled_retried_and_accepted() {
    let sandbox = Sandbox::new()
        .settings("max_attempts = 1\n")
        .agent("await go\nwork")
        .plan(PlanFile::new("01-01").task_on("01-01-1.txt", "grep -q never 01-01-1.txt"))
        .commit();
    if browse(&sandbox, "steer") {
        assert!(sandbox.read(".planning/phases/01-work/01-01-SUMMARY.md").contains("the check is too strict"));
    }
}

#[test]
fn each_attempt_has_its_own_output_log_and_diff() {
    let sandbox = Sandbox::new()
        .agent("echo \"log of try $PLANWAVE_ATTEMPT\"; echo \"work of try $PLANWAVE_ATTEMPT\" > a.txt")
        .plan(PlanFile::new("01-01").task_on("a.txt", "cat a.txt && grep -q never a.txt"))
        .commit();
    sandbox.run(&["execute-phase", "1"]).exits(1);
    browse(&sandbox, "attempts");
}

#[test]
fn a_question_outlasts_another_run_and_keeps_its_remark() {
    let sandbox = Sandbox::new()
        .agent("case $ID in 02-01-1) await go;; esac\nwork")
        .plan(PlanFile::new("01-01").task().raw_task(CHECKPOINT))
        .plan(PlanFile::new("02-01").task_on("02-01-1.txt", "It reads well."))
        .commit();
    sandbox.run(&["execute-phase", "1"]).exits(3);
    if browse(&sandbox, "waiting") {
        assert!(sandbox.prompt("01-01-2-1").contains("make it blue"));
        assert!(sandbox.has(".planning/phases/01-work/01-01-SUMMARY.md"));
    }
}

/// `DASHBOARD_PLANS_DONE=99` lets nearly all of the tasks run first.
#[test]
fn a_thousand_tasks_and_a_log_of_50_mb_leave_the_page_responsive() {
    let done: usize = std::env::var("DASHBOARD_PLANS_DONE").map_or(0, |count| count.parse().unwrap());
    let id = |number: usize| format!("01-{number:03}");
    let agent = format!("case $ID in {}-1) echo first words; touch \"$OUT/busy\"; await go;; esac\nwork", id(done + 1));
    let mut sandbox = Sandbox::new().agent(&agent);
    for number in 1..=100 {
        let plan = (0..10).fold(PlanFile::new(&id(number)), |plan, _| plan.task());
        sandbox = sandbox.plan(if number > done + 1 { plan.after(&id(done + 1)) } else { plan });
    }
    let sandbox = sandbox.commit();
    sandbox.run(&["execute-phase", "1", "--detach", "--jobs=1"]).exits(0);
    for number in 1..=done {
        wait_until("a plan lands", || sandbox.has(format!("{}-10.txt", id(number))));
    }
    sandbox.await_mark("busy");
    // A supervisor stops writing long before this size, but an agent in tmux writes to its log by itself.
    let mut log = None;
    wait_until("the agent has printed", || {
        let mut files =
            WalkDir::new(sandbox.root.join(".git/planwave")).into_iter().flatten().map(|file| file.into_path());
        log = files.find(|path| std::fs::read(path).is_ok_and(|bytes| bytes == b"first words\n"));
        log.is_some()
    });
    let lines = format!("{}\n", "chatter ".repeat(12)).repeat(550_000) + "last words\n";
    File::options().append(true).open(log.unwrap()).unwrap().write_all(lines.as_bytes()).unwrap();
    browse(&sandbox, "scale");
    sandbox.run(&["cancel"]).exits(0);
}

#[test]
fn a_run_in_tmux_is_followed() {
    if has("tmux") {
        let sandbox = Sandbox::new().settings("backend = \"tmux\"\n").agent("echo in a window; work");
        let sandbox = sandbox.env("SHOWN", "script").env("LOGGED", "in a window");
        browse(&sandbox.plan(PlanFile::new("01-01").task()).commit(), "follow");
    }
}

#[test]
fn a_run_of_real_claude_is_followed() {
    let sandbox = Sandbox::new().settings("default_harness = \"claude\"\nreview = false\n");
    let sandbox = sandbox.env("SHOWN", "claude").env("LOGGED", "All written.").plan(PlanFile::new("01-01").task());
    let steps = [real::work(), json!({"text": "All written.", "repeat": true})];
    let Some(real) = Real::new(sandbox.commit(), &["claude"], &steps) else { return };
    browse(&real, "follow");
}
