//! Tracking files in every form, and other people's real ones.

use std::fs;
use std::path::Path;

use jiff::Timestamp;
use regex::Regex;

use super::TrackingFile::{Requirements, Roadmap, State};
use super::{Status, TrackingFile, Update};
use crate::project::{Phase, Project};
use crate::{plan, text};

const ROADMAP: &str = "\
<details>
<summary>v1.0 - SHIPPED</summary>

- [ ] Phase 2: Old
- [ ] 02-01-PLAN.md
</details>

- [x] **Phase 1: Base** - done
- [ ] **Phase 2: Cart** - holds items
- [ ] **Phase 2.1: Fix** - after Phase 2: soon

### Phase 2: Cart
**Plans**: 3 plans (2 waves)
- [ ] 02-01-PLAN.md — first
- [ ] **02-02**: second
- [ ] 02-010: another
- [ ] Ask Ann about 02-01

### Phase 2.1: Fix
**Plans**: TBD

| Phase | Milestone | Plans Complete | Status | Completed |
|---|---|---|---|---|
| 2. Cart | v2 | 0/3 | Not started  | - |
| 2.1. Fix | v2 | 0/1 | Not started | - |
| 2-4 | v2 | 0/9 | Not started | - |
";

const STATE: &str = "\
---
status: planning
stopped_at: >-
  Planned the
  phase
last_updated: '2020-01-01'
progress:
  total_phases: 9
  completed_plans: 0 # so far
  percent: 0
---
# Project State

```
Status: an example
```

## Current Position

Phase: 1 of 3 (Base)
**Plan:** 2 of 2 in current phase\x20\x20
- **Status**: Ready to plan
Last activity: 2020-01-01 — café
Progress: [░░░░░░░░░░] 0% (0/9 plans, on time)

## Notes

Status: mine

## Session Continuity

Last session: 2020-01-01
Stopped at: lunch
";

/// Phase 2, with one plan done, one open and one superseded.
fn project() -> (tempfile::TempDir, Project, Phase) {
    let folder = tempfile::tempdir().unwrap();
    let write =
        |path: &str, contents: &str| text::write_atomically(&folder.path().join(".planning").join(path), contents);
    write("ROADMAP.md", ROADMAP).unwrap();
    for name in ["02-01-PLAN.md", "02-01-SUMMARY.md", "02-02-PLAN.md"] {
        write(&format!("phases/02-cart/{name}"), "Text.").unwrap();
    }
    write("phases/02-cart/02-03-PLAN.md", "---\nstatus: superseded\n---\nText.").unwrap();
    let project = Project::discover(folder.path(), None).unwrap();
    let phase = project.phase("2").unwrap();
    (folder, project, phase)
}

fn at(day: &str) -> Timestamp {
    format!("{day}T10:00:00Z").parse().unwrap()
}

/// The lines of `file` that `update` changes, as they then read.
fn changed(update: &Update, file: TrackingFile, old: &str) -> Vec<String> {
    let new = String::from_utf8(update.edited(file, old.as_bytes())).unwrap();
    new.lines().filter(|line| !old.lines().any(|old| old == *line)).map(Into::into).collect()
}

#[test]
fn a_finished_plan_changes_its_own_lines() {
    let (_folder, project, phase) = project();
    let first = plan::read(&project.root, &phase.plans[0]).0;
    let update = Update::plan_finished(&project, &phase, &first, &[], at("2030-05-06"));
    assert_eq!(
        changed(&update, Roadmap, ROADMAP),
        [
            "**Plans**: 1/2 plans executed (2 waves)",
            "- [x] 02-01-PLAN.md — first",
            "| 2. Cart | v2 | 1/2 | In Progress  | - |"
        ]
    );
    assert_eq!(
        changed(&update, State, STATE),
        [
            "status: executing",
            "stopped_at: Completed 02-01-PLAN.md",
            "last_updated: '2030-05-06T10:00:00Z'",
            "  total_phases: 3",
            "  completed_plans: 1 # so far",
            "  percent: 33",
            "Phase: 2 of 3 (Cart)",
            "**Plan:** 1 of 2 in current phase  ",
            "- **Status**: In progress",
            "Last activity: 2030-05-06 - Completed 02-01-PLAN.md",
            "Progress: [███░░░░░░░] 33% (1/2 plans, on time)",
            "Last session: 2030-05-06",
            "Stopped at: Completed 02-01-PLAN.md",
        ]
    );
}

