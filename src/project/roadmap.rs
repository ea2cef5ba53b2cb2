//! Reads the current milestone's phases, and what each depends on, from ROADMAP.md.

use std::collections::BTreeMap;

use super::outline::{Place, Places, checkbox, heading, named_phase};
use super::{PhaseNumber, Project};
use crate::text;

#[derive(Debug, Clone, Default)]
pub(crate) struct Roadmap {
    phases: BTreeMap<PhaseNumber, Listed>,
    /// The version and name in the first heading of a milestone that has not shipped.
    pub(super) milestone: Option<(String, String)>,
}

#[derive(Debug, Clone, Default)]
struct Listed {
    ticked: bool,
    /// `None` where there is no `Depends on` line, or it cannot be read with certainty.
    depends_on: Option<Vec<Span>>,
}

/// `Phases 2-4`, or one phase as both ends.
type Span = (PhaseNumber, PhaseNumber);

impl Project {
    /// Empty if the project has no roadmap.
    pub(crate) fn roadmap(&self) -> Roadmap {
        Roadmap::parse(&text::read(&self.planning().join("ROADMAP.md")).unwrap_or_default())
    }
}

impl Roadmap {
    fn parse(text: &str) -> Self {
        let mut phases: BTreeMap<PhaseNumber, Listed> = BTreeMap::new();
        let mut section: Option<(PhaseNumber, usize)> = None;
        for line in current_lines(text) {
            if let Some((level, title)) = heading(line) {
                let opened = named_phase(title).map(|(number, _)| (number, level));
                section = opened.or(section.filter(|(_, outer)| level > *outer));
                if let Some((number, _)) = &section {
                    phases.entry(number.clone()).or_default();
                }
            } else if let Some((ticked, rest)) = checkbox(line) {
                if let Some((number, _)) = named_phase(rest) {
                    phases.entry(number).or_default().ticked = ticked;
                }
            } else if let (Some((number, _)), Some(value)) = (&section, depends_on_value(line)) {
                phases.entry(number.clone()).or_default().depends_on = dependencies(value);
                // Later lines of this kind belong to the phase's plans.
                section = None;
            }
        }
        Self { phases, milestone: current_lines(text).find_map(open_milestone) }
    }

    /// The phases that are not ticked off, in order.
    pub(super) fn open_phases(&self) -> impl Iterator<Item = &PhaseNumber> {
        self.phases.iter().filter(|(_, listed)| !listed.ticked).map(|(number, _)| number)
    }

    pub(super) fn is_open(&self, number: &PhaseNumber) -> bool {
        self.phases.get(number).is_some_and(|listed| !listed.ticked)
    }

    pub(super) fn lists(&self, number: &PhaseNumber) -> bool {
        self.phases.contains_key(number)
    }

    /// Whether `phase` depends on `other`; `None` if the roadmap does not plainly say.
    pub(super) fn needs(&self, phase: &PhaseNumber, other: &PhaseNumber) -> Option<bool> {
        let spans = self.phases.get(phase)?.depends_on.as_ref()?;
        Some(spans.iter().any(|(first, last)| (first..=last).contains(&other)))
    }
}

/// Trimmed lines that are neither examples nor part of an old milestone.
fn current_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut places = Places::default();
    text.lines().map(str::trim).filter(move |line| places.next(line) == Place::Body)
}

/// Reads `### 🚧 v1.1 Security (In Progress)`.
fn open_milestone(line: &str) -> Option<(String, String)> {
    let shipped = line.contains('✅') || line.to_lowercase().contains("shipped");
    let heading = without_remarks(line.strip_prefix('#').filter(|_| !shipped)?);
    let is_version = |word: &str| word.strip_prefix('v').and_then(PhaseNumber::parse).is_some();
    let mut words = heading.split([' ', ':']).skip_while(|word| !is_version(word));
    Some((words.next()?.to_owned(), words.collect::<Vec<_>>().join(" ")))
}

fn depends_on_value(line: &str) -> Option<&str> {
    let (label, value) = line.split_once(':')?;
    let label = label.trim_matches(['-', '*', '_', ' ']);
    let known = ["depends on", "dependencies"].iter().any(|name| label.eq_ignore_ascii_case(name));
    known.then(|| value.trim_matches(['*', '_', ' ']))
}

