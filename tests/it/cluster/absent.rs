//! A build without the `temporal` feature.

use crate::support::{PlanFile, Sandbox};

#[test]
fn the_flags_say_how_to_get_the_feature() {
    let project = Sandbox::new().plan(PlanFile::new("01-01").task()).commit();
    for command in [&["execute-phase", "1"][..], &["worker"]] {
        let ran = project.run(&[command, &["--temporal", "127.0.0.1:1", "--json"]].concat());
        assert_eq!(ran.exits(2).says("--features temporal").json()["code"], "temporal_not_built");
    }
    assert!(project.calls().is_empty());
}
