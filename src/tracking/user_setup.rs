//! A phase's `NN-USER-SETUP.md`: what a person must set up with outside services. It blocks nothing.

use std::ops::Range;
use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::json;

use super::document::Document;
use super::markdown;
use super::render::render;
use crate::plan::Plan;
use crate::project::Phase;
use crate::project::outline::undecorated;

const HEAD: &str = include_str!("../../templates/user-setup/head.md");
const SERVICE: &str = include_str!("../../templates/user-setup/service.md");

/// Adds the plan's services to the file, and leaves what a person has ticked there.
pub(super) fn extended(old: Option<&[u8]>, phase: &Phase, plan: &Plan, now: Timestamp) -> Vec<u8> {
    let head = || render(HEAD, &json!({"number": phase.number, "phase": phase.name(), "date": markdown::date(now)}));
    let mut document = Document::parse(&old.map_or_else(|| head().into_bytes(), <[u8]>::to_vec));
    for service in &plan.user_setup {
        let section = render(SERVICE, &json!({"service": service, "plan": plan.id}));
        if document.lines.iter().any(|line| section.trim_start().lines().next() == Some(&line.text)) {
            continue;
        }
        document.append(&section);
        if let Some((line, value)) = status(&mut document) {
            line.replace_range(value, "Incomplete");
        }
    }
    document.to_bytes()
}

pub(crate) fn setup_path(phase: &Phase) -> PathBuf {
    phase.document("USER-SETUP")
}

pub(crate) fn is_setup_incomplete(file: &[u8]) -> bool {
    status(&mut Document::parse(file)).is_some_and(|(line, value)| undecorated(&line[value]).starts_with("Incomplete"))
}

/// The line that has the file's status, and where in it.
fn status(document: &mut Document) -> Option<(&mut String, Range<usize>)> {
    document.body().find_map(|line| {
        let value = markdown::field(line).filter(|(label, _)| *label == "Status")?.1;
        Some((line, value))
    })
}
