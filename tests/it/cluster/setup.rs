//! Matching plans with workers, and what is said when something is missing.

use std::time::{Duration, Instant};

use super::rig::{Rig, ready, unused_address};
use super::workers_of;
use crate::support::{PlanFile, Ran, Sandbox};

fn project() -> Sandbox {
    Sandbox::new().plan(PlanFile::new("01-01").task()).commit()
}

#[track_caller]
fn assert_refused(code: &str, run: impl FnOnce() -> Ran) -> Ran {
    let began = Instant::now();
    let ran = run().exits(2);
    assert_eq!(ran.json()["code"], code, "{}", ran.stderr);
    assert!(began.elapsed() < Duration::from_secs(20));
    ran
}

#[test]
fn without_a_server_nothing_starts() {
    let (project, address) = (project(), unused_address());
    for command in [&["execute-phase", "1"][..], &["worker"]] {
        let args = [command, &["--json", "--temporal", &address]].concat();
        assert_refused("temporal_unavailable", || project.run(&args)).says(&address);
    }
    project.run(&["execute-phase", "1", "--temporal", &address, "--isolation=none"]).exits(2).says("--isolation");
    project.run(&["status"]).exits(2);
}

#[test]
fn a_missing_remote_or_worker_is_named() {
    let Some(rig) = Rig::around(project()) else { return };
    // The server still lists this one as a poller.
    drop(rig.worker("ada"));
    assert_refused("no_worker", || rig.run(&[])).says("`script`").says("planwave worker --temporal");

    rig.project.git(&["remote", "rename", "origin", "hub"]);
    assert_refused("remote_unavailable", || rig.run(&[])).says("`origin`");
    rig.project.run(&["status"]).exits(2);
}

#[test]
fn a_worker_takes_only_plans_whose_harnesses_it_has() {
    let settings = "[harness.rare]\ncommand = [\"rare-agent\"]\n[specialist.rare-pro]\nfiles = [\"01-02-1.txt\", \"01-03-1.txt\"]\nharness = \"rare\"\n";
    let plans = [PlanFile::new("01-01").task(), PlanFile::new("01-02").task(), PlanFile::new("01-03").task().task()];
    let project = plans.into_iter().fold(Sandbox::new(), Sandbox::plan).settings(settings);
    let project =
        project.file(".claude/agents/rare-pro.md", "---\nname: rare-pro\ndescription: Rare.\n---\nBe rare.\n");
    // A second agent on one worker would find the folder taken.
    let project = project
        .agent(r#"mkdir "$OUT/busy-$WORKER" || touch "$OUT/overfull"; sleep 0.5; work; rmdir "$OUT/busy-$WORKER""#);
    let extra = project.beside("extra");
    let project = project.script(extra.join("rare-agent"), r#"exec sh "$OUT/agent.sh""#).commit();
    let Some(rig) = Rig::around(project) else { return };

    let _ada = rig.worker("ada");
    assert_refused("no_worker", || rig.run(&[])).says("`rare`");
    let mut command = rig.worker_command("bob");
    command.env("PATH", std::env::join_paths([&rig.project.bin, &extra]).unwrap());
    let _bob = ready(command);

    let run = rig.run(&[]).exits(0).json();
    assert_eq!(workers_of(&run["plans"][1]), ["bob"]);
    assert_eq!(workers_of(&run["plans"][2]), ["bob", "bob"]);
    assert!(!rig.project.out.join("overfull").exists(), "`--jobs` holds across a worker's queues");
}

#[test]
fn the_namespace_comes_from_temporals_own_settings() {
    let project = project().env("TEMPORAL_PROFILE", "work");
    let profiles = project.home.join("temporal.toml");
    let project = project.file(profiles.to_str().unwrap(), "[profile.work]\nnamespace = \"team\"\n");
    let Some(rig) = Rig::around(project.env("TEMPORAL_CONFIG_FILE", profiles)) else { return };

    let with = |name, value| {
        let mut command = rig.worker_command("ada");
        Ran::from(command.arg("--json").env(name, value).output().unwrap())
    };
    assert_refused("temporal_unavailable", || with("TEMPORAL_NAMESPACE", "nowhere")).says("nowhere");
    // This server speaks no TLS, so asking for it must fail rather than fall back.
    assert_refused("temporal_unavailable", || with("TEMPORAL_TLS", "true"));

    let _ada = rig.worker("ada");
    rig.run(&["--detach"]).exits(0);
    crate::support::wait_until("the detached run is done", || rig.status()["state"] == "done");
    crate::support::wait_until("the server lists the job", || {
        rig.temporal(&["workflow", "list", "--namespace", "team"]).stdout.contains("plan-01-01-")
    });
}
