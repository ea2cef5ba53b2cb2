mod ticks;

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use walkdir::WalkDir;

use super::{Options, Place, dialects, marks, parse};
use crate::plan::{BoxRole, Format, Plan, Task};
use crate::text;

const SPEC_KIT: &str = "specs/001-a/tasks.md";
const KIRO: &str = ".kiro/specs/a/tasks.md";

fn try_read(path: &str, text: &str, batch_size: usize) -> Option<Vec<Plan>> {
    let place = Place { root: Path::new("/nowhere"), path: Path::new(path) };
    Some(parse(dialects::recognise(place, text)?, place, text, &Options { batch_size, fallback: &[] }).0)
}

fn read(path: &str, text: &str) -> Vec<Plan> {
    try_read(path, text, 8).unwrap()
}

fn tasks(plans: &[Plan]) -> impl Iterator<Item = &Task> {
    plans.iter().flat_map(|plan| &plan.tasks)
}

fn gates(task: &Task) -> Vec<&str> {
    task.checks.iter().filter(|check| check.gate.is_some()).map(|check| check.command.as_str()).collect()
}

/// Each task's lines, with `|` between plans.
fn shape(plans: &[Plan]) -> String {
    let lines = |task: &Task| format!("{}-{}", task.lines.start(), task.lines.end());
    let of_plans = plans.iter().map(|plan| plan.tasks.iter().map(lines).collect::<Vec<_>>().join(" "));
    of_plans.collect::<Vec<_>>().join(" | ")
}

/// What each plan waits for, by number.
fn order(plans: &[Plan]) -> Vec<String> {
    let numbers = |plan: &Plan| plan.depends_on.iter().filter_map(|id| id.value.chars().last()).collect();
    plans.iter().map(numbers).collect()
}

fn ticked(file: &[u8], path: &str) -> Vec<u8> {
    read(path, &text::decode(file))
        .iter()
        .fold(file.to_vec(), |file, plan| marks::tick(&file, plan.boxes_to_tick(), b'x'))
}

#[test]
fn a_list_is_known_by_its_place_then_by_its_text() {
    let (plain, headed) = ("- [ ] a", "### Task 1: A\n- [ ] a");
    for (path, text, format) in [
        (SPEC_KIT, plain, Some(Format::SpecKit)),
        (KIRO, plain, Some(Format::Kiro)),
        ("web/openspec/changes/archive/a/tasks.md", headed, Some(Format::OpenSpec)),
        ("docs/superpowers/plans/a.md", headed, Some(Format::Superpowers)),
        ("docs/plans/a.md", "> For Claude: use superpowers:executing-plans\n## Task 1: A", Some(Format::Superpowers)),
        ("docs/plans/a.md", headed, Some(Format::Ralphex)),
        ("a.md", "### Iteration 2.5: A\n- [ ] a", Some(Format::Ralphex)),
        ("a.md", "- [ ] T001 a", Some(Format::SpecKit)),
        ("a.md", "- [ ] 1. a\n  - _Requirements: 1_", Some(Format::Kiro)),
        ("PLAN.md", "### Task list\n- [ ] a", Some(Format::Checklist)),
        ("PLAN.md", "<task>\n- [ ] a\n</task>", None),
        ("PLAN.md", "---\nwave: 1\n---\n- [ ] a", None),
        ("a.md", "- [x](link)\n- [P] legend\n> - [ ] quoted\n```\n- [ ] a\n```", None),
    ] {
        assert_eq!(try_read(path, text, 8).map(|plans| plans[0].format), format, "{path}: {text}");
    }
}

#[test]
fn ids_are_short_and_fit_a_branch() {
    for (path, name) in [
        (SPEC_KIT, "001-a"),
        ("docs/plans/2026-07-14-loud-and-clear-measure-implementation.md", "loud-and-clear-measure"),
        ("docs/plans/20260209-git.md", "git"),
        ("My Plan (v2).md", "my-plan-v2"),
        ("specs/7/tasks.md", "list7"),
        ("tasks.md", "tasks"),
    ] {
        assert_eq!(Place { root: Path::new("/"), path: Path::new(path) }.name(), name);
    }
}

