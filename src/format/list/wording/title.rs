//! The first line of a box or a task's heading: its label, its tags and what it depends on.

pub(crate) struct Title<'a> {
    /// `T012` or `2.1`.
    pub label: Option<&'a str>,
    /// What stands in brackets after the label, such as `P` and `US1`.
    pub tags: Vec<&'a str>,
    pub rest: &'a str,
}

impl<'a> Title<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        let trim = |text: &'a str| text.trim_start_matches(|c: char| c.is_whitespace() || "*:：.—–-)]".contains(c));
        let text = trim(text);
        let counted = ["Step", "Task", "Phase", "Iteration", "["].iter().find_map(|word| text.strip_prefix(word));
        let labelled = counted.unwrap_or(text).trim_start();
        let label = leading_label(labelled);
        let mut rest = label.map_or(text, |label| trim(&labelled[label.len()..]));
        let mut tags = Vec::new();
        while let Some((tag, after)) = rest.strip_prefix(['[', '(']).and_then(|inside| inside.split_once([']', ')']))
            && tag.len() <= 24
            && !after.starts_with('(')
        {
            tags.extend(tag.split(',').map(str::trim));
            rest = trim(after);
        }
        if let Some(late) = leading_label(rest).filter(|late| label.is_none() && rest[late.len()..].starts_with(". ")) {
            return Self { label: Some(late), tags, rest: trim(&rest[late.len()..]) };
        }
        Self { label, tags, rest }
    }

    pub(crate) fn is_parallel(&self) -> bool {
        self.tags.contains(&"P") || self.rest.ends_with("(P)")
    }
}

/// `T004a`, `2.1` or `10b` at the start of `text`.
pub(crate) fn leading_label(text: &str) -> Option<&str> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(text.len());
    let label = text[..end].trim_end_matches('.');
    let number = label.strip_prefix('T').unwrap_or(label);
    (number.starts_with(|c: char| c.is_ascii_digit()) && number.matches(char::is_alphabetic).count() <= 1)
        .then_some(label)
}

/// The labels after "depends on" or `_Depends:_`. `None` if the line says neither.
pub(crate) fn dependencies(line: &str) -> Option<impl Iterator<Item = &str>> {
    let (_, rest) = ["epends on", "epends:"].iter().find_map(|phrase| line.split_once(phrase))?;
    let words = rest.split([' ', '\u{a0}', ',', '_', '*', ':', '-', '–', '/', '+', '&']);
    let words = words.filter(|word| !matches!(*word, "" | "and" | "task" | "tasks" | "Task"));
    Some(words.map_while(leading_label))
}
