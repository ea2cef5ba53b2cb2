//! What macOS does differently, as far as Linux can be made to do the same.

use std::fs;
use std::os::unix::fs::symlink;

use regex::Regex;

use crate::support::{PlanFile, Ran, Sandbox, has, in_checkout};

/// What came after bash 3.2, and what only GNU's tools take.
const TOO_NEW: &str = r"(?x)
    \b(mapfile|readarray|coproc|BASHPID|EPOCH(REALTIME|SECONDS)|SRANDOM)\b | \b(declare|local|typeset)\ -\w*[Aglnu]
    | \|& | &>> | ;;?& | \$\{\w+(,|\^|@[A-Za-z]) | \$\{\w+\[-\d | \{\w+\}[<>] | \{\d+\.\.\d+\.\.\d+\} | \[\[\ -v
    | shopt\ -s\ (globstar|lastpipe|inherit_errexit) | \bwait\ -n | \bread\ -\w*[iN]
    | \b(sed\ -i|readlink\ -f|grep\ -\w*P|stat\ -c|date\ -d|xargs\ -r|head\ -n\ -|timeout\ |realpath\ |tac\b) | /proc/";

/// One for each way in which planwave rewrites a check.
const CHECKS: &[&str] = &[
    "cat a.txt | tail -n 3",
    "cat a.txt | head -n 1",
    "cat a.txt | grep -q one",
    "cat a.txt | grep one | wc -l",
    "! grep -q three a.txt",
    "grep -q three a.txt && exit 1 || echo OK",
    "grep -q one a.txt && echo PASS || echo FAIL",
    "test -f a.txt; grep -q two a.txt; echo done",
    "cd lib && test -f b.txt\ncd lib && test -s b.txt",
    "for word in one two; do grep -q $word a.txt; done",
    "if grep -q one a.txt; then echo OK; else echo MISSING; fi",
    "D=$(mktemp -d) && cp a.txt $D && test -f $D/a.txt && rm -rf $D",
];
const PROSE: &[&str] = &["`grep -c o a.txt` returns at least 2", "`grep three a.txt` returns no matches"];

#[test]
fn generated_scripts_keep_to_bash_3_2_and_bsd_tools() {
    if !has("shellcheck") {
        return;
    }
    let automated = CHECKS.iter().map(|check| format!("<automated>{check}</automated>"));
    let task = |verify: String| format!("<task><name>Work</name><action>Do.</action><verify>{verify}</verify></task>");
    let verifies = [automated.collect()].into_iter().chain(PROSE.iter().map(|&prose| prose.to_owned()));
    let plan = verifies.fold(PlanFile::new("01-01"), |plan, verify| plan.raw_task(&task(verify)));
    let sandbox = Sandbox::new().file("a.txt", "one\ntwo\n").file("lib/b.txt", "b").plan(plan).commit();
    symlink(which::which("mktemp").unwrap(), sandbox.bin.join("mktemp")).unwrap();
    fs::remove_file(sandbox.bin.join("bash")).unwrap();
    let bash = which::which("bash").unwrap();
    let recorder = format!("printf '%s\\n' \"$2\" > \"$OUT/script-$$\"; BASH_COMPAT=32 exec {bash:?} \"$@\"");
    let sandbox = sandbox.script("../bin/bash", &recorder);
    sandbox.run(&["execute-phase", "1"]).exits(0);

    let files = fs::read_dir(&sandbox.out).unwrap().map(|entry| entry.unwrap().path());
    let generated: Vec<_> = files.filter(|path| path.to_string_lossy().contains("/script-")).collect();
    assert!(generated.len() >= CHECKS.len(), "only {} scripts ran", generated.len());
    let mut shellcheck = std::process::Command::new("shellcheck");
    Ran::from(shellcheck.args(["--shell=bash", "--severity=error"]).args(&generated).output().unwrap()).exits(0);
    let shipped =
        ["templates/demo/scripted-agent.sh", "packaging/npm/planwave.sh", "packaging/npm/pack.sh", ".ci/package"];
    let too_new = Regex::new(TOO_NEW).unwrap();
    for script in generated.into_iter().chain(shipped.map(in_checkout)).map(|path| sandbox.read(path)) {
        assert_eq!(too_new.find(&script), None, "{script}");
    }
}

#[test]
fn the_project_the_home_and_the_temporary_folder_may_lie_behind_links() {
    let sandbox = Sandbox::new();
    let link = sandbox.beside("link");
    symlink(sandbox.root.parent().unwrap(), &link).unwrap();
    let file = link.join("project/01-01-1.txt").display().to_string();
    let sandbox =
        sandbox.env("HOME", link.join("home")).env("TMPDIR", link.join("tmp")).env("PWD", link.join("project"));
    let first = PlanFile::new("01-01").task_on(&file, &format!("test -f {file}")).task();
    let sandbox = sandbox.plan(first).plan(PlanFile::new("01-02").task()).commit();
    let run =
        sandbox.run(&["-C", &link.join("project").to_string_lossy(), "execute-phase", "1", "--json"]).exits(0).json();
    assert_eq!(run["plans"][0]["tasks"][0]["checks"][0]["result"], "passed");
    sandbox.run(&["clean"]).exits(0);
    assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 1);
    sandbox.run(&["demo"]).exits(0);
}

#[test]
fn sixteen_plans_at_once_need_fewer_than_256_open_files() {
    let agent =
        "touch \"$OUT/up-$ID\"; [ $(ls \"$OUT\" | grep -c ^up-) -lt 16 ] || touch \"$OUT/all\"; await all; work";
    let plans = (1..=16).map(|number| PlanFile::new(&format!("01-{number:02}")).task());
    let sandbox = plans.fold(Sandbox::new().agent(agent), Sandbox::plan).commit();
    let line = "ulimit -n 256 && exec \"$0\" execute-phase 1 --jobs 16";
    Ran::from(sandbox.program("sh").args(["-c", line, env!("CARGO_BIN_EXE_planwave")]).output().unwrap()).exits(0);
}

#[test]
fn plans_take_turns_at_files_whose_names_differ_only_in_case() {
    let plan = |id, file| PlanFile::new(id).task_on(file, "true");
    let sandbox = Sandbox::new().plan(plan("01-01", "src/App.tsx")).plan(plan("01-02", "src/app.tsx"));
    sandbox.run(&["execute-phase", "1", "--dry-run"]).exits(0).says("takes turns with 01-01");
}
