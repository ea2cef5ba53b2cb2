//! Looks are put off until the morning, and the answers complete the phase or give it gaps.

use super::{REPORT, REQUIREMENTS, ROADMAP, boxes, execute, frontmatter};
use crate::runs::planning::{purposes, shop};
use crate::support::{PlanFile, Ran, Sandbox, has, wait_until};

const UAT: &str = ".planning/phases/01-work/01-UAT.md";
const DEFER: &[&str] = &["execute-phase", "1", "--checkpoints", "defer"];

fn checkpoint(attributes: &str) -> String {
    format!(
        "<task {attributes}><name>Task 2: The cart page</name><how-to-verify>1. Open /cart\n2. See the total</how-to-verify>\
         <resume-signal>Type approved</resume-signal></task>"
    )
}

/// A phase that has run past a checkpoint, which is look 1, and has a human check, which is look 2.
fn after_the_night() -> Sandbox {
    let check =
        "<task><name>Logo</name><action>Go.</action><verify><human-check>It is centred</human-check></verify></task>";
    let plan = PlanFile::new("01-01").with("requirements: [A-1]").task();
    let sandbox = Sandbox::new()
        .file(ROADMAP, "- [ ] **Phase 1: Work**\n")
        .file(REQUIREMENTS, "- [ ] **A-1**: It works\n")
        .plan(plan.raw_task(&checkpoint("type=\"checkpoint:human-verify\"")).raw_task(check))
        .commit();
    sandbox.run(DEFER).exits(0).says("planwave uat");
    sandbox
}

fn phase_state(sandbox: &Sandbox) -> String {
    sandbox.run(&["status", "--json"]).json()["phases"][0]["state"].as_str().unwrap().to_owned()
}

fn states(sandbox: &Sandbox) -> Vec<serde_json::Value> {
    let looks = sandbox.run(&["uat", "--json"]).json()["phases"][0]["looks"].clone();
    looks.as_array().unwrap().iter().map(|look| look["state"].clone()).collect()
}

#[test]
fn the_last_approval_completes_the_phase() {
    let sandbox = after_the_night();
    let test = "### 1. The cart page\nexpected: How to verify: 1. Open /cart 2. See the total\nresult: [pending]\n";
    assert!(sandbox.read(UAT).contains(test) && sandbox.read(UAT).contains("\npending: 2\n"), "{}", sandbox.read(UAT));
    sandbox.run(&["uat"]).exits(0).says("2. See the total").says("2 looks to go");

    sandbox.run(&["uat", "1", "--approve", "1,7"]).exits(2).says("has no look 7");
    sandbox.run(&["uat", "1", "--approve", "2"]).exits(0).says("1 look to go");
    assert_eq!([phase_state(&sandbox), boxes(&sandbox, ROADMAP)], ["open", "-"]);

    sandbox.run(&["uat", "1", "--approve", "1"]).exits(0).says("The phase is complete");
    assert_eq!([phase_state(&sandbox), boxes(&sandbox, ROADMAP), boxes(&sandbox, REQUIREMENTS)], ["passed", "x", "x"]);
    assert_eq!(
        [&frontmatter(&sandbox, REPORT)["status"], &frontmatter(&sandbox, UAT)["status"]],
        ["passed", "complete"]
    );
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    sandbox.run(&["uat"]).says("Nothing waits for you");
}

#[test]
fn a_rejection_is_a_gap_until_a_gap_plan_earns_another_look() {
    let sandbox = after_the_night();
    let remark = "no \"total\"\nresult: pass\n### 9. Mine";
    sandbox.run(&["uat", "1", "--approve", "2", "--reject", "1", "--remark", remark]).exits(0).says("has gaps");
    assert!(sandbox.read(UAT).contains("- gap_id: G-01-1\n"));
    assert_eq!(frontmatter(&sandbox, REPORT)["gaps"][0]["truth"], "The cart page");
    execute(&sandbox, "1").exits(1).says("User reported: no \"total\"");

    let sandbox = sandbox.plan(PlanFile::new("01-02").with("gap_closure: true").task()).commit();
    execute(&sandbox, "1").exits(0);
    assert_eq!(states(&sandbox), ["pending", "approved"]);
    sandbox.run(&["uat", "1", "--approve", "1"]).says("The phase is complete");
}

