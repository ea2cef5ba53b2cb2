//! Edits ROADMAP.md: the boxes of plans and of the phase, its `Plans:` line and its row in the progress table.

use std::collections::BTreeMap;

use super::Status;
use super::document::Document;
use super::markdown::{self, Table};
use super::progress::{Share, Standing};
use crate::project::PhaseNumber;
use crate::project::outline::{self, named_phase, one_phase};

/// A phase of the current milestone.
#[derive(Default)]
pub(super) struct Listed {
    pub name: String,
    pub ticked: bool,
}

pub(super) fn listed_phases(roadmap: &mut Document) -> BTreeMap<PhaseNumber, Listed> {
    let mut phases: BTreeMap<_, Listed> = BTreeMap::new();
    for line in roadmap.body() {
        let item = outline::checkbox(line);
        let text = item.map(|(_, text)| text).or(outline::heading(line).map(|(_, text)| text));
        if let Some((number, rest)) = text.and_then(named_phase) {
            let listed = phases.entry(number).or_default();
            let name = outline::undecorated(rest).split(['*', '(', '—', '[', ']']).next().unwrap_or_default();
            listed.name = name.split(" - ").next().unwrap_or(name).trim().into();
            listed.ticked = item.map_or(listed.ticked, |(ticked, _)| ticked);
        }
    }
    phases
}

pub(super) fn update(roadmap: &mut Document, standing: &Standing, today: &str) {
    let mut lines: Vec<_> = roadmap.body().collect();
    let is_ours = |text: &str| named_phase(text).is_some_and(|(number, _)| number == standing.number);

    // Where milestones start their numbers afresh, the current one comes last.
    let own_box = lines.iter().rposition(|line| outline::checkbox(line).is_some_and(|(_, text)| is_ours(text)));
    if let Some(index) = own_box {
        update_phase_box(lines[index], standing, today);
    }
    for id in &standing.finished_plans {
        let names_it = |text: &str| markdown::starts_with_id(without_plan_label(text), id.as_str());
        let mut boxes = lines.iter_mut().filter(|line| outline::checkbox(line).is_some_and(|(_, text)| names_it(text)));
        if let Some(line) = boxes.next_back().filter(|line| matches!(outline::checkbox(line), Some((false, _)))) {
            markdown::tick(line, true);
        }
    }
    let own_heading = |(index, line): (usize, &&mut String)| {
        outline::heading(line).filter(|(_, text)| is_ours(text)).map(|(level, _)| (index, level))
    };
    if let Some((start, level)) = lines.iter().enumerate().rev().find_map(own_heading) {
        let goes_on = |line: &str| {
            outline::heading(line).is_none_or(|(inner, text)| inner > level && named_phase(text).is_none())
        };
        lines[start + 1..].iter_mut().take_while(|line| goes_on(line)).for_each(|line| update_detail(line, standing));
    }
    update_table(&mut lines, standing, today);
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
        "Status" if is_a_status(old) && !same_status(old, status(standing)) => Some(status(standing).into()),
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

fn update_table(lines: &mut [&mut String], standing: &Standing, today: &str) {
    let mut table = Table::default();
    let mut row = None;
    for (index, line) in lines.iter().enumerate() {
        if table.feed(line)
            && let Some(phase) = table.column("phase")
            && one_phase(markdown::cell(line, phase)).is_some_and(|(number, _)| number == standing.number)
            && table.column("requirement") != Some(0)
            && let Some(status) = table.column("status")
        {
            row = Some((index, table.column("plans"), status, table.column("completed")));
        }
    }
    let Some((index, plans, status_column, date)) = row else { return };
    let line = &mut *lines[index];
    if let Some(column) = plans {
        markdown::set_cell(line, column, &format!("{}/{}", standing.plans.done, standing.plans.total));
    }
    let old = markdown::cell(line, status_column);
    if !same_status(old, status(standing)) {
        let was_complete = same_status(old, "Complete");
        markdown::set_cell(line, status_column, status(standing));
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

/// As opposed to a sentence of the user's.
fn is_a_status(text: &str) -> bool {
    let known = ["not started", "pending", "planned", "in progress", "needs review", "complete"];
    known.iter().any(|status| outline::undecorated(text).eq_ignore_ascii_case(status))
}
