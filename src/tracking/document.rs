//! A Markdown file as lines to edit, which is written back byte for byte where it was not edited.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::project::outline::{Place, Places};

pub(super) struct Document {
    pub lines: Vec<Line>,
    encoding: &'static Encoding,
    mark: Vec<u8>,
}

pub(super) struct Line {
    pub text: String,
    pub place: Place,
    /// Trailing space, which may be a hard break, and the line end.
    end: String,
}

impl Document {
    pub(super) fn parse(bytes: &[u8]) -> Self {
        // Any bytes at all come back unchanged through Windows-1252.
        let unmarked = || (if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 }, 0);
        let (encoding, start) = Encoding::for_bom(bytes).unwrap_or_else(unmarked);
        let text = encoding.decode_without_bom_handling(&bytes[start..]).0;
        let mut places = Places::default();
        let line = |whole: &str| {
            let text = whole.trim_end();
            Line { text: text.into(), place: places.next(text), end: whole[text.len()..].into() }
        };
        let line_end = if text.contains('\n') { '\n' } else { '\r' };
        Self { lines: text.split_inclusive(line_end).map(line).collect(), encoding, mark: bytes[..start].into() }
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let text: String = self.lines.iter().flat_map(|line| [&*line.text, &line.end]).collect();
        let body = match self.encoding {
            encoding if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            encoding if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            encoding => encoding.encode(&text).0.into_owned(),
        };
        [&self.mark[..], &body].concat()
    }

    /// The text with `\n` line ends, and as many lines.
    pub(super) fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [&*line.text, "\n"]).collect()
    }

    /// Adds lines before the one at `index`, with the file's own line ends.
    pub(super) fn insert(&mut self, index: usize, text: &str) {
        let end = self.lines.first().map(|line| line.end.trim_start_matches([' ', '\t'])).filter(|end| !end.is_empty());
        let end = end.unwrap_or("\n").to_owned();
        if let Some(last) = self.lines[..index].last_mut().filter(|last| !last.end.contains(['\r', '\n'])) {
            last.end += &end;
        }
        let lines = text.lines().map(|line| Line { text: line.into(), place: Place::Body, end: end.clone() });
        self.lines.splice(index..index, lines);
    }

    pub(super) fn append(&mut self, text: &str) {
        self.insert(self.lines.len(), text);
    }

    pub(super) fn body(&mut self) -> impl Iterator<Item = &mut String> {
        self.lines.iter_mut().filter(|line| line.place == Place::Body).map(|line| &mut line.text)
    }
}
