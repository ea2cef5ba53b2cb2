//! What lands, when, and where the rest goes.

use serde_json::{Value, json};

use super::{LINGERING, assert_tidy, json, launch, new_ticket, once, orphan, text};
use crate::support::{Sandbox, has, wait_until};

const SPRAWLING: &str =
    "mkdir -p src context; echo in > src/a.rs; echo out > secret.txt; echo mine > context/x.md; rm README.md";

fn finished(sandbox: &Sandbox, flags: &[&str]) -> Value {
    once(sandbox, &launch(sandbox, flags), "ended")
}

fn kept(sandbox: &Sandbox, record: &Value, path: &str) -> String {
    sandbox.git(&["show", &format!("{}:{path}", text(&record["work"]["kept_on"]))])
}

#[test]
fn work_lands_with_no_further_command_on_either_backend() {
    if !has("tmux") {
        return;
    }
    for backend in ["headless", "tmux"] {
        let sandbox = Sandbox::new().agent("await go; echo done > a.txt");
        let handle = launch(&sandbox, &["--backend", backend]);
        sandbox.release("go");
        wait_until("the work lands", || sandbox.has("a.txt"));
        assert_eq!(once(&sandbox, &handle, "ended")["runtime_state"], "stopped");
        assert_eq!(sandbox.git(&["log", "-1", "--format=%s"]), "chore(implementer): Write it");
        assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
        assert_tidy(&sandbox);
    }
}

#[test]
fn only_what_is_in_scope_lands_even_if_the_agent_commits() {
    if !has("tmux") {
        return;
    }
    for (backend, commit) in [("headless", ""), ("tmux", ""), ("headless", "git add -A; git commit -qm all")] {
        let sandbox = Sandbox::new().agent(&format!("{SPRAWLING}; {commit}"));
        let record = finished(&sandbox, &["--backend", backend, "--write-scope", "src/**", "context/"]);
        assert_eq!(record["work"]["landed"], json!(["src/a.rs"]));
        assert_eq!(sandbox.git(&["ls-files"]), "README.md\nsrc/a.rs");
        assert_eq!(sandbox.git(&["log", "--format=%h", "--", "secret.txt", "context"]), "");
        assert_eq!([kept(&sandbox, &record, "secret.txt"), kept(&sandbox, &record, "context/x.md")], ["out", "mine"]);
        sandbox
            .run(&["session", "show", "implementer"])
            .says("`secret.txt` is outside the write scope")
            .says("planwave/kept/");
        assert_tidy(&sandbox);
    }
}

#[test]
fn context_is_closed_unless_opened() {
    let sandbox = Sandbox::new().agent(SPRAWLING);
    assert_eq!(finished(&sandbox, &[])["work"]["not_landed"], json!(["context/x.md"]));
    let sandbox = sandbox.agent("mkdir -p context; echo mine > context/x.md");
    assert_eq!(finished(&sandbox, &["--can-write-context"])["work"]["kept_on"], Value::Null);
    assert!(sandbox.has("context/x.md"));
}

#[test]
fn an_agents_own_commits_stand_unless_they_carry_a_refused_file() {
    let sandbox = Sandbox::new().agent("echo 1 > a; git add a; git commit -qm Mine; echo 2 > b");
    finished(&sandbox, &[]);
    assert_eq!(sandbox.git(&["log", "-2", "--format=%s"]), "chore(implementer): Write it\nMine");

    let sandbox =
        sandbox.agent("echo 2 > a; echo x > key; git add -A; git commit -qm Leak; git rm -q key; git commit -qm Hide");
    finished(&sandbox, &["--write-scope", "a"]);
    assert_eq!((sandbox.read("a"), sandbox.git(&["log", "--format=%s", "--", "key"])), ("2\n".into(), String::new()));
}

#[test]
fn unfinished_work_is_kept_and_does_not_land() {
    for (ending, state) in
        [("exit 3", "failed"), ("report failed ''", "failed"), ("report question 'Which one?'", "stopped")]
    {
        let sandbox = Sandbox::new().agent(&format!("echo half > a.txt; {ending}"));
        let record = finished(&sandbox, &[]);
        assert_eq!((text(&record["runtime_state"]), kept(&sandbox, &record, "a.txt").as_str()), (state, "half"));
        assert!(!sandbox.has("a.txt"));
        assert_tidy(&sandbox);
    }
}

#[test]
fn a_reports_notes_stand_beside_what_the_agent_printed() {
    for (status, reason) in [
        ("done", "exited with status 0"),
        ("failed", "its report says failed: Migrate first"),
        ("question", "asked a question: Migrate first"),
    ] {
        let sandbox = Sandbox::new().agent(&format!("echo Working; report {status} 'Migrate first'"));
        let record = finished(&sandbox, &[]);
        assert!(record["result"] == "Working" && text(&record["report_notes"]).ends_with("Migrate first"), "{record}");
        sandbox.run(&["session", "show", "implementer"]).says("Migrate first");
        assert_eq!(json(&sandbox, &["session", "health", "implementer"])["detail"], reason);
    }
}

