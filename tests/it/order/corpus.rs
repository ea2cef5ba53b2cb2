//! Other people's plans, where the corpus lies beside the checkout.

use std::collections::BTreeSet;

use crate::support::{Sandbox, corpus};

#[test]
fn at_most_one_plan_in_a_hundred_is_refused_and_most_get_no_warning() {
    let Some(projects) = corpus() else { return };
    let sandbox = Sandbox::bare();
    let (mut plans, mut refused, mut remarked) = (0, BTreeSet::new(), BTreeSet::new());
    for project in projects {
        let report = sandbox.run(&["-C", project.to_str().unwrap(), "validate", "--all", "--json"]).json();
        plans += report["plans"].as_array().unwrap().len();
        for diagnostic in report["diagnostics"].as_array().unwrap() {
            let set = if diagnostic["severity"] == "error" { &mut refused } else { &mut remarked };
            set.insert(project.join(diagnostic["path"].as_str().unwrap()));
        }
    }
    assert!(plans > 1000, "only {plans} plans were found");
    assert!(refused.len() * 100 <= plans, "{refused:#?}");
    assert!(remarked.len() * 5 <= plans, "{} of {plans} plans have warnings", remarked.len());
}
