//! What a plan's Markdown says outside its tasks: its title, its sections and the files that it refers to.

use std::collections::HashSet;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::file_list;
use crate::text;

const TITLE_WIDTH: usize = 60;

pub(super) struct Heading {
    level: usize,
    pub title: String,
    span: Range<usize>,
}

pub(super) fn headings(markdown: &str) -> Vec<Heading> {
    let heading = |(event, span): (Event, Range<usize>)| match event {
        Event::Start(Tag::Heading { level, .. }) if markdown[span.clone()].starts_with('#') => {
            Some(Heading { level: level as usize, title: first_block(&markdown[span.clone()]), span })
        }
        _ => None,
    };
    Parser::new(opening(markdown, 256 << 10)).into_offset_iter().filter_map(heading).collect()
}

/// The text under the highest heading that has one of `titles`.
pub(super) fn section<'a>(markdown: &'a str, headings: &[Heading], titles: &[&str]) -> Option<&'a str> {
    let is_wanted = |heading: &Heading| titles.iter().any(|title| heading.title.eq_ignore_ascii_case(title));
    let wanted = headings.iter().enumerate().filter(|(_, heading)| is_wanted(heading));
    let (index, heading) = wanted.min_by_key(|(_, heading)| heading.level)?;
    let next = headings[index + 1..].iter().find(|next| next.level <= heading.level);
    Some(markdown[heading.span.end..next.map_or(markdown.len(), |next| next.span.start)].trim())
}

/// The first sentence, short enough for a commit subject.
pub(crate) fn title(markdown: &str) -> String {
    let line = text::one_line(&first_sentence(markdown), TITLE_WIDTH);
    match line.strip_suffix('…').and_then(|cut| cut.rsplit_once(' ')) {
        Some((words, _)) => format!("{}…", words.trim_end_matches([',', ';', ':', ' ', '—', '-'])),
        None => line,
    }
}

/// Without Markdown's marks.
pub(super) fn first_sentence(markdown: &str) -> String {
    let block = text::one_line(&first_block(opening(markdown, 2_000)), 2_000);
    // Go's `./...` ends no sentence.
    let end = block.match_indices(". ").map(|(at, _)| at).find(|&at| !block[..at].ends_with("/.."));
    let sentence = &block[..end.unwrap_or(block.len())];
    if sentence.ends_with("/...") { sentence } else { sentence.trim_end_matches(['.', ':']) }.to_owned()
}

/// The paths written after `@` at the start of a line, each once.
pub(super) fn references(body: &str) -> Vec<String> {
    let written = body.lines().filter_map(|line| line.trim_start_matches([' ', '\t', '-']).strip_prefix('@'));
    // Decorators and scoped packages also start with `@`, but end in no file extension that is this short.
    let is_file = |path: &&str| {
        let short = path.rsplit('.').next().is_some_and(|extension| extension.len() <= 4);
        file_list::has_extension(path) && !path.contains(['"', '\'']) && (path.contains(['/', '\\']) || short)
    };
    let mut seen = HashSet::new();
    let paths = written.filter_map(|line| line.split_whitespace().next()).map(file_list::bare).filter(is_file);
    paths.filter(|path| seen.insert(*path)).map(str::to_owned).collect()
}

/// The Markdown parser's tree is many times the size of its text, so it is given only as much as can matter.
fn opening(markdown: &str, bytes: usize) -> &str {
    &markdown[..markdown.floor_char_boundary(bytes)]
}

/// The words of the first paragraph or heading, without Markdown's marks.
fn first_block(markdown: &str) -> String {
    let mut words = String::new();
    for (event, span) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => words.push_str(&text),
            Event::SoftBreak | Event::HardBreak => words.push(' '),
            // `__init__.py` is not bold.
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if markdown[span.start..].starts_with('_') => {
                words += "__"
            }
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item) => break,
            _ => {}
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_one_short_plain_sentence() {
        assert_eq!(
            title("Add **the** `run`\ncommand to __init__.py. Then more.\n\nPurpose"),
            "Add the run command to __init__.py"
        );
        assert_eq!(title(&"word, ".repeat(30)), format!("{}word…", "word, ".repeat(8)));
    }

    #[test]
    fn a_section_ends_at_a_heading_of_its_level() {
        let markdown = "# T\n## Goal\na\n```sh\n# no heading\n```\n### Sub\nb\n## Next\nc";
        let found = section(markdown, &headings(markdown), &["goal"]);
        assert_eq!(found, Some("a\n```sh\n# no heading\n```\n### Sub\nb"));
    }

    #[test]
    fn decorators_are_not_references() {
        let body =
            "@.planning/STATE.md\n@pytest.fixture\n@mcp.tool(name=\"x\")\n- @src/a.py (why)\n@types/node\n@README.md";
        assert_eq!(references(body), [".planning/STATE.md", "src/a.py", "README.md"]);
    }
}
