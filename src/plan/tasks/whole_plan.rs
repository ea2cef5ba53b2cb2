//! A plan without `<task>` elements runs as one task.

use super::verification::Verification;
use crate::diagnostic::{Diagnostic, Source};
use crate::plan::check::Evidence;
use crate::plan::{Plan, Task, TaskKind, TaskListing};

/// `verification` is what the plan says about checking the whole of it.
pub(in crate::plan) fn whole_plan(
    source: &Source,
    body_start: usize,
    plan: &Plan,
    verification: &Verification,
    diagnostics: &mut Vec<Diagnostic>,
) -> Task {
    let body = source.text[body_start..].trim_start();
    let start = source.text.len() - body.len();
    let body = body.trim_end();
    let location = source.locate(start..start + body.len());
    let warning = Diagnostic::warning("no-tasks", &location, "the plan has no `<task>`, so all of it runs as one task");
    diagnostics.push(warning.with_help("put each step in a `<task>` to give it its own agent, checks and commit"));
    Task {
        number: 1,
        type_name: "auto".to_owned(),
        kind: TaskKind::Work,
        name: plan.title.clone(),
        lines: location.line..=source.line_of(start + body.len()),
        location,
        text: body.to_owned(),
        specialist: None,
        files: plan.files_modified.clone(),
        read_first: Vec::new(),
        tdd: false,
        listed: TaskListing::default(),
        precondition: None,
        human_checks: verification.human_checks.clone(),
        checks: verification.checks(Evidence::default()),
    }
}
