//! Whether a merged file keeps the work of both sides.

use std::collections::{HashMap, HashSet};

/// A file in each of a merge's four states. `None` where it is absent.
pub(super) struct Versions<'a> {
    pub base: Option<&'a [u8]>,
    pub ours: Option<&'a [u8]>,
    pub theirs: Option<&'a [u8]>,
    pub merged: Option<&'a [u8]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub(super) enum Side {
    #[strum(to_string = "its own")]
    Ours,
    #[strum(to_string = "the landed")]
    Theirs,
}

impl Versions<'_> {
    pub(super) fn lost_side(&self) -> Option<Side> {
        let sides = [(Side::Ours, self.ours, self.theirs), (Side::Theirs, self.theirs, self.ours)];
        let lost: Vec<_> = sides.into_iter().filter(|&(_, own, other)| self.loses(own, other)).collect();
        lost.first().filter(|_| lost.len() == 1 || !self.is_third_value()).map(|(side, ..)| *side)
    }

    /// Where each side gives one line another value, only a third can serve both.
    fn is_third_value(&self) -> bool {
        let texts = [self.base, self.ours, self.theirs, self.merged].map(|file| as_text(file).map(lines));
        let [Some(base), Some(ours), Some(theirs), Some(merged)] = texts else { return false };
        let brings_one = |side: &HashSet<&str>| (side - &base).len() == 1;
        let replaced = base.is_empty() || base.iter().any(|line| !ours.contains(line) && !theirs.contains(line));
        replaced && [&ours, &theirs, &merged].into_iter().all(brings_one)
    }

    fn loses(&self, own: Option<&[u8]>, other: Option<&[u8]>) -> bool {
        if own == self.base || own == other || own == self.merged {
            return false;
        }
        let is_unmerged = self.merged == other || self.merged == self.base;
        let [Some(base), Some(own), Some(other), Some(merged)] = [self.base, own, other, self.merged].map(as_text)
        else {
            return is_unmerged || self.merged.is_none();
        };
        if has_undone_lines(base, own, other, merged) {
            return true;
        }
        let (base_lines, merged_lines) = (lines(base), lines(merged));
        let added = &lines(own) - &base_lines;
        let missing: Vec<_> = added.into_iter().filter(|line| !merged_lines.contains(line)).collect();
        if is_unmerged {
            // The other side may hold all of this one's work, and more.
            return !missing.is_empty() || (&base_lines - &lines(own)).iter().any(|line| merged_lines.contains(line));
        }
        // Two edits of one line give a third line, so only the words that this side brought can be looked for.
        let (known, merged_words) = (&words(base) | &words(other), words(merged));
        missing.iter().any(|line| {
            let brought = &words(line) - &known;
            2 * brought.intersection(&merged_words).count() < brought.len()
        })
    }
}

/// Whether `own` alone changed how often a line stands, and `merged` has taken that back.
fn has_undone_lines(base: &str, own: &str, other: &str, merged: &str) -> bool {
    let counts = [base, own, other, merged].map(|text| {
        let mut counts = HashMap::<&str, usize>::new();
        text.lines().for_each(|line| *counts.entry(line.trim()).or_default() += 1);
        counts
    });
    let telling = |line| words(line).into_iter().filter(|word| word.len() > 2);
    let mut restored = Vec::new();
    for (&line, &before) in counts[0].iter().filter(|(line, _)| telling(line).next().is_some()) {
        match [1, 2, 3].map(|version| counts[version].get(line).copied().unwrap_or(0)) {
            [own, other, merged] if other == before && own > before && merged <= before => return true,
            [own, other, merged] if other == before && own < before && merged >= before => restored.push(line),
            _ => {}
        }
    }
    // The other side may have begun to use what this one removed, such as an import.
    let used: HashSet<_> = (&lines(other) - &lines(base)).into_iter().flat_map(telling).collect();
    !restored.is_empty() && !restored.into_iter().flat_map(telling).any(|word| used.contains(word))
}

/// `None` for a binary file; an absent one is empty.
fn as_text(file: Option<&[u8]>) -> Option<&str> {
    str::from_utf8(file.unwrap_or_default()).ok().filter(|text| !text.contains('\0'))
}

fn lines(text: &str) -> HashSet<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

fn words(text: &str) -> HashSet<&str> {
    text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-')).filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::Side::{Ours, Theirs};
    use super::*;

    #[test]
    fn a_side_is_lost_when_what_it_brought_is_gone() {
        for (base, ours, theirs, merged, lost) in [
            ("a\n", "a\nb\n", "a\nc\n", "a\nc\nb\n", None),
            ("a\n", "a\nb\n", "a\nc\n", "a\nb\n", Some(Theirs)),
            ("a\n", "a\nb\n", "a\nc\n", "a\nc\n// merged\n", Some(Ours)),
            ("a\n", "a\nb\n", "a\nc\n", "a\n", Some(Ours)),
            ("a\n", "a\nb\n", "a\nb\nc\n", "a\nb\nc\n", None),
            ("use {a};", "use {a, b};", "use {a, c};", "use {a, b, c};", None),
            ("fn old()", "fn old()\nold(x)", "fn new()", "fn new()\nnew(x)", None),
            ("a\nb\n", "a\n", "a\nb\nc\n", "a\nb\nc\n", Some(Ours)),
            ("@auth\na\nb()", "@auth\na\n@auth\nb()", "@auth\na\nb(n)", "@auth\na\nb(n)", Some(Ours)),
            ("old\nlog(key)\n1", "new\n1", "old\nlog(key)\n2", "new\nlog(key)\n2", Some(Ours)),
            ("use log\nold", "new", "use log\nold\nlog(1)", "use log\nnew\nlog(1)", None),
            ("v = 1", "v = 2", "v = 3", "v = 4", None),
            ("a\n", "a\nb\n", "a\nc\n", "a\nd\n", Some(Ours)),
            ("\0a", "\0b", "\0c", "\0b", Some(Theirs)),
            ("\0a", "\0b", "\0c", "\0d", None),
        ] {
            let [base, ours, theirs, result] = [base, ours, theirs, merged].map(|text| Some(text.as_bytes()));
            assert_eq!(Versions { base, ours, theirs, merged: result }.lost_side(), lost, "{merged:?}");
        }
    }

    #[test]
    fn a_deletion_and_an_edit_cannot_both_be_kept() {
        let (base, edited) = (Some(&b"a\n"[..]), Some(&b"a\nb\n"[..]));
        assert_eq!(Versions { base, ours: None, theirs: edited, merged: None }.lost_side(), Some(Theirs));
        assert_eq!(Versions { base, ours: None, theirs: edited, merged: edited }.lost_side(), Some(Ours));
    }
}
