//! `validate` and the dry run: order, specialists and prompts, without running anything.

mod corpus;
mod dependencies;
mod dry_run;
mod prompts;
mod reading;
mod specialists;
mod validate;

use serde_json::Value;

use crate::support::{PlanFile, Sandbox};

/// A plan of one task, with more frontmatter.
fn plan(id: &str, yaml: &str) -> PlanFile {
    PlanFile::new(id).with(yaml).task()
}

fn project(plans: impl IntoIterator<Item = PlanFile>) -> Sandbox {
    plans.into_iter().fold(Sandbox::bare(), Sandbox::plan)
}

fn summary(sandbox: Sandbox, id: &str, status: &str) -> Sandbox {
    let path = PlanFile::new(id).path().replace("PLAN", "SUMMARY");
    sandbox.file(&path, format!("---\nstatus: {status}\n---\n"))
}

#[track_caller]
fn validate(sandbox: &Sandbox, status: i32) -> Value {
    sandbox.run(&["validate", "--json"]).exits(status).json()
}

/// `args` starts with the phase.
#[track_caller]
fn dry_run(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox.run(&[&["execute-phase", "--dry-run", "--json"], args].concat()).exits(0).json()
}

/// One field of every item of a list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}
