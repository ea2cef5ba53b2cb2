//! What a run's agents took in time, tokens and money, by what they were called for.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use crate::event::{AgentRun, Purpose, Usage};
use crate::store::StoredRun;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct PurposeSpending {
    pub purpose: Purpose,
    pub calls: usize,
    /// Of the calls that have ended, added up, so it can exceed the run's own time.
    pub seconds: i64,
    pub input_tokens: u64,
    /// Those of `input_tokens` that the provider read from its cache.
    pub cached_input_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Option<f64>,
}

/// Of this run alone, like [`StoredRun::usage`].
pub(super) fn by_purpose(stored: &StoredRun) -> Vec<PurposeSpending> {
    let mut calls = BTreeMap::<Purpose, Vec<&AgentRun>>::new();
    for agent in stored.agents().filter(|agent| agent.started >= stored.run.started) {
        calls.entry(agent.purpose()).or_default().push(agent);
    }
    let add_up = |(purpose, agents): (Purpose, Vec<&AgentRun>)| {
        let Usage { input_tokens, cached_input_tokens, output_tokens, cost_usd, .. } =
            agents.iter().map(|agent| agent.usage).sum();
        let times = agents.iter().filter_map(|agent| Some(agent.started.duration_until(agent.ended?)));
        let seconds = times.sum::<jiff::SignedDuration>().as_secs();
        let calls = agents.len();
        PurposeSpending { purpose, calls, seconds, input_tokens, cached_input_tokens, output_tokens, cost_usd }
    };
    calls.into_iter().map(add_up).collect()
}
