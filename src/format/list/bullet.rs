//! The start of a list item.

/// What follows a list item's bullet or number.
pub(super) fn after_bullet(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let numbered = after_number.strip_prefix(['.', ')']).filter(|_| after_number.len() < line.len());
    let rest = line.strip_prefix(['-', '*', '+']).or(numbered)?;
    rest.starts_with(|c: char| c.is_whitespace() || c == '[').then_some(rest)
}
