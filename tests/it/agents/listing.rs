//! `planwave harnesses`

use serde_json::json;

use crate::support::Sandbox;
use crate::support::real::Real;

#[test]
fn each_harness_is_listed_with_its_state_and_its_limits() {
    let sandbox = Sandbox::new();
    let codex = sandbox.bin.join("codex");
    let sandbox = sandbox.script(codex, "echo 'WARNING: 2 problems' >&2; echo 'codex-cli 0.1.2'");
    let listing = sandbox.run(&["harnesses", "--json"]).exits(0).json();
    let rows = listing["harnesses"].as_array().unwrap().iter();
    let rows: Vec<_> =
        rows.map(|row| json!([row["name"], row["installed"], row["version"], row["capability"]])).collect();
    let expected = json!([
        ["claude", false, null, "identity-only"],
        ["codex", true, "0.1.2", "full-runtime"],
        ["opencode", false, null, "identity-only"],
        ["gemini", false, null, "identity-only"],
        ["aider", false, null, "identity-only"],
        ["script", true, null, "launch-conform"],
    ]);
    assert_eq!(json!(rows), expected);
    assert_eq!(
        (&listing["acp_presets"][3]["name"], &listing["acp_presets"][3]["installed"]),
        (&json!("gemini-acp"), &json!(false))
    );
    assert!(sandbox.calls().is_empty());
    sandbox.run(&["harnesses"]).exits(0).says("installed, 0.1.2").says("cannot: run commands").says("(default)");
}

#[test]
fn the_real_clis_versions_are_read() {
    let Some(real) = Real::new(Sandbox::bare(), &["claude", "codex", "opencode", "gemini", "aider"], &[]) else {
        return;
    };
    let listing = real.run(&["harnesses", "--json"]).exits(0).json();
    let versions: Vec<_> = listing["harnesses"].as_array().unwrap().iter().map(|row| &row["version"]).collect();
    assert_eq!(versions, ["2.1.358", "0.177.3", "1.19.5", "0.72.0", "0.86.2"]);
}
