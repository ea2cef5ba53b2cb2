//! Twelve chained plans of two instant tasks, against the least that a shell would do.

use crate::measure::{Figure, Goal, Outcome, assert_all_done, side_by_side, time, time_run};
use crate::support::{PlanFile, Sandbox};

const PLANS: usize = 12;

const SHELL_LOOP: &str = r#"
for plan in $(seq -f 01-%02g 12); do
  for task in 1 2; do
    echo "Do task $task of $plan" | PLANWAVE_PLAN=$plan PLANWAVE_TASK=$task sh "$OUT/agent.sh"
    bash -c "test -f $plan-$task.txt"
    git add -A
    git commit -q -m "feat($plan): task $task"
  done
done"#;

pub(crate) fn measure() -> Outcome {
    let shell = || {
        let sandbox = project();
        let seconds = time(sandbox.program("sh").args(["-ec", SHELL_LOOP]));
        assert_all_done(&sandbox, 2 * PLANS);
        seconds
    };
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
        let plan = PlanFile::new(&format!("01-{number:02}")).task().task();
        if number == 1 { plan } else { plan.after(&format!("01-{:02}", number - 1)) }
    });
    plans.fold(Sandbox::new(), Sandbox::plan).commit()
}
