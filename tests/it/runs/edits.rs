//! What a user changes in the plans, between two runs or during one.

use super::checkpoints::VERIFY;
use super::{RUN, assert_no_litter, project, run_with, simple, states, status};
use crate::support::{PlanFile, Sandbox};

pub(super) const NAMED_FILE: &str =
    r#"echo x >> "$(grep -A1 files_to_write "$OUT/prompt-$ID-$PLANWAVE_ATTEMPT" | sed -n "s/^- //p")""#;

pub(super) const WAITING: &str = r#"touch "$OUT/started"; await go; work"#;

/// Each task writes its file; the check of `bad.txt` never passes.
pub(super) fn writing(files: &[&str]) -> PlanFile {
    let check = |file| if file == "bad.txt" { "test -f never".to_owned() } else { format!("test -f {file}") };
    files.iter().fold(PlanFile::new("01-01"), |plan, &file| plan.task_on(file, &check(file)))
}

pub(super) fn failed_at_second_task(flags: &[&str]) -> Sandbox {
    let sandbox = project([writing(&["a.txt", "bad.txt"])]).settings("max_attempts = 1").commit().agent(NAMED_FILE);
    run_with(&sandbox, flags).exits(1);
    sandbox
}

pub(super) fn folder(sandbox: &Sandbox) -> String {
    sandbox.run(RUN).exits(3).json()["plans"][0]["folder"].as_str().unwrap().to_owned()
}

#[test]
fn an_inserted_task_runs_and_a_removed_ones_work_does_not_land() {
    let sandbox = failed_at_second_task(&[]).plan(writing(&["new.txt", "a.txt"])).commit();
    sandbox.run(RUN).exits(0).says("moved to branch `planwave/kept/");
    assert!(sandbox.has("new.txt") && sandbox.read("a.txt") == "x\n" && !sandbox.has("bad.txt"));
}

#[test]
fn removing_the_failed_last_task_lands_the_rest() {
    let sandbox = failed_at_second_task(&[]).plan(writing(&["a.txt"])).commit();
    sandbox.run(RUN).exits(0);
    assert!(sandbox.has("a.txt") && !sandbox.has("bad.txt"));
}

#[test]
fn one_approval_does_not_pass_a_second_checkpoint_with_the_same_words() {
    let sandbox = project([simple("01-01").raw_task(VERIFY).raw_task(VERIFY)]);
    sandbox.run(RUN).exits(3);
    sandbox.run(&["answer", "01-01", "approved"]).exits(0);
    sandbox.run(RUN).exits(3);
    sandbox.plan(simple("01-01").raw_task(VERIFY).task().raw_task(VERIFY)).run(RUN).exits(3);
}

#[test]
fn work_done_at_a_checkpoint_outlives_its_removal() {
    let sandbox = project([simple("01-01").raw_task(VERIFY)]);
    let folder = folder(&sandbox);
    sandbox.write(&format!("{folder}/README.md"), "mended");
    let sandbox = sandbox.plan(simple("01-01")).commit();
    sandbox.run(RUN).exits(1).says("commit or discard");
    sandbox.git(&["-C", &folder, "commit", "-qam", "Mend"]);
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.read("README.md"), "mended");
}

#[test]
fn a_task_that_replaces_another_inherits_neither_its_work_nor_its_approval() {
    let sandbox = failed_at_second_task(&[]);
    sandbox.run(&["accept", "01-01"]).exits(0);
    let sandbox = sandbox.plan(writing(&["a.txt", "b.txt"])).commit();
    sandbox.run(RUN).exits(0).says("moved to branch `planwave/kept/");
    assert!(sandbox.has("b.txt") && !sandbox.has("bad.txt"));

    let sandbox = project([simple("01-01").raw_task(VERIFY)]);
    sandbox.run(RUN).exits(3);
    sandbox.run(&["answer", "01-01", "approved"]).exits(0);
    let sandbox = sandbox.plan(simple("01-01").task());
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.calls(), ["01-01-1", "01-01-2"]);
}

#[test]
fn editing_or_removing_a_finished_task_gets_a_warning() {
    let edited = PlanFile::new("01-01").task_on("a.txt", "grep -q v2 a.txt").task_on("b.txt", "true");
    failed_at_second_task(&[]).plan(edited).run(RUN).exits(0).says("task 1 was edited after it was done");
    let mended = PlanFile::new("01-01").task_on("bad.txt", "true");
    failed_at_second_task(&[]).plan(mended).run(RUN).exits(0).says("was done before it left the plan");
    let moved = failed_at_second_task(&[]).plan(writing(&["b.txt", "a.txt"])).run(RUN).exits(0);
    assert!(!moved.stdout.contains("was edited"), "{}", moved.stdout);
}

