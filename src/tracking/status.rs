//! How a phase's verification came out, and where that is written.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::project::{Fields, Phase, outline};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString, utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[schema(as = VerificationStatus)]
pub(crate) enum Status {
    Passed,
    /// No gaps, but a person has something to confirm.
    HumanNeeded,
    GapsFound,
}

impl Status {
    pub(super) fn in_fields(fields: &Fields) -> Option<Self> {
        let status = outline::undecorated(&fields.text("status")?).replace('-', "_");
        status.split(['"', '\'', ' ', '*']).next()?.parse().ok()
    }
}

/// Where a phase's document of this kind is, under any name that GSD gives it, or else where it should be.
pub(crate) fn document_path(root: &Path, phase: &Phase, kind: &str) -> PathBuf {
    let usual = phase.document(kind);
    if root.join(&usual).exists() {
        return usual;
    }
    let is_of_the_phase = |name: &String| {
        // `01-02-VERIFICATION.md` is about one plan.
        name.strip_suffix(&format!("{kind}.md")).is_some_and(|prefix| {
            let numbers = prefix.split('-').filter(|part| part.starts_with(|c: char| c.is_ascii_digit()));
            !prefix.starts_with('.') && numbers.count() <= phase.number.as_str().split('-').count()
        })
    };
    let entries = std::fs::read_dir(root.join(&phase.dir)).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(is_of_the_phase).min().map_or(usual, |name| phase.dir.join(name))
}
