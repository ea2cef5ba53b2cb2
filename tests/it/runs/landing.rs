//! Conflicts, and agents that do not stay where they were put.

use super::{RUN, assert_no_litter, project, simple, states, summary};
use crate::support::Sandbox;

/// Both plans rewrite one undeclared line, and the first lands first.
fn colliding(resolver: &str) -> Sandbox {
    let agent = format!(
        r#"[ "$PLANWAVE_AGENT" = conflict-resolver ] && {{ {resolver}; exit; }}
        touch "$OUT/$PLANWAVE_PLAN"; await 01-02
        [ "$PLANWAVE_PLAN" != 01-02 ] || until git cat-file -e main:01-01-1.txt; do sleep 0.02; done 2> /dev/null
        work; [ "$PLANWAVE_PLAN" = 01-03 ] || echo "$ID" > deps.lock"#
    );
    project(["01-01", "01-02", "01-03"].map(simple)).file("deps.lock", "old\n").commit().agent(&agent)
}

#[test]
fn a_conflict_keeps_the_branch_and_lets_siblings_land() {
    let sandbox = colliding("exit 1");
    let run = sandbox.run(RUN).exits(1).says("conflicts with work that landed first, in `deps.lock`").json();
    assert_eq!((states(&run).as_str(), sandbox.calls().len()), ("done failed done", 3));
    assert_eq!(
        (sandbox.git(&["status", "--porcelain"]), sandbox.read("deps.lock")),
        (String::new(), "01-01-1\n".into())
    );
    let (folder, branch) = (run["plans"][1]["folder"].as_str().unwrap(), run["plans"][1]["branch"].as_str().unwrap());
    assert_eq!(sandbox.git(&["show", &format!("{branch}:deps.lock")]), "01-02-1");

    sandbox.run(&["status"]).says("run `git merge main`");
    sandbox.program("git").args(["-C", folder, "merge", "main"]).output().unwrap();
    sandbox.write(&format!("{folder}/deps.lock"), "by hand\n");
    sandbox.run(RUN).exits(1).says("commit or discard");
    sandbox.git(&["-C", folder, "commit", "-qam", "Resolve"]);
    sandbox.run(RUN).exits(0);
    assert_eq!((sandbox.read("deps.lock"), sandbox.calls().len()), ("by hand\n".into(), 3));
    assert_no_litter(&sandbox);
}

#[test]
fn an_agent_resolves_a_conflict_in_the_worktree() {
    let sandbox =
        colliding("grep -q '<<<<<<<' deps.lock && echo both > deps.lock").settings("conflict_harness = \"script\"");
    assert_eq!(states(&sandbox.run(RUN).exits(0).json()), "done done done");
    assert!(sandbox.read("deps.lock") == "both\n" && sandbox.has("01-02-1.txt"));
}

#[test]
fn what_a_resolver_may_not_land_is_kept() {
    let resolver = "echo both > deps.lock; echo noted > .planning/STATE.md";
    let sandbox = colliding(resolver).settings("conflict_harness = \"script\"");
    sandbox.run(RUN).exits(0).says("no commit holds `.planning/STATE.md`");
    assert!(!sandbox.has(".planning/STATE.md"));
}

#[test]
fn a_bad_resolution_is_refused_and_not_tried_again() {
    for (resolver, why) in [
        ("git add -A", "left conflict markers"),
        ("git merge --abort", "abandoned the merge"),
        ("echo both > deps.lock; rm 01-02-1.txt", "check `test -f 01-02-1.txt` failed"),
    ] {
        let sandbox = colliding(resolver).settings("conflict_harness = \"script\"");
        sandbox.run(RUN).exits(1).says(why);
        assert_eq!(states(&sandbox.run(RUN).exits(1).json()), "done failed done");
        assert_eq!((sandbox.calls().len(), sandbox.read("deps.lock")), (4, "01-01-1\n".into()));
    }
}

