//! What the text of tests shows: where they are, and whether an edit weakens them.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// A module with a body, or one that is only declared if no code follows it.
static INLINE_TESTS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)#\[cfg\(test\)\]\s*(?:pub |pub\(\w+\) )?mod \w+(?:\s*\{|;\s*$)"));
static ASSERTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)\b(?:assert|expect\(|should\b|require\.[A-Z]|t\.(?:Error|Fatal|is|equal))"));
static EVASION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m-u)\b(?:it|test|describe|suite|context|t|ctx|this|mark|pytest|unittest|concurrent|serial)\.(?:skip|only|todo)\b",
        r#"|\.only\b|\.(?:skip|todo)\(\s*['"`]|\bx(?:it|test|describe)\("#,
        r#"|(?:['"`]|\b(?:it|test|describe)\(\w+),\s*\{(?u:[^{}()])*\b(?:todo|skip): *[a-zA-Z'"`!]|(?:^|[ \t@<;])skip\b *[(>]"#,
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

pub(super) fn pattern(text: &str) -> Regex {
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

#[cfg(test)]
mod tests {
    use super::*;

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
            ("test('adds', { timeout: 5,\n skip: true }, () => { assert.equal(f(), 1) })", true),
            ("test(adds, { todo: true }, () => { assert.equal(f(), 1) })", true),
            ("withDb.skip('adds', () => { assert.equal(f(), 1) })", true),
            ("withDb.only('adds', () => { assert.equal(f(), 1) })", true),
            ("test('adds', { skip: true }, () => { assert.equal(f(), 1) })", true),
            ("test('b', () => { ok(); expect(g()).toBe(1) })", true),
            ("test('a', () => { assert.ok(true) })", true),
            ("test.skip('a', () => { assert.equal(f(), 1) })", true),
        ] {
            assert_eq!(blunts(old, new), expected, "{new}");
        }
    }
}
