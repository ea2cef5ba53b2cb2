//! The figures in `docs/plans.md`, taken on other people's plans. Their commands are read, never run.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use super::{gates, items};
use crate::support::{Sandbox, corpus};

/// A plan as planwave and as a reference script read it.
struct Reading {
    file: PathBuf,
    plan: Value,
    expected: Value,
    refused: bool,
}

impl Reading {
    /// None where the whole plan runs as one task.
    fn work_tasks(&self) -> impl Iterator<Item = &Value> {
        let tasks = items(&self.plan["tasks"]).iter().filter(|_| !items(&self.expected["tasks"]).is_empty());
        tasks.filter(|task| !task["type"].as_str().unwrap().starts_with("checkpoint"))
    }
}

fn readings() -> Option<Vec<Reading>> {
    let mut readings = Vec::new();
    for project in corpus()? {
        let report = Sandbox::bare().run(&["-C", project.to_str().unwrap(), "validate", "--all", "--json"]).json();
        let plans: HashMap<_, _> = items(&report["plans"]).iter().map(|plan| (&plan["path"], plan)).collect();
        for line in fs::read_to_string(project.join("expected.jsonl")).unwrap().lines() {
            let expected: Value = serde_json::from_str(line).unwrap();
            let path = &expected["path"];
            let refused = items(&report["diagnostics"]).iter().any(|d| d["severity"] == "error" && d["path"] == *path);
            readings.push(Reading {
                file: project.join(path.as_str().unwrap()),
                plan: plans[path].clone(),
                expected,
                refused,
            });
        }
    }
    Some(readings)
}

/// The share of `all` for which `holds`, which is also printed.
fn share<T>(what: &str, all: impl Iterator<Item = T>, holds: impl Fn(T) -> bool) -> f64 {
    let (count, total) = all.fold((0, 0), |(count, total), item| (count + u32::from(holds(item)), total + 1));
    println!("{what}: {count} of {total}");
    f64::from(count) / f64::from(total)
}

#[test]
fn real_plans_are_read_and_most_tasks_are_gated() {
    let Some(readings) = readings() else { return };
    let count = |plan: &Value| items(&plan["tasks"]).len();
    let with_tasks = readings.iter().filter(|reading| count(&reading.expected) > 0);
    assert!(
        share("task counts agree", with_tasks, |reading| count(&reading.plan) == count(&reading.expected)) >= 0.995
    );
    assert!(share("refused", readings.iter(), |reading| reading.refused) <= 0.01);
    assert!(share("gated", readings.iter().flat_map(Reading::work_tasks), |task| gates(task).next().is_some()) >= 0.65);
}

#[test]
#[ignore = "prints a sample for someone to read"]
fn draw_gates() {
    let Some(readings) = readings() else { return };
    let mut all = Vec::new();
    for reading in &readings {
        all.extend(reading.work_tasks().flat_map(|task| gates(task).map(move |gate| (&reading.file, task, gate))));
    }
    fastrand::Rng::with_seed(5).shuffle(&mut all);
    for (file, task, gate) in &all[..200] {
        println!("{}\t{}\t{}", file.display(), task["number"], gate["command"]);
    }
}
