//! Killing the runner at random moments. `SOAK_KILLS` and `SOAK_SEED` make it longer or different.

use std::time::Instant;

use super::{assert_log_explains_records, assert_no_litter, simple, summary, task_commits};
use crate::support::Sandbox;
use crate::support::soak::Kills;

const TASKS: [&str; 9] =
    ["01-01/1", "01-01/2", "01-02/1", "01-02/2", "01-03/1", "01-04/1", "01-04/2", "01-05/1", "02-01/1"];
const THROUGH: &[&str] = &["execute-phase", "1", "--through", "2", "--json"];

/// The first attempt of one task fails, so that retries are interrupted too.
const AGENT: &str = r#"
mkdir "$OUT/live-$ID" || touch "$OUT/doubled"
[ "$ID-$PLANWAVE_ATTEMPT" = 01-02-2-1 ] || work
rmdir "$OUT/live-$ID""#;

fn soak_project(ignore_planning: bool) -> Sandbox {
    let plans = [
        simple("01-01").task(),
        simple("01-02").task(),
        simple("01-03"),
        simple("01-04").task().after("01-01"),
        simple("01-05").after("01-04"),
        simple("02-01"),
    ];
    let sandbox = Sandbox::new().file(".gitignore", if ignore_planning { ".planning/\n" } else { "" });
    let sandbox = sandbox
        .file(".planning/STATE.md", "## Current Position\n\nPlan: 0 of 5\nStatus: Ready\n")
        .settings("test_command = 'true'");
    plans.into_iter().fold(sandbox, Sandbox::plan).commit().file("README.md", "The user's edit.\n").agent(AGENT)
}

#[track_caller]
fn assert_sound(sandbox: &Sandbox) {
    let mut landed = task_commits(sandbox);
    landed.sort();
    assert_eq!(landed, TASKS);
    for task in TASKS.map(|task| task.replace('/', "-")) {
        assert_eq!(sandbox.read(format!("{task}.txt")), format!("{task}\n"));
        assert!(sandbox.has(summary(&task[..5])));
    }
    assert!(sandbox.calls().len() == TASKS.len() + 1 && !sandbox.out.join("doubled").exists(), "{:?}", sandbox.calls());
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " M README.md");
    sandbox.git(&["fsck", "--strict", "--no-dangling"]);
    assert_no_litter(sandbox);
    assert_log_explains_records(sandbox);
}

#[test]
fn every_task_lands_exactly_once_whenever_the_runner_is_killed() {
    soak(THROUGH, soak_project, assert_sound);
}

/// Kills `command` again and again, in projects whose `.planning/` is ignored every other time.
pub(super) fn soak(command: &[&str], project: fn(bool) -> Sandbox, assert_sound: fn(&Sandbox)) {
    // Moments are drawn from the length of an undisturbed run, so they fit any machine.
    let (undisturbed, began) = (project(false), Instant::now());
    undisturbed.run(command).exits(0);
    let length = began.elapsed();
    assert_sound(&undisturbed);

    let (mut kills, mut projects) = (Kills::new(30, length / 4), 0);
    while kills.are_due() {
        let sandbox = project(projects % 2 == 1);
        projects += 1;
        kills.run(&sandbox, command).exits(0);
        assert_sound(&sandbox);
    }
    eprintln!("{} kills in {projects} projects", kills.made);
}
