//! What a call needs from whoever makes it: leave to launch, and a record.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::event::{AgentEvent, AgentRun, Verdict};
use crate::harness::Harness;

/// A plan or a phase, each of which has one agent at a time.
pub(crate) trait AgentHost {
    /// Its calls so far, oldest first.
    fn calls(&self) -> Result<Vec<AgentRun>, Error>;

    /// Returns once the event is safe, because what it announces happens next.
    fn record(&mut self, event: AgentEvent) -> Result<(), Error>;

    /// Closes a call that left nothing to judge.
    fn abandon(&mut self, reason: String) -> Result<(), Error> {
        self.record(AgentEvent::Closed { verdict: Verdict::Interrupted, reason: Some(reason) })
    }

    /// Keeps for the user what a harness had to say, if there is a place for that.
    fn warn(&mut self, _text: String) -> Result<(), Error> {
        Ok(())
    }

    fn permit(&self, harness: &str) -> Permit;
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Permit {
    Granted { budget_usd: Option<f64> },
    Withheld,
}

/// A permit that was granted. No launch starts without one.
pub(crate) struct Grant {
    pub(super) budget_usd: Option<f64>,
}

impl Grant {
    pub(crate) fn ask(host: &dyn AgentHost, harness: &Harness) -> Result<Self, Suspension> {
        match host.permit(harness.name()) {
            Permit::Granted { budget_usd } => Ok(Self { budget_usd }),
            Permit::Withheld => Err(Suspension::Withheld { harness: harness.name().to_owned() }),
        }
    }
}

/// Why no agent can be called now. It goes back to the runner, so that a cluster's worker is free meanwhile.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Suspension {
    Stopped,
    Withheld { harness: String },
    Limited { harness: String, resets_at: Option<Timestamp> },
    Unreachable { harness: String, message: String },
    LoginFailed { harness: String, message: String },
}