#[test]
fn groups_and_items_follow_each_format() {
    for (path, text, expected) in [
        ("a.md", "- [ ] a\n  detail\n\n---\n## B\n- [ ] b\n### C\n- [ ] c", "1-2 | 6-8"),
        ("a.md", "###\u{a0}Task\u{a0}1: a\n- [ ] a\n### **Task 2: b**\n- [ ] b", "1-2 3-4"),
        ("a.md", "A\n---\n- [ ] a\n\nB\n---\n- [ ] b", "3-3 | 7-7"),
        ("a.md", "## Example\n- [ ] a\n## B\n- [ ] b\n### Manual steps\n- [ ] c\n### D\n- [ ] d", "4-4 | 8-8"),
        (SPEC_KIT, "## Phase 1\n- [ ] T001 a\n## Phase 2\n- [ ] b\n## Done when\n- [ ] c", "2-2 | 4-4"),
        (SPEC_KIT, "## Phase 1\n### T001 a\ntext\n### T002 b\n## Notes\ntext", "2-3 4-4"),
        (SPEC_KIT, "## Phase 1\n### T001 a\n### T002 b\n- [ ] c\n## Checklist\n- [x] d", "2-2 3-4"),
        (SPEC_KIT, "## Phase 1\n- [ ] T001 a\n## Details\n### T001 a\ntext", "2-2"),
        ("openspec/changes/a/tasks.md", "## A\n### Task 1.1: a\n## Done when\n- [ ] b", "2-2 | 4-4"),
        (SPEC_KIT, "## Phase 1\n- [x] T001 a\n## Bug fixes\n- [ ] b", "2-2 | 4-4"),
        (KIRO, "- [x] 1. a\n## Bug fixes\n- [ ] b", "1-1 | 3-3"),
        ("a.md", "## Format\n- [ ] <what>\n## Template\n- [ ] Add the header", "4-4"),
        ("a.md", "- [ ] a\n  1. ```sh\n     ```\n## B\n- [ ] b\n  1. ```sh\n     ```", "1-3 | 5-7"),
        (
            KIRO,
            "- [ ] 1. a\n- [ ] 2. b\n- [ ] 3. c\n- [ ] 3.1 d\n- [ ]* 4. e\n- [ ] 5. f\n## Done\n- [ ] g",
            "1-2 | 3-5 | 6-6",
        ),
        (
            "a.md",
            "### Task 1: a\n- [ ] a\n### Notes\n- [ ] b\n### Task 2: b\n#### Task 2a: c\n## End\n- [ ] c",
            "1-4 5-6",
        ),
        ("a.md", "### Task 1: a\n```md\n```sh\n```\n### Task 2: quoted\n```\n### Task 3: c", "1-6 7-7"),
        ("a.md", "### Task 1: a\n```md\n```sh\n```\n### Task 2: b", "1-4 5-5"),
    ] {
        assert_eq!(shape(&read(path, text)), expected, "{text}");
    }
}

#[test]
fn batches_are_even_and_keep_tests_with_their_code() {
    let boxes = |count: usize| "- [ ] a\n".repeat(count);
    for (text, size, expected) in [
        (boxes(9), 8, "1-4 5-9"),
        (boxes(3), 1, "1-1 2-2 3-3"),
        (format!("### A\n{}### B\n{}", boxes(3), boxes(7)), 8, "2-4 6-12"),
        (format!("### Tests\n{}### Code\n{}", boxes(5), boxes(5)), 8, "2-8 9-12"),
        (format!("- [ ] a\n{}- [ ] b", "  - [ ] c\n".repeat(3)), 2, "1-4 5-5"),
    ] {
        assert_eq!(shape(&try_read("a.md", &text, size).unwrap()), expected, "{text}");
        assert_eq!(shape(&try_read("a.md", &text.replacen("[ ]", "[x]", 2), size).unwrap()), expected);
    }
}

#[test]
fn a_name_keeps_its_words() {
    for (text, name) in
        [("(P) 4. Add the cart", "Add the cart (4)"), ("Run go test ./... again", "Run go test ./... again")]
    {
        assert_eq!(read("a.md", &format!("- [ ] {text}"))[0].tasks[0].name, name);
    }
}

#[test]
fn a_gate_depends_neither_on_its_place_in_a_row_nor_on_how_its_folder_is_named() {
    let plans = read("a.md", "- [ ] Run `cargo fmt --check`, `cargo clippy`, and `cargo test`");
    assert_eq!(gates(&plans[0].tasks[0]), ["cargo fmt --check", "cargo clippy", "cargo test"]);
    for place in ["in `web/`", "in directory `web/`", "in the `web` folder"] {
        let plans = read("a.md", &format!("- [ ] Run `npx vitest run` {place}"));
        assert!(plans[0].tasks[0].checks[0].gate.as_ref().unwrap().script.contains("cd web"), "{place}");
    }
}

