//! The dashboard in Chromium. Each test sets up a project, serves it and runs the Playwright script of its name.

use std::env;

use crate::support::{PlanFile, Ran, Sandbox, available, in_checkout, wait_until};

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
fn a_wrong_token_faulty_plans_stale_data_and_a_lost_server_are_explained() {
    browse(&Sandbox::new().plan(PlanFile::new("01-01").after("01-09").task()).commit(), "trouble");
}

#[test]
fn a_ticket_is_created_moved_and_given_an_agent() {
    let sandbox = Sandbox::new().agent("echo on it\nawait never").commit();
    if browse(&sandbox, "tickets") {
        sandbox.run(&["ticket", "list"]).exits(0).says("Mend <b>this</b>");
    }
}

#[test]
fn the_board_and_the_sessions_tell_the_whole_story() {
    let ticket = |id: &str, title: &str| format!("---\nid: {id}\ntitle: {title}\n---\n");
    let sandbox = Sandbox::new()
        .agent(
            "case $PLANWAVE_AGENT in tester) await never;; reviewer) report question 'Which database?';; \
             *) touch a.txt stray.txt;; esac",
        )
        .file(".planning/tickets/backlog/a.md", ticket("T-1", "Original"))
        .file(".planning/tickets/backlog/b.md", ticket("T-1", "Copy"))
        .file(".planning/tickets/backlog/c.md", ticket("T-2", "Busy"))
        .file(".planning/tickets/later/d.md", "")
        .script(".git/hooks/pre-commit", "echo not today; exit 1");
    sandbox.run(&["launch", "tester", "--ticket", "T-2"]);
    sandbox.run(&["launch", "reviewer", "--task", "Asks"]);
    sandbox.run(&["launch", "implementer", "--task", "Refused", "--write-scope", "a.txt"]);
    if browse(&sandbox, "team") {
        assert!(sandbox.has(".planning/tickets/backlog/a.md") && sandbox.has(".planning/tickets/review/b.md"));
    }
    for member in ["tester", "reviewer", "implementer"] {
        sandbox.run(&["session", "stop", member]).exits(0);
    }
}

/// False if the tools are not installed.
#[track_caller]
fn browse(sandbox: &Sandbox, script: &str) -> bool {
    let playwright = in_checkout("target/tools/dashboard/node_modules/playwright-core");
    let (Ok(node), Ok(chromium), true) = (which::which("node"), which::which("chromium"), playwright.exists()) else {
        return available("Chromium or Playwright", false);
    };
    let server = sandbox.start(&["serve", "--port", "0"]);
    wait_until("the server prints its address", || server.so_far().stdout.ends_with('\n'));
    let mut command = sandbox.program(node);
    command.arg(in_checkout(&format!("tests/it/dashboard/{script}.mjs")));
    command.env("DASHBOARD", server.so_far().stdout.trim()).env("SERVER_PID", server.pid().to_string());
    // Chromium is started by a shell script, which needs more programs than the sandbox has.
    command.env("PLAYWRIGHT", playwright).env("CHROMIUM", chromium).env("PATH", env::var_os("PATH").unwrap());
    Ran::from(command.output().unwrap()).exits(0);
    true
}
