//! The state machine behind every run: what happened goes in, what to do next comes out.

use std::collections::BTreeMap;

use super::graph::{Graph, Node};
use super::model::{PhaseIndex, PlanIndex, Schedule, Standing};
use super::queue::Queue;
use crate::plan::PlanId;
use crate::project::{Isolation, Order, Project};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Policy {
    pub order: Order,
    /// The most plans that run at once.
    pub jobs: usize,
    /// Whether phases that do not depend on each other run together.
    pub overlap_phases: bool,
}

impl Policy {
    /// What the project's settings allow under `order`.
    pub(crate) fn new(project: &Project, order: Order) -> Self {
        // In one folder, a phase would be verified while the agents of another are changing it.
        let is_apart = project.settings.isolation == Isolation::Worktree;
        let overlap_phases = order == Order::Eager && is_apart && !project.gsd.branch_per_phase();
        Self { order, jobs: project.settings.jobs.max(1), overlap_phases }
    }
}

/// A plan's fate may also be given before it was started, as when a run is resumed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Input {
    Landed(PlanIndex),
    /// It frees its slot and its files; its dependants are blocked.
    Failed(PlanIndex),
    /// It frees its slot and its files; its dependants stay pending.
    Waiting(PlanIndex),
    /// A waiting, failed or halted plan may go again.
    Answered(PlanIndex),
    WaveChecked(PhaseIndex),
    PhaseClosed {
        phase: PhaseIndex,
        passed: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Action {
    Start(PlanIndex),
    /// The plan cannot start until `by` is finished.
    Block {
        plan: PlanIndex,
        by: PlanId,
    },
    /// Work has landed and another wave follows; it waits for [`Input::WaveChecked`].
    CheckWave {
        phase: PhaseIndex,
        wave: u32,
    },
    /// All its plans are finished, also if they were from the start.
    ClosePhase(PhaseIndex),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    /// Its dependencies or its wave are not there yet.
    Pending,
    /// Only a slot or a file is missing.
    Queued,
    Running,
    Waiting,
    /// Failed, halted or filtered out.
    Stopped,
    Finished,
}

/// One phase's way through its waves.
#[derive(Default)]
struct Barrier {
    /// The latest wave that was let through.
    open: Option<u32>,
    /// Plans of later waves whose dependencies are met.
    held_back: BTreeMap<u32, Vec<PlanIndex>>,
    /// Plans that are queued or running.
    active: usize,
    unchecked_work: bool,
    checking: bool,
}

/// The run is over when nothing is under way and [`Scheduler::next`] is empty.
pub(crate) struct Scheduler<'a> {
    schedule: &'a Schedule,
    policy: Policy,
    /// Its `needs` count down as nodes finish.
    graph: Graph,
    remaining: Vec<Option<usize>>,
    states: Vec<State>,
    /// For each plan, an unfinished dependency that this run cannot reach.
    out_of_reach: Vec<Option<&'a PlanId>>,
    /// For each node.
    blocked_by: Vec<Option<&'a PlanId>>,
    queue: Queue,
    running: usize,
    barriers: Vec<Barrier>,
    /// Phases whose barrier may be able to move.
    stirred: Vec<PhaseIndex>,
    actions: Vec<Action>,
}

impl<'a> Scheduler<'a> {
    pub(crate) fn new(schedule: &'a Schedule, policy: Policy) -> Self {
        let graph = Graph::new(schedule, policy.overlap_phases);
        let remaining = graph.remaining_work(schedule);
        let states = schedule.plans.iter().map(|plan| match plan.standing {
            Standing::Todo => State::Pending,
            Standing::Halted | Standing::FilteredOut => State::Stopped,
            Standing::Done | Standing::Superseded | Standing::LeftOpen => State::Finished,
        });
        // A plan that needs one of a later phase, which in turn waits for this phase, would wait for ever.
        let out_of_reach = schedule.plans.iter().map(|plan| {
            let mut needs = plan.needs.iter().copied();
            let stuck = needs.find(|&need| remaining[need.0].is_none() && schedule[need].phase != plan.phase);
            let need = plan.waits_outside.as_ref().or(stuck.map(|need| &schedule[need].plan.id));
            need.filter(|_| plan.standing == Standing::Todo)
        });
        let mut scheduler = Self {
            schedule,
            policy,
            states: states.collect(),
            out_of_reach: out_of_reach.collect(),
            blocked_by: vec![None; graph.nodes.len()],
            queue: Queue::new(schedule.plans.iter().map(|plan| plan.plan.files())),
            running: 0,
            barriers: schedule.phases.iter().map(|_| Barrier::default()).collect(),
            stirred: Vec::new(),
            actions: Vec::new(),
            graph,
            remaining,
        };
        scheduler.block_all();
        let free = (0..scheduler.graph.nodes.len()).filter(|&node| scheduler.graph.needs[node] == 0).collect();
        scheduler.reach(free);
        scheduler
    }

    pub(crate) fn handle(&mut self, input: Input) {
        match input {
            Input::Landed(plan) | Input::Failed(plan) | Input::Waiting(plan)
                if self.states[plan.0] == State::Finished => {}
            Input::Landed(plan) => {
                let was_stopped = self.set(plan, State::Finished) == State::Stopped;
                self.barriers[self.schedule[plan].phase.0].unchecked_work = true;
                self.finish(plan.0);
                if was_stopped {
                    self.block_all();
                }
            }
            Input::Failed(plan) => {
                self.set(plan, State::Stopped);
                self.block_dependants(plan.0, &self.schedule[plan].plan.id);
            }
            Input::Waiting(plan) => {
                self.set(plan, State::Waiting);
            }
            Input::Answered(plan) if matches!(self.states[plan.0], State::Waiting | State::Stopped) => {
                if self.set(plan, State::Pending) == State::Stopped {
                    self.block_all();
                }
                self.offer(plan);
            }
            Input::WaveChecked(phase) => {
                self.barriers[phase.0].checking = false;
                self.stirred.push(phase);
            }
            Input::PhaseClosed { phase, passed: true } => self.finish(self.graph.close(phase)),
            Input::Answered(_) | Input::PhaseClosed { passed: false, .. } => {}
        }
    }

