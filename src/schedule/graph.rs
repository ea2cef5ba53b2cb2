//! A schedule as nodes and edges.
//!
//! "After all earlier waves" and "after that phase" each go through one joining node, which keeps the
//! number of edges in step with the number of plans.

use super::model::{PhaseIndex, PlanIndex, Schedule, Standing};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Node {
    /// An unfinished plan.
    Plan(PlanIndex),
    /// The closing of a phase.
    Close(PhaseIndex),
    /// Finishes as soon as all that it needs has.
    Join,
}

/// Plans come first, at their own index, and then each phase's closing.
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub dependants: Vec<Vec<usize>>,
    /// How many edges lead to each node.
    pub needs: Vec<usize>,
    plan_count: usize,
}

impl Graph {
    pub(super) fn new(schedule: &Schedule, overlap_phases: bool) -> Self {
        let plan_count = schedule.plans.len();
        let mut graph = Self { nodes: Vec::new(), dependants: Vec::new(), needs: Vec::new(), plan_count };
        for (index, plan) in schedule.iter() {
            graph.add(if plan.standing.is_finished() { Node::Join } else { Node::Plan(index) });
        }
        for phase in 0..schedule.phases.len() {
            graph.add(Node::Close(PhaseIndex(phase)));
        }
        for phase in 0..schedule.phases.len() {
            let open = graph.add(Node::Join);
            let previous = Vec::from_iter(phase.checked_sub(1).map(PhaseIndex));
            for &earlier in if overlap_phases { &schedule.phases[phase].depends_on } else { &previous } {
                graph.link(graph.close(earlier), open);
            }
            graph.add_phase(schedule, PhaseIndex(phase), open);
        }
        graph
    }

    pub(super) fn close(&self, phase: PhaseIndex) -> usize {
        self.plan_count + phase.0
    }

    /// For each node, the tasks on the longest path that starts with it.
    /// `None` marks a node that waits, however indirectly, for something that waits for itself.
    pub(super) fn remaining_work(&self, schedule: &Schedule) -> Vec<Option<usize>> {
        let mut needs = self.needs.clone();
        let mut order: Vec<_> = (0..needs.len()).filter(|&node| needs[node] == 0).collect();
        let mut visited = 0;
        while let Some(&node) = order.get(visited) {
            visited += 1;
            for &dependant in &self.dependants[node] {
                needs[dependant] -= 1;
                if needs[dependant] == 0 {
                    order.push(dependant);
                }
            }
        }
        let mut remaining = vec![None; needs.len()];
        for &node in order.iter().rev() {
            let own = match self.nodes[node] {
                Node::Plan(plan) => schedule[plan].length(),
                Node::Close(_) | Node::Join => 0,
            };
            let later = self.dependants[node].iter().filter_map(|&dependant| remaining[dependant]).max();
            remaining[node] = Some(own + later.unwrap_or(0));
        }
        remaining
    }

    fn add_phase(&mut self, schedule: &Schedule, phase: PhaseIndex, open: usize) {
        let mut earlier_waves = open;
        for wave in schedule.waves(phase).into_values() {
            let this_wave = self.add(Node::Join);
            self.link(earlier_waves, this_wave);
            for index in wave {
                let plan = &schedule[index];
                self.link(index.0, this_wave);
                // A superseded plan keeps its edges, so that what lay on either side of it stays in order.
                if plan.standing != Standing::Done {
                    self.link(if plan.after_earlier_waves { earlier_waves } else { open }, index.0);
                    plan.needs.iter().for_each(|need| self.link(need.0, index.0));
                }
            }
            earlier_waves = this_wave;
        }
        self.link(earlier_waves, self.close(phase));
    }

    fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.dependants.push(Vec::new());
        self.needs.push(0);
        self.nodes.len() - 1
    }

    fn link(&mut self, first: usize, then: usize) {
        self.dependants[first].push(then);
        self.needs[then] += 1;
    }
}
