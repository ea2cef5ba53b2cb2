//! Edits STATE.md: its frontmatter, the current position and the session's last step.

use std::ops::Range;

use jiff::Timestamp;

use super::Status;
use super::document::{Document, Line};
use super::markdown;
use super::progress::{Share, Standing};
use crate::project::PhaseNumber;
use crate::project::outline::{self, Place};

const POSITION: &str = "current position";
const SESSION: &str = "session";

/// `step` says what just happened.
pub(super) fn update(state: &mut Document, standing: &Standing, step: &str, now: Timestamp) {
    let before = state.to_bytes();
    let today = markdown::date(now);
    let (short_status, status) = match standing.status {
        Some(Status::Passed) if standing.milestone_phases.is_whole() => ("completed", "Phase complete"),
        Some(Status::Passed) => ("planning", "Phase complete"),
        Some(Status::HumanNeeded) => ("verifying", "Needs human verification"),
        Some(Status::GapsFound) => ("verifying", "Verification found gaps"),
        None if standing.plans.is_whole() => ("verifying", "Ready for verification"),
        None => ("executing", "In progress"),
    };
    let (phases, plans) = (standing.milestone_phases, standing.milestone_plans);

    set_key(state, "status", short_status);
    set_key(state, "stopped_at", step);
    set_key(state, "last_activity_desc", step);
    set_key(state, "current_phase", plain_number(&standing.number));
    set_key(state, "current_phase_name", &standing.name);
    set_key(state, "current_plan", &standing.plans.done.to_string());
    let counts = [
        ("total_phases", phases.total),
        ("completed_phases", phases.done),
        ("total_plans", plans.total),
        ("completed_plans", plans.done),
        ("percent", standing.percent()),
    ];
    counts.iter().for_each(|(key, count)| set_count(state, key, *count));

    edit(state, POSITION, &["phase", "current phase"], |old| phase_line(old, standing));
    edit(state, POSITION, &["current phase name"], |_| standing.name.clone());
    edit(state, POSITION, &["plan", "current plan"], |old| plan_line(old, standing.plans));
    edit(state, POSITION, &["total plans in phase"], |_| standing.plans.total.to_string());
    edit(state, POSITION, &["status"], |_| status.into());
    edit(state, POSITION, &["progress"], |old| progress_line(old, standing));
    edit(state, POSITION, &["last activity"], |old| if old.ends_with(step) { old.into() } else { step.into() });
    edit(state, SESSION, &["stopped at"], |_| step.into());

    // The same news a second time moves no clock.
    if state.to_bytes() != before {
        let instant = markdown::instant(now);
        set_key(state, "last_updated", &instant);
        set_key(state, "last_activity", &today);
        edit(state, POSITION, &["last activity"], |_| format!("{today} - {step}"));
        edit(state, SESSION, &["last session"], |old| if old.len() == 10 { today.clone() } else { instant.clone() });
    }
}

/// Sets a top-level key of the frontmatter, if it is there.
fn set_key(state: &mut Document, key: &str, value: &str) {
    let has_key = |line: &Line| line.text.strip_prefix(key).is_some_and(|rest| rest.starts_with(':'));
    let Some(index) = state.lines.iter().take_while(|line| is_on_top(line)).position(has_key) else { return };
    let old = state.lines[index].text[key.len() + 1..].trim();
    let is_plain = value.chars().all(|c| c.is_alphanumeric() || " -_.".contains(c)) && !value.is_empty();
    let new = match old.chars().next() {
        Some('\'') => format!("'{}'", value.replace('\'', "''")),
        Some(first) if first != '"' && is_plain => value.into(),
        _ => serde_json::Value::from(value).to_string(),
    };
    state.lines[index].text = format!("{key}: {new}");
    // A folded value goes on over indented lines.
    let goes_on = |line: &&Line| line.place == Place::Frontmatter && line.text.starts_with([' ', '\t']);
    let folded = state.lines[index + 1..].iter().take_while(goes_on).count();
    state.lines.drain(index + 1..index + 1 + folded);
}

fn is_on_top(line: &Line) -> bool {
    line.place == Place::Frontmatter || line.text.is_empty()
}

/// Sets a number under `progress`, however that is laid out.
fn set_count(state: &mut Document, key: &str, count: usize) {
    let frontmatter = state.lines.iter_mut().filter(|line| line.place == Place::Frontmatter).map(|line| &mut line.text);
    let from_progress = frontmatter.skip_while(|line| !line.starts_with("progress:"));
    for line in from_progress.take_while(|line| line.starts_with([' ', '\t']) || line.starts_with("progress:")) {
        if let Some(start) = line.find(&format!("{key}:"))
            && let Some(digits) = first_number(line, start)
        {
            line.replace_range(digits, &count.to_string());
        }
    }
}

