//! Ticking and clearing boxes in a file's own bytes, so that nothing but the marks can change.

use std::collections::{HashMap, HashSet};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::assemble::TEXT_WIDTH;
use super::document::Document;
use crate::plan::Checkbox;
use crate::text;

/// Ticks those of `boxes` that the file still has. It follows the file's own habit, else writes `usual`.
pub(crate) fn tick<'a>(file: &[u8], boxes: impl IntoIterator<Item = &'a Checkbox>, usual: u8) -> Vec<u8> {
    let text = text::decode(file);
    let document = Document::scan(&text);
    let mut habits = document.boxes().filter_map(|(_, found)| matches!(found.mark, "x" | "X").then_some(found.mark));
    let mark = habits.next().map_or(usual, |mark| mark.as_bytes()[0]);
    with_marks(file, &lines_of(&document, boxes, false), mark)
}

pub(crate) fn clear<'a>(file: &[u8], boxes: impl IntoIterator<Item = &'a Checkbox>) -> Vec<u8> {
    let text = text::decode(file);
    let document = Document::scan(&text);
    let ticked: HashSet<_> = ticked_lines(&document).collect();
    let found = find_again(&document, boxes).filter_map(|(_, line)| line);
    with_marks(file, &found.filter(|line| ticked.contains(line)).collect(), b' ')
}

/// Those of `boxes` that [`clear`] cannot find.
pub(crate) fn lost<'a>(file: &[u8], boxes: impl IntoIterator<Item = &'a Checkbox>) -> Vec<&'a Checkbox> {
    let text = text::decode(file);
    find_again(&Document::scan(&text), boxes).filter(|(_, line)| line.is_none()).map(|(each, _)| each).collect()
}

/// Each box with its line: by its key or, since that changes with its heading, as the only box with its text.
fn find_again<'a>(
    document: &Document,
    boxes: impl IntoIterator<Item = &'a Checkbox>,
) -> impl Iterator<Item = (&'a Checkbox, Option<usize>)> {
    let lines: HashMap<_, _> = document.keys().into_iter().map(|(line, key)| (key, line)).collect();
    boxes.into_iter().map(move |each| {
        let mut alike = document
            .boxes()
            .filter(|(_, found)| text::one_line(found.text, TEXT_WIDTH) == each.text)
            .map(|(line, _)| line);
        (each, lines.get(&each.key).copied().or_else(|| alike.next().filter(|_| alike.next().is_none())))
    })
}

/// Whether the file has all of `boxes`, each with a tick.
pub(crate) fn are_ticked<'a>(file: &[u8], boxes: impl IntoIterator<Item = &'a Checkbox>) -> bool {
    let boxes: Vec<_> = boxes.into_iter().collect();
    lines_of(&Document::scan(&text::decode(file)), boxes.iter().copied(), true).len() == boxes.len()
}

/// `file` without the ticks that it has gained since it was `earlier`.
pub(crate) fn without_new_ticks(file: &[u8], earlier: &[u8]) -> Vec<u8> {
    let (text, earlier) = (text::decode(file), text::decode(earlier));
    let (document, earlier) = (Document::scan(&text), Document::scan(&earlier));
    let (keys, earlier_keys) = (document.keys(), earlier.keys());
    let old_ticks: HashSet<_> = ticked_lines(&earlier).map(|line| &earlier_keys[&line]).collect();
    with_marks(file, &ticked_lines(&document).filter(|line| !old_ticks.contains(&keys[line])).collect(), b' ')
}

/// The same for only the boxes that were there, and open.
pub(crate) fn reopened(file: &[u8], earlier: &[u8]) -> Vec<u8> {
    let (text, earlier) = (text::decode(file), text::decode(earlier));
    let (document, earlier) = (Document::scan(&text), Document::scan(&earlier));
    let (keys, mut open) = (document.keys(), earlier.keys());
    ticked_lines(&earlier).for_each(|line| _ = open.remove(&line));
    let open: HashSet<_> = open.into_values().collect();
    with_marks(file, &ticked_lines(&document).filter(|line| open.contains(&keys[line])).collect(), b' ')
}

/// A file's text with every box open.
pub(crate) fn unticked(text: &str) -> String {
    let document = Document::scan(text);
    document.unticked(document.all())
}

fn ticked_lines(document: &Document) -> impl Iterator<Item = usize> {
    document.boxes().filter(|(_, found)| found.is_ticked()).map(|(line, _)| line)
}

/// Boxes go by their keys, since the file may have been edited after they were read.
fn lines_of<'a>(document: &Document, boxes: impl IntoIterator<Item = &'a Checkbox>, ticked: bool) -> HashSet<usize> {
    let (keys, wanted) = (document.keys(), boxes.into_iter().map(|each| &each.key).collect::<HashSet<_>>());
    let found = document.boxes().filter(|(line, found)| found.is_ticked() == ticked && wanted.contains(&keys[line]));
    found.map(|(line, _)| line).collect()
}

/// Puts `mark` between the first brackets of each of `lines`, which are counted as [`text::decode`] ends them.
fn with_marks(file: &[u8], lines: &HashSet<usize>, mark: u8) -> Vec<u8> {
    let encoding = Encoding::for_bom(file).map(|(encoding, _)| encoding);
    let unit = |ascii: u8| match encoding {
        Some(encoding) if encoding == UTF_16LE => vec![ascii, 0],
        Some(encoding) if encoding == UTF_16BE => vec![0, ascii],
        _ => vec![ascii],
    };
    let [mark, open, close, escape, feed, carriage_return] = [mark, b'[', b']', b'\\', b'\n', b'\r'].map(unit);
    let mut units = file.chunks(mark.len()).peekable();
    let (mut marked, mut line, mut is_due) = (Vec::with_capacity(file.len()), 0, lines.contains(&0));
    while let Some(unit) = units.next() {
        marked.extend(unit);
        if is_due && unit == open {
            marked.extend(&mark);
            while units.next_if(|next| *next != close && *next != escape).is_some() {}
            is_due = false;
        } else if unit == feed || (unit == carriage_return && units.peek().is_none_or(|next| *next != feed)) {
            line += 1;
            is_due = lines.contains(&line);
        }
    }
    marked
}