#[test]
fn only_plain_words_take_a_box_from_the_agents() {
    for (text, role) in [
        ("- [ ]* 1.1 Write tests", BoxRole::Optional),
        ("- [ ] T009 [US1] Manual smoke test: open it", BoxRole::Manual),
        ("- [ ] Manually rotate the key", BoxRole::Manual),
        ("- [ ] Sign the contract (human)", BoxRole::Manual),
        ("**Manual verification:**\n- [ ] It looks right", BoxRole::Manual),
        ("## 7. Manual testing\n- [ ] It looks right", BoxRole::Manual),
        ("- [ ] 2. Send mail\n  - _Blocked: no account_", BoxRole::Deferred),
        ("- [ ] ~~Bundle it~~", BoxRole::Deferred),
        ("- [ ] T002 ~~Drop the table~~ (not needed, see T001)", BoxRole::Deferred),
        ("- [ ] ~~Add import~~ DEFERRED", BoxRole::Deferred),
        ("- [ ] ~~Use Redis~~ Use the database", BoxRole::Work),
        ("- [ ] T003 [DEFERRED] Add a cache", BoxRole::Deferred),
        ("- [ ] Add SSO (deferred to v2)", BoxRole::Deferred),
        ("- [ ] Write the load test. **DEFERRED.**", BoxRole::Deferred),
        ("- [ ] Add the states PENDING, DEFERRED, DONE", BoxRole::Work),
        ("## Phase 2: Deferred to v2\n- [ ] Add SAML", BoxRole::Deferred),
        ("### ~~Task 2: Drop the table~~\n- [ ] Drop it", BoxRole::Deferred),
        ("### Task 3: Manual smoke test\nOpen the app.", BoxRole::Manual),
        ("**Out of scope:**\n- PDF\n\n- [ ] Add CSV", BoxRole::Work),
        ("**Manual checks:**\n- Needs staging\n\n- [ ] Rotate the key", BoxRole::Manual),
        ("- [ ] Load the charts lazily (deferred until first use)", BoxRole::Work),
        ("- [ ] [BLOCKED by T001] Add the API", BoxRole::Work),
        ("- [ ] ~~Use Redis~~ (use Postgres instead)", BoxRole::Work),
        ("- [ ] Add the value Status.DEFERRED", BoxRole::Work),
        ("## Deferred items from the last review\n- [ ] Add a cache", BoxRole::Work),
        ("## BLOCKED users page\n- [ ] Add a table", BoxRole::Work),
        ("### Task 1: Manual approval workflow\nBuild it.\n### Task 2: B\n- [ ] b", BoxRole::Work),
        ("### Task 1: Post-merge hook\nBuild it.\n### Task 2: B\n- [ ] b", BoxRole::Work),
        ("### Task 2: CANCELLED — Drop the table\n- [ ] Drop it", BoxRole::Deferred),
        ("## Deferred to a separate PR\n- [ ] Add SAML", BoxRole::Deferred),
        ("- [ ] [DEFERRED - post-MVP] Add SAML", BoxRole::Deferred),
        ("- [ ] SKIPPED: Add SAML", BoxRole::Deferred),
        ("- [ ] ~~Add Redis~~ (not needed, we use Postgres)", BoxRole::Deferred),
        ("### Task 3: Manual testing on staging\nOpen the app.", BoxRole::Manual),
        ("### Task 3: Human review\nRead it.", BoxRole::Manual),
        ("### Task 3: Post-merge steps\nDeploy it.", BoxRole::Outside),
        ("- [ ] **Step 5: Push and open a PR**", BoxRole::Manual),
        ("- [ ] Create a pull request against `main`", BoxRole::Manual),
        ("- [ ] move this plan to `docs/plans/completed/`", BoxRole::Manual),
        ("- [ ] 4.1 Open the code pull request titled `feat: a`", BoxRole::Manual),
        ("- [ ] Open a Draft PR targeting `main`", BoxRole::Manual),
        ("- [ ] Open PR with `Fixes #1`", BoxRole::Manual),
        ("- [ ] **Step 4: Commit and push**", BoxRole::Manual),
        ("- [ ] Push, `gh pr create`, and ask for a review", BoxRole::Manual),
        ("- [ ] Run `npm publish`", BoxRole::Manual),
        ("- [ ] Publish `1.0.0` release on GitHub", BoxRole::Manual),
        ("- [ ] Publish the package to npm", BoxRole::Manual),
        ("## 3. Post-release manual validation\n- [ ] It looks right", BoxRole::Manual),
        ("- [ ] Pending\n- [ ] Done", BoxRole::Work),
        ("- [ ] Run `npm publish --dry-run`", BoxRole::Work),
        ("- [ ] `git push` is refused by the hook", BoxRole::Work),
        ("- [ ] Publish release notes on the site", BoxRole::Work),
        ("- [ ] Publish events to the queue", BoxRole::Work),
        ("- [ ] Create a PR from the selected files", BoxRole::Work),
        ("- [ ] Create a PR template", BoxRole::Work),
        ("- [ ] Create project structure", BoxRole::Work),
        ("- [ ] Push and deploy to production", BoxRole::Manual),
        ("- [ ] Push and pop frames", BoxRole::Work),
        ("- [ ] Push and email notifications", BoxRole::Work),
        ("- [ ] Add triggers (manual, scheduled)", BoxRole::Work),
        ("- [ ] Look at it (manual, on staging)", BoxRole::Manual),
        ("- [ ] Link the [manual](docs/manual.md)", BoxRole::Work),
        ("- [ ] Manually added entries survive a sync", BoxRole::Work),
        ("- [ ] A large refund requires a human approval", BoxRole::Work),
        ("- [ ] Sign it (requires a human)", BoxRole::Manual),
        ("## Human review queue\n- [ ] Add the table", BoxRole::Work),
        ("## Human review (required)\n- [ ] Read it", BoxRole::Manual),
        ("- [ ] A human-readable error for 404", BoxRole::Work),
        ("- [ ] Manual override of the port", BoxRole::Work),
        ("- [ ] Document `mode (manual)` in the manual", BoxRole::Work),
        ("- [ ] Make `--server` optional", BoxRole::Work),
        ("## Deferred loading\n- [ ] Load it late", BoxRole::Work),
        ("# Manual testing tool\n- [ ] Write it", BoxRole::Work),
    ] {
        assert_eq!(read("openspec/changes/a/tasks.md", text)[0].boxes().next().unwrap().role, role, "{text}");
    }
}

