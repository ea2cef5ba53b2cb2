//! What the real Claude Code sends over the sample project's plan, to a scripted model that opens each listed file.

use std::collections::HashSet;

use serde_json::json;

use super::count::listed;
use super::project;
use crate::corpus::{self, items};
use crate::measure::{Figure, Goal, Outcome};
use crate::support::real::Real;

#[derive(Default)]
struct Sent {
    requests: usize,
    new: usize,
    /// In lines that the request before also held, which a provider's cache would serve.
    repeated: usize,
}

pub(crate) fn on_the_wire() -> Outcome {
    let (fresh, shared) = (sent("fresh")?, sent("continue")?);
    let describe = |(context, sent): (&str, &Sent)| {
        format!("{context}: {} requests, {} new bytes, {} repeated", sent.requests, sent.new, sent.repeated)
    };
    let details = [("fresh", &fresh), ("continue", &shared)].map(describe).to_vec();
    Ok(Figure {
        value: shared.new as f64 / fresh.new as f64,
        unit: "x the new bytes of `fresh`",
        goal: Goal::None,
        details,
    })
}

fn sent(context: &str) -> Result<Sent, String> {
    let sandbox = project::sandbox()
        .settings("review = false\nverifier_harness = \"script\"\n")
        .commit()
        .env("PLANWAVE_CONTEXT", context);
    let flags = ["2", "--harness", "claude"];
    let mut steps = Vec::new();
    for task in items(&corpus::dry_run(&sandbox, &sandbox.root, &flags)["plans"][0]["tasks"]) {
        let files = listed(task["prompt"].as_str().unwrap(), "files_to_read");
        steps.extend(files.map(|file| json!({"shell": format!("cat {file}")})));
        steps.extend([json!({"shell": format!("echo work > 02-01-{}.txt", task["number"])}), json!({"text": "done"})]);
    }
    let real = Real::new(sandbox, &["claude"], &steps).ok_or("run .ci/install/agents.sh")?;
    real.run(&[&["execute-phase"], &flags[..]].concat()).exits(0);
    let requests = real.requests();
    let (mut sent, mut before) = (Sent { requests: requests.len(), ..Sent::default() }, HashSet::new());
    for request in &requests {
        for line in request.text.split_inclusive('\n') {
            *(if before.contains(line) { &mut sent.repeated } else { &mut sent.new }) += line.len();
        }
        before = request.text.split_inclusive('\n').collect();
    }
    Ok(sent)
}
