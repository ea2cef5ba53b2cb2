//! What a path from the project root means to GSD.

use std::path::{Path, PathBuf};

use crate::plan;

pub(crate) const PLANNING: &str = ".planning";
pub(crate) const SETTINGS_FILE: &str = "planwave.toml";
pub(super) const WORKSTREAMS: &str = "workstreams";

/// The folder whose ROADMAP.md and STATE.md are about `path`: its workstream's, else `.planning`.
pub(crate) fn home_of(path: &Path) -> PathBuf {
    let streams = Path::new(PLANNING).join(WORKSTREAMS);
    match path.strip_prefix(&streams).ok().and_then(|inside| inside.iter().next()) {
        Some(name) => streams.join(name),
        None => PLANNING.into(),
    }
}

/// Whether a file says what is planned, done or approved, so that no agent may write it unasked.
pub(crate) fn is_bookkeeping(path: &Path) -> bool {
    const OF_A_HOME: [&str; 5] = ["STATE.md", "ROADMAP.md", "REQUIREMENTS.md", "config.json", "active-workstream"];
    let Ok(inside) = path.strip_prefix(home_of(path)) else { return false };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_in_a_phase = inside.starts_with("phases") || inside.starts_with("milestones");
    OF_A_HOME.iter().any(|file| inside == Path::new(file))
        || plan::is_plan_file(&name)
        || is_in_a_phase && (is_verdict(path) || plan::is_summary_file(&name))
}

/// Whether it is a verification report or a UAT file.
pub(crate) fn is_verdict(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.starts_with(super::PLANNING) && ["VERIFICATION.md", "UAT.md"].iter().any(|mark| name.ends_with(mark))
}
