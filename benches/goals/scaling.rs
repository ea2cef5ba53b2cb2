//! Ten times the work must take little more than ten times as long.

use crate::measure::{Figure, Goal, Outcome, Times, side_by_side, time, time_run};
use crate::support::{PlanFile, Sandbox};

/// Plans in a wave.
const WIDTH: usize = 10;

pub(crate) fn validate() -> Outcome {
    let [small, large] = [1_000, 10_000].map(|plans| plans_of_one_phase(plans).fold(Sandbox::bare(), Sandbox::plan));
    let check = |sandbox: &Sandbox| time(&mut sandbox.planwave(&["validate", "--json"]));
    Ok(growth(side_by_side(9, [&|| check(&small), &|| check(&large)]), ["1,000 plans", "10,000 plans"]))
}

pub(crate) fn run() -> Outcome {
    let run = |tasks| time_run(&plans_of_one_phase(tasks / 2).fold(Sandbox::new(), Sandbox::plan).commit(), &[], tasks);
    Ok(growth(side_by_side(3, [&|| run(100), &|| run(1_000)]), ["100 tasks", "1,000 tasks"]))
}

/// One phase is the hardest case. Half its plans name two of the wave before; the others have only their wave.
fn plans_of_one_phase(count: usize) -> impl Iterator<Item = PlanFile> {
    let id = |index: usize| format!("01-{:05}", index + 1);
    (0..count).map(move |index| {
        let plan = PlanFile::new(&id(index)).with(&format!("wave: {}", index / WIDTH + 1)).task().task();
        match index.checked_sub(WIDTH).filter(|_| index % 2 == 0) {
            Some(above) => plan.with(&format!("depends_on: [{}, {}]", id(above), id(above + 1))),
            None => plan,
        }
    })
}

fn growth([small, large]: [Times; 2], names: [&str; 2]) -> Figure {
    Figure {
        value: large.median() / small.median(),
        unit: "x the time of a tenth",
        goal: Goal::AtMost(12.0),
        details: vec![format!("{} {small}", names[0]), format!("{} {large}", names[1])],
    }
}