#[test]
fn at_a_terminal_each_look_is_asked_and_only_a_plain_yes_approves() {
    if !has("tmux") {
        return;
    }
    let sandbox = after_the_night();
    let tmux = |args: &[&str]| Ran::from(sandbox.program("tmux").args(args).output().unwrap()).exits(0).stdout;
    let shows = |text| wait_until(text, || tmux(&["capture-pane", "-p", "-J"]).contains(text));
    tmux(&[
        "new-session",
        "-d",
        "-x",
        "120",
        "-y",
        "50",
        "sh",
        "-c",
        r#""$0" uat; sleep 600"#,
        env!("CARGO_BIN_EXE_planwave"),
    ]);
    shows("1. Open /cart");
    tmux(&["send-keys", "yes", "Enter"]);
    shows("look 2 of 2");
    tmux(&["send-keys", "yes, but it is blurred", "Enter"]);
    shows("The phase has gaps");
    assert_eq!(frontmatter(&sandbox, REPORT)["gaps"][0]["reason"], "User reported: yes, but it is blurred");
}

#[test]
fn answers_that_were_typed_into_the_file_count_too() {
    let sandbox = after_the_night();
    sandbox.write(
        UAT,
        sandbox.read(UAT).replacen("[pending]", "Pass", 1).replace("[pending]", "skipped").replace('\n', "\r\n"),
    );
    execute(&sandbox, "1").exits(0);
    assert_eq!(boxes(&sandbox, ROADMAP), "-");
    sandbox.write(UAT, sandbox.read(UAT).replace("result: skipped", "result: pass"));
    execute(&sandbox, "1").exits(0);
    assert_eq!(boxes(&sandbox, ROADMAP), "x");
}

#[test]
fn approvals_do_not_complete_a_phase_whose_latest_work_is_unverified() {
    let sandbox =
        after_the_night().settings("test_command = \"absent\"\n").plan(PlanFile::new("01-02").task()).commit();
    execute(&sandbox, "1").exits(3);
    sandbox.run(&["uat", "1", "--approve", "1,2"]).exits(0).says("has not been closed yet");
    assert_eq!(boxes(&sandbox, ROADMAP), "-");
}

#[test]
fn only_an_ordinary_look_is_deferred_also_one_that_already_waits() {
    for (attributes, exit) in [
        ("type=\"checkpoint:human-verify\"", 0),
        ("type=\"checkpoint:human-verify\" gate=\"blocking-human\"", 3),
        ("type=\"checkpoint:decision\"", 3),
        ("type=\"checkpoint:human-action\"", 3),
    ] {
        let sandbox = Sandbox::new().plan(PlanFile::new("01-01").task().raw_task(&checkpoint(attributes))).commit();
        execute(&sandbox, "1").exits(3);
        sandbox.run(DEFER).exits(exit);
        assert_eq!(sandbox.has(UAT), exit == 0, "{attributes}");
    }
}

