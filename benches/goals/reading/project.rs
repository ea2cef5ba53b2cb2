//! A sample project with what the corpus lacks: research, a CONTEXT.md and source files. Only their sizes are real.

use crate::support::{PlanFile, Sandbox};

const PHASE: &str = ".planning/phases/02-work";
const EARLIER: &str = ".planning/phases/01-work/01-01-SUMMARY.md";

/// Changes 4 KB for a task, and approves as a reviewer or verifier. It keeps the prompts of those two.
const AGENT: &str = r#"
cp "$OUT/prompt-$ID-$PLANWAVE_ATTEMPT" "$OUT/$PLANWAVE_PURPOSE"
case $PLANWAVE_PURPOSE in
  review) echo '{"findings": []}' > "$PLANWAVE_REPORT";;
  verify) echo '{"verdicts": [{"id": 1, "verdict": "verified"}, {"id": 2, "verdict": "verified"}]}' > "$PLANWAVE_REPORT";;
  *) seq -f 'export const entry%g = lookUp(catalogue);' 100 > "$ID.txt";;
esac"#;

/// One plan of three tasks, in phase 2.
pub(super) fn sandbox() -> Sandbox {
    let task = |number: usize| {
        format!(
            "<task type=\"auto\">\n<name>Task {number}: Build part {number}</name>\n<files>02-01-{number}.txt</files>\n\
             <read_first>src/cart.js, src/part{number}.js</read_first>\n<action>\n{}</action>\n\
             <verify><automated>test -s 02-01-{number}.txt</automated></verify>\n<done>It works.</done>\n</task>",
            lines(&format!("Step of task {number}"), 4_000)
        )
    };
    let plan = PlanFile::new("02-01").with("must_haves:\n  truths: [The cart adds up]");
    let plan = (1..=3).fold(plan, |plan, number| plan.raw_task(&task(number)));
    let roadmap = "## Phases\n\n### Phase 2: Work\n\n**Goal**: A cart\n**Success Criteria**:\n1. It shows a total\n\n### Phase 3: Later\n\n";
    let referenced = [
        (".planning/PROJECT.md".to_owned(), "", 6_000),
        (".planning/ROADMAP.md".to_owned(), roadmap, 8_000),
        (".planning/STATE.md".to_owned(), "## Decisions\n\n", 8_000),
        (format!("{PHASE}/02-CONTEXT.md"), "## Decisions\n\n", 6_000),
        (format!("{PHASE}/02-RESEARCH.md"), "## Findings\n\n", 40_000),
        (EARLIER.to_owned(), "## Decisions Made\n\n", 6_000),
        ("src/cart.js".to_owned(), "", 8_000),
        ("src/prices.js".to_owned(), "", 8_000),
        ("src/store.js".to_owned(), "", 8_000),
    ];
    let context: String = referenced.iter().flat_map(|(path, ..)| ["@", path, "\n"]).collect();
    let parts = (1..=3).map(|number| (format!("src/part{number}.js"), "", 4_000));
    let others = [("CLAUDE.md".to_owned(), "", 4_000), (".planning/codebase/CONVENTIONS.md".to_owned(), "", 7_000)];
    let sandbox = Sandbox::new().agent(AGENT).settings("review_harness = \"script\"\nverifier_harness = \"script\"\n");
    let sandbox = sandbox
        .file(&plan.path(), plan.text().replace("<tasks>", &format!("<context>\n{context}</context>\n\n<tasks>")));
    for (path, opening, bytes) in referenced.into_iter().chain(parts).chain(others) {
        sandbox.write(&path, format!("{opening}{}", lines(&path, bytes)));
    }
    sandbox.commit()
}

/// Lines that differ from one another, and from those of any other `subject`.
fn lines(subject: &str, bytes: usize) -> String {
    let mut text = String::new();
    while text.len() < bytes {
        text +=
            &format!("- {subject}, at {}: the cart keeps its prices in cents and rounds the total once.\n", text.len());
    }
    text
}
