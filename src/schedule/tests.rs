//! The scheduler's promises, on seeded random roadmaps and on a few shapes that are worth naming.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use fastrand::Rng;

use super::waves::{self, Edge};
use super::{
    Action, Forecast, Input, PhaseIndex, PlanIndex, Policy, Schedule, ScheduledPhase, ScheduledPlan, Scheduler,
    Standing,
};
use crate::diagnostic::{Located, Location};
use crate::plan::{self, FilePattern, Plan, PlanId};
use crate::project::{Order, Phase};

#[derive(Clone, Default)]
struct Sketch {
    phase: usize,
    wave: Option<u32>,
    needs: Vec<usize>,
    files: Vec<&'static str>,
    tasks: usize,
    standing: Option<Standing>,
}

fn sketch(tasks: usize, needs: &[usize]) -> Sketch {
    Sketch { tasks, needs: needs.to_vec(), ..Sketch::default() }
}

/// `phases` holds what each phase depends on; `sketches` are in phase order.
fn schedule(phases: &[Vec<usize>], sketches: &[Sketch]) -> Schedule {
    let (model, _) = plan::parse("01-01-PLAN.md".as_ref(), "<task><name>Work</name><action>Do.</action></task>");
    let location = Location::file("plan");
    let plans = sketches.iter().enumerate().map(|(index, sketch)| {
        let plan = Plan {
            id: PlanId::new(index.to_string()),
            wave: sketch.wave.map(|value| Located { value, location: location.clone() }),
            files_modified: sketch.files.iter().map(FilePattern::new).collect(),
            tasks: vec![model.tasks[0].clone(); sketch.tasks],
            ..model.clone()
        };
        ScheduledPlan::new(plan, PhaseIndex(sketch.phase), sketch.standing.unwrap_or(Standing::Todo))
    });
    let mut plans: Vec<_> = plans.collect();
    let edge = |&to: &usize| Edge { to: PlanIndex(to), location: location.clone() };
    let edges: Vec<Vec<_>> = sketches.iter().map(|sketch| sketch.needs.iter().map(edge).collect()).collect();
    let mut diagnostics = Vec::new();
    waves::arrange(&mut plans, &edges, &mut diagnostics);
    let start_of = |phase: usize| sketches.partition_point(|sketch| sketch.phase < phase);
    let phases = phases.iter().enumerate().map(|(index, depends_on)| ScheduledPhase {
        phase: Phase { number: index.to_string().into(), slug: "p".into(), dir: PathBuf::new(), plans: vec![] },
        depends_on: depends_on.iter().copied().map(PhaseIndex).collect(),
        plans: start_of(index)..start_of(index + 1),
    });
    Schedule { phases: phases.collect(), unplanned: None, plans, diagnostics }
}

fn policy(order: Order, jobs: usize) -> Policy {
    Policy { order, jobs, overlap_phases: order == Order::Eager }
}

fn random_schedule(rng: &mut Rng) -> Schedule {
    const FILES: &[&str] = &["a.rs", "b.rs", "src/c.rs", "src/d.py", "src", "**/*.py", "e", "f", "g", "h"];
    let phases: Vec<Vec<_>> = (0..rng.usize(1..4)).map(|phase| (0..phase).filter(|_| rng.bool()).collect()).collect();
    let mut sketches = Vec::new();
    for phase in 0..phases.len() {
        for _ in 0..rng.usize(1..9) {
            sketches.push(Sketch {
                phase,
                wave: rng.bool().then(|| rng.u32(0..4)),
                needs: (0..sketches.len()).filter(|_| rng.u8(..6) == 0).collect(),
                files: FILES.iter().copied().filter(|_| rng.u8(..8) == 0).collect(),
                tasks: rng.usize(1..5),
                standing: (rng.u8(..8) == 0).then_some(Standing::Done),
            });
        }
    }
    schedule(&phases, &sketches)
}

/// Plays the runner's part, and checks each action against the rules as they are written down.
struct Referee<'a> {
    schedule: &'a Schedule,
    policy: Policy,
    landed: BTreeSet<PlanIndex>,
    running: BTreeSet<PlanIndex>,
    failed: BTreeSet<PlanIndex>,
    waiting: BTreeSet<PlanIndex>,
    blocked: HashMap<PlanIndex, PlanId>,
    closed: BTreeSet<PhaseIndex>,
    /// Replies to `CheckWave` and `ClosePhase` that are still to be given.
    owed: Vec<Input>,
}

