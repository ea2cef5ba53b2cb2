//! An uneven graph of sleeping agents, against `make -j`.

use crate::corpus::program;
use crate::measure::{Figure, Goal, Outcome, side_by_side, time, time_run};
use crate::support::{PlanFile, Sandbox};

/// Each plan's seconds and dependencies, counted from 1. The critical path is 1, 5, 9, 12, 15, 16: 15 s.
/// Wave by wave, it takes 24 s.
const GRAPH: &[(f64, &[usize])] = &[
    (1.0, &[]),
    (4.0, &[]),
    (2.0, &[]),
    (6.0, &[]),
    (4.0, &[1]),
    (1.0, &[2]),
    (5.0, &[3]),
    (0.5, &[1, 3]),
    (3.0, &[5, 8]),
    (2.0, &[4, 6]),
    (4.0, &[7]),
    (2.0, &[9]),
    (4.0, &[10]),
    (1.0, &[11]),
    (4.0, &[12, 6]),
    (1.0, &[13, 14, 15]),
];

pub(crate) fn measure() -> Outcome {
    let make = program("make")?;
    let run = |order| time_run(&project(), &["--schedule", order, "--jobs", "16"], GRAPH.len());
    let with_make = || time(project().program(&make).args(["-j", "01-16"]));
    let [eager, make] = side_by_side(3, [&|| run("eager"), &with_make]);
    let details = vec![format!("eager {eager}"), format!("make {make}"), format!("wave by wave {:.1} s", run("waves"))];
    Ok(Figure { value: eager.median() / make.median(), unit: "x the time of make", goal: Goal::AtMost(1.05), details })
}

/// The same graph as plans and as a Makefile, whose recipes run the same agent and the same check.
fn project() -> Sandbox {
    let id = |number: &usize| format!("01-{number:02}");
    let mut sandbox = Sandbox::new();
    let (mut makefile, mut cases) = (String::new(), String::new());
    for (number, (seconds, needs)) in (1..).zip(GRAPH) {
        let (plan, needs) = (id(&number), needs.iter().map(id).collect::<Vec<_>>());
        sandbox = sandbox.plan(PlanFile::new(&plan).with(&format!("depends_on: [{}]", needs.join(", "))).task());
        cases += &format!("{plan}) sleep {seconds};;\n");
        makefile += &format!(
            "{plan}: {}\n\tPLANWAVE_PLAN=$@ PLANWAVE_TASK=1 sh $$OUT/agent.sh </dev/null && test -f $@-1.txt\n",
            needs.join(" ")
        );
    }
    sandbox.agent(&format!("case $PLANWAVE_PLAN in\n{cases}esac\nwork")).file("Makefile", makefile).commit()
}