#[test]
fn what_the_user_commits_meanwhile_is_merged_in() {
    let sandbox = project([simple("01-01")]).agent(r#"touch "$OUT/started"; await go; work"#);
    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    let sandbox = sandbox.file("mine.txt", "mine").commit();
    let mine = sandbox.git(&["rev-parse", "HEAD"]);
    sandbox.release("go");
    running.finish().exits(0);
    assert!(sandbox.has("mine.txt") && sandbox.has("01-01-1.txt"));
    assert!(sandbox.git(&["log", "--first-parent", "--format=%H"]).contains(&mine));
}

#[test]
fn work_in_the_main_checkout_is_named_and_neither_counted_nor_erased() {
    for and_then in ["", "git add -A; git commit -qm stray"] {
        let sandbox = project([simple("01-01")]).settings("max_attempts = 1").commit();
        let agent = format!("cd '{}'; work; {and_then}", sandbox.root.display());
        let sandbox = sandbox.agent(&agent);
        let run = sandbox.run(RUN).exits(1).json();
        assert!(
            run["plans"][0]["reason"].as_str().unwrap().contains("`01-01-1.txt` changed in the main checkout"),
            "{run}"
        );
        assert_eq!(sandbox.read("01-01-1.txt"), "01-01-1\n");
        assert!(!sandbox.prompt("01-01-1-1").contains(sandbox.root.to_str().unwrap()));
    }
}

#[test]
fn an_agent_that_switches_branch_is_brought_back_with_its_work() {
    let sandbox =
        project([simple("01-01").task()]).agent(r#"git switch -qc "side-$ID"; work; git add -A; git commit -qm aside"#);
    sandbox.run(RUN).exits(0);
    assert!(sandbox.has("01-01-1.txt") && sandbox.has("01-01-2.txt"));
    assert!(sandbox.read(summary("01-01")).contains("switched to `side-01-01-1`"));
}

#[test]
fn a_landing_that_fails_half_way_is_done_whole_by_the_next_run() {
    let agent = r#"touch "$OUT/$PLANWAVE_PLAN"; await 01-01; await 01-02; work"#;
    let sandbox = project(["01-01", "01-02"].map(simple)).agent(agent);
    let sandbox = sandbox.script(".git/hooks/pre-merge-commit", r#"test -e "$OUT/allowed""#);
    let sandbox = sandbox.script(".git/hooks/commit-msg", r#"grep -qE '^(feat|docs|chore)' "$1""#);
    sandbox.run(RUN).exits(1);
    sandbox.run(RUN).exits(1);
    sandbox.release("allowed");
    sandbox.run(RUN).exits(0);
    assert!(sandbox.has("01-01-1.txt") && sandbox.has("01-02-1.txt"));
    assert_no_litter(&sandbox);
}

#[test]
fn a_plan_that_breaks_a_gate_from_outside_the_projects_folder_leaves_a_gap() {
    let agent = r#"touch "$OUT/$PLANWAVE_PLAN"; await 01-02
        [ $PLANWAVE_PLAN = 01-01 ] && { work; exit; }
        until git cat-file -e main:app/01-01-1.txt; do sleep 0.02; done 2> /dev/null; echo new > ../lib.txt"#;
    let mut sandbox = Sandbox::new().file("lib.txt", "old\n").agent(agent);
    for (id, files, check) in [("01-01", "01-01-1.txt", "grep -q old ../lib.txt"), ("01-02", "../lib.txt", "true")] {
        let plan = crate::support::PlanFile::new(id).task_on(files, check);
        sandbox = sandbox.file(&format!("app/{}", plan.path()), plan.text());
    }
    let sandbox = sandbox.commit();
    let ran = crate::support::Ran::from(sandbox.planwave(RUN).current_dir(sandbox.root.join("app")).output().unwrap());
    ran.exits(1).says("fails on the merged result");
}
