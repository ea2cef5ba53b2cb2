//! What is still open when a phase's plans have landed is named, and not ticked.

use super::{PHASE, REPORT, REQUIREMENTS, ROADMAP, boxes, execute};
use crate::support::{PlanFile, Sandbox};

const SETUP: &str = "user_setup:\n  - service: pay\n    env_vars:\n      - name: PAY_KEY";

fn with_listed_plans(lines: &str) -> Sandbox {
    let roadmap = format!("- [ ] **Phase 1: Work**\n\n### Phase 1: Work\n- [ ] 01-01-PLAN.md — first\n{lines}");
    Sandbox::new().plan(PlanFile::new("01-01").task()).file(ROADMAP, roadmap).commit()
}

#[test]
fn a_listed_plan_without_a_file_keeps_the_phase_open_until_a_person_lets_it_go() {
    let sandbox = with_listed_plans("- [ ] 01-02-PLAN.md — export\n");
    execute(&sandbox, "1").exits(0).says("did not run: `01-02-PLAN.md`");
    assert_eq!(boxes(&sandbox, ROADMAP), "-x-");
    sandbox.run(&["uat", "1", "--approve", "1"]).exits(0);
    assert_eq!(boxes(&sandbox, ROADMAP), "xx-");
}

#[test]
fn a_forecast_of_plans_holds_nothing() {
    let sandbox = with_listed_plans(
        "- [ ] 01-02: export\n- [ ] 01-03: TBD\n- [ ] 01-04: [Brief description]\n- [ ] ~~01-05-PLAN.md~~\n\
         - [ ] 01-06-PLAN.md — import (dropped)\n- [ ] 2030-01-02 is the launch\n- [ ] 1-1: first\n",
    );
    execute(&sandbox, "1").exits(0);
    assert!(boxes(&sandbox, ROADMAP).starts_with("xx"));
    let report = sandbox.read(REPORT);
    assert!(report.contains("did not run: `01-02`\n"), "{report}");
}

#[test]
fn only_the_very_requirement_is_ticked_and_none_that_is_held_back() {
    let requirements = "- [ ] **A-01**: a\n- [ ] **A-01-B**: b\n- [ ] **A-02**: c\n\n| Requirement | Phase | Status |\n|-|-|-|\n\
                        | A-01 | Phase 1 | Pending |\n| A-01-B | Phase 2 | Pending |\n| A-02 | Phase 1 | Blocked |\n\
                        | A-01..03 | Phase 1 | Pending |\n";
    let sandbox = Sandbox::new().plan(PlanFile::new("01-01").with("requirements: [A-01, A-02]").task());
    let sandbox = sandbox.file(REQUIREMENTS, requirements).commit();
    execute(&sandbox, "1").exits(0).says("`A-02` is not ticked");
    assert_eq!(sandbox.read(REQUIREMENTS), requirements.replacen("[ ]", "[x]", 1).replacen("Pending", "Complete", 1));
}

#[test]
fn an_empty_summary_marks_its_plan_as_done_with_a_warning() {
    let sandbox = Sandbox::new().plan(PlanFile::new("01-01").task()).plan(PlanFile::new("01-02").task());
    let sandbox = sandbox.file(&format!("{PHASE}/01-02-SUMMARY.md"), "").commit();
    execute(&sandbox, "1").exits(0).says("01-02-SUMMARY.md is empty");
    assert_eq!(sandbox.calls().len(), 1);
}

#[test]
fn the_report_points_to_what_the_user_must_set_up() {
    let sandbox = Sandbox::new().plan(PlanFile::new("01-01").with(SETUP).task()).commit();
    execute(&sandbox, "1").exits(0);
    sandbox.run(&["report"]).says("01-USER-SETUP.md");
}

#[test]
fn a_gate_that_lacks_the_users_variable_waits_for_it_and_spends_no_attempt() {
    let gate = r#"test -f a.txt || exit 1; test -f "$OUT/key" || { echo "PAY_KEY is not set"; exit 1; }"#;
    let plan = PlanFile::new("01-01").with(SETUP).task_on("a.txt", "sh gate.sh");
    let sandbox = Sandbox::new().agent("echo a > a.txt").file("gate.sh", gate).plan(plan).commit();
    execute(&sandbox, "1").exits(3).says("`PAY_KEY` is not set");
    std::fs::write(sandbox.out.join("key"), "").unwrap();
    execute(&sandbox, "1").exits(0);
    assert_eq!(sandbox.calls().len(), 1);
}

#[test]
fn a_phase_that_later_work_has_left_unverified_is_named() {
    let sandbox = Sandbox::new()
        .file(ROADMAP, "- [ ] **Phase 1: Work**\n- [ ] **Phase 2: More**\n")
        .plan(PlanFile::new("01-01").task())
        .file(&format!("{PHASE}/01-01-SUMMARY.md"), "# Done\n")
        .plan(PlanFile::new("02-01").task())
        .commit();
    execute(&sandbox, "2").exits(0);
    sandbox.run(&["run"]).says("phase `01` was built but never verified");
    sandbox.run(&["run", "1"]).exits(0);
    assert_eq!(boxes(&sandbox, ROADMAP), "xx");
}
