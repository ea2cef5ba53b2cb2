//! Phase numbers: `7` and `07` are one phase, and `2.1` and `05a` were inserted after `2` and `5`.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

/// Shown as written, compared by value. A folder without a number goes by its name, after all numbers.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) struct PhaseNumber {
    written: String,
    value: Value,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Value {
    /// Each part between dots, with its letter.
    Parts(Vec<(u64, Option<char>)>),
    Name(String),
}

impl PhaseNumber {
    /// `None` unless the whole text is a number.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let parts = text.split('.').map(parse_part).collect::<Option<_>>()?;
        Some(Self { written: text.to_owned(), value: Value::Parts(parts) })
    }

    /// Splits `07-desktop` or `Phase 7: Desktop` into the number and the rest.
    pub(crate) fn split(text: &str) -> Option<(Self, &str)> {
        const SEPARATORS: [char; 4] = ['-', '_', ' ', ':'];
        let labelled = text.split_at_checked("phase".len()).filter(|(label, _)| label.eq_ignore_ascii_case("phase"));
        let text = labelled.map_or(text, |(_, rest)| rest.trim_start_matches(SEPARATORS));
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(text.len());
        let number = Self::parse(text[..end].trim_end_matches('.'))?;
        Some((number, text[end..].trim_start_matches(SEPARATORS)))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.written
    }

    pub(super) fn is_numeric(&self) -> bool {
        matches!(self.value, Value::Parts(_))
    }
}

fn parse_part(part: &str) -> Option<(u64, Option<char>)> {
    let digits = part.strip_suffix(|c: char| c.is_ascii_alphabetic()).unwrap_or(part);
    let letter = part[digits.len()..].chars().next().map(|letter| letter.to_ascii_lowercase());
    Some((digits.parse().ok()?, letter))
}

impl From<String> for PhaseNumber {
    fn from(written: String) -> Self {
        Self::parse(&written).unwrap_or_else(|| Self { value: Value::Name(written.clone()), written })
    }
}

impl From<PhaseNumber> for String {
    fn from(number: PhaseNumber) -> Self {
        number.written
    }
}

impl Display for PhaseNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.written)
    }
}

impl PartialEq for PhaseNumber {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Eq for PhaseNumber {}

impl Hash for PhaseNumber {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

impl Ord for PhaseNumber {
    fn cmp(&self, other: &Self) -> Ordering {
        self.value.cmp(&other.value)
    }
}

impl PartialOrd for PhaseNumber {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_compare_by_value() {
        assert_eq!(PhaseNumber::parse("07"), PhaseNumber::parse("7"));
        assert_eq!(PhaseNumber::parse("05A"), PhaseNumber::parse("5a"));
        let ordered = ["2", "02.1", "2.2", "2.10", "02a", "3", "10", "notes"].map(|n| PhaseNumber::from(n.to_owned()));
        assert!(ordered.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn a_name_splits_into_number_and_rest() {
        let split = |text| PhaseNumber::split(text).map(|(number, rest)| format!("{number}|{rest}"));
        assert_eq!(split("05a-two-words").unwrap(), "05a|two-words");
        assert_eq!(split("Phase 2.1: Fix").unwrap(), "2.1|Fix");
        assert_eq!(split("07").unwrap(), "07|");
        assert_eq!(split("Phase Details"), None);
        assert_eq!(split("2fa-login"), None);
    }
}
