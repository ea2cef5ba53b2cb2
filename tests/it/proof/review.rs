//! The reviewer, its findings and the rounds of fixes.

use nix::sys::signal::Signal;
use serde_json::json;

use super::{execute, first_plan, first_task, one_task, purposes, reviewed, statuses};
use crate::support::{PlanFile, Sandbox};

const FILE: &str = "01-01-1.txt";
const MEND: &str = "echo mended >> 01-01-1.txt";

/// Answers with one blocking finding about [`FILE`].
fn finds(proof: &str) -> String {
    let finding =
        json!({"task": 1, "file": FILE, "line": 1, "problem": "it is a stub", "blocking": true, "proof": proof});
    format!("say '{}'", json!({"findings": [finding]}))
}

fn finds_once(proof: &str) -> String {
    format!("[ $N = 1 ] && {} || approve", finds(proof))
}

fn project(review: &str, fix: &str) -> Sandbox {
    one_task(reviewed("work; report done 'trust me'", review, fix), FILE, "test -f 01-01-1.txt")
}

#[test]
fn one_reviewer_reads_the_whole_plan_and_vouches_for_its_tasks() {
    let review =
        r#"echo "$PLANWAVE_PHASE $PLANWAVE_PLAN $(cat 01-01-2.txt)" > "$OUT/seen"; approve > "$PLANWAVE_REPORT""#;
    let sandbox = reviewed("work", review, ":").plan(PlanFile::new("01-01").task().task()).commit();
    assert_eq!(first_task(&execute(&sandbox).exits(0))["evidence"], json!(["gates", "review"]));
    assert_eq!(
        (&*purposes(&sandbox), &*sandbox.read(sandbox.out.join("seen"))),
        ("task task review", "01 01-01 01-01-2\n")
    );
    let prompt = sandbox.prompt("review-1");
    assert!(
        ["+01-01-1", "+01-01-2", "It is written.", "`test -f 01-01-2.txt` passed"].iter().all(|it| prompt.contains(it))
    );
}

#[test]
fn a_task_whose_work_a_later_one_overwrites_is_no_longer_proved_and_the_reviewer_is_told() {
    for (settings, evidence) in [("review_harness = \"script\"", json!(["review"])), ("", json!([]))] {
        let plan = PlanFile::new("01-01").task_on("a.txt", "grep -q 1 a.txt").task_on("a.txt", "grep -q 2 a.txt");
        let sandbox = reviewed("echo $PLANWAVE_TASK > a.txt", "approve", ":").settings(settings).plan(plan).commit();
        let ran = execute(&sandbox).exits(0);
        assert_eq!(first_task(&ran)["evidence"], evidence);
        assert_eq!(first_plan(&ran)["tasks"][1]["evidence"][0], "gates");
        let flag = "`grep -q 1 a.txt` passed after this task, but fails";
        assert!(ran.json()["attention"].to_string().contains(flag));
        assert!(settings.is_empty() || sandbox.prompt("review-1").contains(flag));
    }
}

#[test]
fn without_a_reviewer_the_run_says_so_once() {
    let plans = || [PlanFile::new("01-01").task(), PlanFile::new("01-02").task()].into_iter();
    let ran = plans().fold(Sandbox::new(), Sandbox::plan).commit().run(&["execute-phase", "1"]).exits(0);
    assert_eq!(format!("{}{}", ran.stdout, ran.stderr).matches("warning: no harness can review").count(), 1);

    let sandbox = plans().fold(reviewed("work", "approve", ":"), Sandbox::plan);
    let sandbox = sandbox.settings("review_harness = \"script\"\nreview = false").commit();
    execute(&sandbox).exits(0);
    assert_eq!(purposes(&sandbox), "task task");
}

#[test]
fn a_proved_finding_is_fixed_and_only_the_fix_is_read_again() {
    for isolation in ["worktree", "none"] {
        let sandbox = project(&finds_once("grep -q mended 01-01-1.txt"), MEND);
        let ran = sandbox.run(&["execute-phase", "1", "--json", "--isolation", isolation]).exits(0);
        assert_eq!((&*purposes(&sandbox), statuses(&ran)), ("task review fix review", vec![json!("fixed")]));
        assert!(sandbox.prompt("fix-1").contains("01-01-1.txt:1: it is a stub"));
        let second = sandbox.prompt("review-2");
        assert!(second.contains("+mended") && !second.contains("+01-01-1"), "{second}");
        assert!(sandbox.git(&["log", "--format=%s"]).contains("fix(01-01): "));
        assert_eq!(first_task(&ran)["evidence"], json!(["gates", "review"]));
    }
}

