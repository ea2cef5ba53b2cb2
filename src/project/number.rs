//! Phase numbers: `7` and `07` are one phase, and `2.1` and `05a` were inserted after `2` and `5`.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::outline::undecorated;

const SEPARATORS: [char; 4] = ['-', '_', ' ', ':'];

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
    /// A milestone and a phase of it, as in `2-01`.
    InMilestone(u64, Vec<(u64, Option<char>)>),
    Name(String),
}

impl PhaseNumber {
    /// `None` unless the whole text is a number.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let parts = text.split('.').map(parse_part).collect::<Option<_>>()?;
        Some(Self { written: text.to_owned(), value: Value::Parts(parts) })
    }

    /// `None` unless the whole text is like `2-01`.
    pub(super) fn parse_with_milestone(text: &str) -> Option<Self> {
        let (milestone, phase) = text.split_once('-')?;
        let parts = phase.split('.').map(parse_part).collect::<Option<_>>()?;
        Some(Self { written: text.to_owned(), value: Value::InMilestone(milestone.parse().ok()?, parts) })
    }

    /// Splits `07-desktop` or `Phase 7: Desktop` into the number and the rest.
    pub(crate) fn split(text: &str) -> Option<(Self, &str)> {
        let text = after_label(text).unwrap_or(text);
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(text.len());
        let number = Self::parse(text[..end].trim_end_matches('.'))?;
        Some((number, text[end..].trim_start_matches(SEPARATORS)))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.written
    }

    pub(crate) fn is_numeric(&self) -> bool {
        !matches!(self.value, Value::Name(_))
    }

    /// GSD numbers ideas for later from 999.1.
    pub(super) fn is_backlog(&self) -> bool {
        matches!(&self.value, Value::Parts(parts) if parts[0].0 == 999)
    }
}

/// How a project writes its phases' numbers.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Numbering {
    /// GSD's `project_code`, as in `SHOP-01-basket`.
    pub(super) code: Option<String>,
    /// GSD's `milestone-prefixed` convention, as in `02-01-search`.
    pub(super) by_milestone: bool,
}

impl Numbering {
    /// [`PhaseNumber::split`], for a folder's name or what the user typed.
    pub(crate) fn split<'a>(&self, text: &'a str) -> Option<(PhaseNumber, &'a str)> {
        let text = after_label(text).unwrap_or(text);
        // Like GSD, take a few capitals for a code even where the config has none.
        let is_code = |code: &str| {
            self.code.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(code))
                || (1..=6).contains(&code.len()) && code.chars().all(|c| c.is_ascii_uppercase())
        };
        let text = text.split_once('-').filter(|(code, _)| is_code(code)).map_or(text, |(_, rest)| rest);
        let (number, rest) = PhaseNumber::split(text)?;
        let inner = text[number.written.len()..].strip_prefix('-').filter(|_| self.by_milestone);
        let Some((phase, rest)) = inner.and_then(PhaseNumber::split) else { return Some((number, rest)) };
        Some((PhaseNumber::parse_with_milestone(&format!("{number}-{phase}"))?, rest))
    }

    /// The number in `**Phase 7: Name**`, and what follows it.
    pub(crate) fn named_phase<'a>(&self, text: &'a str) -> Option<(PhaseNumber, &'a str)> {
        after_label(undecorated(text)).and_then(|_| self.one_phase(text))
    }

    /// Reads `7. Name` or `Phase 7`, but not the range `7-9`.
    pub(crate) fn one_phase<'a>(&self, text: &'a str) -> Option<(PhaseNumber, &'a str)> {
        let (number, rest) = self.split(undecorated(text))?;
        let after = text.split_once(number.as_str())?.1.strip_prefix(['-', '–']);
        let last = after.and_then(|after| after.split([' ', ':', '*']).next());
        last.and_then(PhaseNumber::parse).is_none().then_some((number, rest))
    }

    /// The name that GSD would give a new phase's folder.
    pub(super) fn folder_name(&self, number: &PhaseNumber, slug: &str) -> String {
        let padded = |part: &str| {
            let digits = part.chars().take_while(char::is_ascii_digit).count();
            format!("{}{part}", if digits == 1 { "0" } else { "" })
        };
        let parts = self.code.iter().cloned().chain(number.written.split('-').map(padded));
        parts.chain([if slug.is_empty() { "phase" } else { slug }.to_owned()]).collect::<Vec<_>>().join("-")
    }
}

fn after_label(text: &str) -> Option<&str> {
    let (label, rest) = text.split_at_checked("phase".len())?;
    label.eq_ignore_ascii_case("phase").then(|| rest.trim_start_matches(SEPARATORS))
}

fn parse_part(part: &str) -> Option<(u64, Option<char>)> {
    let digits = part.strip_suffix(|c: char| c.is_ascii_alphabetic()).unwrap_or(part);
    let letter = part[digits.len()..].chars().next().map(|letter| letter.to_ascii_lowercase());
    Some((digits.parse().ok()?, letter))
}

impl From<String> for PhaseNumber {
    fn from(written: String) -> Self {
        let number = Self::parse(&written).or_else(|| Self::parse_with_milestone(&written));
        number.unwrap_or_else(|| Self { value: Value::Name(written.clone()), written })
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