#[test]
fn only_a_verified_phase_is_complete() {
    let (_folder, project, phase) = project();
    let ids = ["CART-1".to_owned(), "CART-2".to_owned()];
    let close = |status| Update::phase_closed(&project, &phase, &ids, status, &phase.plans[..2], at("2030-05-06"));
    let requirements = "- [ ] **CART-1**: a\n- [ ] **CART-10**: not CART-1\n\n| Requirement | Phase | Status |\n|-|-|-|\n\
                        | CART-1 | Phase 2 | Pending |\n| CART-2 | Phase 2 | Deferred |\n| CART-1, CART-3 | Phase 2 | Pending |\n";

    let passed = close(Status::Passed);
    let lines = changed(&passed, Roadmap, ROADMAP);
    assert_eq!(lines[0], "- [x] **Phase 2: Cart** - holds items (completed 2030-05-06)");
    assert_eq!(lines[4], "| 2. Cart | v2 | 2/2 | Complete     | 2030-05-06 |");
    assert_eq!(
        changed(&passed, Requirements, requirements),
        ["- [x] **CART-1**: a", "| CART-1 | Phase 2 | Complete |"]
    );

    let gaps = close(Status::GapsFound);
    assert_eq!(changed(&gaps, Requirements, requirements), [""; 0]);
    let reopened = gaps.edited(Roadmap, &passed.edited(Roadmap, ROADMAP.as_bytes()));
    assert_eq!(text::decode(&reopened), text::decode(&gaps.edited(Roadmap, ROADMAP.as_bytes())));
}

#[test]
fn a_file_stays_as_it_was_saved() {
    let (_folder, project, phase) = project();
    let update = Update::phase_closed(&project, &phase, &[], Status::Passed, &phase.plans[..2], at("2030-05-06"));
    let expected = text::decode(&update.edited(Roadmap, ROADMAP.as_bytes()));
    let forms: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| encoding_rs::WINDOWS_1252.encode(text).0.into(),
        |text| text.trim_end().replacen('\n', " \r\n", 9).into(),
    ];
    for (index, saved) in forms.iter().enumerate() {
        assert_eq!(update.edited(Roadmap, &saved(ROADMAP)), saved(&expected), "form {index}");
    }
}

/// Run with `--nocapture` to read every changed line.
#[test]
fn real_files_change_only_where_they_should_and_only_once() {
    let Ok(entries) = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus")) else {
        return eprintln!("skipped: there is no corpus beside the checkout");
    };
    let of_state = Regex::new(
        r"(?ix)^(\s*(total|completed)_(phases|plans)|\s*percent|status|stopped_at|last_\w+|current_(phase\w*|plan)):
        | ^\W*(phase|(current\ )?plan|status|progress|last\ activity|last\ session|stopped\ at)\W*:",
    )
    .unwrap();
    let mut changed_files = 0;
    for root in entries.flatten().map(|entry| entry.path()).filter(|root| root.join(".planning").is_dir()) {
        let project = Project::discover(&root, None).unwrap();
        // A project between milestones gets the archived phases back, whose numbers its files still mention.
        let mut phases = project.all_phases();
        phases.retain(|phase| !phase.dir.starts_with(".planning/quick"));
        phases.iter_mut().for_each(|phase| phase.dir = Path::new(".planning/phases").join(phase.name()));
        for (file, phase) in [State, Roadmap].into_iter().flat_map(|file| phases.iter().map(move |phase| (file, phase)))
        {
            let Ok(written) = text::read(&root.join(file.path(phase))) else { continue };
            let old = written.replace("- [x]", "- [ ]").replace("Complete ", "Planned  ");
            let number = regex::escape(phase.number.as_str().trim_start_matches('0'));
            let of_roadmap = format!(
                r"^ *- \[ \] [*]*(Phase )?0*{number}[-: ]|^\| *(Phase )?0*{number}[.: ]|^\*\*(Plans|Status)[*:]"
            );
            let allowed = if file == State { of_state.clone() } else { Regex::new(&of_roadmap).unwrap() };
            let first = plan::read(&root, &phase.plans[0]).0;
            let news = |day| {
                let closed = Update::phase_closed(&project, phase, &[], Status::Passed, &phase.plans, at(day));
                [Update::plan_finished(&project, phase, &first, &[], at(day)), closed]
            };
            for (update, repeat) in news("2030-05-06").iter().zip(news("2030-07-08")) {
                let new = update.edited(file, old.as_bytes());
                let place = format!("{} {file:?} {}", root.file_name().unwrap().display(), phase.number);
                assert!(repeat.edited(file, &new) == new, "{place} changed twice");
                let new = String::from_utf8(new).unwrap();
                assert_eq!(new.lines().count(), old.lines().count(), "{place}");
                let mut folded = false;
                for (before, after) in old.lines().zip(new.lines()) {
                    folded = before.starts_with("<details>") || folded && !before.starts_with("</details>");
                    if before != after {
                        println!("{place}\t{before}\t{after}");
                        assert!(allowed.is_match(before) && !folded, "{place}: `{before}` became `{after}`");
                    }
                }
                changed_files += usize::from(new != old);
            }
        }
    }
    assert!(changed_files > 100, "only {changed_files} updates changed anything");
}
