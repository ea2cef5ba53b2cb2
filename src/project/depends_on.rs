//! Reads a roadmap's `Depends on` lines.

use super::outline::without_remarks;
use super::{Numbering, PhaseNumber};

/// `Phases 2-4`, or one phase as both ends.
pub(super) type Span = (PhaseNumber, PhaseNumber);

/// Reads `Phase 3 (why) and Phases 5-6`. Any word with another meaning makes the whole line unreadable.
pub(super) fn read(value: &str, numbering: &Numbering) -> Option<Vec<Span>> {
    let plain = without_remarks(value).to_lowercase().replace(['–', '—'], " - ");
    let plain = if numbering.by_milestone { plain } else { plain.replace('-', " - ") };
    let number = |word: &str| PhaseNumber::parse(word).or_else(|| PhaseNumber::parse_with_milestone(word));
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
            let number = number(word)?;
            spans.push((number.clone(), number));
        } else if let Some(last) = words.peek().copied().and_then(number) {
            spans.last_mut()?.1 = last;
        } else {
            // A remark after a dash is harmless unless it names another phase.
            let names_a_phase = words.any(|word| number(word).is_some());
            return (word == "-" && !names_a_phase && !spans.is_empty()).then_some(spans);
        }
    }
    Some(spans)
}
