//! Checkpoints, `accept`, `cancel`, `clean` and budgets, with the work on other machines.

use super::rig::Rig;
use super::{CHECKPOINT, assert_landed_once};
use crate::support::{PlanFile, Sandbox, wait_until};

#[test]
fn a_checkpoint_brings_the_work_here_and_keeps_the_users_edits() {
    let plan = PlanFile::new("01-01").task().raw_task(CHECKPOINT).task_on("01-01-3.txt", "test -f mine.md");
    let Some(rig) = Rig::around(Sandbox::new().plan(plan).commit()) else { return };
    let _ada = rig.worker("ada");

    let run = rig.run(&[]).exits(3).json();
    let folder = run["plans"][0]["folder"].as_str().unwrap();
    assert!(folder.contains("/project-"), "{folder} is not a worktree of the runner's");
    rig.project.run(&["status"]).says(folder);
    assert_eq!(rig.project.read(format!("{folder}/01-01-1.txt")), "01-01-1\n");
    rig.project.write(&format!("{folder}/mine.md"), "Mine.\n");

    rig.project.run(&["answer", "01-01", "approved"]).exits(0);
    rig.run(&[]).exits(0);
    assert_eq!(rig.project.git(&["show", "HEAD:mine.md"]), "Mine.");
    assert_landed_once(&rig.project, &["01-01-1", "01-01-3"]);
}

#[test]
fn rejected_work_can_be_accepted() {
    let plan = PlanFile::new("01-01").task_on("01-01-1.txt, .planning/found.md, out/*.log", "test -f missing.txt");
    let project = Sandbox::new().file(".gitignore", ".planning/\n*.log\n").settings("max_attempts = 1").commit();
    let agent = "work; echo found > .planning/found.md; mkdir out; echo logged > out/a.log";
    let Some(rig) = Rig::around(project.plan(plan).agent(agent)) else { return };
    let _ada = rig.worker("ada");

    rig.run(&[]).exits(1);
    rig.project.run(&["logs", "01-01"]).says("planwave rejected this attempt");
    assert_eq!(rig.project.run(&["status", "--json"]).json()["plans"][0]["state"], "failed");
    assert!(!rig.project.has(".planning/found.md"));

    rig.project.run(&["accept", "01-01"]).exits(0);
    rig.run(&[]).exits(0);
    assert_eq!(rig.project.calls(), ["01-01-1"]);
    assert_eq!(rig.project.read(".planning/found.md"), "found\n");
    assert_eq!(rig.project.read("out/a.log"), "logged\n");
    assert_landed_once(&rig.project, &["01-01-1"]);
    assert!(!rig.project.git(&["log", "--format=%s"]).contains("wip"));
}

#[test]
fn cancel_stops_the_workers_agent_and_keeps_its_work() {
    let agent = r#"echo half >> "$ID.md"; echo "half way"; await go; work"#;
    let plans = ["01-01", "01-02"].map(|id| PlanFile::new(id).task());
    let project = plans.into_iter().fold(Sandbox::new(), Sandbox::plan).agent(agent).commit();
    let Some(rig) = Rig::around(project) else { return };
    let (_ada, refs, run) = (rig.worker("ada"), rig.remote_refs(), rig.start(&[]));
    wait_until("status shows what the agent does, and where", || {
        let status = rig.project.run(&["status"]).stdout;
        status.contains("at ada") && status.contains("half way")
    });

    assert_eq!(rig.project.run(&["cancel", "--json"]).exits(0).json()["state"], "cancelled");
    run.finish().exits(130);
    assert_eq!(rig.remote_refs(), refs);
    let first = rig.project.calls().remove(0);

    rig.project.release("go");
    rig.run(&[]).exits(0);
    assert_eq!(rig.project.read(format!("{first}.md")), "half\nhalf\n");
    assert_landed_once(&rig.project, &["01-01-1", "01-02-1"]);
}

#[test]
fn clean_takes_a_killed_runners_refs_off_the_remote() {
    let project = Sandbox::new().plan(PlanFile::new("01-01").task()).agent(r#"work; touch "$OUT/begun"; await go"#);
    let Some(rig) = Rig::around(project.commit()) else { return };
    let (_ada, refs, run) = (rig.worker("ada"), rig.remote_refs(), rig.start(&[]));
    rig.project.await_mark("begun");
    drop(run);
    assert_ne!(rig.remote_refs(), refs);

    let cleaned = rig.project.run(&["clean", "--json"]).exits(0).json();
    assert_eq!(rig.remote_refs(), refs);
    let branch = cleaned["branches_kept"][0].as_str().unwrap();
    assert_eq!(rig.project.git(&["show", &format!("{branch}:01-01-1.txt")]), "01-01-1");
}

/// Three tasks for a `claude` that costs $0.60 a call, and answers no reviewer's question.
fn paid_tasks(settings: &str) -> Option<Rig> {
    let claude = r#"cat > /dev/null; ID="$PLANWAVE_PLAN-$PLANWAVE_TASK"; echo "$ID" >> "$OUT/calls"; echo "$ID" >> "$ID.txt"
        echo '{"type":"result","subtype":"success","is_error":false,"result":"Done.","total_cost_usd":0.6}'"#;
    let project = Sandbox::new().settings(settings).plan(PlanFile::new("01-01").task().task().task()).commit();
    let program = project.bin.join("claude");
    Rig::around(project.script(program, claude))
}

#[test]
fn a_silent_reviewer_is_tried_only_twice_although_a_budget_parts_its_calls() {
    let Some(rig) = paid_tasks("") else { return };
    let _ada = rig.worker("ada");
    let run = rig.run(&["--harness=claude", "--budget=9"]).exits(3).json();
    assert_eq!((&run["plans"][0]["question"]["kind"], rig.project.calls().len()), (&"review".into(), 5));
}

#[test]
fn a_budget_pauses_the_run_between_tasks() {
    let Some(rig) = paid_tasks("review = false") else { return };
    let _ada = rig.worker("ada");

    let run = rig.run(&["--harness=claude", "--budget=1"]).exits(3).json();
    assert_eq!(run["cost_usd"], 1.2);
    assert_eq!(rig.project.calls(), ["01-01-1", "01-01-2"]);
    rig.run(&["--harness=claude", "--budget=5"]).exits(0);
    assert_landed_once(&rig.project, &["01-01-1", "01-01-2", "01-01-3"]);
}
