//! `validate` on one real phase, against GSD's own reader.

use std::path::PathBuf;

use crate::corpus;
use crate::measure::{Figure, Goal, Outcome, side_by_side, time};
use crate::support::Sandbox;

pub(crate) fn measure() -> Outcome {
    let (node, tools) = (corpus::program("node")?, corpus::gsd()?.join("get-shit-done/bin/gsd-tools.cjs"));
    let bytes = |phase: &PathBuf| -> u64 {
        corpus::plans(phase).iter().flat_map(|plan| plan.metadata()).map(|file| file.len()).sum()
    };
    let mut phases: Vec<_> = corpus::projects()?.iter().flat_map(|project| corpus::phases(project)).collect();
    phases.sort_by_cached_key(bytes);
    let sandbox = Sandbox::bare();
    let compare = |percentile: usize| {
        let phase = &phases[(phases.len() - 1) * percentile / 100];
        let project = phase.ancestors().nth(3).expect("a phase of a project");
        let name = phase.file_name().unwrap_or_default().to_string_lossy();
        let number = name.split('-').next().unwrap_or_default();
        let ours = || time(sandbox.planwave(&["validate", number, "--json"]).current_dir(project));
        let gsd = || time(sandbox.program(&node).arg(&tools).args(["phase-plan-index", number]).current_dir(project));
        let [ours, gsd] = side_by_side(41, [&ours, &gsd]);
        let ratio = gsd.median() / ours.median();
        let size = format!("{} plans, {} KB", corpus::plans(phase).len(), bytes(phase) / 1000);
        (
            ratio,
            format!("phase at percentile {percentile} by size ({size}): {ratio:.1}x; planwave {ours}, gsd-tools {gsd}"),
        )
    };
    let [median, large] = [50, 90].map(compare);
    Ok(Figure {
        value: median.0,
        unit: "x as fast as gsd-tools",
        goal: Goal::AtLeast(10.0),
        details: vec![median.1, large.1],
    })
}
