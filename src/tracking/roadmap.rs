//! Edits ROADMAP.md: the boxes of plans and of the phase, its `Plans:` line and its row in the progress table.

use std::path::Path;

use super::document::Document;
use super::progress::{Share, Standing};
use super::status_words::{is_stock, keeping_note};
use super::{Status, markdown};
use crate::plan::PlanId;
use crate::project::RoadmapPhase;
use crate::project::outline::{self, Table, cell, starts_with_id};

/// `listed` is the phase as it was read from this very document.
pub(super) fn update(roadmap: &mut Document, listed: Option<&RoadmapPhase>, standing: &Standing, today: &str) {
    let Some(own) = listed.map(|listed| &listed.lines) else { return };
    if let Some(index) = own.own_box {
        update_phase_box(&mut roadmap.lines[index].text, standing, today);
    }
    let finished = standing.finished_plans.iter().map(|plan| (plan, true));
    for (plan, is_done) in finished.chain(standing.undone_plans.iter().map(|plan| (plan, false))) {
        let id = PlanId::of(plan);
        let is_its_box = |index: &&usize| {
            outline::checkbox(&roadmap.lines[**index].text).is_some_and(|(_, text)| names(text, plan, &id))
        };
        // Elsewhere, a name such as `01-PLAN.md` may be any phase's.
        let has_phase_number = id.numbers().is_some_and(|numbers| numbers.contains('-'));
        let elsewhere = || own.of_milestone.iter().rfind(is_its_box).filter(|_| has_phase_number);
        if let Some(&index) = own.details.iter().find(is_its_box).or_else(elsewhere)
            && outline::checkbox(&roadmap.lines[index].text).is_some_and(|(ticked, _)| ticked != is_done)
        {
            markdown::tick(&mut roadmap.lines[index].text, is_done);
        }
    }
    own.details.iter().for_each(|&index| update_detail(&mut roadmap.lines[index].text, standing));
    let tables = own.rows.iter().map(|&(row, headings)| {
        let mut table = Table::default();
        table.feed(&roadmap.lines[headings].text);
        (row, table)
    });
    // Of several tables, the progress table is the one that counts plans.
    if let Some((row, table)) = tables.max_by_key(|(_, table)| table.column("plans").is_some()) {
        update_row(&mut roadmap.lines[row].text, &table, standing, today);
    }
}

/// By its id, its numbers or its file's name.
fn names(item: &str, plan: &Path, id: &PlanId) -> bool {
    let file = plan.file_name().and_then(|name| name.to_str());
    let item = without_plan_label(item).trim_start_matches("plans/");
    [Some(id.as_str()), id.numbers(), file].into_iter().flatten().any(|name| starts_with_id(item, name))
}

fn without_plan_label(text: &str) -> &str {
    let text = outline::undecorated(text);
    text.strip_prefix("Plan ").unwrap_or(text)
}

fn update_phase_box(line: &mut String, standing: &Standing, today: &str) {
    match (outline::checkbox(line).is_some_and(|(ticked, _)| ticked), standing.is_complete()) {
        (false, true) if line.contains("completed 20") => {}
        (false, true) => line.push_str(&format!(" (completed {today})")),
        (true, false) => {
            let stamp =
                line.rfind(" (completed ").filter(|&start| line[start..].len() == " (completed 2000-01-01)".len());
            line.truncate(stamp.unwrap_or(line.len()));
        }
        _ => return,
    }
    markdown::tick(line, standing.is_complete());
}

/// `**Plans**: 3 plans` and `**Status**: In progress`, under the phase's heading.
fn update_detail(line: &mut String, standing: &Standing) {
    let Some((label, range)) = markdown::field(line) else { return };
    let old = &line[range.clone()];
    let new = match label {
        "Plans" => plan_count(old, standing),
        "Status" if is_stock(old) && !same_status(old, status(standing)) => Some(status(standing).into()),
        _ => None,
    };
    new.inspect(|new| line.replace_range(range, new));
}

/// Replaces the count in `3 plans (2 waves)` and keeps the remark.
fn plan_count(old: &str, standing: &Standing) -> Option<String> {
    let after_count = old.trim_start_matches(|c: char| c.is_ascii_digit() || c == '/');
    let remark = match old.strip_prefix("TBD") {
        Some(remark) => remark,
        None if after_count.len() == old.len() || after_count.starts_with(['-', '.']) => return None,
        None => [" plans", " plan", " completed", " complete", " executed"]
            .iter()
            .fold(after_count, |rest, word| rest.strip_prefix(word).unwrap_or(rest)),
    };
    let Share { done, total } = standing.plans;
    Some(format!("{done}/{total} plans {}{remark}", if standing.is_complete() { "complete" } else { "executed" }))
}

fn update_row(line: &mut String, table: &Table, standing: &Standing, today: &str) {
    let (Some(status_column), date) = (table.column("status"), table.column("completed")) else { return };
    if let Some(column) = table.column("plans").filter(|&column| is_stock(&cell(line, column).replace("TBD", "0"))) {
        markdown::set_cell(line, column, &format!("{}/{}", standing.plans.done, standing.plans.total));
    }
    let old = cell(line, status_column);
    if !same_status(old, status(standing)) {
        let was_complete = same_status(old, "Complete");
        let new = keeping_note(old, status(standing));
        markdown::set_cell(line, status_column, &new);
        if let Some(column) = date.filter(|_| was_complete || standing.is_complete()) {
            markdown::set_cell(line, column, if was_complete { "-" } else { today });
        }
    }
}

/// In GSD's words.
fn status(standing: &Standing) -> &'static str {
    match standing.status {
        Some(Status::Passed) => "Complete",
        Some(Status::HumanNeeded) => "Needs Review",
        Some(Status::GapsFound) | None => "In Progress",
    }
}

fn same_status(written: &str, status: &str) -> bool {
    outline::undecorated(written).to_lowercase().starts_with(&status.to_lowercase())
}
