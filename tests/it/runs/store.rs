//! The run database's format.

use rusqlite::Connection;

use super::{RUN, assert_log_explains_records, project, run_with, simple, states, status};
use crate::support::{Sandbox, in_checkout};

const DATABASE: &str = ".git/planwave/state.db";

#[test]
fn a_database_in_the_first_format_opens_whole() {
    let sandbox = Sandbox::new().file(DATABASE, "");
    let dump = std::fs::read_to_string(in_checkout("fixtures/store/format-1.sql")).unwrap();
    Connection::open(sandbox.root.join(DATABASE)).unwrap().execute_batch(&dump).unwrap();
    let run = status(&sandbox);
    assert_eq!((states(&run).as_str(), run["cost_usd"].as_f64()), ("done waiting failed blocked", Some(0.75)));
    sandbox.run(&["logs"]).exits(0).says("01-02 task 2 needs an answer");
    sandbox.run(&["answer", "01-02", "approved"]).exits(0);
}

#[test]
fn a_newer_or_damaged_database_is_refused_and_left_alone() {
    let sandbox = project([simple("01-01")]).file(DATABASE, "");
    Connection::open(sandbox.root.join(DATABASE)).unwrap().pragma_update(None, "user_version", 999).unwrap();
    sandbox.run(RUN).exits(2).says("upgrade planwave");

    let damaged = "not a database, but long enough to have had a header".repeat(4);
    sandbox.write(DATABASE, &damaged);
    sandbox.run(RUN).exits(2).says("state.db");
    assert_eq!(sandbox.read(DATABASE), damaged);
}

#[test]
fn damage_in_the_middle_of_the_database_is_named_before_any_agent_starts() {
    let sandbox = project([simple("01-01"), simple("02-01")]);
    sandbox.run(RUN).exits(0);
    let mut bytes = std::fs::read(sandbox.root.join(DATABASE)).unwrap();
    bytes[4096..].fill(0);
    sandbox.write(DATABASE, bytes);
    for args in [&["execute-phase", "2"][..], &["status"]] {
        sandbox.run(args).exits(2).says("state.db").says("move the file away");
    }
    assert_eq!(sandbox.calls().len(), 1);
    std::fs::remove_file(sandbox.root.join(DATABASE)).unwrap();
    sandbox.run(&["execute-phase", "2"]).exits(0);
}

#[test]
fn a_phase_stands_for_its_latest_run() {
    let sandbox = project([simple("01-01"), simple("02-01")]);
    let runs = ["1", "2"].map(|phase| sandbox.run(&["execute-phase", phase, "--json"]).exits(0).json()["run"].clone());
    for (spec, run) in [("1", &runs[0]), ("01-work", &runs[0]), ("02", &runs[1])] {
        assert_eq!(&sandbox.run(&["status", spec, "--json"]).exits(0).json()["run"], run);
    }
    sandbox.run(&["status", "9"]).exits(2);
}

#[test]
fn a_runs_events_give_its_records_through_a_kill_a_retry_an_edit_and_a_reset() {
    let second = || simple("01-02").after("01-01").task();
    let sandbox = project([simple("01-01"), second(), simple("01-03").after("01-02")])
        .settings("max_attempts = 1")
        .agent(r#"[ $ID = 01-02-2 ] && touch "$OUT/reached" && await go && exit; work"#);
    let running = sandbox.start(RUN);
    sandbox.await_mark("reached");
    drop(running);
    assert_log_explains_records(&sandbox);
    sandbox.release("go");
    for flags in [&[][..], &["--retry"]] {
        run_with(&sandbox, flags).exits(1);
        assert_log_explains_records(&sandbox);
    }
    let branch = status(&sandbox)["plans"][1]["branch"].as_str().unwrap().to_owned();
    sandbox.git(&["update-ref", &format!("refs/heads/{branch}"), "HEAD"]);
    sandbox.git(&["rm", "-q", &super::summary("01-01")]);
    let sandbox = sandbox.plan(second().task()).commit().agent("work");
    sandbox.run(RUN).exits(0);
    assert_log_explains_records(&sandbox);
    let log = sandbox.run(&["logs", "--json"]).exits(0).stdout;
    for step in ["reopened", "edited", "rewound", "forgotten"] {
        assert!(log.contains(&format!("\"{step}\"")), "no `{step}` in {log}");
    }

    let db = Connection::open(sandbox.root.join(DATABASE)).unwrap();
    db.execute("UPDATE plans SET record = json_set(record, '$.wave', 9)", []).unwrap();
    sandbox.run(&["doctor"]).says("do not give its records");
}
