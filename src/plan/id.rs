//! Which files are plans, and what each is called.

use std::fmt::{self, Display};
use std::path::Path;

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
        if name != "PLAN.md" {
            let id = name.strip_suffix("-PLAN.md").or_else(|| name.strip_suffix(".md"));
            return Self::new(id.unwrap_or(&name));
        }
        let folder = path.parent().and_then(Path::file_name).map_or("PLAN".into(), |name| name.to_string_lossy());
        let mut parts = folder.split('-');
        match (parts.next(), parts.next()) {
            // A quick task's number is a date and three characters, as in `260528-tvl`.
            (Some(date), Some(mark)) if date.len() == 6 && mark.len() == 3 && date.parse::<u32>().is_ok() => {
                Self(format!("{date}-{mark}"))
            }
            (Some(number), _) if number.starts_with(|c: char| c.is_ascii_digit()) => Self::new(number),
            _ => Self::new(&*folder),
        }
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
    name == "PLAN.md" || (name.ends_with("-PLAN.md") && !name.starts_with('.'))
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
        ] {
            assert_eq!(PlanId::of(Path::new(path)).as_str(), id);
        }
    }

    #[test]
    fn reviews_of_plans_are_not_plans() {
        assert!(["PLAN.md", "01-PLAN.md"].into_iter().all(is_plan_file));
        assert!(!["02-PLAN-CHECK.md", "08-PLAN-SUMMARY.md", "._01-PLAN.md", "MYPLAN.md"].into_iter().any(is_plan_file));
    }
}
