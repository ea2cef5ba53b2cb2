//! Whether a running agent is getting anywhere.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use super::Outcome;
use super::folder::{Claim, Folder};
use crate::project::Backend;
use crate::text;

const GRACE: Duration = Duration::from_secs(60);
const UNCHANGED: Duration = Duration::from_secs(120);

/// What the agent CLIs print when they cannot go on without a person.
const DIALOG_SIGNS: &[&str] = &[
    "do you trust",
    "trust this folder",
    "do you want to",
    "would you like to",
    "enter to confirm",
    "enter to select",
    "press enter to",
    "choose the text style",
    "select login method",
    "permission required",
    "allow once",
    "[y/n]",
    "(y/n)",
    "(y)es/(n)o",
];
/// A dialog is the last thing on the screen; the same words further up are history.
const DIALOG_LINES: usize = 20;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub(crate) struct Health {
    pub status: HealthStatus,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum HealthStatus {
    Alive,
    Dead,
    /// Nothing has changed for two minutes.
    Hung,
    /// A dialog wants a person's answer.
    Waiting,
}

pub(super) fn check(folder: &Folder, outcome: Option<Outcome>) -> Health {
    let (status, detail) = match (outcome, folder.read::<Claim>()) {
        (Some(outcome), _) => (HealthStatus::Dead, outcome.failure_reason().unwrap_or(outcome.ending.to_string())),
        (None, None) => (HealthStatus::Alive, "starting".into()),
        (None, Some(claim)) if claim.backend == Backend::Desktop => (HealthStatus::Alive, "the app is running".into()),
        (None, Some(claim)) => {
            let silence = age(&folder.log());
            match claim.pane.and_then(|pane| dialog(&pane.capture())) {
                Some(question) => (HealthStatus::Waiting, format!("waiting at a dialog: {question}")),
                None if is_hung(age(&folder.path_of::<Claim>()), silence) => {
                    (HealthStatus::Hung, format!("nothing has changed for {} s", silence.as_secs()))
                }
                None => (HealthStatus::Alive, format!("last active {} s ago", silence.as_secs())),
            }
        }
    };
    Health { status, detail }
}

fn is_hung(age: Duration, silence: Duration) -> bool {
    age >= GRACE && silence >= UNCHANGED
}

fn age(file: &Path) -> Duration {
    file.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}

/// The line of a screen that asks a person for something.
pub(super) fn dialog(screen: &str) -> Option<String> {
    let lines: Vec<_> = screen.lines().filter(|line| !line.trim().is_empty()).collect();
    let bottom = &lines[lines.len().saturating_sub(DIALOG_LINES)..];
    let holds = |line: &str, signs: &[&str]| signs.iter().any(|sign| line.to_lowercase().contains(sign));
    if bottom.iter().any(|line| holds(line, &["to interrupt", "esc interrupt"])) {
        return None;
    }
    let question = bottom.iter().find(|line| holds(line, DIALOG_SIGNS))?;
    Some(text::one_line(question.trim_matches(|c: char| !c.is_ascii_graphic()), 120))
}