#[test]
fn a_legend_of_the_marks_is_no_work() {
    let plans = read("a.md", "- [ ] pending\n- [-] in progress\n- [x] done\n## Work\n- [ ] a");
    assert_eq!(tasks(&plans).map(|task| &*task.name).collect::<Vec<_>>(), ["a"]);
}

#[test]
fn plans_overlap_only_on_evidence() {
    let stories = |second: &str, note: &str| {
        format!(
            "## A\n- [ ] T001 a\n## B\n- [ ] T002 [P] [US1] b.rs\n## C\n- [ ] T003 {second}\n## D\n- [ ] T004 d\n{note}"
        )
    };
    let (apart, in_turn) = (&["", "1", "1", "23"][..], &["", "1", "2", "3"][..]);
    for (path, text, expected) in [
        (SPEC_KIT, stories("[P] [US2] c.rs", ""), apart),
        (SPEC_KIT, stories("[US2] c.rs", "## E\n- User Story 2: no dependencies on other stories"), apart),
        (SPEC_KIT, stories("[US2] c.rs", ""), in_turn),
        (SPEC_KIT, stories("[P] [US2] b.rs", ""), in_turn),
        (SPEC_KIT, stories("[P] [US2] no file", ""), in_turn),
        (SPEC_KIT, stories("[P] [US2] c.rs (depends on T002)", ""), in_turn),
        (SPEC_KIT, stories("[P] [US2] c.rs", "## E\n- US2 builds on US1"), in_turn),
        (KIRO, "- [ ] 1. a\n- [ ] 2. (P) b.rs\n- [ ] 3. (P) c.rs\n- [ ] 4. d".into(), apart),
        (KIRO, "- [ ] 1. a\n  - _Depends:_ 2\n- [ ] 2. b".into(), &["2", ""]),
        (
            KIRO,
            "- [ ] 1. a\n- [ ] 1.1 a.rs\n- [ ] 2. b\n- [ ] 2.1 b.rs\n- [ ] 3. c\n- [ ] 3.1 c.rs\n## Graph\n```json\n\
             {\"waves\": [{\"tasks\": [\"1.1\", \"2.1\"]}, {\"tasks\": [\"3.1\"]}]}\n```"
                .into(),
            &["", "", "12"],
        ),
        ("a.md", "## A\n- [ ] a\n## B\n- [x] b\n## C\n- [ ] c".into(), &["", "1", "12"]),
    ] {
        assert_eq!(order(&read(path, &text)), expected, "{text}");
    }
}

