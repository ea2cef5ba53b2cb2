//! Ten times the work must take little more than ten times as long.

use crate::measure::{Figure, Goal, Outcome, Times, around, shell_loop, side_by_side, time, time_run};
use crate::support::{PlanFile, Sandbox};

/// Plans in a wave.
const WIDTH: usize = 10;

const TASKS: [&str; 2] = ["100 tasks", "1,000 tasks"];

pub(crate) fn validate() -> Outcome {
    let [small, large] = [1_000, 10_000].map(|plans| plans_of_one_phase(plans).fold(Sandbox::bare(), Sandbox::plan));
    let check = |sandbox: &Sandbox| time(&mut sandbox.planwave(&["validate", "--json"]));
    Ok(growth(side_by_side(9, [&|| check(&small), &|| check(&large)]), ["1,000 plans", "10,000 plans"]))
}

/// Every task adds a file, so the larger run also has a repository ten times the size.
pub(crate) fn run() -> Outcome {
    let project = |tasks: usize| plans_of_one_phase(tasks / 2).fold(Sandbox::new(), Sandbox::plan).commit();
    let run = |tasks| time_run(&project(tasks), &[], tasks);
    let mut figure = growth(around(&|| run(100), &|| run(1_000)), TASKS);
    let shell = |tasks| shell_loop(&project(tasks), (0..tasks / 2).map(id), true);
    let [small, large] = around(&|| shell(100), &|| shell(1_000));
    figure.details.push(format!("a shell loop over the same tasks grows {:.1}x", large.median() / small.median()));
    Ok(figure)
}

/// The same runs in repositories of one size, since each git call takes time for every file.
pub(crate) fn run_in_one_tree() -> Outcome {
    let run = |tasks: usize| {
        // A run adds a summary for each plan and a file for each task, so it averages 1.25 files a task.
        let sandbox = plans_of_one_phase(tasks / 2).fold(Sandbox::new(), Sandbox::plan);
        (0..(1_000 - tasks) * 5 / 4).for_each(|index| sandbox.write(&format!("{index}.dat"), index.to_string()));
        time_run(&sandbox.commit(), &[], tasks)
    };
    Ok(growth(around(&|| run(100), &|| run(1_000)), TASKS))
}

fn id(index: usize) -> String {
    format!("01-{:05}", index + 1)
}

/// One phase is the hardest case. Half its plans name two of the wave before; the others have only their wave.
fn plans_of_one_phase(count: usize) -> impl Iterator<Item = PlanFile> {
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
