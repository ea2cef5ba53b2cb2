//! Work that no commit holds is never lost with its worktree.

use std::path::PathBuf;

use walkdir::WalkDir;

use super::planning::shop;
use super::{RUN, assert_no_litter, project, run_with, simple, states};
use crate::support::{PlanFile, Sandbox};

/// The kept copy of a file.
#[track_caller]
pub(super) fn kept(sandbox: &Sandbox, path: &str) -> PathBuf {
    let files = WalkDir::new(sandbox.root.join(".git/planwave/kept")).into_iter().flatten();
    files.map(|file| file.into_path()).find(|file| file.ends_with(path)).unwrap_or_else(|| panic!("`{path}` is lost"))
}

pub(super) fn with_submodule(sandbox: Sandbox, path: &str) -> Sandbox {
    let library = sandbox.beside("library").display().to_string();
    sandbox.git(&["init", "-q", &library]);
    sandbox.write(&format!("{library}/core.txt"), "core\n");
    sandbox.git(&["-C", &library, "add", "-A"]);
    sandbox.git(&["-C", &library, "commit", "-qm", "Core"]);
    sandbox.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &library, path]);
    sandbox.commit()
}

#[test]
fn ignored_files_that_no_plan_names_are_kept_and_do_not_reach_the_next_plan() {
    let second = PlanFile::new("01-02").after("01-01").task_on("01-02-1.txt", "test ! -e lib/helper.sh");
    let agent = r#"work; [ "$PLANWAVE_PLAN" = 01-02 ] && exit
        mkdir -p lib/__pycache__ clone; echo mine > lib/helper.sh; ln -s helper.sh lib/link; touch lib/__pycache__/a.pyc
        cd clone; git init -q; git commit -q --allow-empty -m 'Only here'"#;
    let sandbox = project([simple("01-01"), second]).file(".gitignore", "lib/\nclone/\n").commit().agent(agent);
    let ran = sandbox.run(RUN).exits(0).says("`lib/helper.sh`").says(".git/planwave/kept/");
    assert!(!ran.stdout.contains("a.pyc") && !ran.stderr.contains("a.pyc"));
    assert_eq!(sandbox.read(kept(&sandbox, "lib/link")), "mine\n");
    assert_eq!(sandbox.git(&["-C", kept(&sandbox, "clone").to_str().unwrap(), "log", "--format=%s"]), "Only here");
    assert_no_litter(&sandbox);
}

#[test]
fn an_edit_that_git_was_told_to_overlook_is_kept_and_does_not_reach_the_next_plan() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let second = PlanFile::new("01-02").after("01-01").task_on("01-02-1.txt", "! grep -q hidden notes.txt");
        let agent = format!(
            "work; [ $PLANWAVE_PLAN = 01-02 ] && exit; git update-index {flag} notes.txt; echo hidden >> notes.txt"
        );
        let sandbox = project([simple("01-01"), second]).file("notes.txt", "").commit().agent(&agent);
        sandbox.run(RUN).exits(0).says("`notes.txt`");
        assert_eq!(sandbox.read(kept(&sandbox, "notes.txt")), "hidden\n");
    }
}

#[test]
fn a_dropped_note_is_kept_where_the_summary_says() {
    let sandbox = project([simple("01-01")]).file(".planning/STATE.md", "").commit();
    let sandbox = sandbox.agent("work; echo note >> .planning/STATE.md");
    sandbox.run(RUN).exits(0);
    let summary = sandbox.read(super::summary("01-01"));
    let folder = summary.split("is kept in `").nth(1).unwrap().split('`').next().unwrap();
    assert_eq!(sandbox.read(format!("{folder}/.planning/STATE.md")), "note\n");
}

