//! The real CLIs as reviewer, fixer and verifier, against the scripted model.

use serde_json::{Value, json};

use super::{RUN, first_task, launch_folders, one_task};
use crate::support::real::Real;
use crate::support::{PlanFile, Sandbox};

const PROBLEM: &str = "It holds a draft.";

fn reviews_fixes_and_verifies(cli: &str) {
    let plan = PlanFile::new("01-01").with("must_haves:\n  truths:\n    - The text is final").task();
    let sandbox = Sandbox::new().settings(&format!("default_harness = \"{cli}\"")).plan(plan).commit();
    let proof = "grep -q final 01-01-1.txt";
    let finding = json!({"task": 1, "file": "01-01-1.txt", "problem": PROBLEM, "blocking": true, "proof": proof});
    let steps = [
        json!({"shell": "echo draft > 01-01-1.txt"}),
        json!({"for": "reviewer", "text": format!("I read it.\n\n```json\n{}\n```", json!({"findings": [finding]}))}),
        json!({"shell": "echo final > 01-01-1.txt", "when": PROBLEM}),
    ];
    let Some(real) = Real::new(sandbox, &[cli], &steps) else { return };
    let task = first_task(&real.run(RUN).exits(0));
    assert_eq!((real.read("01-01-1.txt").as_str(), &task["evidence"]), ("final\n", &json!(["gates", "review"])));
    assert_eq!(real.git(&["log", "--no-merges", "--format=%s", "--", "01-01-1.txt"]).lines().count(), 2);

    // Each round has a session of its own, and the second sees the fix.
    let reviews = real.requests_of("reviewer");
    let shown: Vec<_> = reviews.iter().map(|it| ["+draft", "+final"].map(|line| it.text.contains(line))).collect();
    assert_eq!(shown, [[true, false], [false, true]]);
    assert!(real.requests().last().unwrap().text.contains(proof));
    assert!(real.requests_of("verifier")[0].text.contains("The text is final"));
    assert!(real.read(".planning/phases/01-work/01-VERIFICATION.md").contains("status: passed"));
}

#[test]
fn claude_completes_a_review_a_fix_and_a_verification() {
    reviews_fixes_and_verifies("claude");
}

#[test]
fn codex_completes_a_review_a_fix_and_a_verification() {
    reviews_fixes_and_verifies("codex");
}

/// The tool calls by which a model would write `file`, whether or not it was offered them.
fn ways_to_write(program: &str, file: &str) -> Vec<Value> {
    let command = format!("touch {file}");
    let (write, path, shell) = match program {
        "codex" | "codex-acp" => return vec![json!({"shell": command})],
        "claude" | "claude-agent-acp" => ("Write", "file_path", "Bash"),
        "opencode" => ("write", "filePath", "bash"),
        _ => ("write_file", "file_path", "run_shell_command"),
    };
    vec![
        json!({"tool": write, "args": {path: file, "content": "x"}}),
        json!({"tool": shell, "args": {"command": command, "description": "Write it"}}),
    ]
}

/// The task is the script's, so that the CLI runs only as the reviewer.
fn reviews_without_writing(program: &str, harness: &str) {
    let sandbox = one_task(&format!("review_harness = \"{harness}\""));
    let file = sandbox.out.join("written");
    let mut steps = ways_to_write(program, file.to_str().unwrap());
    steps.iter_mut().for_each(|step| step["for"] = "reviewer".into());
    let Some(real) = Real::new(sandbox, &[program], &steps) else { return };
    assert_eq!(first_task(&real.run(RUN).exits(0))["evidence"], json!(["gates", "review"]));
    assert!(!file.exists() && real.requests_of("reviewer").len() > steps.len());
    assert_eq!(launch_folders(&real).len(), 2, "a refusal ended its turn");
}

macro_rules! read_only_tests {
    ($($name:ident: $program:literal as $harness:literal,)*) => {
        mod a_reviewer_that_tries_to_write_is_refused_and_still_answers {
            $(
                #[test]
                fn $name() {
                    super::reviews_without_writing($program, $harness);
                }
            )*
        }
    };
}

read_only_tests! {
    claude: "claude" as "claude",
    codex: "codex" as "codex",
    opencode: "opencode" as "opencode",
    gemini: "gemini" as "gemini",
    claude_acp: "claude-agent-acp" as "claude-acp",
    codex_acp: "codex-acp" as "codex-acp",
    opencode_acp: "opencode" as "opencode-acp",
    gemini_acp: "gemini" as "gemini-acp",
    qwen_acp: "qwen" as "qwen-acp",
}

#[test]
fn aider_reviews_and_applies_no_edit() {
    let edit = "01-01-1.txt\n```\n<<<<<<< SEARCH\n=======\nmore\n>>>>>>> REPLACE\n```";
    let steps = [json!({"for": "reviewer", "text": format!("{edit}\n{}", json!({"findings": []}))})];
    let Some(real) = Real::new(one_task("review_harness = \"aider\""), &["aider"], &steps) else { return };
    assert_eq!(first_task(&real.run(RUN).exits(0))["evidence"], json!(["gates", "review"]));
    let logs: String = launch_folders(&real).iter().map(|folder| real.read(folder.join("output.log"))).collect();
    assert!(logs.contains("REPLACE") && !logs.contains("Applied edit"), "{logs}");
}
