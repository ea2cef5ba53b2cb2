//! Finds a plan's frontmatter, also where it is fenced, below a title or never closed.

use std::ops::Range;

use super::entries::{SCHEDULING_KEYS, key_of};
use super::split;
use crate::diagnostic::{Diagnostic, Source};

pub(super) struct Place {
    pub yaml: Range<usize>,
    pub body_start: usize,
}

pub(super) fn locate(source: &Source, diagnostics: &mut Vec<Diagnostic>) -> Place {
    let text = source.text;
    let parts = split(text);
    // Without its own closer, frontmatter would reach to a rule in the body.
    if let Some(yaml) = parts.yaml.filter(|yaml| !yaml.contains("\n<")) {
        let yaml = parts.yaml_start..parts.yaml_start + yaml.len();
        return Place { yaml, body_start: text.len() - parts.body.len() };
    }
    let mut warn = |code, range, message: &str, help: &str| {
        diagnostics.push(Diagnostic::warning(code, &source.locate(range), message).with_help(help));
    };
    let Some((opener, yaml)) = stray_block(text) else {
        let message = "the plan has no frontmatter, so it has no wave and no dependencies";
        warn(
            "frontmatter-missing",
            0..text.len(),
            message,
            "start the file with `wave` and `depends_on` between two `---` lines",
        );
        return Place { yaml: 0..0, body_start: 0 };
    };
    if text[..opener.end].trim() == "---" {
        warn("frontmatter-unclosed", opener, "the frontmatter is never closed", "end it with a `---` line");
        return Place { body_start: yaml.end, yaml };
    }
    let help = "GSD reads it only at the top of the file, between two `---` lines";
    warn("frontmatter-misplaced", opener, "this block is read as the plan's frontmatter", help);
    Place { yaml, body_start: 0 }
}

/// The first block before the tasks that has a plan's keys: the line that opens it, and its YAML.
fn stray_block(text: &str) -> Option<(Range<usize>, Range<usize>)> {
    let is_plan_key = |key: &str| SCHEDULING_KEYS.contains(&key) || matches!(key, "phase" | "plan");
    // Keys at the very top lack only their `---`.
    let mut block = key_of(text.trim_start()).map(|_| (0..text.find('\n').unwrap_or(0), 0));
    let (mut offset, mut keys) = (0, 0);
    for line in text.split_inclusive('\n').chain(["<"]) {
        let is_rule = matches!(line.trim_end(), "---" | "```yaml" | "```yml" | "```");
        if is_rule || line.starts_with('<') || line.starts_with("## ") || line.starts_with("...") {
            match block.take() {
                Some((opener, start)) if keys >= 2 || (keys == 1 && opener.start == 0) => {
                    return Some((opener, start..offset));
                }
                _ if line.starts_with("<task") => return None,
                _ => block = is_rule.then(|| (offset..offset + line.trim_end().len(), offset + line.len())),
            }
            keys = 0;
        }
        keys += usize::from(key_of(line).is_some_and(|(key, _)| is_plan_key(key)));
        offset += line.len();
    }
    None
}
