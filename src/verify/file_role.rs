//! What a file is for, as far as its path tells.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileRole {
    /// A test, or a helper, fixture or snapshot of tests.
    Test,
    /// In a folder of fixtures outside the tests, which may as well be the product's own data.
    Fixture,
    /// It decides what a build, a linter or a test runner does.
    Setting,
    /// A package manager writes it.
    Lock,
    Other,
}

static LOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:\.lockb?|[.-]lock\.(?:json|ya?ml|hcl)|^go\.sum|^npm-shrinkwrap\.json|^Package\.resolved)$")
});

static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:package\.json|Cargo\.toml|pyproject\.toml|setup\.(?:cfg|py)|tox\.ini|pytest\.ini|noxfile\.py|mypy\.ini",
        r"|\.?ruff\.toml|\.flake8|\.?pylintrc|\.coveragerc|\.?clippy\.toml|(?:GNU)?[Mm]akefile|[Jj]ustfile|Rakefile",
        r"|Taskfile\.ya?ml|go\.mod|\.golangci\.\w+|pom\.xml|build\.gradle(?:\.kts)?|\.rspec|phpunit\.xml(?:\.dist)?",
        r"|[tj]sconfig[\w.-]*\.json|biome\.jsonc?|deno\.jsonc?|bunfig\.toml|\.npmrc|(?:nx|project|turbo)\.json",
        r"|\.(?:eslint|mocha|prettier|stylelint|nyc|c8)(?:rc[\w.]*|ignore)",
        r"|(?:jest|vitest|vite|playwright|cypress|eslint|karma|ava)\.(?:config|conf|setup|workspace)\.\w+)$",
    ))
});

static TEST_FILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^tests?[_.-]|[_.-](?:tests?|spec|cy|e2e)\.\w+$|[a-z0-9](?:Tests?|Spec|IT)\.\w+$|^conftest\.py$|\.snap$|\.bats$",
        r"|^expected\.|\.(?:expected|golden|approved)(?:\.\w+)?$",
    ))
});

static TEST_FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:^|/)(?:[Tt]ests|test|__(?:tests|mocks|snapshots|fixtures)__|spec|e2e|cypress|golden",
        r"|test[-_]?(?:data|utils?|helpers|support))/|(?:^|/)specs/.*\.(?:[cm]?[jt]sx?|py|rb)$",
    ))
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

impl FileRole {
    pub(crate) fn of(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if LOCK.is_match(&name) {
            Self::Lock
        } else if SETTING.is_match(&name) {
            Self::Setting
        } else if TEST_FOLDER.is_match(&path.to_string_lossy()) || (TEST_FILE.is_match(&name) && !name.ends_with(".md"))
        {
            Self::Test
        } else if path.ancestors().skip(1).any(|folder| folder.ends_with("fixtures")) {
            Self::Fixture
        } else {
            Self::Other
        }
    }
}

#[cfg(test)]
mod tests {
    use super::FileRole::{Fixture, Lock, Other, Setting, Test};
    use super::*;

    #[test]
    fn a_path_tells_its_role() {
        for (role, paths) in [
            (Test, "tests/a.rs src/a.test.ts test_a.py a_test.go src/CartTest.java test.js conftest.py src/a/tests.rs"),
            (Fixture, "fixtures/a.json app/fixtures/b/c.py"),
            (Test, "tests/fixtures/a.json src/__fixtures__/a specs/a.js src/test-utils/a.js expected.txt out/a.golden"),
            (Other, "specs/001-a/plan.md src/latest/a.js unexpected.js"),
            (Setting, "package.json web/vitest.config.ts Makefile tsconfig.build.json .eslintrc.cjs pyproject.toml"),
            (Lock, "Cargo.lock package-lock.json pnpm-lock.yaml go.sum"),
            (Other, "src/latest.ts contest.py docs/api-spec.md src/clock.js testing.md notes.txt"),
        ] {
            paths.split(' ').for_each(|path| assert_eq!(FileRole::of(Path::new(path)), role, "{path}"));
        }
    }
}
