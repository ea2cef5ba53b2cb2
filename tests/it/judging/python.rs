//! Real venv and uv projects in worktrees.

use super::toolchain::{self, shell, snapshot};
use super::{VERIFICATION, assert_all_checks_pass, committed, one_task};
use crate::support::{PlanFile, Sandbox};

const PYPROJECT: &str = r#"
[project]
name = "shop"
version = "1"
scripts = { shop = "shop:main" }

[dependency-groups]
dev = ["pytest"]

[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"

[tool.uv]
environments = ["sys_platform != 'win32'"]
"#;

/// A package in `folder` whose test passes only after the agent's edit, with worktrees whose paths have a space.
fn shop(sandbox: Sandbox, folder: &str) -> Sandbox {
    let worktrees = format!("worktree_dir = {:?}\n", sandbox.beside("work trees"));
    sandbox
        .settings(&worktrees)
        .file(".gitignore", ".venv\n*.egg-info\n")
        .file("pyproject.toml", PYPROJECT)
        .file(&format!("{folder}/__init__.py"), "AGE = 'old'\n\n\ndef main():\n    assert AGE == 'new'\n")
        .file("tests/test_shop.py", "import shop\n\n\ndef test_main():\n    shop.main()\n")
        .agent(&format!("sed -i s/old/new/ {folder}/__init__.py"))
}

fn checks(commands: &[&str]) -> String {
    commands.join("</automated><automated>")
}

#[test]
fn an_editable_install_imports_the_worktrees_code() {
    // setuptools writes a path file for the first layout, and an import hook for the second.
    for folder in ["src/shop", "shop"] {
        let Some(sandbox) = toolchain::python() else { return };
        let sandbox = shop(sandbox, folder);
        shell(
            &sandbox,
            "python3 -m venv .venv; .venv/bin/pip install -q pytest -e .; .venv/bin/python -BIc 'import shop'",
        );
        let commands = [
            "pytest -q",
            ".venv/bin/pytest -q",
            "cd tests && python -m pytest -q",
            "source .venv/bin/activate && shop",
        ];
        let sandbox = one_task(sandbox, &format!("{folder}/__init__.py"), &checks(&commands));
        let sandbox = sandbox.agent(&format!(
            "sed -i s/old/new/ {folder}/__init__.py; pip uninstall -qy setuptools; pip install -q -e ."
        ));
        let before = snapshot(&sandbox, ".venv");

        assert_all_checks_pass(&sandbox);
        assert!(snapshot(&sandbox, ".venv") == before);
        assert_eq!(committed(&sandbox), [format!("{folder}/__init__.py")]);
        assert!(sandbox.read(VERIFICATION).contains("`python3 -m pytest` passed"));
    }
}

#[test]
fn a_uv_project_needs_neither_an_index_nor_a_cache() {
    let Some(sandbox) = toolchain::python() else { return };
    toolchain::link(&sandbox, "uv", toolchain::installed("toolchains/python/bin/uv").unwrap());
    let wheels = sandbox.beside("wheels");
    let sandbox = shop(sandbox, "src/shop").env("UV_FIND_LINKS", wheels);
    sandbox.write("pyproject.toml", format!("{PYPROJECT}no-index = true\n"));
    shell(&sandbox, "cp -r \"$WHEELS\" ../wheels; uv sync -q; rm -r ../wheels/* ~/.cache/uv");
    let sandbox = one_task(sandbox, "src/shop/__init__.py", &checks(&["uv run pytest -q", ".venv/bin/shop"]));
    let before = snapshot(&sandbox, ".venv");

    assert_all_checks_pass(&sandbox);
    assert!(snapshot(&sandbox, ".venv") == before);
    assert!(sandbox.read(VERIFICATION).contains("`uv run pytest` passed"));
}

#[test]
fn an_active_environment_elsewhere_is_copied_too() {
    let Some(sandbox) = toolchain::python() else { return };
    let venv = sandbox.beside("shop-env");
    let sandbox = shop(sandbox, "src/shop").file(".gitignore", "*.egg-info\n").env("VIRTUAL_ENV", venv);
    shell(&sandbox, "python3 -m venv ../shop-env; ../shop-env/bin/pip install -q pytest -e .");
    let sandbox = one_task(sandbox, "src/shop/__init__.py", "pytest -q");
    assert_all_checks_pass(&sandbox);
    assert_eq!(committed(&sandbox), ["src/shop/__init__.py"]);
}

#[test]
fn a_requirement_that_a_plan_adds_is_installed_in_the_worktree_only() {
    let Some(sandbox) = toolchain::python() else { return };
    let sandbox = sandbox.file(".gitignore", "venv/\n").file("requirements.txt", "iniconfig\n");
    let sandbox = sandbox.agent("work; [ $PLANWAVE_PLAN != 01-01 ] || echo 'Pluggy>=1' >> requirements.txt");
    shell(&sandbox, "python3 -m venv venv; venv/bin/pip install -q -r requirements.txt");
    let plan = |id| PlanFile::new(id).task_on(&format!("{id}-1.txt"), "python -c 'import iniconfig, pluggy'");
    let sandbox =
        sandbox.plan(plan("01-01")).plan(plan("01-02").after("01-01")).plan(plan("01-03").after("01-01")).commit();
    let before = snapshot(&sandbox, "venv");

    assert_all_checks_pass(&sandbox);
    assert!(snapshot(&sandbox, "venv") == before);
}
