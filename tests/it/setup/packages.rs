//! The npm package, and a run whose program is taken away. `.ci/check-packages.sh` tries the real packages.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{PlanFile, Ran, Sandbox, has, in_checkout, wait_until};

/// A second name for the program under test, as a package manager would give it.
fn install(sandbox: &Sandbox, path: &str) -> PathBuf {
    let (built, path) = (env!("CARGO_BIN_EXE_planwave"), sandbox.beside(path));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    // `cp` and not `fs::copy`, whose open file another test's child could inherit and so keep from being started.
    fs::hard_link(built, &path).or_else(|_| Command::new("cp").arg(built).arg(&path).status().map(drop)).unwrap();
    path
}

#[test]
fn a_detached_run_survives_its_program_being_removed_or_replaced() {
    for (path, is_replaced) in [("cache/node_modules/planwave/bin/planwave", false), ("cache/planwave", true)] {
        let sandbox = Sandbox::new().agent("touch \"$OUT/started\"; await go; work");
        let sandbox = sandbox.plan(PlanFile::new("01-01").task().task()).commit();
        let program = install(&sandbox, path);
        Ran::from(sandbox.program(&program).args(["execute-phase", "1", "--detach"]).output().unwrap()).exits(0);
        sandbox.await_mark("started");
        // Only a packaged program is copied before there is need.
        assert_eq!(sandbox.home.join(".local/state/planwave/bin").exists(), !is_replaced);
        fs::remove_dir_all(sandbox.beside("cache")).unwrap();
        let sandbox = if is_replaced { sandbox.script(&program, "exit 9") } else { sandbox };
        sandbox.release("go");

        let state = || sandbox.run(&["status", "--json"]).json()["state"].clone();
        wait_until("the run ends", || state() != "running");
        assert_eq!((state(), sandbox.calls().len()), ("done".into(), 2), "{path}");
    }
}

#[test]
fn the_npm_packages_install_offline_and_start_the_binary_itself() {
    if !has("npm") {
        return;
    }
    let stand_in =
        r#"[ "$1" = --version ] && echo planwave 1.2.3 && exit; echo "$PPID <$1> ${npm_config_package-}"; exit 3"#;
    let sandbox = Sandbox::bare().script("binary", stand_in).env("npm_config_offline", "true");
    let sandbox = sandbox.env("npm_config_update_notifier", "false");
    for name in ["node", "npm", "npx", "install", "mktemp"] {
        symlink(which::which(name).unwrap(), sandbox.bin.join(name)).unwrap();
    }
    let run = |words: &[&str]| Ran::from(sandbox.program(words[0]).args(&words[1..]).output().unwrap());
    run(&["bash", in_checkout("packaging/npm/pack.sh").to_str().unwrap(), "./binary", "dist"]).exits(0);

    run(&["sh", "-c", "npm install --global --ignore-scripts --prefix '../a prefix' ./dist/*.tgz"]).exits(0);
    run(&["sh", "-c", "mkdir local; cd local; echo {} > package.json; npm install ../dist/registry/*.tgz"]).exits(0);
    for program in [sandbox.beside("a prefix/bin/planwave"), sandbox.root.join("local/node_modules/.bin/planwave")] {
        let ran = run(&[program.to_str().unwrap(), "two words"]).exits(3);
        assert_eq!(ran.stdout, format!("{} <two words> \n", std::process::id()));
    }
    run(&["npx", "--yes", "--package", "./dist/planwave-1.2.3.tgz", "planwave", "x"]).exits(3).says("<x> \n");

    run(&["sh", "-c", "rm -r local/node_modules/planwave-*; local/node_modules/.bin/planwave"])
        .exits(2)
        .says("optional");
}

#[test]
fn cargo_finds_one_program_in_the_repository() {
    // `cargo install --git` looks in every folder that is not hidden, and refuses to choose.
    let is_searched = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.') && entry.file_name() != "target"
    };
    let is_program = |manifest: &Path| {
        ["src/main.rs", "src/bin"].iter().any(|path| manifest.with_file_name(path).exists())
            || fs::read_to_string(manifest).unwrap().contains("[[bin]]")
    };
    let files = walkdir::WalkDir::new(in_checkout("")).into_iter().filter_entry(is_searched).flatten();
    let programs =
        files.map(walkdir::DirEntry::into_path).filter(|path| path.ends_with("Cargo.toml") && is_program(path));
    assert_eq!(programs.collect::<Vec<_>>(), [in_checkout("Cargo.toml")]);
}
