//! The run database's format.

use rusqlite::Connection;

use super::{RUN, project, simple, states, status};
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
