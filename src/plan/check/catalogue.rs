//! The programs that plans commonly run, by what they do.

/// Programs that run the rest of their words as a command.
pub(super) const WRAPPERS: &[&str] =
    &["env", "time", "timeout", "nice", "exec", "xargs", "npx", "bunx", "pnpx", "uvx", "xvfb-run", "cross-env"];
/// Programs whose arguments name a script, a target or a subcommand.
pub(super) const DRIVERS: &[&str] = &[
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "deno",
    "cargo",
    "go",
    "make",
    "just",
    "task",
    "mvn",
    "mvnw",
    "gradle",
    "gradlew",
    "dotnet",
    "mix",
    "swift",
    "flutter",
    "dart",
    "turbo",
    "nx",
    "composer",
    "rake",
    "rails",
    "zig",
    "sbt",
    "bazel",
    "cmake",
    "next",
    "vite",
    "astro",
    "mkdocs",
    "ng",
    "uv",
    "poetry",
    "xcodebuild",
    "playwright",
    "tauri",
    "hugo",
    "R",
];
pub(super) const TEST_RUNNERS: &[&str] =
    &["pytest", "unittest", "vitest", "jest", "mocha", "bats", "rspec", "phpunit", "ctest", "tox"];
pub(super) const CHECKERS: &[&str] = &[
    "tsc",
    "vue-tsc",
    "svelte-check",
    "eslint",
    "biome",
    "ruff",
    "mypy",
    "pyright",
    "flake8",
    "pylint",
    "py_compile",
    "compileall",
    "golangci-lint",
    "staticcheck",
    "shellcheck",
    "yamllint",
    "actionlint",
    "rubocop",
    "phpstan",
    "tsup",
];
pub(super) const BUILD_TARGETS: &[&str] = &[
    "build",
    "check",
    "compile",
    "lint",
    "clippy",
    "vet",
    "typecheck",
    "type-check",
    "analyze",
    "tsc",
    "assemble",
    "package",
];
pub(super) const INTERPRETERS: &[&str] =
    &["python", "python3", "node", "tsx", "ts-node", "ruby", "perl", "php", "Rscript", "bun", "deno"];
pub(super) const SEARCHES: &[&str] = &["grep", "egrep", "fgrep", "rg"];
pub(super) const PROBES: &[&str] = &["test", "[", "[[", "ls", "stat", "cmp", "diff", "which"];
/// These show their input, and succeed whatever it is.
pub(super) const VIEWERS: &[&str] =
    &["tail", "head", "tee", "cat", "less", "more", "sort", "uniq", "wc", "cut", "tr", "column", "sed", "nl"];
pub(super) const PRINTERS: &[&str] = &["echo", "printf", "find", "tree", "file", "du", "pwd", "date", ":"];
pub(super) const SET_UP: &[&str] =
    &["cd", "pushd", "popd", "export", "source", ".", "set", "unset", "mkdir", "trap", "local", "shopt"];
const OTHERS: &[&str] = &[
    "bash",
    "sh",
    "git",
    "jq",
    "yq",
    "awk",
    "curl",
    "wget",
    "docker",
    "docker-compose",
    "kubectl",
    "terraform",
    "pip",
    "true",
    "false",
    "exit",
    "rm",
    "prettier",
    "black",
    "gofmt",
    "java",
    "gcc",
    "rustc",
    "psql",
    "sqlite3",
    "gh",
    "uvicorn",
    "command",
    "touch",
    "sleep",
    "seq",
];

/// Whether a word names a program that plans commonly run.
pub(super) fn is_known(word: &str) -> bool {
    let lists =
        [WRAPPERS, DRIVERS, TEST_RUNNERS, CHECKERS, INTERPRETERS, SEARCHES, PROBES, VIEWERS, PRINTERS, SET_UP, OTHERS];
    lists.iter().any(|list| list.contains(&base_name(word)))
}

pub(super) fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
