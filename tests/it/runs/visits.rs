//! What a user does in the folder, or on the branch, of a plan that has stopped.

use super::checkpoints::VERIFY;
use super::edits::{failed_at_second_task, folder, writing};
use super::{RUN, assert_no_litter, project, run_with, simple, status, task_commits};
use crate::support::{PlanFile, Sandbox};

fn folder_of_failed(sandbox: &Sandbox) -> String {
    status(sandbox)["plans"][0]["folder"].as_str().unwrap().to_owned()
}

#[test]
fn merging_or_rebasing_there_does_not_make_rejected_work_accepted() {
    for update in [["merge", "--no-edit"], ["rebase", "-q"]] {
        let agent = r#"work; [ "$PLANWAVE_TASK" = 1 ] || [ -e fix.txt ] || rm ledger.csv"#;
        let sandbox = project([simple("01-01").task()]).settings("max_attempts = 1").file("ledger.csv", "precious");
        let sandbox = sandbox.commit().agent(agent);
        sandbox.run(RUN).exits(1);
        let sandbox = sandbox.file("fix.txt", "fix").commit();
        sandbox.git(&["-C", &folder_of_failed(&sandbox), update[0], update[1], "main"]);
        run_with(&sandbox, &["--retry"]).exits(0);
        assert_eq!((sandbox.read("ledger.csv").as_str(), task_commits(&sandbox).len()), ("precious", 2));
        assert!(!sandbox.git(&["log", "--format=%s"]).contains("wip"));
        assert_no_litter(&sandbox);
    }
}

#[test]
fn a_fix_to_a_file_that_the_task_edited_reaches_the_retry_or_is_said_not_to() {
    for (fixed, exit) in [("1\n2\n3\n4\nok\n", 0), ("uno\n2\n3\n4\nok\n", 1)] {
        let sandbox = project([PlanFile::new("01-01").task_on("f", "grep -q ok f")]).settings("max_attempts = 1");
        let sandbox = sandbox.file("f", "1\n2\n3\n4\nbug\n").commit().agent("sed s/^1/one/ f > g; mv g f");
        sandbox.run(RUN).exits(1);
        let sandbox = sandbox.file("f", fixed).commit();
        let ran = run_with(&sandbox, &["--retry"]).exits(exit);
        assert_eq!(ran.stderr.contains("the two conflict in `f`"), exit == 1);
        assert_eq!(sandbox.read("f"), if exit == 0 { "one\n2\n3\n4\nok\n" } else { fixed });
    }
}

#[test]
fn a_finished_task_that_is_reset_away_there_runs_again() {
    let sandbox = failed_at_second_task(&[]);
    sandbox.git(&["-C", &folder_of_failed(&sandbox), "reset", "-q", "--hard", "main"]);
    let sandbox = sandbox.plan(writing(&["a.txt", "b.txt"]));
    sandbox.run(RUN).exits(0).says("no longer held the work of task 1");
    assert!(sandbox.read("a.txt") == "x\n" && sandbox.has("b.txt"));
}

#[test]
fn clean_leaves_a_folder_with_ignored_files_that_a_task_or_a_person_wrote() {
    let unrunnable = PlanFile::new("01-01").task_on("app.local", "pytest -q tests/test_a.py");
    let sandbox = project([unrunnable, simple("01-02").raw_task(VERIFY), simple("01-03").raw_task(VERIFY)]);
    let sandbox = sandbox.file(".gitignore", "*.local\n").commit();
    let sandbox = sandbox.agent(r#"if [ "$ID" = 01-01-1 ]; then echo x > app.local; else work; fi"#);
    let run = sandbox.run(RUN).exits(3).json();
    let folders = [0, 1].map(|plan| run["plans"][plan]["folder"].as_str().unwrap());
    sandbox.write(&format!("{}/keys.local", folders[1]), "KEY=1");
    let cleaned = sandbox.run(&["clean", "--json"]).exits(0).json();
    assert_eq!((&cleaned["worktrees_removed"], cleaned["worktrees_kept"].as_array().unwrap().len()), (&1.into(), 2));
    assert!(sandbox.has(format!("{}/app.local", folders[0])) && sandbox.has(format!("{}/keys.local", folders[1])));
}

#[test]
fn edits_to_the_plan_or_an_included_file_are_set_aside_and_replace_nothing() {
    let plan = simple("01-01").raw_task(VERIFY).task_on("01-01-3.txt", "grep -q KEY .env");
    let (path, edited) = (plan.path(), plan.text() + "Also this.\n");
    let sandbox = Sandbox::new().file(".env", "A=1\n").file(".gitignore", ".env\n").file(".worktreeinclude", ".env\n");
    let sandbox = sandbox.plan(plan).commit();
    let folder = folder(&sandbox);
    sandbox.write(&format!("{folder}/.env"), "A=1\nKEY=2\n");
    sandbox.write(&format!("{folder}/{path}"), &edited);
    sandbox.run(&["answer", "01-01", "approved"]).exits(0);

    let run = sandbox.run(RUN).exits(0).json();
    assert_eq!((sandbox.read(".env").as_str(), sandbox.git(&["status", "-s"]).as_str()), ("A=1\n", ""));
    let aside = [0, 1].map(|index| run["plans"][0]["warnings"][index].as_str().unwrap().rsplit('`').nth(1).unwrap());
    assert_eq!(sandbox.read(format!("{}/{path}", aside[0])), edited);
    assert_eq!(sandbox.read(format!("{}/.env", aside[1])), "A=1\nKEY=2\n");
}

#[test]
fn a_plans_branch_is_not_moved_under_the_users_checkout() {
    let sandbox = project([simple("01-01").raw_task(VERIFY).task()]);
    let branch = sandbox.run(RUN).exits(3).json()["plans"][0]["branch"].as_str().unwrap().to_owned();
    sandbox.run(&["clean"]).exits(0);
    sandbox.git(&["switch", "-q", &branch]);
    sandbox.run(&["answer", "01-01", "approved"]).exits(0);
    sandbox.run(RUN).exits(1).says("is checked out in");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    sandbox.git(&["switch", "-q", "main"]);
    sandbox.run(RUN).exits(0);
}
