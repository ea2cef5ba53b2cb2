//! The frontmatter keys that planwave uses.

use std::collections::HashMap;
use std::ops::Range;

use serde::de::IgnoredAny;

use super::Node;
use super::entries::{Entry, SCHEDULING_KEYS, entries};
use super::locate::locate;
use crate::diagnostic::{Diagnostic, Located, Location, Source, suggest};
use crate::plan::limits::{self, Limit};
use crate::plan::{FilePattern, file_list};
use crate::text;

/// The keys for which a misspelling matters. Plans have dozens of others, which are left alone.
const CHECKED_KEYS: &[&str] =
    &["wave", "depends_on", "files_modified", "autonomous", "gap_closure", "must_haves", "write_scope"];
const OTHER_KEYS: &[&str] = &[
    "title",
    "type",
    "status",
    "superseded_by",
    "requirements",
    "requirement",
    "tasks",
    "files_deleted",
    "agent_hint",
    "user_setup",
    "gap_ids",
];

#[derive(Default)]
pub(in crate::plan) struct Fields {
    pub body_start: usize,
    pub title: Option<String>,
    pub tdd: bool,
    pub wave: Option<Located<u32>>,
    pub depends_on: Vec<Located<String>>,
    pub files_modified: Vec<FilePattern>,
    pub files_deleted: Vec<FilePattern>,
    pub agent_hint: Option<Located<String>>,
    pub user_setup: Option<Node>,
    pub autonomous: Option<bool>,
    pub gap_closure: bool,
    pub gap_ids: Option<Vec<String>>,
    pub superseded: bool,
    pub requirements: Vec<String>,
    pub write_scope: Vec<FilePattern>,
    pub must_haves: Option<Node>,
    pub listed_tasks: Vec<ListedTask>,
}

/// An item of `tasks:`, which assigns a specialist.
pub(in crate::plan) struct ListedTask {
    pub name: Option<String>,
    pub specialist: Option<Located<String>>,
}

impl Fields {
    pub(in crate::plan) fn read(source: &Source, diagnostics: &mut Vec<Diagnostic>) -> Result<Self, Limit> {
        let place = locate(source, diagnostics);
        let yaml = &source.text[place.yaml.clone()];
        limits::FRONTMATTER_BYTES.admit(yaml.len())?;
        limits::FRONTMATTER_BRACKETS.admit(yaml.matches(['[', '{']).count())?;

        let mut reader = Reader { source, diagnostics, entries: HashMap::new(), anchors: HashMap::new() };
        entries(source.text, place.yaml.clone()).into_iter().for_each(|entry| reader.admit(entry));
        let fields = Self {
            body_start: place.body_start,
            title: reader.text("title"),
            tdd: reader.text("type").is_some_and(|kind| kind == "tdd"),
            wave: reader.wave(),
            depends_on: reader.depends_on(),
            files_modified: reader.files("files_modified"),
            files_deleted: reader.files("files_deleted"),
            agent_hint: reader.agent_hint(),
            user_setup: reader.node("user_setup"),
            autonomous: reader.flag("autonomous"),
            gap_closure: reader.flag("gap_closure").unwrap_or(false),
            gap_ids: reader.entries.contains_key("gap_ids").then(|| reader.words("gap_ids")),
            superseded: reader.text("status").is_some_and(|status| status.eq_ignore_ascii_case("superseded"))
                || reader.text("superseded_by").is_some(),
            requirements: ["requirements", "requirement"].into_iter().flat_map(|key| reader.words(key)).collect(),
            write_scope: reader.files("write_scope"),
            must_haves: reader.node("must_haves"),
            listed_tasks: reader.listed_tasks(),
        };
        reader.report_invalid_yaml(place.yaml);
        Ok(fields)
    }
}

struct Reader<'a> {
    source: &'a Source<'a>,
    diagnostics: &'a mut Vec<Diagnostic>,
    entries: HashMap<&'static str, Entry<'a>>,
    /// The values of top-level keys, by their anchors.
    anchors: HashMap<&'a str, Range<usize>>,
}