/// Rewrites the first field with one of `labels` in `section`. Without such a section, the top of the file serves.
fn edit(state: &mut Document, section: &str, labels: &[&str], new: impl FnOnce(&str) -> String) {
    let mut lines: Vec<_> = state.body().collect();
    let title = |line: &str| outline::heading(line).map(|(_, text)| outline::undecorated(text).to_lowercase());
    let start = lines.iter().position(|line| title(line).is_some_and(|title| title.starts_with(section)));
    let is_notes =
        |title: &str| !["state", "reference", "position", "status", "current"].iter().any(|word| title.contains(word));
    let goes_on = |line: &str| match (start, title(line)) {
        (_, None) => true,
        (None, Some(title)) => section == SESSION || line.starts_with("# ") || !is_notes(&title),
        (Some(_), Some(_)) => false,
    };
    let candidates = lines.iter_mut().skip(start.map_or(0, |start| start + 1)).take_while(|line| goes_on(line));
    for line in candidates {
        let Some((label, value)) = markdown::field(line) else { continue };
        let is_table_heading = line.starts_with('|') && line[value.clone()].eq_ignore_ascii_case("status");
        if labels.iter().any(|known| label.eq_ignore_ascii_case(known)) && !is_table_heading {
            let gap = if value.is_empty() && !line[..value.start].ends_with(' ') { " " } else { "" };
            let text = format!("{gap}{}", new(&line[value.clone()]));
            return line.replace_range(value, &text);
        }
    }
}

fn plain_number(number: &PhaseNumber) -> &str {
    let bare = number.as_str().trim_start_matches('0');
    if bare.starts_with(|c: char| c.is_ascii_digit()) { bare } else { number.as_str() }
}

/// `3 of 9 (Name)`. A line that is already about this phase loses only its stale status.
fn phase_line(old: &str, standing: &Standing) -> String {
    if PhaseNumber::split(outline::undecorated(old)).is_some_and(|(number, _)| number == standing.number) {
        let is_status = |text: &str| {
            let words = ["executing", "complete", "completed", "not started", "in progress", "planned", "planning"];
            words.iter().any(|word| text.trim_matches(['*', ' ']).eq_ignore_ascii_case(word))
        };
        let mut splits = [" — ", " -- ", " - "].iter().filter_map(|dash| old.rsplit_once(dash));
        return splits.find(|(_, last)| is_status(last)).map_or(old, |(kept, _)| kept).into();
    }
    let number = plain_number(&standing.number);
    let total = old.split_once(" of ").and_then(|(_, rest)| rest.split(' ').next()?.parse::<f64>().ok());
    let of_total = total.filter(|&total| number.parse().is_ok_and(|number: f64| number <= total));
    format!("{number}{} ({})", of_total.map(|total| format!(" of {total}")).unwrap_or_default(), standing.name)
}

fn plan_line(old: &str, Share { done, total }: Share) -> String {
    match old {
        _ if old.parse::<usize>().is_ok() => done.to_string(),
        _ if old.ends_with(" in current phase") => format!("{done} of {total} in current phase"),
        _ => format!("{done} of {total} complete"),
    }
}

/// Updates the bar, the percentage and `(3/8 plans)`, whichever are there.
fn progress_line(old: &str, standing: &Standing) -> String {
    let mut line = old.to_owned();
    let Some(sign) = line.find('%') else { return line };
    let percent = standing.percent();
    if let Some(slash) = line[sign..].find('/').map(|offset| sign + offset)
        && let Some(total) = first_number(&line, slash).filter(|total| line[total.end..].starts_with(" plans"))
    {
        let Share { done, total: count } = standing.milestone_plans;
        line.replace_range(number_before(&line, slash)..total.end, &format!("{done}/{count}"));
    }
    line.replace_range(number_before(&line, sign)..sign, &percent.to_string());
    for (full, empty) in
        [('█', '░'), ('▓', '░'), ('■', '□'), ('#', '.'), ('#', '-'), ('=', '-'), ('=', '.'), ('x', '.')]
    {
        let is_cell = |c| c == full || c == empty;
        let Some(start) = line.find(is_cell) else { continue };
        let end = line.len() - line[start..].trim_start_matches(is_cell).len();
        let width = line[start..end].chars().count();
        // A run of dots may be only the empty part of a bar in other glyphs.
        let is_whole =
            (start == 0 || line[..start].ends_with(['[', ' ', '`'])) && line[end..].starts_with([']', ' ', '`']);
        if width >= 5 && is_whole {
            let filled = (percent * width + 50) / 100;
            let bar: String = (0..width).map(|cell| if cell < filled { full } else { empty }).collect();
            line.replace_range(start..end, &bar);
            break;
        }
    }
    line
}

fn first_number(line: &str, from: usize) -> Option<Range<usize>> {
    let start = from + line[from..].find(|c: char| c.is_ascii_digit())?;
    Some(start..line.len() - line[start..].trim_start_matches(|c: char| c.is_ascii_digit() || c == '.').len())
}

/// Where the number that ends at `end` starts.
fn number_before(line: &str, end: usize) -> usize {
    line[..end].trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_keeps_its_glyphs() {
        let share = Share { done: 1, total: 2 };
        let standing = Standing {
            number: "1".to_owned().into(),
            name: String::new(),
            finished_plans: Vec::new(),
            plans: share,
            status: None,
            milestone_plans: share,
            milestone_phases: share,
        };
        for (old, new) in
            [("[==......] 25%", "[====....] 50%"), ("x..... 9%", "xxx... 50%"), ("█░░░░░ 9%", "███░░░ 50%")]
        {
            assert_eq!(progress_line(old, &standing), new);
        }
    }
}
