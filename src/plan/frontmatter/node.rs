//! A YAML value in which every scalar is text, and a key may repeat.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::quote::quote;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::plan) enum Node {
    Null,
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    /// Parses what follows a top-level key's colon. With `prose`, sentences may hold `#` and brackets.
    pub(super) fn parse(value: &str, prose: bool) -> Result<Self, &'static str> {
        match serde_yaml::from_str(&quote(value, prose)?) {
            Ok(Self::Map(mut pairs)) if pairs.len() == 1 => Ok(pairs.remove(0).1),
            _ => Err("its lines do not line up as YAML, or nest too deeply"),
        }
    }

    pub(in crate::plan) fn get(&self, wanted: &str) -> Option<&Self> {
        let Self::Map(pairs) = self else { return None };
        pairs.iter().rfind(|(key, value)| key == wanted && *value != Self::Null).map(|(_, value)| value)
    }

    /// The items of a list. A lone value is a list of one.
    pub(in crate::plan) fn items(&self) -> impl Iterator<Item = &Self> {
        let items = if let Self::List(items) = self { items } else { std::slice::from_ref(self) };
        items.iter().filter(|item| **item != Self::Null)
    }

    /// The value as a sentence, which restores one that a colon turned into a map.
    pub(in crate::plan) fn to_text(&self) -> String {
        match self {
            Self::Null => String::new(),
            Self::Text(text) => text.trim().to_owned(),
            Self::List(items) => format!("[{}]", items.iter().map(Self::to_text).collect::<Vec<_>>().join(", ")),
            Self::Map(pairs) => {
                pairs.iter().map(|(key, value)| format!("{key}: {}", value.to_text())).collect::<Vec<_>>().join("; ")
            }
        }
    }

    pub(in crate::plan) fn to_texts(&self) -> Vec<String> {
        self.items().map(Self::to_text).filter(|text| !text.is_empty()).collect()
    }

    pub(in crate::plan) fn text_of(&self, key: &str) -> Option<String> {
        self.get(key).map(Self::to_text)
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a list or a map")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Node::Map)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_items(value: &str, prose: bool, items: &[&str]) {
        assert_eq!(Node::parse(value, prose).unwrap().to_texts(), items, "{value}");
    }

    #[test]
    fn numbers_stay_text() {
        assert_items(" 2.10", false, &["2.10"]);
        assert_items(" [01, 2.10, '08', \"03-01\", 1e3]", false, &["01", "2.10", "08", "03-01", "1e3"]);
    }

    #[test]
    fn lists_in_every_layout() {
        for value in [
            "\n- a\n- b",
            "\n\t- a # first\n\n  # then\n\t- b",
            " [\n  a, # first\n  \"b\",\n]",
            "\n  [a,\n   b]",
            " &files\n  - a\n  - b",
            " [a, b] # both",
            " # both\n  - a\n  -\n    b",
        ] {
            assert_items(value, false, &["a", "b"]);
        }
        assert_items(" [app/[id]/page.tsx, *.rs, src/{a,b}.rs]", false, &["app/[id]/page.tsx", "*.rs", "src/{a,b}.rs"]);
    }

    #[test]
    fn text_is_never_damaged() {
        for (written, meant) in [
            ("fix #12", "fix #12"),
            ("shows the # of items", "shows the # of items"),
            (r#""\bfoo\.bar\\(\"x\"""#, r#"\bfoo\.bar\("x""#),
            ("`code` first", "`code` first"),
            ("\"Quoted\" then prose: more", "\"Quoted\" then prose: more"),
            ("Note: one: two", "Note: one: two"),
            ("\"Note: one # two\" # three", "Note: one # two"),
            ("'it''s # here'", "it's # here"),
            ("[draft] it's done", "[draft] it's done"),
            ("wraps\n    over lines", "wraps over lines"),
            (">-\n    folded #1\n    text", "folded #1 text"),
        ] {
            assert_items(&format!("\n  - {written}\n  - next"), true, &[meant, "next"]);
        }
    }

    #[test]
    fn doubtful_lists_are_refused() {
        for value in [" [a, b", " [\"a, b]", " [a] b", "\n  - a\n    - b", "\n    - a\n  - b"] {
            assert!(Node::parse(value, false).is_err(), "{value}");
        }
    }
}
