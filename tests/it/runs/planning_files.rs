//! `.planning/` outside git: ignored, uncommitted, or kept out by `commit_docs`.

use super::{RUN, assert_no_litter, project, simple, states, summary};
use crate::support::{PlanFile, Sandbox};

const STATE: &str = "# State\n\nMy note.\n\n## Current Position\n\nPhase: 1 of 1 (work)\nPlan: 0 of 2\nStatus: Ready\n";

/// Needs its plan, commits all it can see, and writes a note, a summary and the state.
const BUSY_AGENT: &str = r#"
test -f ".planning/phases/01-work/$PLANWAVE_PLAN-PLAN.md" || exit 1
work
echo "$ID" >> .planning/phases/01-work/deferred-items.md
echo 'All went splendidly.' > ".planning/phases/01-work/$PLANWAVE_PLAN-SUMMARY.md"
echo 'Scribbled.' > .planning/STATE.md
git add -A; git commit -qm everything"#;

fn uncommitted(sandbox: Sandbox) -> Sandbox {
    let second = PlanFile::new("01-02").after("01-01").task_on("01-02-1.txt", &format!("test -f {}", summary("01-01")));
    sandbox.plan(simple("01-01")).plan(second).file(".planning/STATE.md", STATE).agent(BUSY_AGENT)
}

#[track_caller]
fn assert_kept_out_of_git(sandbox: &Sandbox) {
    let before = sandbox.git(&["log", "--all", "--format=%H", "--", ".planning"]);
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.git(&["log", "--all", "--format=%H", "--", ".planning"]), before);
    assert_eq!(sandbox.git(&["ls-files", "*.txt"]), "01-01-1.txt\n01-02-1.txt");
    let text = sandbox.read(summary("01-02"));
    assert!(text.contains("Self-Check: PASSED") && text.contains("All went splendidly."), "{text}");
    assert_eq!(sandbox.read(".planning/phases/01-work/deferred-items.md"), "01-01-1\n01-02-1\n");
    let state = sandbox.read(".planning/STATE.md");
    assert!(state.contains("My note.") && state.contains("Plan: 2 of 2"), "{state}");
    assert_no_litter(sandbox);
}

#[test]
fn an_ignored_folder_is_supplied_and_never_force_added() {
    assert_kept_out_of_git(&uncommitted(Sandbox::new().file(".gitignore", ".planning/\n").commit()));
}

#[test]
fn an_uncommitted_folder_stays_uncommitted() {
    assert_kept_out_of_git(&uncommitted(Sandbox::new()));
}

#[test]
fn commit_docs_off_keeps_even_a_committed_folder_out_of_new_commits() {
    assert_kept_out_of_git(
        &uncommitted(Sandbox::new()).file(".planning/config.json", r#"{"commit_docs": false}"#).commit(),
    );
}

#[test]
fn uncommitted_edits_to_a_plan_and_the_state_are_used_and_kept() {
    let sandbox = project([simple("01-01")]).file(".planning/STATE.md", STATE).commit();
    let edited = PlanFile::new("01-01").task_on("01-01-1.txt", "grep -q 'Second note' .planning/STATE.md");
    let text = edited.text();
    let sandbox = sandbox.plan(edited).file(".planning/STATE.md", format!("{STATE}\nSecond note.\n"));
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.read(simple("01-01").path()), text);
    assert!(sandbox.read(".planning/STATE.md").ends_with("Second note.\n"));
    assert_eq!(
        sandbox.git(&["status", "--porcelain"]),
        " M .planning/STATE.md\n M .planning/phases/01-work/01-01-PLAN.md"
    );
}

#[test]
fn a_named_file_that_git_ignores_is_brought_to_the_checkout() {
    let sandbox =
        project([PlanFile::new("01-01").task_on(".env", "test -f .env")]).file(".gitignore", ".env\n").commit();
    let sandbox = sandbox.agent("echo PORT=1 > .env");
    sandbox.run(RUN).exits(0);
    assert_eq!((sandbox.read(".env"), sandbox.git(&["ls-files", ".env"])), ("PORT=1\n".into(), String::new()));
}

#[test]
fn a_summary_that_an_agent_puts_in_the_checkout_finishes_nothing() {
    let sandbox = project([simple("01-01")]).settings("max_attempts = 1");
    let agent = format!("echo done > '{}'", sandbox.root.join(summary("01-01")).display());
    let sandbox = sandbox.agent(&agent);
    sandbox.run(RUN).exits(1);
    assert_eq!(states(&sandbox.run(RUN).exits(1).json()), "failed");
}

#[test]
fn a_linked_folder_is_used_and_nothing_behind_the_link_is_removed() {
    let sandbox = Sandbox::new().plan(simple("01-01")).plan(simple("01-02").after("01-01"));
    std::fs::rename(sandbox.root.join(".planning"), sandbox.beside("plans")).unwrap();
    std::os::unix::fs::symlink(sandbox.beside("plans"), sandbox.root.join(".planning")).unwrap();
    let sandbox = sandbox.commit();
    sandbox.run(RUN).exits(0);
    assert!(["01-01", "01-02"].iter().all(|id| sandbox.has(simple(id).path()) && sandbox.has(summary(id))));
}

#[test]
fn ignored_outputs_reach_later_plans_and_forced_ones_are_committed() {
    let first = PlanFile::new("01-01").task_on("lib/*.js", "test -f lib/a.js");
    let second = PlanFile::new("01-02").after("01-01").task_on("keep.log", "test -f lib/a.js");
    let agent =
        r#"if [ "$ID" = 01-01-1 ]; then mkdir lib; echo x > lib/a.js; else echo x > keep.log; git add -f keep.log; fi"#;
    let sandbox = project([first, second]).file(".gitignore", "lib/\n*.log\n").commit().agent(agent);
    sandbox.run(RUN).exits(0);
    assert!(sandbox.has("lib/a.js"));
    assert_eq!(sandbox.git(&["ls-files", "lib", "keep.log"]), "keep.log");
}

#[test]
fn an_agent_may_clean_the_copies_of_ignored_plans_away() {
    let sandbox = Sandbox::new().file(".gitignore", ".planning/\n").file(".planning/NOTES.md", "Notes.\n");
    let sandbox =
        sandbox.plan(simple("01-01").task()).commit().agent("test -f .planning/NOTES.md && git clean -qfdx && work");
    assert_eq!(sandbox.run(RUN).exits(0).json()["plans"][0]["tasks"][1]["attempts"], 1);
    assert!(sandbox.has(".planning/NOTES.md"));
}

#[test]
fn what_a_task_writes_through_a_committed_link_counts_as_its_work() {
    let notes = ".planning/notes.md";
    let sandbox = Sandbox::new().agent("echo $ID >> .planning/notes.md");
    std::fs::create_dir(sandbox.beside("plans")).unwrap();
    std::os::unix::fs::symlink(sandbox.beside("plans"), sandbox.root.join(".planning")).unwrap();
    let sandbox = sandbox.plan(PlanFile::new("01-01").task_on(notes, "true").task_on(notes, "true")).commit();
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.read(notes), "01-01-1\n01-01-2\n");
}
