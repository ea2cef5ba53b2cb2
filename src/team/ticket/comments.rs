//! A ticket's `comments`. People type them in many shapes, so each is read by itself and none is ever rewritten.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::time::parse_time;
use crate::project::Fields;

const KEY: &str = "comments";
const AUTHOR_KEYS: [&str; 6] = ["author", "by", "from", "user", "name", "who"];
const TIME_KEYS: [&str; 6] = ["created", "created_at", "date", "time", "at", "when"];
const TEXT_KEYS: [&str; 6] = ["text", "body", "comment", "content", "message", "note"];

static KEY_LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(?im)^["']?comments["']? *:"#).expect("it is valid"));
static NEXT_KEY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\n(["']?\w[\w-]*["']? *:|---\n$)"#).expect("it is valid"));

#[derive(Debug, Clone, Default, Serialize, ToSchema)]
pub(crate) struct Comment {
    /// Empty if the file names nobody.
    pub author: String,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub created: Option<Timestamp>,
    pub text: String,
}

impl Comment {
    /// The author, for a sentence.
    pub(crate) fn speaker(&self) -> &str {
        if self.author.is_empty() { "someone" } else { &self.author }
    }

    /// An item of a block list, with its `-`.
    fn from_item(item: &str) -> Self {
        let typed = item.trim().trim_start_matches('-').trim();
        // To YAML, the end of `ann: see #12` is a remark.
        let would_be_cut = typed.contains(" #") && !typed.contains('\n') && !typed.contains(['"', '\'', '{']);
        match (serde_yaml::from_str::<[Value; 1]>(item), typed.split_once(": ")) {
            (Ok([value]), _) if !would_be_cut => Self::from_value(value),
            (_, Some((author, text))) if !author.contains(' ') && !typed.contains('\n') => {
                Self::from_value(Map::from_iter([(author.to_owned(), text.into())]).into())
            }
            _ => Self::from_value(typed.into()),
        }
    }

    fn from_value(value: Value) -> Self {
        let Value::Object(mut fields) = value else { return Self { text: words(&value), ..Self::default() } };
        let mut take = |keys: &[&str], fits: fn(&str) -> bool| {
            let is_wanted = |key: &str, value| keys.contains(&key.to_lowercase().as_str()) && fits(&words(value));
            let key = fields.iter().find(|(key, value)| is_wanted(key, value))?.0.clone();
            fields.shift_remove(&key).as_ref().map(words)
        };
        let created = take(&TIME_KEYS, |time| parse_time(time).is_some()).and_then(|time| parse_time(&time));
        let text = take(&TEXT_KEYS, |_| true);
        let author = take(&AUTHOR_KEYS, |_| true);
        let (author, text) = match (author, text, fields.iter().next()) {
            (author, Some(text), _) => (author, text),
            (None, None, Some((name, said))) if fields.len() == 1 => (Some(name.clone()), words(said)),
            (Some(name), None, None) => (None, name),
            (author, None, _) => (author, words(&fields.into())),
        };
        Self { author: author.unwrap_or_default(), created, text }
    }
}

pub(super) fn read(fields: &Fields) -> Vec<Comment> {
    let frontmatter = fields.to_string();
    let items = Written::find(&frontmatter).map(|written| written.items()).unwrap_or_default();
    if !items.is_empty() {
        return items.iter().map(|item| Comment::from_item(item)).collect();
    }
    match fields.yaml(KEY).or_else(|| fields.text(KEY).map(Value::from)) {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(values)) => values.into_iter().map(Comment::from_value).collect(),
        Some(other) => vec![Comment::from_value(other)],
    }
}

/// `None` if what is there is no list, and would have to be rewritten.
pub(super) fn append(fields: &Fields, comment: &Comment) -> Option<Fields> {
    let before = read(fields).len();
    if before == 0 {
        let mut fields = fields.clone();
        fields.set(KEY, Some([comment]));
        return Some(fields);
    }
    let frontmatter = fields.to_string();
    let written = Written::find(&frontmatter)?;
    let value = match written.indent() {
        Some(indent) => {
            let item = serde_yaml::to_string(&[comment]).ok()?;
            written.value.to_owned() + &item.split_inclusive('\n').flat_map(|line| [indent, line]).collect::<String>()
        }
        None => {
            let (items, rest) = written.value.rsplit_once(']')?;
            format!("{}, {}]{rest}", items.trim_end().trim_end_matches(','), serde_json::to_string(comment).ok()?)
        }
    };
    let (fields, _) = Fields::split(&[written.before, &value, written.after].concat());
    (read(&fields).len() == before + 1).then_some(fields)
}

/// Frontmatter, cut around what follows `comments:`.
struct Written<'a> {
    before: &'a str,
    value: &'a str,
    after: &'a str,
}

impl<'a> Written<'a> {
    fn find(frontmatter: &'a str) -> Option<Self> {
        let (before, rest) = frontmatter.split_at(KEY_LINE.find(frontmatter)?.end());
        let (value, after) = rest.split_at(NEXT_KEY.find(rest)?.start() + 1);
        Some(Self { before, value, after })
    }

    /// What stands before each `-`, if this is a block list.
    fn indent(&self) -> Option<&'a str> {
        let first = self.value.lines().find(|line| !matches!(line.trim_start().chars().next(), None | Some('#')))?;
        first.split_once('-').map(|(indent, _)| indent).filter(|indent| indent.trim().is_empty())
    }

    fn items(&self) -> Vec<String> {
        let Some(marker) = self.indent().map(|indent| format!("{indent}-")) else { return Vec::new() };
        let mut items: Vec<String> = Vec::new();
        for line in self.value.split_inclusive('\n') {
            items.extend(line.starts_with(&marker).then(String::new));
            items.last_mut().into_iter().for_each(|item| item.push_str(line));
        }
        items
    }
}

fn words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => serde_yaml::to_string(other).unwrap_or_default().trim_end().to_owned(),
    }
}
