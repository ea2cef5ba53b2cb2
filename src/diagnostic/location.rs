//! A place in a file, with enough of the text around it to be shown after the file is gone.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// How many bytes of a long line are kept before a span, and at most within and after it.
const LEAD: usize = 120;
const REST: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Location {
    pub path: PathBuf,
    /// Counted from 1.
    pub line: usize,
    /// The line's text; empty for a file as a whole.
    pub(super) excerpt: String,
    /// The bytes of `excerpt` to underline.
    pub(super) span: Range<usize>,
}

impl Location {
    /// The bytes `range` of `text`. For many places in one file, use [`Source`].
    pub(crate) fn of(path: impl AsRef<Path>, text: &str, range: Range<usize>) -> Self {
        Source::new(path.as_ref(), text).locate(range)
    }

    /// A file as a whole.
    pub(crate) fn file(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().to_owned(), line: 1, excerpt: String::new(), span: 0..0 }
    }
}

/// A value, and where it was written.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Located<T> {
    pub value: T,
    pub location: Location,
}

/// A file's text with an index of its lines.
pub(crate) struct Source<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(path: &'a Path, text: &'a str) -> Self {
        let later_lines = text.match_indices('\n').map(|(index, _)| index + 1);
        Self { path, text, line_starts: std::iter::once(0).chain(later_lines).collect() }
    }

    /// The number of the line that holds a byte, counted from 1.
    pub(crate) fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The location of `range`, cut to its first line.
    pub(crate) fn locate(&self, range: Range<usize>) -> Location {
        let text = self.text;
        let start = text.floor_char_boundary(range.start);
        let line = self.line_of(start);
        let line_end = self.line_starts.get(line).map_or(text.len(), |next| next - 1);
        let from = text.floor_char_boundary(self.line_starts[line - 1].max(start.saturating_sub(LEAD)));
        let to = text.floor_char_boundary(line_end.min(start + REST));
        let end = text.floor_char_boundary(range.end.clamp(start, to));
        Location {
            path: self.path.to_owned(),
            line,
            excerpt: text[from..to].to_owned(),
            span: start - from..end - from,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_cut_to_its_first_line() {
        let location = Location::of("f", "one\ntwo é\nthree", 8..14);
        assert_eq!((location.line, location.excerpt.as_str(), location.span), (2, "two é", 4..6));
    }

    #[test]
    fn any_range_of_any_line_gives_a_short_excerpt() {
        let text = "é".repeat(10_000);
        for range in [0..0, 1..3, 9_999..15_001, 20_000..20_000, 30_000..40_000] {
            let location = Location::of("f", &text, range);
            assert!(location.excerpt.len() <= LEAD + REST + 1);
            assert!(location.excerpt.get(location.span).is_some());
        }
    }
}
