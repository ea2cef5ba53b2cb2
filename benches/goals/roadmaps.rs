//! Real roadmaps through the real scheduler, at one unit a task, against GSD's order.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::corpus::{self, items};
use crate::measure::{Figure, Goal, Outcome};
use crate::support::Sandbox;

#[derive(Default, Clone, Copy)]
struct Lengths {
    roadmaps: u64,
    phases: u64,
    gsd: u64,
    waves: u64,
    eager: u64,
    critical: u64,
}

impl Lengths {
    fn saving(&self) -> f64 {
        100.0 * (1.0 - self.eager as f64 / self.gsd as f64)
    }

    fn describe(&self, name: &str) -> String {
        let Self { roadmaps, phases, gsd, waves, eager, critical } = self;
        format!(
            "{name} ({roadmaps}, with {phases} phases): GSD {gsd}, our waves {waves}, eager {eager} ({:.1}% less), \
             critical path {critical}",
            self.saving()
        )
    }
}

pub(crate) fn measure() -> Outcome {
    let (mut all, mut declared) = (Lengths::default(), Lengths::default());
    for project in corpus::projects()?.iter().filter(|project| !corpus::phases(project).is_empty()) {
        let Ok(roadmap) = fs::read_to_string(project.join(".planning/ROADMAP.md")) else { continue };
        let runs = forecasts(project, &roadmap);
        let has_dependencies = roadmap.contains("**Depends on");
        for lengths in [Some(&mut all), has_dependencies.then_some(&mut declared)].into_iter().flatten() {
            lengths.roadmaps += 1;
            for run in &runs {
                let forecast = |name: &str| run["forecast"][name].as_u64().expect("a number");
                lengths.phases += items(&run["phases"]).len() as u64;
                lengths.gsd += as_gsd_would(items(&run["plans"]));
                lengths.waves += forecast("waves");
                lengths.eager += forecast("eager");
                lengths.critical += forecast("critical_length");
            }
        }
    }
    let details = vec![all.describe("all roadmaps"), declared.describe("those with `Depends on` lines")];
    Ok(Figure { value: all.saving(), unit: "% less time than GSD's order", goal: Goal::AtLeast(20.0), details })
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
