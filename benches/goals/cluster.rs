//! Four workers must get through nearly four times the work of one.

use crate::measure::{Figure, Goal, Outcome, time_run};
use crate::rig::Rig;
use crate::support::{PlanFile, Sandbox};

const PLANS: usize = 12;
/// Far below any real task, which makes the overhead weigh more.
const AGENT_SECONDS: u32 = 10;

pub(crate) fn measure() -> Outcome {
    if !cfg!(feature = "temporal") {
        return Err("it needs `--features temporal`".into());
    }
    let (one, four) = (time_with(1)?, time_with(4)?);
    Ok(Figure {
        value: one / four,
        unit: "x the throughput of one worker",
        goal: Goal::AtLeast(3.5),
        details: vec![
            format!("{PLANS} plans, whose agents sleep for {AGENT_SECONDS} s, on workers with one slot each"),
            format!("one worker {one:.1} s, four workers {four:.1} s"),
        ],
    })
}

fn time_with(workers: usize) -> Result<f64, String> {
    let plans = (1..=PLANS).map(|number| PlanFile::new(&format!("01-{number:02}")).task());
    let project = plans.fold(Sandbox::new(), Sandbox::plan).agent(&format!("sleep {AGENT_SECONDS}; work")).commit();
    let rig = Rig::around(project).ok_or("it needs the Temporal server")?;
    let _workers = Vec::from_iter((1..=workers).map(|number| rig.worker(&format!("worker-{number}"))));
    Ok(time_run(&rig.project, &["--temporal", &rig.address], PLANS))
}
