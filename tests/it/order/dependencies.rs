//! Every spelling of a dependency holds, and none is dropped in silence.

use serde_json::json;

use super::{column, dry_run, plan, project, summary, validate};

#[test]
fn every_spelling_of_a_neighbour_resolves_quietly() {
    let spellings = [
        "02.1-05C",
        "\"2.1-5c\"",
        "05c",
        "02.1-05C-PLAN.md",
        "02.1-05c-PLAN",
        "002.1-005C",
        "\"Plan 5c\"",
        "\"02.1-05C (for its types)\"",
        ".planning/phases/02.1-work/02.1-05C-PLAN.md",
    ];
    for spelling in spellings {
        let report =
            validate(&project([plan("02.1-05C", ""), plan("02.1-06", &format!("depends_on: [{spelling}]"))]), 0);
        assert_eq!(column(&report["plans"], "depends_on"), json!([[], ["02.1-05C"]]), "{spelling}");
        assert_eq!(column(&report["plans"], "wave"), json!([1, 2]), "{spelling}");
        assert_eq!(report["diagnostics"], json!([]), "{spelling}");
    }
}

#[test]
fn short_numbers_are_text_and_count_once() {
    let plans =
        [plan("01-01", ""), plan("01-08", ""), plan("01-10", ""), plan("01-11", "depends_on: [1, 08, 010, 01-01]")];
    assert_eq!(validate(&project(plans), 0)["plans"][3]["depends_on"], json!(["01-01", "01-08", "01-10"]));
}

#[test]
fn an_unknown_id_is_a_located_error_with_a_suggestion() {
    for unknown in ["01-09", "09", "07-01", "setup"] {
        let sandbox = project([plan("01-01", ""), plan("01-02", &format!("depends_on: [\"{unknown}\"]"))]);
        let problem = &validate(&sandbox, 1)["diagnostics"][0];
        assert_eq!((&problem["code"], &problem["line"]), (&json!("unknown-dependency"), &json!(4)), "{unknown}");
        sandbox.run(&["validate"]).says(&format!("depends on unknown plan `{unknown}`")).says("`01-01`");
        sandbox.run(&["execute-phase", "1", "--dry-run"]).exits(1).says("unknown-dependency");
    }
}

#[test]
fn an_archived_twin_does_not_hide_an_unknown_id() {
    let old = plan("01-09", "");
    let sandbox = project([plan("01-02", "depends_on: [01-09]")]);
    let sandbox = sandbox.file(".planning/milestones/v1.0-phases/01-old/01-09-PLAN.md", old.text());
    assert_eq!(column(&validate(&sandbox, 1)["diagnostics"], "code"), json!(["unknown-dependency"]));
}

#[test]
fn a_cycle_prints_the_whole_loop_once() {
    let plans = [("01-01", "01-03"), ("01-02", "01-01"), ("01-03", "01-02"), ("01-04", "01-03"), ("01-05", "01-05")];
    let report = validate(&project(plans.map(|(id, need)| plan(id, "wave: 1").after(need))), 1);
    let loops = json!([
        "dependencies form a cycle: `01-02` -> `01-01` -> `01-03` -> `01-02`",
        "dependencies form a cycle: `01-05` -> `01-05`"
    ]);
    assert_eq!(column(&report["diagnostics"], "message"), loops);
    assert_eq!(report["plans"].as_array().unwrap().len(), 5);
}

#[test]
fn a_cycle_through_two_phases_is_found() {
    let sandbox = project([plan("01-01", "").after("02-01"), plan("02-01", "").after("01-01")]);
    assert_eq!(column(&validate(&sandbox, 1)["diagnostics"], "code"), json!(["dependency-cycle"]));
}

