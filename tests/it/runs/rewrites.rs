//! What a user does to their own branch and folder while a run is going or paused.

use super::checkpoints::VERIFY;
use super::edits::{WAITING, failed_at_second_task, folder, writing};
use super::{RUN, assert_no_litter, project, run_with, simple, summary, task_commits};
use crate::support::{Sandbox, wait_until};

fn with_a_secret(sandbox: Sandbox) -> Sandbox {
    sandbox.file("secret.txt", "key").file("notes.txt", "notes").commit()
}

fn amend_the_secret_away(sandbox: &Sandbox) {
    sandbox.git(&["rm", "-q", "secret.txt"]);
    sandbox.git(&["commit", "-q", "--amend", "--no-edit"]);
}

#[track_caller]
fn assert_no_secret(sandbox: &Sandbox) {
    assert_eq!(sandbox.git(&["log", "--oneline", "--full-history", "--", "secret.txt"]), "");
}

#[test]
fn a_commit_that_the_user_removed_does_not_come_back() {
    let sandbox = project([simple("01-01").raw_task(VERIFY)]).file(".gitignore", ".env\n").commit();
    let sandbox = sandbox.file("secret.txt", "key").commit();
    sandbox.write(&format!("{}/.env", folder(&sandbox)), "PORT=1");
    sandbox.git(&["reset", "-q", "--hard", "HEAD~1"]);
    sandbox.run(&["answer", "01-01", "approved"]).exits(0);
    let run = sandbox.run(RUN).exits(0).json();
    assert_eq!(
        (sandbox.git(&["log", "--oneline", "--", "secret.txt"]), sandbox.read(".env")),
        (String::new(), "PORT=1".into())
    );
    assert!(sandbox.git(&["log", "--format=%H"]).contains(run["plans"][0]["tasks"][0]["commit"].as_str().unwrap()));
}

#[test]
fn a_finished_task_whose_commit_was_thrown_away_runs_again() {
    let sandbox = failed_at_second_task(&["--isolation", "none"]);
    sandbox.git(&["reset", "-q", "--hard", "HEAD~1"]);
    let sandbox = sandbox.plan(writing(&["a.txt", "b.txt"]));
    run_with(&sandbox, &["--isolation", "none"]).exits(0);
    assert!(sandbox.has("a.txt") && sandbox.has(summary("01-01")));
}

#[test]
fn a_branch_named_planwave_is_refused_with_the_remedy() {
    let sandbox = project([simple("01-01")]);
    sandbox.git(&["branch", "planwave"]);
    sandbox.run(RUN).exits(2).says("git branch -m");
}

#[test]
fn a_commit_that_is_amended_while_an_agent_works_does_not_come_back() {
    let sandbox = with_a_secret(project([simple("01-01")]).agent(WAITING));
    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    amend_the_secret_away(&sandbox);
    sandbox.release("go");
    let run = running.finish().exits(0).json();
    assert_no_secret(&sandbox);
    assert!(sandbox.git(&["log", "--format=%H"]).contains(run["plans"][0]["tasks"][0]["commit"].as_str().unwrap()));
    assert_no_litter(&sandbox);
}

#[test]
fn a_commit_that_is_amended_while_work_waits_does_not_come_back() {
    let sandbox = with_a_secret(project([simple("01-01")])).file("01-01-1.txt", "in the way");
    sandbox.run(RUN).exits(3);
    amend_the_secret_away(&sandbox);
    sandbox.run(RUN).exits(3);
    std::fs::remove_file(sandbox.root.join("01-01-1.txt")).unwrap();
    sandbox.run(RUN).exits(0);
    assert_no_secret(&sandbox);
    assert_eq!(task_commits(&sandbox), ["01-01/1"]);
}

