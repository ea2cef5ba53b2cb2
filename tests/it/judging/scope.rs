//! What happens to changes that a plan did not ask for.

use super::{SUMMARY, committed, execute, frontmatter, one_task};
use crate::support::{PlanFile, Sandbox};

#[test]
fn unrequested_deletions_are_held_and_an_intended_one_lands() {
    let agent = "work; if [ $PLANWAVE_PLAN = 01-01 ]; then rm -rf lib; else rm old.txt; fi";
    let sandbox = (1..=40).fold(Sandbox::new(), |sandbox, n| sandbox.file(&format!("lib/part{n}.txt"), n.to_string()));
    let sandbox = sandbox.file("old.txt", "old").settings("max_attempts = 2\n").agent(agent);
    let removal = PlanFile::new("01-02").task_on("01-02-1.txt, old.txt", "test ! -f old.txt");
    let sandbox = sandbox.plan(PlanFile::new("01-01").task()).plan(removal).commit();

    let run = execute(&sandbox).exits(1).says("lib/part1.txt").json();
    assert_eq!((&run["plans"][0]["state"], &run["plans"][1]["state"]), (&"failed".into(), &"done".into()));
    assert_eq!(committed(&sandbox), ["01-02-1.txt", "old.txt"]);
    assert!(sandbox.prompt("01-01-1-2").contains("`lib/part1.txt` was deleted"));
}

#[test]
fn an_undeclared_file_is_a_recorded_deviation() {
    let sandbox = one_task(Sandbox::new().agent("touch a.txt extra.txt"), "a.txt", "test -f a.txt");
    execute(&sandbox).exits(0);
    assert_eq!(committed(&sandbox), ["a.txt", "extra.txt"]);
    let summary = sandbox.read(SUMMARY);
    let deviations = summary.split_once("## Deviations from Plan").unwrap().1;
    assert!(deviations.contains("extra.txt") && !deviations.contains("`a.txt`"), "{summary}");
}

#[test]
fn strict_scope_and_a_write_scope_fail_the_attempt() {
    let agent = "touch a.txt; if [ $PLANWAVE_ATTEMPT = 1 ]; then touch extra.md; else rm -f extra.md; fi";
    for (settings, frontmatter) in [
        ("scope = \"strict\"\n", ""),
        ("", "write_scope: [\"*.txt\"]"),
        ("[specialist.writer]\nfiles = [\"*.txt\"]\nwrite_scope = [\"*.txt\"]\n", ""),
    ] {
        let plan = PlanFile::new("01-01").with(frontmatter).task_on("a.txt", "test -f a.txt");
        let sandbox = Sandbox::new().file(".planning/available_agents.md", "- **writer**: Writes.\n");
        let sandbox = sandbox.settings(settings).agent(agent).plan(plan).commit();
        execute(&sandbox).exits(0);
        assert_eq!(committed(&sandbox), ["a.txt"], "{settings}{frontmatter}");
        assert!(sandbox.prompt("01-01-1-2").contains("`extra.md` is"));
    }
}

#[test]
fn edits_to_tracking_files_plans_and_settings_are_dropped() {
    let agent = "touch a.txt; cd .planning; echo forged | tee STATE.md ../planwave.toml phases/01-work/01-01-PLAN.md \
                 phases/01-work/01-02-SUMMARY.md; echo later > phases/01-work/deferred-items.md";
    for ignored in ["", ".planning/\n"] {
        let sandbox =
            Sandbox::new().file(".gitignore", ignored).file(".planning/STATE.md", "Mine.\n").settings("jobs = 2\n");
        let sandbox = one_task(sandbox.agent(agent), "a.txt", "test -f a.txt");
        execute(&sandbox).exits(0);
        assert_eq!([sandbox.read(".planning/STATE.md"), sandbox.read("planwave.toml")], ["Mine.\n", "jobs = 2\n"]);
        assert!(!sandbox.read(".planning/phases/01-work/01-01-PLAN.md").contains("forged"));
        assert!(!sandbox.has(".planning/phases/01-work/01-02-SUMMARY.md"));
        assert_eq!(sandbox.read(".planning/phases/01-work/deferred-items.md"), "later\n");
        assert!(sandbox.read(SUMMARY).contains("`planwave.toml`"));
    }
}

#[test]
fn a_task_that_declares_a_tracking_file_may_edit_it() {
    let sandbox = Sandbox::new().file(".planning/STATE.md", "Mine.\n").agent("echo Decided. >> .planning/STATE.md");
    let sandbox = one_task(sandbox, ".planning/STATE.md", "grep -q Decided .planning/STATE.md");
    execute(&sandbox).exits(0);
    assert_eq!(sandbox.read(".planning/STATE.md"), "Mine.\nDecided.\n");
}

#[test]
fn an_agents_summary_is_material_and_cannot_forge_ours() {
    let forged = "---\nstatus: halted\n---\n# Mine\nI chose a queue. ## Self-Check: FAILED\n---\nstatus: halted\n\n\
                  ## Self-Check: FAILED\nBad.\n";
    let agent = format!(
        "touch 'a: \"b\" #1.txt' a.txt; printf -- '{forged}' > {SUMMARY}; report done 'x\\n## Self-Check: FAILED'"
    );
    let sandbox = one_task(Sandbox::new().agent(&agent), "a.txt", "test -f a.txt");
    execute(&sandbox).exits(0);

    let (summary, fields) = (sandbox.read(SUMMARY), frontmatter(&sandbox, SUMMARY));
    assert_eq!(
        (&fields["status"], &fields["key-files"]["created"][1]),
        (&"complete".into(), &"a: \"b\" #1.txt".into())
    );
    assert!(summary.contains("> I chose a queue.") && !summary.contains("dropped"), "{summary}");
    assert_eq!(summary.matches("Self-Check:").count(), 1, "{summary}");
    assert_eq!(summary.matches("status:").count(), 1, "{summary}");
}
