//! A pull request's title and body: the report of each run whose work is on its branch.

use std::collections::HashSet;

use super::earlier::unfinished_on;
use crate::error::Error;
use crate::event::RunState;
use crate::format;
use crate::github::Description;
use crate::project::Phase;
use crate::run::live::RunContext;
use crate::run::{Report, RunView};
use crate::text;

const TITLE_WIDTH: usize = 100;
const EARLIER_WAITS: &str = "**An earlier run's work in this pull request needs you.** Its report follows the first.";

/// `state` and `remarks` are how this run would end if it ended now.
pub(super) fn describe(
    run: &RunContext,
    state: RunState,
    remarks: &[String],
    is_ready: bool,
) -> Result<Description, Error> {
    let (store, branch) = (&run.recorder.store, run.target());
    let mut stored = run.recorder.stored()?;
    (stored.run.state, stored.run.remarks) = (state, remarks.to_vec());
    let mut views = vec![RunView::new(stored)];
    let mut told: HashSet<_> = views[0].phases.iter().map(|phase| phase.path.clone()).collect();
    for mut earlier in store.runs()?.into_iter().filter(|earlier| earlier.target == branch) {
        // What it knew of the pull request is out of date.
        (earlier.pull_request, earlier.remarks) = (None, Vec::new());
        let view = RunView::new(store.with_parts(earlier)?);
        if view.phases.iter().any(|phase| !told.contains(&phase.path)) {
            told.extend(view.phases.iter().map(|phase| phase.path.clone()));
            views.push(view);
        }
    }
    let mut reports: Vec<_> = views.iter().map(|view| Report::new(view).markdown).collect();
    if !unfinished_on(store, &branch, &run.recorder.run.id)?.is_empty() {
        reports.insert(0, EARLIER_WAITS.into());
    }
    let mut phases: Vec<_> = told
        .iter()
        .map(|dir| format::list_at(&run.project, dir).unwrap_or_else(|| run.project.phase_at(dir)))
        .collect();
    phases.sort_by(|one, other| one.number.cmp(&other.number));
    let name = |phase: &Phase| match phase.is_one_file() {
        true => (String::new(), phase.number.to_string()),
        false => (phase.number.to_string(), phase.slug.replace('-', " ")),
    };
    let names: Vec<_> = phases.iter().map(name).collect();
    Ok(Description { title: title(&names), body: reports.join("\n\n---\n\n"), is_ready })
}

/// Each phase is a number and a name. A task list has only the name.
fn title(phases: &[(String, String)]) -> String {
    let names = phases.iter().map(|(_, name)| name.as_str()).collect::<Vec<_>>().join(", ");
    let title = match phases {
        [(number, _)] if number.starts_with(|c: char| c.is_ascii_digit()) => format!("Phase {number}: {names}"),
        [(first, _), .., (last, _)] if !first.is_empty() && !last.is_empty() => {
            format!("Phases {first} to {last}: {names}")
        }
        _ => names,
    };
    text::one_line(&title, TITLE_WIDTH)
}