#[test]
fn landed_commits_that_the_user_squashes_during_the_run_stay_squashed() {
    let agent = r#"[ "$ID" = 01-01-1 ] || { touch "$OUT/started"; await go; }; work"#;
    let sandbox = project([simple("01-01"), simple("01-02").after("01-01")]).agent(agent);
    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    sandbox.git(&["reset", "-q", "--soft", "HEAD~2"]);
    sandbox.git(&["commit", "-qm", "The first plan"]);
    sandbox.release("go");
    running.finish().exits(0);
    assert!(task_commits(&sandbox) == ["01-02/1"] && sandbox.has("01-01-1.txt"));
}

#[test]
fn work_waits_for_the_users_rebase() {
    let sandbox = with_a_secret(project([simple("01-01")]).agent(WAITING));
    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    sandbox.git(&["-c", "sequence.editor=sed -i.old s/^pick/edit/", "rebase", "-qi", "HEAD~1"]);
    sandbox.release("go");
    running.finish().exits(3).says("you are rebasing `main`");
    amend_the_secret_away(&sandbox);
    sandbox.git(&["rebase", "--continue"]);
    sandbox.run(RUN).exits(0);
    assert_no_secret(&sandbox);
    assert_eq!((task_commits(&sandbox), sandbox.calls().len()), (vec!["01-01/1".into()], 1));
}

#[test]
fn waiting_work_follows_a_renamed_branch_and_work_that_was_reset_away_is_named() {
    let sandbox = Sandbox::new().file(".gitignore", ".planning/\n").plan(simple("01-01")).commit();
    sandbox.write("01-01-1.txt", "in the way");
    sandbox.run(RUN).exits(3);
    std::fs::remove_file(sandbox.root.join("01-01-1.txt")).unwrap();
    sandbox.git(&["branch", "-m", "main", "trunk"]);
    assert!(!sandbox.run(RUN).exits(0).stdout.contains("is not on"));
    assert_eq!(task_commits(&sandbox), ["01-01/1"]);

    sandbox.git(&["reset", "-q", "--hard", "HEAD~1"]);
    sandbox.run(RUN).exits(0).says("its work is not on `trunk`");
}

#[test]
fn a_phase_closes_although_git_has_discarded_its_base() {
    let sandbox = project([simple("01-01").raw_task(VERIFY).raw_task(VERIFY)]);
    let sandbox = with_a_secret(sandbox.settings("test_command = 'test ! -f 01-01-1.txt'"));
    let approve = || sandbox.run(&["answer", "01-01", "approved"]).exits(0);
    sandbox.run(RUN).exits(3);
    amend_the_secret_away(&sandbox);
    approve();
    sandbox.run(RUN).exits(3);
    sandbox.git(&["reflog", "expire", "--expire=now", "--all"]);
    sandbox.git(&["gc", "-q", "--prune=now"]);
    approve();
    assert_eq!(sandbox.run(RUN).exits(1).json()["phases"][0]["state"], "gaps-found");
}

#[test]
fn a_paused_plan_is_found_after_the_project_or_its_worktrees_setting_has_moved() {
    for settings in ["", "worktree_dir = '.trees'"] {
        let sandbox = project([simple("01-01").raw_task(VERIFY)]).settings(settings);
        let mut sandbox = sandbox.file(".gitignore", ".trees\n").commit();
        sandbox.write(&format!("{}/mine.txt", folder(&sandbox)), "mine");
        let moved = sandbox.beside("moved");
        std::fs::rename(&sandbox.root, &moved).unwrap();
        sandbox.root = moved;
        sandbox.run(&["answer", "01-01", "approved"]).exits(0);
        let elsewhere = format!("worktree_dir = {:?}", sandbox.beside("elsewhere"));
        let sandbox = sandbox.settings(&elsewhere);
        sandbox.run(RUN).exits(0);
        assert_eq!(sandbox.read("mine.txt"), "mine");
        assert_no_litter(&sandbox);
    }
}

#[test]
fn amending_a_tasks_commit_in_the_checkout_repeats_nothing() {
    let (sandbox, in_place) = (project([simple("01-01").task().raw_task(VERIFY)]), ["--isolation", "none"]);
    run_with(&sandbox, &in_place).exits(3);
    sandbox.write("01-01-2.txt", "tweaked");
    sandbox.git(&["commit", "-qa", "--amend", "--no-edit"]);
    sandbox.run(&["answer", "01-01", "approved"]).exits(0);
    run_with(&sandbox, &in_place).exits(0);
    assert_eq!(sandbox.calls().len(), 2);
}

