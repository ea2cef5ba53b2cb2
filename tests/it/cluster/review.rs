//! A plan that runs on a worker is reviewed and fixed like any other.

use serde_json::{Value, json};

use super::rig::{Rig, ready};
use crate::support::{PlanFile, Sandbox, wait_until};

/// Writes a draft, objects to it as the reviewer, and mends it as the fixer.
const AGENT: &str = r#"case $PLANWAVE_PURPOSE in
    task) echo draft > 01-01-1.txt ;;
    fix) echo final > 01-01-1.txt ;;
    review) if grep -q final 01-01-1.txt; then echo '{"findings": []}'; else
        echo '{"findings": [{"problem": "It is a draft.", "blocking": true, "proof": "grep -q final 01-01-1.txt"}]}'
    fi ;;
esac"#;

fn project(settings: &str, agent: &str) -> Sandbox {
    Sandbox::new().settings(settings).plan(PlanFile::new("01-01").task()).agent(agent).commit()
}

/// Each call as `PURPOSE WORKER`, once the mended work has landed.
#[track_caller]
fn calls_of_a_mended_plan(rig: &Rig, run: &Value) -> Vec<String> {
    assert_eq!(rig.project.read("01-01-1.txt"), "final\n");
    assert_eq!(run["plans"][0]["tasks"][0]["evidence"], json!(["gates", "review"]));
    let describe = |call: &Value| ["purpose", "worker"].map(|key| call[key].as_str().unwrap()).join(" ");
    run["plans"][0]["sessions"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_worker_reviews_its_plan_and_mends_what_is_found() {
    let Some(rig) = Rig::around(project("review_harness = \"script\"", AGENT)) else { return };
    let _ada = rig.worker("ada");
    let calls = calls_of_a_mended_plan(&rig, &rig.run(&[]).exits(0).json());
    assert_eq!(calls, ["task ada", "review ada", "fix ada", "review ada"]);
}

#[test]
fn the_review_goes_to_a_worker_that_has_its_harness_and_its_keys_stay_here() {
    let settings = "review_harness = \"critic\"\n[harness.critic]\ncommand = [\"sh\", \"-c\", '. \"$OUT/agent.sh\"']\n";
    let Some(rig) = Rig::around(project(settings, AGENT)) else { return };
    rig.project.write("planwave.toml", format!("{settings}env.SERVICE_KEY = \"sesame\"\n"));
    let worker = |name, harness| {
        let mut command = rig.worker_command(name);
        command.args(["--harness", harness]);
        ready(command)
    };
    let _ada = worker("ada", "script");
    assert_eq!(rig.run(&[]).exits(2).says("`critic`").json()["code"], "no_worker");

    let _bob = worker("bob", "critic");
    let calls = calls_of_a_mended_plan(&rig, &rig.run(&[]).exits(0).json());
    assert_eq!(calls, ["task ada", "review bob", "fix ada", "review bob"]);
    let objects = rig.project.git(&["-C", &rig.path("remote.git"), "cat-file", "--batch-all-objects", "--batch"]);
    assert!(objects.contains("It is a draft.") && !objects.contains("sesame"));
}

#[test]
fn a_killed_workers_reviewer_is_ended_and_another_worker_reviews() {
    let hang = r#"[ "$PLANWAVE_PURPOSE $WORKER" = "review ada" ] && { echo $$ > "$OUT/pid"; touch "$OUT/reading"; await never; }"#;
    let Some(rig) = Rig::around(project("review_harness = \"script\"", &format!("{hang}\n{AGENT}"))) else { return };
    let (ada, run) = (rig.worker("ada"), rig.start(&[]));
    rig.project.await_mark("reading");
    drop(ada);
    let pid = rig.project.read(rig.project.out.join("pid"));
    wait_until("the reviewer is gone", || {
        !rig.project.program("kill").args(["-0", pid.trim()]).output().unwrap().status.success()
    });

    let _bob = rig.worker("bob");
    let calls = calls_of_a_mended_plan(&rig, &run.finish().exits(0).json());
    assert_eq!(calls, ["task ada", "review ada", "review bob", "fix bob", "review bob"]);
}
