//! Real roadmaps through the real scheduler, at one unit a task, against GSD's order.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::corpus::{self, items};
use crate::measure::{Figure, Goal, Outcome};
use crate::support::Sandbox;

/// Every project with a roadmap and current phases.
pub(crate) fn all() -> Outcome {
    measure(|_, _| true)
}

/// Only where the roadmap says what a current phase depends on. In the others, no two phases may overlap.
pub(crate) fn with_dependencies() -> Outcome {
    measure(|roadmap, phases| {
        let number = |text: &str| text.split([':', ' ', '-']).next().map(|n| n.trim_start_matches('0').to_owned());
        let current: Vec<_> = phases.iter().filter_map(|phase| number(phase.file_name()?.to_str()?)).collect();
        let sections = roadmap.split("# Phase ").skip(1).filter(|section| section.contains("**Depends on"));
        sections.filter_map(number).any(|phase| current.contains(&phase))
    })
}

fn measure(counts: fn(&str, &[PathBuf]) -> bool) -> Outcome {
    let (mut roadmaps, mut runs) = (0, Vec::new());
    for project in corpus::projects()? {
        let phases = corpus::phases(&project);
        let roadmap = fs::read_to_string(project.join(".planning/ROADMAP.md")).ok();
        if let Some(roadmap) = roadmap.filter(|roadmap| !phases.is_empty() && counts(roadmap, &phases)) {
            roadmaps += 1;
            runs.extend(forecasts(&project, &roadmap));
        }
    }
    let phases: usize = runs.iter().map(|run| items(&run["phases"]).len()).sum();
    let gsd: u64 = runs.iter().map(|run| as_gsd_would(items(&run["plans"]))).sum();
    let [waves, eager, critical] = ["waves", "eager", "critical_length"]
        .map(|name| runs.iter().map(|run| run["forecast"][name].as_u64().expect("a number")).sum::<u64>());
    let saving = |time: u64| 100.0 * (1.0 - time as f64 / gsd as f64);
    let details = vec![
        format!("{roadmaps} roadmaps, {phases} phases: GSD {gsd}, wave by wave {waves}, eager {eager}"),
        format!("critical path {critical} ({:.1}% less), which ignores shared files", saving(critical)),
    ];
    Ok(Figure { value: saving(eager), unit: "% less time than GSD's order", goal: Goal::AtLeast(20.0), details })
}

/// Dry runs of every current phase as if none had begun; more than one where an unplanned phase stops a run.
fn forecasts(project: &Path, roadmap: &str) -> Vec<Value> {
    let sandbox = Sandbox::bare().file(".planning/ROADMAP.md", roadmap);
    for plan in corpus::phases(project).iter().flat_map(|phase| corpus::plans(phase)) {
        let path = plan.strip_prefix(project).expect("a plan of the project");
        sandbox.write(&path.to_string_lossy(), fs::read(&plan).expect("a readable plan"));
    }
    let report = sandbox.run(&["validate", "--json"]).json();
    let mut left: Vec<_> = items(&report["plans"]).iter().map(folder).collect();
    let mut runs = Vec::new();
    while let (Some(first), Some(last)) = (left.first(), left.last()) {
        let args = [first, "--through", last, "--schedule", "eager", "--jobs", "256"];
        let run = corpus::dry_run(&sandbox, &sandbox.root, &args);
        for plan in items(&run["plans"]) {
            assert!(plan["starts_at"].is_u64() || plan["state"] == "skipped", "{} would not run", plan["path"]);
            sandbox.write(&plan["path"].as_str().expect("a path").replace("PLAN.md", "SUMMARY.md"), "");
            left.retain(|phase| *phase != folder(plan));
        }
        runs.push(run);
    }
    runs
}

/// Phase after phase and wave after wave; a wave in which two plans list one file runs one plan at a time.
fn as_gsd_would(plans: &[Value]) -> u64 {
    let mut waves = BTreeMap::<_, Vec<_>>::new();
    for plan in plans.iter().filter(|plan| plan["state"] != "skipped") {
        waves.entry((folder(plan), plan["wave"].as_u64())).or_default().push(plan);
    }
    let length = |wave: &Vec<&Value>| {
        let mut seen = HashSet::new();
        let overlaps =
            !wave.iter().flat_map(|plan| items(&plan["files_modified"])).all(|file| seen.insert(file.as_str()));
        let lengths = wave.iter().map(|plan| items(&plan["tasks"]).len().max(1) as u64);
        if overlaps { lengths.sum() } else { lengths.max().unwrap_or(0) }
    };
    waves.values().map(length).sum()
}

fn folder(plan: &Value) -> &str {
    plan["path"].as_str().and_then(|path| path.rsplit_once('/')).expect("a path").0
}
