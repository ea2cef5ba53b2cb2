use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::saved_forms;
use crate::support::{Sandbox, in_checkout};

const USER_FILE: &str = "../home/.config/planwave/planwave.toml";

fn effective(sandbox: &Sandbox, flags: &[&str]) -> Value {
    sandbox.run(&[&["doctor", "--json"], flags].concat()).json()["settings"].take()
}

#[test]
fn each_layer_outranks_those_below_it() {
    let gsd =
        r#"{"parallelization": {"enabled": true, "max_concurrent_agents": 7.0}, "workflow": {"use_worktrees": false}}"#;
    let sandbox = Sandbox::bare().file(".planning/config.json", gsd);
    assert_eq!(effective(&sandbox, &[])["jobs"], 7);
    sandbox.write(USER_FILE, "jobs = 6\n[harness.codex]\nargs = [\"a\"]\nprovider = \"mine\"\n");
    assert_eq!(effective(&sandbox, &[])["jobs"], 6);
    sandbox.write("planwave.toml", "jobs = 5\n[harness.codex]\nargs = [\"b\"]\n");
    let settings = effective(&sandbox, &[]);
    let codex = &settings["harness"]["codex"];
    assert_eq!(
        json!([settings["jobs"], settings["isolation"], codex["args"], codex["provider"]]),
        json!([5, "none", ["b"], "mine"])
    );
    sandbox.write("other.toml", "jobs = 3\n");
    assert_eq!(effective(&sandbox, &["--config", "other.toml"])["jobs"], 3);
    assert_eq!(effective(&sandbox.env("PLANWAVE_JOBS", "2"), &["--config", "other.toml"])["jobs"], 2);
}

