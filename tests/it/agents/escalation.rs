//! The last attempt takes a stronger model, unless somebody chose the model.

use super::RUN;
use crate::support::{PlanFile, Sandbox};

#[test]
fn the_last_of_several_attempts_takes_the_next_class() {
    let balanced = r#"{"model_profile": "balanced"}"#;
    for (config, settings, flags, models) in [
        (balanced, "", &[][..], "standard standard powerful"),
        (balanced, "max_attempts = 2", &[], "standard powerful"),
        (balanced, "max_attempts = 1", &[], "standard"),
        ("", "", &[], "own own powerful"),
        (r#"{"model_profile": "quality"}"#, "", &[], "powerful powerful powerful"),
        (balanced, "escalate = false", &[], "standard standard standard"),
        (balanced, "model = \"fast\"", &[], "fast fast fast"),
        (balanced, "", &["--model", "fast"], "fast fast fast"),
        (balanced, "[specialist.junior]\nfiles = \"*.txt\"\nmodel = \"fast\"", &[], "fast fast fast"),
        ("", "harness.script.args = [\"--model=mine\"]", &[], "own own own"),
        (r#"{"model_profile": "budget"}"#, "", &[], "standard standard standard"),
        (r#"{"model_overrides": {"gsd-executor": "haiku"}}"#, "", &[], "fast fast fast"),
    ] {
        let sandbox = Sandbox::new().file(".planning/config.json", config).settings(settings);
        let agent = r#"echo "${PLANWAVE_MODEL:-own}" >> "$OUT/models""#;
        let sandbox = sandbox.plan(PlanFile::new("01-01").task()).agent(agent).commit();
        sandbox.run(&[RUN, flags].concat()).exits(1);
        let used = sandbox.read(sandbox.out.join("models")).replace('\n', " ");
        assert_eq!(used.trim_end(), models, "{config} {settings}");
    }
}
