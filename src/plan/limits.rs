//! How large a plan may be. Each limit is far above real use, and bounds the time and memory that reading takes.

use crate::diagnostic::{Diagnostic, Location};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Limit {
    pub most: usize,
    unit: &'static str,
}

pub(super) const BYTES: Limit = Limit { most: 2 << 20, unit: "bytes" };
pub(super) const FRONTMATTER_BYTES: Limit = Limit { most: 128 << 10, unit: "bytes of frontmatter" };
/// This bounds nesting, in which the YAML parser is quadratic.
pub(super) const FRONTMATTER_BRACKETS: Limit = Limit { most: 1_000, unit: "opening brackets in its frontmatter" };
pub(super) const MARKS: Limit = Limit { most: 50_000, unit: "tags and code fences" };
pub(super) const CHECK_BYTES: Limit = Limit { most: 512 << 10, unit: "bytes of checks and criteria" };
pub(super) const TASKS: Limit = Limit { most: 2_000, unit: "tasks" };

impl Limit {
    pub(super) fn admit(self, count: usize) -> Result<(), Self> {
        if count <= self.most { Ok(()) } else { Err(self) }
    }

    pub(super) fn refusal(self, location: &Location) -> Diagnostic {
        Diagnostic::error("plan-too-large", location, format!("the plan has more than {} {}", self.most, self.unit))
            .with_help("split it into several plans, or move bulky material to a file that the plan refers to")
    }
}