#[test]
fn a_conflict_or_a_refusing_hook_fails_the_session_and_loses_nothing() {
    let sandbox = Sandbox::new().agent("echo theirs > README.md; touch \"$OUT/wrote\"; await go");
    let handle = launch(&sandbox, &[]);
    sandbox.await_mark("wrote");
    let sandbox = sandbox.file("README.md", "ours\n").commit();
    sandbox.release("go");
    let conflicted = once(&sandbox, &handle, "ended");
    let sandbox = sandbox.script(".git/hooks/pre-commit", "echo not today; exit 1");
    for (record, reason) in
        [(conflicted, "conflicts with `main` in `README.md`"), (finished(&sandbox, &[]), "not today")]
    {
        assert!(record["runtime_state"] == "failed" && text(&record["failure_reason"]).contains(reason), "{record:#}");
        assert_eq!(kept(&sandbox, &record, "README.md"), "theirs");
    }
    assert_eq!(sandbox.read("README.md"), "ours\n");
    assert_tidy(&sandbox);
}

#[test]
fn work_waits_while_the_users_edits_are_in_the_way() {
    let sandbox = Sandbox::new().agent("echo theirs > README.md").file("README.md", "unsaved\n");
    assert!(text(&finished(&sandbox, &[])["work"]["held"]).contains("README.md"));
    sandbox.run(&["session", "conclude", "implementer"]).exits(3);
    assert_eq!(sandbox.read("README.md"), "unsaved\n");
    sandbox.git(&["restore", "README.md"]);
    sandbox.git(&["branch", "-m", "trunk"]);
    sandbox.run(&["session", "conclude", "implementer"]).exits(3).says("`main` is gone");
    sandbox.git(&["branch", "-m", "main"]);
    sandbox.run(&["session", "conclude", "implementer"]).exits(0);
    assert_eq!(sandbox.read("README.md"), "theirs\n");
}

#[test]
fn several_members_land_side_by_side() {
    let sandbox = Sandbox::new().agent("touch \"$PLANWAVE_SESSION\"; await go");
    let handles = [(); 4].map(|()| launch(&sandbox, &[]));
    sandbox.release("go");
    for handle in &handles {
        let record = once(&sandbox, handle, "ended");
        assert_eq!(record["runtime_state"], "stopped", "{record:#}");
    }
    assert!(handles.iter().all(|handle| sandbox.has(handle)));
    assert_tidy(&sandbox);
}

#[test]
fn an_ignored_planning_folder_is_supplied_and_brought_back() {
    let sandbox = Sandbox::new().file(".gitignore", ".planning/\n").commit().file(".planning/STATE.md", "state\n");
    let sandbox = sandbox.agent("cp .planning/STATE.md .planning/notes.md; echo edited > .planning/STATE.md");
    let record = finished(&sandbox, &[]);
    assert_eq!([sandbox.read(".planning/notes.md"), sandbox.read(".planning/STATE.md")], ["state\n"; 2]);
    assert_eq!(record["work"]["not_landed"], json!([".planning/STATE.md"]));
    assert_eq!(sandbox.git(&["ls-files", ".planning"]), "");
}

fn notes(record: &Value) -> String {
    record["work"]["notes"].to_string()
}

/// Reads the copy of a file that git does not hold, if one was kept.
fn kept_copy(sandbox: &Sandbox, record: &Value, path: &str) -> Option<String> {
    let copy = format!(".git/planwave/kept/{}/{path}", text(&record["runtime_handle"]));
    sandbox.has(&copy).then(|| sandbox.read(&copy))
}

fn with_ignored_output(then: &str) -> Sandbox {
    Sandbox::new().file(".gitignore", "reports/\n__pycache__/\ndist/\n*.log\n").commit().agent(&format!(
        "mkdir -p reports/__pycache__ src/__pycache__ src/dist; echo found > reports/audit.md; \
         touch src/a.py src/run.log src/dist/a.js src/__pycache__/a.pyc reports/__pycache__/b.pyc; {then}"
    ))
}

#[test]
fn ignored_files_reach_the_checkout_only_if_the_scope_names_them() {
    for scope in ["reports/audit.md", "reports", "reports/**", "reports/*.md"] {
        let sandbox = with_ignored_output("");
        let record = finished(&sandbox, &["--write-scope", scope, "src/**"]);
        assert_eq!(record["work"]["landed"], json!(["src/a.py", "reports/audit.md"]), "{scope}");
        assert_eq!(sandbox.git(&["ls-files", "--others"]), "reports/audit.md");
        assert_eq!(sandbox.read("reports/audit.md"), "found\n");
        assert_eq!(kept_copy(&sandbox, &record, "reports/audit.md"), None);
        assert_tidy(&sandbox);
    }
    let record = finished(&with_ignored_output(""), &["--write-scope", "**/*.log", "**/*.js"]);
    assert_eq!(record["work"]["landed"], json!(["src/run.log"]));
}