#[test]
fn a_proof_that_is_only_partly_run_drops_nothing() {
    let sandbox = project(&finds_once("test -f 01-01-1.txt && grep -c mended 01-01-1.txt"), MEND);
    execute(&sandbox).exits(0);
    assert_eq!(purposes(&sandbox), "task review fix review");
}

#[test]
fn a_fixer_and_a_later_review_know_what_the_user_decided() {
    let decision = "<task type=\"checkpoint:decision\"><decision>Which store?</decision></task>";
    let plan = PlanFile::new("01-01").task().raw_task(decision).task();
    let sandbox = reviewed("work", &finds_once("grep -q mended 01-01-1.txt"), MEND).plan(plan).commit();
    execute(&sandbox).exits(3);
    sandbox.run(&["answer", "01-01", "SQLite"]).exits(0);
    execute(&sandbox).exits(0);
    assert!(["fix-1", "review-2"].iter().all(|call| sandbox.prompt(call).contains("answered: SQLite")));
}

#[test]
fn a_proof_that_passes_drops_its_finding_and_leaves_no_trace() {
    let sandbox = project(&finds("echo x > proof.txt && test -f 01-01-1.txt"), MEND);
    assert_eq!(statuses(&execute(&sandbox).exits(0)), ["disproved"]);
    assert!(purposes(&sandbox) == "task review" && !sandbox.has("proof.txt"));
}

#[test]
fn a_proof_that_would_do_harm_is_not_run_and_its_finding_still_goes_to_a_fix() {
    let sandbox = project(&finds_once("rm -rf $OUT/precious"), MEND);
    sandbox.release("precious");
    execute(&sandbox).exits(0);
    assert!(purposes(&sandbox) == "task review fix review" && sandbox.out.join("precious").exists());
}

#[test]
fn a_finding_that_stands_waits_for_an_answer_or_an_acceptance() {
    let fix = format!("grep -q please \"$OUT/prompt-fix-$N\" && {MEND} || echo $N >> {FILE}");
    let waiting = || {
        let sandbox = project(&finds("grep -q mended 01-01-1.txt"), &fix);
        for _ in 0..2 {
            assert_eq!(first_plan(&execute(&sandbox))["question"]["kind"], "finding");
            assert_eq!(purposes(&sandbox), "task review fix review fix review");
        }
        assert!(!sandbox.has(FILE));
        sandbox
    };
    let sandbox = waiting();
    sandbox.run(&["answer", "01-01", "please append the word"]).exits(0);
    assert_eq!(first_task(&execute(&sandbox).exits(0))["evidence"], json!(["gates", "review"]));

    let sandbox = waiting();
    sandbox.run(&["accept", "01-01"]).exits(0);
    let ran = execute(&sandbox).exits(0);
    assert_eq!((statuses(&ran), &first_task(&ran)["evidence"]), (vec![json!("accepted")], &json!(["gates"])));
}

#[test]
fn a_round_that_changes_nothing_is_the_last() {
    let sandbox = project(&finds(""), ":");
    assert_eq!(first_plan(&execute(&sandbox))["state"], "waiting");
    assert_eq!(purposes(&sandbox), "task review fix");
}

#[test]
fn a_later_round_cannot_raise_demands_about_the_rest() {
    let late = r#"say '{"findings": [{"file": "README.md", "problem": "it is short", "blocking": true}]}'"#;
    let sandbox = project(&format!("[ $N = 1 ] && {} || {late}", finds("")), MEND);
    assert_eq!(statuses(&execute(&sandbox).exits(0)), ["fixed", "noted"]);
}

#[test]
fn a_fix_may_neither_break_a_gate_nor_leave_its_scope() {
    let fix = format!("case $N in 1) rm README.md; {MEND};; *) echo mended > {FILE};; esac");
    let sandbox =
        one_task(reviewed("work", &finds_once("grep -q mended 01-01-1.txt"), &fix), FILE, "grep -q 01 01-01-1.txt");
    let question = first_plan(&execute(&sandbox))["question"].to_string();
    assert!(sandbox.prompt("fix-2").contains("`README.md` was deleted"));
    assert!(question.contains("check `grep -q 01 01-01-1.txt` fails"), "{question}");
}

