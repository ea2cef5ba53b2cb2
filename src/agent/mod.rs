//! The one way for a run to call an agent, whatever for.
//!
//! An [`AgentCall`] says who is asked what, and why. A [`Caller`] gets the permit, records the launch with its
//! cost, backs off from a provider's hiccup, and rejoins an agent that outlived its runner.

mod answer;
mod call;
mod caller;
mod ending;
mod host;

pub(crate) use call::AgentCall;
pub(crate) use caller::{CallEnd, Caller, NoAnswer, dismiss, reopen};
pub(crate) use host::{AgentHost, Grant, Permit, Suspension};
