//! `--isolation none`, and the submodules that need it.

use super::edits::failed_at_second_task;
use super::kept::with_submodule;
use super::{RUN, assert_no_litter, project, run_with, simple, states, task_commits};
use crate::support::PlanFile;

const IN_PLACE: &[&str] = &["--isolation", "none"];

#[test]
fn work_in_the_checkout_commits_only_its_own_files() {
    let sandbox = project([simple("01-01").task(), simple("01-02")]).agent(r#"pwd -P > "$OUT/cwd"; work"#);
    let sandbox = sandbox.file("README.md", "staged").file("notes.txt", "untracked");
    sandbox.git(&["add", "README.md"]);
    run_with(&sandbox, IN_PLACE).exits(0);
    assert_eq!(sandbox.read(sandbox.out.join("cwd")).trim(), sandbox.root.to_str().unwrap());
    assert_eq!(task_commits(&sandbox), ["01-01/1", "01-01/2", "01-02/1"]);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "M  README.md\n?? notes.txt");
    assert_no_litter(&sandbox);
}

#[test]
fn a_plan_whose_files_the_user_is_editing_is_refused() {
    let sandbox = project([simple("01-01"), simple("01-02")]).file("01-01-1.txt", "mine");
    assert_eq!(
        states(&run_with(&sandbox, IN_PLACE).exits(1).says("uncommitted changes to `01-01-1.txt`").json()),
        "failed done"
    );
    assert_eq!(sandbox.read("01-01-1.txt"), "mine");
}

#[test]
fn a_failed_plans_leftovers_stay_its_own() {
    let failing = PlanFile::new("01-01").task_on("01-01-1.txt", "test -f \"$OUT/mended\"");
    let sandbox = project([failing, simple("01-02")]).settings("max_attempts = 2").commit();
    run_with(&sandbox, IN_PLACE).exits(1);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? 01-01-1.txt");
    sandbox.release("mended");
    run_with(&sandbox, &[IN_PLACE, &["--retry"]].concat()).exits(0);
    assert_eq!(
        (task_commits(&sandbox), sandbox.git(&["status", "--porcelain"])),
        (vec!["01-02/1".into(), "01-01/1".into()], String::new())
    );
}

#[test]
fn a_plan_for_a_submodule_is_refused_a_worktree_and_runs_in_place() {
    let inside = PlanFile::new("01-01").task_on("vendor/lib/new.txt", "test -f vendor/lib/new.txt");
    let sandbox = project([inside, simple("01-02")])
        .agent(r#"if [ "$PLANWAVE_PLAN" = 01-01 ]; then echo x > vendor/lib/new.txt; else work; fi"#);
    let upstream = sandbox.beside("upstream");
    sandbox.git(&["clone", "-q", ".", upstream.to_str().unwrap()]);
    sandbox.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        upstream.to_str().unwrap(),
        "vendor/lib",
    ]);
    let sandbox = sandbox.commit();

    assert_eq!(states(&sandbox.run(RUN).exits(1).says("--isolation none").json()), "failed done");
    assert_eq!(sandbox.calls(), ["01-02-1"]);
    run_with(&sandbox, IN_PLACE).exits(0);
    let pointer = sandbox.git(&["rev-parse", "HEAD:vendor/lib"]);
    assert_eq!(sandbox.git(&["-C", "vendor/lib", "show", &format!("{pointer}:new.txt")]), "x");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_repository_that_an_agent_makes_is_neither_pointed_to_nor_cleaned_away() {
    let agent = "work; git init -q tool && git -C tool commit -q --allow-empty -m precious";
    let sandbox = project([simple("01-01")]).agent(agent);
    let run = sandbox.run(RUN).exits(1).says("`tool`").json();
    let folder = run["plans"][0]["folder"].as_str().unwrap();
    sandbox.run(&["clean"]).exits(0).says(folder);
    assert_eq!(sandbox.git(&["-C", &format!("{folder}/tool"), "log", "--format=%s"]), "precious");
    assert_eq!(sandbox.git(&["ls-files", "tool"]), "");
}

#[test]
fn an_agents_edit_to_the_users_uncommitted_file_is_named() {
    let sandbox = project([simple("01-01")]).file("notes.txt", "mine").agent("work; echo more >> notes.txt");
    run_with(&sandbox, IN_PLACE).exits(0).says("your uncommitted `notes.txt` changed");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? notes.txt");
}

#[test]
fn a_file_may_become_a_folder_and_back_and_a_task_may_write_very_many() {
    let plan = PlanFile::new("01-01").task_on("lib, lib/a", "test -f lib/a").task_on("lib/a, lib", "test -f lib");
    let agent = r#"case $PLANWAVE_TASK in
        1) rm lib; mkdir lib; echo a > lib/a ;;
        2) rm -r lib; echo b > lib ;;
        3) work; mkdir many; seq 500 | (cd many; xargs touch) ;;
    esac"#;
    let sandbox = project([plan.task()]).file("lib", "old").commit().file("README.md", "staged").agent(agent);
    sandbox.git(&["add", "README.md"]);
    run_with(&sandbox, IN_PLACE).exits(0);
    assert_eq!(task_commits(&sandbox), ["01-01/1", "01-01/2", "01-01/3"]);
    assert_eq!(sandbox.git(&["show", "HEAD:lib"]), "b");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "M  README.md");
}