#[test]
fn a_dependency_outranks_a_wave_and_wave_zero_is_real() {
    let plans = [
        plan("01-00", "wave: 0"),
        plan("01-01", "wave: 1"),
        plan("01-02", "wave: 1").after("01-01"),
        plan("01-03", "wave: 5").after("01-00"),
    ];
    let report = dry_run(&project(plans), &["1"]);
    assert_eq!(report["waves"], json!([["01-00"], ["01-01"], ["01-02"], ["01-03"]]));
    assert_eq!(column(&report["plans"], "wave"), json!([0, 1, 2, 5]));
    assert_eq!(column(&report["diagnostics"], "code"), json!(["wave-mismatch"]));
    assert_eq!(report["diagnostics"][0]["path"], ".planning/phases/01-work/01-02-PLAN.md");
    assert_eq!(report["diagnostics"][0]["line"], 4);
}

#[test]
fn a_wave_alone_means_after_all_earlier_waves() {
    let plans = [plan("01-01", "wave: 1"), plan("01-02", "wave: 2"), plan("01-03", "wave: 3\ndepends_on: []")];
    let report = validate(&project(plans), 0);
    assert_eq!(column(&report["plans"], "depends_on"), json!([[], ["01-01"], ["01-01", "01-02"]]));
}

#[test]
fn another_phase_must_be_finished_or_part_of_the_run() {
    for spelling in ["01-01", "Phase 1", "01-work", "phase-01", "01"] {
        let sandbox = project([plan("01-01", ""), plan("02-01", "").after(spelling), plan("02-02", "")]);
        let alone = dry_run(&sandbox, &["2"]);
        assert_eq!(column(&alone["plans"], "blocked_by"), json!(["01-01", null]), "{spelling}");
        assert_eq!(alone["diagnostics"], json!([]), "{spelling}");
        assert_eq!(dry_run(&sandbox, &["1", "--through", "2"])["waves"], json!([["01-01"], ["02-01", "02-02"]]));
        assert_eq!(dry_run(&summary(sandbox, "01-01", "complete"), &["2"])["waves"], json!([["02-01", "02-02"]]));
    }
}

#[test]
fn a_vanished_phase_and_prose_are_only_warnings() {
    let sandbox = project([plan("05-01", "depends_on: [Phase 4, a running database, none]")]);
    let report = validate(&sandbox, 0);
    assert_eq!(column(&report["diagnostics"], "code"), json!(["unknown-phase", "dependency-not-a-plan"]));
}

#[test]
fn a_halted_plan_blocks_everything_downstream() {
    let plans = [plan("01-01", ""), plan("01-02", "").after("01"), plan("01-03", "").after("02"), plan("01-04", "")];
    let sandbox = summary(project(plans), "01-01", "halted");
    let report = dry_run(&sandbox, &["1"]);
    assert_eq!(column(&report["plans"], "blocked_by"), json!([null, "01-01", "01-01", null]));
    assert_eq!(report["waves"], json!([["01-04"]]));
    sandbox.run(&["execute-phase", "1", "--dry-run"]).says("blocked by 01-01").says("halted");
}

#[test]
fn a_superseded_plan_is_ignored() {
    let plans = [
        plan("01-01", "status: superseded").after("01-77"),
        plan("01-02", ""),
        plan("01-03", "depends_on: [01-01, 01-02]"),
    ];
    let report = dry_run(&summary(project(plans), "01-02", "superseded"), &["1"]);
    assert_eq!(column(&report["plans"], "state"), json!(["skipped", "skipped", "pending"]));
    assert_eq!((&report["waves"], &report["diagnostics"]), (&json!([["01-03"]]), &json!([])));
}

#[test]
fn a_filter_never_lifts_a_dependency() {
    let plans =
        [plan("01-01", "wave: 1"), plan("01-02", "wave: 2\ngap_closure: true"), plan("01-03", "gap_closure: true")];
    let sandbox = summary(project(plans), "01-03", "complete");
    for filter in [&["1", "--wave", "2"][..], &["1", "--gaps-only"]] {
        assert_eq!(column(&dry_run(&sandbox, filter)["plans"], "state"), json!(["skipped", "blocked", "done"]));
    }
    assert_eq!(dry_run(&summary(sandbox, "01-01", "complete"), &["1", "--wave", "2"])["waves"], json!([["01-02"]]));
}
