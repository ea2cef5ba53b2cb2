//! Edits STATE.md: its frontmatter, the current position and the session's last step.

use std::ops::Range;

use jiff::Timestamp;

use super::document::{Document, Line};
use super::progress::{Seen, Share, Standing};
use super::status_words::{is_stock, keeping_note};
use super::{Status, markdown};
use crate::project::outline::{self, Place};
use crate::project::{Fields, Numbering, PhaseNumber};

const POSITION: &str = "current position";
const SESSION: &str = "session";
const PHASE: &[&str] = &["phase", "current phase"];

/// `step` says what just happened.
pub(super) fn update(state: &mut Document, standing: &Standing, numbering: &Numbering, step: &str, now: Timestamp) {
    let (before, today) = (state.to_bytes(), markdown::date(now));
    let fields = Fields::split(&state.text()).0.including("progress");
    let (standing, percent) = &with_what_was_recorded(state, &fields, standing);
    let (phases, plans) = (standing.milestone_phases, standing.milestone_plans);

    let position = value(state, POSITION, PHASE).or_else(|| fields.text("current_phase")).unwrap_or_default();
    let position = numbering.split(outline::undecorated(&position)).map(|(number, _)| number);
    let is_real = |number: &PhaseNumber| standing.seen == Seen::OnlyFolders || standing.phases.contains_key(number);
    // Going back to an earlier phase, as for its gaps, does not undo the later ones.
    // An undo only ever moves the position back.
    let is_undo = !standing.undone_plans.is_empty();
    let holds = |number: &PhaseNumber| if is_undo { *number < standing.number } else { *number > standing.number };
    let stays = position.as_ref().is_some_and(|number| holds(number) && is_real(number));
    if !stays {
        set_position(state, standing, position.as_ref() == Some(&standing.number));
    }
    if !stays || phases.is_whole() && standing.is_complete() {
        set_status(state, &fields, standing);
    }
    let counts = [
        ("total_phases", phases.total),
        ("completed_phases", phases.done),
        ("total_plans", plans.total),
        ("completed_plans", plans.done),
        ("percent", *percent),
    ];
    counts.iter().for_each(|(key, count)| set_count(state, key, *count));
    edit(state, POSITION, &["progress"], |old| progress_line(old, plans, *percent));
    set_key(state, "stopped_at", step);
    set_key(state, "last_activity_desc", step);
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

/// Counts that could not see the whole milestone never lower what the file says. Also gives the percentage.
fn with_what_was_recorded(state: &Document, fields: &Fields, counted: &Standing) -> (Standing, usize) {
    let mut standing = counted.clone();
    let number = |key| fields.text(key).and_then(|count| count.parse::<usize>().ok());
    let share = |done, total| Some(Share { done: number(done).unwrap_or(0), total: number(total)? });
    let [progress, position] = [&["progress"], PHASE].map(|labels| value(state, POSITION, labels).unwrap_or_default());
    let mut plans = share("completed_plans", "total_plans");
    let mut least = None;
    if counted.seen == Seen::OnlyFolders {
        plans = plans.or_else(|| {
            let (done, total) = progress[plan_count(&progress)?].split_once('/')?;
            Some(Share { done: done.parse().ok()?, total: total.parse().ok()? })
        });
        let phases = share("completed_phases", "total_phases").or_else(|| {
            let (number, rest) = position.split_once(" of ")?;
            Some(Share {
                done: number.parse::<usize>().ok()?.saturating_sub(1),
                total: rest.split(' ').next()?.parse().ok()?,
            })
        });
        standing.milestone_phases = counted.milestone_phases.at_least(phases.unwrap_or_default());
        let shown = || progress.find('%').and_then(|sign| progress[number_before(&progress, sign)..sign].parse().ok());
        least = number("percent").or_else(shown).filter(|&percent| percent < 100);
    }
    if counted.seen != Seen::Everything {
        standing.milestone_plans = counted.milestone_plans.at_least(plans.unwrap_or_default());
    }
    let percent = standing.percent().max(least.unwrap_or(0));
    (standing, percent)
}

fn set_position(state: &mut Document, standing: &Standing, was_here: bool) {
    set_key(state, "current_phase", plain_number(&standing.number));
    set_key(state, "current_phase_name", &standing.name);
    set_key(state, "current_plan", &standing.plans.done.to_string());
    edit(state, POSITION, PHASE, |old| phase_line(old, standing, was_here));
    edit(state, POSITION, &["current phase name"], |_| standing.name.clone());
    edit(state, POSITION, &["plan", "current plan"], |old| plan_line(old, standing.plans, was_here));
    edit(state, POSITION, &["total plans in phase"], |_| standing.plans.total.to_string());
}

fn set_status(state: &mut Document, fields: &Fields, standing: &Standing) {
    let (short, status) = match standing.status {
        Some(Status::Passed) if standing.milestone_phases.is_whole() => ("completed", "Phase complete"),
        Some(Status::Passed) => ("planning", "Phase complete"),
        Some(Status::HumanNeeded) => ("verifying", "Needs human verification"),
        Some(Status::GapsFound) => ("verifying", "Verification found gaps"),
        None if standing.plans.is_whole() => ("verifying", "Ready for verification"),
        None => ("executing", "In progress"),
    };
    if fields.text("status").is_none_or(|old| old == "paused" || is_stock(&old)) {
        set_key(state, "status", short);
    }
    edit(state, POSITION, &["status"], |old| keeping_note(old, status));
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

/// Rewrites a field's value. One that runs over several lines is a person's note, and stays whole.
fn edit(state: &mut Document, section: &str, labels: &[&str], new: impl FnOnce(&str) -> String) {
    let Some((index, value)) = find(state, section, labels) else { return };
    let runs_on = state.lines.get(index + 1).is_some_and(|next| {
        let (text, is_indented) = (next.text.trim_start(), next.text.starts_with([' ', '\t']));
        let is_field = markdown::field(text).is_some_and(|(label, _)| label.split(' ').count() <= 4);
        !is_field && (text.starts_with(char::is_lowercase) || is_indented && !text.starts_with(['-', '*']))
    });
    if !runs_on {
        let line = &mut state.lines[index].text;
        let gap = if value.is_empty() && !line[..value.start].ends_with(' ') { " " } else { "" };
        let text = format!("{gap}{}", new(&line[value.clone()]));
        line.replace_range(value, &text);
    }
}

fn value(state: &Document, section: &str, labels: &[&str]) -> Option<String> {
    find(state, section, labels).map(|(index, value)| state.lines[index].text[value].to_owned())
}

/// The line and the value of the first field with one of `labels` in `section`. Without such a section, the top of
/// the file serves.
fn find(state: &Document, section: &str, labels: &[&str]) -> Option<(usize, Range<usize>)> {
    let body = state.lines.iter().enumerate().filter(|(_, line)| line.place == Place::Body);
    let lines: Vec<_> = body.map(|(index, line)| (index, line.text.as_str())).collect();
    let title = |line: &str| outline::heading(line).map(|(_, text)| outline::undecorated(text).to_lowercase());
    let start = lines.iter().position(|(_, line)| title(line).is_some_and(|title| title.starts_with(section)));
    let is_notes =
        |title: &str| !["state", "reference", "position", "status", "current"].iter().any(|word| title.contains(word));
    let goes_on = |line: &str| match (start, title(line)) {
        (_, None) => true,
        (None, Some(title)) => section == SESSION || line.starts_with("# ") || !is_notes(&title),
        (Some(_), Some(_)) => false,
    };
    let mut candidates = lines.iter().skip(start.map_or(0, |start| start + 1)).take_while(|(_, line)| goes_on(line));
    candidates.find_map(|&(index, line)| {
        let (label, value) = markdown::field(line)?;
        let is_table_heading = line.starts_with('|') && line[value.clone()].eq_ignore_ascii_case("status");
        (labels.iter().any(|known| label.eq_ignore_ascii_case(known)) && !is_table_heading).then_some((index, value))
    })
}

fn plain_number(number: &PhaseNumber) -> &str {
    let bare = number.as_str().trim_start_matches('0');
    if bare.starts_with(|c: char| c.is_ascii_digit()) { bare } else { number.as_str() }
}

/// `3 of 9 (Name)`. A line that is already about this phase loses only its stale status.
fn phase_line(old: &str, standing: &Standing, was_here: bool) -> String {
    if was_here && !old.is_empty() {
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

/// A person's remark after the count stays for as long as the phase does.
fn plan_line(old: &str, Share { done, total }: Share, was_here: bool) -> String {
    let count = old.split_once(" of ").filter(|(done, _)| was_here && done.parse::<usize>().is_ok());
    let remark = count.map(|(_, rest)| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    if let Some(remark) = remark.filter(|remark| !is_stock(remark)) {
        return format!("{done} of {total}{remark}");
    }
    match old {
        _ if old.parse::<usize>().is_ok() => done.to_string(),
        _ if old.ends_with(" in current phase") => format!("{done} of {total} in current phase"),
        _ => format!("{done} of {total} complete"),
    }
}

/// Where the `3/8` of `50% (3/8 plans)` is.
fn plan_count(line: &str) -> Option<Range<usize>> {
    let sign = line.find('%')?;
    let slash = sign + line[sign..].find('/')?;
    let total = first_number(line, slash).filter(|total| line[total.end..].starts_with(" plans"))?;
    Some(number_before(line, slash)..total.end)
}

/// Updates the bar, the percentage and `(3/8 plans)`, whichever are there.
fn progress_line(old: &str, plans: Share, percent: usize) -> String {
    let mut line = old.to_owned();
    let Some(sign) = line.find('%') else { return line };
    if let Some(count) = plan_count(&line) {
        line.replace_range(count, &format!("{}/{}", plans.done, plans.total));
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
        for (old, new) in
            [("[==......] 25%", "[====....] 50%"), ("x..... 9%", "xxx... 50%"), ("█░░░░░ 9%", "███░░░ 50%")]
        {
            assert_eq!(progress_line(old, share, 50), new);
        }
    }
}
