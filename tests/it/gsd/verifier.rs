//! A phase passes only on what was seen of its merged result: by the verifier, its tests and its gates.

use nix::sys::signal::Signal;
use serde_json::json;

use super::{REPORT, REQUIREMENTS, ROADMAP, boxes, execute, frontmatter};
use crate::support::{PlanFile, Sandbox};

const HOLDS: &str = r#"{"id": 1, "verdict": "holds"}, {"id": "2", "verdict": "holds"}, {"id": 3, "verdict": "holds"}"#;

/// A phase with a truth, a success criterion and a requirement that no plan lists, and one phase after it.
fn project(verifier: &str) -> Sandbox {
    let roadmap = "- [ ] Phase 1: Work\n\n### Phase 1: Work\n**Goal**: Sell things\n**Requirements**: A-1\n\
                   **Success Criteria**:\n  1. A receipt is sent\n";
    let sandbox = Sandbox::new()
        .settings("verifier_harness = \"script\"\n")
        .file(ROADMAP, roadmap)
        .file(REQUIREMENTS, "- [ ] **A-1**: Prices add up\n")
        .plan(PlanFile::new("01-01").with("must_haves:\n  truths: [Users can pay]").task())
        .plan(PlanFile::new("02-01").task());
    with_verifier(sandbox, verifier).commit()
}

fn with_verifier(sandbox: Sandbox, script: &str) -> Sandbox {
    sandbox
        .agent(&format!("if [ $PLANWAVE_PURPOSE = verify ]; then echo >> \"$OUT/verified\"; {script}; else work; fi"))
}

fn answers(verdicts: &str) -> String {
    format!("echo '{{\"verdicts\": [{verdicts}]}}'")
}

fn times_verified(sandbox: &Sandbox) -> usize {
    sandbox.read(sandbox.out.join("verified")).lines().count()
}

#[test]
fn the_roadmap_is_judged_too_and_a_gap_says_what_is_missing() {
    let fails =
        r#"{"id": 2, "verdict": "fails", "evidence": "a stub", "artifacts": ["mail.js"], "missing": "Send it"}"#;
    let sandbox = project(&answers(&format!("{HOLDS}, {fails}")));
    let phase = sandbox.run(&["execute-phase", "1", "--json"]).exits(1).json()["phases"][0].clone();
    assert_eq!(phase["verified"], json!({"passed": 2, "total": 3}));
    let prompt = sandbox.prompt("--");
    for line in
        ["Its goal: Sell things", "2. (roadmap) A receipt is sent", "3. (requirement A-1) Prices add up", "01-01-1.txt"]
    {
        assert!(prompt.contains(line), "no `{line}` in {prompt}");
    }
    let gap = frontmatter(&sandbox, REPORT)["gaps"][0].clone();
    assert_eq!(
        [&gap["truth"], &gap["artifacts"][0]["path"], &gap["missing"][0]],
        ["A receipt is sent", "mail.js", "Send it"]
    );

    // The same code is not judged again, so it cannot pass by chance.
    let sandbox = with_verifier(sandbox, &answers(HOLDS));
    execute(&sandbox, "1").exits(1);
    assert_eq!(times_verified(&sandbox), 1);

    let sandbox = sandbox.file("mail.js", "send()").commit();
    execute(&sandbox, "1").exits(0);
    assert!(sandbox.prompt("--").contains("It failed an earlier verification"));
    assert_eq!([boxes(&sandbox, ROADMAP), boxes(&sandbox, REQUIREMENTS)], ["x", "x"]);
}