#[test]
fn the_project_is_found_from_a_folder_inside_it() {
    let sandbox = Sandbox::bare().file(".planning/config.json", r#"{"parallelization": false}"#).file("a/b/c", "");
    assert_eq!(effective(&sandbox, &["-C", "a/b"])["jobs"], 1);
    sandbox.run(&["-C", "missing", "agents", "list"]).exits(2).says("no folder `missing`");
    sandbox.run(&["--config", "missing.toml", "agents", "list"]).exits(2).says("missing.toml");
}

#[test]
fn variables_take_every_kind_of_value() {
    let variables = [
        ("SANDBOX", "1"),
        ("GIT_HOOKS", "No"),
        ("BUDGET", "2.5"),
        ("IDLE_TIMEOUT", "90s"),
        ("REMOTE", "7"),
        ("JOBS", ""),
    ];
    let sandbox = variables
        .iter()
        .fold(Sandbox::bare(), |sandbox, (name, value)| sandbox.env(&format!("PLANWAVE_{name}"), value));
    let settings = effective(&sandbox, &[]);
    assert_eq!(
        json!(variables.map(|(name, _)| &settings[name.to_lowercase()])),
        json!([true, false, 2.5, "1m 30s", "7", 4])
    );
    sandbox
        .env("PLANWAVE_SCOPE", "loose")
        .run(&["agents", "list"])
        .exits(2)
        .says("`PLANWAVE_SCOPE` is `loose`")
        .says("`strict`");
}

#[test]
fn a_programs_path_starts_at_the_project_root_or_at_home() {
    let toml = "harness.a.command = \"./tools/a 'x y'\"\nharness.b.command = [\"~/b\"]\nharness.c.command = [\"sh\"]\n";
    let sandbox = Sandbox::bare().settings(toml).file("sub/file", "");
    let harnesses = effective(&sandbox, &["-C", "sub"])["harness"].take();
    let expected = json!([[sandbox.root.join("tools/a"), "x y"], [sandbox.home.join("b")], ["sh"]]);
    assert_eq!(json!(["a", "b", "c"].map(|name| &harnesses[name]["command"])), expected);
}

#[test]
fn saved_forms_read_alike() {
    let sandbox = Sandbox::bare();
    let ours = saved_forms("jobs = 2\n[specialist.zeta]\nfiles = \"*.é\"\n[specialist.alpha]\nmodel = \"opus\"\n");
    for (ours, gsd) in ours.into_iter().zip(saved_forms("{\n\"workflow\": {\"auto_advance\": true}\n}\n")) {
        sandbox.write("planwave.toml", ours);
        sandbox.write(".planning/config.json", gsd);
        let settings = effective(&sandbox, &[]);
        assert_eq!(
            json!([settings["jobs"], settings["auto"], settings["specialist"]["zeta"]["files"]]),
            json!([2, true, ["*.é"]])
        );
        assert_eq!(settings["specialist"].as_object().unwrap().keys().collect::<Vec<_>>(), ["zeta", "alpha"]);
    }
}

#[test]
fn an_unknown_key_is_a_located_warning() {
    let sandbox = Sandbox::bare().settings("\nmax-attempts = 2\n[harness.x]\ncomand = [\"x\"]\njobs = 2\n");
    let ran = sandbox.run(&["agents", "list"]).exits(0);
    let ran = ran.says("planwave.toml:2").says("did you mean `max_attempts`?");
    ran.says("`harness.x.comand`").says("did you mean `command`?").says("`jobs` belongs at the top");
}

#[test]
fn a_bad_value_is_a_located_error() {
    let cases = [
        ("jobs = 0", "1 or more"),
        ("jobs = \"many\"", "1 or more"),
        ("idle_timeout = 10", "with its unit"),
        ("budget = -1", "above 0"),
        ("scope = \"loose\"", "`report` or `strict`"),
        ("scope = “strict”", "typographic quotes"),
        ("jobs\u{a0}= 2", "no-break space"),
        ("harness = \"codex\"", "`default_harness`"),
        ("harness.x.command = []", "a program"),
        ("harness.x.models.huge = \"m\"", "`powerful`"),
        ("remote = \"b\"", "duplicate"),
    ];
    for (line, reason) in cases {
        let sandbox = Sandbox::bare().settings(&format!("remote = \"a\"\n{line}\n"));
        let ran = sandbox.run(&["agents", "list", "--json"]).exits(2).says("planwave.toml:2").says(reason);
        assert_eq!(ran.says(&line.replace('\u{a0}', " ")).json()["code"], "invalid_settings");
    }
}

#[test]
fn a_broken_gsd_config_is_reported_and_passed_over() {
    let sandbox = Sandbox::bare().file(".planning/config.json", "{\n\"parallelization\": false,\n}");
    sandbox.run(&["agents", "list"]).exits(0).says("config.json:3").says("not valid JSON");
}

#[test]
fn the_reference_lists_exactly_the_real_settings_and_defaults() {
    let page = std::fs::read_to_string(in_checkout("docs/settings.md")).unwrap();
    let rows = |heading: &str| {
        let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
        let cells = section.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` | "));
        cells.map(|(key, rest)| (key, rest.split(" | ").next().unwrap())).collect::<Vec<_>>()
    };
    let mut real = effective(&Sandbox::bare().settings("[harness.x]\n[specialist.x]\n"), &[]);
    let [harness, specialist] =
        ["harness", "specialist"].map(|table| real.as_object_mut().unwrap().remove(table).unwrap());
    for (heading, real) in [("Keys", &real), ("Harnesses", &harness["x"]), ("Specialists", &specialist["x"])] {
        let documented: BTreeSet<_> = rows(heading).into_iter().map(|(key, _)| key).collect();
        assert_eq!(documented, real.as_object().unwrap().keys().map(String::as_str).collect());
    }
    for (key, default) in rows("Keys") {
        let stated = default.strip_prefix('`').map_or(Value::Null, |code| code.trim_end_matches('`').parse().unwrap());
        assert_eq!(stated, real[key], "{key}");
    }
}
