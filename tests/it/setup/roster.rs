use serde_json::{Value, json};

use super::saved_forms;
use crate::support::{PlanFile, Sandbox, corpus};

fn role(name: &str) -> String {
    format!("---\nname: {name}\ndescription: Knows {name}\n---\nBe {name}.\n")
}

fn names(agents: &Value) -> Vec<&str> {
    agents.as_array().unwrap().iter().map(|agent| agent["name"].as_str().unwrap()).collect()
}

fn listed(sandbox: &Sandbox, name: &str) -> Value {
    let roster = sandbox.run(&["agents", "list", "--json"]).exits(0).json();
    let found = roster["agents"].as_array().unwrap().iter().find(|agent| agent["name"] == name);
    found.unwrap_or_else(|| panic!("no `{name}` in {roster:#}")).clone()
}

#[test]
fn enumerate_finds_the_project_the_user_and_enabled_plugins() {
    let sandbox = Sandbox::new();
    let plugin = |name: &str| sandbox.home.join(".claude/plugins/cache/market").join(name).join("1.0");
    let registry = json!({"version": 2, "plugins": {
        "lang@market": [{"scope": "user", "installPath": plugin("lang")}],
        "off@market": [{"scope": "user", "installPath": plugin("off")}],
        "other@market": [{"scope": "project", "projectPath": "/another", "installPath": plugin("other")}],
    }});
    sandbox.write("../home/.claude/plugins/installed_plugins.json", registry.to_string());
    sandbox.write("../home/.claude/settings.json", r#"{"enabledPlugins": {"off@market": false}}"#);
    for name in ["lang", "off", "other"] {
        sandbox.write(plugin(name).join("agents/python-pro.md").to_str().unwrap(), role("python-pro"));
    }
    sandbox.write("../home/.claude/agents/db.md", "---\ndescription: The user's\n---\n");
    sandbox.write("../home/.claude/agents/gsd-planner.md", role("gsd-planner"));
    sandbox.write("../home/.claude/agents/plain.md", "No frontmatter.\n");
    sandbox.write(".claude/agents/storage.md", role("db"));

    sandbox.run(&["agents", "enumerate"]).exits(0).says("3 specialists");
    let roster = sandbox.read(".planning/available_agents.md");
    assert!(roster.starts_with("# Available Specialists\n"));
    let entries: Vec<_> = roster.lines().filter(|line| line.starts_with("- ")).collect();
    assert_eq!(
        entries,
        ["- **db**: Knows db", "- **lang:python-pro**: Knows python-pro", "- **plain**: Specialist agent"]
    );
    assert_eq!(listed(&sandbox, "lang:python-pro")["source"], "plugin");

    sandbox.run(&["agents", "enumerate", "--output", "docs/team.md"]).exits(0);
    assert!(sandbox.read("docs/team.md").contains("- **db**"));
}

#[test]
fn the_roster_file_decides_who_takes_tasks() {
    let sandbox = Sandbox::bare().file(".claude/agents/db.md", role("db")).file(".claude/agents/ui.md", role("ui"));
    for form in saved_forms("# Available\n\n- **db**: Data\n- `lang:go`: Go\n\n```\n- **ui**: example\n```\n") {
        sandbox.write(".planning/available_agents.md", form);
        let roster = sandbox.run(&["agents", "list", "--json"]).exits(0).json();
        assert_eq!(names(&roster["agents"]), ["gsd-executor", "db", "lang:go"]);
        assert_eq!(names(&roster["unlisted"]), ["implementer", "researcher", "reviewer", "tester", "ui"]);
    }
}

#[test]
fn a_role_file_is_read_although_it_is_not_yaml() {
    let sandbox = Sandbox::bare();
    let file = "---\nname: db\ndescription: Use when: \"slow\" [sic]\nmodel: opus\neffort: High\nwrite_scope: [**/*.sql]\n---\nBe.\n";
    for form in saved_forms(file) {
        sandbox.write(".claude/agents/x.md", form);
        let agent = listed(&sandbox, "db");
        let read = ["description", "model", "effort", "write_scope"].map(|key| &agent[key]);
        assert_eq!(json!(read), json!(["Use when: \"slow\" [sic]", "powerful", "high", ["**/*.sql"]]));
    }
    sandbox.write("planwave.toml", "[specialist.db]\nmodel = \"fast\"\n");
    assert_eq!(listed(&sandbox, "db")["model"], "fast");
}

#[test]
fn a_project_can_replace_a_built_in_role() {
    let sandbox = Sandbox::bare()
        .file(".planning/templates/roles/gsd-executor.md", "Ours.")
        .file(".planning/templates/roles/tester.md", role("tester"))
        .file("../home/.claude/agents/gsd-executor.md", role("gsd-executor"));
    let sources = ["gsd-executor", "tester", "reviewer"].map(|name| listed(&sandbox, name)["source"].take());
    assert_eq!(sources, ["project", "project", "built-in"]);
}

#[test]
fn every_real_project_has_readable_settings_and_a_roster() {
    let sandbox = Sandbox::bare();
    for project in corpus().unwrap_or_default() {
        let ran = sandbox.run(&["-C", project.to_str().unwrap(), "agents", "list", "--json"]).exits(0);
        assert_eq!(ran.stderr, "", "{}", project.display());
        let written = std::fs::read_to_string(project.join(".planning/available_agents.md")).unwrap_or_default();
        for name in written.lines().filter_map(|line| line.strip_prefix("- **")?.split("**").next()) {
            assert!(names(&ran.json()["agents"]).contains(&name), "{name}");
        }
    }
}

#[test]
fn an_unknown_effort_is_named_once_and_only_where_it_matters() {
    let task = r#"<task type="auto" specialist="db"><name>Work</name><action>Work.</action></task>"#;
    let sandbox = Sandbox::new().plan(PlanFile::new("01-01").raw_task(task).raw_task(task));
    let warnings = |effort: &str| {
        sandbox.write(".claude/agents/db.md", format!("---\neffort: {effort}\n---\nBe.\n"));
        let report = sandbox.run(&["validate", "--json"]).exits(0).json();
        report["diagnostics"].as_array().unwrap().iter().filter(|found| found["code"] == "unknown-effort").count()
    };
    assert_eq!(["Extra High", "inherit", "hgih"].map(warnings), [0, 0, 1]);
    sandbox.run(&["validate"]).says("`effort: hgih` in the role of `db` is ignored");
    sandbox.write("planwave.toml", "[specialist.db]\neffort = \"low\"\n");
    assert_eq!(warnings("hgih"), 0);
}
