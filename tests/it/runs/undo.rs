//! Taking landed plans back.

use serde_json::json;

use super::{RUN, assert_no_litter, project, simple, states, status, summary};
use crate::support::{PlanFile, Sandbox};

const ROADMAP: &str = "# Roadmap\n\n- [ ] **Phase 1: Work**\n- [ ] **Phase 2: More**\n\n### Phase 1: Work\n\
    **Plans**: 2 plans\n\n- [ ] 01-01-PLAN.md\n- [ ] 01-02-PLAN.md\n\n### Phase 2: More\n**Depends on**: Phase 1\n\n\
    - [ ] 02-01-PLAN.md\n";
const STATE: &str = "# State\n\n## Current Position\n\nPhase: 1 of 2 (Work)\nPlan: 0 of 2\nStatus: Ready to execute\n";
const REQUIREMENTS: &str = "- [ ] **A-01**: One\n- [ ] **A-02**: Two\n\n| Requirement | Phase | Status |\n|---|---|---|\n\
    | A-01 | Phase 1 | Pending |\n| A-02 | Phase 1 | Pending |\n";

fn tracked() -> Sandbox {
    let plans = [simple("01-01").with("requirements: [A-01]"), simple("01-02").task().with("requirements: [A-02]")];
    let sandbox = project(plans.into_iter().chain([simple("02-01")])).file(".planning/ROADMAP.md", ROADMAP);
    sandbox.file(".planning/STATE.md", STATE).file(".planning/REQUIREMENTS.md", REQUIREMENTS).commit()
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, target: &str, code: &str, naming: &str) {
    let state = || [sandbox.git(&["rev-parse", "HEAD"]), sandbox.git(&["status", "--porcelain"])];
    let before = state();
    assert_eq!(sandbox.run(&["undo", target, "--json"]).exits(2).says(naming).json()["code"], code);
    assert_eq!(state(), before);
    assert_no_litter(sandbox);
}

