//! What lands is what was judged, and holds nothing that must stay out of history.

use super::{execute, first_plan, first_task, one_task};
use crate::support::Sandbox;

const FILE: &str = "01-01-1.txt";

fn key() -> String {
    format!("sk_live_{}", "4Rt8Wq1Zm6Kp3Vx9Hb5Ln2Jd")
}

fn history(sandbox: &Sandbox) -> String {
    sandbox.git(&["log", "--patch", "--text", "--full-history", "HEAD"])
}

#[test]
fn secrets_and_huge_files_are_kept_out_even_if_the_agent_commits_them() {
    for commit in ["", "git add -A; git commit -qm mine"] {
        let agent = format!("work; echo KEY={} > .env; yes | head -c 11000000 > dump.txt; {commit}", key());
        let sandbox = one_task(Sandbox::new().agent(&agent), FILE, "true");
        let warnings = first_plan(&execute(&sandbox).exits(0))["warnings"].to_string();
        assert!(sandbox.has(FILE) && !history(&sandbox).contains(&key()) && !history(&sandbox).contains("dump.txt b/"));
        let kept = warnings.split("it is kept in `").nth(1).and_then(|rest| rest.split('`').next()).unwrap();
        assert!(sandbox.read(format!("{kept}/.env")).contains(&key()) && sandbox.has(format!("{kept}/dump.txt")));
    }
}

#[test]
fn a_key_in_a_source_file_fails_the_attempt() {
    let agent = format!(
        "[ $PLANWAVE_ATTEMPT = 1 ] && key={} || key=env; echo \"key = $key\" > pay.py; git add -A; git commit -qm pay",
        key()
    );
    let sandbox = one_task(Sandbox::new().agent(&agent), "pay.py", "test -f pay.py");
    execute(&sandbox).exits(0);
    assert!(sandbox.prompt("01-01-1-2").contains("looks like a Stripe key"));
    assert!(sandbox.read("pay.py").contains("env") && !history(&sandbox).contains(&key()));
}

#[test]
fn a_key_that_the_agent_commits_to_the_users_branch_is_named() {
    let agent = format!("echo {} > pay.py; git add -A; git commit -qm pay; echo env > pay.py", key());
    let sandbox = one_task(Sandbox::new().agent(&agent), "pay.py", "test -f pay.py");
    sandbox.run(&["execute-phase", "1", "--isolation", "none"]).exits(0).says("adds what looks like a Stripe key");
}

#[test]
fn a_cache_is_no_work_and_never_lands() {
    let agent = "mkdir -p __pycache__; echo x > __pycache__/a.pyc; [ $PLANWAVE_ATTEMPT = 1 ] || work";
    let sandbox = one_task(Sandbox::new().agent(agent), FILE, "true");
    assert_eq!(first_task(&execute(&sandbox).exits(0))["attempts"], 2);
    assert_eq!(sandbox.git(&["ls-files", "__pycache__"]), "");
}

#[test]
fn what_a_check_makes_stays_out_and_what_it_only_rewrites_lands() {
    let check = "mkdir -p out; echo built > out/all.txt; if [ -f extra.txt ]; then sed -i s/a/b/ extra.txt; fi";
    let sandbox = Sandbox::new().script("build.sh", check).agent("work; echo a > extra.txt; ./build.sh");
    let sandbox = one_task(sandbox, FILE, "./build.sh");
    execute(&sandbox).exits(0);
    assert_eq!(sandbox.git(&["ls-files", "out", "extra.txt"]), "extra.txt");
}

#[test]
fn gates_run_again_on_what_a_hook_made_of_the_work() {
    let hook = "if [ -f a.txt ]; then sed -i /draft/d a.txt; git add a.txt; fi";
    let agent =
        "echo one > a.txt; [ $PLANWAVE_ATTEMPT = 1 ] && echo two draft >> a.txt || printf 'two\\ndraft\\n' >> a.txt";
    for isolation in ["worktree", "none"] {
        let sandbox =
            one_task(Sandbox::new().agent(agent), "a.txt", "grep -q two a.txt").script(".git/hooks/pre-commit", hook);
        sandbox.run(&["execute-phase", "1", "--isolation", isolation]).exits(0);
        assert!(sandbox.prompt("01-01-1-2").contains("a commit hook changed the work"));
        assert_eq!(sandbox.git(&["log", "--format=%h", "--", "a.txt"]).lines().count(), 1);
        assert_eq!(sandbox.git(&["show", "HEAD:a.txt"]), "one\ntwo");
    }
}
