//! Starting a goal, a roadmap or a plan file, and following a pull request.

use super::browse;
use crate::support::github::Github;
use crate::support::{PlanFile, Sandbox};

/// Plans one task for each phase, and ticks off a list's.
const AGENT: &str = r#"case $PLANWAVE_PURPOSE in
plan) cat > "$PLANWAVE_PLAN_DIR/$PLANWAVE_PHASE-01-PLAN.md" <<END
---
phase: $PLANWAVE_PHASE
plan: 01
must_haves:
  truths: [It works]
---
<objective>Build phase $PLANWAVE_PHASE.</objective>
<task type="auto"><name>Write it</name><files>$PLANWAVE_PHASE-01-1.txt</files><action>Write it.</action>
<verify><automated>test -f $PLANWAVE_PHASE-01-1.txt</automated></verify><done>It is there.</done></task>
END
;;
*) case $PLANWAVE_PLAN in 0?-01) work;; *) echo hello > greeting.txt;; esac;;
esac"#;

#[test]
fn a_roadmap_a_goal_and_a_plan_file_are_started() {
    let sandbox = Sandbox::new()
        .settings("planner_harness = \"script\"\n")
        .agent(AGENT)
        .file(".planning/ROADMAP.md", "# Roadmap\n\n### Phase 1: Basket\n**Goal**: A shopper collects items\n")
        .file("notes/todo.md", "# Greeting\n\n- [ ] Create `greeting.txt`\n")
        .commit();
    if browse(&sandbox, "starting") {
        assert!(sandbox.has("01-01-1.txt") && sandbox.has("02-01-1.txt"));
        assert!(sandbox.read(".planning/ROADMAP.md").contains("A shopper pays"));
        assert!(sandbox.read("notes/todo.md").contains("- [x] Create"));
    }
}

#[test]
fn a_pull_request_is_followed_through_its_repair() {
    let sandbox = Sandbox::new()
        .agent("if [ $PLANWAVE_PURPOSE = repair-ci ]; then await go; echo mended > fix.txt; else work; fi")
        .plan(PlanFile::new("01-01").task());
    let Some(github) = Github::new(sandbox.commit(), Some("test -f fix.txt")) else { return };
    if browse(&github, "pull-request") {
        assert!(github.pushed_files().contains("fix.txt"));
        let report = github.run(&["report"]).says("/pull/1> passed.").says("1 proved, 1 unproved").stdout;
        assert!(!report.contains("is open"), "a green pull request is no warning:\n{report}");
    }
}
