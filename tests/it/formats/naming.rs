//! From what the user types to the list that runs.

use super::{checklist, fixture, items, marks};
use crate::support::{PlanFile, Ran, Sandbox, wait_until};

#[test]
fn without_a_path_the_lists_are_named_and_none_is_started() {
    let archived = "openspec/changes/archive/old/tasks.md";
    let sandbox = fixture("kiro", "cook").file("TODO.md", "- [ ] a").file(archived, "- [ ] a").commit();
    for command in [&["run"][..], &["run", "--dry-run"]] {
        let ran = sandbox.run(command).exits(2).says(".kiro/specs/recipes/tasks.md (kiro)").says("TODO.md (checklist)");
        assert!(!ran.stderr.contains(archived));
    }
    sandbox.run(&["validate"]).exits(0).says("TODO.md (checklist): 1 of 1 task to do");
    sandbox.run(&["validate", archived]).exits(0).says("(openspec)");
    assert!(sandbox.calls().is_empty() && !sandbox.has(".planning"));
}

#[test]
fn a_feature_goes_by_its_list_its_folder_its_spec_or_its_name() {
    let sandbox = fixture("spec-kit", "").file("src/a.txt", "");
    for target in
        ["specs/001-recipes/tasks.md", "specs/001-recipes/", "specs/001-recipes/spec.md", "specs", "001-recipes"]
    {
        let dry_run = sandbox.run(&["run", target, "--dry-run", "--json"]).exits(0).json();
        assert_eq!(dry_run["plans"][1]["id"], "001-recipes-02", "{target}");
    }
    for (target, why) in [("README.md", "neither a plan"), ("src/", "neither a plan"), ("gone.md", "there is no file")]
    {
        sandbox.run(&["run", target]).exits(2).says(why);
    }
    sandbox.run(&["run", "specs", "--through", "2"]).exits(2).says("--through");
    assert!(sandbox.calls().is_empty() && !sandbox.has(".planning"));
}

#[test]
fn a_list_with_any_name_runs_detached_from_another_folder() {
    let list = "my notes/計画 (v2).md";
    let sandbox = checklist("", "cook").file(list, "- [ ] Write box/one.txt\n").commit();
    let mut detach = sandbox.planwave(&["run", "計画 (v2).md", "--detach"]);
    Ran::from(detach.current_dir(sandbox.root.join("my notes")).output().unwrap()).exits(0);
    wait_until("the run ends", || sandbox.run(&["status", "--json"]).json()["state"] != "running");
    assert_eq!(marks(&sandbox.read(list)), "x");
}

#[test]
fn a_list_in_a_gsd_project_leaves_its_tracking_files_alone() {
    let sandbox = checklist("- [ ] Write box/one.txt\n", "cook").plan(PlanFile::new("01-01").task());
    let sandbox = sandbox.file(".planning/STATE.md", "## Current Position\n\nPlan: 0 of 1\nStatus: Ready\n").commit();
    let before = sandbox.git(&["rev-parse", "HEAD"]);
    sandbox.run(&["run", "TODO.md"]).exits(0);
    assert_eq!(sandbox.git(&["diff", "--name-only", &before]), "TODO.md\nbox/one.txt");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn one_plan_of_a_gsd_phase_runs_alone() {
    let [first, second] = ["01-01", "01-02"].map(|id| PlanFile::new(id).task());
    let path = second.path();
    let sandbox = Sandbox::new().plan(first).plan(second).commit();
    sandbox.run(&["run", &path, "--detach"]).exits(0);
    let status = || sandbox.run(&["status", "--json"]).json();
    wait_until("the run ends", || status()["state"] != "running");
    assert_eq!(items(&status()["plans"]).iter().map(|plan| &plan["state"]).collect::<Vec<_>>(), ["skipped", "done"]);
    assert_eq!(sandbox.calls(), ["01-02-1"]);
}
