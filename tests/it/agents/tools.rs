//! A role's `tools`, and tools that a harness refuses.

use serde_json::json;

use super::{RUN, one_task};
use crate::support::Sandbox;
use crate::support::real::Real;

fn with_role(cli: &str, frontmatter: &str) -> Sandbox {
    let settings = format!("default_harness = \"{cli}\"\nreview = false\n[specialist.scribe]\nfiles = [\"*.txt\"]");
    one_task(&settings)
        .file(".claude/agents/scribe.md", format!("---\nname: scribe\n{frontmatter}\n---\nWrite."))
        .commit()
}

#[test]
fn claude_is_allowed_what_the_role_lists_and_denied_what_it_leaves_out() {
    for (frontmatter, allowed, denied) in [
        ("", "Bash,Read", "Bash(git push*)"),
        ("tools: Read, Write, WebFetch", "Read,Write,WebFetch", "Bash"),
        ("tools:\n  - Edit\n  - Bash(npm test *)", "Read,Edit,Bash(npm test *)", "Bash(git push*)"),
        ("tools: [Bash]\ndisallowedTools: WebSearch", "Bash,Read", "Edit,Write,NotebookEdit,Bash(git push*),WebSearch"),
    ] {
        let sandbox = with_role("claude", frontmatter);
        let program = sandbox.bin.join("claude");
        let sandbox = sandbox.script(program, r#"echo "$*" > "$OUT/args"; touch 01-01-1.txt"#);
        sandbox.run(RUN).exits(0);
        let args = sandbox.read(sandbox.out.join("args"));
        assert!(args.contains(&format!("--allowedTools {allowed} --disallowedTools {denied} --")), "{args}");
    }
}

#[test]
fn a_role_without_bash_is_offered_no_shell() {
    for (cli, shell, write) in
        [("claude", "Bash", "Write"), ("opencode", "bash", "write"), ("gemini", "run_shell_command", "write_file")]
    {
        let Some(real) = Real::new(with_role(cli, "tools: Read, Write"), &[cli], &[]) else { return };
        real.run(RUN).exits(1);
        let offered = |name| real.requests()[0].tools.iter().any(|tool| tool == name);
        assert_eq!((offered(shell), offered(write)), (false, true), "{cli}");
    }
}

#[test]
fn a_refused_tool_is_a_warning_of_the_plan() {
    for cli in ["claude", "opencode"] {
        let steps = [json!({"shell": "git push"}), json!({"shell": "touch 01-01-1.txt"})];
        let Some(real) = Real::new(with_role(cli, ""), &[cli], &steps) else { return };
        let warnings = real.run(RUN).exits(0).json()["plans"][0]["warnings"].to_string();
        assert!(warnings.to_lowercase().contains("refused its agent `bash git push`"), "{cli}: {warnings}");
    }
}