impl<'a> Reader<'a> {
    /// Files an entry under the key that it means.
    fn admit(&mut self, mut entry: Entry<'a>) {
        let first_word = self.source.text[entry.value.clone()].split_whitespace().next().unwrap_or_default();
        if let Some(anchor) = first_word.strip_prefix('&') {
            self.anchors.insert(anchor, entry.value.clone());
        } else if let Some(value) = first_word.strip_prefix('*').and_then(|alias| self.anchors.get(alias)) {
            entry.value = value.clone();
        }
        let known = CHECKED_KEYS.iter().chain(OTHER_KEYS).copied().find(|&key| key == entry.key);
        let Some(key) = known.or_else(|| self.misspelt(&entry)) else { return };
        let location = self.source.locate(entry.key_span.clone());
        if let Some(earlier) = self.entries.insert(key, entry) {
            let line = self.source.line_of(earlier.key_span.start);
            let message = format!("`{key}` is given twice; this value replaces the one on line {line}");
            self.diagnostics.push(Diagnostic::warning("duplicate-key", &location, message).with_help("keep only one"));
        }
    }

    /// Reports a near miss. Gives the key if only case and separators differ, which leaves no doubt.
    fn misspelt(&mut self, entry: &Entry) -> Option<&'static str> {
        let written = entry.key;
        let synonym = matches!(written, "depends" | "dependencies").then_some("depends_on");
        let key = synonym.or_else(|| suggest(written, CHECKED_KEYS.iter().copied()))?;
        let letters = |key: &str| key.replace(['_', '-'], "").to_lowercase();
        let certain = letters(written) == letters(key) && !self.entries.contains_key(key);
        let effect = if certain { format!("is read as `{key}`") } else { "is ignored".to_owned() };
        let location = self.source.locate(entry.key_span.clone());
        let warning = Diagnostic::warning("unknown-key", &location, format!("the key `{written}` {effect}"));
        self.diagnostics.push(warning.with_help(format!("did you mean `{key}`?")));
        certain.then_some(key)
    }

    fn node(&mut self, key: &str) -> Option<Node> {
        let value = &self.source.text[self.entries.get(key)?.value.clone()];
        match Node::parse(value, matches!(key, "must_haves" | "title" | "user_setup")) {
            Ok(node) => Some(node).filter(|node| *node != Node::Null),
            Err(why) => self.refuse(key, why),
        }
    }

    /// Reports a value that cannot be used: an error where a guess could run the plan too early or too freely.
    fn refuse<T>(&mut self, key: &str, why: &str) -> Option<T> {
        let location = self.source.locate(self.entries[key].key_span.start..self.entries[key].value.end);
        let diagnostic = if SCHEDULING_KEYS.contains(&key) || key == "write_scope" {
            let example = match key {
                "wave" => "2",
                "depends_on" => "[\"07-01\"]",
                _ => "[\"src/main.rs\"]",
            };
            Diagnostic::error("unreadable-field", &location, format!("`{key}` cannot be read: {why}"))
                .with_help(format!("write it like `{key}: {example}`"))
        } else {
            Diagnostic::warning("ignored-field", &location, format!("`{key}` is ignored: {why}"))
        };
        self.diagnostics.push(diagnostic);
        None
    }

    fn text(&mut self, key: &str) -> Option<String> {
        Some(self.node(key)?.to_text()).filter(|text| !text.is_empty())
    }

    /// The items of a list, which may also be one text with commas.
    fn words(&mut self, key: &str) -> Vec<String> {
        let items = self.node(key).map(|node| node.to_texts()).unwrap_or_default();
        items.iter().flat_map(|item| file_list::split_at_commas(item)).map(str::to_owned).collect()
    }

    fn flag(&mut self, key: &str) -> Option<bool> {
        let written = self.text(key)?;
        match written.to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => self.refuse(key, &format!("`{}` is neither `true` nor `false`", text::one_line(&written, 40))),
        }
    }

    fn wave(&mut self) -> Option<Located<u32>> {
        let written = self.text("wave")?;
        match written.trim_end_matches(".0").parse::<u16>() {
            Ok(wave) => Some(Located { value: wave.into(), location: self.finder("wave")(&written) }),
            Err(_) => self.refuse("wave", &format!("`{}` is not a wave's number", text::one_line(&written, 40))),
        }
    }

    fn depends_on(&mut self) -> Vec<Located<String>> {
        let Some(node) = self.node("depends_on") else { return Vec::new() };
        let named = |item: &Node| match item {
            Node::Text(text) => Some(text.clone()),
            _ => item.text_of("plan").or_else(|| item.text_of("id")),
        };
        let Some(items) = node.items().map(named).collect::<Option<Vec<_>>>() else {
            return self.refuse("depends_on", "it is not a list of plan ids").unwrap_or_default();
        };
        let mut find = self.finder("depends_on");
        let ids = items.iter().flat_map(|item| file_list::split_at_commas(item));
        ids.filter(|id| !file_list::means_none(id))
            .map(|id| Located { value: id.to_owned(), location: find(id) })
            .collect()
    }

    fn files(&mut self, key: &str) -> Vec<FilePattern> {
        let Some(node) = self.node(key) else { return Vec::new() };
        // Some plans group their files, as in `created: [a, b]`, or give each a map with a `path`.
        let texts = |item: &Node| match (item, item.text_of("path")) {
            (_, Some(path)) => vec![path],
            (Node::Map(pairs), _) if matches!(node, Node::Map(_)) => {
                pairs.iter().flat_map(|(_, group)| group.to_texts()).collect()
            }
            _ => vec![item.to_text()],
        };
        node.items().flat_map(texts).flat_map(|item| file_list::item_paths(&item)).map(FilePattern::new).collect()
    }

    fn agent_hint(&mut self) -> Option<Located<String>> {
        let value = self.text("agent_hint").filter(|name| !file_list::means_none(name))?;
        Some(Located { location: self.finder("agent_hint")(&value), value })
    }

    fn listed_tasks(&mut self) -> Vec<ListedTask> {
        let Some(node) = self.node("tasks") else { return Vec::new() };
        let mut find = self.finder("tasks");
        let listed = |item: &Node| ListedTask {
            name: item.text_of("name"),
            specialist: item.text_of("specialist").map(|value| Located { location: find(&value), value }),
        };
        node.items().map(listed).collect()
    }

    /// Locates the texts of a key's value, which must be asked for in order.
    fn finder(&self, key: &str) -> impl FnMut(&str) -> Location + use<'a> {
        let (source, Entry { key_span, value: mut rest, .. }) = (self.source, self.entries[key].clone());
        move |wanted| {
            let mut spans = source.text[rest.clone()]
                .match_indices(wanted)
                .map(|(index, _)| rest.start + index..rest.start + index + wanted.len());
            let in_word = |c: char| c.is_alphanumeric() || c == '-';
            let found = spans.find(|span| {
                !source.text[..span.start].ends_with(in_word) && !source.text[span.end..].starts_with(in_word)
            });
            rest.start = found.as_ref().map_or(rest.end, |span| span.end);
            source.locate(found.unwrap_or_else(|| key_span.clone()))
        }
    }

    /// Other tools refuse what is not YAML, so say so even though it could be read.
    fn report_invalid_yaml(&mut self, yaml: Range<usize>) {
        let Err(error) = serde_yaml::from_str::<IgnoredAny>(&self.source.text[yaml.clone()]) else { return };
        if self.diagnostics.iter().any(Diagnostic::is_error) {
            return;
        }
        let at = (yaml.start + error.location().map_or(0, |location| location.index())).min(yaml.end - 1);
        let error = error.to_string();
        let cause = error.split(" at line ").next().unwrap_or_default();
        let message = format!("the frontmatter is not valid YAML ({cause}); each key was read on its own");
        let help = "put text that holds a backslash, a colon, brackets or quotes in single quotes";
        self.diagnostics
            .push(Diagnostic::warning("invalid-yaml", &self.source.locate(at..at + 1), message).with_help(help));
    }
}
