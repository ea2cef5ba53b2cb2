//! Each format's fixture, from its first box to its last.

use std::time::Instant;

use super::{TODO, checklist, fixture, items, marks};
use crate::support::github::Github;
use crate::support::soak::Kills;
use crate::support::{Ran, Sandbox, available, in_checkout};

struct Fixture {
    format: &'static str,
    list: &'static str,
    /// Its boxes once it has run.
    marks: &'static str,
    /// A document that goes with it.
    companion: &'static str,
}

const SPEC_KIT: Fixture =
    Fixture { format: "spec-kit", list: "specs/001-recipes/tasks.md", marks: "XXXXX  ", companion: "constitution.md" };
const KIRO: Fixture =
    Fixture { format: "kiro", list: ".kiro/specs/recipes/tasks.md", marks: "xxx xxx", companion: "steering/tech.md" };
const OPENSPEC: Fixture = Fixture {
    format: "openspec",
    list: "openspec/changes/add-recipes/tasks.md",
    marks: "xxxxx",
    companion: "specs/recipes/spec.md",
};
const SUPERPOWERS: Fixture = Fixture {
    format: "superpowers",
    list: "docs/superpowers/plans/2026-03-02-recipes.md",
    marks: "xxx xxx ",
    companion: "recipes-design.md",
};
const RALPHEX: Fixture =
    Fixture { format: "ralphex", list: "docs/plans/20260302-recipes.md", marks: "xxxx ", companion: "" };
const CHECKLIST: Fixture = Fixture { format: "checklist", list: "TODO.md", marks: " xxxx ", companion: "" };

/// Stops in the last task, with the earlier ones done.
const HALTING: &str = r#"cook; if [ -e box/index.txt ]; then touch "$OUT/started"; await go; fi"#;

impl Fixture {
    fn command(&self) -> [&str; 3] {
        ["run", self.list, "--json"]
    }

    fn survives_a_kill(&self) -> Sandbox {
        let sandbox = fixture(self.format, HALTING).commit();
        let dry_run = sandbox.run(&["run", self.list, "--dry-run", "--json"]).exits(0).json();
        assert!(items(&dry_run["plans"]).iter().all(|plan| plan["format"] == self.format));

        let running = sandbox.start(&self.command());
        sandbox.await_mark("started");
        drop(running);
        sandbox.release("go");
        sandbox.run(&self.command()).exits(0);
        self.assert_finished(&sandbox, "");
        let first = sandbox.prompt(&format!("{}-1", sandbox.calls()[0]));
        assert!(first.split("<files_to_read>").nth(1).unwrap().contains(self.companion), "{first}");
        assert!(super::tasks(&dry_run).any(|task| task["prompt"].as_str().is_some_and(|text| first.ends_with(text))));

        let head = sandbox.git(&["rev-parse", "HEAD"]);
        sandbox.run(&self.command()).exits(0);
        assert_eq!(sandbox.git(&["rev-parse", "HEAD"]), head);
        self.assert_finished(&sandbox, "");
        sandbox
    }

    /// Each open box was done once, and only the marks of the list have changed.
    #[track_caller]
    fn assert_finished(&self, sandbox: &Sandbox, status: &str) {
        assert_eq!(sandbox.git(&["ls-files", "box"]), "box/index.txt\nbox/samples.txt\nbox/units.txt");
        let lines = ["index", "samples", "units"].map(|name| sandbox.read(format!("box/{name}.txt")).lines().count());
        assert_eq!((lines, sandbox.calls().len()), ([1; 3], 2), "{:?}", sandbox.calls());
        let before = sandbox.read(in_checkout(&format!("fixtures/formats/{}/{}", self.format, self.list)));
        let after = sandbox.read(self.list);
        assert_eq!((marks(&after).as_str(), after.len()), (self.marks, before.len()));
        let changed = before.bytes().zip(after.bytes()).filter(|(old, new)| old != new).count();
        assert_eq!(changed, marks(&before).chars().zip(self.marks.chars()).filter(|(old, new)| old != new).count());
        assert_eq!(sandbox.git(&["status", "--porcelain"]), status);
        assert!(!sandbox.has(".planning") && sandbox.git(&["branch", "--list", "planwave/*"]).is_empty());
    }
}

