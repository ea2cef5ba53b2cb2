//! Runs that the release left unfinished, each with its repository.

use rusqlite::Connection;
use serde_json::{Value, json};

use super::{RUN, first_loss, project, read_fixture, released, run_released, write_fixture};
use crate::support::{Ran, Running, Sandbox, wait_until};

const DATABASE: &str = ".git/planwave/state.db";

fn shown(sandbox: &Sandbox, run: fn(&Sandbox, &[&str]) -> Ran) -> Value {
    let [status, logs] = ["status", "logs"].map(|command| run(sandbox, &[command, "--json"]).exits(0).json());
    json!({"status": status, "logs": logs})
}

/// Restores a dump, checks that it shows all that it did, and gives the tasks that finishing it took.
fn finish(name: &str, flags: &[&str]) -> Vec<String> {
    let sandbox = Sandbox::new().file(DATABASE, "");
    let fixture = |ending| read_fixture(&sandbox, &format!("store/format-1-{name}.{ending}"));
    std::fs::write(sandbox.out.join("history"), fixture("git")).unwrap();
    let history = std::fs::File::open(sandbox.out.join("history")).unwrap();
    Ran::from(sandbox.program("git").args(["fast-import", "--force"]).stdin(history).output().unwrap()).exits(0);
    sandbox.git(&["reset", "-q", "--hard"]);
    Connection::open(sandbox.root.join(DATABASE)).unwrap().execute_batch(&fixture("sql")).unwrap();

    let then: Value = serde_json::from_str(&fixture("json")).unwrap();
    assert_eq!(first_loss("", &then, &shown(&sandbox, Sandbox::run), |_, then, now| then == now), None);

    let run = sandbox.run(&[RUN, &["--auto"], flags].concat()).exits(0).json();
    assert_eq!(run["run"], then["status"]["run"]);
    for task in ["01-01-1", "01-02-1", "01-02-2", "01-03-1"] {
        assert_eq!(sandbox.git(&["show", &format!("HEAD:{task}.txt")]), task);
    }
    let version: u32 = Connection::open(sandbox.root.join(DATABASE))
        .unwrap()
        .pragma_query_value(None, "user_version", |row| row.get(0))
        .unwrap();
    assert!(version > 1, "the release would misread the new events instead of refusing them");
    sandbox.calls()
}

#[test]
fn a_paused_run_opens_whole_and_finishes() {
    assert_eq!(finish("paused", &[]), ["01-03-1"]);
}

#[test]
fn a_failed_run_opens_whole_and_finishes() {
    assert_eq!(finish("failed", &["--retry"]), ["01-02-2", "01-03-1"]);
}

#[test]
fn a_killed_run_opens_whole_and_finishes() {
    assert_eq!(finish("killed", &[]), ["01-02-2", "01-03-1"]);
}

#[test]
#[ignore = "writes fixtures"]
fn record() {
    let paused = project();
    run_released(&paused, RUN).exits(3);
    dump(&paused, "paused");

    let failed = project().agent("[ $ID = 01-02-2 ] || work");
    run_released(&failed, RUN).exits(1);
    dump(&failed, "failed");

    let killed = project().agent("[ $ID != 01-02-2 ] || await never; work");
    let mut command = killed.program(released());
    command.args(RUN);
    let running = Running::start(command);
    wait_until("the third task starts", || killed.calls().len() == 3);
    drop(running);
    dump(&killed, "killed");
}

fn dump(sandbox: &Sandbox, name: &str) {
    let write = |ending, text: &str| write_fixture(sandbox, &format!("store/format-1-{name}.{ending}"), text);
    write("json", &format!("{:#}\n", shown(sandbox, run_released)));
    write("git", &Ran::from(sandbox.program("git").args(["fast-export", "--all"]).output().unwrap()).exits(0).stdout);

    let db = Connection::open(sandbox.root.join(DATABASE)).unwrap();
    let column = |query: &str| -> Vec<String> {
        db.prepare(query).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    };
    let mut lines = column("SELECT sql || ';' FROM sqlite_master WHERE sql NOT NULL");
    for table in column("SELECT name FROM sqlite_master WHERE type = 'table'") {
        let values =
            column(&format!("SELECT 'quote(' || name || ')' FROM pragma_table_info('{table}')")).join(" || ', ' || ");
        lines.extend(column(&format!("SELECT 'INSERT INTO {table} VALUES (' || {values} || ');' FROM {table}")));
    }
    write("sql", &(lines.join("\n") + "\nPRAGMA user_version = 1;\n"));
}
