//! Parts a Markdown file into its frontmatter and its body.

use gray_matter::engine::Engine;
use gray_matter::{Matter, Pod};

/// Slices of the text that was split.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Split<'a> {
    /// The lines between the two `---`, if there are any.
    pub yaml: Option<&'a str>,
    /// The byte at which `yaml` starts.
    pub yaml_start: usize,
    pub body: &'a str,
}

/// gray_matter only splits: its own YAML engine turns `08` into 8, and expands aliases without limit.
struct Unparsed;

impl Engine for Unparsed {
    fn parse(_: &str) -> gray_matter::Result<Pod> {
        Ok(Pod::Null)
    }
}

/// Splits decoded text. Blank lines may come before the frontmatter.
pub(crate) fn split(text: &str) -> Split<'_> {
    let whole = Split { yaml: None, yaml_start: 0, body: text };
    let document = text.trim_start();
    if !document.starts_with("---") {
        return whole;
    }
    let matter = Matter::<Unparsed>::new().parse::<Pod>(document).map(|parsed| parsed.matter).unwrap_or_default();
    // gray_matter gives a trimmed copy, and locations need the place in the text.
    let after_line = |offset: usize| text[offset..].find('\n').map_or(text.len(), |end| offset + end + 1);
    let yaml_start = after_line(text.len() - document.len());
    match text[yaml_start..].trim_start().strip_prefix(&matter).map(str::trim_start) {
        Some(closer) if closer.starts_with("---") && text[..yaml_start].trim() == "---" => {
            let yaml_end = text.len() - closer.len();
            Split { yaml: Some(&text[yaml_start..yaml_end]), yaml_start, body: &text[after_line(yaml_end)..] }
        }
        _ => whole,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_indentation_and_offsets() {
        let parts = split("\n--- \n  a: 1\n  b: 2\n\n---\n\nbody\n---\nmore");
        assert_eq!(parts, Split { yaml: Some("  a: 1\n  b: 2\n\n"), yaml_start: 6, body: "\nbody\n---\nmore" });
        assert_eq!(split("---\n---\nbody"), Split { yaml: Some(""), yaml_start: 4, body: "body" });
    }

    #[test]
    fn text_without_frontmatter_is_all_body() {
        for text in ["", "---", "# Title\n---\na: 1\n---\n", "---\na: 1\n", "----\n---\n"] {
            assert_eq!(split(text), Split { yaml: None, yaml_start: 0, body: text });
        }
    }
}