#[test]
fn spec_kit_survives_a_kill() {
    let subjects = SPEC_KIT.survives_a_kill().git(&["log", "--format=%s"]);
    assert!(subjects.contains("feat(001-recipes-01): list the units in box/units.txt (T002 to T003)"), "{subjects}");
}

#[test]
fn kiro_survives_a_kill() {
    KIRO.survives_a_kill();
}

#[test]
fn superpowers_survives_a_kill() {
    SUPERPOWERS.survives_a_kill();
}

#[test]
fn ralphex_survives_a_kill() {
    RALPHEX.survives_a_kill();
}

#[test]
fn a_checklist_survives_a_kill() {
    CHECKLIST.survives_a_kill();
}

#[test]
fn openspec_survives_a_kill_and_its_own_cli_finds_the_change_complete() {
    let sandbox = OPENSPEC.survives_a_kill();
    let (cli, node) = (in_checkout("target/tools/openspec/node_modules/.bin/openspec"), which::which("node"));
    if !available("OpenSpec", cli.exists() && node.is_ok()) {
        return;
    }
    let status = |sandbox: &Sandbox| {
        let mut list = sandbox.program(node.as_ref().unwrap());
        list.arg(&cli).args(["list", "--json"]).envs([
            ("OPENSPEC_TELEMETRY", "0"),
            ("DO_NOT_TRACK", "1"),
            ("CI", "true"),
        ]);
        Ran::from(list.output().unwrap()).exits(0).json()["changes"][0]["status"].clone()
    };
    assert_eq!([status(&fixture("openspec", "")), status(&sandbox)], ["in-progress", "complete"]);
}

#[test]
fn a_feature_that_was_never_committed_is_ticked_in_the_checkout() {
    let sandbox = fixture("spec-kit", "cat specs/001-recipes/spec.md specs/001-recipes/tasks.md > /dev/null && cook");
    let ran = sandbox.run(&["run", "specs/001-recipes"]).exits(0);
    assert!(!ran.stdout.contains("warning") && !ran.stdout.contains("declare"), "{}", ran.stdout);
    SPEC_KIT.assert_finished(&sandbox, "?? .specify/\n?? specs/");
}

#[test]
fn a_list_is_delivered_as_a_pull_request() {
    for is_committed in [true, false] {
        let sandbox = fixture("openspec", "test -f openspec/changes/add-recipes/proposal.md && cook");
        let sandbox = if is_committed { sandbox.commit() } else { sandbox };
        let Some(github) = Github::new(sandbox, Some("true")) else { return };
        github.run(&["run", "openspec/changes/add-recipes", "--pr"]).exits(0);
        let pull = github.only_pull();
        let on_branch = format!("{}:{}", pull["headRefName"].as_str().unwrap(), OPENSPEC.list);
        let list = if is_committed { github.remote_git(&["show", &on_branch]) } else { github.read(OPENSPEC.list) };
        assert_eq!((marks(&list).as_str(), github.calls().len()), (OPENSPEC.marks, 2));
        assert!(github.pushed_files().contains("box/index.txt") && !github.has("box") && !github.has(".planning"));
        assert_eq!(pull["title"], "add-recipes");
    }
}

/// `SOAK_KILLS` makes it longer.
#[test]
fn each_box_is_done_once_whenever_the_runner_is_killed() {
    let (undisturbed, began) = (fixture("kiro", "cook").commit(), Instant::now());
    undisturbed.run(&KIRO.command()).exits(0);
    let mut kills = Kills::new(12, began.elapsed() / 2);
    for (turn, list) in [KIRO, SUPERPOWERS, SPEC_KIT, RALPHEX, OPENSPEC, CHECKLIST].iter().cycle().enumerate() {
        let (mut sandbox, is_committed) = (fixture(list.format, "cook").commit(), turn % 5 != 2);
        if !is_committed {
            sandbox = sandbox.file(".gitignore", list.list);
            sandbox.git(&["rm", "-q", "--cached", list.list]);
            sandbox = sandbox.commit();
        }
        kills.run(&sandbox, &list.command()).exits(0);
        list.assert_finished(&sandbox, "");
        if !kills.are_due() {
            break;
        }
    }
}