#[test]
fn a_command_is_a_gate_only_if_it_should_pass_when_the_task_ends() {
    let fails = "- [ ] **Step 1: See it fail**\nRun: `pytest a.py`\nExpected: FAIL\n";
    for (steps, expected) in [
        ("- [ ] run `go test ./...` - must pass before task 2".to_owned(), &["go test ./..."][..]),
        (
            format!("{fails}- [ ] **Step 2: Write it**\n\nRun:\n```bash\npytest a.py\n```\n\n**Expected:** PASS"),
            &["pytest a.py"],
        ),
        (format!("- [ ] run `make lint`\n{fails}- [ ] Commit\n## Validation Commands\n- `make test`"), &[]),
        ("- [ ] Check it\nRun: `grep old a.rs`\nExpected: a match\n- [ ] Rename it".into(), &[]),
        ("- [ ] Write the script\n```bash\nmake test\n```".into(), &[]),
        ("- [ ] Allow `deno run*`".into(), &[]),
        ("- [ ] Manual check: run `make test`\n- [ ] a".into(), &[]),
        (
            "- [ ] a\n## Validation Commands\n```sh\ncd a && npm test\ncd a && make\n```".into(),
            &["cd a && npm test", "cd a && make"],
        ),
        ("- [ ] a\n## Validation Commands\n- `cd ~/app && npm test`".into(), &[]),
    ] {
        let plans = read("a.md", &format!("### Task 1: A\n{steps}\n### Task 2: B"));
        assert_eq!(gates(&plans[0].tasks[0]), expected, "{steps}");
    }
}

#[test]
fn a_failure_of_the_product_takes_no_gate_away() {
    for (step, is_gate) in [
        ("Write tests: a wrong password should fail", true),
        ("Retry the upload when it fails", true),
        ("Remove the failing tests", true),
        ("Verify failure responses carry a code", true),
        ("Show overdue items in RED", true),
        ("Run it and make sure no existing tests fail", true),
        ("Update the failing tests for the new signature", true),
        ("Show a banner when tests fail", true),
        ("Write a failing test for when there is no user", false),
        ("Test a 404 when the user is not found and confirm it fails", false),
        ("Run it to verify failure", false),
        ("RED: a wrong password is refused", false),
        ("Write a test of the login (must fail)", false),
        ("Write the tests, which should fail until task 2", false),
        ("Write the test and confirm that it fails", false),
    ] {
        let text = format!("## Validation Commands\n- `make test`\n### Task 1\n- [ ] {step}\n### Task 2\n- [ ] {step}");
        let plans = read("a.md", &text);
        assert_eq!(tasks(&plans).map(|task| !gates(task).is_empty()).collect::<Vec<_>>(), [is_gate, true], "{step}");
    }
}

#[test]
fn a_heading_that_repeats_a_box_only_gives_its_details() {
    let plans = read("a.md", "## Tasks\n- [x] Add the table\n## Details\n### Task 1: Add the table\nUse SQL.\n");
    assert_eq!(tasks(&plans).map(Task::needs_agent).collect::<Vec<_>>(), [false]);
}

#[test]
fn validation_commands_are_read_however_they_are_set_out() {
    for (rest, expected) in [
        ("\n- `sh a.sh` - run the tests\n- Lint: `sh b.sh`\n- Config: `src/a.ini`", &["sh a.sh", "sh b.sh"][..]),
        ("\n### Backend\n- `sh a.sh`\n### Web\n- `sh b.sh`\n## Notes\n- `sh c.sh`", &["sh a.sh", "sh b.sh"]),
        (" (after each task)\n`sh a.sh`\n- [ ] `sh b.sh`", &["sh a.sh", "sh b.sh"]),
        ("\nmake test\n\nDo not run `make e2e` here.\n- `sh a.sh` - only on a Mac", &["make test"]),
    ] {
        let plans = read("a.md", &format!("## Validation Commands{rest}\n### Task 1: A\n- `sh d.sh`\n- [ ] a"));
        assert_eq!(gates(&plans[0].tasks[0]), expected, "{rest}");
    }
}

