//! Ticking boxes, and what that does to the file.

use super::*;

#[test]
fn a_parent_follows_its_children() {
    for (before, after) in [
        ("- [ ] 1. a\n- [-] 1.1 b\n- [ ]* 1.2 c", "- [x] 1. a\n- [x] 1.1 b\n- [ ]* 1.2 c"),
        ("- [ ] 1. a\n- [ ] 1.1 b\n- [ ] 1.2 Manual test", "- [ ] 1. a\n- [x] 1.1 b\n- [ ] 1.2 Manual test"),
        ("- [X] 1. a\n- [ ] 1.1 b", "- [X] 1. a\n- [X] 1.1 b"),
        ("- [ ] 1. User acceptance\n- [ ] 1.1 Manual test", "- [ ] 1. User acceptance\n- [ ] 1.1 Manual test"),
        ("- [ ] 1. Integration tests\n- [ ]* 1.1 b", "- [ ] 1. Integration tests\n- [ ]* 1.1 b"),
        ("- [ ] 1. Test the themes\n- [ ]* 1.1 b", "- [ ] 1. Test the themes\n- [ ]* 1.1 b"),
        ("- [ ] 1. Test harness\n- [ ]* 1.1 b", "- [x] 1. Test harness\n- [ ]* 1.1 b"),
        ("- [ ] 1. Add the parser\n- [ ]* 1.1 b", "- [x] 1. Add the parser\n- [ ]* 1.1 b"),
    ] {
        assert_eq!(text::decode(&ticked(before.as_bytes(), KIRO)), after);
    }
    assert!(read(KIRO, "- [ ] 1. a\n- [x] 1.1 b")[0].tasks[0].listed.done);
    assert_eq!(ticked(b"- [ ] a\n  - [ ] b\n  - [ ] Manual QA", "a.md"), b"- [ ] a\n  - [x] b\n  - [ ] Manual QA");
}

#[test]
fn a_box_is_found_again_after_an_edit_and_can_be_cleared() {
    let plans = read("a.md", "## A\n- [ ] test\n## B\n- [x] old\n- [ ] test");
    let edited = b"## New\n- [ ] test\n## A\n- [ ] test\n## B\n- [x] old\n- [ ] test";
    let done = marks::tick(edited, plans[1].boxes_to_tick(), b'x');
    assert_eq!(done, b"## New\n- [ ] test\n## A\n- [ ] test\n## B\n- [x] old\n- [x] test");
    assert_eq!(marks::clear(&done, plans[1].boxes_to_tick()), edited);
    assert_eq!(marks::without_new_ticks(&done, edited), edited);
}

/// A text as different editors save it.
fn saved_forms(text: &str) -> [Vec<u8>; 6] {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        text.into(),
        text.replace('\n', "\r").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
        text.chars().map(|c| u8::try_from(c).unwrap_or(0xe9)).collect(),
    ]
}

#[track_caller]
fn assert_only_marks_change(plans: &[Plan], before: &[u8]) {
    let (boxes, path) = (plans.iter().flat_map(Plan::boxes_to_tick), plans[0].path.display());
    let boxes: Vec<_> = boxes.collect();
    let after = marks::tick(before, boxes.iter().copied(), b'x');
    let changed: Vec<_> = before.iter().zip(&after).filter(|(old, new)| old != new).collect();
    assert_eq!((after.len(), changed.len()), (before.len(), boxes.len()), "{path}");
    assert!(changed.iter().all(|(old, new)| b" -~".contains(old) && b"xX".contains(new)), "{path}");
    assert!(marks::are_ticked(&after, boxes), "{path}");
}

#[test]
fn ticks_change_only_the_marks_however_the_file_was_saved() {
    let text = "- [ ] café [ ] 嬊\n\t* [ ] b  \n\n```\n- [ ] c\n```\n1. [ ] d";
    saved_forms(text).iter().for_each(|file| assert_only_marks_change(&read("a.md", &text::decode(file)), file));
    assert_eq!(ticked(b"- [] a\n-[ ] b", "a.md"), b"- [x] a\n-[x] b");
}

/// Other people's lists, if they lie beside the checkout. Each is cleared first, so that every box is ticked.
#[test]
fn ticks_change_only_the_marks_of_real_lists() {
    let files = WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/other-plans")).min_depth(4);
    for (turn, file) in
        files.into_iter().flatten().filter(|file| file.path().extension().is_some_and(|kind| kind == "md")).enumerate()
    {
        let (path, bytes) = (file.path().to_str().unwrap(), fs::read(file.path()).unwrap());
        let cleared = marks::without_new_ticks(&bytes, b"");
        let text = text::decode(&cleared);
        let plans = read(path, &text);
        assert_only_marks_change(&plans, &cleared);
        assert_only_marks_change(&plans, &saved_forms(&text)[1 + turn % 4]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_list_gives_tasks_that_do_not_overlap(
        path in prop::sample::select(&["a.md", SPEC_KIT, KIRO, "docs/superpowers/plans/a.md"][..]),
        lines in prop::collection::vec(prop::sample::select(&[
            "", "text", "---", "```", "```sh", "<!--", "-->", "# A", "## Post-Completion", "## B", "### Tests",
            "### Task 1: a", "## Task 2: b", "- [ ] 1. a", "- [x] 1.1 b", "  - [ ] 1.1.1 c", "- [ ]* 2. (P) d.rs",
            "- [ ] T001 é", "  - [ ] Manual test", "  - _Depends:_ 2", "Expected: FAIL", "- [ ] **Step 1: a**",
        ][..]), 0..24),
    ) {
        let text = lines.join("\n");
        if let Some(plans) = try_read(path, &text, 2) {
            let tasks: Vec<_> = tasks(&plans).collect();
            prop_assert!(tasks.windows(2).all(|pair| pair[0].lines.end() < pair[1].lines.start()));
            prop_assert!(tasks.iter().all(|task| task.listed.boxes.iter().all(|each| task.lines.contains(&each.line))));
            assert_only_marks_change(&plans, text.as_bytes());
            let again = try_read(path, &text::decode(&ticked(text.as_bytes(), path)), 2).unwrap();
            prop_assert!(again.iter().flat_map(Plan::boxes).all(|each| !each.is_due()));
            prop_assert_eq!((shape(&again), &again[0].digest), (shape(&plans), &plans[0].digest));
        }
    }
}
