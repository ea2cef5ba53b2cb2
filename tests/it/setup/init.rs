use serde_json::{Value, json};

use crate::support::Sandbox;

#[test]
fn the_starter_file_changes_nothing_and_each_line_of_it_is_valid() {
    let sandbox = Sandbox::new();
    let settings = || sandbox.run(&["doctor", "--json"]).json()["settings"].take();
    let before = settings();
    sandbox.run(&["init"]).exits(0).says("Created");
    assert_eq!(settings(), before);

    let starter = sandbox.read("planwave.toml");
    let lines = starter.lines().filter_map(|line| line.strip_prefix("# "));
    let settings_lines: Vec<_> = lines.filter(|line| line.contains(" = ") || line.starts_with('[')).collect();
    sandbox.write("planwave.toml", settings_lines.join("\n"));
    assert_eq!(sandbox.run(&["agents", "list"]).exits(0).stderr, "");
    let mut uncommented = settings();
    for example in ["default_harness", "specialist"] {
        uncommented[example] = before[example].clone();
    }
    assert_eq!(uncommented, before);
}

#[test]
fn nothing_that_exists_is_overwritten() {
    let sandbox = Sandbox::bare()
        .settings("jobs = 2 # mine\n")
        .file(".mcp.json", r#"{"mcpServers": {"other": {"command": "x"}}, "kept": 1}"#);
    sandbox.run(&["init", "--claude"]).exits(0);
    assert_eq!(sandbox.read("planwave.toml"), "jobs = 2 # mine\n");
    let servers = json!({"other": {"command": "x"}, "planwave": {"command": "planwave", "args": ["mcp"]}});
    let written: Value = serde_json::from_str(&sandbox.read(".mcp.json")).unwrap();
    assert_eq!(written, json!({"mcpServers": servers, "kept": 1}));
    assert!(sandbox.read(".claude/commands/planwave.md").contains("execute_phase"));

    let again = sandbox.run(&["init", "--claude", "--json"]).exits(0).json();
    assert_eq!([0, 1, 2].map(|file| &again["files"][file]["action"]), ["kept"; 3]);
}

#[test]
fn a_broken_mcp_config_is_left_alone() {
    let sandbox = Sandbox::bare().file(".mcp.json", "{oops");
    sandbox.run(&["init", "--mcp"]).exits(2).says("line 1");
    assert_eq!(sandbox.read(".mcp.json"), "{oops");
    assert!(!sandbox.has("planwave.toml"));
}

#[test]
fn completions_work_in_bash() {
    let sandbox = Sandbox::bare();
    let script = sandbox.run(&["completions", "bash"]).exits(0).stdout;
    sandbox.write(
        "complete.sh",
        script + "COMP_WORDS=(planwave exe); COMP_CWORD=1; _planwave planwave exe; echo $COMPREPLY",
    );
    assert_eq!(sandbox.program("bash").arg("complete.sh").output().unwrap().stdout, b"execute-phase\n");
}
