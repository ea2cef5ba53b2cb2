//! `run`: phase after phase, with gap rounds, under one id and one budget.

use super::super::{assert_log_explains_records, assert_no_litter, simple, states, status};
use super::{ONE_GAP, ROADMAP, SETTINGS, assert_holds, purposes, shop, with_agent};
use crate::support::{Sandbox, wait_until};

const RUN: &[&str] = &["run", "--json"];
const NEVER_HOLDS: &str = "[ $PLANWAVE_PURPOSE = verify ] && verdicts fails && exit";

fn count(sandbox: &Sandbox, purpose: &str) -> usize {
    purposes(sandbox).split(' ').filter(|call| *call == purpose).count()
}

#[test]
fn a_phase_is_planned_once_the_one_before_has_passed() {
    let sandbox = shop(&format!("{ONE_GAP}\n[ $CALL = plan-02-1 ] && ls > \"$OUT/seen\""));
    let run = sandbox.run(RUN).exits(0).json();
    let first = "plan-01 check-plans-01 task-01 verify-01 plan-gaps-01 check-plans-01 task-01 verify-01";
    assert_eq!(purposes(&sandbox), format!("{first} plan-02 check-plans-02 task-02 verify-02"));
    assert_eq!((states(&run).as_str(), run["command"].as_str()), ("done done done", Some("planwave run")));
    assert_holds(&sandbox.read(sandbox.out.join("seen")), &["01-01-1.txt", "01-02-1.txt"]);
    assert_holds(&sandbox.prompt("plan-02-1"), &["01-basket/01-02-SUMMARY.md"]);
    assert_holds(&sandbox.read(".planning/ROADMAP.md"), &["- [x] **Phase 2", "- [x] 01-02-PLAN.md"]);
    assert_no_litter(&sandbox);
    assert_log_explains_records(&sandbox);

    assert_eq!(sandbox.run(RUN).exits(0).says("every phase of the roadmap is finished").json()["state"], "done");
    assert_eq!(status(&sandbox)["run"], run["run"]);
}

#[test]
fn a_dry_run_says_what_would_be_planned_and_changes_nothing() {
    let sandbox = shop("").plan(simple("01-01")).commit();
    let dry_run = sandbox.run(&[RUN, &["--dry-run"]].concat()).exits(0).json();
    assert_eq!((dry_run["waves"][0][0].as_str(), dry_run["planning"].as_array().unwrap().len()), (Some("01-01"), 1));
    assert_holds(dry_run["planning"][0]["prompt"].as_str().unwrap(), &["Goal: A shopper pays", "phases/02-payment/"]);
    sandbox.run(&["run", "--dry-run"]).exits(0).says("would plan and run 1 phase");
    sandbox.run(&["plan-phase", "2", "--dry-run"]).exits(0).says("Would plan 1 phase, and execute nothing");
    sandbox.run(&["run", "--goal", "Sell gifts", "--dry-run"]).exits(0).says("03-sell-gifts");
    assert_eq!((purposes(&sandbox), sandbox.git(&["status", "--porcelain"])), (String::new(), String::new()));
}

#[test]
fn finished_phases_are_left_alone_and_through_stops_early() {
    let ticked = shop("").file(".planning/ROADMAP.md", ROADMAP.replacen("[ ]", "[x]", 1)).commit();
    ticked.run(RUN).exits(0);
    assert_eq!(purposes(&ticked), "plan-02 check-plans-02 task-02 verify-02");

    let sandbox = shop("");
    sandbox.run(&[RUN, &["--through", "1"]].concat()).exits(0);
    assert_eq!(count(&sandbox, "plan-02"), 0);
}

#[test]
fn gap_rounds_end_and_only_retry_gives_more() {
    let sandbox = shop(NEVER_HOLDS);
    for _ in 0..2 {
        sandbox.run(RUN).exits(1).says("gaps remain after 2 rounds");
        assert_eq!((count(&sandbox, "plan-gaps-01"), count(&sandbox, "plan-02")), (2, 0));
    }
    let sandbox = sandbox.settings(&format!("{SETTINGS}gap_rounds = 1"));
    sandbox.run(&[RUN, &["--retry"]].concat()).exits(1);
    assert_eq!(count(&sandbox, "plan-gaps-01"), 3);
}

#[test]
fn one_budget_covers_every_purpose_under_one_id() {
    let costs = r#"echo '{"status": "done", "cost_usd": 1}' > "$PLANWAVE_REPORT""#;
    let sandbox = shop(&format!("{costs}\n{ONE_GAP}"));
    let mut ids = Vec::new();
    for (budget, code) in [(1, 3), (4, 3), (4, 3), (5, 3), (9, 3), (12, 0)] {
        let run = sandbox.run(&[RUN, &["--budget", &budget.to_string()]].concat()).exits(code).json();
        assert_eq!((run["cost_usd"].as_f64(), purposes(&sandbox).split(' ').count()), (Some(budget as f64), budget));
        ids.push(run["run"].clone());
    }
    ids.dedup();
    assert_eq!(ids.len(), 1);
}