    /// What to do now. Each action is given once.
    pub(crate) fn next(&mut self) -> Vec<Action> {
        while let Some(phase) = self.stirred.pop() {
            self.advance(phase);
        }
        while self.running < self.policy.jobs
            && let Some(plan) = self.queue.take(|plan| self.states[plan.0] == State::Queued)
        {
            self.set(plan, State::Running);
            self.actions.push(Action::Start(plan));
        }
        std::mem::take(&mut self.actions)
    }

    /// Changes a plan's state, keeps the counts in step and returns the old state.
    fn set(&mut self, plan: PlanIndex, new: State) -> State {
        let old = std::mem::replace(&mut self.states[plan.0], new);
        let phase = self.schedule[plan].phase;
        let is_active = |state| usize::from(matches!(state, State::Queued | State::Running));
        let barrier = &mut self.barriers[phase.0];
        barrier.active = barrier.active + is_active(new) - is_active(old);
        if barrier.active == 0 {
            self.stirred.push(phase);
        }
        if old == State::Running {
            self.running -= 1;
            self.queue.release(plan);
        }
        self.running += usize::from(new == State::Running);
        old
    }

    fn finish(&mut self, node: usize) {
        let freed = self.free_dependants(node);
        self.reach(freed);
    }

    fn free_dependants(&mut self, node: usize) -> Vec<usize> {
        let mut dependants = std::mem::take(&mut self.graph.dependants[node]);
        dependants.retain(|&dependant| {
            self.graph.needs[dependant] -= 1;
            self.graph.needs[dependant] == 0
        });
        dependants
    }

    /// Acts on nodes that need nothing more.
    fn reach(&mut self, mut nodes: Vec<usize>) {
        while let Some(node) = nodes.pop() {
            match self.graph.nodes[node] {
                Node::Plan(plan) => self.offer(plan),
                Node::Close(phase) => self.actions.push(Action::ClosePhase(phase)),
                Node::Join => nodes.extend(self.free_dependants(node)),
            }
        }
    }

    /// Queues a plan if it may go, or leaves it at its wave's barrier.
    fn offer(&mut self, plan: PlanIndex) {
        let index = plan.0;
        if self.states[index] != State::Pending || self.graph.needs[index] > 0 || self.out_of_reach[index].is_some() {
            return;
        }
        let (phase, wave) = (self.schedule[plan].phase, self.schedule[plan].wave);
        let barrier = &mut self.barriers[phase.0];
        let priority = match self.policy.order {
            Order::Eager => self.remaining[index].unwrap_or(0),
            Order::Waves if Some(wave) <= barrier.open => 0,
            Order::Waves => {
                barrier.held_back.entry(wave).or_default().push(plan);
                self.stirred.push(phase);
                return;
            }
        };
        self.set(plan, State::Queued);
        self.queue.push(plan, priority);
    }

    /// Lets the phase's next wave through once the current one has come to rest and been checked.
    fn advance(&mut self, phase: PhaseIndex) {
        let barrier = &mut self.barriers[phase.0];
        if barrier.active > 0 || barrier.checking || barrier.held_back.is_empty() {
            return;
        }
        if std::mem::take(&mut barrier.unchecked_work)
            && let Some(wave) = barrier.open
        {
            barrier.checking = true;
            self.actions.push(Action::CheckWave { phase, wave });
        } else if let Some((wave, plans)) = barrier.held_back.pop_first() {
            barrier.open = Some(wave);
            self.stirred.push(phase);
            plans.into_iter().for_each(|plan| self.offer(plan));
        }
    }

    /// Works out afresh who is blocked, and announces only what changed.
    fn block_all(&mut self) {
        let before = std::mem::replace(&mut self.blocked_by, vec![None; self.graph.nodes.len()]);
        let mut unsent = std::mem::take(&mut self.actions);
        for (index, plan) in self.schedule.iter() {
            if let Some(by) = self.out_of_reach[index.0] {
                self.block(vec![index.0], by);
            } else if self.states[index.0] == State::Stopped {
                self.block_dependants(index.0, &plan.plan.id);
            }
        }
        let holds = |action: &Action, blocked_by: &[Option<&PlanId>]| match action {
            Action::Block { plan, by } => blocked_by[plan.0] == Some(by),
            _ => true,
        };
        unsent.retain(|action| holds(action, &self.blocked_by));
        unsent.extend(self.actions.drain(..).filter(|action| !holds(action, &before)));
        self.actions = unsent;
    }

    fn block_dependants(&mut self, node: usize, by: &'a PlanId) {
        self.block(self.graph.dependants[node].clone(), by);
    }

    fn block(&mut self, mut nodes: Vec<usize>, by: &'a PlanId) {
        let mut blocked = Vec::new();
        while let Some(node) = nodes.pop() {
            if self.blocked_by[node].is_none() {
                self.blocked_by[node] = Some(by);
                nodes.extend(&self.graph.dependants[node]);
                if let Node::Plan(plan) = self.graph.nodes[node]
                    && self.states[node] == State::Pending
                {
                    blocked.push(plan);
                }
            }
        }
        blocked.sort_unstable();
        self.actions.extend(blocked.into_iter().map(|plan| Action::Block { plan, by: by.clone() }));
    }
}
