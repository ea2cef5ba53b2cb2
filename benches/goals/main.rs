//! Measures the release binary against each goal in `docs/performance.md`.
//!
//! `cargo bench` takes every row, and `cargo bench -- chain memory` only those named.

mod chain;
mod cluster;
mod corpus;
mod graph;
mod instructions;
mod measure;
mod memory;
mod reading;
#[expect(dead_code, reason = "the tests use more of their cluster than the benchmark does")]
#[path = "../../tests/it/cluster/rig.rs"]
mod rig;
mod roadmaps;
mod scaling;
#[expect(dead_code, reason = "the tests use more of their sandbox than the benchmarks do")]
#[path = "../../tests/it/support/mod.rs"]
mod support;
mod validate;

use std::process::ExitCode;

use measure::Outcome;

type Row = (&'static str, fn() -> Outcome);

const ROWS: &[Row] = &[
    ("roadmaps", roadmaps::all),
    ("roadmaps-declared", roadmaps::with_dependencies),
    ("graph", graph::measure),
    ("chain", chain::measure),
    ("chain-no-baseline", chain::without_baseline),
    ("validate", validate::measure),
    ("scale-validate", scaling::validate),
    ("scale-run", scaling::run),
    ("scale-run-one-tree", scaling::run_in_one_tree),
    ("instructions", instructions::measure),
    ("reading", reading::of_corpus),
    ("reading-project", reading::of_project),
    ("reading-everything", reading::opening_everything),
    ("reading-review", reading::review),
    ("reading-verify", reading::verification),
    ("reading-wire", reading::on_the_wire),
    ("memory", memory::measure),
    ("cluster", cluster::measure),
];

fn main() -> ExitCode {
    // Cargo adds flags of its own, such as `--bench`.
    let names: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    if let Some(unknown) = names.iter().find(|name| ROWS.iter().all(|(row, _)| row != name)) {
        let rows: Vec<_> = ROWS.iter().map(|(row, _)| *row).collect();
        eprintln!("there is no row `{unknown}`; the rows are {}", rows.join(", "));
        return ExitCode::from(2);
    }
    for (name, measure) in ROWS.iter().filter(|(row, _)| names.is_empty() || names.iter().any(|name| name == row)) {
        match measure() {
            Ok(figure) => println!("{name}: {figure}\n"),
            Err(missing) => println!("{name}: skipped; {missing}\n"),
        }
    }
    ExitCode::SUCCESS
}
