//! Hooks, signing, filters and disks that get in the way: no attempt is spent, and the same command goes on.

use super::{RUN, assert_no_litter, project, simple, states, status, summary};
use crate::support::{PlanFile, Ran, Sandbox};

/// Makes plans work side by side, so that the second needs a merge.
const TOGETHER: &str = r#"work; touch "$OUT/$ID"; await 01-01-1; await 01-02-1"#;

/// The `commit-msg` hook needs a tool from `node_modules`.
fn linted(sandbox: Sandbox) -> Sandbox {
    let sandbox = sandbox.file("package.json", "{}").file(".gitignore", "node_modules\n").commit();
    sandbox.script("node_modules/.bin/commitlint", "").script(".git/hooks/commit-msg", "commitlint")
}

#[test]
fn hooks_find_the_projects_tools_in_every_merge() {
    let sandbox = linted(project(["01-01", "01-02"].map(simple)).agent(TOGETHER)).file("01-01-1.txt", "mine");
    assert_eq!(states(&sandbox.run(RUN).exits(3).json()), "done done");
    std::fs::rename(sandbox.root.join("01-01-1.txt"), sandbox.root.join("notes.txt")).unwrap();
    let sandbox = sandbox.commit();
    sandbox.run(RUN).exits(0);
    assert!(["01-01-1.txt", "01-02-1.txt", "notes.txt"].iter().all(|file| sandbox.has(file)));
    assert_no_litter(&sandbox);
}

#[test]
fn a_hook_that_hangs_after_the_fact_is_ended_and_the_work_lands() {
    for hook in ["post-merge", "post-commit"] {
        let once = r#"mkdir "$OUT/hung" && exec sleep 600"#;
        let sandbox = project([simple("01-01")]).settings("check_timeout = '3s'\nmax_attempts = 1").commit();
        let sandbox = sandbox.script(format!(".git/hooks/{hook}"), once);
        sandbox.run(RUN).exits(0).says(&format!("your `{hook}` hook ran past `check_timeout`"));
        assert!(sandbox.has("01-01-1.txt"));
    }
}

/// Commits are signed by a program that does `when_locked` while `$OUT/locked` exists.
fn signed(sandbox: Sandbox, when_locked: &str) -> Sandbox {
    let program = sandbox.out.join("sign");
    sandbox.git(&["config", "gpg.program", program.to_str().unwrap()]);
    sandbox.git(&["config", "commit.gpgsign", "true"]);
    let signature = r#"printf '\n[GNUPG:] SIG_CREATED \n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\nx\n-----END PGP SIGNATURE-----\n'"#;
    sandbox.script(&program, &format!("cat > /dev/null; [ ! -e \"$OUT/locked\" ] || {when_locked}; {signature}"))
}

#[test]
fn a_key_that_locks_in_the_night_costs_no_attempt() {
    for (when_locked, hook) in
        [("exec sleep 600", "post-checkout"), ("exec sleep 600", "pre-commit"), ("exit 2", "pre-commit")]
    {
        let sandbox = project([simple("01-01")]).settings("check_timeout = '3s'\nmax_attempts = 1").commit();
        let sandbox = signed(sandbox, when_locked).script(format!(".git/hooks/{hook}"), "");
        let sandbox = sandbox.agent(r#"work; touch "$OUT/locked""#);
        sandbox.run(RUN).exits(1).says("git could not sign").says("run the same command again");
        std::fs::remove_file(sandbox.out.join("locked")).unwrap();
        sandbox.run(RUN).exits(0);
        assert!(sandbox.has("01-01-1.txt") && sandbox.calls().len() == 1);
    }
}

#[test]
fn a_delivery_that_stops_half_way_is_taken_back_and_done_again() {
    let plan = PlanFile::new("01-01").task_on("a.txt, b.txt, z.bin", "test -f z.bin");
    let sandbox = project([plan]).file(".gitattributes", "*.bin filter=big\n").file("b.txt", "old\n").commit();
    let sandbox = sandbox.agent("echo new | tee a.txt b.txt z.bin").file("README.md", "mine\n");
    let fetch = format!("[ \"$PWD\" != '{}' ] || [ -e \"$OUT/online\" ] && cat", sandbox.root.display());
    for (key, value) in [("smudge", &*fetch), ("clean", "cat"), ("required", "true")] {
        sandbox.git(&["config", &format!("filter.big.{key}"), value]);
    }
    sandbox.run(RUN).exits(3).says("run the same command again");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " M README.md");

    // As after a power cut, when nothing could be taken back.
    let sandbox = sandbox.file("a.txt", "new\n").file("b.txt", "new\n");
    sandbox.release("online");
    sandbox.run(RUN).exits(0);
    assert_eq!(
        (sandbox.git(&["status", "--porcelain"]), sandbox.read("z.bin")),
        (" M README.md".into(), "new\n".into())
    );
}