#[test]
fn what_a_planner_writes_beside_its_plans_is_kept() {
    for then in ["true", "git add -A && git commit -qm Research"] {
        let sandbox =
            shop(&format!("[ $CALL = plan-01-1 ] && echo found > $PLANWAVE_PLAN_DIR/01-RESEARCH.md && {then}"));
        sandbox.run(&["plan-phase", "1"]).exits(0).says(".git/planwave/kept/");
        assert_eq!(sandbox.read(kept(&sandbox, "01-RESEARCH.md")), "found\n");
    }
}

#[test]
fn the_plans_of_a_cancelled_planner_are_kept() {
    let sandbox = shop("plan 01; touch \"$OUT/written\"; await never");
    let running = sandbox.start(&["plan-phase", "1"]);
    sandbox.await_mark("written");
    sandbox.run(&["cancel"]).exits(0);
    running.finish().says(".git/planwave/kept/");
    kept(&sandbox, "01-01-PLAN.md");
}

#[test]
fn by_products_and_what_set_up_made_go_without_a_word() {
    let setup = r#"setup = 'mkdir -p made; echo x > made/client.js; echo ran >> "$OUT/set-up"'"#;
    let second = PlanFile::new("01-02").after("01-01").task_on("01-02-1.txt", "test -f made/client.js");
    let sandbox = project([simple("01-01"), second]).settings(setup).file("package.json", "{}");
    let sandbox = sandbox.file(".gitignore", "made/\ndist/\n.cache/\n").commit();
    let sandbox = sandbox.agent("work; mkdir -p dist .cache; echo x > dist/app.js; echo x > .cache/index");
    sandbox.run(RUN).exits(0);
    assert!(!sandbox.has(".git/planwave/kept"));
    assert_eq!(sandbox.read(sandbox.out.join("set-up")), "ran\n");
}

#[test]
fn an_edit_to_a_copied_file_is_kept_and_the_next_plan_gets_the_original() {
    let second = PlanFile::new("01-02").after("01-01").task_on("01-02-1.txt", "test $(wc -l < .env) = 1");
    let sandbox = project([simple("01-01"), second]).file(".gitignore", ".env\n").file(".worktreeinclude", ".env\n");
    let sandbox = sandbox.commit().file(".env", "A=1\n").agent("work; [ $PLANWAVE_PLAN = 01-02 ] || echo B=2 >> .env");
    sandbox.run(RUN).exits(0).says("`.env`");
    assert_eq!((sandbox.read(".env"), sandbox.read(kept(&sandbox, ".env"))), ("A=1\n".into(), "A=1\nB=2\n".into()));
}

#[test]
fn clean_keeps_what_a_stopped_plan_wrote_in_an_ignored_folder() {
    let sandbox = project([simple("01-01")]).settings("max_attempts = 1").file(".gitignore", "notes/\n").commit();
    let sandbox = sandbox.agent("mkdir notes; echo half > notes/draft.md");
    sandbox.run(RUN).exits(1);
    sandbox.run(&["clean"]).exits(0).says("`notes/draft.md`");
    assert_eq!(sandbox.read(kept(&sandbox, "notes/draft.md")), "half\n");
}

#[test]
fn a_worktree_that_loses_its_link_to_git_goes_on_with_its_files() {
    for damage in ["rm .git", "rm -rf \"$(git rev-parse --git-dir)\"", "rm .git; git init -q", "echo junk > .git"] {
        // Inside the checkout, git would take the worktree's files for the user's.
        let sandbox = project([simple("01-01").task()]).settings("worktree_dir = 'trees'");
        let sandbox = sandbox.file(".gitignore", "trees/\n").file(".worktreeinclude", "token\n").commit();
        let sandbox = sandbox.file("token", "secret").file("README.md", "mine").agent(&format!("work; {damage}"));
        sandbox.run(RUN).exits(0);
        assert!(sandbox.has("01-01-1.txt") && sandbox.has("01-01-2.txt") && sandbox.calls().len() == 2, "{damage}");
        assert_eq!(sandbox.git(&["status", "--porcelain"]), " M README.md\n?? token", "{damage}");
        assert_no_litter(&sandbox);
    }
}