#[test]
fn a_phase_of_tests_that_come_first_need_not_pass_them() {
    for (phase, is_gated) in [
        ("Tests First (TDD)\n- [ ] T001 Contract test", false),
        ("Contract Tests (TDD)\n- [ ] T001 Contract test", false),
        ("Contracts\nThese tests MUST FAIL first\n- [ ] T001 Cover POST in `tests/users.py`", false),
        ("ユニットテスト（RED）\n- [ ] T001 a", false),
        ("Red — コア\n- [ ] T001 a", false),
        ("Red theme\n- [ ] T001 a", true),
        ("Contract Tests\n- [ ] T001 Contract test", true),
        ("Login\nThe tests MUST FAIL first\n- [ ] T001 Contract test\n- [ ] T002 Model", true),
    ] {
        let text = format!("## Phase 1: {phase}\n## Phase 2: Tests First\n- [ ] T003 Last test");
        let place = Place { root: Path::new("/nowhere"), path: Path::new(SPEC_KIT) };
        let options = Options { batch_size: 8, fallback: &["npm test"] };
        let plans = parse(dialects::recognise(place, &text).unwrap(), place, &text, &options).0;
        assert_eq!(tasks(&plans).map(|task| !gates(task).is_empty()).collect::<Vec<_>>(), [is_gated, true], "{phase}");
    }
}

#[test]
fn only_a_look_at_the_work_may_change_nothing() {
    for (text, must_edit) in [
        ("- [ ] Validate the address in src/signup.py and return 400", true),
        ("- [ ] Ensure passwords are hashed, and add tests", true),
        ("- [ ] Confirm dialog before deleting", true),
        ("- [ ] Run migrations at startup", true),
        ("- [ ] Load checkpoint", true),
        ("- [ ] Push and email notifications", true),
        ("- [ ] Commit offsets only after the batch is written", true),
        ("- [ ] Ensure requirements.txt pins requests", true),
        ("- [ ] Checkpoint: save the weights every epoch", true),
        ("- [ ] Commit all changes with a short message", false),
        ("- [ ] Run quickstart.md validation", false),
        ("- [ ] Verify that all tests pass", false),
        ("- [ ] Run `make`", false),
        ("- [ ] 2. Final checkpoint - ask if in doubt", false),
        ("- [ ] 2. 最終チェックポイント - 確認", false),
        ("### Task 1: Verify the result\n- [ ] check the log\n- [ ] commit", false),
        ("### Task 1: Verify the signature\n- [ ] add the middleware", true),
    ] {
        assert_eq!(read("a.md", text)[0].tasks[0].listed.must_edit, must_edit, "{text}");
    }
}

#[test]
fn a_box_in_an_odd_form_is_warned_of() {
    for (text, expected) in [
        ("- [WIP] b\n\n[ ] c\n- **[ ] d**\n- T002 [ ] e\n### [ ] f\n- [ ]\n  g", &[2, 4, 5, 6, 7, 8][..]),
        ("```js\nb()\n- [ ] c\n```js\nd()\n```", &[4]),
        ("  ```\n  b\n- [ ] c\n  ```", &[4]),
        ("\n- [P] = parallel\n> - [ ] b\n\n`- [ ] c` and d[ ]\n```md\n- [ ] e\n```", &[]),
    ] {
        let (text, place) =
            (format!("- [ ] a\n{text}"), Place { root: Path::new("/nowhere"), path: Path::new("a.md") });
        let options = Options { batch_size: 8, fallback: &[] };
        let warnings = parse(dialects::recognise(place, &text).unwrap(), place, &text, &options).1;
        let lines: Vec<_> = warnings.iter().map(|each| serde_json::to_value(each).unwrap()["line"].clone()).collect();
        assert_eq!(lines, expected, "{text}");
    }
}

#[test]
fn what_stands_after_a_skipped_box_is_still_the_tasks() {
    let after = "\n\nQuote every field.\n\nRun: `test -f e.py`\nExpected: PASS";
    for (skipped, is_kept) in [("manual test: open it", true), ("**Step 2: Manual test**", false)] {
        let plans = read("a.md", &format!("### Task 1: A\n- [ ] export\n- [ ] {skipped}{after}"));
        let task = &plans[0].tasks[0];
        assert_eq!([task.request().contains("Quote"), !gates(task).is_empty()], [is_kept; 2], "{skipped}");
    }
}

#[test]
fn what_a_parent_asks_for_is_done_and_reaches_every_child() {
    let plans =
        read(KIRO, "## Tasks\nSpare legacy.\n- [ ] 1. Export\n  - Quote every field\n  - [x] 1.1 Write unit tests");
    assert!(
        plans[0].tasks[0].needs_agent()
            && ["Quote every field", "Spare legacy"].iter().all(|it| plans[0].objective.contains(it))
    );
}
