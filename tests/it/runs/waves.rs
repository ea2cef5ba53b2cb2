//! The ordinary path, and which plans run when.

use serde_json::json;

use super::{RUN, assert_no_litter, project, run_with, simple, states, status, summary, task_commits};
use crate::support::{PlanFile, Sandbox};

/// Fails if another agent is at work, and stays long enough for one to notice.
const ALONE: &str = r#"mkdir "$OUT/busy" || { touch "$OUT/overlap"; exit 1; }; work; sleep 0.1; rmdir "$OUT/busy""#;

#[test]
fn a_phase_lands_as_one_commit_per_task_and_a_summary_per_plan() {
    let second = PlanFile::new("01-02").after("01-01").task_on("01-02-1.txt", "test -f 01-01-2.txt");
    let sandbox = project([simple("01-01").task(), second]);
    let run = sandbox.run(RUN).exits(0).json();

    assert_eq!((run["state"].as_str(), states(&run).as_str()), (Some("done"), "done done"));
    let task = &run["plans"][0]["tasks"][0];
    assert_eq!(task["checks"], json!([{"command": "test -f 01-01-1.txt", "result": "passed"}]));
    assert_eq!(
        [&task["agent"], &task["harness"], &task["attempts"]],
        [&json!("gsd-executor"), &json!("script"), &json!(1)]
    );
    assert_eq!(
        sandbox.git(&["show", "--name-only", "--format=%s", task["commit"].as_str().unwrap()]),
        "feat(01-01): write 01-01-1.txt\n\n01-01-1.txt"
    );
    assert_eq!(task_commits(&sandbox), ["01-01/1", "01-01/2", "01-02/1"]);
    assert!(sandbox.read(summary("01-02")).contains("## Self-Check: PASSED"));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    assert_no_litter(&sandbox);
    assert_eq!(status(&sandbox), run);
}

#[test]
fn a_finished_phase_is_left_alone_until_a_summary_is_removed() {
    let sandbox = project([simple("01-01"), simple("01-02")]);
    sandbox.run(RUN).exits(0);
    let head = sandbox.git(&["rev-parse", "HEAD"]);
    assert_eq!(states(&sandbox.run(RUN).exits(0).json()), "done done");
    assert_eq!((sandbox.calls().len(), sandbox.git(&["rev-parse", "HEAD"])), (2, head));

    sandbox.git(&["rm", "-q", &summary("01-02")]);
    let sandbox = sandbox.commit();
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.calls()[2..], ["01-02-1"]);
}

#[test]
fn plans_of_a_wave_run_side_by_side() {
    let agent = r#"touch "$OUT/$PLANWAVE_PLAN"; await 01-01; await 01-02; work"#;
    let sandbox = project([simple("01-01"), simple("01-02")]).agent(agent);
    sandbox.start(RUN).finish().exits(0);
    assert!(sandbox.has("01-01-1.txt") && sandbox.has("01-02-1.txt"));
}

