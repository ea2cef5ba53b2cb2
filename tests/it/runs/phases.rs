//! Several phases in one run, and GSD's branching strategies.

use super::{RUN, assert_no_litter, project, run_with, simple, states};
use crate::support::{PlanFile, Ran, Sandbox};

fn through(sandbox: &Sandbox, last: &str) -> Ran {
    run_with(sandbox, &["--through", last])
}

#[test]
fn through_follows_the_roadmap_and_stops_cleanly_where_plans_end() {
    let roadmap = "- [ ] **Phase 1: A**\n- [ ] **Phase 2: B**\n- [ ] **Phase 3: C**\n- [ ] **Phase 4: D**\n";
    let sandbox = project(["01-01", "02-01", "04-01"].map(simple)).file(".planning/ROADMAP.md", roadmap).commit();
    let run = through(&sandbox, "4").exits(0).json();
    assert_eq!(sandbox.calls(), ["01-01-1", "02-01-1"]);
    assert!(run["remarks"][0].as_str().unwrap().contains("3 has no plans yet"), "{run}");
    assert_eq!(sandbox.read(".planning/ROADMAP.md").matches("[x]").count(), 2);
}

#[test]
fn through_goes_on_only_past_a_phase_without_gaps() {
    let promising = simple("01-01").with("must_haves:\n  artifacts:\n    - path: promised.txt");
    let sandbox = project([promising, simple("02-01")]);
    let run = through(&sandbox, "2").exits(1).json();
    assert_eq!((states(&run).as_str(), run["phases"][0]["state"].as_str()), ("done pending", Some("gaps-found")));
    let sandbox = sandbox.file("promised.txt", "here").commit();
    assert_eq!(states(&through(&sandbox, "2").exits(0).json()), "done done");
}

#[test]
fn eager_order_overlaps_phases_that_the_roadmap_calls_independent() {
    let roadmap = "### Phase 1: A\n**Depends on**: Nothing\n\n### Phase 2: B\n**Depends on**: Nothing\n";
    let agent = r#"touch "$OUT/$PLANWAVE_PLAN"; await 01-01; await 02-01; work"#;
    let sandbox = project(["01-01", "02-01"].map(simple)).file(".planning/ROADMAP.md", roadmap).commit().agent(agent);
    let run = sandbox.start(&[RUN, &["--through", "2", "--schedule", "eager"]].concat()).finish().exits(0).json();
    assert!(run["phases"].as_array().unwrap().iter().all(|phase| phase["state"] == "passed"));
    assert_no_litter(&sandbox);
}

#[test]
fn each_phase_gets_its_branch_and_main_is_left_alone() {
    let second = PlanFile::new("02-01").task_on("02-01-1.txt", "test -f 01-01-1.txt");
    let config = r#"{"git": {"branching_strategy": "phase"}}"#;
    let sandbox = project([simple("01-01"), second]).file(".planning/config.json", config).commit();
    let main = sandbox.git(&["rev-parse", "main"]);
    through(&sandbox, "2").exits(0);
    assert_eq!(sandbox.git(&["branch", "--show-current"]), "gsd/phase-02-work");
    assert_eq!(
        sandbox.git(&["ls-tree", "--name-only", "gsd/phase-01-work", "01-01-1.txt", "02-01-1.txt"]),
        "01-01-1.txt"
    );
    assert_eq!(sandbox.git(&["rev-parse", "main"]), main);
    assert_no_litter(&sandbox);

    // The branch, with its summaries, is found again.
    sandbox.git(&["switch", "-q", "main"]);
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.calls().len(), 2);
}

#[test]
fn a_verifier_judges_the_truths_only_if_gsd_asks_and_a_harness_may() {
    let plan = || simple("01-01").with("must_haves:\n  truths: [Users can log in, The logo is centred]");
    let verdicts = r#"{"verdicts": [{"id": 1, "verdict": "fails", "evidence": "no login route"}, {"id": 2, "verdict": "needs-human"}]}"#;
    let agent = format!(
        "if [ -n \"$PLANWAVE_TASK\" ]; then work; else echo tampered > README.md; git commit -qam x; echo 'Done. {verdicts}'; fi"
    );
    let asking = |settings| {
        project([plan()])
            .file(".planning/config.json", r#"{"workflow": {"verifier": true}}"#)
            .settings(settings)
            .agent(&agent)
    };

    let unjudged = asking("");
    unjudged.run(RUN).exits(0);
    assert!(
        unjudged.calls().len() == 1
            && unjudged.read(".planning/phases/01-work/01-VERIFICATION.md").contains("Users can log in")
    );

    let judged = asking("verifier_harness = \"script\"");
    let phase = &judged.run(RUN).exits(1).json()["phases"][0];
    assert!(
        phase["gaps"][0].as_str().unwrap().contains("no login route")
            && phase["unconfirmed"][0] == "The logo is centred",
        "{phase}"
    );
    assert_eq!(judged.read("README.md"), "A project.\n");
}

#[test]
fn a_gap_outlasts_a_gap_plan_that_does_not_close_it_even_without_the_store() {
    let sandbox = project([simple("01-01")]).settings("test_command = 'test ! -f 01-01-1.txt'").commit();
    sandbox.run(RUN).exits(1);
    // As in a fresh clone.
    std::fs::remove_dir_all(sandbox.root.join(".git/planwave")).unwrap();
    let sandbox = sandbox.plan(simple("01-02")).commit();
    sandbox.run(RUN).exits(1).says("did not have before this phase");
    assert!(sandbox.read(".planning/phases/01-work/01-VERIFICATION.md").contains("status: gaps_found"));
}

#[test]
fn a_gap_stays_a_gap_without_the_run_database() {
    let sandbox = project([simple("01-01")]).settings("test_command = 'test ! -f 01-01-1.txt'").commit();
    sandbox.run(RUN).exits(1);
    std::fs::remove_dir_all(sandbox.root.join(".git/planwave")).unwrap();
    assert_eq!(sandbox.run(RUN).exits(1).json()["phases"][0]["state"], "gaps-found");
}
