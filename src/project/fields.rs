//! The frontmatter of roles, tickets and state files, read one key at a time because it is often not valid YAML.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::plan::frontmatter;

/// Keeps each entry as written, so that an edit leaves the others alone.
#[derive(Debug, Clone, Default)]
pub(crate) struct Fields {
    /// Each is a `key:` line and the lines that continue it.
    entries: Vec<String>,
}

impl Fields {
    /// The frontmatter and the body of a Markdown file.
    pub(crate) fn split(text: &str) -> (Self, &str) {
        let parts = frontmatter::split(text);
        (Self::parse(parts.yaml.unwrap_or_default()), parts.body)
    }

    fn parse(yaml: &str) -> Self {
        // Text pasted from a web page has no-break spaces, which YAML takes for part of a value.
        let yaml = yaml.replace('\u{a0}', " ");
        let first_key = yaml.lines().find(|line| key_of(line.trim_start()).is_some()).unwrap_or_default();
        let indent = &first_key[..first_key.len() - first_key.trim_start().len()];
        let mut entries: Vec<String> = Vec::new();
        for line in yaml.lines().map(|line| line.strip_prefix(indent).unwrap_or(line)) {
            match entries.last_mut() {
                Some(entry) if key_of(line).is_none() => *entry += &format!("\n{line}"),
                _ => entries.push(line.to_owned()),
            }
        }
        Self { entries }
    }

    /// A value as text; `None` if it is absent, null or empty.
    pub(crate) fn text(&self, key: &str) -> Option<String> {
        let text = self.yaml::<Option<String>>(key).unwrap_or_else(|| self.written(key));
        text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// Like [`Self::text`], except that an unquoted `Fix #12` has no comment in it.
    pub(crate) fn sentence(&self, key: &str) -> Option<String> {
        let written = self.written(key)?;
        if written.contains('#') && !written.starts_with(['"', '\'', '|', '>']) {
            Some(written)
        } else {
            self.text(key)
        }
    }

    pub(crate) fn flag(&self, key: &str) -> Option<bool> {
        match self.text(key)?.to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    /// A list in any YAML form, or items between commas. Globs are taken unquoted, which YAML would refuse.
    pub(crate) fn list(&self, key: &str) -> Vec<String> {
        self.yaml(key).unwrap_or_else(|| {
            let value = self.yaml::<Option<String>>(key).unwrap_or_else(|| self.value(key).map(str::to_owned));
            let value = value.as_deref().unwrap_or_default().trim();
            let value = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(value);
            let mut in_braces = false;
            let items = value.split(|c| {
                in_braces = c == '{' || (in_braces && c != '}');
                c == '\n' || (c == ',' && !in_braces)
            });
            let items = items.map(|item| item.trim().trim_start_matches("- ").trim_matches(['"', '\'', ' ']));
            items.filter(|item| !item.is_empty() && !item.starts_with('#')).map(str::to_owned).collect()
        })
    }

    /// Adds the keys nested under `section`, for files that may be written flat or nested.
    pub(crate) fn including(mut self, section: &str) -> Self {
        let nested = Self::parse(self.value(section).unwrap_or_default());
        self.entries.extend(nested.entries);
        self
    }

    /// Replaces or adds a key; `None` removes it.
    pub(crate) fn set(&mut self, key: &str, value: Option<impl Serialize>) {
        let entry = value.and_then(|value| serde_yaml::to_string(&BTreeMap::from([(key, value)])).ok());
        let place = self.position(key).map_or(self.entries.len()..self.entries.len(), |index| index..index + 1);
        self.entries.splice(place, entry.map(|entry| entry.trim_end().to_owned()));
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    fn position(&self, key: &str) -> Option<usize> {
        let letters = |key: &str| key.replace(['-', '_'], "").to_lowercase();
        let is_key = |found: &str| letters(found) == letters(key);
        self.entries.iter().position(|entry| key_of(entry).is_some_and(is_key))
    }

    /// The value as it is written.
    pub(crate) fn value(&self, key: &str) -> Option<&str> {
        Some(self.entries[self.position(key)?].split_once(':')?.1)
    }

    /// `None` if the key is absent, or its value is not valid YAML of this type.
    pub(crate) fn yaml<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let mut entry: BTreeMap<String, T> = serde_yaml::from_str(&format!("value: {}\n", self.value(key)?)).ok()?;
        entry.remove("value")
    }

    /// The value's words as they stand.
    fn written(&self, key: &str) -> Option<String> {
        let lines = self.value(key)?.lines().filter(|line| !line.trim_start().starts_with('#'));
        Some(lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" "))
    }
}

/// The frontmatter with its two `---` lines.
impl Display for Fields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "---\n{}\n---", self.entries.join("\n"))
    }
}

fn key_of(line: &str) -> Option<&str> {
    let key = line.split_once(':')?.0.trim_end().trim_matches(['"', '\'']);
    let is_word = key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
    (is_word && key.starts_with(char::is_alphabetic)).then_some(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_bad_entry_spoils_no_other() {
        let fields = Fields::parse("name: 007\ndescription: Use it: [always]\n<example>\nModel:opus # best\nx: ~\n");
        assert_eq!(fields.text("name").unwrap(), "007");
        assert_eq!(fields.text("description").unwrap(), "Use it: [always] <example>");
        assert_eq!(fields.text("model").unwrap(), "opus");
        assert_eq!(fields.text("x"), None);
    }

    #[test]
    fn lists_read_alike_in_every_form() {
        let forms = [
            " ['**/*.{ts,js}', docs]",
            " [**/*.{ts,js}, docs]",
            " **/*.{ts,js}, docs",
            "\n\u{a0}\u{a0}-\u{a0}'**/*.{ts,js}'\n\u{a0}\u{a0}-\u{a0}docs",
            "\n- '**/*.{ts,js}'\n- docs",
            "\n  - **/*.{ts,js}\n  - docs",
        ];
        for form in forms {
            assert_eq!(Fields::parse(&format!("write-scope:{form}")).list("write_scope"), ["**/*.{ts,js}", "docs"]);
        }
    }

    #[test]
    fn an_edit_keeps_the_other_entries() {
        let mut fields = Fields::parse("title: Fix #12\nlabels:\n  - a # why\nassignee: kai\n");
        assert_eq!(fields.sentence("title").unwrap(), "Fix #12");
        fields.set("title", Some("a: b"));
        fields.set("assignee", None::<&str>);
        assert_eq!(fields.to_string(), "---\ntitle: 'a: b'\nlabels:\n  - a # why\n---\n");
    }
}
