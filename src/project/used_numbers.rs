//! The phase numbers that a roadmap has given out, those of shipped milestones included.

use super::outline::{Table, cell, checkbox, heading};
use super::{PhaseNumber, Project};
use crate::text;

/// Of a range such as `Phases 1-4`, only the last.
pub(crate) fn used_numbers(project: &Project) -> Vec<PhaseNumber> {
    let text = text::read(&project.root.join(project.home()).join("ROADMAP.md")).unwrap_or_default();
    let (numbering, mut table, mut numbers) = (&project.gsd.numbering, Table::default(), Vec::new());
    for line in text.lines().map(str::trim) {
        let item = checkbox(line).map(|(_, text)| text).or(heading(line).map(|(_, text)| text));
        let is_row = table.feed(line) && table.is_about_phases();
        let in_row = table.column("phase").filter(|_| is_row).and_then(|at| numbering.one_phase(cell(line, at)));
        numbers.extend(item.and_then(|text| numbering.named_phase(text)).or(in_row).map(|(number, _)| number));
        numbers.extend(end_of_range(line));
    }
    numbers
}

fn end_of_range(line: &str) -> Option<PhaseNumber> {
    let (first, rest) = line.split_once("Phases ")?.1.split_once(['-', '–'])?;
    PhaseNumber::parse(first.trim())?;
    PhaseNumber::split(rest.trim_start()).map(|(last, _)| last)
}
