//! The settings and scripts that gates run under, which set the bar for a task.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::test_source::{blunts, pattern};

/// What says, in a manifest, how checks run. The rest, such as dependencies, is the work's own business.
const PACKAGE_KEYS: [&str; 8] = ["scripts", "jest", "mocha", "ava", "tap", "eslintConfig", "eslintIgnore", "c8"];
const CARGO_KEYS: [&str; 6] = ["lints", "test", "workspace.lints", "package.autotests", "lib.test", "lib.doctest"];
const PYTHON_KEYS: [&str; 6] = ["tool.pytest", "tool.ruff", "tool.mypy", "tool.pyright", "tool.coverage", "tool.tox"];

/// Manifests that are mostly dependencies, in a form that cannot be taken apart.
const MIXED: [&str; 6] = ["go.mod", "setup.py", "pom.xml", "build.gradle", "build.gradle.kts", "deno.json"];

/// How an action speaks of the way that tests are run.
static ABOUT_RUNNER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u)\b(?:scripts?|config\w*|settings?|runner|set ?up|addopts|testpaths|migrat\w+|switch\w*)\b|\[tool\.")
});

/// Whether an edit of a manifest changes which of its tests run, although `action` does not speak of that.
pub(crate) fn reselects_tests(path: &Path, (old, new): (&str, &str), action: &str) -> bool {
    let selection = |text: &str| match path.file_name()?.to_str()? {
        "package.json" => Some(serde_json::from_str::<Value>(text).ok()?["scripts"]["test"].as_str()?.to_owned()),
        "pyproject.toml" => {
            let options = &toml::from_str::<Value>(text).ok()?["tool"]["pytest"]["ini_options"];
            Some(format!("{} {}", options["addopts"], options["testpaths"]))
        }
        _ => None,
    };
    let Some(old) = selection(old).filter(|old| !old.contains("no test specified")) else { return false };
    // More commands may come before or after it.
    let is_chained = |new: &str| format!("&& {new} &&").contains(&format!("&& {old} &&"));
    let is_path = |word: &str| word.contains(['.', '/']) && !word.starts_with('-');
    let names_more = |new: &str| {
        let more = new.strip_prefix(&format!("{old} "));
        old.rsplit(' ').next().is_some_and(is_path) && more.is_some_and(|more| more.split(' ').all(is_path))
    };
    let is_kept = selection(new).is_some_and(|new| is_chained(&new) || names_more(&new));
    !is_kept && !ABOUT_RUNNER.is_match(action)
}

/// Whether it lists a project's dependencies, whatever else it holds.
pub(crate) fn is_manifest(path: &Path) -> bool {
    ["package.json", "Cargo.toml", "pyproject.toml"].iter().chain(&MIXED).any(|name| path.ends_with(name))
}

/// Whether a script's name says that it checks something.
pub(crate) fn is_named_like_a_check(path: &Path) -> bool {
    let words = ["assert", "check", "checks", "ci", "gate", "lint", "smoke", "validate", "verify"];
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    stem.split(['-', '_', '.']).any(|word| words.contains(&word))
}

/// What a settings file would hold if the work had left the bar alone. `None` if it has.
pub(crate) fn with_old_bar(path: &Path, old: &str, new: &str) -> Option<String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let toml = |keys: &[&str]| {
        let [old, new] = [old, new].map(|text| toml::from_str::<Value>(text).ok());
        toml::to_string(&restore(&old?, new?, keys)?).ok()
    };
    match &*name {
        "package.json" => {
            let [old, new] = [old, new].map(|text| serde_json::from_str::<Value>(text).ok());
            restore(&old?, new?, &PACKAGE_KEYS).map(|manifest| manifest.to_string())
        }
        "Cargo.toml" => toml(&CARGO_KEYS),
        "pyproject.toml" => toml(&PYTHON_KEYS),
        name if MIXED.contains(&name) && !blunts(old, new) => None,
        _ => (old != new).then(|| old.to_owned()),
    }
}

/// `new` with `keys` as they are in `old`, unless that changes nothing.
fn restore(old: &Value, new: Value, keys: &[&str]) -> Option<Value> {
    let mut restored = new.clone();
    for key in keys {
        let (parent, name) = key.split_once('.').map_or((String::new(), *key), |(top, name)| (format!("/{top}"), name));
        let Some(table) = restored.pointer_mut(&parent).and_then(Value::as_object_mut) else { continue };
        match (old.pointer(&format!("{parent}/{name}")), table.get_mut(name)) {
            // A script that was not there before was no bar.
            (Some(Value::Object(old)), Some(Value::Object(new))) if name == "scripts" => new.extend(old.clone()),
            (None, _) if name == "scripts" => {}
            (Some(old), _) => drop(table.insert(name.to_owned(), old.clone())),
            (None, _) => drop(table.remove(name)),
        }
    }
    (restored != new).then_some(restored)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_how_checks_run_is_put_back_in_a_manifest() {
        let package = r#"{"scripts": {"test": "jest"}}"#;
        let project = "[project]\nname = \"a\"\n";
        for (path, old, new, expected) in [
            ("package.json", package, r#"{"scripts": {"test": "jest", "b": "c"}, "dependencies": {"a": "1"}}"#, None),
            (
                "package.json",
                package,
                r#"{"scripts": {"test": ":"}, "a": 1}"#,
                Some(r#"{"scripts":{"test":"jest"},"a":1}"#),
            ),
            ("pyproject.toml", project, "[project]\nname = \"b\"\n", None),
            ("go.mod", "module a", "module a\nrequire b v1", None),
            ("Makefile", "test:\n\tpytest", "test:\n\ttrue", Some("test:\n\tpytest")),
        ] {
            assert_eq!(with_old_bar(path.as_ref(), old, new).as_deref(), expected, "{new}");
        }
        let deselecting = format!("{project}[tool.pytest.ini_options]\naddopts = \"-k none\"\n");
        assert!(!with_old_bar("pyproject.toml".as_ref(), project, &deselecting).unwrap().contains("addopts"));
    }

    #[test]
    fn a_test_script_may_grow_but_not_change_unasked() {
        let package = |script: &str| format!(r#"{{"scripts": {{"test": "{script}"}}}}"#);
        for (old, new, action, expected) in [
            ("jest", "jest new.test.js", "Add the cart and its test.", true),
            ("jest", "jest new.test.js", "Change the test script.", false),
            ("jest a.test.js", "jest a.test.js b.test.js", "Add the cart.", false),
            ("jest", "tsc && jest && eslint", "Add the cart.", false),
            ("echo no test specified", "jest", "Add the cart.", false),
        ] {
            let texts = (&*package(old), &*package(new));
            assert_eq!(reselects_tests("package.json".as_ref(), texts, action), expected, "{new}");
        }
    }
}
