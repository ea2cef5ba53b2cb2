//! Losing a worker, the server or the runner.

use std::time::{Duration, Instant};

use nix::sys::signal::Signal;

use super::rig::Rig;
use super::{assert_landed_once, workers_of};
use crate::support::{PlanFile, Sandbox, wait_until};

const TASKS: [&str; 3] = ["01-01-1", "01-01-2", "01-01-3"];

/// Three tasks, each signed by its worker. The second waits for `go-WORKER`, with half its work done.
fn rig() -> Option<Rig> {
    let agent = r#"if [ $PLANWAVE_TASK = 2 ]; then
        echo "$WORKER" >> half.md; echo $$ > "$OUT/pid"; touch "$OUT/at-$WORKER"; await "go-$WORKER"
    fi
    echo "$WORKER" >> "$ID.txt"; touch "$OUT/$ID-by-$WORKER""#;
    Rig::around(Sandbox::new().plan(PlanFile::new("01-01").task().task().task()).agent(agent).commit())
}

fn signatures(rig: &Rig) -> String {
    TASKS.map(|task| rig.project.read(format!("{task}.txt"))).concat()
}

fn await_agents_end(rig: &Rig, pid: &str) {
    wait_until("the agent has been ended", || {
        let state = rig.project.program("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
        state.first().is_none_or(|&state| state == b'Z')
    });
}

#[test]
fn a_plan_resumes_within_20_seconds_of_its_workers_death() {
    let Some(rig) = rig() else { return };
    let (ada, run) = (rig.worker("ada"), rig.start(&[]));
    rig.project.await_mark("at-ada");
    let (_bob, agent) = (rig.worker("bob"), rig.project.read(rig.project.out.join("pid")));

    ada.signal(Signal::SIGKILL);
    let killed = Instant::now();
    rig.project.await_mark("at-bob");
    let delay = killed.elapsed();
    eprintln!("the plan resumed {delay:.1?} after its worker was killed");
    assert!(delay < Duration::from_secs(20), "{delay:?}");
    await_agents_end(&rig, &agent);

    rig.project.release("go-bob");
    let run = run.finish().exits(0).says("lost worker ada").json();
    assert_eq!(signatures(&rig), "ada\nbob\nbob\n");
    assert_eq!(workers_of(&run["plans"][0]), ["ada", "ada", "bob", "bob"]);
    assert_eq!(run["plans"][0]["tasks"][1]["attempts"], 1);
    assert_landed_once(&rig.project, &TASKS);
}

#[test]
fn a_frozen_workers_late_result_does_not_land() {
    let Some(rig) = rig() else { return };
    let refs = rig.remote_refs();
    let (ada, run) = (rig.worker("ada"), rig.start(&[]));
    rig.project.await_mark("at-ada");
    let _bob = rig.worker("bob");

    ada.signal(Signal::SIGSTOP);
    rig.project.release("go-ada");
    rig.project.await_mark("01-01-2-by-ada");
    rig.project.await_mark("at-bob");
    ada.signal(Signal::SIGCONT);
    wait_until("the frozen worker's push is refused", || ada.so_far().stderr.contains("has taken the job over"));

    rig.project.release("go-bob");
    run.finish().exits(0);
    assert_eq!(signatures(&rig), "ada\nbob\nbob\n");
    assert_eq!(rig.project.read("half.md"), "bob\n");
    assert_landed_once(&rig.project, &TASKS);
    assert_eq!(rig.remote_refs(), refs);
}

#[test]
fn a_stopping_worker_hands_over_its_unfinished_work() {
    let Some(rig) = rig() else { return };
    let (ada, run) = (rig.worker("ada"), rig.start(&[]));
    rig.project.await_mark("at-ada");
    let agent = rig.project.read(rig.project.out.join("pid"));
    ada.signal(Signal::SIGINT);
    ada.finish().exits(130);
    await_agents_end(&rig, &agent);

    rig.project.release("go-bob");
    let _bob = rig.worker("bob");
    run.finish().exits(0);
    assert_eq!(rig.project.read("half.md"), "ada\nbob\n");
    assert_landed_once(&rig.project, &TASKS);
}

#[test]
fn the_run_survives_a_server_restart() {
    let Some(mut rig) = rig() else { return };
    let (_ada, run) = (rig.worker("ada"), rig.start(&[]));
    rig.project.await_mark("at-ada");

    rig.kill_server();
    wait_until("the run says why it waits", || run.so_far().stderr.contains("cannot use the Temporal server"));
    assert!(rig.start_server());
    rig.project.release("go-ada");
    run.finish().exits(0);
    assert_landed_once(&rig.project, &TASKS);
}

#[test]
fn a_new_runner_picks_up_the_work_in_flight() {
    let Some(rig) = rig() else { return };
    let (_ada, run) = (rig.worker("ada"), rig.start(&[]));
    rig.project.await_mark("at-ada");
    wait_until("the first task is on the record", || rig.status()["plans"][0]["tasks"][0]["state"] == "done");
    drop(run);
    assert_eq!(rig.status()["state"], "interrupted");

    let run = rig.start(&[]);
    wait_until("the run goes on", || rig.status()["state"] == "running");
    drop(run);
    rig.project.release("go-ada");
    rig.project.await_mark("01-01-3-by-ada");

    rig.run(&[]).exits(0);
    assert_eq!(rig.project.calls(), TASKS);
    assert_landed_once(&rig.project, &TASKS);
}

#[test]
fn a_killed_runners_job_can_be_cancelled_and_finished_without_workers() {
    let Some(rig) = rig() else { return };
    let refs = rig.remote_refs();
    let (_ada, run) = (rig.worker("ada"), rig.start(&[]));
    rig.project.await_mark("at-ada");
    drop(run);

    rig.project.run(&["cancel"]).exits(0);
    await_agents_end(&rig, &rig.project.read(rig.project.out.join("pid")));
    assert_eq!(rig.remote_refs(), refs);
    rig.project.release("go-");
    rig.project.run(&["execute-phase", "1"]).exits(0);
    assert_eq!([signatures(&rig), rig.project.read("half.md")], ["ada\n\n\n", "ada\n\n"]);
    assert_landed_once(&rig.project, &TASKS);
}
