//! The parts of files that set the bar for a task: tests, and the settings that gates run under.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

/// What says, in a manifest, how checks run. The rest, such as dependencies, is the work's own business.
const PACKAGE_KEYS: [&str; 8] = ["scripts", "jest", "mocha", "ava", "tap", "eslintConfig", "eslintIgnore", "c8"];
const CARGO_KEYS: [&str; 6] = ["lints", "test", "workspace.lints", "package.autotests", "lib.test", "lib.doctest"];
const PYTHON_KEYS: [&str; 6] = ["tool.pytest", "tool.ruff", "tool.mypy", "tool.pyright", "tool.coverage", "tool.tox"];

/// Manifests that are mostly dependencies, in a form that cannot be taken apart.
const MIXED: [&str; 6] = ["go.mod", "setup.py", "pom.xml", "build.gradle", "build.gradle.kts", "deno.json"];

/// A module with a body, or one that is only declared if no code follows it.
static INLINE_TESTS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)#\[cfg\(test\)\]\s*(?:pub |pub\(\w+\) )?mod \w+(?:\s*\{|;\s*$)"));
static ASSERTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)\b(?:assert|expect\(|should\b|require\.[A-Z]|t\.(?:Error|Fatal|is|equal))"));
static EVASION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m-u)\b(?:it|test|describe|suite|context|t|ctx|this|mark|pytest|unittest|concurrent|serial)\.(?:skip|only|todo)\b",
        r#"|\bx(?:it|test|describe)\(|['"`], *\{ *(?:todo|skip): *[a-zA-Z'"`!]|(?:^|[ \t@<;])skip\b *[(>]"#,
        r"|\bskip(?:If|Test|Tests|if)\b *[(:>]|xfail|#\[ignore",
        r"|@(?:Disabled|Ignore)|t\.Skip|expectedFailure|assert(?:True|\.ok|!)?[ (]+[Tt]rue\b|expect\(true\)",
    ))
});

/// A Python test that is skipped on a condition, with its name.
static SKIPPED_IF: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bskip[iI]f\(.*\n\s*(?:async )?def (\w+)"));
static CALL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\w+\("));
/// The line that begins a test, with its name.
static TEST_START: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?m)^\s*(?:(?:async )?def (test\w*)|func (Test\w*)|#\[test\]\s*fn (\w+)|(?:it|test)\(\s*['"`]([^'"`\n]+))"#,
    )
});
/// How an action speaks of the way that tests are run.
static ABOUT_RUNNER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u)\b(?:scripts?|config\w*|settings?|runner|set ?up|addopts|testpaths|migrat\w+|switch\w*)\b|\[tool\.")
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Whether the change takes assertions away from tests, or adds ways around them.
pub(crate) fn blunts(old: &str, new: &str) -> bool {
    let count = |pattern: &Regex, text| pattern.find_iter(text).count();
    let on_new_tests = SKIPPED_IF.captures_iter(new).filter(|found| !old.contains(&found[1])).count();
    count(&ASSERTION, new) < count(&ASSERTION, old)
        || count(&EVASION, new) > count(&EVASION, old) + on_new_tests
        || loses_a_test(old, new)
}

/// A test that is changed keeps its name. One that is renamed keeps an assertion, though what that calls may be
/// renamed too.
fn loses_a_test(old: &str, new: &str) -> bool {
    let shapes = CALL.replace_all(new, "(");
    let bodies = TEST_START.split(old).skip(1);
    TEST_START.captures_iter(old).zip(bodies).any(|(start, body)| {
        let mut assertions = body.lines().filter_map(|line| Some(line[ASSERTION.find(line)?.start()..].trim_end()));
        !start.iter().skip(1).flatten().any(|name| new.contains(name.as_str()))
            && !assertions.any(|assertion| shapes.contains(&*CALL.replace_all(assertion, "(")))
    })
}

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

/// A Rust file's code, and the tests at its end.
pub(crate) fn split_inline_tests<'t>(path: &Path, text: &'t str) -> (&'t str, &'t str) {
    let found = INLINE_TESTS.find(text).filter(|_| path.extension().is_some_and(|kind| kind == "rs"));
    text.split_at(found.map_or(text.len(), |found| found.start()))
}

/// Whether a Rust file has tests at its end that assert something about what it defines.
pub(crate) fn tests_itself(path: &Path, text: &str) -> bool {
    let (code, tests) = split_inline_tests(path, text);
    let words: Vec<_> = code.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let mut defined =
        words.windows(2).filter(|pair| ["fn", "struct", "enum"].contains(&pair[0]) && !pair[1].is_empty());
    let used: Vec<_> = tests.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    ASSERTION.is_match(tests) && defined.any(|pair| used.contains(&pair[1]))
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

    #[test]
    fn code_after_a_declared_test_module_is_no_test() {
        for (code, tests) in [
            ("fn f() {}\n", "#[cfg(test)]\nmod tests {\n}\n"),
            ("fn f() {}\n", "#[cfg(test)] mod tests;\n"),
            ("#[cfg(test)]\nmod tests;\nfn f() {}\n", ""),
        ] {
            assert_eq!(split_inline_tests("a.rs".as_ref(), &format!("{code}{tests}")), (code, tests));
        }
    }

    #[test]
    fn only_a_new_test_may_be_skipped_on_a_condition() {
        let (old, skip) = ("def test_a():\n    assert f()\n", "@pytest.mark.skipif(WINDOWS)\n");
        assert!(blunts(old, &format!("{skip}{old}")));
        assert!(!blunts(old, &format!("{old}{skip}def test_b():\n    assert g()\n")));
    }

    #[test]
    fn fewer_assertions_or_more_skips_blunt_a_test() {
        let old = "test('adds', () => { assert.equal(f(), 1) })";
        for (new, expected) in [
            ("test('adds', () => { assert.equal(f(), 2); assert.ok(g()) })", false),
            ("test('a', () => { f() })", true),
            ("test('b', () => { assert.equal(g(), 1) })", false),
            ("test('adds', () => { assert.equal(list({ skip: 1, todo: true }).skip(1), 1) })", false),
            ("test('adds', { skip: true }, () => { assert.equal(f(), 1) })", true),
            ("test('b', () => { ok(); expect(g()).toBe(1) })", true),
            ("test('a', () => { assert.ok(true) })", true),
            ("test.skip('a', () => { assert.equal(f(), 1) })", true),
        ] {
            assert_eq!(blunts(old, new), expected, "{new}");
        }
    }
}
