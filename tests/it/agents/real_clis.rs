//! The five real CLIs, headless, against the scripted model.

use serde_json::{Value, json};

use super::{AWKWARD, RUN, health, launch_folders, one_task, with_specialist};
use crate::support::real::{Real, work};
use crate::support::{PlanFile, Sandbox, wait_until};

const ROLE: &str = "You write careful Python.";

/// A reply that makes Aider create a file.
fn aider_writes(file: &str) -> Value {
    json!({"text": format!("{file}\n```\n<<<<<<< SEARCH\n=======\nwritten\n>>>>>>> REPLACE\n```\nFirst reply.")})
}

pub(super) fn completes_tasks_in_one_session(cli: &str, harness: &str, model: &str) {
    let settings = format!(
        "default_harness = \"{harness}\"\nmax_attempts = 1\n\
         [harness.{harness}.models]\npowerful = \"{model}\""
    );
    let sandbox = Sandbox::new().settings(&settings).plan(PlanFile::new("01-01").task().task());
    let steps = match cli {
        "aider" => vec![aider_writes("01-01-1.txt"), aider_writes("01-01-2.txt")],
        _ => vec![
            json!({"shell": "echo 1 > 01-01-1.txt"}),
            json!({"text": "First reply."}),
            json!({"shell": "echo 2 > 01-01-2.txt"}),
        ],
    };
    let role = format!("{ROLE}\n{AWKWARD}");
    let Some(real) = Real::new(with_specialist(sandbox, &role), &[cli], &steps) else { return };
    let run = real.run(RUN).exits(0).json();
    assert!(real.has("01-01-1.txt") && real.has("01-01-2.txt") && !real.out.join("ran").exists());
    assert_eq!(real.git(&["status", "--porcelain"]), "");

    let requests = real.requests();
    for request in &requests {
        assert!(model.ends_with(&request.model), "{} on {}", request.model, request.route);
        assert!(request.text.contains(&role) && request.text.contains("01-01-PLAN.md"));
    }
    assert!(requests.last().unwrap().text.contains("First reply."), "the second task had a new session");

    // Both tasks made the same requests, so a total that was counted twice would show.
    let [first, second] = [0, 1].map(|task| run["plans"][0]["tasks"][task]["cost_usd"].as_f64());
    assert_eq!(first.is_some_and(|cost| cost > 0.0), !matches!(cli, "codex" | "gemini"));
    assert!((first.unwrap_or(0.0) - second.unwrap_or(0.0)).abs() < 1e-6, "{first:?} and {second:?}");
}

fn reports_a_bad_key(cli: &str) {
    let sandbox = one_task("").settings(&format!("default_harness = \"{cli}\"\nmax_attempts = 3"));
    let Some(real) = Real::new(sandbox, &[cli], &[json!({"status": 401, "repeat": true})]) else { return };
    assert_ne!(real.start(RUN).finish().says("log in").code, Some(0));
    // Left alone, Claude Code makes eleven requests over three minutes, and that for each attempt.
    assert!(real.requests().len() <= 5, "{} requests", real.requests().len());
    let outcome: Value = serde_json::from_str(&real.read(launch_folders(&real)[0].join("outcome.json"))).unwrap();
    assert_eq!((&outcome["failure"]["kind"], launch_folders(&real).len()), (&"login".into(), 1));
}

macro_rules! cli_tests {
    ($($cli:ident: $model:literal,)*) => {$(
        mod $cli {
            #[test]
            fn completes_a_task_and_resumes_its_session_for_the_next() {
                super::completes_tasks_in_one_session(stringify!($cli), stringify!($cli), $model);
            }

            #[test]
            fn a_bad_key_is_a_login_failure() {
                super::reports_a_bad_key(stringify!($cli));
            }
        }
    )*};
}

cli_tests! {
    claude: "claude-opus-4-5",
    codex: "gpt-5.5",
    opencode: "anthropic/claude-opus-4-5",
    gemini: "gemini-2.5-pro",
    aider: "openai/gpt-4.1",
}

