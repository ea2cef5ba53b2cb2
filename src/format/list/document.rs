//! A Markdown file as lines, each known to be a heading, a box, code or prose.
//!
//! Lines, and not a CommonMark tree, because the tools that write these files also read them line by line.

use std::collections::HashMap;
use std::ops::Range;

use sha2::{Digest, Sha256};

use super::bullet::after_bullet;
use super::fences::Fence;

pub(crate) struct Document<'a> {
    pub(super) lines: Vec<Line<'a>>,
    /// The line of a code block or a comment that hides the rest of the file.
    pub(super) unclosed: Option<usize>,
}

pub(super) struct Line<'a> {
    pub text: &'a str,
    /// Its first byte in the file's text.
    pub offset: usize,
    pub kind: Kind<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind<'a> {
    Blank,
    Prose,
    Rule,
    Heading(Heading<'a>),
    Box(BoxLine<'a>),
    /// It opens a block in this language.
    Fence(&'a str),
    Code,
    FenceEnd,
    /// Frontmatter, a comment or a heading's underline.
    Hidden,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Heading<'a> {
    pub level: usize,
    pub title: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct BoxLine<'a> {
    /// What stands between the brackets.
    pub mark: &'a str,
    /// `- [ ]*`, which is how Kiro says optional.
    pub starred: bool,
    pub text: &'a str,
}

impl<'a> BoxLine<'a> {
    pub(super) fn of(line: &'a str) -> Option<Self> {
        let item = std::iter::successors(after_bullet(line), |rest| after_bullet(rest)).last()?.trim_start();
        // Rich-text editors escape the brackets.
        let (mark, rest) = item.trim_start_matches('\\').strip_prefix('[')?.split_once(']')?;
        let mark = mark.trim_end_matches('\\');
        let unstarred = rest.strip_prefix('*').or(rest.strip_prefix("\\*"));
        let unstarred = unstarred.filter(|rest| rest.starts_with(char::is_whitespace));
        let found = Self { mark, starred: unstarred.is_some(), text: unstarred.unwrap_or(rest).trim() };
        // Under way, queued or stuck is still open.
        let mut signs = mark.trim().trim_end_matches('\u{fe0f}').chars();
        let is_open = signs.next().is_none_or(|sign| !sign.is_alphanumeric()) && signs.next().is_none();
        let is_link = rest.starts_with(['(', ':']) && !mark.trim().is_empty();
        ((is_open || found.is_ticked()) && !is_link && !found.text.is_empty()).then_some(found)
    }

    pub(super) fn is_ticked(self) -> bool {
        matches!(self.mark.trim().trim_end_matches('\u{fe0f}'), "x" | "X" | "х" | "Х" | "✓" | "✔" | "☑" | "√" | "✅")
    }
}

impl Line<'_> {
    pub(super) fn indent(&self) -> usize {
        self.text.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum()
    }

    /// Whether it is the plan's own words, and no code.
    pub(super) fn is_words(&self) -> bool {
        matches!(self.kind, Kind::Prose | Kind::Box(_) | Kind::Heading(_))
    }
}

impl<'a> Document<'a> {
    pub(crate) fn scan(text: &'a str) -> Self {
        let texts: Vec<&str> = text.split('\n').collect();
        let fences: Vec<_> = texts.iter().map(|line| Fence::of(line)).collect();
        let mut kinds = vec![Kind::Hidden; frontmatter_length(&texts)];
        let (mut unclosed, mut may_nest) = (None, true);
        while let Some(line) = texts.get(kinds.len()) {
            let at = kinds.len();
            if let Some(fence) = fences[at] {
                let end = fence.end(&fences[at + 1..], &mut may_nest);
                kinds.push(Kind::Fence(fence.language));
                kinds.resize(end.map_or(texts.len(), |end| at + 1 + end), Kind::Code);
                kinds.extend(end.map(|_| Kind::FenceEnd));
                unclosed = end.is_none().then_some(at);
            } else if line.trim_start().starts_with("<!--") {
                let end = texts[at..].iter().position(|line| line.contains("-->"));
                kinds.resize(end.map_or(texts.len(), |end| at + end + 1), Kind::Hidden);
                unclosed = end.is_none().then_some(at);
            } else if let Some(heading) = underlined(&texts, &kinds) {
                kinds.extend([Kind::Heading(heading), Kind::Hidden]);
            } else {
                kinds.push(kind_of(line));
            }
        }
        let mut next = 0;
        let lines = texts.into_iter().zip(kinds).map(|(text, kind)| {
            let offset = next;
            next += text.len() + 1;
            Line { text, offset, kind }
        });
        Self { lines: lines.collect(), unclosed }
    }

    pub(super) fn all(&self) -> Range<usize> {
        0..self.lines.len()
    }

    pub(super) fn boxes(&self) -> impl Iterator<Item = (usize, BoxLine<'a>)> {
        self.all().filter_map(|line| Some((line, self.box_at(line)?)))
    }

    pub(super) fn headings(&self) -> impl Iterator<Item = (usize, Heading<'a>)> {
        self.all().filter_map(|line| Some((line, self.heading_at(line)?)))
    }

    pub(super) fn box_at(&self, line: usize) -> Option<BoxLine<'a>> {
        if let Kind::Box(found) = self.lines[line].kind { Some(found) } else { None }
    }

    pub(super) fn heading_at(&self, line: usize) -> Option<Heading<'a>> {
        if let Kind::Heading(found) = self.lines[line].kind { Some(found) } else { None }
    }

    /// The lines of `range` that are not code.
    pub(super) fn words(&self, range: Range<usize>) -> impl Iterator<Item = &'a str> {
        self.lines[range].iter().filter(|line| line.is_words()).map(|line| line.text)
    }

    /// The code of the block that opens at `fence`.
    pub(super) fn code(&self, fence: usize) -> String {
        let lines = self.lines[fence + 1..].iter().take_while(|line| line.kind == Kind::Code);
        let margin = " ".repeat(self.lines[fence].indent());
        lines.map(|line| line.text.strip_prefix(&margin).unwrap_or(line.text)).collect::<Vec<_>>().join("\n")
    }

    /// `range` without the blank lines and rules at its end.
    pub(super) fn trimmed(&self, range: Range<usize>) -> Range<usize> {
        let last = range.clone().rfind(|&line| !matches!(self.lines[line].kind, Kind::Blank | Kind::Rule));
        range.start..last.map_or(range.start, |last| last + 1)
    }

    /// The text of `range` with every box open, so that it is the same however far the work has come.
    pub(super) fn unticked(&self, range: Range<usize>) -> String {
        let lines = self.lines[range].iter().map(|line| match line.kind {
            Kind::Box(found) => line.text.replacen(&format!("[{}", found.mark), "[ ", 1),
            _ => line.text.to_owned(),
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    /// For each box's line, a name that outlasts ticks, and edits elsewhere in the file.
    pub(super) fn keys(&self) -> HashMap<usize, String> {
        let (mut keys, mut seen, mut under) = (HashMap::new(), HashMap::new(), "");
        for (place, line) in self.lines.iter().enumerate() {
            match line.kind {
                Kind::Heading(heading) => under = heading.title,
                Kind::Box(BoxLine { text, .. }) => {
                    let count = seen.entry((under, text)).and_modify(|count| *count += 1).or_insert(1);
                    keys.insert(place, format!("{:.16x}", Sha256::digest(format!("{under}\n{text}\n{count}"))));
                }
                _ => {}
            }
        }
        keys
    }
}

fn kind_of(line: &str) -> Kind<'_> {
    let content = line.trim();
    let title = content.trim_start_matches('#');
    let level = content.len() - title.len();
    if content.is_empty() {
        Kind::Blank
    } else if (1..=6).contains(&level) && title.starts_with(char::is_whitespace) && !line.starts_with("    ") {
        let closed = title.trim_end_matches('#');
        Kind::Heading(Heading { level, title: if closed.ends_with(' ') { closed } else { title }.trim() })
    } else if ['-', '*', '_'].iter().any(|&sign| is_run_of(content, sign)) {
        Kind::Rule
    } else {
        BoxLine::of(line).map_or(Kind::Prose, Kind::Box)
    }
}

fn is_run_of(line: &str, sign: char) -> bool {
    line.len() >= 3 && line.chars().all(|c| c == sign)
}

/// The heading that follows the lines known `so_far`, if it is written with a line under it.
fn underlined<'a>(texts: &[&'a str], so_far: &[Kind]) -> Option<Heading<'a>> {
    let (title, under) = (texts[so_far.len()], texts.get(so_far.len() + 1)?.trim_end());
    let level = 1 + ['=', '-'].iter().position(|&sign| is_run_of(under, sign))?;
    let stands_alone = so_far.last().is_none_or(|kind| matches!(kind, Kind::Blank | Kind::Hidden));
    (stands_alone && title.starts_with(char::is_alphanumeric) && after_bullet(title).is_none())
        .then(|| Heading { level, title: title.trim() })
}

/// A file that merely starts with a rule has no `key:` after it.
fn frontmatter_length(texts: &[&str]) -> usize {
    let is_mark = |line: &&str| line.trim_end() == "---";
    let is_field = |line: &&str| line.starts_with(char::is_alphabetic) && line.contains(':');
    if !texts.first().is_some_and(is_mark) || !texts.get(1).is_some_and(is_field) {
        return 0;
    }
    texts[1..].iter().position(is_mark).map_or(0, |end| end + 2)
}
