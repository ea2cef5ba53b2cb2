//! Starting a goal, a roadmap or a plan file, and following a pull request.

use super::browse;
use crate::support::github::Github;
use crate::support::{PlanFile, Sandbox};

#[test]
fn a_pull_request_is_followed_through_its_repair() {
    let sandbox = Sandbox::new()
        .agent("if [ $PLANWAVE_PURPOSE = repair-ci ]; then await go; echo mended > fix.txt; else work; fi")
        .plan(PlanFile::new("01-01").task());
    let Some(github) = Github::new(sandbox.commit(), Some("test -f fix.txt")) else { return };
    if browse(&github, "pull-request") {
        assert!(github.pushed_files().contains("fix.txt"));
        let report = github.run(&["report"]).says("/pull/1> passed.").stdout;
        assert!(!report.contains("is open"), "a green pull request is no warning:\n{report}");
    }
}
