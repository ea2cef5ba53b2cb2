//! Plans that the roadmap lists for a phase, and that have no file.

use std::path::{Path, PathBuf};

use crate::event::Look;
use crate::plan::{self, PlanId};
use crate::project::RoadmapPhase;

/// Each as the roadmap names it.
pub(super) fn of<'a>(listed: &'a RoadmapPhase, plans: &[PathBuf]) -> Vec<&'a str> {
    let present: Vec<_> = plans.iter().filter_map(|path| numbers(path)).collect();
    // Where the files are numbered in another way than the list, nothing can be told.
    let is_missing = |own: (String, u32)| present.iter().any(|(phase, _)| *phase == own.0) && !present.contains(&own);
    let names = listed.open_items.iter().map(String::as_str);
    names.filter(|name| numbers(Path::new(name)).is_some_and(is_missing)).collect()
}

/// Only a planner lists a plan by its file. A bare number may be the roadmap's forecast, which binds nobody.
pub(super) fn look(name: &str) -> Option<Look> {
    plan::is_plan_file(name).then(|| Look {
        text: format!("The work of {name} is done, or no longer wanted"),
        expected: format!("Nothing is missing, although ROADMAP.md listed {name} and the phase had no such file"),
        ..Look::default()
    })
}

/// The phase and the plan. `07-04a` stands in for `07-04`, from which it was split.
fn numbers(path: &Path) -> Option<(String, u32)> {
    let id = PlanId::of(path);
    let (phase, plan) = id.numbers()?.rsplit_once('-')?;
    Some((phase.trim_start_matches('0').into(), plan.trim_end_matches(char::is_alphabetic).parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::Project;
    use crate::text;

    #[test]
    fn real_phases_lack_a_plan_only_once_it_is_taken_away() {
        let Ok(entries) = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus")) else {
            return eprintln!("skipped: there is no corpus beside the checkout");
        };
        let mut noticed = 0;
        for root in entries.flatten().map(|entry| entry.path()) {
            let Ok(roadmap) = text::read(&root.join(".planning/ROADMAP.md")) else { continue };
            let project = Project::discover(&root, None).unwrap();
            let roadmap = project.read_roadmap(Path::new(".planning"), &roadmap.replace("- [x]", "- [ ]"));
            for listed in roadmap.current() {
                let phase = project.phase_for(listed);
                assert_eq!(of(listed, &phase.plans), [""; 0], "{}", root.display());
                noticed += of(listed, phase.plans.get(1..).unwrap_or_default()).len();
            }
        }
        assert!(noticed > 20, "only {noticed} were noticed");
    }
}