#[test]
fn ignored_files_that_do_not_land_are_kept_and_noted() {
    let named = ["--write-scope", "reports", "src"];
    for (flags, ending, hook) in [(&[][..], "", "true"), (&named, "exit 3", "true"), (&named, "", "exit 1")] {
        let sandbox = with_ignored_output(ending).script(".git/hooks/pre-commit", hook);
        let record = finished(&sandbox, flags);
        assert_eq!(sandbox.git(&["ls-files", "--others"]), "");
        assert_eq!(kept_copy(&sandbox, &record, "reports/audit.md").unwrap(), "found\n");
        assert_eq!(kept_copy(&sandbox, &record, "src/__pycache__/a.pyc"), None);
        let said = ["`reports/audit.md`, `src/dist/a.js`, `src/run.log`", "caches: `reports/__pycache__`"];
        assert!(said.iter().all(|words| notes(&record).contains(words)), "{record:#}");
    }
}

#[test]
fn a_move_across_the_edge_of_the_scope_is_left_out_whole() {
    for (script, scope) in [
        ("git mv src/util.py lib/tools.py", "src"),
        ("mv src/util.py lib/tools.py", "lib"),
        ("rm src/util.py; echo rewritten > lib/util.py", "src"),
    ] {
        let sandbox = Sandbox::new().file("src/util.py", "def f(): pass\n").commit();
        let sandbox = sandbox.agent(&format!("mkdir lib; {script}; echo new > a.txt"));
        let record = finished(&sandbox, &["--write-scope", scope, "a.txt"]);
        assert_eq!(sandbox.git(&["ls-files"]), "README.md\na.txt\nsrc/util.py", "{script}");
        assert!(notes(&record).contains("the move of `src/util.py`"), "{record:#}");
    }
}

#[test]
fn work_for_a_branch_that_is_gone_is_kept_and_can_be_merged() {
    for ending in ["", "exit 3"] {
        let sandbox = Sandbox::new().agent(&format!("{LINGERING}; {ending}"));
        let handle = launch(&sandbox, &[]);
        sandbox.await_mark(&handle);
        sandbox.git(&["branch", "-m", "trunk"]);
        sandbox.release("go");
        let record = once(&sandbox, &handle, "ended");
        let (branch, reason) = (text(&record["work"]["kept_on"]), text(&record["failure_reason"]));
        let is_explained = reason.contains("`main` is gone") && reason.contains(&format!("`git merge {branch}`"));
        assert_eq!(is_explained, ending.is_empty(), "{reason}");
        assert_tidy(&sandbox);
        sandbox.git(&["merge", branch]);
        assert_eq!(sandbox.read("notes.txt"), "started\n");
    }
}

#[test]
fn an_interactive_agent_concludes_with_the_command_in_its_prompt() {
    if !has("tmux") {
        return;
    }
    concludes_by_itself(Sandbox::new());
}

#[test]
#[cfg(target_os = "linux")]
fn an_agent_concludes_from_inside_the_sandbox_too() {
    let bwrap = which::which("bwrap");
    if crate::support::available("bubblewrap", bwrap.is_ok()) {
        let sandbox = Sandbox::new().env("PLANWAVE_SANDBOX", "true");
        std::os::unix::fs::symlink(bwrap.unwrap(), sandbox.bin.join("bwrap")).unwrap();
        concludes_by_itself(sandbox);
    }
}

fn concludes_by_itself(sandbox: Sandbox) {
    let script = "echo x > a.txt; echo y > planwave.toml; \
                  eval \"$(sed -n 's/.*run: \\(.*\\) TEXT$/\\1/p' \"$PLANWAVE_PROMPT_FILE\") Finished.\"; await never";
    let sandbox = sandbox.agent(script);
    let id = new_ticket(&sandbox, "Conclude");
    let handle = json(&sandbox, &["ticket", "spawn", &id])["session_id"].take();
    wait_until("the work lands", || sandbox.has("a.txt"));
    let record = once(&sandbox, text(&handle), "ended");
    assert_eq!([text(&record["stop_reason"]), text(&record["result"])], ["concluded", "Finished."]);
    // Something was held back, so a person should look.
    assert_eq!(json(&sandbox, &["ticket", "show", &id])["status"], "review");
}

#[test]
fn a_closed_window_lands_nothing_until_someone_concludes() {
    if !has("tmux") {
        return;
    }
    let sandbox = Sandbox::new().agent(LINGERING);
    let handle = launch(&sandbox, &["--backend", "tmux"]);
    sandbox.await_mark(&handle);
    orphan(&sandbox, &handle);
    assert!(!sandbox.has("notes.txt"));
    sandbox.run(&["doctor"]).says("is orphaned");
    assert_eq!(json(&sandbox, &["session", "conclude", &handle])["runtime_state"], "stopped");
    assert!(sandbox.has("notes.txt"));
}
