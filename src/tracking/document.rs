//! A Markdown file as lines to edit, which is written back byte for byte where it was not edited.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Frontmatter,
    Body,
    /// An example in a fence, a comment, or an old milestone folded into `<details>`.
    Aside,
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
        Self { lines: text.split_inclusive('\n').map(line).collect(), encoding, mark: bytes[..start].into() }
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

    pub(super) fn body(&mut self) -> impl Iterator<Item = &mut String> {
        self.lines.iter_mut().filter(|line| line.place == Place::Body).map(|line| &mut line.text)
    }
}

/// Follows the blocks that are open.
#[derive(Default)]
struct Places {
    started: bool,
    in_frontmatter: bool,
    in_comment: bool,
    fence: Option<String>,
    /// For each open `<details>`, whether it is folded away.
    folds: Vec<bool>,
}

impl Places {
    fn next(&mut self, line: &str) -> Place {
        let bare = line.trim_start();
        let is_first = !bare.is_empty() && !std::mem::replace(&mut self.started, true);
        if is_first && bare == "---" || self.in_frontmatter {
            self.in_frontmatter = is_first || line != "---";
            return Place::Frontmatter;
        }
        if let Some(fence) = &self.fence {
            self.fence = (!bare.starts_with(fence)).then(|| fence.clone());
            return Place::Aside;
        }
        let fence = &bare[..bare.len() - bare.trim_start_matches(['`', '~']).len()];
        if fence.len() >= 3 && !bare[fence.len()..].contains('`') {
            self.fence = Some(fence.into());
            return Place::Aside;
        }
        if self.in_comment || bare.starts_with("<!--") {
            self.in_comment = !bare.contains("-->");
            return Place::Aside;
        }
        if bare.starts_with("<details") {
            self.folds.push(!bare.starts_with("<details open"));
        }
        let is_current = || bare.contains('🚧') || bare.to_lowercase().contains("in progress");
        if let Some(folded) = self.folds.last_mut().filter(|_| bare.contains("<summary") && is_current()) {
            *folded = false;
        }
        let place = if self.folds.contains(&true) { Place::Aside } else { Place::Body };
        if bare.ends_with("</details>") {
            self.folds.pop();
        }
        place
    }
}
