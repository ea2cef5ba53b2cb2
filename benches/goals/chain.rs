//! Twelve chained plans of two instant tasks, against the least that a shell would do.

use crate::measure::{Figure, Goal, Outcome, shell_loop, side_by_side, time_run};
use crate::support::{PlanFile, Sandbox};

const PLANS: usize = 12;

pub(crate) fn measure() -> Outcome {
    compare(true)
}

pub(crate) fn without_baseline() -> Outcome {
    compare(false)
}

/// With `baseline`, both sides also run each check before its task.
fn compare(baseline: bool) -> Outcome {
    let project = || project().env("PLANWAVE_BASELINE_CHECKS", baseline.to_string());
    let shell = || shell_loop(&project(), (1..=PLANS).map(id), baseline);
    let [ours, shell] = side_by_side(15, [&|| time_run(&project(), &[], 2 * PLANS), &shell]);
    Ok(Figure {
        value: ours.median() / shell.median(),
        unit: "x the time of a shell loop",
        goal: Goal::AtMost(3.0),
        details: vec![format!("planwave {ours}"), format!("shell {shell}")],
    })
}

fn project() -> Sandbox {
    let plans = (1..=PLANS).map(|number| {
        let plan = PlanFile::new(&id(number)).task().task();
        if number == 1 { plan } else { plan.after(&id(number - 1)) }
    });
    plans.fold(Sandbox::new(), Sandbox::plan).commit()
}

fn id(number: usize) -> String {
    format!("01-{number:02}")
}
