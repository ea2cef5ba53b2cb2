//! Reads one plan.

use std::path::Path;

use super::Plan;
use crate::diagnostic::Diagnostic;

/// Reads the plan at `path`, from `root`. A plan with errors holds what could be read.
pub(crate) fn read(root: &Path, path: &Path) -> (Plan, Vec<Diagnostic>) {
    parse(path, &crate::text::read(&root.join(path)).unwrap_or_default())
}

/// Reads a plan from its decoded text.
pub(crate) fn parse(_path: &Path, _text: &str) -> (Plan, Vec<Diagnostic>) {
    todo!()
}
