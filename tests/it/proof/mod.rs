//! What vouches for a task: evidence, the review, and what never reaches a commit.

mod bar;
mod commits;
mod disputes;
mod evaluation;
mod evidence;
mod oddities;
mod review;
mod sample;

use serde_json::Value;

use crate::support::{PlanFile, Ran, Sandbox};

/// `say JSON` answers, and `$N` counts the calls for this purpose.
const PURPOSES: &str = r#"
echo "$PLANWAVE_PURPOSE" >> "$OUT/purposes"
N=$(grep -c "^$PLANWAVE_PURPOSE$" "$OUT/purposes")
cp "$OUT/prompt-$ID-$PLANWAVE_ATTEMPT" "$OUT/prompt-$PLANWAVE_PURPOSE-$N"
say() { printf '%s\n' "$1"; }
approve() { say '{"findings": []}'; }
"#;

/// A project whose scripted agent does tasks, reviews and fixes with these scripts.
fn reviewed(task: &str, review: &str, fix: &str) -> Sandbox {
    let script = format!("{PURPOSES}case $PLANWAVE_PURPOSE in\ntask) {task};;\nreview) {review};;\nfix) {fix};;\nesac");
    Sandbox::new().settings("review_harness = \"script\"").agent(&script)
}

fn one_task(sandbox: Sandbox, files: &str, check: &str) -> Sandbox {
    sandbox.plan(PlanFile::new("01-01").task_on(files, check)).commit()
}

fn execute(sandbox: &Sandbox) -> Ran {
    sandbox.run(&["execute-phase", "1", "--json"])
}

fn first_plan(ran: &Ran) -> Value {
    ran.json()["plans"][0].clone()
}

fn first_task(ran: &Ran) -> Value {
    first_plan(ran)["tasks"][0].clone()
}

fn purposes(sandbox: &Sandbox) -> String {
    sandbox.read(sandbox.out.join("purposes")).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn statuses(ran: &Ran) -> Vec<Value> {
    first_plan(ran)["findings"].as_array().unwrap().iter().map(|finding| finding["status"].clone()).collect()
}

/// A suite in TAP: each script in `tests/` is one test.
fn with_suite(sandbox: Sandbox) -> Sandbox {
    let run = r#"status=0; n=0
for test in tests/*.sh; do
  n=$((n + 1)); name=$(basename "$test" .sh)
  if sh "$test"; then echo "ok $n - $name"; else echo "not ok $n - $name"; status=1; fi
done
exit $status"#;
    let pytest = sandbox.bin.join("pytest");
    sandbox.script(pytest, run).file("tests/base.sh", "true\n")
}
