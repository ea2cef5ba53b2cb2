//! `run --pr`: planning happens on the pull request's branch too.

use super::{GREEN, RED_UNTIL_FIXED, assert_left_alone};
use crate::runs::assert_log_explains_records;
use crate::runs::planning::{purposes, shop};
use crate::support::github::Github;

#[test]
fn a_roadmap_becomes_one_green_pull_request() {
    let sandbox = shop("[ $PLANWAVE_PURPOSE = repair-ci ] && touch fix.txt && exit");
    let Some(github) = Github::new(sandbox, Some(RED_UNTIL_FIXED)) else { return };
    let run = github.run(&["run", "--pr", "--json"]).exits(0).json();
    let phases = ["01", "02"].map(|phase| format!("plan-{phase} check-plans-{phase} task-{phase} verify-{phase}"));
    assert_eq!(purposes(&github), phases.join(" ") + " repair-ci-02");
    assert!(run["command"] == "planwave run --pr" && run["pull_request"]["checks"] == "passed", "{run:#}");
    assert_eq!(github.only_pull()["title"], "Phases 01 to 02: basket, payment");
    for file in ["01-01-PLAN.md", "02-01-SUMMARY.md", "02-01-1.txt", "fix.txt"] {
        assert!(github.pushed_files().contains(file), "{file}");
    }
    assert_log_explains_records(&github);

    github.run(&["run", "--pr"]).exits(0).says("every phase of the roadmap is finished");
    assert_left_alone(&github);
}

#[test]
fn a_goal_leaves_no_planning_folder_in_the_checkout() {
    let sandbox = shop("");
    sandbox.git(&["rm", "-rq", ".planning"]);
    let Some(github) = Github::new(sandbox.commit(), Some(GREEN)) else { return };
    github.run(&["run", "--goal", "Sell gifts", "--pr"]).exits(0).says("/pull/1");
    assert!(github.pushed_files().contains(".planning/ROADMAP.md") && !github.has(".planning"));
    assert_left_alone(&github);
}