#[test]
fn what_a_reviewer_changes_is_discarded() {
    for isolation in ["worktree", "none"] {
        let sandbox = project("echo mine > 01-01-1.txt; touch new.txt; git commit -qam mine; approve", ":");
        sandbox.run(&["execute-phase", "1", "--isolation", isolation]).exits(0).says("that was discarded");
        assert!(sandbox.read(FILE) == "01-01-1\n" && !sandbox.has("new.txt"));
    }
}

#[test]
fn silence_is_no_approval() {
    let sandbox = project("case $N in 1) exit 1;; 2) say 'Looks fine!';; *) approve;; esac", ":");
    assert_eq!(first_plan(&execute(&sandbox))["question"]["kind"], "review");
    assert!(purposes(&sandbox) == "task review review" && !sandbox.has(FILE));
    assert_eq!(first_task(&execute(&sandbox).exits(0))["evidence"], json!(["gates", "review"]));

    let sandbox = project("exit 1", ":");
    execute(&sandbox);
    sandbox.run(&["accept", "01-01"]).exits(0);
    assert_eq!(first_task(&execute(&sandbox).exits(0))["evidence"], json!(["gates"]));
}

#[test]
fn a_huge_diff_is_read_in_parts() {
    let sandbox = one_task(reviewed("seq 1 40000 > 01-01-1.txt", "approve", ":"), FILE, "true");
    execute(&sandbox).exits(0);
    let parts = purposes(&sandbox).matches("review").count();
    let read: String = (1..=parts).map(|part| sandbox.prompt(&format!("review-{part}"))).collect();
    assert!(
        parts > 1
            && read.lines().filter(|line| line.strip_prefix('+').is_some_and(|n| n.parse::<u32>().is_ok())).count()
                == 40_000
    );
}

#[test]
fn a_kill_during_a_review_or_a_fix_pays_for_neither_twice() {
    let hold = |name: &str| format!("touch \"$OUT/in-{name}\"; await {name}");
    let sandbox = project(&format!("{}; {}", hold("review"), finds_once("")), &format!("{}; {MEND}", hold("fix")));
    for stage in ["review", "fix"] {
        let running = sandbox.start(&["execute-phase", "1"]);
        sandbox.await_mark(&format!("in-{stage}"));
        running.signal(Signal::SIGKILL);
        running.finish();
        sandbox.release(stage);
    }
    execute(&sandbox).exits(0);
    assert_eq!((&*purposes(&sandbox), &*sandbox.read(FILE)), ("task review fix review", "01-01-1\nmended\n"));
}

#[test]
fn a_resolution_that_drops_a_fix_is_refused() {
    let agent = r#"case $PLANWAVE_PURPOSE-$PLANWAVE_PLAN in
        task-01-01) await started; echo "show name, email" > page.txt ;;
        task-01-02) touch "$OUT/started"; until git show main:page.txt | grep -q email; do sleep 0.02; done
            echo "show name, phone" > page.txt ;;
        review-01-02) grep -q escaped page.txt && echo '{"findings": []}' ||
            echo '{"findings": [{"problem": "raw", "blocking": true, "proof": "grep -q escaped page.txt"}]}' ;;
        review-*) echo '{"findings": []}' ;;
        fix-*) echo "show escaped name, phone" > page.txt ;;
        *) echo "show name, email, phone" > page.txt ;;
        esac"#;
    let plan = |id: &str, check: &str| PlanFile::new(id).task_on(&format!("{id}.txt"), check);
    let sandbox = Sandbox::new().settings("review_harness = 'script'\nconflict_harness = 'script'").agent(agent);
    let sandbox = sandbox.plan(plan("01-01", "grep -q email page.txt")).plan(plan("01-02", "grep -q phone page.txt"));
    execute(&sandbox.file("page.txt", "show name\n").commit()).exits(1).says("`grep -q escaped page.txt` failed");
}

#[test]
fn no_findings_from_a_reviewer_that_could_not_read_are_no_approval() {
    let sandbox = project(r#"say '{"status": "blocked", "error": "no access", "findings": []}'"#, ":");
    let plan = first_plan(&execute(&sandbox));
    assert_eq!((&plan["state"], &plan["tasks"][0]["evidence"]), (&json!("waiting"), &json!(["gates"])));
}

#[test]
fn a_proof_that_needs_the_reviewers_own_file_does_not_outlast_the_fix() {
    let review = format!("[ $N = 1 ] && echo false > probe.sh; {}", finds_once("sh probe.sh"));
    assert_eq!(statuses(&execute(&project(&review, MEND)).exits(0)), ["fixed"]);
}