impl Referee<'_> {
    fn prerequisites(&self, index: PlanIndex) -> Vec<PlanIndex> {
        let plan = &self.schedule[index];
        let has_neighbour = plan.needs.iter().any(|&need| self.schedule[need].phase == plan.phase);
        let by_wave = plan.plan.wave.is_some() && !has_neighbour;
        let earlier =
            self.schedule.plans_of(plan.phase).filter(|&other| by_wave && self.schedule[other].wave < plan.wave);
        earlier.chain(plan.needs.iter().copied()).collect()
    }

    fn may_start(&self, index: PlanIndex) -> bool {
        let plan = &self.schedule[index];
        let phases = match self.policy.overlap_phases {
            true => self.schedule[plan.phase].depends_on.clone(),
            false => (0..plan.phase.0).map(PhaseIndex).collect(),
        };
        let held = || self.running.iter().flat_map(|&other| self.schedule[other].plan.files());
        [&self.landed, &self.running, &self.failed, &self.waiting].iter().all(|set| !set.contains(&index))
            && self.running.len() < self.policy.jobs
            && phases.iter().all(|phase| self.closed.contains(phase))
            && self.prerequisites(index).iter().all(|need| self.landed.contains(need))
            && plan.plan.files().iter().all(|own| !held().any(|other| own.overlaps(other)))
    }

    fn watch(&mut self, action: Action) {
        match action {
            Action::Start(plan) => {
                assert!(self.may_start(plan), "{plan:?} started too soon");
                self.running.insert(plan);
                self.blocked.remove(&plan);
            }
            Action::Block { plan, by } => {
                assert!(self.failed.iter().any(|&failed| self.schedule[failed].plan.id == by));
                self.blocked.insert(plan, by);
            }
            Action::CheckWave { phase, .. } => {
                assert_eq!(self.policy.order, Order::Waves);
                assert!(self.running.is_empty(), "a wave was checked while plans ran");
                self.owed.push(Input::WaveChecked(phase));
            }
            Action::ClosePhase(phase) => {
                assert!(self.schedule.plans_of(phase).all(|plan| self.landed.contains(&plan)));
                assert!(!self.closed.contains(&phase));
                self.owed.push(Input::PhaseClosed { phase, passed: true });
            }
        }
    }

    /// Runs until nothing more happens; one plan in `mishaps` fails, and as many wait.
    fn play(&mut self, scheduler: &mut Scheduler, rng: &mut Rng, mishaps: u32) {
        loop {
            scheduler.next().into_iter().for_each(|action| self.watch(action));
            if self.policy.order == Order::Eager {
                assert_eq!(self.schedule.iter().map(|(plan, _)| plan).find(|&plan| self.may_start(plan)), None);
            }
            if let Some(input) = self.owed.pop_if(|_| self.running.is_empty() || rng.bool()) {
                if let Input::PhaseClosed { phase, .. } = input {
                    self.closed.insert(phase);
                }
                scheduler.handle(input);
                continue;
            }
            let Some(plan) = rng.choice(&self.running).copied() else { return };
            self.running.remove(&plan);
            let (set, input) = match rng.u32(..mishaps) {
                0 => (&mut self.failed, Input::Failed(plan)),
                1 => (&mut self.waiting, Input::Waiting(plan)),
                _ => (&mut self.landed, Input::Landed(plan)),
            };
            set.insert(plan);
            scheduler.handle(input);
        }
    }
}

#[test]
fn every_order_keeps_every_rule_and_finishes() {
    for seed in 0..1500 {
        println!("seed {seed}");
        let rng = &mut Rng::with_seed(seed);
        let schedule = &random_schedule(rng);
        let policy = policy(if rng.bool() { Order::Waves } else { Order::Eager }, rng.usize(1..6));
        let done = schedule.iter().filter(|(_, plan)| plan.standing == Standing::Done);
        let mut referee = Referee {
            schedule,
            policy,
            landed: done.map(|(index, _)| index).collect(),
            running: BTreeSet::new(),
            failed: BTreeSet::new(),
            waiting: BTreeSet::new(),
            blocked: HashMap::new(),
            closed: BTreeSet::new(),
            owed: Vec::new(),
        };
        let scheduler = &mut Scheduler::new(schedule, policy);
        referee.play(scheduler, rng, 8);
        for (plan, _) in schedule.iter().filter(|(plan, _)| !referee.landed.contains(plan)) {
            assert!(!referee.may_start(plan), "{plan:?} was held up by a plan that it does not need");
            let is_stopped = |need: &PlanIndex| referee.failed.contains(need) || referee.blocked.contains_key(need);
            assert!(!referee.prerequisites(plan).iter().any(is_stopped) || referee.blocked.contains_key(&plan));
        }
        while let Some(plan) = referee.failed.pop_first().or_else(|| referee.waiting.pop_first()) {
            scheduler.handle(Input::Answered(plan));
            referee.play(scheduler, rng, u32::MAX);
        }
        assert_eq!((referee.landed.len(), referee.closed.len()), (schedule.plans.len(), schedule.phases.len()));
    }
}

