//! Stopping for a person, and going on with their answer.

use serde_json::Value;

use super::{RUN, project, run_with, simple, states, summary, task_commits};
use crate::support::{PlanFile, wait_until};

pub(super) const VERIFY: &str = "<task type=\"checkpoint:human-verify\"><what-built>A page</what-built><how-to-verify>Open the page</how-to-verify></task>";
const DECISION: &str = "<task type=\"checkpoint:decision\"><decision>Which database?</decision><options>\
    <option id=\"lite\"><name>SQLite</name></option><option id=\"pg\"><name>PostgreSQL</name></option></options></task>";
const ACTION: &str = "<task type=\"checkpoint:human-action\"><action>Log in to the registry</action></task>";

pub(super) fn around(checkpoint: &str) -> PlanFile {
    simple("01-01").with("autonomous: true").raw_task(checkpoint).task()
}

#[test]
fn a_checkpoint_saves_its_question_while_siblings_finish() {
    let sandbox = project([around(VERIFY), simple("01-02"), simple("01-03").after("01-01")]);
    for _ in 0..2 {
        let run = sandbox.run(RUN).exits(3).json();
        assert_eq!((run["state"].as_str(), states(&run).as_str()), (Some("paused"), "waiting done pending"));
        let plan = &run["plans"][0];
        assert!(plan["question"]["text"].as_str().unwrap().contains("Open the page"));
        assert!(
            sandbox.has(format!("{}/01-01-1.txt", plan["folder"].as_str().unwrap())) && !sandbox.has("01-01-1.txt")
        );
    }
    sandbox.run(&["answer", "01-02", "yes"]).exits(2).says("is not waiting");
    sandbox.run(&["accept", "01-01"]).exits(2).says("planwave answer 01-01");
    sandbox.run(&["answer", "1-1", "approved"]).exits(0).says("`planwave execute-phase 1` continues");
    assert_eq!(states(&sandbox.run(RUN).exits(0).json()), "done done done");
    assert_eq!(sandbox.calls().len(), 4);
}

#[test]
fn an_answer_reaches_a_live_run_and_later_tasks() {
    let sandbox =
        project([around(DECISION), simple("01-02")]).agent(r#"[ "$PLANWAVE_PLAN" = 01-01 ] || await go; work"#);
    let running = sandbox.start(RUN);
    wait_until("the question is asked", || running.so_far().stderr.contains("needs an answer"));
    sandbox.run(&["answer", "01-01", "pg"]).exits(0).says("The run goes on");
    wait_until("the plan lands", || sandbox.has(summary("01-01")));
    sandbox.release("go");
    running.finish().exits(0);
    assert!(sandbox.prompt("01-01-3-1").contains("pg (PostgreSQL)"));
    assert!(sandbox.read(summary("01-01")).contains("pg (PostgreSQL)"));
}

#[test]
fn a_no_goes_back_to_an_agent_and_is_asked_again() {
    let sandbox = project([around(VERIFY)]);
    sandbox.run(RUN).exits(3);
    sandbox.run(&["answer", "01-01", "no, make it $(blue)"]).exits(0);
    assert_eq!(states(&run_with(&sandbox, &["--auto"]).exits(3).json()), "waiting");
    assert!(sandbox.prompt("01-01-2-1").contains("no, make it $(blue)"));
    sandbox.run(&["answer", "01-01", "looks", "good"]).exits(0);
    sandbox.run(RUN).exits(0);
    assert_eq!(task_commits(&sandbox), ["01-01/1", "01-01/2", "01-01/3"]);
}

#[test]
fn what_a_person_does_during_a_checkpoint_is_kept_and_seen() {
    let plan = simple("01-01").raw_task(ACTION).task_on("01-01-3.txt", "test -f on-main.txt && test -f in-folder.txt");
    let sandbox = project([plan]);
    let run = sandbox.run(RUN).exits(3).json();
    let folder = run["plans"][0]["folder"].as_str().unwrap();
    sandbox.write(&format!("{folder}/in-folder.txt"), "x");
    let sandbox = sandbox.file("on-main.txt", "x").commit();
    sandbox.run(&["-C", folder, "answer", "01-01", "done"]).exits(0);
    sandbox.run(RUN).exits(0);
    assert!(sandbox.has("in-folder.txt"));
}

#[test]
fn auto_passes_only_ordinary_checkpoints() {
    let blocking = VERIFY.replace("verify\">", "verify\" gate=\"blocking-human\">");
    let conditional = VERIFY.replace("<what-built>", "<precondition>The server is up</precondition><what-built>");
    for (checkpoint, exit) in [(VERIFY, 0), (ACTION, 3), (&blocking, 3), (&conditional, 3)] {
        run_with(&project([around(checkpoint)]), &["--auto"]).exits(exit);
    }
    let sandbox = project([around(DECISION)]).file(".planning/config.json", r#"{"workflow": {"auto_advance": true}}"#);
    sandbox
        .run(&["execute-phase", "1"])
        .exits(0)
        .says("task 2: `checkpoint:decision` (decided automatically: lite (SQLite))");
    assert!(sandbox.prompt("01-01-3-1").contains("lite (SQLite)"));
}

#[test]
fn an_agents_own_question_waits_even_in_auto_mode_and_uses_no_attempt() {
    let agent = r#"if grep -q 'port 8080' "$OUT/prompt-$ID-1"; then mv half.txt "$ID.txt"; else echo half > half.txt; report question "Which port?"; fi"#;
    let sandbox = project([simple("01-01")]).agent(agent);
    for _ in 0..2 {
        assert_eq!(run_with(&sandbox, &["--auto"]).exits(3).json()["plans"][0]["question"]["text"], "Which port?");
    }
    sandbox.run(&["answer", "01-01", "port 8080"]).exits(0);
    assert_eq!(sandbox.run(RUN).exits(0).json()["plans"][0]["tasks"][0]["attempts"], 1);
    assert_eq!((sandbox.calls().len(), sandbox.read("01-01-1.txt")), (2, "half\n".into()));
}

#[test]
fn the_notify_command_hears_of_questions_and_endings() {
    let sandbox = project([around(VERIFY)]).settings("max_attempts = 1\nnotify = 'cat >> \"$OUT/events\"'");
    sandbox.run(RUN).exits(3);
    sandbox.run(&["answer", "01-01", "yes"]).exits(0);
    let sandbox = sandbox.agent("true");
    sandbox.run(RUN).exits(1);
    let sandbox = sandbox.agent("work");
    run_with(&sandbox, &["--retry"]).exits(0);

    let events = sandbox.read(sandbox.out.join("events"));
    let events: Vec<Value> = events.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        events.iter().map(|event| event["event"].as_str().unwrap()).collect::<Vec<_>>(),
        ["question", "paused", "failed", "finished"]
    );
    assert!(events[0]["plan"] == "01-01" && events[0]["message"].as_str().unwrap().contains("Open the page"));
}

#[test]
fn an_answer_says_how_it_was_read_and_can_be_tied_to_its_question() {
    let sandbox = project([simple("01-01").raw_task(VERIFY).raw_task(VERIFY)]);
    let approve = ["answer", "01-01", "approved", "--task", "2", "--json"];
    sandbox.run(RUN).exits(3);
    assert_eq!(sandbox.run(&approve).exits(0).json()["goes_to_agent"], false);
    sandbox.run(RUN).exits(3);
    sandbox.run(&approve).exits(2).says("not at task 2");
    sandbox.run(&["answer", "01-01", "Login works, logout crashes"]).exits(0).says("go to an agent");
}
