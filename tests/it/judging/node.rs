//! Real npm and pnpm projects in worktrees.

use super::toolchain::{self, shell, snapshot};
use super::{VERIFICATION, assert_all_checks_pass, committed, execute, one_task};
use crate::support::{PlanFile, Sandbox};

/// Packs a package with a program of the same name as `$OUT/NAME-1.0.0.tgz`.
fn pack(sandbox: &Sandbox, name: &str) {
    let manifest = format!(r#"{{"name": "{name}", "version": "1.0.0", "bin": "run.js"}}"#);
    sandbox.write(&format!("../{name}/package.json"), manifest);
    sandbox.write(&format!("../{name}/index.js"), "module.exports = 1;");
    sandbox
        .write(&format!("../{name}/run.js"), "#!/usr/bin/env node\nrequire(require('path').resolve(process.argv[2]));");
    shell(sandbox, &format!("cd ../{name}; npm pack --silent --pack-destination \"$OUT\""));
}

#[test]
fn workspace_members_resolve_to_the_worktrees_code() {
    for (install, link) in [("npm install", "*"), ("pnpm install", "workspace:*")] {
        let Some(sandbox) = toolchain::node() else { return };
        pack(&sandbox, "runner");
        let runner = sandbox.out.join("runner-1.0.0.tgz");
        let root = format!(
            r#"{{"workspaces": ["packages/*"], "scripts": {{"test": "runner packages/app/test.js"}},
                               "devDependencies": {{"runner": "file:{}"}}}}"#,
            runner.display()
        );
        let sandbox = sandbox
            .file(".gitignore", "node_modules/\n")
            .file("package.json", root)
            .file("packages/lib/package.json", r#"{"name": "lib", "version": "1.0.0"}"#)
            .file("packages/lib/index.js", "module.exports = 'old';")
            .file("packages/app/package.json", format!(r#"{{"name": "app", "dependencies": {{"lib": "{link}"}}}}"#))
            .file("packages/app/test.js", "require('assert').equal(require('lib'), 'new');")
            .agent("echo 'module.exports = \"new\";' > packages/lib/index.js; echo >> node_modules/runner/index.js");
        if install.starts_with("pnpm") {
            sandbox.write("pnpm-workspace.yaml", "packages:\n  - packages/*\n");
        }
        shell(&sandbox, install);
        // Nothing could be installed again.
        shell(&sandbox, "rm -rf \"$OUT\"/*.tgz ~/.npm ~/.local/share/pnpm");
        let sandbox = one_task(
            sandbox,
            "packages/lib/index.js",
            "npm test</automated><automated>npx runner packages/app/test.js",
        );
        let before = snapshot(&sandbox, "node_modules");

        assert_all_checks_pass(&sandbox);
        assert!(snapshot(&sandbox, "node_modules") == before, "{install}");
        assert_eq!(committed(&sandbox), ["packages/lib/index.js"]);
        assert!(sandbox.read(VERIFICATION).contains("npm test` passed"));
    }
}

#[test]
fn a_dependency_that_one_plan_adds_is_there_for_later_ones() {
    for manager in ["npm", "pnpm"] {
        let Some(sandbox) = toolchain::node() else { return };
        ["first", "second"].iter().for_each(|name| pack(&sandbox, name));
        let agent = format!(
            "work; touch \"$OUT/$PLANWAVE_PLAN\"; case $PLANWAVE_PLAN in
               01-01) cd frontend; {manager} add \"$OUT/second-1.0.0.tgz\";;
               01-02) await 01-03;;
               01-03) await 01-02;;
             esac"
        );
        let sandbox = sandbox.file(".gitignore", "node_modules/\n").agent(&agent);
        let sandbox = sandbox.file("frontend/package.json", r#"{"scripts": {"test": "second test.js"}}"#);
        let sandbox = sandbox.file("frontend/test.js", "require('first'); require('second');");
        shell(&sandbox, &format!("cd frontend; {manager} add \"$OUT/first-1.0.0.tgz\""));
        let plan = |id| PlanFile::new(id).task_on(&format!("{id}-1.txt"), "cd frontend && npm test");
        // The two later plans run at once, so one of them has a new worktree.
        let sandbox =
            sandbox.plan(plan("01-01")).plan(plan("01-02").after("01-01")).plan(plan("01-03").after("01-01")).commit();
        let before = snapshot(&sandbox, "frontend/node_modules");

        assert_all_checks_pass(&sandbox);
        assert!(snapshot(&sandbox, "frontend/node_modules") == before, "{manager}");
        assert!(sandbox.read(VERIFICATION).contains("npm test` passed"), "{}", sandbox.read(VERIFICATION));

        // The checkout now has the lock file, but still not the package.
        sandbox.run(&["clean"]).exits(0);
        let sandbox = sandbox.plan(plan("01-04")).commit();
        execute(&sandbox).exits(0);
    }
}

#[test]
fn packages_that_git_does_not_ignore_are_not_committed_either() {
    let Some(sandbox) = toolchain::node() else { return };
    pack(&sandbox, "first");
    let sandbox = sandbox.agent("echo '{}' > package.json; npm install \"$OUT/first-1.0.0.tgz\"");
    let sandbox = one_task(sandbox, "package.json", "node -e \"require('first')\"");
    assert_all_checks_pass(&sandbox);
    assert_eq!(committed(&sandbox), ["package-lock.json", "package.json"]);
}

#[test]
fn a_failed_install_is_reported_and_holds_up_no_work_that_can_do_without() {
    let Some(sandbox) = toolchain::node() else { return };
    let sandbox = sandbox.file("package.json", r#"{"dependencies": {"absent": "file:absent.tgz"}}"#);
    let sandbox = sandbox.plan(PlanFile::new("01-01").task()).commit();
    execute(&sandbox).exits(0).says("set-up failed: `npm install");
}

#[test]
fn a_manifest_that_the_phase_broke_is_a_gap() {
    let Some(sandbox) = toolchain::node() else { return };
    let sandbox = sandbox.file("package.json", r#"{"scripts": {"test": "true"}}"#).agent("echo , >> package.json");
    let sandbox = one_task(sandbox, "package.json", "test -f package.json");
    execute(&sandbox).exits(1).says("`npm test` has a failure");
    assert!(sandbox.read(VERIFICATION).contains("EJSONPARSE"));
}
