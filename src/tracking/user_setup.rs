//! A phase's `NN-USER-SETUP.md`: what a person must set up with outside services. It blocks nothing.

use jiff::Timestamp;
use serde_json::json;

use super::document::Document;
use super::markdown;
use super::render::render;
use crate::plan::Plan;
use crate::project::Phase;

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
        let status = document.body().find_map(|line| {
            let value = markdown::field(line).filter(|(label, _)| *label == "Status")?.1;
            Some((line, value))
        });
        if let Some((line, value)) = status {
            line.replace_range(value, "Incomplete");
        }
    }
    document.to_bytes()
}