#[test]
fn a_stopped_plans_worktree_survives_being_pruned() {
    let sandbox = project([simple("01-01")]).settings("max_attempts = 1").commit().agent("echo half > draft.txt");
    let folder = sandbox.run(RUN).exits(1).json()["plans"][0]["folder"].as_str().unwrap().to_owned();
    sandbox.write(&format!("{folder}/by-hand.txt"), "edited");
    std::fs::remove_dir_all(sandbox.root.join(".git/worktrees")).unwrap();
    run_with(&sandbox.agent("work; cat by-hand.txt draft.txt >> $ID.txt"), &["--retry"]).exits(0);
}

#[test]
fn in_a_sparse_checkout_agents_see_every_file() {
    let plan = PlanFile::new("01-01").task_on("docs/log.md", "grep -q new docs/log.md");
    let sandbox = project([plan]).file("docs/log.md", "old\n").commit().agent("mkdir -p docs; echo new >> docs/log.md");
    sandbox.git(&["sparse-checkout", "set", ".planning"]);
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.git(&["show", "HEAD:docs/log.md"]), "old\nnew");
    assert!(!sandbox.has("docs/log.md"));
}

#[test]
fn a_file_written_in_a_submodule_stops_the_plan_and_stays() {
    let sandbox = with_submodule(project([simple("01-01"), simple("01-02")]), "vendor/lib");
    let sandbox = sandbox.agent("work; [ $PLANWAVE_PLAN = 01-01 ] || echo mended > vendor/lib/patch.txt");
    let run = sandbox.run(RUN).exits(1).says("`vendor/lib`").says("--isolation none").json();
    assert_eq!(states(&run), "done failed");
    assert_eq!(
        sandbox.read(format!("{}/vendor/lib/patch.txt", run["plans"][1]["folder"].as_str().unwrap())),
        "mended\n"
    );
    run_with(&sandbox, &["--isolation", "none"]).exits(0);
    assert_eq!(sandbox.git(&["-C", "vendor/lib", "show", "HEAD:patch.txt"]), "mended");
}

/// The user has stashed an edit to the first line of `list.txt`.
fn with_stash(sandbox: Sandbox) -> (Sandbox, String) {
    let sandbox = sandbox.file("list.txt", "1\n2\n3\n4\n5\n").commit().file("list.txt", "mine\n2\n3\n4\n5\n");
    sandbox.git(&["stash", "push", "-q", "-m", "my idea"]);
    let stash = sandbox.git(&["stash", "list", "--format=%H %gs"]);
    (sandbox, stash)
}

#[test]
fn a_stash_entry_that_an_agent_pops_is_given_back_and_does_not_land() {
    for (then, landed) in [("", "1\n2\n3\n4\n5\n"), ("echo 6 >> list.txt", "1\n2\n3\n4\n5\n6\n")] {
        let (sandbox, stash) = with_stash(project([simple("01-01")]).agent(&format!("git stash pop; work; {then}")));
        sandbox.run(RUN).exits(0).says("it is back in the stash");
        assert_eq!(
            (sandbox.git(&["stash", "list", "--format=%H %gs"]), sandbox.read("list.txt")),
            (stash, landed.into())
        );
    }
}

#[test]
fn a_stash_entry_that_an_agent_drops_or_leaves_is_named() {
    let agent = "git stash drop; echo aside >> README.md; git stash; work";
    let (sandbox, stash) = with_stash(project([simple("01-01")]).agent(agent));
    sandbox
        .run(RUN)
        .exits(0)
        .says(&format!("git stash store {}", &stash[..40]))
        .says("an agent left work in your stash");
}