#[test]
fn a_goal_becomes_a_phase_in_a_repository_without_planning() {
    let sandbox = with_agent(Sandbox::new().settings(SETTINGS), "").commit();
    sandbox.run(RUN).exits(2).says("--goal");
    sandbox.run(&["run", "--goal", " "]).exits(2);
    sandbox.run(&["run", "--goal", "Sell gifts", "--gaps-only"]).exits(2).says("not a goal");
    let goal = ["run", "--json", "--goal", "Export `$(orders)` as CSV\n## Phase 9: x"];
    for _ in 0..2 {
        assert_eq!(
            sandbox.run(&goal).exits(0).json()["phases"][0]["path"],
            ".planning/phases/01-export-orders-as-csv-phase"
        );
        assert_eq!(purposes(&sandbox), "plan-01 check-plans-01 task-01 verify-01");
    }
    assert_holds(sandbox.prompt("verify-01-1").split("<items>").nth(1).unwrap(), &["as CSV ## Phase 9: x\n"]);
    assert!(["PROJECT", "STATE"].iter().all(|name| sandbox.has(format!(".planning/{name}.md"))));
    sandbox.run(&["run", "--goal", "Импорт заказов"]).exits(0);
    let roadmap = sandbox.read(".planning/ROADMAP.md");
    assert_holds(
        &roadmap,
        &[
            "**Goal**: Export `$(orders)` as CSV ## Phase 9: x\n",
            "- [x] **Phase 2: Импорт заказов**",
            "- [x] 02-01-PLAN.md",
        ],
    );
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_goal_joins_the_milestone_and_runs_alone_in_the_background() {
    let sandbox = shop("");
    sandbox.run(&["run", "--goal", "Show a backlog of deferred orders", "--detach"]).exits(0);
    wait_until("the run ends", || status(&sandbox)["state"] != "running");
    assert_eq!(
        (status(&sandbox)["state"].as_str(), purposes(&sandbox).as_str()),
        (Some("done"), "plan-03 check-plans-03 task-03 verify-03")
    );
    let roadmap = sandbox.read(".planning/ROADMAP.md");
    assert!(roadmap.find("### Phase 3").unwrap() < roadmap.find("## Backlog").unwrap(), "{roadmap}");
    assert_log_explains_records(&sandbox);
}

#[test]
fn plans_that_cannot_reach_the_checkout_are_not_paid_for_twice() {
    let sandbox = shop("[ $CALL = check-plans-01-1 ] && touch \"$OUT/checking\" && await moved");
    let running = sandbox.start(RUN);
    sandbox.await_mark("checking");
    sandbox.git(&["switch", "-qc", "other"]);
    sandbox.release("moved");
    running.finish().exits(3);
    assert_ne!(sandbox.run(RUN).code, Some(0));
    sandbox.git(&["switch", "-q", "main"]);
    sandbox.run(RUN).exits(0);
    assert_eq!(count(&sandbox, "plan-01"), 1);
}

#[test]
fn picking_among_plans_has_no_phase_planned() {
    let sandbox = shop("");
    sandbox.run(&["run", "--gaps-only"]).exits(0).says("no plans yet");
    sandbox.run(&["run", "--wave", "1"]).exits(2).says("no plans");
    let sandbox = sandbox.plan(simple("01-01")).commit();
    sandbox.run(&["run", "--wave", "1"]).exits(0);
    assert_eq!(purposes(&sandbox), "task-01 verify-01");
}

#[test]
fn a_phase_that_is_named_early_is_planned_with_a_warning() {
    for command in ["plan-phase", "run"] {
        shop("").run(&[command, "2"]).exits(0).says("phase 01 is not finished");
    }
}

#[test]
fn a_deferred_look_holds_up_no_later_phase_and_a_rejected_one_is_planned_for() {
    let look = "plan 01 'test -f 01-01-1.txt</automated><human-check>It looks tidy</human-check><automated>true'";
    let sandbox = shop(&format!("[ $CALL = plan-01-1 ] && {look} && exit"));
    let run = sandbox.run(RUN).exits(0).json();
    assert_eq!([&run["phases"][0]["state"], &run["phases"][1]["state"]], ["open", "passed"]);
    sandbox.run(&["uat", "1", "--reject", "1", "--remark", "the total is cut off"]).exits(0);
    sandbox.run(RUN).exits(0);
    assert_holds(&sandbox.prompt("plan-gaps-01-1"), &["the total is cut off"]);
    sandbox.run(&["uat", "1", "--approve", "1"]).exits(0);
    sandbox.run(RUN).exits(0).says("every phase of the roadmap is finished");
    assert_eq!((count(&sandbox, "task-01"), count(&sandbox, "task-02")), (2, 1));
}

#[test]
fn of_a_ticked_phase_only_gap_plans_run_and_what_else_is_open_is_named() {
    let ticked = |phases| shop("").file(".planning/ROADMAP.md", ROADMAP.replacen("[ ]", "[x]", phases));
    for phases in [1, 2] {
        let old = ticked(phases).plan(simple("01-01")).plan(simple("01-02").with("gap_closure: true")).commit();
        old.run(RUN).exits(0).says("no summary says that `01-01`");
        assert_eq!(count(&old, "task-01"), 0);
    }

    let sandbox = ticked(2).plan(simple("01-01")).file(&super::super::summary("01-01"), "Done.");
    let sandbox =
        sandbox.file(".planning/phases/01-work/01-UAT.md", "## Tests\n\n### 1. Login\nresult: issue\n").commit();
    sandbox.run(RUN).exits(0).says("`planwave plan-phase 01 --gaps`");
    sandbox.run(&["plan-phase", "01", "--gaps"]).exits(0);
    sandbox.run(RUN).exits(0);
    assert!(sandbox.has("01-02-1.txt"));
}
