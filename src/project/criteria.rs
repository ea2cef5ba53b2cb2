//! Reads a phase's success criteria: a list, perhaps introduced or in groups, a table, or one sentence.

use super::outline::{checkbox, undecorated};

/// How the other parts of a phase's entry begin.
const FIELDS: [&str; 12] = [
    "plan",
    "requirement",
    "depend",
    "goal",
    "status",
    "ui hint",
    "research",
    "note",
    "risk",
    "deliverable",
    "task",
    "wave",
];

/// `title` is the line that says "Success criteria".
pub(super) fn read(title: &str, below: &[&str]) -> Vec<String> {
    let inline = title.split_once(':').map_or("", |(_, text)| text.trim_matches(['*', '_', ' ']));
    let lines: Vec<_> = below.iter().copied().filter(|line| !line.trim().is_empty()).collect();
    let is_lead = |line: &&&str| inline.is_empty() && is_prose(line);
    let (leads, mut rest) = lines.split_at(lines.iter().take_while(is_lead).count());
    if rest.first().is_some_and(|line| is_row(line)) {
        return rows(rest);
    }
    let mut criteria = Vec::new();
    loop {
        rest = take_items(rest, &mut criteria);
        let [label, next, ..] = rest else { break };
        let counts_on = item(next).is_some_and(|(number, _)| number == Some(criteria.len() + 1));
        let is_group = leads.last().is_some_and(|first| decoration(first) == decoration(label)) && item(next).is_some();
        if criteria.is_empty() || !is_prose(label) || !(counts_on || is_group) {
            break;
        }
        rest = &rest[1..];
    }
    let sentence = leads.first().filter(|line| !line.contains(':')).map_or(inline, |line| line.trim());
    if criteria.is_empty() && sentence.contains(' ') {
        criteria.push(sentence.into());
    }
    criteria
}

fn is_prose(line: &str) -> bool {
    let words = undecorated(line).to_lowercase();
    let is_field = line.contains(':') && FIELDS.iter().any(|field| words.starts_with(field));
    item(line).is_none() && !is_row(line) && !is_field && !line.trim_start().starts_with(['#', '-', '<'])
}

fn is_row(line: &str) -> bool {
    line.trim_start().starts_with('|')
}

fn decoration(line: &str) -> &str {
    line.split(char::is_alphanumeric).next().unwrap_or_default()
}

/// The longest cell of each row below the headings.
fn rows(lines: &[&str]) -> Vec<String> {
    let rows = lines.iter().take_while(|line| is_row(line)).skip(2);
    rows.filter_map(|row| row.split('|').map(str::trim).max_by_key(|cell| cell.len())).map(str::to_owned).collect()
}

/// Its number, if it has one, and its text.
fn item(line: &str) -> Option<(Option<usize>, &str)> {
    let (marker, text) = line.trim().split_once(' ')?;
    let number = marker.strip_suffix(['.', ')']).and_then(|number| number.parse().ok());
    let text = checkbox(line).map_or(text, |(_, text)| text).trim();
    (number.is_some() || ["-", "*", "+"].contains(&marker)).then_some((number, text))
}

/// Adds the items that `lines` start with, each joined with what is indented under it, and gives the lines after them.
fn take_items<'l>(lines: &'l [&'l str], criteria: &mut Vec<String>) -> &'l [&'l str] {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let level = lines.first().map_or(0, |line| indent(line));
    for (place, line) in lines.iter().enumerate() {
        match (item(line), criteria.last_mut()) {
            // Ten lines up with nine when numbers are aligned to the right.
            (Some((Some(_), text)), _) if indent(line) <= level + 1 => criteria.push(text.into()),
            (Some((None, text)), _) if indent(line) == level => criteria.push(text.into()),
            (_, Some(last)) if indent(line) > level => *last += &format!(" {}", line.trim()),
            _ => return &lines[place..],
        }
    }
    &[]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn criteria_are_read_in_each_form_and_end_where_the_next_field_begins() {
        for below in [
            "1. Cards work\n2. Refunds work\n**Key risks:**\n- Fraud",
            "When this is done:\n1. Cards work\n2. Refunds work\n\n**Key risks:**\n- Fraud",
            "1. Cards work\n\n*Admin:*\n2. Refunds work\nPlans:\n3. Later",
            "**Shop:**\n- Cards work\n\n**Admin:**\n- [ ] Refunds work\n**Plans:**\n- [ ] 01-01",
            "\n| # | Criterion |\n|---|---|\n| 1 | Cards work |\n| 2 | Refunds work |\n**Plans**: TBD",
        ] {
            let lines: Vec<_> = below.lines().collect();
            assert_eq!(read("**Success Criteria:**", &lines), ["Cards work", "Refunds work"], "{below}");
        }
        assert_eq!(read("**Success Criteria:** Cards work", &["**Scope:**", "- Cards"]), ["Cards work"]);
        assert_eq!(read("**Success Criteria:**", &["Cards work.", "**Plans:**", "- [ ] 01-01"]), ["Cards work."]);
        assert!(read("**Success Criteria:** TBD", &["**Scope:**", "- Cards"]).is_empty());
    }
}