#[test]
fn the_projects_tests_judge_work_that_has_no_gate() {
    let list = "## A\n- [ ] Write box/one.txt\n## B\n- [ ] Write box/two.txt\n";
    let agent = r#"cook; if [ "$PLANWAVE_ATTEMPT" = 1 ]; then touch broken; else rm broken; fi"#;
    let sandbox = checklist(list, agent).settings("test_command = 'test ! -e broken'\nmax_attempts = 1").commit();
    sandbox.run(TODO).exits(1).says("test ! -e broken");
    assert_eq!(sandbox.read("TODO.md"), list);

    // Tests that were only detected wait for the list's last task, since one part may leave them for the next to mend.
    let agent = r#"cook; case "$ID-$PLANWAVE_ATTEMPT" in todo-01-1-1) touch broken;; todo-02-1-2) rm broken;; esac"#;
    let sandbox = checklist(&format!("{list}\nThe file `broken` may be deleted.\n"), agent).file("Makefile", "test:\n");
    let make = sandbox.bin.join("make");
    let sandbox = sandbox.script(make, "[ ! -e broken ] || { echo broken; exit 1; }").commit();
    sandbox.run(TODO).exits(0);
    assert_eq!(sandbox.calls(), ["todo-01-1", "todo-02-1", "todo-02-1"]);
    assert_eq!(marks(&sandbox.read("TODO.md")), "xx");
}

#[test]
fn tests_that_cannot_pass_before_the_lists_end_stop_nothing() {
    let list = "## A\n- [ ] Write box/one.txt\n## B\n- [ ] Write box/two.txt\n";
    let sandbox = checklist(list, "cook").settings("test_command = 'test -s box/two.txt'").commit();
    sandbox.run(TODO).exits(0);
    assert_eq!((marks(&sandbox.read("TODO.md")).as_str(), sandbox.calls().len()), ("xx", 2));
}

#[test]
fn a_reviewer_is_shown_the_open_boxes_and_its_finding_keeps_them_open() {
    let list = "- [x] Write box/old.txt\n- [ ] Write box/one.txt\n- [ ] Manual test of box/left.txt\n";
    let agent = r#"[ $PLANWAVE_PURPOSE = review ] || { cook; exit; }
        cp "$OUT/prompt-$ID-$PLANWAVE_ATTEMPT" "$OUT/prompt-review"
        echo '{"findings": [{"problem": "it is a stub", "blocking": true}]}'"#;
    let sandbox = checklist(list, agent).settings("review_harness = 'script'\nreview_rounds = 0").commit();
    sandbox.run(TODO).exits(3).says("it is a stub");
    let prompt = sandbox.prompt("review");
    assert!(prompt.contains("- [ ] Write box/one.txt") && !prompt.contains("old.txt") && !prompt.contains("left.txt"));
    assert_eq!(sandbox.read("TODO.md"), list);
    sandbox.run(&["accept", "todo-01"]).exits(0);
    sandbox.run(TODO).exits(0);
    assert_eq!(marks(&sandbox.read("TODO.md")), "xx ");
}

#[test]
fn a_specialist_takes_the_items_that_name_its_files() {
    let settings = "batch_size = 1\n[specialist.cook]\nfiles = ['box/soup.txt']";
    let sandbox = checklist("- [ ] Write box/soup.txt\n- [ ] Write box/bread.txt\n", "")
        .file(".claude/agents/cook.md", "---\nname: cook\ndescription: Cooks\n---\nYou cook.\n")
        .settings(settings);
    let report = sandbox.run(&["validate", "TODO.md", "--json"]).exits(0).json();
    assert_eq!(super::tasks(&report).map(|task| &task["agent"]).collect::<Vec<_>>(), ["cook", "gsd-executor"]);
}

#[test]
fn boxes_stay_open_while_their_agent_says_that_it_is_not_done() {
    let list = "- [ ] Make box/a.txt\n- [ ] Make box/b.txt\n";
    let agent = r#"cook; [ -e "$OUT/able" ] || report partial "b is only begun""#;
    let sandbox = checklist(list, agent);
    sandbox.run(&["run", "TODO.md"]).exits(1).says("the work is not done: partial: b is only begun");
    assert_eq!(sandbox.read("TODO.md"), list);
    sandbox.release("able");
    sandbox.run(&["run", "TODO.md", "--retry"]).exits(0);
    assert_eq!(marks(&sandbox.read("TODO.md")), "xx");
}
