//! A member's work that conflicts with what landed meanwhile.

use serde_json::Value;

use super::{launch, once};
use crate::support::Sandbox;

/// The member and the user each rewrite the README, and `resolver` gets the merge.
fn resolved_by(resolver: &str) -> (Sandbox, Value) {
    let member = r#"echo theirs > README.md; touch "$OUT/wrote"; await go"#;
    let agent = format!("if [ \"$PLANWAVE_PURPOSE\" = resolve ]; then {resolver}; else {member}; fi");
    let sandbox = Sandbox::new().settings("conflict_harness = \"script\"").commit().agent(&agent);
    let handle = launch(&sandbox, &["--write-scope", "README.md"]);
    sandbox.await_mark("wrote");
    let sandbox = sandbox.file("README.md", "ours\n").commit();
    sandbox.release("go");
    let record = once(&sandbox, &handle, "ended");
    assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 1);
    (sandbox, record)
}

#[test]
fn a_resolution_that_keeps_both_sides_lands() {
    let (sandbox, record) = resolved_by("printf 'ours\\ntheirs\\n' > README.md");
    assert_eq!(record["runtime_state"], "stopped", "{record:#}");
    assert!(record["work"]["notes"].to_string().contains("an agent resolved its conflict"), "{record:#}");
    assert_eq!(sandbox.read("README.md"), "ours\ntheirs\n");
    assert_eq!(sandbox.git(&["branch", "--list", "planwave/*"]), "");
}

#[test]
fn one_that_drops_a_side_leaves_markers_or_strays_lands_nothing() {
    let strays = "printf 'ours\\ntheirs\\n' > README.md; touch other.txt";
    for (resolver, reason) in
        [("echo ours > README.md", "drops"), ("true", "conflict markers"), (strays, "write scope")]
    {
        let (sandbox, record) = resolved_by(resolver);
        assert!(record["failure_reason"].as_str().is_some_and(|said| said.contains(reason)), "{record:#}");
        assert_eq!(sandbox.read("README.md"), "ours\n");
        assert_eq!(
            sandbox.git(&["show", &format!("{}:README.md", record["work"]["kept_on"].as_str().unwrap())]),
            "theirs"
        );
    }
}
