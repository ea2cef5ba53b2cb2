//! The copy list, the set-up command, and Cargo projects in worktrees.

use super::toolchain::{self, shell};
use super::{VERIFICATION, assert_all_checks_pass, committed, execute, one_task};
use crate::support::{PlanFile, Sandbox};

#[test]
fn listed_files_are_copied_and_never_committed() {
    let list = "\u{feff}# Secrets\r\n./.env  \r\nconfig/*.local\r\n!config/prod.local\r\ndata\r\n";
    let sandbox = Sandbox::new().file(".worktreeinclude", list).file(".gitignore", ".env\n");
    let sandbox = sandbox.agent("echo changed >> .env; touch config/new.txt");
    let check = "grep -q KEY .env && test -f config/dev.local && test ! -e config/prod.local && test -f data/big";
    let sandbox = one_task(sandbox, "config/new.txt", check);
    let sandbox = sandbox.file(".env", "KEY=1\n").file("config/dev.local", "").file("config/prod.local", "");
    shell(&sandbox, "mkdir ../data; touch ../data/big; ln -s ../data data");

    sandbox.run(&["execute-phase", "1", "--dry-run"]).exits(0).says("`.env`, `config/dev.local`, `data`");
    assert_all_checks_pass(&sandbox);
    assert_eq!((committed(&sandbox), sandbox.read(".env")), (vec!["config/new.txt".into()], "KEY=1\n".into()));
    sandbox.run(&["clean"]).exits(0);
    assert!(sandbox.beside("data/big").exists());
}

#[test]
fn set_up_runs_once_and_again_when_a_lock_file_changes() {
    let setup = r#"setup = 'cat go.sum >> "$OUT/set-up"; cp go.sum made; ln -sfn "$PLANWAVE_CHECKOUT/deps" deps'"#;
    let sandbox =
        Sandbox::new().settings(setup).file("go.sum", "one\n").file(".gitignore", "deps/\n").file("deps/a", "");
    let plan = PlanFile::new("01-01").task_on("01-01-1.txt", "test -f deps/a").task_on("go.sum", "grep -q two made");
    let sandbox = sandbox.agent("if [ $PLANWAVE_TASK = 1 ]; then work; else echo two > go.sum; fi").plan(plan).commit();

    sandbox.run(&["execute-phase", "1", "--dry-run"]).exits(0).says("cp go.sum made");
    assert!(!sandbox.out.join("set-up").exists());
    assert_all_checks_pass(&sandbox);
    assert_eq!(sandbox.read(sandbox.out.join("set-up")), "one\ntwo\n");
    assert_eq!(committed(&sandbox), ["01-01-1.txt", "go.sum"]);
    sandbox.run(&["clean"]).exits(0);
    assert!(sandbox.has("deps/a"));
}

#[test]
fn a_failed_set_up_is_reported_as_such_and_uses_no_attempt() {
    let sandbox = Sandbox::new().settings("setup = 'cat \"$OUT/token\"'\nmax_attempts = 1\n");
    let sandbox = sandbox.plan(PlanFile::new("01-01").task()).commit();
    execute(&sandbox).exits(1).says("the set-up command").says("No such file");
    assert_eq!(sandbox.calls(), [""; 0]);

    sandbox.release("token");
    assert_all_checks_pass(&sandbox);
}

#[test]
fn a_project_without_dependencies_gets_nothing() {
    let sandbox = Sandbox::new().agent("work; env > \"$OUT/env\"").plan(PlanFile::new("01-01").task()).commit();
    let trace = sandbox.out.join("trace");
    let sandbox = sandbox.env("GIT_TRACE", &trace);
    assert_all_checks_pass(&sandbox);
    assert!(sandbox.read(sandbox.out.join("env")).contains(&format!("PATH={}\n", sandbox.bin.display())));
    assert!(!sandbox.read(trace).contains("--others --directory"));
}

#[test]
fn a_crate_tests_its_own_code_despite_a_shared_target_folder() {
    let sandbox = toolchain::cargo();
    let shared = sandbox.beside("target");
    let sandbox = sandbox
        .env("CARGO_TARGET_DIR", &shared)
        .file(".gitignore", "Cargo.lock\n")
        .file("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2021\"\n[lib]\ndoctest = false\n")
        .file("src/lib.rs", "#[test] fn old() {}\n")
        .agent("test -f Cargo.lock && echo '#[test] fn new() { std::fs::write(env!(\"OUT\").to_owned() + \"/ran\", \"\").unwrap() }' >> src/lib.rs");
    shell(&sandbox, "cargo generate-lockfile -q");
    let sandbox = one_task(sandbox, "src/lib.rs", "cargo test");

    assert_all_checks_pass(&sandbox);
    assert!(sandbox.out.join("ran").exists() && !shared.exists());
    assert_eq!(committed(&sandbox), ["src/lib.rs"]);
    assert!(sandbox.read(VERIFICATION).contains("`cargo test --no-fail-fast` passed"));
}

#[test]
fn a_folder_of_the_checkout_on_the_path_gives_way_to_the_worktrees() {
    let sandbox = Sandbox::new().script("scripts/age", "echo old").agent("sed -i s/old/new/ scripts/age");
    let path = format!("{}/scripts:{}", sandbox.root.display(), sandbox.bin.display());
    assert_all_checks_pass(&one_task(sandbox.env("PATH", path), "scripts/age", "test \"$(age)\" = new"));
}

#[test]
fn a_project_inside_a_larger_repository_gets_the_packages_above_it() {
    let plan = PlanFile::new("01-01").task_on("01-01-1.txt", "test -f ../../node_modules/left/index.js");
    let sandbox = Sandbox::new().file("package.json", "{}").file(&format!("apps/shop/{}", plan.path()), plan.text());
    let sandbox = sandbox.commit().file("node_modules/left/index.js", "");
    sandbox.run(&["-C", "apps/shop", "execute-phase", "1"]).exits(0).says("1 check passed");
    assert!(sandbox.has("apps/shop/01-01-1.txt"));
    assert_eq!(sandbox.git(&["ls-files", "node_modules"]), "");
}

#[test]
fn a_copy_follows_its_original_and_goes_when_it_is_no_longer_listed() {
    let plan = |id, check| PlanFile::new(id).task_on(&format!("{id}-1.txt"), check);
    let sandbox = Sandbox::new().file(".worktreeinclude", "token\n");
    let sandbox = sandbox.plan(plan("01-01", "grep -q first token")).commit().file("token", "first");
    assert_all_checks_pass(&sandbox);
    let sandbox = sandbox.file("token", "the second").plan(plan("01-02", "grep -q second token"));
    execute(&sandbox).exits(0);
    let sandbox = sandbox.file(".worktreeinclude", "").plan(plan("01-03", "test ! -e token"));
    execute(&sandbox).exits(0);
    assert_eq!(committed(&sandbox), ["01-01-1.txt", "01-02-1.txt", "01-03-1.txt"]);
}
