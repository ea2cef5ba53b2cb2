//! The bytes that agents are told to read, against what GSD's executor reads for the same plans.

mod count;
mod project;
mod wire;

use std::path::Path;

pub(crate) use wire::on_the_wire;

use self::count::{Bytes, listed, size};
use crate::corpus::{self, items};
use crate::measure::{Figure, Goal, Outcome};
use crate::support::Sandbox;

pub(crate) fn of_corpus() -> Outcome {
    Ok(figure(corpus_bytes("continue")?, corpus_bytes("fresh")?, 0.25))
}

pub(crate) fn of_project() -> Outcome {
    let [shared, fresh] = ["continue", "fresh"].map(project_bytes);
    Ok(figure(shared, fresh, 0.35))
}

pub(crate) fn opening_everything() -> Outcome {
    let ratio = |bytes: Bytes| bytes.ratio(bytes.must() + bytes.available);
    let of_corpus = corpus_bytes("continue").map(|bytes| format!("the corpus: {:.2}x", ratio(bytes)));
    let details = vec![of_corpus.unwrap_or_else(|missing| format!("the corpus is not measured; {missing}"))];
    Ok(Figure { value: ratio(project_bytes("continue")), unit: "x", goal: Goal::None, details })
}

pub(crate) fn review() -> Outcome {
    Ok(judging("review"))
}

pub(crate) fn verification() -> Outcome {
    Ok(judging("verify"))
}

/// Runs the sample project, and counts what the agents of one purpose are sent and told to read.
fn judging(purpose: &str) -> Figure {
    let sandbox = project::sandbox();
    let gsd = project_bytes("continue");
    sandbox.run(&["execute-phase", "2"]).exits(0);
    let prompt = sandbox.read(sandbox.out.join(purpose));
    let files: u64 = listed(&prompt, "files_to_read").map(|file| size(&sandbox.root, file)).sum();
    let details = vec![format!("prompt {} bytes, listed files {files}", prompt.len())];
    Figure { value: gsd.ratio(prompt.len() as u64 + files), unit: "x", goal: Goal::None, details }
}

fn corpus_bytes(context: &str) -> Result<Bytes, String> {
    let sandbox = Sandbox::bare().env("PLANWAVE_CONTEXT", context);
    Ok(corpus::projects()?.iter().map(|project| bytes_of(&sandbox, project)).fold(Bytes::default(), Bytes::plus))
}

fn project_bytes(context: &str) -> Bytes {
    let sandbox = project::sandbox().env("PLANWAVE_CONTEXT", context);
    bytes_of(&sandbox, &sandbox.root)
}

fn bytes_of(sandbox: &Sandbox, project: &Path) -> Bytes {
    let mut total = Bytes::default();
    for folder in corpus::plan_folders(sandbox, project) {
        let run = corpus::dry_run(sandbox, project, &[&folder, "--harness", "claude"]);
        let own = items(&run["plans"])
            .iter()
            .filter(|plan| plan["path"].as_str().is_some_and(|path| path.starts_with(&folder)));
        total = own.map(|plan| Bytes::of_plan(project, plan)).fold(total, Bytes::plus);
    }
    total
}

fn figure(shared: Bytes, fresh: Bytes, goal: f64) -> Figure {
    let each = |bytes: u64| bytes as f64 / shared.plans as f64 / 1000.0;
    let details = vec![
        format!(
            "{} plans; for each, {:.1} KB of prompts and {:.1} KB of files, against GSD's {:.1} KB",
            shared.plans,
            each(shared.prompts),
            each(shared.files),
            each(shared.gsd)
        ),
        format!("with a new session for each task: {:.2}x", fresh.ratio(fresh.must())),
    ];
    Figure { value: shared.ratio(shared.must()), unit: "x", goal: Goal::AtMost(goal), details }
}
