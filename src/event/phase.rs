//! A phase's events and its record.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{AgentEvent, AgentRun, CheckRun, Commit, Judgement, Planning, PlanningEvent, Score, Verdict};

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
    /// The verifier's latest answer.
    pub judgement: Option<Judgement>,
    /// When it was last closed.
    pub closed: Option<Timestamp>,
    /// `None` if nothing was judged.
    pub verified: Option<Score>,
    /// A repair of CI has changed the code since it was judged.
    pub repaired_since: bool,
    /// It was closed by a run that puts looks off until the morning.
    pub deferred: bool,
    pub gaps: Vec<String>,
    /// What is left for a person to confirm.
    pub unconfirmed: Vec<String>,
    pub report: Option<PathBuf>,
    pub planning: Planning,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub(crate) enum PhaseEvent {
    /// A runner finds the phase in this state. With `afresh`, it is measured and planned anew.
    Restated {
        state: PhaseState,
        afresh: bool,
    },
    Planning {
        planning: PlanningEvent,
    },
    Opened {
        base: Commit,
    },
    Checking {
        command: String,
    },
    BaselineTaken {
        check: CheckRun,
    },
    WaveChecked {
        wave: u32,
        broken: Vec<CheckRun>,
    },
    Agent {
        agent: AgentEvent,
    },
    Judged {
        judgement: Judgement,
    },
    /// A repair of CI has changed the code that was judged.
    Repaired,
    Closed {
        gaps: Vec<String>,
        unconfirmed: Vec<String>,
        report: Option<PathBuf>,
        #[serde(default)]
        verified: Option<Score>,
        #[serde(default)]
        deferred: bool,
    },
}

impl PhaseRecord {
    /// Later phases do not wait for deferred looks, but to its user the phase is open until they are approved.
    pub(crate) fn shown_state(&self) -> PhaseState {
        let waits = self.state == PhaseState::Passed && self.deferred && !self.unconfirmed.is_empty();
        if waits { PhaseState::Open } else { self.state }
    }

    pub(crate) fn apply(&mut self, at: Timestamp, event: &PhaseEvent) {
        match event.clone() {
            PhaseEvent::Restated { state, afresh } => {
                if afresh {
                    let Self { number, dir, agents, .. } = std::mem::take(self);
                    *self = Self { number, dir, agents, ..Self::default() };
                }
                (self.state, self.gaps) = (state, Vec::new());
            }
            PhaseEvent::Planning { planning } => self.apply_planning(planning),
            PhaseEvent::Opened { base } => (self.base, self.state) = (Some(base), PhaseState::Open),
            PhaseEvent::Checking { .. } => {}
            PhaseEvent::BaselineTaken { check } => self.baseline.push(check),
            PhaseEvent::WaveChecked { broken, .. } => self.broken = broken,
            PhaseEvent::Agent { agent } => agent.apply(at, &mut self.agents),
            PhaseEvent::Judged { judgement } => (self.judgement, self.repaired_since) = (Some(judgement), false),
            PhaseEvent::Repaired => self.repaired_since = true,
            PhaseEvent::Closed { gaps, unconfirmed, report, verified, deferred } => {
                (self.closed, self.verified, self.deferred) = (Some(at), verified, self.deferred || deferred);
                self.state = if gaps.is_empty() { PhaseState::Passed } else { PhaseState::GapsFound };
                (self.gaps, self.unconfirmed, self.report) = (gaps, unconfirmed, report);
                if self.state == PhaseState::Passed {
                    self.planning.apply(PlanningEvent::Dropped);
                }
            }
        }
    }

    fn apply_planning(&mut self, event: PlanningEvent) {
        match &event {
            PlanningEvent::Began { gaps } if !gaps.is_empty() => {
                (self.state, self.gaps) = (PhaseState::GapsFound, gaps.clone())
            }
            PlanningEvent::Drafted { question, .. } => {
                if let Some(planner) = self.agents.last_mut() {
                    planner.verdict = Some(if question.is_some() { Verdict::Asked } else { Verdict::Accepted });
                }
            }
            PlanningEvent::Landed { .. } => self.state = PhaseState::Open,
            _ => {}
        }
        self.planning.apply(event);
    }
}
