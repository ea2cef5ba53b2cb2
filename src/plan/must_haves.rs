//! What a plan promises will be true once it is done.

use serde::{Deserialize, Serialize};

use super::file_list;
use super::frontmatter::Node;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MustHaves {
    pub truths: Vec<String>,
    pub artifacts: Vec<Artifact>,
    pub key_links: Vec<KeyLink>,
    /// What must not be true.
    pub prohibitions: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Artifact {
    /// Without notes. Empty if the entry is only prose, which is then in `provides`.
    pub path: String,
    pub provides: Option<String>,
    /// Each may be meant literally, as a regular expression or as a description.
    pub contains: Vec<String>,
    pub exports: Vec<String>,
    pub min_lines: Option<usize>,
}

/// A connection between two parts. One written as plain text has only `via`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct KeyLink {
    pub from: String,
    pub to: String,
    pub via: String,
    /// A regular expression, which may not compile.
    pub pattern: Option<String>,
}

impl MustHaves {
    pub(super) fn from_yaml(node: &Node) -> Self {
        let items = |key| node.get(key).into_iter().flat_map(Node::items);
        if !matches!(node, Node::Map(_)) {
            return Self { truths: node.items().map(statement).collect(), ..Self::default() };
        }
        Self {
            truths: items("truths").map(statement).collect(),
            artifacts: items("artifacts").map(Artifact::from_yaml).collect(),
            key_links: items("key_links").map(KeyLink::from_yaml).collect(),
            prohibitions: items("prohibitions").map(statement).collect(),
        }
    }
}

fn statement(node: &Node) -> String {
    ["statement", "truth", "text"].into_iter().find_map(|key| node.text_of(key)).unwrap_or_else(|| node.to_text())
}

impl Artifact {
    fn from_yaml(node: &Node) -> Self {
        let Some(path) = node.text_of("path") else {
            let text = node.to_text();
            let path = file_list::leading_path(&text).unwrap_or_default().to_owned();
            return Self { provides: Some(text).filter(|text| *text != path), path, ..Self::default() };
        };
        let texts = |key| node.get(key).map(Node::to_texts).unwrap_or_default();
        Self {
            path: file_list::item_paths(&path).into_iter().next().unwrap_or_default(),
            provides: node.text_of("provides"),
            contains: texts("contains"),
            exports: texts("exports"),
            min_lines: node.text_of("min_lines").and_then(|count| count.parse().ok()),
        }
    }
}

impl KeyLink {
    fn from_yaml(node: &Node) -> Self {
        let [from, to, via] = ["from", "to", "via"].map(|key| node.text_of(key).unwrap_or_default());
        let is_plain = from.is_empty() && to.is_empty() && via.is_empty();
        Self { from, to, via: if is_plain { node.to_text() } else { via }, pattern: node.text_of("pattern") }
    }
}
