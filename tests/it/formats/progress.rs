//! Who may tick a box, and what a tick stands for when the list changes.

use super::{TODO, checklist, items, marks};
use crate::support::Sandbox;

const TWO: &str = "## One\n- [ ] Write box/one.txt\n## Two\n- [ ] Write box/two.txt\n";
const TICK_ALL: &str = r"tick() { sed 's/\[ \]/[x]/' TODO.md > .ticked && mv .ticked TODO.md; }";
const HALT: &str = r#"halt() { touch "$OUT/started"; await go; }"#;

const STORIES: &str = "## Phase 1: Soup\n- [ ] T001 [P] [US1] Write box/soup.txt\n\
    ## Phase 2: Bread\n- [ ] T002 [P] [US2] Write box/bread.txt\n";

fn cooked(sandbox: &Sandbox, name: &str) -> usize {
    sandbox.read(format!("box/{name}.txt")).lines().count()
}

#[test]
fn an_agents_ticks_count_for_nothing() {
    for (isolation, commits) in [("worktree", ""), ("worktree", "git commit -qam Ticks"), ("none", "")] {
        let agent = format!("{TICK_ALL}\ntick; {commits}\n[ $PLANWAVE_PLAN = todo-02 ] || cook");
        let sandbox = checklist(TWO, &agent).settings(&format!("max_attempts = 1\nisolation = '{isolation}'")).commit();
        sandbox.run(TODO).exits(1).says("changed nothing");
        assert_eq!(sandbox.read("TODO.md"), TWO.replacen("[ ]", "[x]", 1), "{isolation}");
        assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn nor_do_they_in_the_checkout_after_a_kill() {
    let sandbox =
        checklist(TWO, &format!("{TICK_ALL}\n{HALT}\ntick; halt; tick; cook")).settings("isolation = 'none'").commit();
    let running = sandbox.start(TODO);
    sandbox.await_mark("started");
    drop(running);
    assert_eq!(marks(&sandbox.read("TODO.md")), "xx");
    sandbox.release("go");
    sandbox.run(TODO).exits(0);
    assert_eq!(sandbox.calls(), ["todo-01-1", "todo-02-1"]);
    assert_eq!(
        (marks(&sandbox.read("TODO.md")), sandbox.git(&["status", "--porcelain"])),
        ("xx".into(), String::new())
    );
}

#[test]
fn plans_of_one_file_run_side_by_side_without_a_conflict() {
    let agent = format!("{TICK_ALL}\ntouch \"$OUT/$ID\"; await todo-01-1; await todo-02-1; tick; cook");
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for is_committed in [true, false] {
        let sandbox = checklist("", &agent).file("TODO.md", as_on_windows(STORIES));
        let sandbox = if is_committed { sandbox.commit() } else { sandbox };
        let run = sandbox.run(TODO).exits(0).json();
        assert!(items(&run["plans"]).iter().all(|plan| items(&plan["warnings"]).is_empty()), "{run}");
        assert_eq!(sandbox.read("TODO.md"), as_on_windows(&STORIES.replace("[ ]", "[X]")));
        assert_eq!(sandbox.git(&["status", "--porcelain"]), if is_committed { "" } else { " M TODO.md" });
    }
}

#[test]
fn a_box_that_is_added_to_a_running_task_is_done_before_it_is_ticked() {
    for is_killed in [false, true] {
        let sandbox = checklist(TWO, &format!("{HALT}\nhalt; cook"));
        let mut running = sandbox.start(TODO);
        sandbox.await_mark("started");
        let edited = format!("## Zero\n- [x] Old\n{}", TWO.replace("## Two", "- [ ] Write box/more.txt\n## Two"));
        sandbox.write("TODO.md", &edited);
        if is_killed {
            drop(running);
            running = sandbox.start(TODO);
        }
        sandbox.release("go");
        running.finish().exits(0);
        assert_eq!(sandbox.read("TODO.md"), edited.replace("[ ]", "[x]"));
        assert_eq!(["more", "two"].map(|name| cooked(&sandbox, name)), [1, 1]);
    }
}

#[test]
fn a_stopped_plan_keeps_its_progress_when_a_group_is_put_before_it() {
    let list = "## Meal\n- [ ] Write box/one.txt\n- [ ] Write box/two.txt\n";
    let agent = r#"grep -q 'box/two' "$OUT/prompt-$ID-$PLANWAVE_ATTEMPT" && [ ! -e "$OUT/go" ] || cook"#;
    let sandbox = checklist(list, agent).settings("batch_size = 1\nmax_attempts = 1").commit();
    sandbox.run(TODO).exits(1);
    assert_eq!(sandbox.read("TODO.md"), list);

    let sandbox = sandbox.file("TODO.md", format!("## Shop\n- [ ] Write box/shop.txt\n{list}")).commit();
    sandbox.release("go");
    sandbox.run(TODO).exits(0);
    assert_eq!(sandbox.calls(), ["todo-01-1", "todo-01-2", "todo-01-1", "todo-02-2"]);
    assert_eq!(marks(&sandbox.read("TODO.md")), "xxx");
}

#[test]
fn the_users_ticks_count_and_a_cleared_box_runs_again() {
    let sandbox = checklist(TWO, "[ $PLANWAVE_PLAN = todo-02 ] || cook").settings("max_attempts = 1").commit();
    sandbox.run(TODO).exits(1);
    sandbox.write("TODO.md", TWO.replace("[ ] Write box/two", "[x] Write box/two"));
    sandbox.run(TODO).exits(0);
    assert_eq!(sandbox.calls(), ["todo-01-1", "todo-02-1", "todo-01-1"]);
    assert_eq!(marks(&sandbox.read("TODO.md")), "xx");
}

#[test]
fn a_box_that_is_cleared_during_the_run_is_done_in_it() {
    let list = TWO.replacen("[ ]", "[x]", 1);
    let sandbox = checklist(&list, &format!("{HALT}; halt; cook"));
    let running = sandbox.start(TODO);
    sandbox.await_mark("started");
    sandbox.write("TODO.md", TWO);
    sandbox.release("go");
    running.finish().exits(0);
    assert_eq!(
        (marks(&sandbox.read("TODO.md")).as_str(), cooked(&sandbox, "one"), cooked(&sandbox, "two")),
        ("xx", 1, 1)
    );
}

#[test]
fn ticks_that_wait_for_the_checkout_hold_nothing_up_and_are_not_earned_twice() {
    let sandbox = checklist(TWO, "cook").file("box/one.txt", "mine");
    sandbox.run(TODO).exits(3).says("waiting on branch").says("do not see your uncommitted changes");
    sandbox.run(TODO).exits(3);
    assert_eq!(sandbox.read("TODO.md"), TWO);
    std::fs::remove_file(sandbox.root.join("box/one.txt")).unwrap();
    sandbox.run(TODO).exits(0);
    assert_eq!((marks(&sandbox.read("TODO.md")).as_str(), sandbox.calls().len()), ("xx", 2));
}

#[test]
fn tasks_without_boxes_are_remembered_while_their_work_is_on_the_branch() {
    let list = "> For Claude: use superpowers:executing-plans\n\n### Task 1: One\nWrite box/one.txt\n";
    let sandbox = checklist(list, "cook");
    let before = sandbox.git(&["rev-parse", "HEAD"]);
    sandbox.run(TODO).exits(0);
    sandbox.run(TODO).exits(0);
    assert_eq!((sandbox.read("TODO.md").as_str(), sandbox.calls().len()), (list, 1));

    let sandbox = sandbox.file("TODO.md", format!("{list}\n### Task 2: Two\nWrite box/two.txt\n")).commit();
    sandbox.run(TODO).exits(0);
    sandbox.run(TODO).exits(0);
    assert_eq!(sandbox.calls(), ["todo-01-1", "todo-01-2"]);
    sandbox.git(&["reset", "-q", "--hard", &before]);
    sandbox.run(TODO).exits(0);
    sandbox.run(&["undo", "TODO.md"]).exits(0);
    sandbox.run(TODO).exits(0);
    assert_eq!((cooked(&sandbox, "one"), sandbox.calls().len()), (1, 4));

    sandbox.git(&["revert", "--no-edit", &sandbox.git(&["log", "-1", "--format=%H", "--", "box"])]);
    sandbox.run(TODO).exits(0);
    assert_eq!((cooked(&sandbox, "one"), sandbox.calls().len()), (1, 5));
}

#[test]
fn what_is_left_for_a_person_stays_open_and_is_named() {
    let list = "## Keys\n- [ ] Manually rotate the key\n## Work\n- [ ] Write box/one.txt\n- [ ] Create a PR\n";
    let sandbox = checklist(list, "cook");
    sandbox.run(&["run", "TODO.md", "--dry-run"]).exits(0).says("[for no agent]").says("Create a PR");
    sandbox.run(&["run", "TODO.md"]).exits(0);
    assert_eq!(marks(&sandbox.read("TODO.md")), " x ");
    let run = sandbox.run(&["status", "--json"]).json();
    let report = sandbox.run(&["report"]).exits(0);
    report.says("Manually rotate the key").says("Create a PR");
    assert_eq!([&run["plans"][0]["state"], &run["plans"][1]["left_open"][0]["why"]], ["skipped", "manual"]);
}

#[test]
fn an_undo_clears_only_the_ticks_that_came_with_the_work() {
    let list = format!("## Zero\n- [x] Old\n{}", TWO.replace("## Two", "- [x] Older\n## Two"));
    for is_committed in [true, false] {
        let sandbox = checklist("", "cook").file("TODO.md", &list);
        let sandbox = if is_committed { sandbox.commit() } else { sandbox };
        sandbox.run(TODO).exits(0);
        sandbox.run(&["undo", "todo-02"]).exits(2).says("todo-03");
        sandbox.run(&["undo", "todo-03"]).exits(0);
        assert!(marks(&sandbox.read("TODO.md")) == "xxx " && !sandbox.has("box/two.txt"));
        sandbox.run(&["undo", "TODO.md"]).exits(0);
        assert!(sandbox.read("TODO.md") == list && !sandbox.has("box") && !sandbox.has(".planning"));
        sandbox.run(TODO).exits(0);
        assert_eq!((marks(&sandbox.read("TODO.md")).as_str(), cooked(&sandbox, "one")), ("xxxx", 1));
    }
}

#[test]
fn boxes_are_read_and_ticked_as_editors_write_them() {
    let list =
        "- \\[ \\] Write box/one.txt\n- - [ ] Write box/two.txt\n- [🚧] Write box/three.txt\n- [☑] Write box/no.txt\n";
    let sandbox = checklist(&format!("{list}\n| [ ] | In a table |\n"), "cook");
    sandbox.run(TODO).exits(0).says("box-not-read");
    assert!(sandbox.read("TODO.md").starts_with(&list.replace("[ ", "[x").replace('🚧', "x")));
    assert_eq!(sandbox.git(&["ls-files", "box"]), "box/one.txt\nbox/three.txt\nbox/two.txt");
}

#[test]
fn an_undo_finds_a_box_under_a_new_heading_and_names_one_that_it_cannot_find() {
    let sandbox = checklist(TWO, "cook");
    sandbox.run(TODO).exits(0);
    let edited = sandbox.read("TODO.md").replace("One", "One (done)").replace("Write box/two", "Wrote box/two");
    let sandbox = sandbox.file("TODO.md", edited).commit();
    sandbox.run(&["undo", "TODO.md"]).exits(0).says("\"Write box/two.txt\" was not found");
    assert_eq!(marks(&sandbox.read("TODO.md")), " x");
}

#[test]
fn an_undo_takes_back_every_run_of_a_list_once() {
    let sandbox = checklist("- [ ] Write box/one.txt\n", "cook");
    sandbox.run(TODO).exits(0);
    let sandbox = sandbox.file("TODO.md", "- [x] Write box/one.txt\n- [ ] Write box/two.txt\n").commit();
    for _ in 0..2 {
        sandbox.run(TODO).exits(0);
        sandbox.run(&["undo", "TODO.md"]).exits(0);
        assert!(marks(&sandbox.read("TODO.md")) == "  " && !sandbox.has("box"));
    }
}

#[test]
fn work_that_ticks_by_hand_leave_behind_is_named() {
    let list = "- [ ] Write box/one.txt\n- [ ] Write box/two.txt\n";
    let sandbox = checklist(list, "[ $ID = todo-01-2 ] || cook").settings("batch_size = 1\nmax_attempts = 1").commit();
    sandbox.run(TODO).exits(1);
    let branch = sandbox.git(&["branch", "--list", "--format=%(refname:short)", "planwave/plan/*"]);
    let sandbox = sandbox.file("TODO.md", list.replace("[ ]", "[x]")).commit();
    sandbox.run(&["run", "TODO.md"]).exits(0).says(&format!("their work is on `{branch}`"));
    assert_eq!(sandbox.git(&["show", &format!("{branch}:box/one.txt")]), "todo-01-1");
}

#[test]
fn an_agents_edit_to_the_list_is_kept_and_a_task_that_asks_for_one_waits() {
    for (list, status, mark) in
        [("- [ ] Write box/one.txt\n", 0, "x"), ("- [ ] Write box/one.txt, and its usage in TODO.md\n", 3, " ")]
    {
        let sandbox =
            checklist(list, "cook; grep -q Usage TODO.md || echo Usage >> TODO.md; sed -i 's/ ]/x]/' TODO.md");
        let run = sandbox.run(TODO).exits(status).json();
        let copy = run["plans"][0]["warnings"][0].as_str().unwrap().rsplit('`').nth(1).unwrap();
        assert_eq!((sandbox.read(copy), marks(&sandbox.read("TODO.md"))), (format!("{list}Usage\n"), mark.into()));
        if status != 0 {
            sandbox.write("TODO.md", sandbox.read(copy));
            sandbox.run(TODO).exits(0);
            assert_eq!(sandbox.read("TODO.md"), format!("{}Usage\n", list.replace("[ ]", "[x]")));
        }
    }
}

#[test]
fn an_agents_ticks_in_another_list_land_only_if_a_task_names_it() {
    let agent = r"cook; for list in a.md b.md c.md; do echo '- [x] Old' > $list; done; echo '- [x] New' >> b.md";
    for (isolation, commits) in [("worktree", ""), ("worktree", "git commit -qam Ticks"), ("none", "")] {
        let sandbox = checklist("- [ ] Write box/one.txt and update c.md\n", &format!("{agent}; {commits}"));
        let sandbox = ["a.md", "b.md", "c.md"].iter().fold(sandbox, |sandbox, list| sandbox.file(list, "- [ ] Old\n"));
        let sandbox = sandbox.settings(&format!("isolation = '{isolation}'")).commit();
        sandbox.run(TODO).exits(0);
        assert_eq!(["a.md", "b.md", "c.md"].map(|list| marks(&sandbox.read(list))), [" ", " x", "x"]);
        assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    }
}
