//! An update changes the lines of its own phase, and takes back no progress and no note.

use super::{PHASE, REQUIREMENTS, ROADMAP, STATE, any_plan, boxes, execute};
use crate::support::{PlanFile, Sandbox};

fn counts(phases: [usize; 2], plans: [usize; 2], percent: usize) -> String {
    format!(
        "progress:\n  completed_phases: {}\n  total_phases: {}\n  completed_plans: {}\n  total_plans: {}\n  percent: {percent}\n",
        phases[0], phases[1], plans[0], plans[1]
    )
}

#[test]
fn other_phases_milestones_and_tables_keep_their_lines() {
    let table = "| Phase | Plans Complete | Status |\n|---|---|---|\n";
    let own = format!(
        "## v2.0 Now\n\n- [ ] **Phase 1: Work**\n\n{table}| 1. Work | 0/1 | Ask legal |\n\n### Phase 1: Work\n- [ ] 01-PLAN.md\n"
    );
    let others = format!(
        "### Phase 2: More\n- [ ] 01-PLAN.md\n\n## Risks\n\n| Phase | Risk | Status |\n|-|-|-|\n| 1 | Rain | Pending |\n\n\
         ## v1.0 Then\n\n- [ ] Phase 1: Old\n\n{table}| 1. Old | 3/4 | In Progress |\n"
    );
    let sandbox = Sandbox::new().file(ROADMAP, own + &others).file(STATE, "---\nmilestone: v2.0\n---\n");
    let sandbox = sandbox.file(&format!("{PHASE}/01-PLAN.md"), any_plan("")).commit();
    execute(&sandbox, "1").exits(0);
    let roadmap = sandbox.read(ROADMAP);
    assert!(roadmap.ends_with(&others) && roadmap.contains("| 1/1 | Complete — Ask legal |"), "{roadmap}");
    assert_eq!(boxes(&sandbox, ROADMAP), "xx--");
}

#[test]
fn the_counts_cover_the_whole_milestone_and_never_go_back() {
    for (roadmap, before, after) in [
        (
            "- [ ] Phase 3: A\n### Phase 999.1: Idea\n- [ ] Phase 4: B (cancelled)\n",
            counts([0, 1], [0, 1], 0),
            counts([1, 1], [1, 1], 100),
        ),
        ("| Phase | Name |\n|-|-|\n| 3 | A |\n| 4 | B |\n", counts([0, 2], [0, 1], 0), counts([1, 2], [1, 1], 50)),
        (
            "- [x] Phase 2: Gone\n- [ ] Phase 3: A\n- [ ] Phase 4: B\n",
            counts([1, 3], [4, 5], 33),
            counts([2, 3], [5, 5], 67),
        ),
        ("", counts([3, 5], [12, 20], 60), counts([3, 5], [12, 20], 60)),
    ] {
        let sandbox = Sandbox::new().file(ROADMAP, roadmap).file(STATE, format!("---\n{before}---\n"));
        let sandbox = sandbox.plan(PlanFile::new("03-01").task()).commit();
        execute(&sandbox, "3").exits(0);
        assert_eq!(sandbox.read(STATE), format!("---\n{after}---\n"), "{roadmap}");
    }
}

#[test]
fn notes_in_the_position_survive() {
    let activity = "Last activity: 2026-02-03 — agreed that\n  amounts are in cents\n";
    let state =
        format!("## Current Position\n\nPhase: 1\nPlan: 0 of 1 (ask Ann first)\nStatus: On hold: audit\n{activity}");
    let sandbox = Sandbox::new().file(STATE, state).plan(PlanFile::new("01-01").task()).commit();
    execute(&sandbox, "1").exits(0);
    let kept = format!("Plan: 1 of 1 (ask Ann first)\nStatus: Phase complete — On hold: audit\n{activity}");
    assert!(sandbox.read(STATE).ends_with(&kept), "{}", sandbox.read(STATE));
}

#[test]
fn going_back_to_an_earlier_phase_leaves_the_position_and_a_superseded_plan_alone() {
    let state = "## Current Position\n\nPhase: 2 of 2 (More)\nPlan: 1 of 3\nStatus: In progress\n";
    let sandbox = Sandbox::new()
        .file(STATE, state)
        .file(ROADMAP, "- [ ] Phase 1: Work\n  - [ ] 01-01\n  - [ ] 01-02\n- [ ] Phase 2: More\n")
        .plan(PlanFile::new("01-01").with("status: superseded").task())
        .file(&format!("{PHASE}/01-01-SUMMARY.md"), "# Tried\n")
        .plan(PlanFile::new("01-02").task())
        .commit();
    execute(&sandbox, "1").exits(0);
    assert_eq!([sandbox.read(STATE), boxes(&sandbox, ROADMAP)], [state, "x-x-"]);
}

#[test]
fn a_shared_requirement_waits_for_its_last_phase() {
    let requirements = "- [ ] **A-1**: own\n- [ ] **A-2**: by table\n- [ ] **A-3**: by roadmap\n- [ ] **A-4**: by plan\n\n\
                        | Requirement | Phase | Status |\n|-|-|-|\n| A-2 | Phase 1, Phase 2 | Pending |\n";
    let all = "requirements: [A-1, A-2, A-3, A-4]";
    let sandbox = Sandbox::new()
        .file(REQUIREMENTS, requirements)
        .file(ROADMAP, "- [ ] Phase 1: Work\n- [ ] Phase 2: More\n\n### Phase 2: More\n**Requirements**: A-3\n")
        .plan(PlanFile::new("01-01").with(all).task())
        .plan(PlanFile::new("02-01").with("requirements: [A-4]").task())
        .commit();
    execute(&sandbox, "1").exits(0);
    assert_eq!(boxes(&sandbox, REQUIREMENTS), "x---");
    execute(&sandbox, "2").exits(0);
    assert_eq!(boxes(&sandbox, REQUIREMENTS), "xxxx");
}
