//! Phases, plans and summaries are found wherever GSD puts them, or refused by name.

use super::{PHASE, ROADMAP, STATE, any_plan, boxes, execute};
use crate::support::{PlanFile, Sandbox};

#[test]
fn a_project_code_or_a_milestone_may_lead_the_number() {
    for (config, folders, plans, numbers) in [
        (r#"{"project_code": "shop"}"#, ["shop-01-a", "shop-02-b"], ["01-01", "02-01"], ["1", "2", "3"]),
        (
            r#"{"phase_id_convention": "milestone-prefixed"}"#,
            ["02-01-a", "02-02-b"],
            ["02-01-01", "02-02-01"],
            ["2-01", "2-02", "2-03"],
        ),
    ] {
        let sandbox = Sandbox::new()
            .file(".planning/config.json", config)
            .file(ROADMAP, numbers.map(|number| format!("- [ ] **Phase {number}: Work**\n")).concat())
            .file(&format!(".planning/phases/{}/{}-PLAN.md", folders[0], plans[0]), any_plan(""))
            .file(
                &format!(".planning/phases/{}/{}-PLAN.md", folders[1], plans[1]),
                any_plan(&format!("depends_on: [{}]", plans[0])),
            )
            .commit();
        sandbox.run(&["execute-phase", numbers[0], "--through", numbers[1]]).exits(0);
        assert_eq!(sandbox.calls(), plans.map(|plan| format!("{plan}-1")));
        assert_eq!(boxes(&sandbox, ROADMAP), "xx-");
    }
}

#[test]
fn plans_run_under_each_of_gsds_names_and_only_once() {
    let sandbox = Sandbox::new()
        .file(ROADMAP, "### Phase 1: Work\n- [ ] 01-01: a\n- [ ] PLAN-02-export.md\n- [ ] 01-03: c\n- [ ] 01-04: d\n")
        .file(&format!("{PHASE}/01-01-schema-PLAN.md"), any_plan(""))
        .file(&format!("{PHASE}/01-01-SUMMARY.md"), "# Done\n")
        .file(&format!("{PHASE}/plans/PLAN-02-export.md"), any_plan("depends_on: [01-01]"))
        .file(&format!("{PHASE}/01-PLAN-03-import.md"), any_plan("depends_on: [01-02]"))
        .file(&format!("{PHASE}/01-04-PLAN.md"), any_plan(""))
        .file(&format!("{PHASE}/01-04-search-SUMMARY.md"), "# Done\n")
        .file(&format!("{PHASE}/01-PLAN-REVIEW.md"), "Sound.\n")
        .commit();
    execute(&sandbox, "1").exits(0);
    execute(&sandbox, "1").exits(0);
    assert_eq!(sandbox.calls(), ["01-02-1", "01-03-1"]);
    assert!(sandbox.has(format!("{PHASE}/plans/SUMMARY-02-export.md")));
    assert_eq!(boxes(&sandbox, ROADMAP), "xxxx");
}

#[test]
fn tasks_in_a_file_that_is_almost_a_plan_stop_the_phase_unless_it_is_a_copy() {
    let sandbox = Sandbox::new().plan(PlanFile::new("01-01").task());
    let sandbox = sandbox.file(&format!("{PHASE}/01-01-PLAN (copy).md"), any_plan("")).commit();
    sandbox.run(&["validate"]).exits(0);
    sandbox.write(&format!("{PHASE}/01-02-PLAN-v2.md"), any_plan(""));
    sandbox.run(&["validate"]).says("rename it to `01-02-PLAN.md`");
    execute(&sandbox, "1").exits(1).says("01-02-PLAN-v2.md");
    assert!(sandbox.calls().is_empty());
}

#[test]
fn a_plan_in_a_folder_that_is_not_read_is_named() {
    for (folder, exit) in [("wave-2", 1), ("later", 0)] {
        let sandbox = Sandbox::new().plan(PlanFile::new("01-01").task());
        let sandbox = sandbox.file(&format!("{PHASE}/{folder}/01-02-PLAN.md"), any_plan("")).commit();
        execute(&sandbox, "1").exits(exit).says(&format!("{folder}/01-02-PLAN.md"));
    }
}

#[test]
fn a_summary_that_admits_to_unfinished_work_holds_its_dependants() {
    for summary in ["---\nstatus: Blocked\n---\n", "---\nstatus: partially complete\n---\n", "## Self-Check: FAILED\n"]
    {
        let sandbox =
            Sandbox::new().plan(PlanFile::new("01-01").task()).file(&format!("{PHASE}/01-01-SUMMARY.md"), summary);
        let sandbox = sandbox.plan(PlanFile::new("01-02").after("01-01").task()).commit();
        execute(&sandbox, "1").exits(1);
        assert!(sandbox.calls().is_empty(), "{summary}");
    }
}

#[test]
fn a_workstream_has_its_own_phases_and_tracking_files() {
    const HOME: &str = ".planning/workstreams/billing";
    let roadmap = "- [ ] **Phase 1: Work**\n- [ ] **Phase 2: More**\n- [ ] **Phase 3: Unplanned**\n";
    let sandbox = Sandbox::new()
        .plan(PlanFile::new("01-09").task())
        .file(".planning/milestones/v1-phases/03-old/03-01-PLAN.md", any_plan(""))
        .file(ROADMAP, "- [ ] **Phase 1: Other**\n")
        .file(".planning/active-workstream", "billing\r\n")
        .file(&format!("{HOME}/ROADMAP.md"), roadmap)
        .file(&format!("{HOME}/phases/01-work/01-01-PLAN.md"), any_plan(""))
        .file(&format!("{HOME}/phases/02-more/02-01-PLAN.md"), any_plan("depends_on: [01-01]"))
        .commit();
    execute(&sandbox, "2").exits(1);
    execute(&sandbox, "1").exits(0);
    assert_eq!(sandbox.calls(), ["01-01-1"]);
    assert_eq!([boxes(&sandbox, &format!("{HOME}/ROADMAP.md")), boxes(&sandbox, ROADMAP)], ["x--", "-"]);

    execute(&sandbox, "3").exits(2).says("has not been planned");
    sandbox.write(".planning/active-workstream", "");
    execute(&sandbox, "3").exits(2).says("has not been planned");
}

#[test]
fn the_current_milestone_may_keep_its_phases_among_the_archives() {
    let sandbox = Sandbox::new()
        .file(STATE, "---\nmilestone: v2.0\n---\n")
        .file(ROADMAP, "## v2.0 Teams\n\n- [ ] **Phase 1: Work**\n")
        .file(".planning/milestones/v1.0-phases/01-old/01-07-PLAN.md", any_plan(""))
        .file(".planning/milestones/v2.0-phases/01-work/01-01-PLAN.md", any_plan(""))
        .commit();
    execute(&sandbox, "1").exits(0);
    assert_eq!((sandbox.calls(), boxes(&sandbox, ROADMAP)), (vec!["01-01-1".into()], "x".into()));
}