#[test]
fn run_goes_past_a_look_and_plans_its_rejection_the_next_night() {
    let look = checkpoint("type=\"checkpoint:human-verify\"");
    let sandbox = shop("").plan(PlanFile::new("01-01").with("requirements: [SHOP-01]").task().raw_task(&look)).commit();
    let run = sandbox.run(&["run", "--json"]).exits(0).json();
    assert_eq!([&run["phases"][0]["state"], &run["phases"][1]["state"]], ["open", "passed"]);
    assert_eq!([boxes(&sandbox, REQUIREMENTS), boxes(&sandbox, ROADMAP)[..1].into()], ["-", "-"]);

    sandbox.run(&["uat", "1", "--reject", "1", "--remark", "the total is upside down"]).exits(0);
    sandbox.run(&["run"]).exits(0).says("planwave uat");
    assert!(sandbox.read(sandbox.out.join("prompt-plan-gaps-01-1")).contains("the total is upside down"));
    assert_eq!(purposes(&sandbox).matches("plan-gaps-01").count(), 1);

    sandbox.run(&["uat", "1", "--approve", "1"]).exits(0).says("The phase is complete");
    assert!(!boxes(&sandbox, ROADMAP).contains('-') && boxes(&sandbox, REQUIREMENTS) == "x");
}

#[test]
fn a_look_that_is_rejected_after_the_gaps_were_planned_gets_a_plan_of_its_own() {
    let look = checkpoint("type=\"checkpoint:human-verify\"");
    let plan = PlanFile::new("01-01").with("requirements: [SHOP-01]").task().raw_task(&look);
    let sandbox = shop("").plan(plan.raw_task(&look.replace("cart page", "logo"))).commit();
    sandbox.run(&["run"]).exits(0);
    sandbox.run(&["uat", "1", "--reject", "1", "--remark", "the total is upside down"]).exits(0);
    sandbox.run(&["plan-phase", "1", "--gaps"]).exits(0);
    sandbox.run(&["uat", "1", "--reject", "2", "--remark", "it is blurred"]).exits(0);

    execute(&sandbox, "1").exits(1).says("User reported: it is blurred");
    assert_eq!(states(&sandbox), ["pending", "rejected"]);
    sandbox.run(&["run"]).exits(0);
    assert_eq!(states(&sandbox), ["pending", "pending"]);
    let cited = |plan| frontmatter(&sandbox, &UAT.replace("UAT", plan))["gap_ids"].clone();
    assert_eq!([&cited("02-PLAN")[0], &cited("03-PLAN")[0]], ["G-01-1", "G-01-2"]);
}

#[test]
fn a_new_issue_in_a_ticked_phase_is_named_though_an_older_one_had_a_gap_plan() {
    let sandbox = after_the_night();
    sandbox.run(&["uat", "1", "--approve", "2", "--reject", "1", "--remark", "no total"]).exits(0);
    let gap_plan = PlanFile::new("01-02").with("gap_closure: true").with("gap_ids: [G-01-1]").task();
    let sandbox = sandbox.plan(gap_plan).commit();
    execute(&sandbox, "1").exits(0);
    sandbox.run(&["uat", "1", "--approve", "1"]).says("The phase is complete");

    let typed = |at: usize| {
        let mut text = sandbox.git(&["show", &format!("HEAD:{UAT}")]);
        let (start, old) = text.match_indices("result: pass").nth(at).map(|(at, old)| (at, old.len())).unwrap();
        text.replace_range(start..start + old, "result: issue");
        sandbox.write(UAT, text);
        let ran = sandbox.run(&["run"]).exits(0);
        (ran.stdout + &ran.stderr).contains("has an issue in its UAT file")
    };
    assert_eq!([typed(0), typed(1)], [false, true]);
}

#[test]
fn looks_on_another_branch_are_not_taken_for_none() {
    let sandbox = after_the_night();
    let branch = sandbox.git(&["branch", "--show-current"]);
    let start = sandbox.git(&["rev-list", "--max-parents=0", "HEAD"]);
    sandbox.git(&["switch", "-qc", "mine", &start]);
    let way_on = format!("git switch {branch}");
    sandbox.run(&["uat"]).exits(0).says(&way_on);
    sandbox.run(&["uat", "1", "--approve", "1"]).exits(2).says(&way_on);
}

