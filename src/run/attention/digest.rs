//! Shortens a section, so that a night's work fits on a screen or two.

use super::item::{Attention, Section};

const MOST_LINES: usize = 8;
const MOST_SUBJECTS: usize = 12;

pub(crate) struct Digest<'a> {
    /// Whom each concerns, and the first of the items that say the same.
    pub lines: Vec<(String, &'a Attention)>,
    /// How many items no line stands for.
    pub left_out: usize,
}

/// Nothing is left out of what waits for a person, nor of anything if `whole`.
pub(crate) fn digest(attention: &[Attention], section: Section, whole: bool) -> Digest<'_> {
    let most = |limit| if whole || section == Section::Waiting { usize::MAX } else { limit };
    let (mut groups, mut left_out) = (Vec::<Vec<&Attention>>::new(), 0);
    for item in attention.iter().filter(|item| item.section == section) {
        let says_the_same = |first: &Attention| {
            section != Section::Waiting && (first.kind, &first.text, &first.next) == (item.kind, &item.text, &item.next)
        };
        match groups.iter().position(|group| says_the_same(group[0])) {
            Some(index) => groups[index].push(item),
            None if groups.len() < most(MOST_LINES) => groups.push(vec![item]),
            None => left_out += 1,
        }
    }
    let subjects = |group: &[&Attention]| {
        let named: Vec<_> = group.iter().take(most(MOST_SUBJECTS)).map(|item| item.subject()).collect();
        match group.len() - named.len() {
            0 => named.join(", "),
            more => format!("{} and {more} more", named.join(", ")),
        }
    };
    Digest { lines: groups.iter().map(|group| (subjects(group), group[0])).collect(), left_out }
}