#[test]
fn a_forecast_lies_between_the_critical_path_and_one_at_a_time() {
    for seed in 0..500 {
        let schedule = &random_schedule(&mut Rng::with_seed(seed));
        for order in [Order::Waves, Order::Eager] {
            let [serial, wide] = [1, 100].map(|jobs| Forecast::new(schedule, policy(order, jobs)));
            let length = |plans: Vec<PlanIndex>| plans.iter().map(|&plan| schedule[plan].length()).sum::<usize>();
            assert_eq!(serial.time, length(wide.starts.keys().copied().collect()), "seed {seed}");
            let least = length(wide.critical_path(schedule, policy(order, 100)));
            assert!((least..=serial.time).contains(&wide.time), "seed {seed}");
        }
    }
}

fn starts(plans: &[usize]) -> Vec<Action> {
    plans.iter().map(|&plan| Action::Start(PlanIndex(plan))).collect()
}

#[test]
fn a_wave_waits_for_the_slowest_plan_and_for_its_check() {
    let schedule = schedule(&[vec![]], &[sketch(1, &[]), sketch(5, &[]), sketch(1, &[0])]);
    let mut scheduler = Scheduler::new(&schedule, policy(Order::Waves, 4));
    let phase = PhaseIndex(0);
    assert_eq!(scheduler.next(), starts(&[0, 1]));
    for (input, actions) in [
        (Input::Landed(PlanIndex(0)), vec![]),
        (Input::Landed(PlanIndex(1)), vec![Action::CheckWave { phase, wave: 1 }]),
        (Input::WaveChecked(phase), starts(&[2])),
        (Input::Landed(PlanIndex(2)), vec![Action::ClosePhase(phase)]),
    ] {
        scheduler.handle(input);
        assert_eq!(scheduler.next(), actions);
    }
}

#[test]
fn eager_order_takes_the_longest_remaining_path_first() {
    let schedule = schedule(&[vec![]], &[sketch(3, &[]), sketch(3, &[]), sketch(1, &[]), sketch(5, &[2])]);
    let eager = policy(Order::Eager, 2);
    assert_eq!(Scheduler::new(&schedule, eager).next(), starts(&[2, 0]));
    let forecast = Forecast::new(&schedule, eager);
    assert_eq!((forecast.time, Forecast::new(&schedule, policy(Order::Waves, 2)).time), (6, 9));
    assert_eq!(forecast.critical_path(&schedule, eager), [PlanIndex(2), PlanIndex(3)]);
}

#[test]
fn a_phase_with_gaps_holds_up_the_phases_that_depend_on_it() {
    let plans = [0, 1, 2].map(|phase| Sketch { phase, ..sketch(1, &[]) });
    let schedule = schedule(&[vec![], vec![], vec![0]], &plans);
    let mut scheduler = Scheduler::new(&schedule, policy(Order::Eager, 4));
    assert_eq!(scheduler.next(), starts(&[0, 1]));
    scheduler.handle(Input::Landed(PlanIndex(0)));
    assert_eq!(scheduler.next(), [Action::ClosePhase(PhaseIndex(0))]);
    scheduler.handle(Input::PhaseClosed { phase: PhaseIndex(0), passed: false });
    assert_eq!(scheduler.next(), []);
}

#[test]
fn a_plan_that_needs_a_later_phase_is_blocked_unless_the_phases_overlap() {
    let schedule = schedule(&[vec![], vec![]], &[sketch(1, &[1]), Sketch { phase: 1, ..sketch(1, &[]) }]);
    let in_order = Forecast::new(&schedule, policy(Order::Waves, 4));
    assert_eq!(in_order.blocked[&PlanIndex(0)], PlanId::new("1"));
    assert_eq!(Forecast::new(&schedule, policy(Order::Eager, 4)).starts[&PlanIndex(0)], 1);
}

#[test]
fn a_failure_from_an_earlier_run_is_not_started_again() {
    let schedule = schedule(&[vec![]], &[sketch(1, &[]), sketch(1, &[]), sketch(1, &[0])]);
    let mut scheduler = Scheduler::new(&schedule, policy(Order::Eager, 4));
    scheduler.handle(Input::Failed(PlanIndex(0)));
    assert_eq!(
        scheduler.next(),
        [Action::Block { plan: PlanIndex(2), by: PlanId::new("0") }, Action::Start(PlanIndex(1))]
    );
}

#[test]
fn long_chains_wide_waves_and_one_shared_file_all_scale() {
    let count = 30_000;
    let chain = (0..count).map(|index| sketch(1, &Vec::from_iter((index + 1 < count).then_some(index + 1))));
    let wide = (0..count).map(|index| Sketch { wave: Some(index as u32 % 2), ..sketch(1, &[]) });
    let shared = (0..count).map(|_| Sketch { files: vec!["a.rs"], ..sketch(1, &[]) });
    for (plans, time) in [(Vec::from_iter(chain), count), (wide.collect(), count / 4), (shared.collect(), count)] {
        assert_eq!(Forecast::new(&schedule(&[vec![]], &plans), policy(Order::Eager, 4)).time, time);
    }
}