#[test]
fn a_plan_is_taken_back_with_its_marks_and_runs_again() {
    let sandbox = tracked();
    sandbox.run(RUN).exits(0);
    let before = sandbox.git(&["rev-parse", "HEAD"]);
    assert_eq!(sandbox.run(&["undo", "1-2", "--json"]).exits(0).json()["plans"], json!(["01-02"]));

    assert_eq!(sandbox.git(&["log", "-1", "--format=%P %s"]), format!("{before} revert(01-02): undo plan 01-02"));
    assert!(sandbox.has("01-01-1.txt") && sandbox.has(summary("01-01")));
    for gone in ["01-02-1.txt", "01-02-2.txt", &summary("01-02"), ".planning/phases/01-work/01-VERIFICATION.md"] {
        assert!(!sandbox.has(gone), "{gone}");
    }
    let books = ["ROADMAP", "STATE", "REQUIREMENTS"].map(|name| sandbox.read(format!(".planning/{name}.md"))).concat();
    let lines =
        ["[ ] **Phase 1: Work**\n", "1/2 plans", "[x] 01-01", "[ ] 01-02", "Plan: 1 of 2", "[x] **A-01", "[ ] **A-02"];
    for line in lines.into_iter().chain(["| A-01 | Phase 1 | Complete |", "| A-02 | Phase 1 | Pending |"]) {
        assert!(books.contains(line), "no `{line}` in:\n{books}");
    }
    assert_refused(&sandbox, "01-02", "nothing_to_undo", "01-02");
    let run = status(&sandbox);
    assert_eq!((states(&run), &run["phases"][0]["state"]), ("done pending".into(), &json!("open")));

    // A second round must not trip over the first one's commits.
    for _ in 0..2 {
        sandbox.run(RUN).exits(0);
        assert!(sandbox.has("01-02-2.txt") && sandbox.read(".planning/ROADMAP.md").contains("[x] **Phase 1"));
        sandbox.run(&["undo", "01-02"]).exits(0).says("Undid `01-02`");
    }
    assert_eq!(sandbox.calls().iter().filter(|call| *call == "01-01-1").count(), 1);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn dependants_go_only_when_asked_for() {
    let sandbox = tracked().plan(simple("01-03").after("01-02")).commit();
    sandbox.run(&["execute-phase", "1", "--through", "2"]).exits(0);
    assert_refused(&sandbox, "01-02", "has_dependants", "`01-03`, `02-01`");
    assert_refused(&sandbox, "1", "has_dependants", "`02-01`");

    let undone = sandbox.run(&["undo", "1", "--with-dependants", "--json"]).exits(0).json();
    assert_eq!(undone["plans"], json!(["01-01", "01-02", "01-03", "02-01"]));
    assert_eq!(sandbox.git(&["ls-files", "*.txt", "*SUMMARY.md", "*VERIFICATION.md"]), "");
    assert!(!sandbox.read(".planning/ROADMAP.md").contains("[x]"));
    assert!(sandbox.read(".planning/STATE.md").contains("Phase: 1 of 2"));
}

#[test]
fn later_work_and_uncommitted_edits_are_named_and_left_alone() {
    let sandbox = project([simple("01-01"), simple("01-02")]);
    sandbox.run(RUN).exits(0);
    let sandbox = sandbox.file("01-01-1.txt", "mine\n").commit().file("01-02-1.txt", "unsaved\n").file("notes", "mine");
    assert_refused(&sandbox, "01-01", "undo_conflict", "`01-01-1.txt`");
    assert_refused(&sandbox, "01-02", "undo_conflict", "`01-02-1.txt`");

    sandbox.git(&["checkout", "01-02-1.txt"]);
    sandbox.run(&["undo", "01-02"]).exits(0);
    assert!(!sandbox.has("01-02-1.txt") && sandbox.has("notes"));
}

#[test]
fn without_a_record_only_this_milestones_commits_are_found() {
    let commit = |sandbox: Sandbox, subject: &str| {
        sandbox.git(&["add", "-A"]);
        sandbox.git(&["commit", "-q", "-m", subject]);
        sandbox
    };
    let sandbox = commit(Sandbox::new().file("old.txt", "v1"), "feat(01-01): an earlier milestone's");
    let sandbox = commit(sandbox.plan(simple("01-01")).plan(simple("01-02")), "docs(01-01): write the plans");
    let sandbox = commit(sandbox.file("new.txt", "a\n"), "test(01-01): begin");
    let sandbox = commit(sandbox.file("new.txt", "b\n"), "feat(01-01): finish");
    let sandbox =
        commit(sandbox.file(&summary("01-01"), "Done.").file(&summary("01-02"), "Done."), "docs(01-01): complete");

    assert_refused(&sandbox, "01-02", "no_commits", "01-02");
    sandbox.run(&["undo", &simple("01-01").path()]).exits(0);
    assert!(!sandbox.has("new.txt") && !sandbox.has(summary("01-01")));
    assert!(sandbox.has("old.txt") && sandbox.has(simple("01-01").path()) && sandbox.has(summary("01-02")));
}

#[test]
fn squashed_work_and_planning_files_outside_git_are_undone_too() {
    let plan = PlanFile::new("01-01").task().task();
    let sandbox =
        Sandbox::new().file(".gitignore", ".planning/\n").plan(plan).file(".planning/ROADMAP.md", ROADMAP).commit();
    let start = sandbox.git(&["rev-parse", "HEAD"]);
    sandbox.run(RUN).exits(0);
    sandbox.git(&["reset", "--soft", &start]);
    let sandbox = sandbox.commit();

    sandbox.run(&["undo", "1"]).exits(0).says("are kept in");
    assert_eq!(sandbox.git(&["diff", &start]), "");
    assert!(!sandbox.has(summary("01-01")) && !sandbox.read(".planning/ROADMAP.md").contains("[x]"));
    sandbox.run(RUN).exits(0);
    assert!(sandbox.has("01-01-2.txt"));
}

#[test]
fn the_looks_of_other_plans_outlast_an_undo() {
    const UAT: &str = ".planning/phases/01-work/01-UAT.md";
    let with_look = |id: &str| {
        let look = format!("true</automated><human-check>Page {id} is tidy</human-check><automated>true");
        PlanFile::new(id).task_on(&format!("{id}-1.txt"), &look)
    };
    let sandbox = project([with_look("01-01"), with_look("01-02")]).file(".planning/ROADMAP.md", ROADMAP).commit();
    sandbox.run(&["execute-phase", "1", "-j1", "--checkpoints", "defer"]).exits(0);
    sandbox.run(&["uat", "1", "--reject", "1", "--remark", "the logo is off"]).exits(0);
    sandbox.run(&["undo", "01-02"]).exits(0);
    let uat = sandbox.read(UAT);
    assert!(uat.contains("the logo is off") && uat.contains("total: 1") && !uat.contains("Page 01-02"), "{uat}");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");

    sandbox.run(RUN).exits(1).says("the logo is off");
    sandbox.run(&["undo", "1"]).exits(0);
    assert!(!sandbox.has(UAT));
}

#[test]
fn an_approval_that_a_gap_plan_earned_goes_with_that_plan() {
    let look = "true</automated><human-check>The page is tidy</human-check><automated>true";
    let sandbox = project([PlanFile::new("01-01").task_on("01-01-1.txt", look)]);
    let defer = ["execute-phase", "1", "--checkpoints", "defer"];
    sandbox.run(&defer).exits(0);
    sandbox.run(&["uat", "1", "--reject", "1", "--remark", "the logo is off"]).exits(0);
    let sandbox = sandbox.plan(simple("01-02").with("gap_closure: true")).commit();
    sandbox.run(&defer).exits(0);
    sandbox.run(&["uat", "1", "--approve", "1"]).exits(0);
    sandbox.run(&["undo", "01-02"]).exits(0);
    let uat = sandbox.read(".planning/phases/01-work/01-UAT.md");
    assert!(uat.contains("pending: 1") && uat.contains("passed: 0"), "{uat}");
}

#[test]
fn what_a_plan_that_stays_has_broken_is_still_a_gap() {
    let breaking = || project([simple("01-01"), simple("01-02")]).settings("test_command = 'test ! -f 01-01-1.txt'");
    // Before the phase is closed only the record knows, and in a fresh clone only the report.
    let unclosed = breaking().plan(PlanFile::new("01-03").task_on("01-03-1.txt", "false")).commit();
    unclosed.run(RUN).exits(1);
    let unclosed = unclosed.plan(simple("01-03")).commit();
    let cloned = breaking().commit();
    cloned.run(RUN).exits(1);
    std::fs::remove_dir_all(cloned.root.join(".git/planwave")).unwrap();
    for sandbox in [unclosed, cloned] {
        sandbox.run(&["undo", "01-02"]).exits(0);
        assert_eq!(sandbox.run(RUN).exits(1).json()["phases"][0]["state"], "gaps-found");
    }
}

#[test]
fn an_undo_that_was_reverted_can_be_made_again() {
    let sandbox = tracked();
    sandbox.run(RUN).exits(0);
    sandbox.run(&["undo", "1"]).exits(0);
    sandbox.git(&["revert", "--no-edit", "HEAD"]);
    sandbox.run(&["undo", "1"]).exits(0);
    assert!(!sandbox.has("01-01-1.txt") && !sandbox.has("01-02-2.txt"));
}

#[test]
fn an_undo_that_finds_only_the_summary_says_so() {
    let sandbox = project([simple("01-01")]).agent("work; git add -A; git commit -qm 'Add the thing'");
    sandbox.run(RUN).exits(0);
    std::fs::remove_dir_all(sandbox.root.join(".git/planwave")).unwrap();
    sandbox.run(&["undo", "1"]).exits(0).says("no commit with work outside `.planning` was found");
}
