//! Finds tags and fence lines, passing over code spans, comments and CDATA.

use std::collections::HashMap;
use std::ops::Range;

use crate::plan::limits::{self, Limit};

const LONGEST_TAG: usize = 1_000;

#[derive(Debug, Clone)]
pub(super) struct Tag<'a> {
    pub name: &'a str,
    pub attributes: &'a str,
    pub span: Range<usize>,
    pub closing: bool,
    /// Only white space or another tag comes before it on its line, which is rare for a mention in prose.
    pub leading: bool,
}

impl Tag<'_> {
    pub(super) fn is_self_closing(&self) -> bool {
        self.attributes.ends_with('/')
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Fence {
    pub symbol: u8,
    pub length: usize,
    /// It names a language, so it cannot close a block.
    pub labelled: bool,
}

#[derive(Debug, Clone)]
pub(super) enum Mark<'a> {
    Tag(Tag<'a>),
    Fence(Fence),
}

/// The marks of `text` from the byte `start` on.
pub(super) fn scan(text: &str, start: usize) -> Result<Vec<Mark<'_>>, Limit> {
    let mut scanner = Scanner { text, marks: Vec::new(), tried: 0, resume: start };
    let mut offset = start;
    for line in text[start..].split_inclusive('\n') {
        scanner.line(offset..offset + line.len())?;
        offset += line.len();
    }
    Ok(scanner.marks)
}

struct Scanner<'a> {
    text: &'a str,
    marks: Vec<Mark<'a>>,
    tried: usize,
    /// The end of the last tag, comment or CDATA section.
    resume: usize,
}

impl Scanner<'_> {
    fn line(&mut self, line: Range<usize>) -> Result<(), Limit> {
        if self.resume >= line.end {
            return Ok(());
        }
        let text = self.text;
        let mut start = line.start.max(self.resume);
        if let Some((fence, length)) = fence_at(&text[start..line.end]) {
            self.push_fence(fence)?;
            start += length;
        }
        let rest = &text[start..line.end];
        if !rest.contains('<') {
            return Ok(());
        }
        let spans = code_spans(rest);
        for (index, _) in rest.match_indices('<') {
            let at = start + index;
            let in_span = spans.get(spans.partition_point(|span| span.end <= index)).is_some_and(|s| s.start < index);
            if at < self.resume || in_span {
                continue;
            }
            let before = rest[..index].trim_end();
            let leading = before.is_empty() || start + before.len() == self.resume;
            if let Some(length) = opaque_length(&text[at..], leading) {
                self.resume = at + length;
            } else if let Some(name) = name_at(&text[at..]) {
                self.count()?;
                let Some(tag) = tag_at(text, at, name, leading) else { continue };
                self.resume = tag.span.end;
                let opens_block = tag.leading && !tag.closing;
                self.marks.push(Mark::Tag(tag));
                let after = text.get(self.resume..line.end).filter(|after| opens_block && after.starts_with("```"));
                if let Some((fence, _)) = after.and_then(fence_at) {
                    self.push_fence(fence)?;
                }
            }
        }
        Ok(())
    }

    fn push_fence(&mut self, fence: Fence) -> Result<(), Limit> {
        self.marks.push(Mark::Fence(fence));
        self.count()
    }

    fn count(&mut self) -> Result<(), Limit> {
        self.tried += 1;
        limits::MARKS.admit(self.tried)
    }
}

/// The fence that starts a line, at any indentation or after a list marker, and where its run ends.
fn fence_at(line: &str) -> Option<(Fence, usize)> {
    let run = line.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ' ' | '\t' | '-' | '*' | '.'));
    let symbol = *run.as_bytes().first().filter(|symbol| matches!(symbol, b'`' | b'~'))?;
    let label = run.trim_start_matches(char::from(symbol));
    let length = run.len() - label.len();
    let labelled = !label.trim().is_empty() && !label.trim_start().starts_with("</");
    (length >= 3 && !label.contains('`')).then_some((Fence { symbol, length, labelled }, line.len() - label.len()))
}

/// The code spans of one line, in order.
fn code_spans(line: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (index, _) in line.match_indices('`') {
        match runs.last_mut() {
            Some(run) if run.end == index => run.end += 1,
            _ => runs.push(index..index + 1),
        }
    }
    let mut unread: HashMap<usize, usize> = HashMap::new();
    runs.iter().for_each(|run| *unread.entry(run.len()).or_default() += 1);
    let mut spans = Vec::new();
    let mut open: Option<Range<usize>> = None;
    for run in runs {
        let later = unread.entry(run.len()).or_insert(1);
        *later -= 1;
        match &open {
            Some(opener) if opener.len() == run.len() => {
                // A lone backtick must not pair with one in the next element of a one-line task.
                let inside = &line[opener.end..run.start];
                if *later % 2 == 1 && inside.contains("</") && inside.contains("><") {
                    open = Some(run);
                } else {
                    spans.push(opener.start..run.end);
                    open = None;
                }
            }
            None if *later > 0 => open = Some(run),
            _ => {}
        }
    }
    spans
}

/// The length of the comment or CDATA section that starts `text`. One that meets another opener first is plain text.
fn opaque_length(text: &str, leading: bool) -> Option<usize> {
    let (opener, closer) = if leading && text.starts_with("<!--") { ("<!--", "-->") } else { ("<![CDATA[", "]]>") };
    let inside = text.strip_prefix(opener)?;
    let reach = inside.find(opener).unwrap_or(inside.len());
    Some(opener.len() + inside[..reach].find(closer)? + closer.len())
}

/// The name of the tag that starts `text`. Names are lowercase, which tells `<task>` from `Promise<Task>`.
fn name_at(text: &str) -> Option<&str> {
    let text = text[1..].strip_prefix('/').unwrap_or(&text[1..]);
    let rest = text.trim_start_matches(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '_');
    let complete = rest.starts_with(['>', ' ', '\t', '\n']) || rest.starts_with("/>");
    (complete && text.starts_with(|c: char| c.is_ascii_lowercase())).then(|| &text[..text.len() - rest.len()])
}

fn tag_at<'a>(text: &'a str, at: usize, name: &'a str, leading: bool) -> Option<Tag<'a>> {
    let closing = text[at..].starts_with("</");
    let after_name = at + 1 + usize::from(closing) + name.len();
    let rest = &text[after_name..text.floor_char_boundary(after_name + LONGEST_TAG)];
    let unquoted_end = || rest.find(['<', '>']).filter(|&end| rest.as_bytes()[end] == b'>');
    let end = quoted_end(rest).or_else(unquoted_end)?;
    Some(Tag { name, attributes: rest[..end].trim(), span: at..after_name + end + 1, closing, leading })
}

/// Where attributes end, given that a quoted value may hold `<` and `>` but no line end.
fn quoted_end(attributes: &str) -> Option<usize> {
    let mut quote = None;
    let mut previous = b' ';
    for (index, byte) in attributes.bytes().enumerate() {
        match (quote, byte) {
            (Some(_), b'\n') | (None, b'<') => return None,
            (Some(open), _) if open == byte => quote = None,
            (None, b'"' | b'\'') if matches!(previous, b'=' | b' ') => quote = Some(byte),
            (None, b'>') => return Some(index),
            _ => {}
        }
        previous = byte;
    }
    None
}
