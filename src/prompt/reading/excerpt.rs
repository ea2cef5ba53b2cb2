//! Cuts a planning document into statements, and picks those that fit a budget.

use super::topic::Topic;
use crate::project::outline::{self, Place, Places};
use crate::text;

const WIDTH: usize = 320;

/// A list item, a table row or a paragraph.
pub(super) struct Statement {
    /// The headings above it, or its key in the frontmatter, in lowercase.
    under: String,
    pub text: String,
    pub in_frontmatter: bool,
    /// It stands behind a `>`.
    pub is_quoted: bool,
}

impl Statement {
    pub(super) fn is_under(&self, titles: &[&str]) -> bool {
        titles.iter().any(|title| self.under.contains(title))
    }
}

pub(super) fn statements(document: &str) -> Vec<Statement> {
    let document = document.replace('\u{a0}', " ");
    let (mut places, mut found) = (Places::default(), Vec::<Statement>::new());
    let (mut headings, mut key, mut is_open) = (Vec::<(usize, String)>::new(), "", false);
    for line in document.lines().map(str::trim_end) {
        let (place, bare) = (places.next(line), line.trim().trim_start_matches(['>', ' ']));
        let item = without_marker(bare);
        let was_open = std::mem::replace(&mut is_open, false);
        if place == Place::Aside || !bare.contains(char::is_alphanumeric) {
            continue;
        }
        if place == Place::Frontmatter {
            let (name, value) = line.split_once(':').filter(|_| line.starts_with(char::is_alphabetic)).unzip();
            key = name.unwrap_or(key);
            let text = value.or(item).unwrap_or_default().trim().trim_matches(['"', '\'', '[', ']']);
            found.extend((!text.is_empty()).then(|| Statement {
                under: key.to_lowercase(),
                text: text.into(),
                in_frontmatter: true,
                is_quoted: false,
            }));
        } else if let Some((level, title)) = outline::heading(line) {
            headings.retain(|(above, _)| *above < level);
            // The document's own title would put all of it under whatever it names.
            headings.extend((level > 1).then(|| (level, title.to_lowercase())));
        } else {
            match found.last_mut().filter(|_| was_open && item.is_none() && !bare.starts_with(['|', '*'])) {
                Some(last) => last.text.extend([" ", bare]),
                None => {
                    let under = headings.iter().flat_map(|(_, title)| [title.as_str(), "/"]).collect();
                    let (text, is_quoted) = (item.unwrap_or(bare).to_owned(), line.starts_with('>'));
                    found.push(Statement { under, text, in_frontmatter: false, is_quoted });
                }
            }
            is_open = true;
        }
    }
    found.retain(|statement| !says_nothing(&statement.text));
    found
}

fn without_marker(line: &str) -> Option<&str> {
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let item = ["- ", "* ", "+ "].iter().find_map(|marker| line.strip_prefix(marker));
    item.or(numbered.strip_prefix(". ").filter(|_| numbered.len() < line.len()))
}

/// An empty list, a label, or a line of GSD's templates.
fn says_nothing(text: &str) -> bool {
    let text = outline::undecorated(text).trim_end_matches('*').to_lowercase();
    let first = text.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    (first == "none" && text.len() < 80) || text.ends_with(':') || text.starts_with("decisions are logged")
}

/// The texts that have most to do with `topic`, in their own order. Each has a score to start from.
pub(super) fn pick(candidates: &[(&str, f64)], topic: &Topic, mut budget: usize) -> Vec<String> {
    let texts: Vec<&str> = candidates.iter().map(|(text, _)| *text).collect();
    let scores = topic.scores(&texts).into_iter().zip(candidates).map(|(shared, (_, start))| shared + start);
    let mut ranked: Vec<(usize, f64)> = scores.enumerate().filter(|(_, score)| *score > 0.0).collect();
    // Among equals the later is the more recent.
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
    let mut picked: Vec<(usize, String)> = Vec::new();
    for (index, _) in ranked {
        let line = quotable(texts[index]);
        if line.len() <= budget && !topic.is_told(&line) && picked.iter().all(|(_, other)| *other != line) {
            budget -= line.len();
            picked.push((index, line));
        }
    }
    picked.sort_unstable();
    picked.into_iter().map(|(_, line)| line).collect()
}

/// One line that cannot close a section of the prompt.
pub(super) fn quotable(text: &str) -> String {
    text::one_line(text, WIDTH).replace("</", "<\\/")
}

/// The sections that have most to do with `topic`, each with its line, so that an agent can open just those.
pub(super) fn sections_on(document: &str, topic: &Topic, most: usize) -> Vec<String> {
    let (mut places, mut starts, mut offset) = (Places::default(), Vec::new(), 0);
    for (line, number) in document.split_inclusive('\n').zip(1..) {
        let is_body = places.next(line.trim_end()) == Place::Body;
        let heading = outline::heading(line).filter(|(level, _)| is_body && *level > 1);
        starts.extend(heading.map(|(_, title)| (offset, number, title)));
        offset += line.len();
    }
    let ends = starts.iter().skip(1).map(|(start, ..)| *start).chain([document.len()]);
    let bodies: Vec<&str> = starts.iter().zip(ends).map(|((start, ..), end)| &document[*start..end]).collect();
    let titles: Vec<&str> = starts.iter().map(|(.., title)| *title).collect();
    let scores = topic.scores(&bodies).into_iter().zip(topic.scores(&titles)).map(|(body, title)| body + 3.0 * title);
    // A plan cannot share words with a trap that its author did not know of.
    let is_warning = |title: &str| title.to_lowercase().ends_with("pitfalls");
    let scores = scores.zip(&titles).map(|(score, title)| if is_warning(title) { f64::MAX } else { score });
    let mut ranked: Vec<_> = scores.zip(starts).filter(|(score, _)| *score >= 1.0).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let name = |(_, (_, line, title)): (f64, (usize, u32, &str))| {
        format!("{} (line {line})", quotable(&text::one_line(title, 50)))
    };
    ranked.into_iter().take(most).map(name).collect()
}