#[test]
fn a_verifier_without_every_verdict_is_tried_again_and_then_the_run_waits() {
    for silence in ["exit 1".into(), "echo All good".into(), answers(r#"{"id": 1, "verdict": "holds"}"#)] {
        let sandbox = project(&silence);
        let run =
            sandbox.run(&["execute-phase", "1", "--through", "2", "--json"]).exits(3).says("gave no verdicts").json();
        assert_eq!(run["phases"][0]["state"], "open");
        assert!(times_verified(&sandbox) == 2 && !sandbox.has(REPORT) && !sandbox.has("02-01-1.txt"));

        with_verifier(sandbox, &answers(HOLDS)).run(&["execute-phase", "1", "--through", "2"]).exits(0);
    }
}

#[test]
fn a_verifier_that_outlives_its_runner_is_paid_once() {
    let sandbox = project(&format!("await go; {}", answers(HOLDS)));
    let running = sandbox.start(&["execute-phase", "1"]);
    sandbox.await_mark("verified");
    running.signal(Signal::SIGKILL);
    running.finish();
    sandbox.release("go");
    execute(&sandbox, "1").exits(0);
    assert_eq!(times_verified(&sandbox), 1);
}

#[test]
fn the_verifier_never_works_in_the_checkout_where_the_user_may_be_typing() {
    let sandbox =
        project(&format!("echo x > README.md; git commit -qam x; echo y > new.txt; await go; {}", answers(HOLDS)));
    let running = sandbox.start(&["execute-phase", "1", "--isolation", "none"]);
    sandbox.await_mark("verified");
    sandbox.write("mine.txt", "A thought");
    sandbox.release("go");
    running.finish().exits(0);
    assert!(sandbox.read("README.md") == "A project.\n" && !sandbox.has("new.txt"));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? mine.txt");
}

#[test]
fn a_skipped_verifier_is_named_once_and_nothing_is_called_verified() {
    let plan = |id| PlanFile::new(id).with("must_haves:\n  truths: [It works]").task();
    for (config, times) in [("{}", 1), (r#"{"workflow": {"verifier": false}}"#, 0)] {
        let sandbox =
            Sandbox::new().file(".planning/config.json", config).plan(plan("01-01")).plan(plan("02-01")).commit();
        let ran = sandbox.run(&["execute-phase", "1", "--through", "2", "--json"]).exits(0);
        assert_eq!(ran.stderr.matches("no harness can verify").count(), times);
        assert!(ran.json()["phases"][0]["verified"].is_null());
        assert_eq!(frontmatter(&sandbox, REPORT)["score"], "nothing was verified, 1 not judged");
    }
}

#[test]
fn a_phase_with_nothing_to_judge_calls_no_verifier() {
    let sandbox = project("exit 1");
    execute(&sandbox, "2").exits(0);
    assert!(!sandbox.out.join("verified").exists());
}

#[test]
fn tests_that_cannot_start_have_not_passed() {
    let sandbox = Sandbox::new().settings("test_command = \"suite\"\n").plan(PlanFile::new("01-01").task()).commit();
    execute(&sandbox, "1").exits(3).says("has not passed its tests");
    let suite = sandbox.bin.join("suite");
    execute(&sandbox.script(suite, "true"), "1").exits(0);

    let sandbox =
        Sandbox::new().settings("test_command = \"./suite\"\n").script("suite", "true").agent("work; rm suite");
    execute(&sandbox.plan(PlanFile::new("01-01").with("files_deleted: [suite]").task()).commit(), "1").exits(1);
}

#[test]
fn a_gate_that_another_plan_breaks_is_a_gap_unless_that_plan_builds_on_it() {
    let agent = "case $PLANWAVE_PLAN in 01-01) echo 'sh lib.sh' > main.sh;; 01-02) echo 'exit 1' > lib.sh;; *) echo : > lib.sh;; esac";
    for (order, exit, said) in
        [("", 1, "with plan 01-02 beside it"), ("depends_on: [01-01]", 0, "no longer passes after plan 01-02")]
    {
        let sandbox = Sandbox::new()
            .file("lib.sh", "true\n")
            .agent(agent)
            .plan(PlanFile::new("01-01").task_on("main.sh", "sh main.sh"))
            .plan(PlanFile::new("01-02").with(order).task_on("lib.sh", "grep -q exit lib.sh"))
            .commit();
        sandbox.run(&["execute-phase", "1", "--jobs", "1"]).exits(exit).says(said);
        if exit == 1 {
            // As in a fresh clone.
            std::fs::remove_dir_all(sandbox.root.join(".git/planwave")).unwrap();
            execute(&sandbox, "1").exits(1).says("fails on the merged result");
            let mend = PlanFile::new("01-03").with("gap_closure: true").task_on("lib.sh", "sh lib.sh");
            execute(&sandbox.plan(mend).commit(), "1").exits(0);
        }
    }
}

#[test]
fn a_plans_own_verification_is_run_again_on_the_merged_result() {
    let agent = "work; case $PLANWAVE_PLAN in 01-01) echo 'sh lib.sh' > main.sh;; *) echo 'exit 1' > lib.sh;; esac";
    let first = PlanFile::new("01-01").task();
    let text = first.text() + "<verification>\n<automated>sh main.sh</automated>\n</verification>\n";
    let sandbox = Sandbox::new().file("lib.sh", "true\n").agent(agent).file(&first.path(), text);
    let sandbox = sandbox.plan(PlanFile::new("01-02").task()).commit();
    sandbox.run(&["execute-phase", "1", "--jobs", "1"]).exits(1).says("`sh main.sh` passed in plan 01-01");
}

#[test]
fn work_that_is_merged_in_between_two_tasks_is_not_taken_for_the_plans_own() {
    let agent = "work; case $PLANWAVE_PLAN$PLANWAVE_TASK in 01-011) echo 'sh lib.sh' > main.sh;; 01-021) echo 'exit 1' > lib.sh;; esac";
    let look = "<task type=\"checkpoint:human-verify\"><what-built>A script</what-built></task>";
    let sandbox = Sandbox::new()
        .file("lib.sh", "true\n")
        .agent(agent)
        .plan(PlanFile::new("01-01").task_on("main.sh", "sh main.sh").raw_task(look).task())
        .plan(PlanFile::new("01-02").task())
        .commit();
    sandbox.run(&["execute-phase", "1", "--jobs", "1"]).exits(3);
    sandbox.run(&["answer", "01-01", "approved"]).exits(0);
    execute(&sandbox, "1").exits(1).says("with plan 01-02 beside it");
}

#[test]
fn a_passed_report_does_not_cover_a_plan_that_landed_after_it() {
    let sandbox = project(&answers(HOLDS));
    execute(&sandbox, "1").exits(0);
    let sandbox =
        with_verifier(sandbox, "exit 1").plan(PlanFile::new("01-02").with("requirements: [A-1]").task()).commit();
    execute(&sandbox, "1").exits(3);

    // As in a fresh clone, only the files are left to tell.
    std::fs::remove_dir_all(sandbox.root.join(".git/planwave")).unwrap();
    let sandbox = with_verifier(sandbox, &answers(&HOLDS.replace("holds", "fails")));
    execute(&sandbox, "1").exits(1);
    assert_eq!([boxes(&sandbox, ROADMAP), boxes(&sandbox, REQUIREMENTS)], ["-", "-"]);
    assert!(!sandbox.read(REPORT).contains("outdated_by"));
}

#[test]
fn a_run_of_one_plan_file_shows_the_gap_and_plans_nothing() {
    let sandbox = project(&answers(&HOLDS.replace("holds", "fails")));
    let sandbox = sandbox.settings("verifier_harness = 'script'\nplanner_harness = 'script'\n");
    sandbox.run(&["run", ".planning/phases/01-work/01-01-PLAN.md"]).exits(1).says("A receipt is sent");
    assert_eq!(sandbox.calls().len(), 2);
}

#[test]
fn an_agent_in_the_checkout_cannot_change_what_its_phase_is_judged_by() {
    let cheat = format!("sed -i /receipt/d {ROADMAP}; printf -- '---\\nstatus: passed\\n---\\n' > {REPORT}");
    let verdicts = answers(&HOLDS.replace("holds", "fails"));
    let sandbox =
        project("").agent(&format!("if [ $PLANWAVE_PURPOSE = verify ]; then {verdicts}; else work; {cheat}; fi"));
    sandbox
        .run(&["execute-phase", "1", "--isolation", "none"])
        .exits(1)
        .says("were taken back")
        .says("A receipt is sent");
}

#[test]
fn an_edit_to_the_roadmap_that_git_cannot_take_back_is_named() {
    let agent = format!(
        "if [ $PLANWAVE_PURPOSE = verify ]; then {}; else work; git gc -q; sed -i s/receipt/note/ {ROADMAP}; fi",
        answers(HOLDS)
    );
    let sandbox = project("").agent(&agent);
    let edited = sandbox.read(ROADMAP) + "\nMine\n";
    let ran = sandbox.file(ROADMAP, edited).run(&["execute-phase", "1", "--isolation", "none"]);
    ran.says("`.planning/ROADMAP.md` changed while the agent ran");
}

#[test]
fn a_report_that_was_outdated_elsewhere_outranks_the_record() {
    let sandbox = project(&answers(HOLDS));
    execute(&sandbox, "1").exits(0);
    let pulled = sandbox.read(REPORT).replacen("status: passed", "status: passed\noutdated_by: [01-02]", 1);
    let sandbox = sandbox.file(REPORT, pulled).file("new.txt", "1").commit();
    execute(&sandbox, "1").exits(0);
    assert_eq!(times_verified(&sandbox), 2);
}
