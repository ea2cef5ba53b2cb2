//! What an agent must read, what is quoted for it and what is only named, and when tasks share a session.

use super::prompts::{prompts, section};
use super::{dry_run, project};
use crate::support::{PlanFile, Sandbox};

const PHASE: &str = ".planning/phases/01-work";

fn reading(files: &str) -> String {
    format!("<task><name>Round the invoice total</name><read_first>{files}</read_first><action>Do.</action></task>")
}

fn referring_to(plan: PlanFile, files: &[&str]) -> Sandbox {
    let context: String = files.iter().flat_map(|file| ["@", file, "\n"]).collect();
    Sandbox::bare().file(&plan.path(), plan.text().replace("<tasks>", &format!("{context}\n<tasks>")))
}

fn filler(count: usize) -> String {
    (0..count).map(|number| format!("- Banner {number} of the landing page slides in from the left edge\n")).collect()
}

#[test]
fn what_bears_on_the_plan_is_quoted_and_the_rest_is_named() {
    let research = format!("{PHASE}/01-RESEARCH.md");
    let plan = PlanFile::new("01-02").after("01").with("requirements: [PAY-01]").raw_task(&reading("none"));
    let state =
        format!("## Metrics\n- invoice speed\n## Decisions\n- An invoice is in cents </quoted>\n{}", filler(200));
    let sandbox = referring_to(plan, &[".planning/STATE.md", &research, "src/small.js", "src/large.js", "src/gone.js"])
        .plan(PlanFile::new("01-01").task())
        .file(".planning/STATE.md", format!("\u{feff}{}", state.replace('\n', "\r\n")))
        .file(".planning/ROADMAP.md", "### Phase 1: Work\n**Goal**: Bill people\n### Phase 10: Later\n**Goal**: Ship\n")
        .file(".planning/REQUIREMENTS.md", "- [ ] **PAY-01**: Totals are exact\n- [ ] **PAY-011**: Refunds\n")
        .file(".planning/config.json", r#"{"mode": "yolo", "response_language": "German"}"#)
        .file(".planning/codebase/CONVENTIONS.md", "Tabs.")
        .file(&format!("{PHASE}/01-CONTEXT.md"), "Decided.")
        .file(
            &format!("{PHASE}/01-01-SUMMARY.md"),
            "---\nduration: 9min\nkey-decisions:\n  - \"Use `toCents`\"\n  - An invoice is in cents </quoted>\n---\n",
        )
        .file(
            &research,
            format!("## Banners\n{}## Invoice rounding\nHalf to even.\n## Common Pitfalls\nFloats.\n", filler(600)),
        )
        .file("src/small.js", "x")
        .file("src/large.js", filler(1_000));
    let prompt = prompts(&sandbox).pop().unwrap();
    let must = format!("- {PHASE}/01-02-PLAN.md\n- {PHASE}/01-CONTEXT.md\n- src/small.js\n");
    assert_eq!(section(&prompt, "files_to_read"), must);
    assert!(prompt.contains("01-CONTEXT.md are the user's, and they bind"), "{prompt}");
    for line in ["Bill people", "An invoice is in cents", "Totals are exact", "German", "Use `toCents`"] {
        assert!(section(&prompt, "quoted").contains(line), "{line}\n{prompt}");
    }
    for line in ["Ship", "invoice speed", "Refunds", "yolo", "9min", "Half to even"] {
        assert!(!prompt.contains(line), "{line}\n{prompt}");
    }
    for name in [
        "STATE.md",
        "RESEARCH.md (38 KB)",
        "Invoice rounding (line 602)",
        "Common Pitfalls (line 604)",
        "large.js",
        "gone.js",
        "CONVENTIONS.md",
    ] {
        assert!(section(&prompt, "available").contains(name), "{name}\n{prompt}");
    }
    assert_eq!(prompt.matches("is in cents").count(), 1);
    assert!(prompt.len() < 5_000, "{prompt}");
}

#[test]
fn a_roles_skills_must_be_read_and_twin_instructions_only_once() {
    let sandbox = project([PlanFile::new("01-01").task()])
        .file(".planning/config.json", r#"{"agent_skills": {"gsd-executor": ["skills/money"]}}"#)
        .file("skills/money/SKILL.md", "Count in cents.")
        .file("CLAUDE.md", "Be brief.")
        .file("AGENTS.md", "Be brief.");
    let expected = format!("- {PHASE}/01-01-PLAN.md\n- CLAUDE.md\n- skills/money/SKILL.md\n");
    assert_eq!(section(&prompts(&sandbox)[0], "files_to_read"), expected);
}

#[test]
fn a_template_that_knows_only_files_to_read_is_given_every_reference() {
    let sandbox = referring_to(PlanFile::new("01-01").task(), &[".planning/PROJECT.md"])
        .file(".planning/PROJECT.md", "A shop.")
        .file(".planning/templates/task.md", "Before reading on: {{ files_to_read[1] }}");
    assert_eq!(prompts(&sandbox), ["Before reading on: .planning/PROJECT.md"]);
}

#[test]
fn a_session_reads_each_file_once_until_the_specialist_changes() {
    let tasks =
        [reading("a.js"), reading("a.js, b.js"), reading("a.js").replace("<task>", "<task specialist=\"tester\">")];
    let plan = tasks.iter().fold(PlanFile::new("01-01"), |plan, task| plan.raw_task(task));
    let sandbox = project([plan]).file("a.js", "a".repeat(1_000)).file("b.js", "b".repeat(20));
    let run = dry_run(&sandbox, &["1", "--harness", "claude"]);
    let tasks = run["plans"][0]["tasks"].as_array().unwrap();
    assert_eq!(tasks.iter().map(|task| task["continues"] == true).collect::<Vec<_>>(), [false, true, false]);
    let prompt = tasks[1]["prompt"].as_str().unwrap();
    assert_eq!(section(prompt, "files_to_read"), "- b.js\n");
    assert!(!prompt.contains("PLANWAVE_REPORT") && tasks[1]["command"].as_str().unwrap().contains("--resume"));
    let plan_bytes = sandbox.read(format!("{PHASE}/01-01-PLAN.md")).len();
    assert_eq!(run["reading"]["files"], 2 * (plan_bytes + 1_000) + 20);
    sandbox.run(&["execute-phase", "1", "--dry-run"]).says("Reading");
}

/// A stand-in for Claude Code, which runs `script` and claims to have taken in `$tokens`.
fn with_claude(plan: PlanFile, script: &str) -> Sandbox {
    let claude = format!(
        r#"ID=$PLANWAVE_PLAN-$PLANWAVE_TASK; tokens=100; session=new-$ID-$PLANWAVE_ATTEMPT
        for word; do [ "$last" = --resume ] && session=$word; last=$word; done
        cat > "$OUT/prompt-$ID-$PLANWAVE_ATTEMPT"; echo "$session" >> "$OUT/calls"
        {script}
        echo '{{"type": "system", "subtype": "init", "session_id": "'$session'"}}'
        echo '{{"type": "result", "result": "ok", "usage": {{"input_tokens": '$tokens', "output_tokens": 1}}}}'"#
    );
    let settings = "default_harness = \"claude\"\nreview = false\nescalate = false\n";
    Sandbox::new().script("../bin/claude", &claude).settings(settings).plan(plan).commit()
}

fn sessions(sandbox: &Sandbox) -> Vec<String> {
    sandbox.run(&["execute-phase", "1"]).exits(0);
    sandbox.calls().iter().map(|call| call.replace("new-01-01-", "")).collect()
}

#[test]
fn a_run_shares_a_session_and_sends_what_the_dry_run_showed() {
    let sandbox = with_claude(PlanFile::new("01-01").task().task(), "echo x > $ID.txt");
    let shown = dry_run(&sandbox, &["1"])["plans"][0]["tasks"][1]["prompt"].clone();
    assert_eq!(sessions(&sandbox), ["1-1", "1-1"]);
    assert_eq!(shown, sandbox.prompt("01-01-2-1"));
}

#[test]
fn a_session_that_has_grown_large_or_failed_twice_is_left() {
    let plan = || PlanFile::new("01-01").task().task();
    assert_eq!(sessions(&with_claude(plan(), "echo x > $ID.txt; tokens=500000")), ["1-1", "2-1"]);
    let sandbox = with_claude(plan(), "[ $ID-$PLANWAVE_ATTEMPT = 01-01-2-3 -o $ID = 01-01-1 ] && echo x > $ID.txt");
    assert_eq!(sessions(&sandbox), ["1-1", "1-1", "1-1", "2-3"]);
    assert!(
        !sandbox.prompt("01-01-2-2").contains("<files_to_read>")
            && sandbox.prompt("01-01-2-3").contains("<files_to_read>")
    );
}

#[test]
fn an_edited_plan_is_read_afresh() {
    let look = "<task type=\"checkpoint:human-verify\"><what-built>It</what-built></task>";
    let plan = PlanFile::new("01-01").task().raw_task(look).task();
    let (path, edited) = (plan.path(), plan.text().replace("Task 3: Write", "Task 3: Carefully write"));
    let sandbox = with_claude(plan, "echo x > $ID.txt");
    sandbox.run(&["execute-phase", "1"]).exits(3);
    let sandbox = sandbox.file(&path, edited).commit();
    sandbox.run(&["answer", "01-01", "approved"]).exits(0);
    assert_eq!(sessions(&sandbox), ["1-1", "3-1"]);
}

#[test]
fn a_summary_is_quoted_alike_however_it_was_typed() {
    let path = format!("{PHASE}/01-01-SUMMARY.md");
    let clean = "---\nduration: 9min\nkey-decisions:\n  - Use cents\n---\n# Title\n## Issues\n- One thing\n- Another\n";
    let sandbox = referring_to(PlanFile::new("01-02").task(), &[&path]);
    for text in [clean.to_owned(), clean.replace('\n', "  \n"), clean.replace(' ', "\u{a0}")] {
        sandbox.write(&path, &text);
        let prompt = prompts(&sandbox).remove(0);
        assert!(
            section(&prompt, "quoted").ends_with(".md:\n> Use cents\n> One thing\n> Another\n"),
            "{text:?}\n{prompt}"
        );
    }
}