#[test]
fn an_older_report_does_not_answer_for_another_branchs_looks() {
    let sandbox = after_the_night();
    sandbox.git(&["branch", "mine"]);
    sandbox.write(REPORT, format!("{}\nVerified again.\n", sandbox.read(REPORT)));
    sandbox.git(&["commit", "-qam", "Verify again"]);
    sandbox.git(&["switch", "-q", "mine"]);
    sandbox.run(&["uat", "1", "--approve", "1,2"]).exits(2).says("git switch");
}

#[test]
fn a_gap_that_is_mended_by_hand_is_checked_before_the_phase_passes() {
    let sandbox = after_the_night().settings("test_command = 'test ! -f broken'").commit();
    sandbox.run(&["uat", "1", "--approve", "1,2"]).exits(0);
    sandbox.run(&["uat", "1", "--reject", "1", "--remark", "the total is off"]).exits(0);
    assert_eq!([boxes(&sandbox, ROADMAP), boxes(&sandbox, REQUIREMENTS)], ["-", "-"]);

    let sandbox = sandbox.file("broken", "").commit();
    sandbox.run(&["uat", "1", "--approve", "1"]).exits(0).says("checks it again");
    assert_eq!(boxes(&sandbox, ROADMAP), "-");
    execute(&sandbox, "1").exits(1).says("test ! -f broken");
    sandbox.git(&["rm", "-q", "broken"]);
    let sandbox = sandbox.commit();
    execute(&sandbox, "1").exits(0);
    assert_eq!([boxes(&sandbox, ROADMAP), boxes(&sandbox, REQUIREMENTS)], ["x", "x"]);
}

#[test]
fn a_retry_checks_a_phase_that_waits_for_looks_again() {
    let sandbox = after_the_night().settings("test_command = 'test ! -f broken'").file("broken", "").commit();
    sandbox.run(DEFER).exits(0);
    sandbox.run(&[DEFER, &["--retry"]].concat()).exits(1).says("test ! -f broken");

    let built_on = after_the_night().settings("test_command = 'test ! -f 02-01-1.txt'");
    let built_on = built_on.plan(PlanFile::new("02-01").task()).commit();
    execute(&built_on, "2").exits(1);
    built_on.run(&[DEFER, &["--retry"]].concat()).exits(0);
}

#[test]
fn work_that_is_done_again_does_not_inherit_its_approvals() {
    let sandbox = after_the_night();
    sandbox.run(&["uat", "1", "--approve", "1,2"]).says("The phase is complete");
    sandbox.git(&["rm", "-q", "01-01-1.txt", ".planning/phases/01-work/01-01-SUMMARY.md"]);
    let plan = ".planning/phases/01-work/01-01-PLAN.md";
    let reworded = sandbox.read(plan).replace("See the total", "See the tax");
    let sandbox = sandbox.file(plan, reworded).commit();
    sandbox.run(DEFER).exits(0);
    assert_eq!(states(&sandbox), ["approved", "pending", "pending"]);
    assert!(sandbox.read(UAT).contains("See the tax\nresult: [pending]"), "{}", sandbox.read(UAT));
}

#[test]
fn a_rejection_is_mended_on_the_later_phases_branch() {
    let look = "<task type=\"checkpoint:human-verify\"><name>Look</name><how-to-verify>See it</how-to-verify></task>";
    let sandbox = shop(&format!(
        "[ $CALL = plan-01-1 ] && plan 01 '' 'requirements: [SHOP-01]' && echo '{look}' >> \"$PLANWAVE_PLAN_DIR/01-01-PLAN.md\" && exit"
    ));
    let sandbox = sandbox.file(".planning/config.json", r#"{"git": {"branching_strategy": "phase"}}"#).commit();
    sandbox.run(&["run"]).exits(0);
    sandbox.run(&["uat", "1", "--reject", "1", "--remark", "no"]).exits(0);
    sandbox.run(&["run"]).exits(0);
    assert!(sandbox.has("01-02-1.txt") && sandbox.has("02-01-1.txt"));
}
