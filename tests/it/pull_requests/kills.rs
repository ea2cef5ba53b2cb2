//! Stopping a run while it delivers.

use std::fs;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;

use super::{GREEN, RED_UNTIL_FIXED, RUN, assert_left_alone, branch_of, repairing, two_plans};
use crate::support::github::Github;
use crate::support::soak::number;
use crate::support::wait_until;

#[test]
fn a_run_that_is_killed_while_it_waits_and_while_it_repairs_pays_for_nothing_twice() {
    let sandbox = repairing(r#"touch "$OUT/repairing"; await go; touch fix.txt"#);
    let Some(github) = Github::new(sandbox, Some(RED_UNTIL_FIXED)) else { return };
    github.release("ci-hold");
    let run = github.start(RUN);
    github.await_mark("ci-started");
    drop(run);

    fs::remove_file(github.out.join("ci-hold")).unwrap();
    let run = github.start(RUN);
    github.await_mark("repairing");
    drop(run);

    let run = github.start(RUN);
    github.release("go");
    run.finish().exits(0);
    assert_eq!(github.calls(), ["01-01-1", "01-02-1", "ci-1-1"]);
    assert_eq!(github.only_pull()["isDraft"], false);
    assert_left_alone(&github);
}

#[test]
fn the_wait_ends_on_cancel_and_on_ctrl_c_and_clean_frees_the_branch_after_a_kill() {
    let Some(github) = Github::new(two_plans(), Some(GREEN)) else { return };
    github.release("ci-hold");
    let waiting = || {
        let _ = fs::remove_file(github.out.join("ci-started"));
        let run = github.start(RUN);
        github.await_mark("ci-started");
        run
    };
    let run = waiting();
    github.run(&["cancel"]).exits(0);
    assert_eq!(run.finish().exits(130).json()["state"], "cancelled");
    let run = waiting();
    run.signal(Signal::SIGINT);
    assert_eq!(run.finish().exits(130).json()["state"], "interrupted");
    assert_left_alone(&github);

    drop(waiting());
    github.run(&["clean"]).exits(0);
    github.git(&["switch", "-q", &branch_of(&github)]);
}

/// `PLANWAVE_SOAK_PULLS` sets the number of deliveries, and `PLANWAVE_SOAK_SEED` repeats one.
#[test]
fn a_delivery_survives_kills_at_any_moment() {
    let first = number("PLANWAVE_SOAK_SEED", fastrand::u64(..1 << 32));
    for seed in first..first + number("PLANWAVE_SOAK_PULLS", 1) {
        println!("seed {seed}");
        let Some(github) = Github::new(repairing("touch fix.txt"), Some(RED_UNTIL_FIXED)) else { return };
        let mut random = fastrand::Rng::with_seed(seed);
        for round in 1..=8 {
            let (mut run, until) =
                (github.start(RUN), Instant::now() + Duration::from_millis(random.u64(..400 * round)));
            wait_until("it is time to kill", || run.has_ended() || Instant::now() > until);
        }
        github.run(RUN).exits(0);
        assert_eq!(github.calls(), ["01-01-1", "01-02-1", "ci-1-1"]);
        assert!(github.only_pull()["isDraft"] == false && github.pushed_files().contains("fix.txt"));
        assert_left_alone(&github);
    }
}
