//! What GSD or a person wrote in a verification stands until there is new evidence.

use super::{PHASE, REPORT, REQUIREMENTS, ROADMAP, any_plan, boxes, execute, frontmatter};
use crate::support::{PlanFile, Sandbox};

/// A phase that GSD executed and verified.
fn verified(report: &str) -> Sandbox {
    Sandbox::new()
        .file(ROADMAP, "- [ ] **Phase 1: Work**\n")
        .plan(PlanFile::new("01-01").with("requirements: [A-1]").task())
        .file(&format!("{PHASE}/01-01-SUMMARY.md"), "# Done\n")
        .file(REPORT, format!("---\nreviewer: Kim\n{report}---\n\n# Report\n\nTried on staging.\n"))
}

#[test]
fn a_judged_gap_stands_until_work_on_it_is_confirmed() {
    let sandbox =
        verified("status: gaps_found\ngaps:\n  - truth: Refunds arrive\n    reason: A stub\n    missing: [The call]\n")
            .commit();
    for _ in 0..2 {
        execute(&sandbox, "1").exits(1).says("Refunds arrive");
        let fields = frontmatter(&sandbox, REPORT);
        assert_eq!([&fields["gaps"][0]["missing"][0], &fields["reviewer"]], ["The call", "Kim"]);
        assert_eq!(sandbox.read(REPORT).matches("Tried on staging.").count(), 1);
    }

    let sandbox = sandbox.plan(PlanFile::new("01-02").with("gap_closure: true").task()).commit();
    execute(&sandbox, "1").exits(0);
    assert_eq!(frontmatter(&sandbox, REPORT)["human_verification"][0]["test"], "Refunds arrive");
    assert_eq!(boxes(&sandbox, ROADMAP), "-");
}

#[test]
fn what_waits_for_a_person_outlasts_another_plan() {
    for items in ["human_verification:\n  - test: Scan a ticket\n", ""] {
        let sandbox = verified(&format!("status: human_needed\n{items}")).plan(PlanFile::new("01-02").task()).commit();
        execute(&sandbox, "1").exits(0);
        assert_eq!(frontmatter(&sandbox, REPORT)["status"], "human_needed");
        assert_eq!(boxes(&sandbox, ROADMAP), "-");
    }
}

#[test]
fn a_passed_phase_is_ticked_once_and_its_report_left_alone() {
    let sandbox = verified("status: passed\n").file(REQUIREMENTS, "- [ ] **A-1**: It works\n").commit();
    let report = sandbox.read(REPORT);
    execute(&sandbox, "1").exits(0);
    assert_eq!([boxes(&sandbox, ROADMAP), boxes(&sandbox, REQUIREMENTS), sandbox.read(REPORT)], ["x", "x", &report]);
    let head = sandbox.git(&["rev-parse", "HEAD"]);
    execute(&sandbox, "1").exits(0);
    assert_eq!([sandbox.git(&["rev-parse", "HEAD"]), sandbox.git(&["status", "--porcelain"])], [&head, ""]);
}

#[test]
fn an_override_accepts_its_own_gap_and_is_kept() {
    let plan = PlanFile::new("01-01").with("must_haves:\n  artifacts: [{path: manual.pdf}, {path: guide.pdf}]");
    let sandbox = Sandbox::new().plan(plan.task()).commit();
    execute(&sandbox, "1").exits(1);
    let entry = "overrides:\n  - must_have: manual.pdf\n    reason: A web page serves # agreed\n";
    sandbox.write(
        REPORT,
        sandbox.read(REPORT).replacen("\n---\n", &format!("\n{entry}---\n"), 1) + "\n## Mine\n\nAsk Ann.\n",
    );
    execute(&sandbox, "1").exits(1);
    let (text, fields) = (sandbox.read(REPORT), frontmatter(&sandbox, REPORT));
    assert!(text.contains(entry) && text.ends_with("## Mine\n\nAsk Ann.\n"), "{text}");
    assert_eq!(fields["gaps"].as_array().unwrap().len(), 1);
    assert_eq!(fields["gaps"][0]["artifacts"][0]["path"], "guide.pdf");
}

#[test]
fn a_requirement_without_a_plan_or_an_entry_is_named() {
    let sandbox = Sandbox::new()
        .file(ROADMAP, "### Phase 1: Work\n**Requirements**: A-1, A-2\n")
        .file(REQUIREMENTS, "- [ ] **A-1**: One\n- [ ] **A-2**: Two\n")
        .plan(PlanFile::new("01-01").with("requirements: [A-1, B-9]").task())
        .commit();
    execute(&sandbox, "1")
        .exits(0)
        .says("`A-2` belongs to this phase, but no plan")
        .says("`B-9` is not in REQUIREMENTS.md");
    assert_eq!(boxes(&sandbox, REQUIREMENTS), "x-");
}

#[test]
fn nothing_is_written_into_an_archive() {
    let old = ".planning/milestones/v1.0-phases/01-old";
    let sandbox = Sandbox::new().file(&format!("{old}/01-01-PLAN.md"), any_plan(""));
    let sandbox = sandbox.file(&format!("{old}/01-01-SUMMARY.md"), "# Done\n").commit();
    execute(&sandbox, "1").exits(0);
    assert!(!sandbox.has(format!("{old}/01-VERIFICATION.md")));
}
