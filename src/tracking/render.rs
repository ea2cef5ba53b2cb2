//! Fills the summary and verification templates. Its filters keep agents' text from posing as structure.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use crate::plan::frontmatter;
use crate::project::outline;
use crate::text;

/// What GSD searches whole files for, and a spelling that it does not find.
const MARKERS: [(&str, &str); 7] = [
    ("##", "# #"),
    ("Self-Check:", "Self-Check,"),
    ("status: passed", "status passed"),
    ("status: gaps_found", "status gaps_found"),
    ("status: human_needed", "status human_needed"),
    ("status: halted", "status halted"),
    ("<!--", "<! --"),
];

const WIDTH: usize = 2000;

pub(super) fn render(template: &'static str, values: &impl Serialize) -> String {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build();
    environment.set_syntax(syntax.expect("the syntax is the default one"));
    environment.add_filter("line", line);
    environment.add_filter("cell", |text: &str| line(text).replace('|', "\\|"));
    environment.add_filter("yaml", yaml);
    environment.add_filter("quoted", quoted);
    environment.add_filter("indented", |text: &str| prefixed("    ", &defused(text)));
    environment.render_str(template, Serde(values)).expect("tests render every part of the built-in templates")
}

fn defused(untrusted: &str) -> String {
    // YAML refuses the last two, and takes the others for line ends.
    let mut text = text::printable(untrusted).replace(['\u{2028}', '\u{2029}', '\u{fffe}', '\u{ffff}'], " ");
    while let Some((marker, harmless)) = MARKERS.iter().find(|(marker, _)| text.contains(marker)) {
        text = text.replace(marker, harmless);
    }
    text
}

pub(super) fn line(text: &str) -> String {
    defused(&text::one_line(text, WIDTH))
}

/// A scalar, in quotes unless it plainly is a string without them.
pub(super) fn yaml(text: &str) -> String {
    let text = line(text);
    let is_word =
        text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c)) && text.contains(['-', '.', '/']);
    let is_plain =
        is_word && serde_yaml::from_str(&text).is_ok_and(|value: serde_yaml::Value| value.as_str() == Some(&text));
    if is_plain { text } else { serde_json::Value::from(text).to_string() }
}

/// An agent's Markdown as a quotation, without its frontmatter, its headings or its own self-check.
pub(super) fn quoted(markdown: &str) -> String {
    let mut in_self_check = false;
    let lines = frontmatter::split(markdown).body.lines();
    let kept = lines.filter_map(|line| {
        let title = outline::heading(line.trim_start()).map(|(_, title)| title);
        in_self_check = title.map_or(in_self_check, |title| title.to_lowercase().starts_with("self-check"));
        (!in_self_check).then(|| title.map_or(line.to_owned(), |title| format!("**{title}**")))
    });
    prefixed("> ", defused(&kept.collect::<Vec<_>>().join("\n")).trim())
}

fn prefixed(prefix: &str, text: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}").trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}