#[test]
fn hooks_that_stash_take_turns() {
    let hook = r#"git diff --cached --quiet && exit
        mkdir "$OUT/in-hook" || touch "$OUT/overlapped"
        git stash push -q --keep-index --include-untracked; git status; git stash pop -q; rmdir "$OUT/in-hook""#;
    let agent = r#"work; touch "$OUT/$ID"; await 01-01-1; await 01-02-1; await 01-03-1"#;
    let (sandbox, stash) = with_stash(project(["01-01", "01-02", "01-03"].map(simple)).agent(agent));
    let sandbox = sandbox.script(".git/hooks/pre-commit", hook);
    sandbox.run(RUN).exits(0);
    assert!(!sandbox.out.join("overlapped").exists());
    assert_eq!(sandbox.git(&["stash", "list", "--format=%H %gs"]), stash);
}

#[test]
fn work_that_a_refusing_hook_has_stashed_goes_back_to_the_next_attempt() {
    let hook = "grep -qs TODO 01-01-1.txt || exit 0; git stash push -q --include-untracked; echo 'no TODO'; exit 1";
    let agent =
        r#"if [ $PLANWAVE_ATTEMPT = 1 ]; then echo 'good TODO' > $ID.txt; else sed -i s/TODO/work/ $ID.txt; fi"#;
    let sandbox = project([simple("01-01")]).agent(agent).script(".git/hooks/pre-commit", hook);
    sandbox.run(RUN).exits(0);
    assert_eq!((sandbox.read("01-01-1.txt"), sandbox.git(&["stash", "list"])), ("good work\n".into(), String::new()));
}

#[test]
fn agents_get_the_instructions_that_git_ignores() {
    let files = ["CLAUDE.md", "app/AGENTS.md", ".claude/rules/api.md", ".claude/settings.local.json", ".mcp.json"];
    let sandbox = project([simple("01-01")]).file(".gitignore", "CLAUDE.md\nAGENTS.md\n.claude/\n").file("app/a", "");
    let sandbox = files.iter().fold(sandbox.commit(), |sandbox, file| sandbox.file(file, "rule\n"));
    let agent = format!(r#"work; cat {} .claude/worktrees/*/* > "$OUT/seen"; true"#, files.join(" "));
    let sandbox = sandbox.file(".claude/worktrees/old/file", "state\n").agent(&agent);
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.read(sandbox.out.join("seen")), "rule\n".repeat(files.len()));
    assert_eq!(sandbox.git(&[&["log", "--all", "--format=%h", "--"][..], &files].concat()), "");
    assert!(!sandbox.has(".git/planwave/kept"));
}

#[test]
fn a_file_in_a_build_folder_lands_if_the_action_names_it_and_is_kept_otherwise() {
    let task =
        "<task><name>Pack</name><files>01-01-1.txt</files><action>Add a Dockerfile under build/.</action></task>";
    let sandbox = project([PlanFile::new("01-01").raw_task(task)]).file("pyproject.toml", "").commit();
    let sandbox = sandbox.agent("work; mkdir build; echo FROM > build/Dockerfile; echo mine > build/notes.txt");
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.git(&["ls-files", "build"]), "build/Dockerfile");
    let summary = sandbox.read(super::summary("01-01"));
    let folder = summary.split("is kept in `").nth(1).unwrap().split('`').next().unwrap();
    assert_eq!(sandbox.read(format!("{folder}/build/notes.txt")), "mine\n");
}

#[test]
fn a_script_in_an_ignored_build_folder_is_kept_and_what_was_built_is_not() {
    let sandbox = project([simple("01-01")]).file("pyproject.toml", "").file(".gitignore", "build/\n").commit();
    let sandbox = sandbox.agent("work; mkdir -p build/lib; echo mine > build/release.sh; touch build/lib/shop.py");
    sandbox.run(RUN).exits(0).says("`build/release.sh`");
    let copy = kept(&sandbox, "build/release.sh");
    assert!(sandbox.read(&copy) == "mine\n" && !copy.with_file_name("lib").exists());
}

const SCAFFOLD: &str = "work; git init -q app; echo a > app/a.js; git -C app add .; git -C app commit -qm Scaffold";