#[test]
fn progress_follows_a_plan_that_is_renumbered_and_a_phase_that_is_renamed() {
    let sandbox = project([writing(&["a.txt"]).raw_task(VERIFY)]).agent(NAMED_FILE);
    sandbox.run(RUN).exits(3);
    sandbox.git(&["mv", ".planning/phases/01-work/01-01-PLAN.md", ".planning/phases/01-work/01-02-PLAN.md"]);
    let sandbox = sandbox.plan(writing(&["new.txt"])).commit();
    assert_eq!(states(&sandbox.run(RUN).exits(3).json()), "done waiting");
    assert!(sandbox.has("new.txt") && !sandbox.has("a.txt"));

    sandbox.git(&["mv", ".planning/phases/01-work", ".planning/phases/01-better"]);
    let sandbox = sandbox.commit();
    sandbox.run(&["answer", "01-02", "approved"]).exits(0);
    sandbox.run(RUN).exits(0);
    assert_eq!((sandbox.read("a.txt").as_str(), sandbox.calls().len()), ("x\n", 2));
    assert_no_litter(&sandbox);
}

#[test]
fn finished_work_that_is_waiting_follows_its_renamed_phase() {
    let sandbox = project([simple("01-01")]).file("01-01-1.txt", "in the way\n");
    sandbox.run(RUN).exits(3);
    std::fs::remove_file(sandbox.root.join("01-01-1.txt")).unwrap();
    sandbox.git(&["mv", ".planning/phases/01-work", ".planning/phases/01-better"]);
    let sandbox = sandbox.commit();
    sandbox.run(RUN).exits(0);
    assert_eq!((sandbox.read("01-01-1.txt").as_str(), sandbox.calls().len()), ("01-01-1\n", 1));
    assert!(sandbox.has(".planning/phases/01-better/01-01-SUMMARY.md") && !sandbox.has(".planning/phases/01-work"));
    assert_no_litter(&sandbox);
}

#[test]
fn plans_that_are_edited_or_added_during_a_run_are_read_again() {
    let second = || simple("01-02").with("wave: 2");
    let edits = [
        (simple("01-01").task(), "01-01-1 01-01-2 01-02-1"),
        (second().task(), "01-01-1 01-02-1 01-02-2"),
        (simple("01-03").with("wave: 3"), "01-01-1 01-02-1 01-03-1"),
    ];
    for (edit, calls) in edits {
        let sandbox = project([simple("01-01"), second()]).agent(WAITING);
        let running = sandbox.start(RUN);
        sandbox.await_mark("started");
        let sandbox = sandbox.plan(edit).commit();
        sandbox.release("go");
        running.finish().exits(0).says("the plans are read again");
        assert_eq!(sandbox.calls().join(" "), calls);
        assert_no_litter(&sandbox);
    }
}