#[test]
fn guarded_line_ends_stop_only_a_file_that_would_lose_some() {
    let agent = r#"if [ $PLANWAVE_ATTEMPT = 1 ]; then printf 'a\r\nb\n'; else printf 'a\r\nb\r\n'; fi > $ID.txt; echo lf > lf.txt"#;
    let sandbox = project([simple("01-01")]).agent(agent);
    sandbox.git(&["config", "core.autocrlf", "true"]);
    sandbox.git(&["config", "core.safecrlf", "true"]);
    sandbox.run(RUN).exits(0);
    assert!(sandbox.prompt("01-01-1-2").contains("would be replaced by"));
    assert_eq!([sandbox.read("01-01-1.txt"), sandbox.read("lf.txt")], ["a\r\nb\r\n", "lf\r\n"]);
}

#[test]
fn a_hook_that_no_work_could_satisfy_costs_no_attempt() {
    for (breakage, cause) in [
        ("shoplint --staged", "a git hook needs `shoplint`"),
        ("git diff --cached --quiet || shoplint", "a git hook needs `shoplint`"),
        ("shoplint || { echo 'lint failed'; exit 1; }", "a git hook needs `shoplint`"),
        ("echo \"process $$ cannot reach the daemon\"; exit 1", "refuses every commit"),
        ("git diff --cached --quiet || shoplint || { echo 'Lint failed.'; exit 1; }", "a git hook needs `shoplint`"),
        (
            "git diff --cached --quiet || { echo 'Cannot connect to the Docker daemon'; echo 'Lint failed.'; exit 1; }",
            "a service that it cannot reach",
        ),
        ("echo \"$(git branch --show-current) is not allowed, see README.md\"; exit 1", "`git_hooks = false`"),
        ("git diff --cached --quiet || { echo 'Branch names must start with feat/'; exit 1; }", "`git_hooks = false`"),
    ] {
        let sandbox = project([simple("01-01")]).settings("max_attempts = 1").commit();
        let sandbox = sandbox.script(".git/hooks/pre-commit", &format!("[ -e \"$OUT/broken\" ] || exit 0\n{breakage}"));
        let sandbox = sandbox.agent(r#"work; touch "$OUT/broken""#);
        sandbox.run(RUN).exits(1).says(cause).says("run the same command again");
        std::fs::remove_file(sandbox.out.join("broken")).unwrap();
        sandbox.run(RUN).exits(0);
        assert!(sandbox.has("01-01-1.txt") && sandbox.calls().len() == 1, "{breakage}");
        assert_no_litter(&sandbox);
    }
}

#[test]
fn a_hook_that_refuses_the_message_costs_no_attempt() {
    let sandbox = project([simple("01-01")]).script(".git/hooks/pre-commit", "git diff --cached --name-only");
    let sandbox = sandbox.script(".git/hooks/commit-msg", "echo 'a ticket is needed, see README.md'; exit 1");
    sandbox.run(RUN).exits(1).says("`git_hooks = false`");
    let sandbox = sandbox.script(".git/hooks/commit-msg", "");
    sandbox.run(RUN).exits(0);
    assert!(sandbox.has("01-01-1.txt") && sandbox.calls().len() == 1);
}

#[test]
fn a_demand_that_an_agent_can_meet_goes_to_one() {
    let hook = "git diff --cached --name-only | grep -q 'NEWS\\|planning' || { echo 'add a line to NEWS.md'; exit 1; }";
    let sandbox = project([simple("01-01")]).file("NEWS.md", "").commit().script(".git/hooks/pre-commit", hook);
    let sandbox = sandbox.agent("work; [ $PLANWAVE_ATTEMPT = 1 ] || echo new >> NEWS.md");
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.read("NEWS.md"), "new\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_whose_name_is_not_utf8_is_rejected_and_lands_like_any_other() {
    let sandbox =
        project([simple("01-01")]).agent(r#"echo b > "$(printf 'caf\351')"; [ $PLANWAVE_ATTEMPT = 1 ] || work"#);
    sandbox.run(RUN).exits(0);
    assert!(sandbox.git(&["ls-files"]).contains(r#""caf\351""#));
    assert_eq!(states(&status(&sandbox)), "done");
}

#[test]
fn a_plan_whose_work_has_landed_is_not_failed_for_its_papers() {
    for (in_the_way, state) in [(".planning/STATE.md".to_owned(), "done"), (summary("01-01"), "pending")] {
        let sandbox = Sandbox::new().file(".gitignore", ".planning/\n").commit().plan(simple("01-01"));
        let folder = sandbox.root.join(&in_the_way);
        let sandbox = sandbox.agent(&format!("work; mkdir '{}'", folder.display()));
        let ran = sandbox.run(RUN).says(&in_the_way).says("run the same command again");
        assert!(ran.code != Some(0) && sandbox.has("01-01-1.txt"));
        assert_eq!(states(&ran.json()), state);
        std::fs::remove_dir(folder).unwrap();
        sandbox.run(RUN).exits(0);
        assert!(sandbox.has(summary("01-01")) && sandbox.calls().len() == 1);
    }
}

#[test]
fn work_that_only_awaits_its_commit_is_not_done_again_after_other_plans_have_landed() {
    let sandbox = project(["01-01", "01-02"].map(simple)).agent(TOGETHER);
    let sandbox = sandbox.script(".git/hooks/pre-commit", "[ ! -e 01-02-1.txt ] || shoplint");
    assert_eq!(states(&sandbox.run(RUN).exits(1).json()), "done failed");
    let sandbox = sandbox.script("../bin/shoplint", "");
    sandbox.run(RUN).exits(0);
    assert_eq!((sandbox.calls().len(), sandbox.read("01-02-1.txt")), (2, "01-02-1\n".into()));
}

#[test]
fn a_resolution_that_could_not_be_signed_is_committed_by_the_next_run() {
    let agent = format!(
        r#"if [ $PLANWAVE_PURPOSE = resolve ]; then sed -i '/^[<=>]\{{7\}}/d' both.txt; touch "$OUT/locked"; exit; fi
        echo $ID >> both.txt; {TOGETHER}"#
    );
    let sandbox = project(["01-01", "01-02"].map(simple)).settings("conflict_harness = 'script'").file("both.txt", "");
    let sandbox = signed(sandbox.commit(), "exit 2").agent(&agent);
    sandbox.run(RUN).exits(1).says("git could not sign");
    std::fs::remove_file(sandbox.out.join("locked")).unwrap();
    sandbox.run(RUN).exits(0);
    assert_eq!((sandbox.calls().len(), sandbox.read("both.txt").lines().count()), (3, 2));
}

#[test]
#[cfg(target_os = "linux")]
fn a_disk_that_fills_up_costs_no_attempt() {
    let plan = PlanFile::new("01-01").task_on("01-01-1.txt", "test -s 01-01-1.txt && seq 99999 > bundle.js");
    let sandbox = project([plan]).settings("max_attempts = 1\nworktree_dir = '../out/disk'");
    let agent = r#"work; [ -e "$OUT/room" ] || cat /dev/zero > "$OUT/disk/backup"; true"#;
    let sandbox = sandbox.file(".gitignore", "bundle.js\n").commit().agent(agent);
    // The small disk lasts only as long as its namespace, so both runs are made there.
    let both = r#"mkdir "$OUT/disk"; "$1" -t tmpfs -o size=16m disk "$OUT/disk" || exit; shift
        "$@"; echo "first: $?"; touch "$OUT/room"; rm "$OUT/disk/backup"; "$@""#;
    let [unshare, mount] = ["unshare", "mount"].map(|program| which::which(program).unwrap());
    let mut command = sandbox.program(unshare);
    command.args(["--map-root-user", "--mount", "sh", "-c", both, "sh"]).arg(mount);
    let ran = Ran::from(command.arg(env!("CARGO_BIN_EXE_planwave")).args(RUN).output().unwrap());
    ran.exits(0).says("has only 16 MiB free").says("is full; make room there").says("first: 1");
    assert!(sandbox.has("01-01-1.txt"));
}

#[test]
fn a_landing_that_breaks_off_leaves_nothing_to_tidy_by_hand() {
    let sandbox = project([simple("01-01")]);
    let (git, shim) = (which::which("git").unwrap(), sandbox.bin.join("git"));
    std::fs::remove_file(&shim).unwrap();
    let fails =
        format!("case \"$*\" in *update-index*SUMMARY*) [ -e \"$OUT/mended\" ] || exit 128; esac; exec {git:?} \"$@\"");
    let sandbox = sandbox.script(shim, &fails);
    sandbox.run(RUN).exits(1).says("`git update-index` failed");
    sandbox.release("mended");
    sandbox.run(RUN).exits(0);
    assert!(sandbox.has("01-01-1.txt") && sandbox.has(summary("01-01")) && sandbox.calls().len() == 1);
    assert_no_litter(&sandbox);
}

#[test]
fn an_agent_that_is_killed_from_outside_spends_no_attempt() {
    let sandbox = project([simple("01-01")]).settings("max_attempts = 1").commit();
    let sandbox = sandbox.agent(r#"[ -e "$OUT/killed" ] || { touch "$OUT/killed"; kill -9 $$; }; work"#);
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.calls().len(), 2);
}
