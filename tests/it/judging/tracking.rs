//! Summaries and tracking files after a run, as people and GSD's own tools read them.

use serde_json::{Value, json};

use super::{SUMMARY, execute, frontmatter, toolchain};
use crate::support::{PlanFile, Ran, Sandbox};

const STATE: &str = "\
---
gsd_state_version: 1.0
status: planning
progress:
  total_phases: 1
  completed_phases: 0
  total_plans: 0
  completed_plans: 0
---
# Project State

## Current Position

Phase: 1 of 1 (Work)
Plan: 0 of 3 in current phase
Status: Ready to execute
Progress: [░░░░░░░░░░] 0%

## Notes

Status: ask Zoë first
";

const ROADMAP: &str = "\
# Roadmap

- [ ] **Phase 1: Work** - all of it

### Phase 1: Work
**Goal**: It works.
**Plans**: 3 plans

- [ ] 01-01-PLAN.md - one
- [ ] 01-02-PLAN.md - two
- [ ] 01-03-PLAN.md - three
- [ ] Ask Zoë

| Phase | Plans Complete | Status | Completed |
|-------|----------------|--------|-----------|
| 1. Work | 0/3 | Not started | - |
";

const REQUIREMENTS: &str = "\
- [ ] **WORK-01**: It works
- [ ] **WORK-02**: It flies

| Requirement | Phase | Status |
|---|---|---|
| WORK-01 | Phase 1 | Pending |
";

const FILES: [(&str, &str); 3] =
    [(".planning/STATE.md", STATE), (".planning/ROADMAP.md", ROADMAP), (".planning/REQUIREMENTS.md", REQUIREMENTS)];

fn three_plans(sandbox: Sandbox, line_end: &str) -> Sandbox {
    let sandbox = FILES.iter().fold(sandbox, |sandbox, (path, text)| sandbox.file(path, text.replace('\n', line_end)));
    let plans = ["01-01", "01-02", "01-03"].map(|id| PlanFile::new(id).with("requirements: [WORK-01]").task());
    plans.into_iter().fold(sandbox, Sandbox::plan).commit()
}

#[test]
fn plans_that_finish_together_keep_the_counts_and_the_users_notes() {
    let together = "work; touch \"$OUT/$PLANWAVE_PLAN\"; await 01-01; await 01-02; await 01-03";
    for ignored in ["", ".planning/\n"] {
        let sandbox = three_plans(Sandbox::new().file(".gitignore", ignored).agent(together), "\r\n");
        sandbox.run(&["execute-phase", "1", "--jobs", "3"]).exits(0);

        let [state, roadmap, requirements] = FILES.map(|(path, _)| sandbox.read(path));
        let expected = STATE
            .replace("status: planning", "status: completed")
            .replace("completed_phases: 0", "completed_phases: 1")
            .replace("_plans: 0", "_plans: 3")
            .replace("0 of 3", "3 of 3")
            .replace("Ready to execute", "Phase complete")
            .replace("[░░░░░░░░░░] 0%", "[██████████] 100%");
        assert_eq!(state, expected.replace('\n', "\r\n"));
        assert_eq!((roadmap.matches("[x]").count(), roadmap.matches("\r\n").count()), (4, ROADMAP.lines().count()));
        assert!(roadmap.contains("- [ ] Ask Zoë") && roadmap.contains("| 1. Work | 3/3 | Complete | 20"), "{roadmap}");
        let expected = REQUIREMENTS.replacen("[ ]", "[x]", 1).replace("Pending", "Complete");
        assert_eq!(requirements, expected.replace('\n', "\r\n"));

        let head = sandbox.git(&["rev-parse", "HEAD"]);
        execute(&sandbox).exits(0);
        assert_eq!(FILES.map(|(path, _)| sandbox.read(path)), [state, roadmap, requirements]);
        assert_eq!([sandbox.git(&["rev-parse", "HEAD"]), sandbox.git(&["status", "--porcelain"])], [&head, ""]);
    }
}

#[test]
fn a_phase_with_a_failed_plan_stays_in_progress() {
    let sandbox = Sandbox::new().settings("max_attempts = 1\n").agent("[ $PLANWAVE_PLAN = 01-02 ] || work");
    let sandbox = three_plans(sandbox, "\n");
    execute(&sandbox).exits(1);
    let [state, roadmap, requirements] = FILES.map(|(path, _)| sandbox.read(path));
    assert!(state.contains("Plan: 2 of 3 in current phase\nStatus: In progress\n"), "{state}");
    for line in ["- [ ] **Phase 1", "- [x] 01-01", "- [ ] 01-02", "- [x] 01-03", "| 1. Work | 2/3 | In Progress | - |"]
    {
        assert!(roadmap.contains(line), "no `{line}` in {roadmap}");
    }
    assert_eq!(requirements, REQUIREMENTS);
}

#[test]
fn a_summary_says_who_did_what() {
    let sandbox = three_plans(Sandbox::new().agent("work; [ $ID != 01-01-1 ] || echo more >> README.md"), "\n");
    let commit = execute(&sandbox).exits(0).json()["plans"][0]["tasks"][0]["commit"].as_str().unwrap()[..12].to_owned();
    let fields = frontmatter(&sandbox, SUMMARY);
    for (key, value) in [
        ("phase", json!("01-work")),
        ("plan", json!("01")),
        ("status", json!("complete")),
        ("commits", json!([commit])),
        ("key-files", json!({"created": ["01-01-1.txt"], "modified": ["README.md"], "deleted": []})),
        ("specialist_usage", json!({"gsd-executor": [1]})),
        ("requirements-completed", json!(["WORK-01"])),
    ] {
        assert_eq!(fields[key], value, "{key}");
    }
    assert!(sandbox.read(SUMMARY).contains("\n## Self-Check: PASSED\n"));
}

#[test]
fn gsds_own_tools_see_a_complete_phase() {
    let Some(tools) = toolchain::installed("gsd/get-shit-done/bin/gsd-tools.cjs") else { return };
    let sandbox = three_plans(Sandbox::new(), "\n");
    toolchain::link(&sandbox, "node", which::which("node").unwrap());
    let gsd = |args: &[&str]| -> Value {
        Ran::from(sandbox.program("node").arg(&tools).args(args).output().unwrap()).exits(0).json()
    };
    assert_eq!(gsd(&["phase-plan-index", "1"])["incomplete"], json!(["01-01", "01-02", "01-03"]));
    execute(&sandbox).exits(0);

    assert_eq!(gsd(&["phase-plan-index", "1"])["incomplete"], json!([]));
    assert_eq!(gsd(&["verify", "phase-completeness", "1"])["complete"], true);
    assert_eq!(gsd(&["progress", "json"])["phases"][0]["status"], "Complete");
    assert_eq!(gsd(&["roadmap", "analyze"])["phases"][0]["roadmap_complete"], true);
    let checks = gsd(&["verify-summary", SUMMARY]);
    assert_eq!((&checks["errors"], &checks["checks"]["self_check"]), (&json!([]), &json!("passed")));
    let extract = gsd(&["summary-extract", SUMMARY]);
    assert_eq!(extract["key_files"]["created"], json!(["01-01-1.txt"]));
    assert_eq!(extract["requirements_completed"], json!(["WORK-01"]));
    assert_eq!(extract["one_liner"], "Do the work of 01-01.");
}