#[test]
fn plans_that_name_one_file_take_turns() {
    let plans = ["01-01", "01-02", "01-03"].map(|id| PlanFile::new(id).task_on("shared.txt", "test -f shared.txt"));
    let sandbox = project(plans).agent(&ALONE.replace("work", r#"echo "$ID" >> shared.txt"#));
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.read("shared.txt"), "01-01-1\n01-02-1\n01-03-1\n");
}

#[test]
fn the_agent_cap_is_obeyed_wherever_it_is_set() {
    for (config, flags) in [
        ("{}", &["--jobs", "1"][..]),
        (r#"{"parallelization": false}"#, &[]),
        (r#"{"parallelization": {"enabled": true, "max_concurrent_agents": 1}}"#, &[]),
        (r#"{"workflow": {"use_worktrees": false}}"#, &[]),
    ] {
        let sandbox = project(["01-01", "01-02", "01-03"].map(simple))
            .file(".planning/config.json", config)
            .commit()
            .agent(ALONE);
        run_with(&sandbox, flags).exits(0);
        assert!(!sandbox.out.join("overlap").exists(), "{config}");
    }
}

#[test]
fn a_failed_plan_blocks_its_dependants_and_nothing_else() {
    let plans = [
        simple("01-01"),
        simple("01-02"),
        simple("01-03").after("01-01"),
        simple("01-04").after("01-03"),
        simple("01-05").after("01-02"),
    ];
    let sandbox = project(plans).agent(r#"[ "$PLANWAVE_PLAN" = 01-01 ] || work"#);
    let run = sandbox.run(RUN).exits(1).json();
    assert_eq!(states(&run), "failed done blocked blocked done");
    assert_eq!(run["plans"][3]["blocked_by"], "01-01");
    assert!(!sandbox.has(summary("01-01")) && !sandbox.has(".planning/phases/01-work/01-VERIFICATION.md"));
    sandbox.run(&["status"]).says("blocked by 01-01").says("planwave logs 01-01");
}

#[test]
fn nothing_starts_on_an_unfinished_base() {
    let plans = || [simple("01-01"), simple("01-02").after("01-01")];
    let sandbox = project(plans());
    assert_eq!(states(&run_with(&sandbox, &["--wave", "2"]).exits(1).json()), "skipped blocked");

    let sandbox = project(plans()).file(&summary("01-01"), "---\nstatus: halted\n---\n").commit();
    assert_eq!(states(&sandbox.run(RUN).exits(1).json()), "failed blocked");
    assert!(sandbox.calls().is_empty());
    assert_eq!(states(&run_with(&sandbox, &["--retry"]).exits(0).json()), "done done");
    assert!(sandbox.read(summary("01-01")).contains("status: complete"));
}

#[test]
fn a_wave_or_the_gap_plans_can_run_alone() {
    let sandbox = project([simple("01-01"), simple("01-02").after("01-01"), simple("01-03").with("gap_closure: true")]);
    assert_eq!(states(&run_with(&sandbox, &["--gaps-only"]).exits(0).json()), "skipped skipped done");
    assert_eq!(states(&run_with(&sandbox, &["--wave", "1"]).exits(0).json()), "done skipped done");
    assert!(!sandbox.has(".planning/phases/01-work/01-VERIFICATION.md"));
    run_with(&sandbox, &["--wave", "5"]).exits(2).says("its waves are `1`, `2`");
    run_with(&sandbox, &["--wave", "2"]).exits(0);
    assert!(sandbox.has(".planning/phases/01-work/01-VERIFICATION.md"));
}

#[test]
fn plans_with_errors_start_nothing() {
    let sandbox = project([simple("01-01"), simple("01-02").after("01-09")]);
    assert_eq!(sandbox.run(RUN).exits(1).says("01-09").json()["code"], "invalid_plans");
    assert!(sandbox.calls().is_empty());
}

#[test]
fn a_pipe_gets_plain_lines_and_a_report_of_what_was_not_checked() {
    let prose =
        "<task><name>Paint it \x1b[31mred</name><files>01-01-2.txt</files><verify>It looks right.</verify></task>";
    let ran = project([simple("01-01").raw_task(prose)]).run(&["execute-phase", "1"]).exits(0);
    assert!(ran.stderr.contains("01-01 task 1 started: gsd-executor (script)\n"), "{}", ran.stderr);
    assert!(ran.stdout.contains("Not checked\n  01-01 task 2: `It looks right.`"), "{}", ran.stdout);
    assert!(!format!("{}{}", ran.stdout, ran.stderr).contains(['\x1b', '\r']));
}

#[test]
fn the_demo_needs_only_git() {
    let sandbox = Sandbox::bare();
    std::fs::remove_file(sandbox.home.join(".gitconfig")).unwrap();
    let run = sandbox.run(&["demo", "try", "--json"]).exits(0).says("agent is scripted").says("has 1 gap").json();
    assert_eq!(
        (states(&run).as_str(), run["phases"][0]["state"].as_str()),
        ("done done done done done", Some("passed"))
    );
    let tasks = [2, 3].map(|plan| &run["plans"][plan]["tasks"][0]);
    assert_eq!(
        [&tasks[0]["agent"], &tasks[0]["attempts"], &tasks[1]["agent"]],
        [&json!("shell-pro"), &json!(2), &json!("tech-writer")]
    );
    assert_eq!(run["plans"][2]["findings"][0]["status"], "fixed");
    sandbox.run(&["demo", "try"]).exits(2).says("new or empty folder");
}
