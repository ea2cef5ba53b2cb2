//! Puts every scalar of a YAML value in quotes, so that the parser keeps the text as its author meant it.
//!
//! Left alone, YAML reads `2.10` as 2.1, cuts `fix #12` short, turns the `\b` of a regular expression into a
//! backspace, and refuses `\.`, `app/[id]/page.tsx` in brackets and prose with a colon. Aliases become text too, so
//! nothing can expand.

use std::fmt::Write;

use super::entries::{indent_of, is_blank_or_comment, key_of};

const DEEPEST_FLOW: usize = 8;

/// A document whose one key, `value`, holds `value`, the text after a top-level key's colon.
pub(super) fn quote(value: &str, prose: bool) -> Result<String, &'static str> {
    let source = format!("value: {}", value.replace('\t', "  "));
    let mut lines = source.lines().peekable();
    let mut quoted = String::new();
    while let Some(line) = lines.next() {
        if is_blank_or_comment(line) {
            continue;
        }
        let (lead, column, value) = parts(line);
        let value = without_anchor(value);
        quoted.push_str(lead);
        // In prose, `contains: #include` is no comment unless a nested value follows.
        let nests =
            || lines.clone().next().is_some_and(|next| indent_of(next) > column || next.trim().starts_with('-'));
        if value.is_empty() || (value.starts_with('#') && (!prose || value.starts_with("# ") || nests())) {
            quoted.push('\n');
            continue;
        }
        let mut text = value.to_owned();
        let opens_flow = value.starts_with(['[', '{']);
        let continues = |next: &&str| {
            let at_margin = opens_flow && key_of(next.trim_start()).is_none() && !next.trim_start().starts_with("- ");
            next.trim().is_empty() || indent_of(next) > column || at_margin
        };
        while let Some(next) = lines.next_if(continues) {
            text.extend(["\n", next]);
        }
        let _ = writeln!(quoted, " {}", quoted_value(&text, prose)?);
    }
    Ok(quoted)
}

/// A line's dashes and key, the column beyond which its value may continue, and the start of that value.
fn parts(line: &str) -> (&str, usize, &str) {
    let mut rest = line.trim_start();
    let mut column = indent_of(line).saturating_sub(1);
    while let Some(item) = rest.strip_prefix('-').filter(|item| item.is_empty() || item.starts_with(' ')) {
        column = line.len() - rest.len();
        rest = item.trim_start();
    }
    // `"Note: x"` is a string that only looks like a key.
    let is_key = |(_, value): &(&str, &str)| {
        let key = &rest[..rest.len() - value.len()];
        (value.is_empty() || value.starts_with(' ')) && key.matches(['"', '\'']).count() != 1
    };
    if let Some((_, value)) = key_of(rest).filter(is_key) {
        column = line.len() - rest.len();
        rest = value;
    }
    (&line[..line.len() - rest.len()], column, rest.trim())
}

fn without_anchor(value: &str) -> &str {
    match value.strip_prefix('&').filter(|name| name.starts_with(char::is_alphanumeric)) {
        Some(anchored) => anchored.split_once(' ').map_or("", |(_, value)| value.trim_start()),
        None => value,
    }
}

fn quoted_value(text: &str, prose: bool) -> Result<String, &'static str> {
    let header = text.lines().next().unwrap_or_default().split(" #").next().unwrap_or_default().trim_end();
    if matches!(header, "|" | "|-" | "|+" | ">" | ">-" | ">+") {
        return Ok(text.to_owned());
    }
    let lines: Vec<&str> = text.lines().map(|line| without_comment(line.trim(), prose)).collect();
    let swallows_item = lines.iter().skip(1).any(|line| line.starts_with("- "));
    let text = lines.join(" ");
    let text = text.trim();
    if !prose && swallows_item {
        return Err("its items are indented unevenly");
    }
    if !prose && text.starts_with(['[', '{']) && items(text).is_none() {
        return Err("a bracket or a quote is not closed");
    }
    Ok(flow(text, 0))
}

/// Cuts a comment. `#` is text in quotes, in `fix #12` and in the middle of a sentence.
fn without_comment(line: &str, prose: bool) -> &str {
    if line.starts_with("# ") {
        return "";
    }
    let first_space = line.find(' ').unwrap_or(line.len());
    let comment = outside_quotes(line).find(|&(index, c)| {
        if c != '#' || !line[..index].ends_with(' ') {
            return false;
        }
        let after = &line[index + 1..];
        let follows_value = line[..index - 1].ends_with([' ', '"', '\'', ']', '}', ',']);
        let in_sentence = first_space + 1 < index && (prose || !after.starts_with(' '));
        follows_value || !(in_sentence || after.starts_with(|c: char| c.is_ascii_digit()))
    });
    comment.map_or(line, |(index, _)| line[..index].trim_end())
}

/// The characters outside quoted strings. A quote opens one only where a value may start.
fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut quote, mut escaped, mut previous) = (None, false, ',');
    text.char_indices().filter(move |&(_, c)| {
        let was_outside = quote.is_none();
        match quote {
            Some('"') if escaped || c == '\\' => escaped = !escaped,
            Some(open) if open == c => quote = None,
            None if matches!(c, '"' | '\'') && (matches!(previous, ',' | '[' | '{' | ':') || previous == c) => {
                quote = Some(c);
            }
            _ => {}
        }
        if c != ' ' {
            previous = c;
        }
        was_outside && quote.is_none()
    })
}

/// The items of `text`, if the whole of it is one pair of brackets.
fn items(text: &str) -> Option<Vec<&str>> {
    let (mut depth, mut start, mut items) = (0_usize, 1, Vec::new());
    for (index, c) in outside_quotes(text) {
        match c {
            '[' | '{' => depth += 1,
            ']' | '}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 || (depth == 1 && c == ',') {
            items.extend(Some(text.get(start..index)?.trim()).filter(|item| !item.is_empty()));
            start = index + 1;
        }
        if depth == 0 {
            return (start == text.len()).then_some(items);
        }
    }
    None
}

fn flow(text: &str, depth: usize) -> String {
    let items = Some(text).filter(|text| depth < DEEPEST_FLOW && text.starts_with(['[', '{'])).and_then(items);
    let pair = |item: &&str| key_of(item).map(|(key, value)| format!("{key}: {}", flow(value.trim(), depth + 1)));
    match items {
        Some(items) if text.starts_with('[') => {
            format!("[{}]", items.iter().map(|item| flow(item, depth + 1)).collect::<Vec<_>>().join(", "))
        }
        Some(items) => match items.iter().map(pair).collect::<Option<Vec<_>>>() {
            Some(pairs) => format!("{{{}}}", pairs.join(", ")),
            None => scalar(text),
        },
        None => scalar(text),
    }
}

fn scalar(text: &str) -> String {
    let between = |open, close| text.strip_prefix(open)?.strip_suffix(close);
    let meant = if let Some(inside) = between('"', '"').or_else(|| between('“', '”')) {
        // Any other backslash belongs to a regular expression or a Windows path.
        inside.split("\\\\").map(|piece| piece.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
    } else if let Some(inside) = between('\'', '\'').or_else(|| between('‘', '’')) {
        inside.replace("''", "'")
    } else if matches!(text, "" | "~" | "null" | "Null" | "NULL") {
        return "null".to_owned();
    } else {
        text.to_owned()
    };
    // A JSON string is a YAML string.
    serde_json::Value::String(meant).to_string()
}