#[test]
fn a_plan_that_is_broken_during_a_run_ends_it_with_the_cause() {
    let sandbox = project([simple("01-01"), simple("01-02").with("wave: 2")]).agent(WAITING);
    let sandbox = sandbox.settings(r#"notify = 'cat > "$OUT/notified"'"#);
    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    let sandbox = sandbox.plan(simple("01-02").after("01-09"));
    sandbox.release("go");
    running.finish().exits(1).says("01-09");
    assert!(sandbox.read(sandbox.out.join("notified")).contains("01-09"));
    let run = status(&sandbox);
    assert_eq!((run["state"].as_str(), states(&run).as_str()), (Some("failed"), "done pending"));
}

#[test]
fn a_run_is_not_continued_on_another_branchs_older_plans() {
    let sandbox = project([writing(&["a.txt"])]).settings("max_attempts = 1").commit().agent(NAMED_FILE);
    sandbox.git(&["branch", "old"]);
    let sandbox = sandbox.plan(writing(&["a.txt", "bad.txt"])).commit();
    sandbox.run(RUN).exits(1);
    sandbox.git(&["switch", "-q", "old"]);
    sandbox.run(RUN).exits(2).says("git switch main");
}

#[test]
fn a_running_plans_later_task_runs_as_edited_and_the_plan_keeps_its_turn() {
    let first = |check| simple("01-01").with("files_modified: [shared.txt]").task_on("01-01-2.txt", check);
    let sandbox = project([first("test -f typo"), simple("01-02").with("files_modified: [shared.txt]")]);
    let sandbox = sandbox.agent(&format!("{WAITING}; echo $ID >> shared.txt"));
    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    let sandbox = sandbox.plan(first("test -f 01-01-2.txt")).commit();
    sandbox.release("go");
    running.finish().exits(0);
    assert_eq!(sandbox.read("shared.txt"), "01-01-1\n01-01-2\n01-02-1\n");
}

#[test]
fn edits_to_ignored_plans_count_on_any_branch() {
    let second = || simple("01-02").with("wave: 2");
    let sandbox = Sandbox::new().file(".gitignore", ".planning/\n").plan(simple("01-01")).plan(second());
    let sandbox = sandbox.commit().agent(WAITING);
    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    sandbox.git(&["switch", "-qc", "side"]);
    let sandbox = sandbox.plan(second().task());
    sandbox.release("go");
    running.finish().exits(0);
    assert_eq!(sandbox.git(&["show", "main:01-02-2.txt"]), "01-02-2");
}

#[test]
fn a_renamed_phase_is_the_same_run_and_answers_for_what_it_broke() {
    let sandbox = project([simple("01-01"), simple("01-02").with("wave: 2").raw_task(VERIFY)]);
    let sandbox = sandbox.settings("test_command = 'test ! -f 01-01-1.txt'").commit();
    let before = sandbox.run(RUN).exits(3).json();
    sandbox.git(&["mv", ".planning/phases/01-work", ".planning/phases/01-better"]);
    let sandbox = sandbox.commit();
    sandbox.run(&["answer", "01-02", "approved"]).exits(0);
    let after = sandbox.run(RUN).exits(1).json();
    assert_eq!((&after["run"], &after["plans"][0]["tasks"]), (&before["run"], &before["plans"][0]["tasks"]));
    assert_eq!(after["phases"][0]["state"], "gaps-found");
}

#[test]
fn phase_branches_that_exist_are_read_before_their_plans_run() {
    let sandbox = project([simple("01-01"), simple("02-01"), simple("02-02").with("wave: 2").raw_task(VERIFY)]);
    let sandbox = sandbox.file(".planning/config.json", r#"{"git": {"branching_strategy": "phase"}}"#).commit();
    let through = || run_with(&sandbox, &["--through", "2"]);
    let add = |plan: PlanFile| {
        sandbox.write(&plan.path(), plan.text());
        sandbox.git(&["add", "-A"]);
        sandbox.git(&["commit", "-qm", "Plan more"]);
    };
    through().exits(3);
    add(simple("01-02"));
    through().exits(3);
    sandbox.git(&["switch", "-q", "gsd/phase-01-work"]);
    add(simple("01-03"));
    through().exits(3);
    assert_eq!(sandbox.calls(), ["01-01-1", "02-01-1", "02-02-1", "01-02-1", "01-03-1"]);
}

#[test]
fn an_agent_that_edits_its_plan_gets_neither_endless_attempts_nor_its_own_gate() {
    let plan = || PlanFile::new("01-01").task_on("01-01-1.txt", "test -f never");
    let meddling = |edit: &str| {
        let sandbox = project([plan()]);
        let file = sandbox.root.join(plan().path());
        sandbox.env("PLAN", file).agent(&format!("work; {edit}"))
    };
    let sandbox = meddling(r#"echo tried >> "$PLAN""#);
    sandbox.run(RUN).exits(3).says("again and again").says("it was edited while it ran");
    assert_eq!(sandbox.calls().len(), 6);

    let sandbox = meddling(r#"sed 's/test -f never/test -d ./' "$PLAN" > "$OUT/easy"; cp "$OUT/easy" "$PLAN""#);
    run_with(&sandbox, &["--isolation", "none"]).exits(1).says("runs as it was read");
    assert_eq!(sandbox.calls().len(), 3);
}

#[test]
fn a_plan_that_shares_no_task_with_the_one_before_it_lands_none_of_its_work() {
    let sandbox = failed_at_second_task(&[]).plan(writing(&["new.txt"])).commit();
    sandbox.run(RUN).exits(0).says("moved to branch `planwave/kept/");
    assert!(sandbox.has("new.txt") && !sandbox.has("a.txt"));
}

#[test]
fn a_plan_waits_for_an_edit_that_another_has_made_to_it() {
    let last = || simple("01-02").after("01-01");
    let editor = PlanFile::new("01-01").task_on(&format!("01-01-1.txt, {}", last().path()), "true");
    let agent = format!(r#"work; [ "$ID" != 01-01-1 ] || cp "$OUT/longer" {}"#, last().path());
    let sandbox = project([editor, last()]).agent(&agent).file("01-01-1.txt", "in the way");
    sandbox.write(sandbox.out.join("longer").to_str().unwrap(), last().task().text());
    sandbox.run(RUN).exits(1).says("has not reached your checkout");
    std::fs::remove_file(sandbox.root.join("01-01-1.txt")).unwrap();
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.calls(), ["01-01-1", "01-02-1", "01-02-2"]);
}

#[test]
fn a_plan_that_is_added_after_the_phases_branch_was_merged_is_run_or_named() {
    for (how, exit) in [("--no-ff", 0), ("--squash", 2)] {
        let sandbox = project([simple("01-01")]);
        let sandbox = sandbox.file(".planning/config.json", r#"{"git": {"branching_strategy": "phase"}}"#).commit();
        sandbox.run(RUN).exits(0);
        sandbox.git(&["switch", "-q", "main"]);
        sandbox.git(&["merge", "-q", "--no-edit", how, "gsd/phase-01-work"]);
        let sandbox = sandbox.plan(simple("01-02")).commit();
        sandbox.run(RUN).exits(exit).says(if exit == 0 { "01-02 landed" } else { "01-02-PLAN.md" });
    }
}
