//! The morning report: what needs a person, what is unproved, what was warned of, what landed and what it cost.

mod escape;
pub(crate) mod figures;
mod markdown;

use serde::Serialize;
use utoipa::ToSchema;

use super::attention::{Attention, Proof};
use super::spending::PurposeSpending;
use super::view::{PlanView, RunView};
use crate::event::{PullRequest, RunId, RunState};
use crate::plan::PlanId;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct Report {
    pub run: RunId,
    pub state: RunState,
    /// One sentence on where the run stands.
    pub summary: String,
    pub attention: Vec<Attention>,
    pub landed: Vec<LandedPlan>,
    pub pull_request: Option<PullRequest>,
    pub cost_usd: Option<f64>,
    pub purposes: Vec<PurposeSpending>,
    /// All of it for people. Whatever users and agents wrote is escaped, so it can be posted as it is.
    pub markdown: String,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct LandedPlan {
    pub plan: PlanId,
    pub title: String,
    /// Its tasks' commits, as a range for `git log`.
    pub commits: Option<String>,
    /// How many of its tasks have each `proof`.
    pub proved: usize,
    pub reviewed: usize,
    pub unproved: usize,
    pub seconds: Option<i64>,
    pub cost_usd: Option<f64>,
}

impl Report {
    /// Its Markdown shortens long lists of warnings.
    pub(crate) fn new(run: &RunView) -> Self {
        Self {
            run: run.run.clone(),
            state: run.state,
            summary: run.headline(),
            attention: run.attention.clone(),
            landed: run.landed().map(LandedPlan::new).collect(),
            pull_request: run.pull_request.clone(),
            cost_usd: run.cost_usd,
            purposes: run.purposes.clone(),
            markdown: markdown::render(run, false),
        }
    }

    pub(crate) fn unabridged(run: &RunView) -> Self {
        Self { markdown: markdown::render(run, true), ..Self::new(run) }
    }
}

impl LandedPlan {
    fn new(plan: &PlanView) -> Self {
        Self {
            plan: plan.id.clone(),
            title: plan.title.clone(),
            commits: plan.commits.clone(),
            proved: plan.count(Proof::Proved),
            reviewed: plan.count(Proof::Reviewed),
            unproved: plan.count(Proof::Unproved),
            seconds: plan.seconds(),
            cost_usd: plan.cost_usd,
        }
    }
}