/// Reads `Phase 3 (why) and Phases 5-6`. Any word with another meaning makes the whole line unreadable.
fn dependencies(value: &str) -> Option<Vec<Span>> {
    let plain = without_remarks(value).to_lowercase().replace(['–', '—'], "-").replace('-', " - ");
    let mut words = plain
        .split(|c: char| c.is_whitespace() || ",;&+*`".contains(c))
        .map(|word| word.trim_end_matches('.'))
        .filter(|word| !matches!(*word, "" | "phase" | "phases" | "and" | "complete" | "completed"))
        .peekable();
    if matches!(*words.peek()?, "nothing" | "none" | "n/a") {
        return matches!(words.nth(1), None | Some("-")).then(Vec::new);
    }
    let mut spans: Vec<Span> = Vec::new();
    while let Some(word) = words.next() {
        if !matches!(word, "-" | "to" | "through") {
            let number = PhaseNumber::parse(word)?;
            spans.push((number.clone(), number));
        } else if let Some(last) = words.peek().copied().and_then(PhaseNumber::parse) {
            spans.last_mut()?.1 = last;
        } else {
            // A remark after a dash is harmless unless it names another phase.
            let names_a_phase = words.any(|word| PhaseNumber::parse(word).is_some());
            return (word == "-" && !names_a_phase && !spans.is_empty()).then_some(spans);
        }
    }
    Some(spans)
}

fn without_remarks(value: &str) -> String {
    let mut depth = 0_usize;
    let outside = |&c: &char| {
        depth += usize::from(c == '(');
        let keep = depth == 0;
        depth = depth.saturating_sub(usize::from(c == ')'));
        keep
    };
    value.chars().filter(outside).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needed(value: &str) -> Option<Vec<u32>> {
        let roadmap = Roadmap::parse(&format!("### Phase 9: Last\n**Depends on**: {value}\n"));
        let number = |n: u32| PhaseNumber::from(n.to_string());
        let answers: Option<Vec<_>> = (1..9).map(|n| Some((n, roadmap.needs(&number(9), &number(n))?))).collect();
        Some(answers?.into_iter().filter(|(_, needs)| *needs).map(|(n, _)| n).collect())
    }

    #[test]
    fn plain_lines_are_read() {
        assert_eq!(needed("Phase 08 (A0)"), Some(vec![8]));
        assert_eq!(needed("Phase 1 (a (b) 5), Phase 3."), Some(vec![1, 3]));
        assert_eq!(needed("Phase 2 (x) AND Phase 04 (y — z)"), Some(vec![2, 4]));
        assert_eq!(needed("Phases 2–4, 7"), Some(vec![2, 3, 4, 7]));
        assert_eq!(needed("Phase 4 — deferred until the rollout"), Some(vec![4]));
        assert_eq!(needed("Nothing (in parallel with Phases 1, 2)"), Some(vec![]));
    }

    #[test]
    fn doubtful_lines_are_not_guessed() {
        for value in
            ["", "v6.0 Phase 2", "v1.0 MVP (Phases 1-6)", "the templates", "Phase 2 - also needs 3", "None but 2"]
        {
            assert_eq!(needed(value), None, "{value}");
        }
    }

    #[test]
    fn a_folded_milestone_in_progress_is_current_and_a_comment_is_not() {
        let roadmap = Roadmap::parse(
            "<details>\n<summary>🚧 v2</summary>\n\n1. [ ] Phase 4: Open\n</details>\n<!--\n### Phase 5: Idea\n-->\n",
        );
        assert_eq!(roadmap.open_phases().map(PhaseNumber::as_str).collect::<Vec<_>>(), ["4"]);
    }

    #[test]
    fn old_milestones_and_examples_are_left_out() {
        let roadmap = Roadmap::parse(
            "<details>\n<summary>v1</summary>\n\n### Phase 2: Old\n**Depends on:** Nothing\n</details>\n\
             ```\n### Phase 5: Example\n```\n- [x] **Phase 1: Done** - x\n- [ ] Phase 2: New\n\
             ### 🚧 Phase 3: Next\n#### Notes\n**Depends on:** Phase 1\n## Progress\n",
        );
        let [one, two, three] = ["1", "2", "3"].map(|n| PhaseNumber::from(n.to_owned()));
        assert_eq!(roadmap.open_phases().collect::<Vec<_>>(), [&two, &three]);
        assert_eq!(roadmap.needs(&two, &one), None);
        assert_eq!(roadmap.needs(&three, &one), Some(true));
    }
}
