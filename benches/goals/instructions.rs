//! The instructions that one task's agent gets, against those of GSD's executor.

use crate::corpus::{self, items};
use crate::measure::{Figure, Goal, Outcome};
use crate::support::Sandbox;

/// What GSD's execute-phase workflow hands to every executor. It loads further references as it goes.
const GSD_FILES: &[&str] = &[
    "agents/gsd-executor.md",
    "get-shit-done/workflows/execute-plan.md",
    "get-shit-done/templates/summary.md",
    "get-shit-done/references/checkpoints.md",
    "get-shit-done/references/tdd.md",
    "get-shit-done/references/worktree-path-safety.md",
];

pub(crate) fn measure() -> Outcome {
    let sandbox = Sandbox::bare();
    let (mut sizes, mut openings) = (Vec::new(), Vec::new());
    for project in corpus::projects()? {
        for folder in corpus::plan_folders(&sandbox, &project) {
            let run = corpus::dry_run(&sandbox, &project, &[&folder]);
            let tasks = items(&run["plans"]).iter().flat_map(|plan| items(&plan["tasks"]));
            for task in tasks {
                let size =
                    task["prompt"].as_str().map(|prompt| prompt.len() + task["role"].as_str().map_or(0, str::len));
                sizes.extend(size);
                openings.extend(size.filter(|_| task["continues"] != true));
            }
        }
    }
    sizes.sort_unstable();
    openings.sort_unstable();
    let [median, high, most] = [50, 90, 100].map(|percentile| sizes[(sizes.len() - 1) * percentile / 100]);
    let mut details =
        vec![format!("{} tasks: median {median} bytes, 90th percentile {high}, most {most}", sizes.len())];
    details.push(format!("the {} that start a session: median {} bytes", openings.len(), openings[openings.len() / 2]));
    details.push(corpus::gsd().map_or_else(
        |missing| format!("GSD not measured; {missing}"),
        |gsd| {
            let bytes: u64 = GSD_FILES.iter().map(|file| gsd.join(file).metadata().expect("a file of GSD").len()).sum();
            format!("GSD: {bytes} bytes for each plan, {:.0}x as much", bytes as f64 / median as f64)
        },
    ));
    Ok(Figure { value: median as f64 / 1000.0, unit: " KB a task", goal: Goal::AtMost(4.0), details })
}
