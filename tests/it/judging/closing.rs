//! The project's tests and the plans' `must_haves` decide whether a phase is complete.

use super::{SUMMARY, VERIFICATION, execute, frontmatter};
use crate::support::{PlanFile, Sandbox};

const ROADMAP: &str = ".planning/ROADMAP.md";

/// A suite in TAP, whose test NAME fails while there is a file `broken-NAME`.
const SUITE: &str =
    "for name in a b; do [ ! -e broken-$name ] || { echo \"not ok 1 - $name\"; bad=1; }; done; [ -z \"$bad\" ]";

fn project(agent: &str, plan: PlanFile) -> Sandbox {
    let sandbox = Sandbox::new().file("suite.sh", SUITE).settings("test_command = \"sh suite.sh\"\n");
    sandbox.file(ROADMAP, "- [ ] **Phase 1: Work**\n").agent(agent).plan(plan.task())
}

#[track_caller]
fn assert_closes(sandbox: &Sandbox, exit: i32, status: &str) -> String {
    execute(sandbox).exits(exit);
    assert_eq!(frontmatter(sandbox, VERIFICATION)["status"], status, "{}", sandbox.read(VERIFICATION));
    assert_eq!(sandbox.read(ROADMAP).contains("[x]"), status == "passed");
    sandbox.read(VERIFICATION)
}

#[test]
fn a_test_that_the_phase_broke_is_a_gap_until_it_is_mended() {
    let sandbox = project("work; touch broken-a", PlanFile::new("01-01")).commit();
    assert!(assert_closes(&sandbox, 1, "gaps_found").contains("not ok 1 - a"));
    assert!(sandbox.has(SUMMARY));
    assert_closes(&sandbox, 1, "gaps_found");

    let mend = PlanFile::new("01-02").with("gap_closure: true").task_on("broken-a", "test ! -e broken-a");
    assert_closes(&sandbox.agent("rm broken-a").plan(mend).commit(), 0, "passed");
}

#[test]
fn a_test_that_already_failed_is_not_the_phases_fault() {
    let sandbox = project("work", PlanFile::new("01-01")).file("broken-a", "").commit();
    execute(&sandbox).says("`sh suite.sh` fails, as it did before the phase");
    assert!(assert_closes(&sandbox, 0, "passed").contains("already failed before this phase"));
}

#[test]
fn an_old_failure_does_not_hide_a_new_one() {
    let sandbox = project("work; touch broken-b", PlanFile::new("01-01")).file("broken-a", "").commit();
    assert_closes(&sandbox, 1, "gaps_found");
}

#[test]
fn a_later_wave_may_mend_what_an_earlier_one_broke() {
    let agent = "work; if [ $PLANWAVE_PLAN = 01-01 ]; then touch broken-a; else rm broken-a; fi";
    let mend = PlanFile::new("01-02").after("01-01").task_on("01-02-1.txt, broken-a", "test ! -e broken-a");
    let sandbox = project(agent, PlanFile::new("01-01")).plan(mend).commit();
    assert_closes(&sandbox, 0, "passed");
    assert!(sandbox.prompt("01-02-1-1").contains("sh suite.sh"));
}

#[test]
fn only_sure_misses_in_must_haves_are_gaps() {
    for (artifact, exit, status, finding) in [
        ("{path: absent.txt}", 1, "gaps_found", "`absent.txt` is missing"),
        ("{path: README.md, contains: Installation}", 1, "gaps_found", "left it unchanged"),
        ("{path: 01-01-1.txt, contains: Installation, min_lines: 50}", 0, "passed", "not the 50 expected"),
        ("{path: src/01-01-1.txt}", 0, "passed", "is at `01-01-1.txt` instead"),
    ] {
        let must_haves = format!("must_haves:\n  truths: [\"It is | fast\"]\n  artifacts: [{artifact}]");
        let sandbox = project("work", PlanFile::new("01-01").with(&must_haves)).commit();
        let report = assert_closes(&sandbox, exit, status);
        assert!(report.contains(finding) && report.contains("| It is \\| fast | not judged |"), "{report}");
    }
}

#[test]
fn an_artifact_that_git_ignores_is_found_on_disk() {
    let plan = PlanFile::new("01-01").with("must_haves:\n  artifacts: [{path: .env, contains: KEY}]");
    let sandbox = project("work", plan).file(".gitignore", ".env\n").file(".env", "KEY=1\n").commit();
    assert_closes(&sandbox, 0, "passed");
}

#[test]
fn a_deferred_human_check_leaves_the_phase_open_until_a_person_passes_it() {
    let task = "<task><name>Look</name><files>01-01-1.txt</files><action>Go.</action>\
                <verify><human-check>The logo is centred</human-check></verify></task>";
    let sandbox = project("work", PlanFile::new("01-01").raw_task(task)).commit();
    execute(&sandbox).says("The logo is centred");
    let fields = frontmatter(&sandbox, VERIFICATION);
    assert_eq!(fields["status"], "human_needed");
    assert!(fields["human_verification"][0]["test"].as_str().unwrap().contains("The logo is centred"));
    assert!(!sandbox.read(ROADMAP).contains("[x]"));

    sandbox.write(VERIFICATION, sandbox.read(VERIFICATION).replace("status: human_needed", "status: passed"));
    assert_closes(&sandbox.commit(), 0, "passed");
}
