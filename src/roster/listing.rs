//! Reads `available_agents.md`.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

pub(crate) const ROSTER_FILE: &str = ".planning/available_agents.md";

/// The name and description in each list item, outside code fences and comments.
pub(super) fn entries(text: &str) -> Vec<(String, String)> {
    // Text pasted from a web page has no-break spaces, after which Markdown sees no list.
    let text = &text.replace('\u{a0}', " ");
    let mut depth = 0;
    let mut entries = Vec::new();
    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(Tag::List(_)) => depth += 1,
            Event::End(TagEnd::List(_)) => depth -= 1,
            // A nested list describes its parent, unless it names agents in bold too.
            Event::Start(Tag::Item) => entries.extend(entry(&text[range], depth > 1)),
            _ => {}
        }
    }
    entries
}

/// Reads ``- **name**: text``, ``- `plugin:name` - text``, `- name: text` or `- name`.
fn entry(item: &str, nested: bool) -> Option<(String, String)> {
    let (_marker, item) = item.trim_start().split_once(char::is_whitespace)?;
    let item = item.trim_start();
    let marked = ["**", "__", "`"].into_iter().find_map(|mark| item.strip_prefix(mark)?.split_once(mark));
    let (name, rest) = match marked {
        Some(parts) => parts,
        None if nested => return None,
        None => {
            let (word, rest) = item.split_once(char::is_whitespace).unwrap_or((item, ""));
            let is_sentence = !word.ends_with(':') && rest.trim_start().starts_with(char::is_alphanumeric);
            if is_sentence {
                return None;
            }
            (word, rest)
        }
    };
    let name = name.trim_matches(['`', ':', ' ']);
    let description = rest.trim_start_matches(|c: char| c.is_whitespace() || ":-–—".contains(c));
    (!name.is_empty()).then(|| (name.to_owned(), description.trim_end().to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_come_in_several_forms() {
        let text = "# Agents\n\n- **a**: One: two\n* **b:** B\n- `lang:c` - C\n- **`d`** — D\n-\u{a0}e:\u{a0}E\n- lang:f\n\
                    - Use these in plans\n\n```\n- **example**: no\n```\n<!--\n- **off**: no\n-->\n1. **g**: G\n   - fast\n";
        let found: Vec<_> = entries(text).into_iter().map(|(name, about)| format!("{name}={about}")).collect();
        assert_eq!(found, ["a=One: two", "b=B", "lang:c=C", "d=D", "e=E", "lang:f=", "g=G\n   - fast"]);
    }
}
