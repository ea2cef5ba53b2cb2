//! What the first release printed and stored, which later ones must keep.
//!
//! `RELEASED=path/to/planwave cargo test --test it -- --ignored released` writes the fixtures.

mod output;
mod stored;

use std::path::PathBuf;

use serde_json::Value;

use crate::support::{PlanFile, Ran, Sandbox, in_checkout};

const RUN: &[&str] = &["execute-phase", "1", "--json"];

/// Stands for the folder that holds the project, its home folder and its worktrees.
const SANDBOX: &str = "@SANDBOX@";

const CHECKPOINT: &str = "<task type=\"checkpoint:human-verify\">\n<what-built>Two files.</what-built>\n</task>";

fn project() -> Sandbox {
    let plans = [
        PlanFile::new("01-01").task(),
        PlanFile::new("01-02").after("01-01").task().task().raw_task(CHECKPOINT),
        PlanFile::new("01-03").after("01-02").task(),
    ];
    plans.into_iter().fold(Sandbox::new().settings("test_command = 'true'"), Sandbox::plan).commit()
}

fn released() -> PathBuf {
    std::env::var_os("RELEASED").expect("`RELEASED` names the released binary").into()
}

fn run_released(sandbox: &Sandbox, args: &[&str]) -> Ran {
    sandbox.program(released()).args(args).output().unwrap().into()
}

fn folder(sandbox: &Sandbox) -> &str {
    sandbox.root.parent().unwrap().to_str().unwrap()
}

fn write_fixture(sandbox: &Sandbox, name: &str, text: &str) {
    let path = in_checkout("fixtures").join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text.replace(folder(sandbox), SANDBOX)).unwrap();
}

fn read_fixture(sandbox: &Sandbox, name: &str) -> String {
    std::fs::read_to_string(in_checkout("fixtures").join(name)).unwrap().replace(SANDBOX, folder(sandbox))
}

/// Where `now` lacks something that `then` had. It may have more keys and more items. `same` compares the values.
fn first_loss(key: &str, then: &Value, now: &Value, same: fn(&str, &Value, &Value) -> bool) -> Option<String> {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => then.iter().find_map(|(key, then)| {
            let loss = now.get(key).map_or(Some(" is gone".into()), |now| first_loss(key, then, now, same))?;
            Some(format!(".{key}{loss}"))
        }),
        (Value::Array(then), Value::Array(now)) => {
            let mut rest = now.iter();
            let (index, lost) = then
                .iter()
                .enumerate()
                .find(|(_, then)| !rest.any(|now| first_loss(key, then, now, same).is_none()))?;
            let nearest = now.get(index).and_then(|now| first_loss(key, lost, now, same)).unwrap_or_default();
            Some(format!("[{index}]{nearest}; no item holds {lost}"))
        }
        _ => (!same(key, then, now)).then(|| format!(" was {then}, and is {now}")),
    }
}
