//! Which rejected looks a gap plan is for. GSD calls the gap of phase 7's second look `G-07-2`.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum MendedLooks {
    #[default]
    None,
    /// A gap plan that does not say which.
    Any,
    Numbered(Vec<u32>),
}

impl MendedLooks {
    /// `ids` are a gap plan's `gap_ids`, if it has that key.
    pub(super) fn of_gap_plan(ids: Option<&[String]>) -> Self {
        let number = |id: &String| id.strip_prefix(['G', 'g'])?.strip_prefix('-')?.rsplit_once('-')?.1.parse().ok();
        ids.and_then(|ids| ids.iter().map(number).collect()).map_or(Self::Any, Self::Numbered)
    }

    pub(crate) fn includes(&self, look: u32) -> bool {
        match self {
            Self::None => false,
            Self::Any => true,
            Self::Numbered(numbers) => numbers.contains(&look),
        }
    }
}

pub(crate) fn gap_id(phase: impl Display, look: u32) -> String {
    format!("G-{phase}-{look}")
}

#[cfg(test)]
mod tests {
    use super::MendedLooks::{Any, Numbered};
    use super::*;

    #[test]
    fn ids_of_another_scheme_say_nothing_about_looks() {
        for (ids, expected) in [
            (None, Any),
            (Some(""), Numbered(vec![])),
            (Some("G-07-2 g-7.1-10 G-02-03-4"), Numbered(vec![2, 10, 4])),
            (Some("G-07-2 GAP-1"), Any),
            (Some("G-3"), Any),
        ] {
            let ids: Option<Vec<_>> = ids.map(|ids| ids.split_whitespace().map(String::from).collect());
            assert_eq!(MendedLooks::of_gap_plan(ids.as_deref()), expected, "{ids:?}");
        }
    }
}
