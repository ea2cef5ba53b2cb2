//! Lines that look like open boxes and are not read as such.

use super::bullet::after_bullet;
use super::document::{BoxLine, Document, Kind};
use super::fences::Fence;
use super::wording;
use crate::text;

/// Each such line, with what to do about it. A box in a quote or a code span is an example.
pub(super) fn boxes(document: &Document) -> impl Iterator<Item = (usize, &'static str)> {
    document.all().filter_map(|line| match document.lines[line].kind {
        Kind::Prose | Kind::Heading(_) if is_misplaced(document, line) || has_odd_mark(document, line) => {
            Some((line, "if it is one, start its line with `- [ ]` and its text"))
        }
        Kind::Fence(_) => Some((swallowed(document, line)?, "if it is one, close the code block above it")),
        _ => None,
    })
}

fn is_misplaced(document: &Document, line: usize) -> bool {
    let words = wording::prose(&text::printable(document.lines[line].text));
    let stands_alone = |(at, _)| words[..at].chars().next_back().is_none_or(|before| " \t*_|".contains(before));
    !words.trim_start().starts_with('>') && words.match_indices("[ ]").any(stands_alone)
}

/// Such as `- [WIP]`. Away from boxes, that form is a legend or a tag.
fn has_odd_mark(document: &Document, line: usize) -> bool {
    let own = &document.lines[line];
    let marked = after_bullet(own.text).and_then(|rest| rest.trim_start().strip_prefix('[')?.split_once("] "));
    let is_peer = |other: &usize| document.box_at(*other).is_some() && document.lines[*other].indent() == own.indent();
    marked.is_some() && (line.saturating_sub(1)..document.lines.len().min(line + 2)).any(|other| is_peer(&other))
}

/// The first open box in a block that seems not to have been closed in time.
fn swallowed(document: &Document, fence: usize) -> Option<usize> {
    let (lines, opening) = (&document.lines, Fence::of(document.lines[fence].text)?);
    let mut code = (fence + 1..lines.len()).take_while(|&line| lines[line].kind == Kind::Code);
    let open_box = code.find(|&line| BoxLine::of(lines[line].text).is_some_and(|found| !found.is_ticked()))?;
    let opens_again = code.any(|line| Fence::of(lines[line].text).is_some_and(|next| opening.is_repeated_by(next)));
    (opens_again || lines[open_box].indent() + 2 <= lines[fence].indent()).then_some(open_box)
}