#[test]
fn claude_completes_two_waves_with_a_specialist_and_a_fallback() {
    let task = |id: &str, specialist: &str| {
        PlanFile::new(id).raw_task(&format!(
            "<task type=\"auto\" specialist=\"{specialist}\"><name>Write it</name><files>{id}-1.txt</files>\
             <action>Write it.</action><verify>test -f {id}-1.txt</verify></task>"
        ))
    };
    let sandbox = Sandbox::new()
        .file(
            ".claude/agents/python-pro.md",
            format!("---\nname: python-pro\ndescription: Python\nmodel: opus\n---\n{ROLE}"),
        )
        .file(".planning/available_agents.md", "# Available Specialists\n\n- **python-pro**: Python\n")
        .file(".planning/config.json", r#"{"model_profile": "balanced", "workflow": {"verifier": false}}"#)
        .plan(task("01-01", "python-pro").with("wave: 1"))
        .plan(task("01-02", "rust-pro").with("wave: 2").after("01-01"))
        .commit();
    // With no settings at all, the installed CLI is found.
    std::fs::remove_dir_all(sandbox.home.join(".config")).unwrap();
    let Some(real) = Real::new(sandbox, &["claude"], &[work()]) else { return };

    let run = real.run(RUN).exits(0).says("`rust-pro`").json();
    let ran_as = |plan: usize| ["agent", "harness"].map(|field| run["plans"][plan]["tasks"][0][field].clone());
    assert_eq!([ran_as(0), ran_as(1)], [["python-pro", "claude"], ["gsd-executor", "claude"]]);
    assert!(real.has("01-02-1.txt") && real.has(".planning/phases/01-work/01-02-SUMMARY.md"));

    let seen: Vec<_> = real
        .requests()
        .into_iter()
        .map(|request| {
            let family = request.model.split('-').nth(1).unwrap().to_owned();
            (request.text.contains("Plan 01-02"), family, request.text.contains(ROLE))
        })
        .collect();
    let (specialist, fallback) = ((false, "opus".to_owned(), true), (true, "sonnet".to_owned(), false));
    assert_eq!(seen, [specialist.clone(), specialist, fallback.clone(), fallback]);
}

#[test]
fn one_phase_runs_across_three_harnesses() {
    let clis = ["claude", "codex", "gemini"];
    let mut sandbox = Sandbox::new();
    let mut settings = String::new();
    for (number, cli) in (1..).zip(clis) {
        let role =
            format!("---\nname: on-{cli}\ndescription: Works\nmodel: sonnet\n---\nYou are the {cli} specialist.");
        sandbox = sandbox.file(&format!(".claude/agents/on-{cli}.md"), role);
        sandbox = sandbox.plan(PlanFile::new(&format!("01-0{number}")).with("wave: 1").task());
        settings += &format!("[specialist.on-{cli}]\nfiles = [\"01-0{number}-*\"]\nharness = \"{cli}\"\n");
    }
    let Some(real) = Real::new(sandbox.settings(&settings).commit(), &clis, &[work()]) else { return };
    let run = real.run(RUN).exits(0).json();
    assert_eq!([0, 1, 2].map(|plan| run["plans"][plan]["tasks"][0]["harness"].clone()), clis);

    let requests = real.requests();
    for (cli, family) in clis.into_iter().zip(["claude-sonnet", "gpt-", "gemini-"]) {
        let own: Vec<_> =
            requests.iter().filter(|request| request.text.contains(&format!("the {cli} specialist"))).collect();
        assert!(!own.is_empty() && own.iter().all(|request| request.model.starts_with(family)), "{cli}");
    }
}

#[test]
fn a_member_can_call_planwaves_mcp_tools() {
    let calls = [
        ("codex", json!({"tool": "exec", "args": "text(await tools.mcp__planwave__list_agent_templates({}))"})),
        ("opencode", json!({"tool": "planwave_list_agent_templates", "args": {}})),
        ("gemini", json!({"tool": "mcp_planwave_list_agent_templates", "args": {}})),
    ];
    for (cli, call) in calls {
        let Some(real) = Real::new(Sandbox::new(), &[cli], &[call]) else { return };
        let launch = ["launch", "tester", "--task", "Look.", "--harness", cli, "--can-use-mcp", "--json"];
        let record = real.run(&launch).exits(0).json();
        wait_until("it ends", || health(&real, record["runtime_handle"].as_str().unwrap()) == "dead");
        let heard: Vec<_> = real.requests().iter().map(|request| request.text.contains("researcher")).collect();
        assert_eq!(heard, [false, true], "{cli}");
    }
}

#[test]
fn an_agent_can_write_its_report_with_its_file_tool() {
    let report = r#"{"status": "question", "notes": "Red or blue?"}"#;
    for (cli, tool, path) in
        [("claude", "Write", "file_path"), ("opencode", "write", "filePath"), ("gemini", "write_file", "file_path")]
    {
        let steps = [
            json!({"shell": "echo \"report at $PLANWAVE_REPORT\""}),
            json!({"tool": tool, "args": {path: "$1", "content": report}, "match": r"report at (/\S+\.json)"}),
        ];
        let Some(real) = Real::new(one_task(&format!("default_harness = \"{cli}\"")), &[cli], &steps) else { return };
        assert_eq!(real.run(RUN).says("Red or blue?").json()["plans"][0]["state"], "waiting", "{cli}");
        let left = std::fs::read_dir(real.beside("tmp")).unwrap().flatten();
        assert!(!left.into_iter().any(|entry| entry.file_name().to_string_lossy().starts_with("planwave-TMRT")));
    }
}

#[test]
fn codex_can_write_its_report_from_its_sandbox() {
    let steps = [json!({"shell": r#"echo '{"status": "question", "notes": "Red or blue?"}' > "$PLANWAVE_REPORT""#})];
    let Some(real) = Real::new(one_task("default_harness = \"codex\""), &["codex"], &steps) else { return };
    real.run(RUN).exits(3).says("Red or blue?");
}
