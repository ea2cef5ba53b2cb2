//! `run --pr`: planning happens on the pull request's branch too.

use super::{GREEN, RED_UNTIL_FIXED, assert_left_alone, branch_of};
use crate::runs::assert_log_explains_records;
use crate::runs::planning::{purposes, shop};
use crate::support::PlanFile;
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
    let body = github.only_pull()["body"].as_str().unwrap().to_owned();
    assert!(body.contains("before a repair of CI changed the code") && !body.contains("is verified"), "{body}");
    assert!(run["attention"].to_string().contains("it was not verified again"), "{run:#}");

    github.run(&["run", "--pr"]).exits(0).says("every phase of the roadmap is finished");
    assert_eq!(github.git(&["branch", "--list", "--format=%(refname:short)", "planwave/*"]), branch_of(&github));
    github.run(&["run"]).exits(2).says("is already done on");

    let mut pull = github.only_pull();
    pull["state"] = "CLOSED".into();
    std::fs::write(github.out.join("pulls.json"), format!("[{pull}]")).unwrap();
    github.run(&["run", "--pr"]).exits(2).says("closed without being merged").says("gh pr reopen");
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

#[test]
fn a_finished_roadmap_is_delivered_while_it_is_red_or_has_new_commits() {
    let sandbox = shop("[ $PLANWAVE_PURPOSE = repair-ci ] && exit");
    let Some(github) = Github::new(sandbox, Some(RED_UNTIL_FIXED)) else { return };
    github.run(&["run", "1", "--through", "2", "--pr"]).exits(1);
    github.run(&["run", "--pr"]).exits(1).says("its checks failed");

    github.git(&["switch", "-q", &branch_of(&github)]);
    for file in ["fix.txt", "later.txt"] {
        github.write(file, "mine");
        github.git(&["add", file]);
        github.git(&["commit", "-q", "-m", "Mine"]);
        github.run(&["run", "--pr"]).exits(0).says("its checks passed");
        assert!(github.pushed_files().contains(file) && github.only_pull()["isDraft"] == false);
    }
    assert_eq!(purposes(&github).matches("verify").count(), 2);
}

#[test]
fn with_an_uncommitted_plan_the_roadmaps_tick_goes_with_the_work() {
    let Some(github) = Github::new(shop(""), Some(GREEN)) else { return };
    let plan = PlanFile::new("01-01").task();
    github.write(&plan.path(), plan.text());
    github.run(&["run", "1", "--pr"]).exits(0);
    let pushed = github.remote_git(&["show", &format!("{}:.planning/ROADMAP.md", branch_of(&github))]);
    assert!(pushed.contains("[x] **Phase 1"), "{pushed}");
    assert_eq!(github.git(&["status", "--porcelain"]), "?? .planning/phases/");
    github.run(&["run"]).exits(2).says(&branch_of(&github));
}
