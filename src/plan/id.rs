//! Which files are plans, and what each is called.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A plan's name as its file spells it, such as `07-02`. It is unique only within a folder.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(transparent)]
pub(crate) struct PlanId(String);

impl PlanId {
    pub(crate) fn new(id: impl Into<String>) -> Self {
        Self(id.into())
    }

    /// The file name without `-PLAN.md`. A bare `PLAN.md` takes its folder's number.
    pub(crate) fn of(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some((phase, plan)) = number_after("PLAN", &name) {
            let folders = path.ancestors().skip(1).filter_map(|folder| folder.file_name()?.to_str());
            let of_folder = folders.take(2).flat_map(|name| name.split('-')).find(|part| starts_with_digit(part));
            let phase = Some(phase).filter(|phase| !phase.is_empty()).or(of_folder);
            return Self(phase.map_or_else(|| plan.to_owned(), |phase| format!("{phase}-{plan}")));
        }
        if name != "PLAN.md" {
            let id = ["-PLAN.md", "-plan.md", ".md"].iter().find_map(|end| name.strip_suffix(end));
            return Self::new(id.unwrap_or(&name));
        }
        let folder = path.parent().and_then(Path::file_name).map_or("PLAN".into(), |name| name.to_string_lossy());
        let mut parts = folder.split('-');
        match (parts.next(), parts.next()) {
            // A quick task's number is a date and three characters, as in `260528-tvl`.
            (Some(date), Some(mark)) if date.len() == 6 && mark.len() == 3 && date.parse::<u32>().is_ok() => {
                Self(format!("{date}-{mark}"))
            }
            (Some(number), _) if starts_with_digit(number) => Self::new(number),
            _ => Self::new(&*folder),
        }
    }

    /// The id without a title: `07-02` of `07-02-schema`. `None` if it does not start with a number.
    pub(crate) fn numbers(&self) -> Option<&str> {
        let is_number = |part: &&str| {
            let digits = part.strip_suffix(|c: char| c.is_ascii_lowercase()).unwrap_or(part);
            starts_with_digit(digits) && digits.chars().all(|c| c.is_ascii_digit() || c == '.')
        };
        let length: usize = self.0.split('-').take_while(is_number).map(|part| part.len() + 1).sum();
        Some(&self.0[..length.checked_sub(1)?])
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl Display for PlanId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Whether a file name is a plan's. Hidden files are editors' locks and macOS's `._` companions.
pub(crate) fn is_plan_file(name: &str) -> bool {
    // `01-test-plan.md` is a document about tests.
    let is_lowercase_plan = name.strip_suffix("-plan.md").is_some_and(|id| {
        id.contains('-') && id.split('-').all(|part| part.len() <= 4) && PlanId::new(id).numbers() == Some(id)
    });
    is_file_of("PLAN", name) || is_lowercase_plan
}

pub(crate) fn is_summary_file(name: &str) -> bool {
    is_file_of("SUMMARY", name)
}

/// Where GSD would write the summary of the plan at `path`.
pub(crate) fn usual_summary(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.with_file_name(match name.strip_suffix("PLAN.md") {
        Some(prefix) => format!("{prefix}SUMMARY.md"),
        None if number_after("PLAN", &name).is_some() => name.replacen("PLAN-", "SUMMARY-", 1),
        None => format!("{}-SUMMARY.md", PlanId::of(path)),
    })
}

fn is_file_of(kind: &str, name: &str) -> bool {
    let prefix = name.strip_suffix(".md").and_then(|stem| stem.strip_suffix(kind));
    let ends_with_kind = prefix.is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('-'));
    !name.starts_with('.') && (ends_with_kind || number_after(kind, name).is_some())
}

/// The phase, which may be empty, and the plan of `01-PLAN-02-export.md` or `PLAN-02.md`.
fn number_after<'a>(kind: &str, name: &'a str) -> Option<(&'a str, &'a str)> {
    const ABOUT_A_PLAN: [&str; 7] = ["-OUTLINE", ".pre-bounce", "-REVIEW", "-CHECK", "-SUMMARY", "-PLAN", "-NOTES"];
    let stem = name.strip_suffix(".md")?;
    let (before, after) = stem.split_once(kind)?;
    let phase = if before.is_empty() { before } else { before.strip_suffix('-').filter(|id| starts_with_digit(id))? };
    let plan = after.strip_prefix('-')?.split('-').next()?;
    let is_plan = starts_with_digit(plan) && plan.len() <= 3 && !ABOUT_A_PLAN.iter().any(|end| stem.ends_with(end));
    is_plan.then_some((phase, plan))
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_come_from_file_names() {
        for (path, id) in [
            ("p/07-x/07-02-PLAN.md", "07-02"),
            ("p/05.1-x/05.1-01-PLAN.md", "05.1-01"),
            ("p/07-x/07-04b-PLAN.md", "07-04b"),
            ("p/03-auth/03-auth-01-PLAN.md", "03-auth-01"),
            ("p/01-x/01-GAP-PLAN.md", "01-GAP"),
            ("p/05a-slug/PLAN.md", "05a"),
            ("quick/260528-tvl-fix-it/PLAN.md", "260528-tvl"),
            ("notes/PLAN.md", "notes"),
            ("draft.md", "draft"),
            ("p/01-x/01-PLAN-02-export.md", "01-02"),
            ("p/01-x/plans/PLAN-02-export.md", "01-02"),
            ("p/01-x/01-02-plan.md", "01-02"),
        ] {
            assert_eq!(PlanId::of(Path::new(path)).as_str(), id);
        }
    }

    #[test]
    fn reviews_of_plans_are_not_plans() {
        assert!(["PLAN.md", "01-PLAN.md", "PLAN-02.md", "01-02-plan.md"].into_iter().all(is_plan_file));
        assert!(!["01-test-plan.md", "PLAN-01-OUTLINE.md", "PLAN-2026-01-02.md"].into_iter().any(is_plan_file));
        assert!(!["02-PLAN-CHECK.md", "08-PLAN-SUMMARY.md", "._01-PLAN.md", "MYPLAN.md"].into_iter().any(is_plan_file));
    }
}