#[test]
fn what_the_user_deletes_during_a_question_is_not_the_tasks_doing() {
    let plan = PlanFile::new("01-01").task_on("01-01-1.txt", "pytest -q tests/test_a.py");
    let sandbox = project([plan]).file("old.txt", "old").file("older.txt", "older").commit();
    run_with(&sandbox, IN_PLACE).exits(3);
    sandbox.git(&["rm", "-q", "old.txt"]);
    sandbox.git(&["commit", "-qm", "Tidy"]);
    std::fs::remove_file(sandbox.root.join("older.txt")).unwrap();

    let pytest = sandbox.bin.join("pytest");
    let sandbox = sandbox.script(pytest, "true");
    run_with(&sandbox, IN_PLACE).exits(0);
    assert!(sandbox.calls().len() == 1 && !sandbox.has("old.txt"));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " D older.txt");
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
fn a_folder_may_become_a_link_with_or_without_a_worktree() {
    for flags in [IN_PLACE, &[]] {
        let sandbox = project([PlanFile::new("01-01").task_on("lib/, src/", "test -f lib/x")]).file("lib/x", "x");
        let sandbox = sandbox.commit().agent("mv lib src; ln -s src lib");
        run_with(&sandbox, flags).exits(0);
        assert!(sandbox.root.join("lib").is_symlink() && sandbox.git(&["status", "--porcelain"]).is_empty());
    }
}

#[test]
fn work_in_a_submodule_that_has_the_users_changes_is_never_called_done() {
    let (edit, delete) = ("echo new > vendor/lib/core.txt", "rm -f vendor/lib/core.txt");
    for (files, change, calls) in
        [("vendor/lib/core.txt", edit, 0), ("01-01-1.txt", edit, 1), ("01-01-1.txt", delete, 1)]
    {
        let plan = PlanFile::new("01-01").task_on(files, "! grep -qs core vendor/lib/core.txt");
        let sandbox = with_submodule(project([plan]), "vendor/lib").file("vendor/lib/notes.txt", "mine");
        let sandbox = sandbox.agent(&format!("work; {change}"));
        run_with(&sandbox, IN_PLACE).exits(1).says("your uncommitted changes to `vendor/lib`");
        assert_eq!(sandbox.calls().len(), calls);

        sandbox.git(&["-C", "vendor/lib", "add", "-A"]);
        sandbox.git(&["-C", "vendor/lib", "commit", "-qm", "Mine"]);
        sandbox.git(&["commit", "-qm", "Mine", "vendor/lib"]);
        run_with(&sandbox, IN_PLACE).exits(0);
        assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn a_new_file_in_such_a_submodule_is_named() {
    let sandbox = with_submodule(project([simple("01-01")]), "vendor/lib").file("vendor/lib/notes.txt", "mine");
    let sandbox = sandbox.agent("work; touch vendor/lib/core.o");
    run_with(&sandbox, IN_PLACE).exits(0).says("no commit holds `vendor/lib/core.o`");
}

#[test]
fn a_submodules_files_are_judged_and_reviewed_one_by_one() {
    let agent = r#"[ $PLANWAVE_PURPOSE = task ] || { echo '{"findings": []}'; exit; }
        cd vendor/lib; echo wrong > new.txt; echo true > check.sh
        if [ $PLANWAVE_ATTEMPT = 1 ]; then rm core.txt; touch .env; else git checkout core.txt; rm .env; fi"#;
    let plan = PlanFile::new("01-01").task_on("vendor/lib/new.txt", "sh vendor/lib/check.sh");
    let sandbox = with_submodule(project([plan]).settings("review_harness = 'script'"), "vendor/lib").agent(agent);
    sandbox.write("vendor/lib/check.sh", "grep -q right vendor/lib/new.txt\n");
    sandbox.git(&["-C", "vendor/lib", "add", "-A"]);
    sandbox.git(&["-C", "vendor/lib", "commit", "-qm", "Check"]);
    let sandbox = sandbox.commit();

    let run = run_with(&sandbox, IN_PLACE).exits(0).says("changed `vendor/lib/check.sh` unasked").json();
    assert_eq!(run["plans"][0]["tasks"][0]["evidence"], serde_json::json!(["review"]));
    let retry = sandbox.prompt("01-01-1-2");
    assert!(retry.contains("`vendor/lib/core.txt` was deleted") && retry.contains("`vendor/lib/.env`"), "{retry}");
    assert!(sandbox.prompt("01-01--").contains("+wrong"));
    sandbox.run(&["undo", "01-01"]).exits(0).says("`git submodule update`");
}

#[test]
fn the_agents_own_commits_in_a_submodule_are_judged_too() {
    let agent = r#"cd vendor/lib; echo new > new.txt
        if [ $PLANWAVE_ATTEMPT = 1 ]; then rm core.txt; else git checkout HEAD~ -- core.txt; fi
        git add -A; git commit -qm Mine"#;
    let plan = PlanFile::new("01-01").task_on("vendor/lib/new.txt", "test -f vendor/lib/new.txt");
    let sandbox = with_submodule(project([plan]), "vendor/lib").agent(agent);
    run_with(&sandbox, IN_PLACE).exits(0);
    assert!(sandbox.prompt("01-01-1-2").contains("`vendor/lib/core.txt` was deleted"));
    assert!(sandbox.has("vendor/lib/core.txt") && sandbox.git(&["status", "--porcelain"]).is_empty());
}

#[test]
fn moving_a_submodule_to_a_fetched_commit_is_one_change() {
    let agent =
        "cd vendor/lib; git rm -q core.txt; git commit -qm Upstream; git update-ref refs/remotes/origin/v2 HEAD";
    let plan = PlanFile::new("01-01").task_on("vendor/lib", "test ! -f vendor/lib/core.txt");
    let sandbox = with_submodule(project([plan]), "vendor/lib").agent(agent);
    run_with(&sandbox, IN_PLACE).exits(0);
    assert_eq!(sandbox.calls().len(), 1);
}
