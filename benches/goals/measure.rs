//! Timing two things side by side, and saying how a figure compares with its goal.

use std::fmt::{self, Display};
use std::process::Command;
use std::time::Instant;

use crate::support::{Ran, Sandbox};

/// A figure, or what is missing to take it.
pub(crate) type Outcome = Result<Figure, String>;

pub(crate) enum Goal {
    AtMost(f64),
    AtLeast(f64),
    /// The figure is only reported.
    None,
}

pub(crate) struct Figure {
    pub value: f64,
    pub unit: &'static str,
    pub goal: Goal,
    pub details: Vec<String>,
}

impl Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { value, unit, goal, details } = self;
        let verdict = match goal {
            Goal::AtMost(limit) => Some(("at most", limit, value <= limit)),
            Goal::AtLeast(limit) => Some(("at least", limit, value >= limit)),
            Goal::None => None,
        };
        write!(f, "{value:.2}{unit}")?;
        if let Some((bound, limit, holds)) = verdict {
            write!(f, "; the goal of {bound} {limit} {}", if holds { "holds" } else { "is MISSED" })?;
        }
        details.iter().try_for_each(|detail| write!(f, "\n  {detail}"))
    }
}

/// Seconds that the runs of one side took, in order of size.
pub(crate) struct Times(Vec<f64>);

impl Times {
    fn new(mut seconds: Vec<f64>) -> Self {
        seconds.sort_by(f64::total_cmp);
        Self(seconds)
    }

    pub(crate) fn median(&self) -> f64 {
        self.0[self.0.len() / 2]
    }
}

impl Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [median, least, most] = [self.median(), self.0[0], self.0[self.0.len() - 1]].map(|seconds| seconds * 1e3);
        write!(f, "{median:.1} ms (median of {}, {least:.1} to {most:.1})", self.0.len())
    }
}

/// Takes the sides in turn, so that a change in the machine's load falls on all of them.
pub(crate) fn side_by_side<const N: usize>(rounds: usize, sides: [&dyn Fn() -> f64; N]) -> [Times; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..rounds {
        sides.iter().zip(&mut times).for_each(|(side, times)| times.push(side()));
    }
    times.map(Times::new)
}

/// For a side that is too long to repeat: the short one is taken once before it and twice after.
pub(crate) fn around(short: &dyn Fn() -> f64, long: &dyn Fn() -> f64) -> [Times; 2] {
    let [before, long, after, last] = [short(), long(), short(), short()];
    [vec![before, after, last], vec![long]].map(Times::new)
}

/// The seconds from start to exit of a command that must succeed.
#[track_caller]
pub(crate) fn time(command: &mut Command) -> f64 {
    let start = Instant::now();
    let output = command.output().expect("the program starts");
    let seconds = start.elapsed().as_secs_f64();
    Ran::from(output).exits(0);
    seconds
}

/// Times `execute-phase 1`, then makes sure that every task ran once and its file reached the branch.
pub(crate) fn time_run(sandbox: &Sandbox, flags: &[&str], tasks: usize) -> f64 {
    let seconds = time(sandbox.planwave(&["execute-phase", "1"]).args(flags));
    assert_all_done(sandbox, tasks);
    seconds
}

/// Times the least that a shell would do for plans of two tasks: agent, check, `git add`, `git commit`.
/// With `baseline` it also runs the check before the agent, where it fails.
pub(crate) fn shell_loop(sandbox: &Sandbox, plans: impl Iterator<Item = String>, baseline: bool) -> f64 {
    const LOOP: &str = r#"
        for plan; do
          for task in 1 2; do
            if $BASELINE; then bash -c "test -f $plan-$task.txt" || :; fi
            echo "Do task $task of $plan" | PLANWAVE_PLAN=$plan PLANWAVE_TASK=$task sh "$OUT/agent.sh"
            bash -c "test -f $plan-$task.txt"
            git add -A
            git commit -q -m "feat($plan): task $task"
          done
        done"#;
    let plans: Vec<_> = plans.collect();
    let seconds =
        time(sandbox.program("sh").args(["-ec", LOOP, "loop"]).args(&plans).env("BASELINE", baseline.to_string()));
    assert_all_done(sandbox, 2 * plans.len());
    seconds
}

pub(crate) fn assert_all_done(sandbox: &Sandbox, tasks: usize) {
    let files = sandbox.git(&["ls-tree", "--name-only", "HEAD"]);
    assert_eq!((sandbox.calls().len(), files.matches(".txt").count()), (tasks, tasks));
}
