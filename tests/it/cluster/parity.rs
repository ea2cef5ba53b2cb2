//! A run on workers gives what a local run gives.

use super::rig::{Rig, ready};
use super::{CHECKPOINT, assert_landed_once, workers_of};
use crate::support::{PlanFile, Sandbox};

fn phase() -> Sandbox {
    Sandbox::new()
        .plan(PlanFile::new("01-01").task().task())
        .plan(PlanFile::new("01-02").task())
        .plan(PlanFile::new("01-03").after("01-01").task_on("01-03-1.txt", "test -f 01-01-2.txt"))
        .commit()
}

fn source_tree(project: &Sandbox) -> Vec<String> {
    let files = project.git(&["ls-tree", "-r", "HEAD"]);
    // Summaries hold times and commit ids, so only their names can be the same.
    files.lines().map(|line| line[line.find(".planning").unwrap_or(0)..].to_owned()).collect()
}

#[test]
fn two_workers_give_the_same_tree_as_a_local_run() {
    let local = phase();
    local.run(&["execute-phase", "1"]).exits(0);

    // Neither of the first two plans can end until the other has begun.
    let agent = r#"touch "$OUT/$PLANWAVE_PLAN"; await 01-01; await 01-02; echo "hello from $WORKER"; work"#;
    let Some(rig) = Rig::around(phase().agent(agent)) else { return };
    let (_workers, refs) = (["ada", "bob"].map(|name| rig.worker(name)), rig.remote_refs());
    let run = rig.run(&[]).exits(0).json();

    assert_eq!(source_tree(&rig.project), source_tree(&local));
    assert_landed_once(&rig.project, &["01-01-1", "01-01-2", "01-02-1", "01-03-1"]);
    assert_eq!(rig.remote_refs(), refs, "our refs are gone, and the user's branch was not pushed");
    assert_eq!(rig.project.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/main\nrefs/remotes/origin/main");
    assert_eq!(rig.project.git(&["status", "--porcelain"]), "");
    assert_eq!(rig.project.git(&["-C", &rig.path("ada"), "status", "--porcelain"]), "");

    let [first, second] = [0, 1].map(|index| run["plans"][index]["worker"].as_str().unwrap());
    assert_ne!(first, second);
    assert_eq!(workers_of(&run["plans"][0]), [first, first]);
    rig.project.run(&["status"]).says(&format!("ran on {first}"));
    rig.project.run(&["logs", "01-02"]).says(&format!("at {second}")).says(&format!("hello from {second}"));
}

#[test]
fn ignored_planning_files_and_outputs_travel_both_ways() {
    let project = Sandbox::new().file(".gitignore", ".planning/\n*.log\n").commit();
    let absolute = format!("cd {} && test -f 01-01-1.txt", project.root.display());
    let plan = PlanFile::new("01-01").task_on("01-01-1.txt, .planning/found.md, build.log", &absolute);
    let agent = r#"case $ID in
        01-01-1) work; cp .planning/brief.md .planning/found.md; echo built > build.log ;;
        01-01-3) cp build.log "$ID.txt" ;;
        01-02-1) cp .planning/found.md "$ID.txt" ;;
    esac"#;
    let project = project.file(".planning/brief.md", "Ünusual\r\n").agent(agent);
    let project = project.plan(plan.raw_task(CHECKPOINT).task()).plan(PlanFile::new("01-02").after("01-01").task());
    let Some(rig) = Rig::around(project) else { return };

    let ada = rig.worker("ada");
    rig.run(&[]).exits(3);
    ada.signal(nix::sys::signal::Signal::SIGTERM);
    ada.finish().exits(130);
    let _bob = rig.worker("bob");
    rig.project.run(&["answer", "01-01", "approved"]).exits(0);
    rig.run(&[]).exits(0);

    let project = &rig.project;
    assert_eq!(project.read(".planning/found.md"), "Ünusual\r\n");
    assert_eq!([project.read("01-01-3.txt"), project.read("01-02-1.txt")], ["built\n", "Ünusual\r\n"]);
    assert!(project.has(".planning/phases/01-work/01-02-SUMMARY.md"));
    assert_eq!(project.git(&["log", "--all", "--format=%s", "--", ".planning", "build.log"]), "");
    assert!(!project.beside("ada/.planning").exists());
}

#[test]
fn a_worker_resolves_a_conflict() {
    let agent = r#"case $PLANWAVE_AGENT in
        conflict-resolver) echo both > README.md ;;
        *) touch "$OUT/$ID"; await 01-01-1; await 01-02-1; work; echo "$ID" > README.md ;;
    esac"#;
    let plans = ["01-01", "01-02"].map(|id| PlanFile::new(id).task());
    let project = plans.into_iter().fold(Sandbox::new(), Sandbox::plan).settings("conflict_harness = \"script\"");
    let Some(rig) = Rig::around(project.agent(agent).commit()) else { return };
    let _workers = ["ada", "bob"].map(|name| rig.worker(name));
    rig.run(&[]).exits(0);
    assert_eq!(rig.project.read("README.md"), "both\n");
    assert_landed_once(&rig.project, &["01-01-1", "01-02-1"]);
}

#[test]
fn no_key_reaches_temporal_or_the_remote() {
    let agent = r#"echo "my keys are $SERVICE_KEY $MACHINE_TOKEN"; echo "$SERVICE_KEY" > "$OUT/key"
        report done "used $SERVICE_KEY"; work; [ $PLANWAVE_TASK = 1 ] || await go"#;
    let project = Sandbox::new().plan(PlanFile::new("01-01").task().task()).agent(agent).commit();
    let Some(rig) = Rig::around(project) else { return };
    let settings = |key| format!("[harness.script.env]\nSERVICE_KEY = \"{key}\"\n");
    rig.project.write("planwave.toml", settings("sesame-of-the-runner"));
    let mut command = rig.worker_command("ada");
    command.env("MACHINE_TOKEN", "sesame-of-the-machine");
    rig.project.write(&rig.path("ada/planwave.toml"), settings("sesame-of-the-worker"));
    let _ada = ready(command);

    let run = rig.start(&[]);
    crate::support::wait_until("the log of a running agent has arrived", || {
        rig.project.run(&["logs", "01-01", "2"]).stdout.contains("my keys are [hidden] [hidden]")
    });
    let refs = rig.remote_refs();
    let (_, job) = refs.split_once("refs/planwave/").unwrap();
    let live = rig.temporal(&["workflow", "describe", "--workflow-id", job]).says("takers");
    rig.project.release("go");
    run.finish().exits(0);

    assert_eq!(rig.project.read(rig.project.out.join("key")), "sesame-of-the-worker\n");
    let history = ["workflow", "show", "--workflow-id", job, "--output", "json"];
    let history = rig.temporal(&history).says("activityTaskScheduledEventAttributes");
    let objects = rig.project.git(&["-C", &rig.path("remote.git"), "cat-file", "--batch-all-objects", "--batch"]);
    assert!(objects.contains("used [hidden]"));
    for text in [live.stdout, history.stdout, objects] {
        assert!(!text.contains("sesame"), "{text}");
    }
    let database = ["temporal.db", "temporal.db-wal"].map(|file| std::fs::read(rig.path(file)).unwrap_or_default());
    let database = String::from_utf8_lossy(&database.concat()).into_owned();
    assert!(database.contains(job) && !database.contains("sesame"));
}
