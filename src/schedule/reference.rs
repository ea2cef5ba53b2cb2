//! The many ways in which plans spell a dependency.

use crate::project::PhaseNumber;

/// Plans are numbered as phases are: padding and case do not count.
pub(super) type Number = PhaseNumber;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Reference {
    /// `07-02`, `7-2-PLAN.md`, `07-desktop-02`, `Phase 7 plan 2`
    Plan { phase: Number, plan: Number },
    /// `Plan 02`
    OwnPlan(Number),
    /// `02` or `02-some-words`: a plan of this phase, or a whole phase.
    Number(Number),
    /// `Phase 7`
    Phase(Number),
}

/// Whether an entry only says that there is no dependency.
pub(super) fn is_nothing(entry: &str) -> bool {
    let word = entry.split_whitespace().next().unwrap_or_default().trim_matches(|c: char| !c.is_alphanumeric());
    ["", "none", "nothing", "null", "n/a"].iter().any(|nothing| word.eq_ignore_ascii_case(nothing))
}

/// An entry without the folder and the ending of a plan's or summary's file name, in lower case.
pub(super) fn stem(entry: &str) -> String {
    let entry = entry.trim().trim_matches(['`', '@', '#', '/']).to_lowercase();
    let entry = entry.strip_suffix(".md").unwrap_or(&entry);
    let entry = ["-plan", "/plan", "-summary"].iter().find_map(|end| entry.strip_suffix(end)).unwrap_or(entry);
    entry.rsplit('/').next().unwrap_or(entry).to_owned()
}

/// Everything that an entry names. Remarks in parentheses or after a colon or dash name nothing.
pub(super) fn read(entry: &str) -> Vec<Reference> {
    let entry = ["(", ": ", " - ", "—"].iter().fold(entry, |text, mark| text.split(mark).next().unwrap_or(text));
    let words: Vec<_> = entry.split([' ', '\t', ',', ';', '&', '+']).filter(|word| !word.is_empty()).collect();
    let mut references = Vec::new();
    let mut label = None;
    for (position, word) in words.iter().enumerate() {
        let word = stem(word.trim_end_matches(['.', ':']));
        let (own_label, rest) = Label::strip(&word);
        label = own_label.or(label);
        let reference = match (read_word(rest), label) {
            (Some(Reference::Number(number)), Some(Label::Phase)) => Reference::Phase(number),
            (Some(Reference::Number(plan)), Some(Label::Plan)) => {
                match references.pop_if(|last| matches!(last, Reference::Phase(_))) {
                    Some(Reference::Phase(phase)) => Reference::Plan { phase, plan },
                    _ => Reference::OwnPlan(plan),
                }
            }
            // In a sentence, a number alone may count anything.
            (Some(Reference::Number(_)), None) if position > 0 && references.is_empty() => continue,
            (Some(reference), _) => reference,
            (None, _) => continue,
        };
        references.push(reference);
    }
    references
}

/// A word that is shaped like an id.
pub(super) fn read_word(word: &str) -> Option<Reference> {
    let mut parts = word.split(['-', '_']);
    let first = Number::parse(parts.next()?)?;
    let second = parts.next().and_then(Number::parse).or_else(|| parts.next_back().and_then(Number::parse));
    Some(match second {
        Some(plan) => Reference::Plan { phase: first, plan },
        None => Reference::Number(first),
    })
}

#[derive(Clone, Copy)]
enum Label {
    Phase,
    Plan,
}

impl Label {
    /// Takes `phase` or `plan` off the front of a word such as `phase-7`, or the whole of `plans`.
    fn strip(word: &str) -> (Option<Self>, &str) {
        let rest = word.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let label = match &word[..word.len() - rest.len()] {
            "phase" | "phases" => Self::Phase,
            "plan" | "plans" => Self::Plan,
            _ => return (None, word),
        };
        (Some(label), rest.trim_start_matches(['-', '_', ':']))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    fn plan(phase: &str, plan: &str) -> Reference {
        Reference::Plan { phase: number(phase), plan: number(plan) }
    }

    #[test]
    fn spellings_of_one_plan_agree() {
        for entry in [
            "07-02",
            "7-2",
            "007-002",
            "07-02-PLAN",
            "07-02-plan.md",
            "07-02-SUMMARY.md",
            ".planning/phases/07-desktop/07-02-PLAN.md",
            "07-desktop-02",
            "07-02-backend",
            "07-02 (needs 3 types from 06-01)",
            "Plan 07-02",
            "Phase 7 Plan 2",
            "the types of 07-02.",
        ] {
            assert_eq!(read(entry), [plan("7", "2")], "{entry}");
        }
        assert_eq!(read("02.10-04B"), [plan("2.10", "4b")]);
    }

    #[test]
    fn phases_and_lone_numbers_stay_apart() {
        assert_eq!(read("Phase 60"), [Reference::Phase(number("60"))]);
        assert_eq!(read("phases 1 and 2.1"), [Reference::Phase(number("1")), Reference::Phase(number("2.1"))]);
        assert_eq!(read("plan-03"), [Reference::OwnPlan(number("3"))]);
        assert_eq!(read("10-phase-model"), [Reference::Number(number("10"))]);
        assert_eq!(read("01, 02"), [Reference::Number(number("1")), Reference::Number(number("2"))]);
        assert_eq!(read("needs Python 3"), []);
    }
}
