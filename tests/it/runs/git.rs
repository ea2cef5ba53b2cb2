//! Living in the user's repository: their branch, their uncommitted work, their hooks.

use super::{RUN, assert_no_litter, project, run_with, simple, states, status, summary, task_commits};
use crate::support::{PlanFile, Sandbox, wait_until};

#[test]
fn work_starts_from_and_lands_on_the_branch_the_run_began_on() {
    let second =
        PlanFile::new("01-02").after("01-01").task_on("01-02-1.txt", "test -f 01-01-1.txt && test -f local.txt");
    let sandbox = project([simple("01-01"), second]).agent(r#"touch "$OUT/started"; await go; work"#);
    sandbox.git(&["branch", "-m", "trunk"]);
    sandbox.git(&["switch", "-qc", "feature/x"]);
    let sandbox = sandbox.file("local.txt", "unpushed").commit();

    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    sandbox.git(&["switch", "-q", "trunk"]);
    sandbox.release("go");
    running.finish().exits(0);

    assert!(task_commits(&sandbox).is_empty());
    sandbox.git(&["switch", "-q", "feature/x"]);
    assert_eq!(task_commits(&sandbox), ["01-01/1", "01-02/1"]);
    assert_no_litter(&sandbox);
}

#[test]
fn a_repository_that_cannot_take_work_is_refused_with_the_remedy() {
    let sandbox = project([simple("01-01")]);
    sandbox.git(&["switch", "-q", "--detach"]);
    sandbox.run(RUN).exits(2).says("git switch -c");
    std::fs::remove_dir_all(sandbox.root.join(".git")).unwrap();
    sandbox.run(RUN).exits(2).says("git init");
    sandbox.git(&["init", "-q"]);
    sandbox.run(RUN).exits(2).says("make a first commit");
    assert!(sandbox.calls().is_empty());
}

#[test]
fn a_dirty_checkout_is_left_byte_for_byte() {
    let sandbox = project([simple("01-01"), simple("01-02")]).file("a.txt", "a").file("b.txt", "b").commit();
    let sandbox = sandbox.agent(r#"touch "$OUT/started"; await go; work"#).file("README.md", "stashed");
    sandbox.git(&["stash", "-q"]);
    let sandbox = sandbox.file("a.txt", "staged").file("b.txt", "unstaged").file("c.txt", "untracked");
    sandbox.git(&["add", "a.txt"]);
    let stash = sandbox.git(&["rev-parse", "stash"]);

    let running = sandbox.start(RUN);
    sandbox.await_mark("started");
    sandbox.write("a.txt", "staged, then edited");
    sandbox.release("go");
    running.finish().exits(0);

    assert_eq!(sandbox.git(&["status", "--porcelain"]), "MM a.txt\n M b.txt\n?? c.txt");
    assert_eq!(
        ["a.txt", "b.txt", "c.txt"].map(|file| sandbox.read(file)),
        ["staged, then edited", "unstaged", "untracked"]
    );
    assert_eq!((sandbox.git(&["show", ":a.txt"]), sandbox.git(&["rev-parse", "stash"])), ("staged".into(), stash));
    assert_eq!(task_commits(&sandbox).len(), 2);
}

#[test]
fn uncommitted_files_in_the_way_pause_delivery_and_not_the_work() {
    let second = PlanFile::new("01-02").after("01-01").task_on("01-02-1.txt", "test -f 01-01-1.txt");
    let sandbox = project([simple("01-01"), second]).file("01-01-1.txt", "mine");
    for _ in 0..2 {
        let run = sandbox.run(RUN).exits(3).json();
        assert_eq!(states(&run), "done done");
        assert!(run["remarks"][0].as_str().unwrap().contains("`01-01-1.txt` would be overwritten"), "{run}");
        assert_eq!(sandbox.read("01-01-1.txt"), "mine");
    }
    sandbox.git(&["mv", "README.md", "READ.md"]);
    std::fs::remove_file(sandbox.root.join("01-01-1.txt")).unwrap();
    let sandbox = sandbox.commit();
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.calls(), ["01-01-1", "01-02-1"]);
    assert!(sandbox.has("01-02-1.txt") && sandbox.has("READ.md"));
    assert_no_litter(&sandbox);
}

#[test]
fn only_our_own_worktrees_are_removed_and_only_once_their_work_is_safe() {
    let failing = PlanFile::new("01-01").task_on("wanted.txt", "test -f wanted.txt");
    let sandbox = project([failing]).settings("max_attempts = 1").commit().agent("echo half > draft.txt");
    let own = sandbox.beside("own");
    sandbox.git(&["worktree", "add", "-q", "-b", "own", own.to_str().unwrap()]);

    let plan = sandbox.run(RUN).exits(1).json()["plans"][0].clone();
    let (folder, branch) = (plan["folder"].as_str().unwrap(), plan["branch"].as_str().unwrap());
    assert!(!folder.starts_with(sandbox.root.to_str().unwrap()));
    assert_eq!(sandbox.read(format!("{folder}/draft.txt")), "half\n");
    sandbox.run(&["status"]).says(folder);

    sandbox.write(&format!("{folder}/by-hand.txt"), "edited");
    sandbox.run(&["clean"]).exits(0).says(branch);
    assert!(!sandbox.has(folder) && own.join("README.md").exists());
    assert_eq!(sandbox.git(&["show", &format!("{branch}:by-hand.txt")]), "edited");
    assert!(status(&sandbox)["plans"][0]["folder"].is_null());

    let sandbox = sandbox.agent("mv draft.txt wanted.txt");
    run_with(&sandbox, &["--retry"]).exits(0);
    assert_eq!((sandbox.read("wanted.txt"), sandbox.read("by-hand.txt")), ("half\n".into(), "edited".into()));
    assert!(!sandbox.git(&["log", "--format=%s"]).contains("wip"));
}

#[test]
fn what_an_agent_commits_is_accepted_and_what_checks_write_is_not() {
    let plan = PlanFile::new("01-01").task_on("01-01-1.txt", "sh check.sh").task();
    let agent = r#"work; [ "$PLANWAVE_TASK" = 2 ] || { git add -A; git commit -qm "my own commit"; }"#;
    let sandbox =
        project([plan]).file("check.sh", "echo 99% > coverage.txt; echo ran >> README.md").commit().agent(agent);
    sandbox.run(RUN).exits(0);
    assert!(sandbox.git(&["log", "--format=%s"]).contains("my own commit"));
    assert_eq!(task_commits(&sandbox), ["01-01/2"]);
    assert!(!sandbox.has("coverage.txt") && sandbox.read("README.md") == "A project.\n");
}

#[test]
fn a_lock_that_is_held_briefly_is_waited_for() {
    let sandbox = project([simple("01-01")]).file(".git/index.lock", "");
    let running = sandbox.start(RUN);
    wait_until("the plan is on the run branch", || !sandbox.git(&["branch", "--list", "planwave/run/*"]).is_empty());
    std::fs::remove_file(sandbox.root.join(".git/index.lock")).unwrap();
    running.finish().exits(0);
    assert!(sandbox.has("01-01-1.txt"));
}

#[test]
fn a_failed_git_call_is_not_read_as_no_changes() {
    let plan = PlanFile::new("01-01").raw_task("<task><name>Look around</name></task>");
    let sandbox = project([plan]).agent(r#"echo broken > "$(git rev-parse --git-path index)""#);
    let run = sandbox.run(RUN).exits(1).json();
    assert!(run["plans"][0]["reason"].as_str().unwrap().contains("`git status` failed"), "{run}");
}

#[test]
fn a_hooks_rejection_belongs_to_the_task_and_feeds_its_retry() {
    let hook = "! git diff --cached | grep -q TODO || { echo 'no TODO, please'; exit 1; }";
    let agent = r#"if [ "$PLANWAVE_ATTEMPT" = 1 ]; then echo 'kept TODO' > "$ID.txt"; else echo "$(sed s/TODO/fixed/ "$ID.txt")" > "$ID.txt"; fi"#;
    // As with Husky, the hooks lie in an ignored folder that no worktree has.
    let sandbox = project([simple("01-01")])
        .file(".gitignore", ".husky/_\n")
        .commit()
        .script(".husky/_/pre-commit", hook)
        .agent(agent);
    sandbox.git(&["config", "core.hooksPath", ".husky/_"]);
    assert_eq!(sandbox.run(RUN).exits(0).json()["plans"][0]["tasks"][0]["attempts"], 2);
    assert!(sandbox.prompt("01-01-1-2").contains("no TODO, please"));
    assert_eq!(sandbox.read("01-01-1.txt"), "kept fixed\n");
}

#[test]
fn what_a_hook_reformats_is_committed() {
    for status in [0, 1] {
        let hook = format!("grep -q tidy 01-01-1.txt || {{ echo tidy > 01-01-1.txt; exit {status}; }}");
        let sandbox = project([simple("01-01")]).script(".git/hooks/pre-commit", &hook);
        sandbox.run(RUN).exits(0);
        assert_eq!((sandbox.read("01-01-1.txt"), sandbox.calls().len()), ("tidy\n".into(), 1));
        assert_eq!(task_commits(&sandbox), ["01-01/1"]);
    }
}

#[test]
fn a_hook_that_hangs_is_ended_and_hooks_can_be_turned_off() {
    let sandbox = project([simple("01-01")]).script(".git/hooks/pre-commit", "sleep 600");
    let sandbox = sandbox.settings("max_attempts = 1\ncheck_timeout = \"3s\"");
    sandbox.run(RUN).exits(1).says("check_timeout");
    run_with(&sandbox.settings("git_hooks = false"), &["--retry"]).exits(0);
}

#[test]
fn commits_are_signed_when_git_is_set_to_sign() {
    let signer = r#"cat > /dev/null; echo '[GNUPG:] SIG_CREATED ' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\nx\n-----END PGP SIGNATURE-----\n'"#;
    let sandbox = project([simple("01-01")]);
    let program = sandbox.out.join("sign");
    let sandbox = sandbox.script(&program, &format!("echo >&2; {signer}"));
    sandbox.git(&["config", "gpg.program", program.to_str().unwrap()]);
    sandbox.git(&["config", "commit.gpgsign", "true"]);
    let run = sandbox.run(RUN).exits(0).json();
    assert!(
        sandbox
            .git(&["cat-file", "commit", run["plans"][0]["tasks"][0]["commit"].as_str().unwrap()])
            .contains("gpgsig")
    );
}

#[test]
fn a_project_may_lie_below_the_top_of_its_repository() {
    let plan = simple("01-01");
    let sandbox = Sandbox::new()
        .file(&format!("apps/web/{}", plan.path()), plan.text())
        .commit()
        .agent("work; echo more >> ../../README.md");
    sandbox.run(&["-C", "apps/web", "execute-phase", "1"]).exits(0);
    assert!(sandbox.has("apps/web/01-01-1.txt") && sandbox.read("README.md").contains("more"));
    assert!(sandbox.read(format!("apps/web/{}", summary("01-01"))).contains("../../README.md"));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn odd_file_names_are_names_and_not_patterns() {
    let plan = PlanFile::new("01-01").task_on("app/[id]/page.tsx", "test -d app");
    let agent = r#"mkdir -p 'app/[id]'; for name in 'app/[id]/page.tsx' '*' '-n' 'naïve file' ':(top)x'; do echo x > "./$name"; done"#;
    let sandbox = project([plan]).agent(agent);
    sandbox.run(RUN).exits(0);
    assert!(["app/[id]/page.tsx", "*", "-n", "naïve file", ":(top)x"].iter().all(|name| sandbox.has(name)));
}

#[test]
fn refs_may_be_packed_at_any_moment() {
    let plans = [simple("01-01"), simple("01-02").after("01-01"), simple("01-03").after("01-02")];
    let sandbox = project(plans).agent("git pack-refs --all; work");
    sandbox.run(RUN).exits(0);
    assert_eq!(task_commits(&sandbox), ["01-01/1", "01-02/1", "01-03/1"]);
    assert_no_litter(&sandbox);
}

#[test]
fn a_file_that_an_agent_untracks_stays_with_a_warning() {
    for isolation in ["worktree", "none"] {
        let sandbox = project([simple("01-01")]).file("local.env", "KEY=1\n").commit();
        let sandbox = sandbox.agent("work; echo local.env > .gitignore; git rm -q --cached local.env");
        run_with(&sandbox, &["--isolation", isolation]).exits(0).says("git still tracks `local.env`");
        assert_eq!(sandbox.git(&["show", "HEAD:local.env"]), "KEY=1");
        assert_eq!((sandbox.read("local.env").as_str(), sandbox.git(&["status", "-s"]).as_str()), ("KEY=1\n", ""));
    }
}

#[test]
fn two_projects_in_one_repository_land_in_turn() {
    let ids = ["01-01", "01-02", "01-03", "01-04"];
    let sandbox = Sandbox::new().agent(r#"touch "$OUT/started-${PWD##*/}"; await go; work"#);
    for (folder, plan) in ["a", "b"].into_iter().flat_map(|folder| ids.map(|id| (folder, simple(id)))) {
        sandbox.write(&format!("{folder}/{}", plan.path()), plan.text());
    }
    let sandbox = sandbox.commit();
    let running = ["a", "b"].map(|folder| sandbox.start(&[&["-C", folder], RUN].concat()));
    ["started-a", "started-b"].iter().for_each(|mark| sandbox.await_mark(mark));
    sandbox.release("go");
    running.into_iter().for_each(|run| _ = run.finish().exits(0));
    assert_eq!((task_commits(&sandbox).len(), sandbox.git(&["status", "--porcelain"])), (8, String::new()));
}
