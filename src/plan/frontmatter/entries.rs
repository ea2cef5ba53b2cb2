//! Cuts frontmatter into its top-level keys, so that a fault under one costs only that one.

use std::ops::Range;

/// The keys that decide when a plan runs.
pub(super) const SCHEDULING_KEYS: &[&str] = &["wave", "depends_on", "files_modified"];

#[derive(Debug, Clone)]
pub(super) struct Entry<'a> {
    pub key: &'a str,
    pub key_span: Range<usize>,
    /// From after the colon to the next key.
    pub value: Range<usize>,
}

/// The key that starts `line`, and what follows its colon.
pub(super) fn key_of(line: &str) -> Option<(&str, &str)> {
    let name = line.strip_prefix(['"', '\'']).unwrap_or(line);
    let rest = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    let value = rest.strip_prefix(['"', '\'']).unwrap_or(rest).trim_start_matches(' ').strip_prefix(':')?;
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_').then(|| (&name[..name.len() - rest.len()], value))
}

pub(super) fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

pub(super) fn is_blank_or_comment(line: &str) -> bool {
    matches!(line.trim_start().chars().next(), None | Some('#'))
}

pub(super) fn entries(text: &str, yaml: Range<usize>) -> Vec<Entry<'_>> {
    let margin = text[yaml.clone()].lines().find(|line| !is_blank_or_comment(line)).map_or(0, indent_of);
    let mut entries: Vec<Entry> = Vec::new();
    let (mut offset, mut may_nest, mut continued) = (yaml.start, false, false);
    for line in text[yaml].split_inclusive('\n') {
        let (indent, end) = (indent_of(line), offset + line.len());
        let content = &line[indent..];
        // A scheduling key that is indented by mistake or lacks its colon must not vanish into its neighbour.
        let colonless = || SCHEDULING_KEYS.iter().find_map(|&key| Some((key, content.strip_prefix(key)?)));
        let found = match key_of(content) {
            Some((key, _)) if indent > margin && (may_nest || !SCHEDULING_KEYS.contains(&key)) => None,
            None if indent <= margin => colonless(),
            found => found,
        };
        if let Some((key, value)) = found {
            let key_span = offset + indent..offset + indent + key.len();
            entries.push(Entry { key, key_span, value: end - value.len()..end });
            may_nest = is_blank_or_comment(value) || value.trim_start().starts_with(['|', '>', '&']);
            continued = true;
        } else {
            // Prose at the margin belongs to no key; lists and brackets may continue there.
            continued &= indent > margin || !content.starts_with(char::is_alphabetic);
            entries.last_mut().filter(|_| continued).into_iter().for_each(|entry| entry.value.end = end);
        }
        offset = end;
    }
    entries
}
