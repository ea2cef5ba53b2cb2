//! What a task's agent is told.

use serde_json::Value;

use super::{plan, project};
use crate::support::{PlanFile, Ran, Sandbox};

/// Each in a session of its own.
pub(super) fn prompts(sandbox: &Sandbox) -> Vec<String> {
    let report =
        sandbox.planwave(&["execute-phase", "1", "--dry-run", "--json"]).env("PLANWAVE_CONTEXT", "fresh").output();
    let report = Ran::from(report.unwrap()).exits(0).json();
    let tasks = report["plans"].as_array().unwrap().iter().flat_map(|plan| plan["tasks"].as_array().unwrap());
    tasks.map(|task| &task["prompt"]).filter_map(Value::as_str).map(str::to_owned).collect()
}

#[track_caller]
pub(super) fn section<'a>(prompt: &'a str, tag: &str) -> &'a str {
    let (_, rest) = prompt.split_once(&format!("<{tag}>\n")).unwrap();
    rest.split_once(&format!("</{tag}>")).unwrap().0
}

#[test]
fn the_fixed_part_comes_first_and_is_the_same_for_all() {
    let prompts = prompts(&project([plan("01-01", "").task(), plan("01-02", "")]));
    let fixed: Vec<_> = prompts.iter().map(|prompt| prompt.split_once("<objective>").unwrap().0).collect();
    assert_eq!(fixed, [fixed[0]; 3]);
    assert!(
        ["PLANWAVE_REPORT", "already-satisfied", "question", "gate-wrong"].iter().all(|word| fixed[0].contains(word))
    );
    assert!(section(&prompts[1], "task_focus").contains("lines 21-27 of .planning/phases/01-work/01-01-PLAN.md"));
}

#[test]
fn it_lists_paths_that_exist_and_no_contents() {
    let task = "<task><name>Work</name><files>new.rs</files>\n<read_first>\n- src/a.rs:10-20 (the parser)\n\
                - 01-CONTEXT.md\n- src/gone.rs\n- ../outside.md\n</read_first><action>SECRET ACTION</action></task>";
    let plan = PlanFile::new("01-01").raw_task(task);
    let context = "<context>\n@.claude/get-shit-done/workflows/execute-plan.md\n@.planning/STATE.md\n\
                   @/Users/user/shop/docs/design.md\n@.planning/PROJECT.md\n</context>\n<tasks>";
    let files = [
        "CLAUDE.md",
        ".planning/phases/01-work/01-CONTEXT.md",
        "src/a.rs",
        "docs/design.md",
        ".planning/STATE.md",
        ".claude/get-shit-done/workflows/execute-plan.md",
        "../outside.md",
    ];
    let sandbox = Sandbox::bare().file(&plan.path(), plan.text().replace("<tasks>", context));
    let sandbox = files.iter().fold(sandbox, |sandbox, path| sandbox.file(path, "SECRET"));
    let prompt = &prompts(&sandbox)[0];
    let listed: Vec<_> = section(prompt, "files_to_read").lines().map(|line| &line[2..]).collect();
    assert_eq!(listed, [&[plan.path().as_str()], &files[..4]].concat());
    assert!(section(prompt, "available").contains("- .planning/STATE.md (1 KB): ") && !prompt.contains("execute-plan"));
    assert_eq!(section(prompt, "files_to_write"), "- new.rs\n");
    assert!(!prompt.contains("SECRET"));
}

#[test]
fn checks_are_shown_as_they_will_run() {
    let sandbox = project([PlanFile::new("01-01").task_on("a", "cd /Users/user/shop &amp;&amp; npm test")]);
    let prompt = &prompts(&sandbox)[0];
    assert!(section(prompt, "checks").contains(&format!("\ncd {} && npm test\n", sandbox.root.display())), "{prompt}");
    assert!(section(prompt, "task_focus").contains("absolute paths") && !prompt.contains("/Users/user"), "{prompt}");
}

#[test]
fn preconditions_and_test_first_are_spelt_out() {
    let task = "<task tdd=\"true\"><name>Work</name><precondition>The database is up</precondition><action>Do.</action></task>";
    let prompts = prompts(&project([PlanFile::new("01-01").raw_task(task).task()]));
    for phrase in ["does not hold: The database is up", "test first"] {
        assert!(prompts[0].contains(phrase) && !prompts[1].contains(phrase), "{phrase}");
    }
}

#[test]
fn a_project_can_replace_the_prompt() {
    let path = ".planning/templates/task.md";
    let sandbox = project([plan("01-01", "")]).file(path, "\u{feff}Do {{ plan }}/{{ number }}.\r\n");
    assert_eq!(prompts(&sandbox), ["Do 01-01/1.\n"]);
    for (broken, place) in [("{{ plna }}", ":1"), ("{% if %}", ":1"), ("\n", "` is empty")] {
        sandbox.write(path, broken);
        sandbox.run(&["execute-phase", "1", "--dry-run"]).exits(2).says(&format!("{path}{place}"));
    }
}

#[test]
fn a_run_sends_the_dry_runs_prompt_and_then_adds_notes_and_feedback() {
    let agent =
        r#"case $ID-$PLANWAVE_ATTEMPT in *-1-1) work; report done "Use port 81";; *-2-1) touch other;; *) work;; esac"#;
    let sandbox = Sandbox::new().plan(plan("01-01", "").task()).agent(agent).commit();
    let shown = prompts(&sandbox);
    sandbox.run(&["execute-phase", "1"]).exits(0);
    assert_eq!(sandbox.prompt("01-01-1-1"), shown[0]);
    assert!(section(&sandbox.prompt("01-01-2-1"), "earlier_notes").contains("Use port 81"));
    assert!(section(&sandbox.prompt("01-01-2-2"), "feedback").contains("test -f 01-01-2.txt"));
}

#[test]
fn a_prompt_never_points_from_a_worktree_to_the_checkout() {
    let sandbox = Sandbox::new();
    let root = sandbox.root.display().to_string();
    let plan = PlanFile::new("01-01").task_on(&format!("{root}/01-01-1.txt"), &format!("test -f {root}/01-01-1.txt"));
    let sandbox = sandbox.plan(plan).commit();
    let ran = sandbox.run(&["execute-phase", "1"]).exits(0);
    assert!(!ran.stdout.contains("does not declare"), "{}", ran.stdout);
    let prompt = sandbox.prompt("01-01-1-1");
    assert!(!prompt.contains(&root) && prompt.contains("absolute paths"), "{prompt}");
    assert_eq!(section(&prompt, "files_to_write"), "- 01-01-1.txt\n");
}
