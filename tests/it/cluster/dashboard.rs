//! A worker's run in the browser.

use super::rig::Rig;
use crate::dashboard::browse;
use crate::support::{PlanFile, Sandbox};

#[test]
fn a_run_on_a_worker_is_followed() {
    let project = Sandbox::new().env("STARTED", "1").env("SHOWN", "ada").env("LOGGED", "hello from ada");
    let project = project.agent("echo \"hello from $WORKER\"; work").plan(PlanFile::new("01-01").task()).commit();
    let Some(rig) = Rig::around(project) else { return };
    let _worker = rig.worker("ada");
    rig.run(&["--detach"]).exits(0);
    browse(&rig.project, "follow");
}
