//! Reads REQUIREMENTS.md, and the requirement ids in other files' lines.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::PhaseNumber;
use super::outline::{self, Place, Places, Table, cell, undecorated, without_remarks};

/// One id, or a range such as `API-01 through API-07` or `API-01..07`.
static IDS: LazyLock<Regex> = LazyLock::new(|| {
    let id = r"([A-Z][A-Z0-9]*(?:-[A-Z][A-Z0-9]*)*-)([0-9]+)((?:\.[0-9]+)*[a-z]?(?:-[A-Za-z](?-u:\b))?)";
    Regex::new(&format!(r"{id}(?: *(?:\.\.+|–|through|to) *(?:[A-Z][A-Z0-9-]*-)?([0-9]+))?")).expect("it is valid")
});

/// How a status begins with which a person has held a requirement back.
const HELD_BACK: [&str; 9] =
    ["block", "cancel", "defer", "descope", "drop", "on hold", "out of scope", "postpone", "won't"];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Requirement {
    /// Empty where only the traceability table has it.
    pub text: String,
    pub ticked: bool,
    /// The phases that the traceability table gives it to.
    pub phases: Vec<PhaseNumber>,
    /// Its status in that table, if that is one such as `Deferred` or `Blocked`.
    pub held_back: Option<String>,
}

/// By id.
pub(crate) type Requirements = BTreeMap<String, Requirement>;

pub(super) fn parse(text: &str) -> Requirements {
    let (mut found, mut places, mut table) = (Requirements::new(), Places::default(), Table::default());
    for line in text.lines().map(str::trim).filter(|line| places.next(line) == Place::Body) {
        if table.feed(line) {
            let phases = table.column("phase").or(table.column("phases")).map_or("", |column| cell(line, column));
            let phases = without_remarks(phases);
            let status = table.column("status").map_or("", |column| cell(line, column));
            let is_held_back = HELD_BACK.iter().any(|start| undecorated(status).to_lowercase().starts_with(start));
            for id in ids(cell(line, 0).split(':').next().unwrap_or_default()) {
                let numbers =
                    phases.split([' ', ',', '+', '&', '/', ':', '*', '-', '–']).filter_map(PhaseNumber::parse);
                let requirement = found.entry(id).or_default();
                requirement.phases.extend(numbers);
                if is_held_back {
                    requirement.held_back = Some(status.into());
                }
            }
            continue;
        }
        let (ticked, item) = outline::checkbox(line).unwrap_or((false, line));
        let item = undecorated(item);
        if let Some(id) = IDS.find(item).filter(|id| id.start() == 0) {
            let requirement = found.entry(id.as_str().to_owned()).or_default();
            if requirement.text.is_empty() {
                let text = item[id.end()..].trim_start_matches(['*', '_', '`', ':', '-', '—', ' ']);
                (requirement.text, requirement.ticked) = (text.to_owned(), ticked);
            }
        }
    }
    found
}

/// The ids in a list, without those in its remarks.
pub(crate) fn ids(list: &str) -> Vec<String> {
    const LONGEST_RANGE: usize = 100;
    let mut ids = Vec::new();
    for found in IDS.captures_iter(&without_remarks(list)) {
        let (prefix, first) = (&found[1], &found[2]);
        ids.push(format!("{prefix}{first}{}", &found[3]));
        if let (Ok(from), Some(Ok(to))) = (first.parse::<u32>(), found.get(4).map(|last| last.as_str().parse())) {
            let rest = (from..=to).skip(1).take(LONGEST_RANGE);
            ids.extend(rest.map(|number| format!("{prefix}{number:0width$}", width = first.len())));
        }
    }
    ids
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_of_ids_are_read_with_their_ranges() {
        for (list, expected) in [
            ("[UUID7-01, A-B-2a]", "UUID7-01 A-B-2a"),
            ("API-01 through API-03, DOC-09..10", "API-01 API-02 API-03 DOC-09 DOC-10"),
            ("A-01-B, A-02-export", "A-01-B A-02"),
            ("(no formal REQ-IDs; see D-01..D-11)", ""),
        ] {
            assert_eq!(ids(list).join(" "), expected);
        }
    }
}