#[test]
fn a_scaffolded_repository_lands_as_files_and_its_history_is_kept() {
    for then in ["true", "git add -A", "git add -A; git commit -qm Work"] {
        let sandbox = project([simple("01-01")]).agent(&format!("{SCAFFOLD}; {then}"));
        sandbox.run(RUN).exits(0).says("`app/.git`");
        assert_eq!(sandbox.git(&["show", "HEAD:app/a.js"]), "a", "{then}");
        assert_eq!(sandbox.git(&["-C", kept(&sandbox, "app").to_str().unwrap(), "log", "--format=%s"]), "Scaffold");
        assert_no_litter(&sandbox);
    }
}

#[test]
fn a_new_repository_in_the_checkout_stops_the_plan_until_its_history_is_moved() {
    let sandbox = project([simple("01-01")]).agent(SCAFFOLD);
    run_with(&sandbox, &["--isolation", "none"]).exits(1).says("move its `.git` away");
    std::fs::rename(sandbox.root.join("app/.git"), sandbox.out.join("history")).unwrap();
    run_with(&sandbox, &["--isolation", "none"]).exits(0);
    assert_eq!((sandbox.git(&["show", "HEAD:app/a.js"]), sandbox.calls().len()), ("a".into(), 1));
}

#[test]
fn a_clone_that_no_plan_names_stops_the_plan_until_it_is_moved() {
    let sandbox = project([simple("01-01")]).agent("work; git clone -q . sample");
    let run = sandbox.run(RUN).exits(1).says("or the whole folder").json();
    let folder = PathBuf::from(run["plans"][0]["folder"].as_str().unwrap());
    std::fs::rename(folder.join("sample"), sandbox.out.join("sample")).unwrap();
    sandbox.run(RUN).exits(0);
    assert!(sandbox.has("01-01-1.txt") && !sandbox.has("sample") && sandbox.calls().len() == 1);
}

#[test]
fn a_worktree_has_each_submodule_as_its_commit_records_it() {
    let reading = |id: &str, check: &str| PlanFile::new(id).task_on(&format!("{id}-1.txt"), check);
    // This one keeps the worktrees from being removed between runs.
    let stuck = reading("01-09", "false");
    let sandbox = project([reading("01-01", "grep -rq core vendor"), stuck]).settings("max_attempts = 1");
    let sandbox = with_submodule(sandbox, "vendor/lib");
    let sandbox = sandbox.agent("work; if cd vendor/lib; then mkdir -p __pycache__; touch __pycache__/a.pyc; fi");
    assert_eq!(states(&sandbox.run(RUN).json()), "done failed");

    let sandbox = sandbox.file("vendor/lib/core.txt", "newer\n");
    sandbox.git(&["-C", "vendor/lib", "commit", "-qam", "Newer"]);
    let sandbox = sandbox.plan(reading("01-02", "grep -rq newer vendor")).commit();
    assert_eq!(states(&sandbox.run(RUN).json()), "done done failed");

    sandbox.git(&["rm", "-q", "vendor/lib"]);
    let sandbox = sandbox.plan(reading("01-03", "test ! -e vendor/lib")).commit();
    assert_eq!(states(&sandbox.run(RUN).json()), "done done done failed");
    assert!(!sandbox.has(".git/planwave/kept"));
}

#[test]
fn a_file_that_a_submodule_ignores_is_kept() {
    let sandbox = with_submodule(project([simple("01-01")]), "vendor/lib").file("vendor/lib/.gitignore", "*.md\n");
    sandbox.git(&["-C", "vendor/lib", "add", "-A"]);
    sandbox.git(&["-C", "vendor/lib", "commit", "-qm", "Ignore notes"]);
    let sandbox = sandbox.commit().agent("work; echo mine > vendor/lib/notes.md");
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.read(kept(&sandbox, "vendor/lib/notes.md")), "mine\n");
}
