//! Real Yarn, Bun, Poetry and Go projects: what a worktree needs, and the tests that close a phase, with no settings.

use std::path::Path;

use super::toolchain::{self, installed, link, shell};
use super::{VERIFICATION, assert_all_checks_pass, committed, one_task};
use crate::support::Sandbox;

const NODE_IGNORES: &str = "node_modules\n.pnp.*\n.yarn\n";

/// `file` says `old`, and the tests, which `command` runs, pass once it says `new`.
#[track_caller]
fn assert_builds_in_a_worktree(sandbox: Sandbox, file: &str, command: &str) {
    let sandbox = one_task(sandbox.agent(&format!("sed -i s/old/new/ {file}")), file, command);
    assert_all_checks_pass(&sandbox);
    assert_eq!(committed(&sandbox), [file]);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    let report = sandbox.read(VERIFICATION);
    assert!(report.contains(&format!("`{command}` passed")), "{report}");
}

/// A workspace whose root needs a member, and a package that is installed from a file.
fn workspace(program: &str, manifest: &str) -> Option<Sandbox> {
    let sandbox = toolchain::node()?.env("YARN_ENABLE_TELEMETRY", "0").env("DO_NOT_TRACK", "1");
    let name = Path::new(program).file_name()?.to_str()?;
    link(&sandbox, name, installed(&format!("managers/{program}"))?);
    let sandbox = sandbox
        .file(".gitignore", NODE_IGNORES)
        .file("../outside/package.json", r#"{"name": "outside", "version": "1.0.0"}"#)
        .file("../outside/index.js", "module.exports = 'new';")
        .file("packages/lib/package.json", r#"{"name": "lib", "version": "1.0.0"}"#)
        .file("packages/lib/index.js", "module.exports = 'old';");
    shell(&sandbox, "cd ../outside; npm pack --silent --pack-destination ../project");
    let dependencies = r#"{"lib": "1.0.0", "outside": "file:./outside-1.0.0.tgz"}"#;
    let manifest =
        format!(r#"{{"private": true, "workspaces": ["packages/*"], "dependencies": {dependencies}{manifest}}}"#);
    Some(sandbox.file("package.json", manifest))
}

#[test]
fn yarn_1_and_yarn_4_with_either_linker() {
    for (release, settings) in [("node", None), ("berry", None), ("berry", Some("nodeLinker: node-modules\n"))] {
        let script = r#", "scripts": {"test": "node test.js"}"#;
        let Some(sandbox) = workspace(&format!("{release}/node_modules/.bin/yarn"), script) else { return };
        let sandbox = sandbox.env("YARN_ENABLE_NETWORK", "0");
        sandbox.write("test.js", "require('assert').equal(require('lib'), require('outside'));");
        settings.inspect(|settings| sandbox.write(".yarnrc.yml", settings));
        shell(&sandbox, if release == "node" { "yarn install --offline" } else { "yarn install" });
        assert_builds_in_a_worktree(sandbox, "packages/lib/index.js", "yarn test");
    }
}

#[test]
fn bun_needs_no_test_script() {
    let Some(sandbox) = workspace("node/node_modules/.bin/bun", "") else { return };
    let test = "import { expect, test } from 'bun:test';\n\
                test('same', () => expect(require('lib')).toBe(require('outside')));";
    sandbox.write("src/lib.test.ts", test);
    shell(&sandbox, "bun install");
    assert_builds_in_a_worktree(sandbox, "packages/lib/index.js", "bun test");
}

#[test]
fn poetrys_environment_is_found_in_its_cache_or_else_made() {
    for afterwards in ["rm -r wheels", "rm -r ~/.cache/pypoetry/virtualenvs"] {
        let Some(sandbox) = toolchain::python() else { return };
        let Some(poetry) = installed("managers/poetry/bin/poetry") else { return };
        link(&sandbox, "poetry", poetry);
        let manifest = "[project]\nname = \"shop\"\nversion = \"1\"\nrequires-python = \">=3.11\"\n\
                        [tool.poetry.group.dev.dependencies]\n";
        let sandbox = sandbox
            .file(".gitignore", "__pycache__\n.pytest_cache\n")
            .file("pyproject.toml", manifest)
            .file("src/shop/__init__.py", "AGE = 'old'\n")
            .file("tests/test_shop.py", "import shop\n\n\ndef test_age():\n    assert shop.AGE == 'new'\n");
        let install = r#"cp -r "$WHEELS" wheels
            for wheel in wheels/{pytest,pluggy,iniconfig,packaging,pygments}-*; do name=${wheel##*/}
              echo "${name%%-*} = { path = '$wheel', markers = \"sys_platform != 'win32'\" }" >> pyproject.toml
            done
            poetry install --quiet"#;
        shell(&sandbox, &format!("{install}; {afterwards}"));
        assert_builds_in_a_worktree(sandbox, "src/shop/__init__.py", "poetry run pytest");
    }
}

#[test]
fn a_go_build_leaves_no_program_behind() {
    for isolation in ["worktree", "none"] {
        let Some(go) = installed("managers/go/bin/go") else { return };
        // Compiling the standard library takes half a minute, so its cache is kept.
        let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("go-cache");
        let sandbox = Sandbox::new().env("GOCACHE", cache).env("GOPROXY", "off").env("CGO_ENABLED", "0");
        link(&sandbox, "go", go);
        let test = "package main\nimport \"testing\"\nfunc TestAge(t *testing.T) { if age != \"new\" { t.Fail() } }\n";
        let sandbox = sandbox
            .settings(&format!("isolation = {isolation:?}"))
            .file("go.mod", "module shop\n\ngo 1.22\n")
            .file("main.go", "package main\nconst age = \"old\"\nfunc main() {}\n")
            .file("main_test.go", test);
        assert_builds_in_a_worktree(sandbox, "main.go", "go test ./...");
    }
}
