//! Which phase `run --goal` takes.

use nix::sys::signal::Signal;

use super::super::assert_log_explains_records;
use super::{SETTINGS, assert_holds, purposes, with_agent};
use crate::support::Sandbox;

fn unplanned(own: &str) -> Sandbox {
    with_agent(Sandbox::new().settings(SETTINGS), own).commit()
}

#[test]
fn another_goal_that_begins_alike_is_planned_anew() {
    let [old, new] = ["CSV", "JSON"].map(|format| format!("Export all the orders as {format}"));
    let paused = unplanned("[ $PLANWAVE_PURPOSE = check-plans ] && [ ! -f \"$OUT/prompt-plan-01-2\" ] && exit 1");
    paused.run(&["run", "--goal", &old]).exits(3);

    let killed = unplanned("[ $CALL = plan-01-1 ] && touch \"$OUT/planning\" && await never");
    let running = killed.start(&["run", "--goal", &old]);
    killed.await_mark("planning");
    running.signal(Signal::SIGKILL);
    running.finish();

    for sandbox in [paused, killed] {
        sandbox.run(&["run", "--goal", &new]).exits(0);
        assert_holds(&sandbox.prompt("plan-01-2"), &[&new]);
        assert_log_explains_records(&sandbox);
    }
}

#[test]
fn a_goal_gets_a_new_phase_once_the_code_has_changed() {
    for ignored in ["", ".planning/\n"] {
        let mut sandbox = unplanned("").file(".gitignore", ignored).commit();
        for phase in ["01", "02"] {
            for _ in 0..2 {
                let run = sandbox.run(&["run", "--json", "--goal", "Mend the tests"]).exits(0).json();
                assert_eq!(run["phases"][0]["path"], format!(".planning/phases/{phase}-mend-the-tests"));
            }
            sandbox = sandbox.file("later.txt", phase).commit();
        }
        assert_eq!(purposes(&sandbox).split(' ').count(), 8);
    }
}

#[test]
fn a_goal_takes_no_shipped_phases_number() {
    for shipped in [
        "<details>\n<summary>v1.0 - SHIPPED</summary>\n\n- [x] Phase 4: Old\n</details>\n",
        "- ✅ **v1.0 MVP** - Phases 1-4 (shipped)\n",
        "<details>\n\n| Phase | Plans | Status |\n|-|-|-|\n| 4. Old | 1/1 | Complete |\n</details>\n",
    ] {
        let sandbox = unplanned("").file(".planning/ROADMAP.md", shipped);
        sandbox.run(&["run", "--goal", "Sell gifts", "--dry-run"]).exits(0).says("05-sell-gifts");
    }
}