#[test]
fn a_plan_that_is_reset_away_during_the_run_runs_again_before_the_phase_closes() {
    let agent = r#"[ "$ID" = 01-01-1 ] || { touch "$OUT/started"; await go; }; work"#;
    let sandbox = project([simple("01-01"), simple("01-02").with("wave: 2")]).agent(agent);
    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    sandbox.git(&["reset", "-q", "--hard", "HEAD~2"]);
    sandbox.release("go");
    running.finish().exits(0).says("plan 01-01 has lost its summary");
    assert_eq!(task_commits(&sandbox), ["01-02/1", "01-01/1"]);
}

#[test]
fn the_advised_rebase_lands_the_users_resolution_without_the_removed_commit() {
    let sandbox = with_a_secret(project([simple("01-01")]).agent(WAITING));
    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    sandbox.write("01-01-1.txt", "mine");
    sandbox.git(&["add", "-A"]);
    amend_the_secret_away(&sandbox);
    sandbox.release("go");
    let plan = &running.finish().exits(1).json()["plans"][0];
    assert!(!sandbox.run(&["status"]).stdout.contains("git merge"));

    let (folder, advice) =
        (plan["folder"].as_str().unwrap(), plan["reason"].as_str().unwrap().rsplit('`').nth(1).unwrap());
    let resolve =
        format!("cd '{folder}'; {advice}; echo both > 01-01-1.txt; git add -A; GIT_EDITOR=true git rebase --continue");
    assert!(sandbox.program("sh").args(["-c", &resolve]).output().unwrap().status.success());
    let run = sandbox.run(RUN).exits(0).json();
    assert_no_secret(&sandbox);
    assert_eq!(sandbox.read("01-01-1.txt"), "both\n");
    assert!(sandbox.git(&["log", "--format=%H"]).contains(run["plans"][0]["tasks"][0]["commit"].as_str().unwrap()));
}

#[test]
fn rewording_a_commit_does_not_cost_a_conflict_its_resolver() {
    let agent = r#"touch "$OUT/started-$ID"; await "go-$ID"; work; echo $ID > lock"#;
    let resolver = "conflict_harness = 'mend'\n[harness.mend]\ncommand = ['sh', '-c', 'echo both > lock']";
    let sandbox = project([simple("01-01"), simple("01-02")]).settings(resolver).commit().agent(agent);
    let running = sandbox.start(RUN);
    ["started-01-01-1", "started-01-02-1"].iter().for_each(|mark| sandbox.await_mark(mark));
    sandbox.git(&["commit", "-q", "--amend", "-m", "Reworded"]);
    sandbox.release("go-01-01-1");
    wait_until("the first plan lands", || sandbox.has(summary("01-01")));
    sandbox.release("go-01-02-1");
    running.finish().exits(0);
    assert_eq!(sandbox.read("lock"), "both\n");
}

#[test]
fn a_members_work_moves_onto_an_amended_branch() {
    let sandbox = with_a_secret(Sandbox::new().agent(r#"touch "$OUT/started"; await go; echo t > t.txt"#));
    sandbox.run(&["launch", "implementer", "--task", "Write t."]).exits(0);
    sandbox.await_mark("started");
    amend_the_secret_away(&sandbox);
    sandbox.release("go");
    wait_until("the work lands", || sandbox.has("t.txt"));
    assert_no_secret(&sandbox);
}

#[test]
fn a_plan_whose_work_was_reverted_is_not_called_done_in_silence() {
    let sandbox = project([simple("01-01")]);
    sandbox.run(RUN).exits(0);
    sandbox.git(&["revert", "--no-edit", &sandbox.git(&["log", "-1", "--format=%H", "--", "01-01-1.txt"])]);
    sandbox.run(RUN).says("its work is not on `main`; to have it run again, delete its summary");
}
