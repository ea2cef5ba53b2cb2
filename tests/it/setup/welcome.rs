//! `planwave` with no arguments.

use crate::support::{PlanFile, Sandbox};

#[track_caller]
fn next(sandbox: &Sandbox) -> String {
    let command = sandbox.run(&["--json"]).exits(0).json()["next"]["command"].as_str().unwrap().to_owned();
    sandbox.run(&[]).exits(0).says(&command);
    command
}

#[test]
fn the_next_command_follows_what_is_in_the_folder() {
    assert_eq!(next(&Sandbox::bare()), "planwave demo");
    assert_eq!(next(&Sandbox::bare().plan(PlanFile::new("01-01").task())), "planwave doctor");
    assert_eq!(next(&Sandbox::new().settings("default_harness = \"codex\"")), "planwave doctor");

    let sandbox = Sandbox::new().file("old/TODO.md", "- [x] Write `b.txt`\n");
    assert_eq!(next(&sandbox), "planwave run --goal 'what you want built'");
    let sandbox = sandbox.file("my work/TODO.md", "- [ ] Write `a.txt`\n");
    assert_eq!(next(&sandbox), "planwave run 'my work/TODO.md' --dry-run");
    let sandbox = sandbox.plan(PlanFile::new("01-01").task()).agent("true").commit();
    assert_eq!(next(&sandbox), "planwave execute-phase 01 --dry-run");
    let sandbox = sandbox.file(".planning/ROADMAP.md", "## Phases\n\n- [ ] **Phase 1: Work**\n").commit();
    assert_eq!(next(&sandbox), "planwave run --dry-run");
    sandbox.run(&[]).says("on branch main").says("0 of 1 plan done").says("script");
    assert!(!sandbox.has(".git/planwave"));

    sandbox.run(&["execute-phase", "1"]).exits(1);
    assert_eq!(next(&sandbox), "planwave report");
}

#[test]
fn a_look_that_waits_comes_first() {
    let look = "<task type=\"checkpoint:human-verify\"><how-to-verify>Open the page</how-to-verify></task>";
    let sandbox = Sandbox::new().plan(PlanFile::new("01-01").task().raw_task(look)).commit();
    sandbox.run(&["run"]).exits(0);
    assert_eq!(next(&sandbox), "planwave uat");
}
