//! GSD's layouts, keys and tracking files, and what people wrote in them.

mod keys;
mod layouts;
mod looks;
mod notes;
mod open_work;
mod reports;
mod summaries;
mod verifier;

use crate::judging::frontmatter;
use crate::support::{PlanFile, Ran, Sandbox};

const PHASE: &str = ".planning/phases/01-work";
const REPORT: &str = ".planning/phases/01-work/01-VERIFICATION.md";
const ROADMAP: &str = ".planning/ROADMAP.md";
const STATE: &str = ".planning/STATE.md";
const REQUIREMENTS: &str = ".planning/REQUIREMENTS.md";

/// The text of a plan whose one task any call of the default agent satisfies.
fn any_plan(frontmatter: &str) -> String {
    PlanFile::new("00-00").with(frontmatter).task_on("*.txt", "ls *.txt").text()
}

fn execute(sandbox: &Sandbox, phase: &str) -> Ran {
    sandbox.run(&["execute-phase", phase])
}

/// The marks in a file's boxes, such as `xx-`, where `-` is an empty one.
fn boxes(sandbox: &Sandbox, path: &str) -> String {
    let text = sandbox.read(path);
    text.split("- [").skip(1).map(|rest| if rest.starts_with('x') { 'x' } else { '-' }).collect()
}
