//! Edits REQUIREMENTS.md: each requirement's box, and its status in the traceability table.

use super::document::Document;
use super::markdown::{self, Table};
use crate::project::outline;

/// Any other status, such as `Deferred`, is the user's decision.
const OPEN: [&str; 6] = ["", "pending", "in progress", "planned", "not started", "gaps found"];

pub(super) fn complete(requirements: &mut Document, ids: &[String]) {
    let is_met = |text: &str| ids.iter().any(|id| !id.is_empty() && markdown::starts_with_id(text, id));
    let mut table = Table::default();
    for line in requirements.body() {
        let is_row = table.feed(line);
        if outline::checkbox(line).is_some_and(|(ticked, text)| !ticked && is_met(text)) {
            markdown::tick(line, true);
        } else if is_row
            && let Some(column) = table.column("status")
            // A row for several requirements needs them all.
            && markdown::cell(line, 0).split(':').next().is_some_and(|ids| ids.split(',').all(is_met))
            && OPEN.iter().any(|open| outline::undecorated(markdown::cell(line, column)).eq_ignore_ascii_case(open))
        {
            markdown::set_cell(line, column, "Complete");
        }
    }
}
