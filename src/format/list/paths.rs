//! The files that a task names.

use std::collections::HashSet;
use std::ops::Range;

use super::bullet::after_bullet;
use super::document::{Document, Kind};
use super::wording::Words;
use crate::plan::FilePattern;

/// Tasks cite these; they are not what the work is on.
const CITED: &[&str] = &[
    "spec.md",
    "plan.md",
    "tasks.md",
    "design.md",
    "requirements.md",
    "proposal.md",
    "research.md",
    "data-model.md",
    "quickstart.md",
];

/// Every path in the words of `lines`.
pub(super) fn mentioned(document: &Document, lines: Range<usize>) -> Vec<FilePattern> {
    unique(document.words(lines).flat_map(paths_in).filter(|path| !CITED.contains(path)))
}

/// The paths on a `Files:` line and in the list under it.
pub(super) fn declared(document: &Document, lines: Range<usize>) -> Vec<FilePattern> {
    let lines = &document.lines[lines];
    let is_label = |text: &str| text.split_once(':').is_some_and(|(label, _)| Words::of(label).is(&["files", "file"]));
    let Some(start) = lines.iter().position(|line| line.kind == Kind::Prose && is_label(line.text)) else {
        return Vec::new();
    };
    let under = lines[start + 1..].iter().skip_while(|line| line.kind == Kind::Blank);
    let listed = under.take_while(|line| line.kind == Kind::Prose && after_bullet(line.text).is_some());
    let written = listed.filter(|line| !Words::of(line.text).starts(&["read", "reference", "verify", "inspect", "no"]));
    // What follows a bracket or a dash is a note.
    let texts = std::iter::once(&lines[start]).chain(written).map(|line| line.text);
    unique(texts.filter_map(|text| text.split(" (").next()?.split(" — ").next()).flat_map(paths_in))
}

fn unique<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<FilePattern> {
    let mut seen = HashSet::new();
    paths.map(FilePattern::new).filter(|path| seen.insert(path.as_str().to_owned())).collect()
}

pub(super) fn paths_in(line: &str) -> impl Iterator<Item = &str> {
    let is_separator = |c: char| c.is_whitespace() || "`\"'(),;|<>、。（）".contains(c);
    line.split(is_separator).filter(|word| !word.contains("://")).filter_map(|word| {
        let word = word.strip_prefix("**").filter(|rest| !rest.starts_with('/')).unwrap_or(word);
        // `src/a.rs:12-40` and `notes.md#usage` name whole files.
        let path = word.split([':', '#']).next()?.trim_end_matches(['.', '*', ']']).trim_start_matches('[');
        is_path(path).then_some(path)
    })
}

fn is_path(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    let has_extension = name.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.len() <= 6
            && extension.starts_with(|c: char| c.is_ascii_lowercase())
            && extension.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    });
    // `Node.js` is a product.
    let is_prose = matches!(word, "e.g" | "i.e")
        || (word == name && word.ends_with(".js") && word.starts_with(char::is_uppercase));
    let is_inside = !word.starts_with(['/', '~', '$', '@', '-']) && !word.contains("..");
    let is_folder = word.len() > 2 && word.ends_with('/');
    is_inside && !is_prose && (has_extension || is_folder || matches!(name, "Makefile" | "Dockerfile"))
}
