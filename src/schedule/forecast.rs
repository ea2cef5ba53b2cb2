//! What a run would do if every task passed and took the same time, found by driving the real scheduler.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::graph::{Graph, Node};
use super::model::{PlanIndex, Schedule};
use super::scheduler::{Action, Input, Policy, Scheduler};
use crate::plan::PlanId;

#[derive(Debug, Default)]
pub(crate) struct Forecast {
    /// The length of the whole run, at one unit a task.
    pub time: usize,
    /// When each plan that would run starts.
    pub starts: BTreeMap<PlanIndex, usize>,
    pub blocked: BTreeMap<PlanIndex, PlanId>,
}

impl Forecast {
    pub(crate) fn new(schedule: &Schedule, policy: Policy) -> Self {
        let mut scheduler = Scheduler::new(schedule, policy);
        let mut forecast = Self::default();
        let mut ends = BinaryHeap::new();
        loop {
            let actions = scheduler.next();
            if actions.is_empty() {
                let Some(&Reverse((now, _))) = ends.peek() else { return forecast };
                forecast.time = now;
                while let Some(&Reverse((_, plan))) = ends.peek().filter(|Reverse((end, _))| *end == now) {
                    ends.pop();
                    scheduler.handle(Input::Landed(plan));
                }
            }
            for action in actions {
                match action {
                    Action::Start(plan) => {
                        forecast.starts.insert(plan, forecast.time);
                        ends.push(Reverse((forecast.time + schedule[plan].length(), plan)));
                    }
                    Action::Block { plan, by } => {
                        forecast.blocked.insert(plan, by);
                    }
                    Action::CheckWave { phase, .. } => scheduler.handle(Input::WaveChecked(phase)),
                    Action::ClosePhase(phase) => scheduler.handle(Input::PhaseClosed { phase, passed: true }),
                }
            }
        }
    }

    /// The longest chain of dependencies among the plans that would run. No number of jobs shortens it.
    pub(crate) fn critical_path(&self, schedule: &Schedule, policy: Policy) -> Vec<PlanIndex> {
        let mut graph = Graph::new(schedule, policy.overlap_phases);
        for node in &mut graph.nodes {
            if matches!(node, Node::Plan(plan) if !self.starts.contains_key(plan)) {
                *node = Node::Join;
            }
        }
        let remaining = graph.remaining_work(schedule);
        let rank = |&node: &usize| (remaining[node], Reverse(node));
        let first = self.starts.keys().map(|plan| plan.0).max_by_key(rank);
        let path = std::iter::successors(first, |&node| {
            graph.dependants[node].iter().copied().filter(|&next| remaining[next] > Some(0)).max_by_key(rank)
        });
        path.filter_map(|node| if let Node::Plan(plan) = graph.nodes[node] { Some(plan) } else { None }).collect()
    }
}
