//! A phase's events and its record.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{AgentEvent, AgentRun, CheckRun, Commit};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum PhaseState {
    #[default]
    Open,
    /// Closed without gaps.
    Passed,
    GapsFound,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PhaseRecord {
    pub number: String,
    pub dir: PathBuf,
    pub state: PhaseState,
    /// The commit before the phase's first plan; what fails there is not the phase's fault.
    pub base: Option<Commit>,
    /// The project's commands as they ran at `base`, once that was needed.
    pub baseline: Vec<CheckRun>,
    /// Commands that the phase has broken and must mend.
    pub broken: Vec<CheckRun>,
    pub agents: Vec<AgentRun>,
    pub gaps: Vec<String>,
    /// What is left for a person to confirm.
    pub unconfirmed: Vec<String>,
    pub report: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub(crate) enum PhaseEvent {
    Opened { base: Commit },
    Checking { command: String },
    BaselineTaken { check: CheckRun },
    WaveChecked { wave: u32, broken: Vec<CheckRun> },
    Agent { agent: AgentEvent },
    Closed { gaps: Vec<String>, unconfirmed: Vec<String>, report: PathBuf },
}

impl PhaseRecord {
    pub(crate) fn apply(&mut self, at: Timestamp, event: &PhaseEvent) {
        match event.clone() {
            PhaseEvent::Opened { base } => (self.base, self.state) = (Some(base), PhaseState::Open),
            PhaseEvent::Checking { .. } => {}
            PhaseEvent::BaselineTaken { check } => self.baseline.push(check),
            PhaseEvent::WaveChecked { broken, .. } => self.broken = broken,
            PhaseEvent::Agent { agent } => agent.apply(at, &mut self.agents),
            PhaseEvent::Closed { gaps, unconfirmed, report } => {
                self.state = if gaps.is_empty() { PhaseState::Passed } else { PhaseState::GapsFound };
                (self.gaps, self.unconfirmed, self.report) = (gaps, unconfirmed, Some(report));
            }
        }
    }
}
