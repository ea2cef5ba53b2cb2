//! What a user changes between two runs: the plan, their branch, their mind.

use super::checkpoints::VERIFY;
use super::{RUN, project, run_with, simple, summary, task_commits};
use crate::support::{PlanFile, Sandbox};

const NAMED_FILE: &str =
    r#"echo x >> "$(grep -A1 files_to_write "$OUT/prompt-$ID-$PLANWAVE_ATTEMPT" | sed -n "s/^- //p")""#;

/// Each task writes its file; the check of `bad.txt` never passes.
fn writing(files: &[&str]) -> PlanFile {
    let check = |file| if file == "bad.txt" { "test -f never".to_owned() } else { format!("test -f {file}") };
    files.iter().fold(PlanFile::new("01-01"), |plan, &file| plan.task_on(file, &check(file)))
}

fn failed_at_second_task(flags: &[&str]) -> Sandbox {
    let sandbox = project([writing(&["a.txt", "bad.txt"])]).settings("max_attempts = 1").commit().agent(NAMED_FILE);
    run_with(&sandbox, flags).exits(1);
    sandbox
}

fn folder(sandbox: &Sandbox) -> String {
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
fn accepting_work_in_the_checkout_takes_that_work_and_none_of_the_users() {
    let sandbox = failed_at_second_task(&["--isolation", "none"]).file("private.txt", "mine");
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(1);
    std::fs::File::open(sandbox.root.join("private.txt")).unwrap().set_modified(later).unwrap();
    sandbox.run(&["accept", "01-01"]).exits(0);
    sandbox.run(RUN).exits(0);
    assert_eq!((task_commits(&sandbox).len(), sandbox.git(&["status", "--porcelain"])), (2, "?? private.txt".into()));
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
fn a_gap_stays_a_gap_without_the_run_database() {
    let sandbox = project([simple("01-01")]).settings("test_command = 'test ! -f 01-01-1.txt'").commit();
    sandbox.run(RUN).exits(1);
    std::fs::remove_dir_all(sandbox.root.join(".git/planwave")).unwrap();
    assert_eq!(sandbox.run(RUN).exits(1).json()["phases"][0]["state"], "gaps-found");
}

#[test]
fn a_branch_named_planwave_is_refused_with_the_remedy() {
    let sandbox = project([simple("01-01")]);
    sandbox.git(&["branch", "planwave"]);
    sandbox.run(RUN).exits(2).says("git branch -m");
}
