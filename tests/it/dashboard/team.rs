//! Tickets and sessions.

use super::browse;
use crate::support::{Sandbox, wait_until};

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

#[test]
fn a_ticket_is_drafted_edited_discussed_and_deleted() {
    let sandbox = Sandbox::new().agent("echo no such model >&2; exit 7").commit();
    if browse(&sandbox, "editing") {
        assert_eq!(sandbox.run(&["ticket", "list", "--json"]).json()["tickets"], serde_json::json!([]));
    }
}

#[test]
fn held_work_is_landed_retried_or_discarded() {
    let sandbox = Sandbox::new().agent(
        "case $PLANWAVE_AGENT in\n\
         implementer) echo inside > a.txt; echo outside > stray.txt;;\n\
         researcher) echo unwanted > junk.txt;;\n\
         tester) touch \"$OUT/began\"; await edited; echo tested >> README.md; echo once >> new.txt;;\n\
         esac",
    );
    for (member, task) in [("implementer", "Strays"), ("researcher", "Litters")] {
        sandbox.run(&["launch", member, "--task", task, "--write-scope", "a.txt"]).exits(0);
        sandbox.run(&["session", "log", member, "--follow"]).exits(0);
    }
    sandbox.run(&["launch", "tester", "--task", "Collides"]).exits(0);
    sandbox.await_mark("began");
    let sandbox = sandbox.file("README.md", "A project.\nBy the user.\n").commit();
    sandbox.release("edited");
    if browse(&sandbox, "held") {
        wait_until("the retry lands", || sandbox.has("new.txt"));
        assert_eq!(sandbox.read("README.md"), "A project.\nBy the user.\ntested\n");
        assert_eq!(sandbox.read("new.txt"), "once\nonce\n", "the retry began without the kept file");
        assert_eq!(sandbox.git(&["show", "HEAD:stray.txt"]), "outside");
        assert!(!sandbox.has("junk.txt"));
        let kept = sandbox.git(&["branch", "--list", "planwave/kept/*"]);
        assert!(!kept.contains("implementer") && !kept.contains("researcher"), "{kept}");
    }
}

#[test]
fn a_tickets_dead_agent_is_resumed_and_stays_its_only_one() {
    let sandbox = Sandbox::new()
        .agent("if [ -e half.txt ]; then echo going on; await never; else touch half.txt; kill -9 $$; fi")
        .file(".planning/tickets/backlog/a.md", "---\nid: T-1\ntitle: Fragile\n---\n");
    if browse(&sandbox, "resume") {
        sandbox.run(&["launch", "tester", "--ticket", "T-1"]).exits(2).says("is still open on this ticket");
        sandbox.run(&["session", "stop", "T-1"]).exits(0);
        let sandbox = sandbox.agent("await never");
        sandbox.run(&["launch", "tester", "--ticket", "T-1"]).exits(0);
        sandbox.run(&["ticket", "spawn", "T-1"]).exits(2).says("is still open on this ticket");
        sandbox.run(&["session", "stop", "tester"]).exits(0);
    }
}
