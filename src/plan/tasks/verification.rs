//! Sorts the parts of a task's `<verify>`, or of a plan's `<verification>`.

use std::ops::Range;

use crate::plan::check::{self, Check, Evidence};
use crate::plan::markup::{self, Element};
use crate::plan::{Task, file_list};

const SIGNS: &[&str] = &["fails_when", "fails-when"];
/// Advice on when to check, which asks for nothing.
const ASIDES: &[&str] = &["sampling_rate", "sampling-rate"];

#[derive(Default)]
pub(in crate::plan) struct Verification {
    automated: Vec<String>,
    fails_when: Vec<String>,
    free_text: Vec<String>,
    /// What stands under tags that are not known.
    unread: Vec<String>,
    pub human_checks: Vec<String>,
}

impl Verification {
    /// Adds the stretch `range` of `source`, whose outermost elements are `parts`.
    pub(in crate::plan) fn add(&mut self, source: &str, range: Range<usize>, mut parts: Vec<Element>) {
        // Any other tag is part of a command or a sentence, unless it stands beside `<automated>`.
        if !parts.iter().any(|part| part.name == "automated") {
            parts.retain(|part| is_for_a_person(part.name) || SIGNS.contains(&part.name));
        }
        let starts = std::iter::once(range.start).chain(parts.iter().map(|part| part.outer.end));
        let ends = parts.iter().map(|part| part.outer.start).chain([range.end]);
        self.free_text
            .extend(starts.zip(ends).map(|(start, end)| markup::dedent(&markup::decode(&source[start..end]))));
        for part in &parts {
            if !self.add_part(part) && !ASIDES.contains(&part.name) {
                self.unread.extend(Some(markup::readable(part)).filter(|text| !file_list::means_none(text)));
            }
        }
    }

    /// Says whether the element is one of those that describe checks.
    pub(super) fn add_part(&mut self, part: &Element) -> bool {
        let stated = |text: String| Some(text).filter(|text| !file_list::means_none(text));
        if part.name == "automated" {
            self.automated.extend(stated(part.text()));
            self.fails_when.resize(self.automated.len(), String::new());
        } else if is_for_a_person(part.name) {
            self.human_checks.extend(stated(human_check(part)));
        } else if let Some(signs) = self.fails_when.last_mut().filter(|_| SIGNS.contains(&part.name)) {
            *signs = part.text();
        } else {
            return false;
        }
        true
    }

    /// The checks of a plan that has tasks. What only a person can confirm joins the last of those.
    pub(in crate::plan) fn close(self, tasks: &mut [Task]) -> Vec<Check> {
        let Some(last) = tasks.iter_mut().rfind(|task| task.checkpoint().is_none()) else { return Vec::new() };
        // A plan that ends on failing tests does not want them to pass before it lands.
        let done = last.text.rsplit_once("<done>").map_or("", |(_, done)| done);
        let checks = self.checks(Evidence { name: &last.name, done, ..Evidence::default() });
        last.human_checks.extend(self.human_checks);
        checks
    }

    /// `task` is whatever else bears on the checks.
    pub(in crate::plan) fn checks(&self, task: Evidence) -> Vec<Check> {
        let free_text = self.free_text.join("\n");
        let evidence =
            Evidence { automated: &self.automated, fails_when: &self.fails_when, verify: free_text.trim(), ..task };
        check::extract(&evidence).into_iter().chain(self.unread.iter().map(|text| Check::prose(text))).collect()
    }
}

/// `<human-check>`, `<manual>`, `<visual_check>` and so on.
fn is_for_a_person(tag: &str) -> bool {
    let mut words = tag.split(['-', '_']);
    match words.next().unwrap_or_default() {
        "human" | "manual" | "visual" | "uat" => true,
        "user" => words.any(|word| matches!(word, "check" | "verify" | "verification" | "test")),
        _ => false,
    }
}

/// What to do, and then a line each for `Expected: …` and `Why a person: …`, where the check has those parts.
fn human_check(check: &Element) -> String {
    let parts = check.children();
    if !parts.iter().any(|part| part.name == "test") {
        return check.text();
    }
    let line = |part: &Element| match part.name {
        "expected" => format!("Expected: {}", part.text()),
        "why_human" | "why-human" => format!("Why a person: {}", part.text()),
        _ => part.text(),
    };
    parts.iter().map(line).collect::<Vec<_>>().join("\n")
}
