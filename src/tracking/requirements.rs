//! Edits REQUIREMENTS.md: each requirement's box, and its status in the traceability table.

use super::document::Document;
use super::markdown;
use super::progress::Standing;
use crate::project::outline::{self, Table, cell, starts_with_id};
use crate::project::{Fields, Phase, PhaseNumber, Project, Roadmap, SummaryStatus, requirement_ids};
use crate::text;

/// Any other status, such as `Deferred`, is the user's decision.
const OPEN: [&str; 6] = ["", "pending", "in progress", "planned", "not started", "gaps found"];

/// Those of `ids` to which no unfinished phase still owes a part, by the traceability table, the roadmap or its plans.
/// One that a finished phase delivered in part is among them when this phase was the last to owe it.
/// One that a person has held back is not.
pub(super) fn delivered(
    project: &Project,
    roadmap: &Roadmap,
    phase: &Phase,
    standing: &Standing,
    ids: &[String],
) -> Vec<String> {
    let is_open = |number: &PhaseNumber| standing.phases.get(number) == Some(&false);
    // Each requirement with a phase that has a part in it, and whether a plan of that phase lists it.
    let mut parts: Vec<(String, PhaseNumber, bool)> = Vec::new();
    let mut held_back = Vec::new();
    for (id, traced) in project.requirements_in(&phase.home()).unwrap_or_default() {
        held_back.extend(traced.held_back.map(|_| id.clone()));
        parts.extend(traced.phases.into_iter().map(|number| (id.clone(), number, false)));
    }
    for listed in roadmap.current() {
        parts.extend(listed.requirements.iter().map(|id| (id.clone(), listed.number.clone(), false)));
    }
    for other in project.phases_in(&phase.home()).iter().filter(|other| other.number != phase.number) {
        for (plan, status) in other.plans.iter().zip(project.plan_statuses(other)) {
            let text = text::read(&project.root.join(plan)).ok().filter(|_| status != Some(SummaryStatus::Superseded));
            let listed = Fields::split(&text.unwrap_or_default()).0.list("requirements");
            parts.extend(listed.into_iter().map(|id| (id, other.number.clone(), true)));
        }
    }
    let has_part = |id: &str, fits: &dyn Fn(&PhaseNumber, bool) -> bool| {
        parts.iter().any(|(own, number, planned)| own.eq_ignore_ascii_case(id) && fits(number, *planned))
    };
    let shared = parts.iter().filter(|(_, number, _)| *number == phase.number).map(|(id, ..)| id);
    let begun = shared.filter(|id| has_part(id, &|number, planned| planned && standing.phases.contains_key(number)));
    let wanted = ids.iter().chain(begun).filter(|id| !held_back.iter().any(|held| held.eq_ignore_ascii_case(id)));
    wanted.filter(|id| !has_part(id, &|number, _| is_open(number))).cloned().collect()
}

/// Whether `text` starts with the whole of `id`. `A-01-B` is another requirement than `A-01`.
fn names(text: &str, id: &str) -> bool {
    let goes_on = || {
        let rest = outline::undecorated(text)[id.len()..].strip_prefix(['-', '.', '_']);
        rest.is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
    };
    !id.is_empty() && starts_with_id(text, id) && !goes_on()
}

pub(super) fn complete(requirements: &mut Document, ids: &[String]) {
    let is_met = |text: &str| ids.iter().any(|id| names(text, id));
    let are_all_met = |list: &str| list.split(',').all(is_met) && requirement_ids(list).iter().all(|id| is_met(id));
    let mut table = Table::default();
    for line in requirements.body() {
        let is_row = table.feed(line);
        if outline::checkbox(line).is_some_and(|(ticked, text)| !ticked && is_met(text)) {
            markdown::tick(line, true);
        } else if is_row
            && let Some(column) = table.column("status")
            // A row for several requirements needs them all.
            && cell(line, 0).split(':').next().is_some_and(are_all_met)
            && OPEN.iter().any(|open| outline::undecorated(cell(line, column)).eq_ignore_ascii_case(open))
        {
            markdown::set_cell(line, column, "Complete");
        }
    }
}

pub(super) fn reopen(requirements: &mut Document, ids: &[String]) {
    let is_named = |text: &str| ids.iter().any(|id| names(text, id));
    let mut table = Table::default();
    for line in requirements.body() {
        let is_row = table.feed(line);
        if outline::checkbox(line).is_some_and(|(ticked, text)| ticked && is_named(text)) {
            markdown::tick(line, false);
        } else if is_row
            && let Some(column) = table.column("status")
            && cell(line, 0).split(':').next().is_some_and(|ids| ids.split(',').any(is_named))
            && outline::undecorated(cell(line, column)).to_lowercase().starts_with("complete")
        {
            markdown::set_cell(line, column, "Pending");
        }
    }
}
