//! The kinds of line and value that tracking files are made of.

use std::ops::Range;

use jiff::Timestamp;

use crate::project::outline::{cell, cells};

/// In UTC, as GSD writes it.
pub(super) fn date(at: Timestamp) -> String {
    at.strftime("%Y-%m-%d").to_string()
}

pub(super) fn instant(at: Timestamp) -> String {
    at.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

/// `line` must hold a checkbox.
pub(super) fn tick(line: &mut String, ticked: bool) {
    if let Some((open, close)) = line.find('[').zip(line.find(']')) {
        line.replace_range(open + 1..close, if ticked { "x" } else { " " });
    }
}

/// The label of `Label: value`, `- **Label:** value` or `| Label | value |`, and where its value is.
pub(super) fn field(line: &str) -> Option<(&str, Range<usize>)> {
    const EMPHASIS: [char; 2] = ['*', '_'];
    if let [label, value] = &cells(line)[..] {
        let text = &line[value.clone()];
        let start = value.end - text.trim_start().len();
        return Some((line[label.clone()].trim().trim_matches(EMPHASIS), start..start + text.trim().len()));
    }
    let (label, rest) = line.split_once(':')?;
    let label = label.trim_start_matches(['-', ' ']).trim_start_matches("* ").trim_end();
    let bold_is_open = label.starts_with(EMPHASIS) && !label.ends_with(EMPHASIS);
    // In `**Label: value**` the emphasis closes after the value.
    let closes_late = bold_is_open && !rest.starts_with(EMPHASIS);
    let end = if closes_late { line.trim_end_matches(EMPHASIS).len() } else { line.len() };
    let value = if bold_is_open { rest.trim_start_matches(EMPHASIS) } else { rest }.trim_start();
    Some((label.trim_matches(EMPHASIS), (line.len() - value.len()).min(end)..end))
}

/// Replaces a cell's text, and keeps its width where the new text fits.
pub(super) fn set_cell(line: &mut String, column: usize, text: &str) {
    if let Some(range) = cells(line).get(column).filter(|_| cell(line, column) != text) {
        let width = line[range.clone()].chars().count().saturating_sub(2);
        let is_padded = line[range.clone()].ends_with("  ");
        line.replace_range(range.clone(), &format!(" {text:0$} ", if is_padded { width } else { 0 }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::outline::starts_with_id;

    #[test]
    fn fields_are_found_in_every_spelling() {
        for line in ["Plan: 1: a", "**Plan:** 1: a", "- **Plan**: 1: a", "**Plan: 1: a**", "| **Plan** | 1: a  |"] {
            let (label, value) = field(line).unwrap();
            assert_eq!((label, &line[value]), ("Plan", "1: a"), "{line}");
        }
    }

    #[test]
    fn an_id_must_be_whole() {
        assert!([" **01-1**", "[01-1-PLAN.md](x)", " 01-1: a"].iter().all(|text| starts_with_id(text, "01-1")));
        assert!(!["01-10", "01-1b", "01-1.5", "after 01-1"].iter().any(|text| starts_with_id(text, "01-1")));
    }
}
