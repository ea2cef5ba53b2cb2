//! Killing `run` while it plans, reviews, fixes, verifies and closes gaps.

use super::super::soak::soak;
use super::super::{assert_log_explains_records, assert_no_litter};
use super::{ONE_GAP, SETTINGS, purposes, shop};
use crate::support::Sandbox;

const RUN: &[&str] = &["run", "--json"];

/// The first draft has a fault, the checker sends the second back, and the first review has a finding.
const DETOURS: &str = r#"
case $CALL in
plan-01-1) plan 01 'test -f README.md'; exit ;;
plan-01-3) plan 01 '' 'requirements: [SHOP-01]' 'Mended.'; exit ;;
check-plans-01-1) answer '{"findings": [{"problem": "too thin", "blocking": true}]}'; exit ;;
review-01-1) answer '{"findings": [{"problem": "unmended", "blocking": true, "proof": "grep -q mended 01-01-1.txt"}]}'; exit ;;
fix-01-1) echo mended >> 01-01-1.txt; exit ;;
esac"#;

const CALLS: &str = "plan-01 plan-01 check-plans-01 plan-01 check-plans-01 task-01 review-01 fix-01 review-01 verify-01 \
    plan-gaps-01 check-plans-01 task-01 review-01 verify-01 plan-02 check-plans-02 task-02 review-02 verify-02";

fn project(ignore_planning: bool) -> Sandbox {
    let sandbox = shop(&format!("{ONE_GAP}{DETOURS}")).settings(&SETTINGS.replace("review = false", ""));
    if ignore_planning {
        sandbox.write(".gitignore", ".planning/\n");
        sandbox.git(&["rm", "-qr", "--cached", ".planning"]);
    }
    sandbox.commit()
}

fn assert_sound(sandbox: &Sandbox) {
    assert_eq!(purposes(sandbox), CALLS);
    for (file, text) in
        [("01-01-1.txt", "01-01-1\nmended\n"), ("01-02-1.txt", "01-02-1\n"), ("02-01-1.txt", "02-01-1\n")]
    {
        assert_eq!(sandbox.read(file), text);
        assert_eq!(sandbox.git(&["log", "--format=%H", "--", file]).lines().count(), text.lines().count());
    }
    assert_eq!(sandbox.read(".planning/ROADMAP.md").matches("- [x] 0").count(), 3);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    assert_no_litter(sandbox);
    assert_log_explains_records(sandbox);
}

#[test]
fn no_call_is_paid_for_twice_whenever_the_run_is_killed() {
    soak(RUN, project, assert_sound);
}

#[test]
fn a_planner_that_outlives_its_runner_is_rejoined() {
    let sandbox = shop("[ $CALL = plan-01-1 ] && plan 01 && touch \"$OUT/planning\" && await go && plan 02 && exit");
    let running = sandbox.start(&["plan-phase", "1"]);
    sandbox.await_mark("planning");
    drop(running);
    let running = sandbox.start(&["plan-phase", "1", "--json"]);
    sandbox.release("go");
    assert_eq!(running.finish().exits(0).json()["plans"].as_array().unwrap().len(), 2);
    assert_eq!(purposes(&sandbox), "plan-01 check-plans-01");
}
