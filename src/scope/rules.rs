//! Compares what an agent changed with what it was meant to change.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use super::ci_files::is_ci_file;
use crate::event::{Change, ChangeKind};
use crate::plan::{FilePattern, Plan};
use crate::project::{ScopePolicy, is_bookkeeping};
use crate::text;

/// Ours, in `.planning/`.
const RESERVED: &[&str] = &["available_agents.md", "templates", "tickets"];

/// Where GSD has agents note unrelated problems.
const DEFERRED_ITEMS: &str = "deferred-items.md";

pub(crate) struct Scope<'a> {
    /// A path must fit each of these that is not empty.
    write_scopes: Vec<&'a [FilePattern]>,
    context_is_closed: bool,
    /// If CI's files are closed: the scripts that count among them.
    closed_ci: Option<&'a [PathBuf]>,
    task: Option<TaskScope<'a>>,
}

struct TaskScope<'a> {
    plan: &'a Plan,
    declared: Vec<&'a FilePattern>,
    policy: ScopePolicy,
    created_by_plan: &'a [PathBuf],
}

#[derive(Debug, Default)]
pub(crate) struct ScopeReport {
    /// All that is not dropped, violations included.
    pub keep: Vec<Change>,
    /// To be restored before anything is committed.
    pub drop: Vec<Change>,
    /// What was dropped, a sentence each. The plan's own summary or list gets none: agents write there by habit.
    pub notes: Vec<String>,
    /// Kept, but not declared.
    pub deviations: Vec<PathBuf>,
    /// Any of these fails the attempt.
    pub violations: Vec<Violation>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Violation {
    pub path: PathBuf,
    pub(super) rule: Rule,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Rule {
    UnrequestedDeletion,
    Undeclared,
    OutsideWriteScope(Vec<FilePattern>),
    ClosedContext,
    ClosedCi,
    Secret(&'static str),
}

impl Violation {
    pub(crate) fn is_secret(&self) -> bool {
        matches!(self.rule, Rule::Secret(_))
    }
}

impl Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` ", self.path.display())?;
        match &self.rule {
            Rule::UnrequestedDeletion => f.write_str("was deleted, but the plan never mentions it"),
            Rule::Undeclared => f.write_str("is not among the plan's files, and the scope is strict"),
            Rule::OutsideWriteScope(scope) => write!(f, "is outside the write scope {}", text::list(scope)),
            Rule::ClosedContext => f.write_str("is in `context/`, which is closed without `can_write_context`"),
            Rule::ClosedCi => f.write_str("belongs to CI, which a repair may not change"),
            Rule::Secret(kind) => write!(f, "gains what looks like {kind}, which must stay out of git"),
        }
    }
}

impl<'a> Scope<'a> {
    /// `write_scope` is the specialist's; the plan's own applies as well.
    pub(crate) fn for_task(
        plan: &'a Plan,
        policy: ScopePolicy,
        write_scope: &'a [FilePattern],
        created_by_plan: &'a [PathBuf],
    ) -> Self {
        let task = TaskScope { plan, declared: plan.files(), policy, created_by_plan };
        Self {
            write_scopes: vec![write_scope, &plan.write_scope],
            context_is_closed: false,
            closed_ci: None,
            task: Some(task),
        }
    }

    pub(crate) fn for_launch(write_scope: &'a [FilePattern], can_write_context: bool) -> Self {
        Self { write_scopes: vec![write_scope], context_is_closed: !can_write_context, closed_ci: None, task: None }
    }

    /// Whoever is to make CI pass must not change what it checks.
    pub(crate) fn closing_ci(self, scripts: Option<&'a [PathBuf]>) -> Self {
        Self { closed_ci: scripts, ..self }
    }

    pub(crate) fn review(&self, changes: &[Change]) -> ScopeReport {
        let mut review = ScopeReport::default();
        for change in changes {
            let path = &change.path;
            if self.is_own_progress(path) {
                review.drop.push(change.clone());
            } else if is_reserved(path) && !self.asks_for(path) {
                review.notes.push(format!("dropped an undeclared edit to `{}`", path.display()));
                review.drop.push(change.clone());
            } else {
                match self.broken_rule(change) {
                    Some(rule) => review.violations.push(Violation { path: path.clone(), rule }),
                    None if self.task.as_ref().is_some_and(|task| task.leaves_out(path)) => {
                        review.deviations.push(path.clone());
                    }
                    None => {}
                }
                review.keep.push(change.clone());
            }
        }
        review
    }

    /// Whether it is the plan's summary or task list.
    pub(crate) fn is_own_progress(&self, path: &Path) -> bool {
        self.task.as_ref().is_some_and(|task| task.plan.progress_path() == path)
    }

    /// Whether a file or folder is asked for by its own name. A broad pattern such as `src/**` does not do it.
    pub(crate) fn names(&self, path: &Path) -> bool {
        let declared = self.task.iter().flat_map(|task| task.declared.iter().copied());
        let mut patterns = declared.chain(self.write_scopes.iter().copied().flatten());
        let kind = path.extension().map(|kind| format!("*.{}", kind.display()));
        patterns.any(|file| {
            let by_kind = kind.as_ref().is_some_and(|kind| file.as_str().ends_with(kind) && file.matches(path));
            by_kind || Path::new(file.as_str()).starts_with(path)
        })
    }

    /// Whether a task's action names a file: by its path, or by its name and its folder.
    pub(crate) fn action_names(&self, path: &Path) -> bool {
        self.task.iter().flat_map(|scope| &scope.plan.tasks).any(|task| {
            let words = || text::path_words(task.action());
            let names_folder = || words().any(|word| word.contains('/') && Some(Path::new(word)) == path.parent());
            words().any(|word| path == Path::new(word) || (path.ends_with(word) && names_folder()))
        })
    }

    /// The plan, if it is part of a task list.
    pub(crate) fn list(&self) -> Option<&'a Plan> {
        self.task.as_ref().map(|task| task.plan).filter(|plan| plan.format.is_list())
    }

    /// Whether the plan itself holds `text`.
    pub(crate) fn quotes(&self, text: &str) -> bool {
        self.task.as_ref().is_some_and(|task| task.plan.text.contains(text))
    }

    /// Whether a reserved file is opened by name. A broad pattern such as `**/*.md` does not do it.
    fn asks_for(&self, path: &Path) -> bool {
        let names_it = |file: &FilePattern| match file.as_str().strip_prefix(".planning/") {
            Some(inside) => !inside.trim_matches(['*', '/']).is_empty() && file.matches(path),
            None => file.literal().is_some_and(|name| path == name || path == Path::new(".planning").join(name)),
        };
        match &self.task {
            Some(task) => task.declared.iter().copied().any(names_it),
            None => self.write_scopes.iter().copied().flatten().any(names_it),
        }
    }

    fn broken_rule(&self, change: &Change) -> Option<Rule> {
        let path = &change.path;
        if self.context_is_closed && path.starts_with("context") {
            return Some(Rule::ClosedContext);
        }
        if self.closed_ci.is_some_and(|scripts| is_ci_file(path) || scripts.contains(path)) {
            return Some(Rule::ClosedCi);
        }
        let excludes = |scope: &&&[FilePattern]| !scope.is_empty() && !scope.iter().any(|file| file.matches(path));
        if let Some(scope) = self.write_scopes.iter().find(excludes) {
            return Some(Rule::OutsideWriteScope(scope.to_vec()));
        }
        let task = self.task.as_ref().filter(|task| !task.declares(path))?;
        let may_go = || task.created_by_plan.contains(path) || task.plan.mentions(path) || is_placeholder(path);
        if change.kind == ChangeKind::Deleted && !may_go() {
            return Some(Rule::UnrequestedDeletion);
        }
        (task.policy == ScopePolicy::Strict && task.leaves_out(path) && !path.ends_with(DEFERRED_ITEMS))
            .then_some(Rule::Undeclared)
    }
}

impl TaskScope<'_> {
    fn declares(&self, path: &Path) -> bool {
        self.declared.iter().any(|file| file.matches(path))
    }

    /// Whether the plan lists its files, and this is not among them.
    fn leaves_out(&self, path: &Path) -> bool {
        self.plan.declares_files() && !self.declares(path)
    }
}

/// Whether a file is only there to keep its folder in git.
pub(crate) fn is_placeholder(path: &Path) -> bool {
    path.ends_with(".gitkeep") || path.ends_with(".keep")
}

/// Whether only the runner or the user should write a file. A summary or a verification marks work as done.
fn is_reserved(path: &Path) -> bool {
    let Ok(inside) = path.strip_prefix(".planning") else { return path == Path::new("planwave.toml") };
    RESERVED.iter().any(|reserved| inside.starts_with(reserved)) || is_bookkeeping(path)
}

#[cfg(test)]
mod tests {
    use ChangeKind::{Added, Deleted, Modified, MovedAway};

    use super::*;

    fn plan(frontmatter: &str) -> Plan {
        let text = format!("---\n{frontmatter}\n---\n<task><name>Work</name><action>Remove old.rs.</action></task>");
        crate::plan::parse(Path::new(".planning/phases/01-a/01-01-PLAN.md"), &text).0
    }

    #[track_caller]
    fn assert_outcomes(scope: &Scope, cases: &[(&str, ChangeKind, &str)]) {
        for &(path, kind, expected) in cases {
            let review = scope.review(&[Change { path: path.into(), kind }]);
            let outcome = match &review {
                ScopeReport { violations, .. } if !violations.is_empty() => "violation",
                ScopeReport { deviations, .. } if !deviations.is_empty() => "deviation",
                ScopeReport { notes, .. } if !notes.is_empty() => "dropped",
                ScopeReport { drop, .. } if !drop.is_empty() => "dropped silently",
                _ => "kept",
            };
            assert_eq!(outcome, expected, "{path}");
        }
    }

    #[test]
    fn by_default_only_unrequested_deletions_fail() {
        let (plan, created) = (plan("files_modified: [src/a.rs, .planning/ROADMAP.md, '**/*.md']"), ["tmp.rs".into()]);
        assert_outcomes(
            &Scope::for_task(&plan, ScopePolicy::Report, &[], &created),
            &[
                ("src/a.rs", Deleted, "kept"),
                ("src/b.rs", Modified, "deviation"),
                ("src/b.rs", Deleted, "violation"),
                ("src/b.rs", MovedAway, "deviation"),
                ("src/old.rs", Deleted, "deviation"),
                ("tmp.rs", Deleted, "deviation"),
                ("src/.gitkeep", Deleted, "deviation"),
                (".planning/ROADMAP.md", Modified, "kept"),
                (".planning/STATE.md", Modified, "dropped"),
                (".planning/templates/task.md", Added, "dropped"),
                (".planning/phases/01-a/01-02-PLAN.md", Deleted, "dropped"),
                (".planning/phases/01-a/01-02-SUMMARY.md", Added, "dropped"),
                (".planning/phases/01-a/01-01-SUMMARY.md", Added, "dropped silently"),
                ("planwave.toml", Modified, "dropped"),
            ],
        );
    }

    #[test]
    fn strict_scope_and_write_scopes_fail_whatever_lies_outside() {
        let declaring = plan("files_modified: [src/a.rs]");
        assert_outcomes(
            &Scope::for_task(&declaring, ScopePolicy::Strict, &[], &[]),
            &[
                ("src/b.rs", Added, "violation"),
                (".planning/STATE.md", Modified, "dropped"),
                (".planning/phases/01-a/deferred-items.md", Added, "deviation"),
            ],
        );
        let (scoped, rust) = (plan("files_modified: [b.rs]\nwrite_scope: [src/]"), [FilePattern::new("**/*.rs")]);
        assert_outcomes(
            &Scope::for_task(&scoped, ScopePolicy::Report, &rust, &[]),
            &[("src/a.rs", Added, "deviation"), ("src/a.py", Added, "violation"), ("b.rs", Added, "violation")],
        );
    }

    #[test]
    fn context_is_closed_to_a_launch_unless_opened() {
        let cases = |outcome| [("context/a.md", Added, outcome), ("src/context/a.ts", Added, "kept")];
        assert_outcomes(&Scope::for_launch(&[FilePattern::new("**")], false), &cases("violation"));
        assert_outcomes(&Scope::for_launch(&[], true), &cases("kept"));
    }
}
