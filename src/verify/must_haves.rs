//! Checks the part of a plan's `must_haves` that needs no judgement.
//!
//! Planners guess at names and sizes, so read strictly these reject most good phases. Only two misses are gaps: an
//! artifact that is absent, and one that lacks what it should contain although the plan never touched it.

use std::path::{Component, Path, PathBuf};

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::plan::{Artifact, KeyLink, Plan, PlanId};
use crate::text;

/// Folders that git usually ignores, so that what a plan built there is not in the merged tree.
const BUILD_OUTPUT: &[&str] = &["node_modules", "dist", "build", "target", ".venv", ".next"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub plan: PlanId,
    /// The artifact, or where the link starts.
    pub path: String,
    pub text: String,
    pub weight: Weight,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Weight {
    /// The phase is not complete.
    Gap,
    /// For a verifier or a person to judge.
    Note,
}

/// Looks for each file in `dirs`, in order. `changed` is what the plan changed, where that is known.
pub(crate) fn check(plan: &Plan, dirs: &[&Path], changed: Option<&[PathBuf]>) -> Vec<Finding> {
    let tree = Tree { dirs, changed };
    let finding = |path: &str, (weight, text): (Weight, String)| Finding {
        plan: plan.id.clone(),
        path: path.into(),
        text,
        weight,
    };
    let mut findings = Vec::new();
    for artifact in &plan.must_haves.artifacts {
        findings.extend(tree.misses(artifact).into_iter().map(|miss| finding(&artifact.path, miss)));
    }
    for link in &plan.must_haves.key_links {
        findings.extend(tree.missing_link(link).map(|text| finding(&link.from, (Weight::Note, text))));
    }
    findings
}

struct Tree<'a> {
    dirs: &'a [&'a Path],
    changed: Option<&'a [PathBuf]>,
}

impl Tree<'_> {
    fn on_disk(&self, path: &Path) -> Option<PathBuf> {
        self.dirs.iter().map(|dir| dir.join(path)).find(|path| path.exists())
    }

    fn misses(&self, artifact: &Artifact) -> Vec<(Weight, String)> {
        let Some(declared) = plain_path(&artifact.path) else { return Vec::new() };
        let namesakes = self.changed.unwrap_or_default().iter().filter(|path| is_namesake(path, declared));
        let mut places = std::iter::once(declared).chain(namesakes.map(PathBuf::as_path));
        let Some((path, file)) = places.find_map(|path| Some((path, self.on_disk(path)?))) else {
            let is_built =
                declared.parent().is_some_and(|folder| BUILD_OUTPUT.iter().any(|name| folder.starts_with(name)));
            return vec![(
                if is_built { Weight::Note } else { Weight::Gap },
                format!("`{}` is missing", artifact.path),
            )];
        };
        let name = path.display();
        let mut misses = Vec::new();
        if path != declared {
            misses.push((Weight::Note, format!("`{}` is at `{name}` instead", artifact.path)));
        }
        // A folder has nothing more to check.
        let Ok(contents) = text::read(&file) else { return misses };

        let untouched = self.changed.is_some_and(|changed| !changed.iter().any(|changed| changed == path));
        for wanted in artifact.contains.iter().filter(|wanted| !holds(&contents, wanted)) {
            misses.push(match untouched && !holds_words(&contents, wanted) {
                true => (Weight::Gap, format!("`{name}` does not contain `{wanted}`, and the plan left it unchanged")),
                false => (Weight::Note, format!("`{name}` does not contain `{wanted}` as written")),
            });
        }
        for export in artifact.exports.iter().filter(|export| !holds_words(&contents, export)) {
            misses.push((Weight::Note, format!("`{name}` does not seem to export `{export}`")));
        }
        let lines = contents.lines().count();
        if let Some(least) = artifact.min_lines.filter(|&least| lines < least) {
            misses
                .push((Weight::Note, format!("`{name}` has {}, not the {least} expected", text::Count(lines, "line"))));
        }
        misses
    }

    fn missing_link(&self, link: &KeyLink) -> Option<String> {
        let pattern = link.pattern.as_ref()?;
        let read = |end: &String| text::read(&self.on_disk(plain_path(end)?)?).ok();
        let ends: Vec<_> = [&link.from, &link.to].into_iter().filter_map(read).collect();
        let missed = !ends.is_empty() && !ends.iter().any(|contents| holds(contents, pattern));
        missed.then(|| format!("the link from `{}` to `{}` does not show `{pattern}`", link.from, link.to))
    }
}

/// The same name in another folder, or in the same folder behind the id or date that a generator gave it.
fn is_namesake(path: &Path, declared: &Path) -> bool {
    let without_id = |path: &Path| -> Vec<String> {
        let is_id = |word: &str| {
            let digits = word.strip_prefix(['V', 'm']).unwrap_or(word);
            digits.chars().all(|c| c.is_ascii_hexdigit())
                && (digits.len() >= 8 || word.contains(|c: char| c.is_ascii_digit()))
        };
        let bare = |part: &std::ffi::OsStr| {
            let part = part.to_string_lossy();
            let words = part.split_inclusive(['_', '-']);
            words
                .skip_while(|word| word.strip_suffix(['_', '-']).is_some_and(|word| word.is_empty() || is_id(word)))
                .collect()
        };
        path.iter().map(bare).collect()
    };
    path.file_name() == declared.file_name() || without_id(path) == without_id(declared)
}

/// One file or folder inside the project, as opposed to prose, a glob, a placeholder or a place elsewhere.
fn plain_path(written: &str) -> Option<&Path> {
    let path = Path::new(written.trim_start_matches("./"));
    let is_pattern = written.contains(|c: char| c.is_whitespace() || "*?{}<>$~:|\\".contains(c))
        || ["XXX", "NNN", "YYYY", "/..."].iter().any(|placeholder| written.contains(placeholder));
    let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
    (!written.is_empty() && !is_pattern && is_inside).then_some(path)
}

/// Literally, or as a regular expression.
fn holds(contents: &str, wanted: &str) -> bool {
    contents.contains(wanted) || Regex::new(&format!("(?m){wanted}")).is_ok_and(|pattern| pattern.is_match(contents))
}

/// All the words of one alternative, in any case and order.
fn holds_words(contents: &str, wanted: &str) -> bool {
    let contents = contents.to_lowercase();
    let wanted = [r"\s", r"\w", r"\d", r"\b"].iter().fold(wanted.to_owned(), |text, class| text.replace(class, " "));
    let has_all = |alternative: &str| {
        alternative.split(|c: char| !c.is_alphanumeric() && c != '_').all(|word| contents.contains(word))
    };
    wanted.to_lowercase().split('|').filter(|alternative| !alternative.trim().is_empty()).any(has_all)
}

#[cfg(test)]
mod tests {
    use Weight::{Gap, Note};

    use super::*;

    #[test]
    fn only_absent_artifacts_and_untouched_misses_are_gaps() {
        let folder = tempfile::tempdir().unwrap();
        for file in ["old.rs", "new.rs", "app/[id]/moved.rs", "db/7be41c09_add_orders.py"] {
            text::write_atomically(&folder.path().join(file), "pub fn Total(cart: Cart)\n").unwrap();
        }
        let changed = ["new.rs".into(), "app/[id]/moved.rs".into(), "db/7be41c09_add_orders.py".into()];
        let tree = Tree { dirs: &[folder.path()], changed: Some(&changed) };
        for (path, contains, expected) in [
            ("old.rs", "Total(cart", &[][..]),
            ("old.rs", r"fn \w+\(", &[]),
            ("old.rs", "cart total", &[Note]),
            ("old.rs", "discount", &[Gap]),
            ("new.rs", "discount", &[Note]),
            ("absent.rs", "", &[Gap]),
            ("dist/absent.js", "", &[Note]),
            ("src/moved.rs", "Total", &[Note]),
            ("db/add_orders.py", "", &[Note]),
            ("db/002_add_orders.py", "", &[Note]),
            ("db/orders.py", "", &[Gap]),
            ("./app/[id]/", "anything", &[]),
            ("src/*.rs", "", &[]),
            ("../outside.rs", "", &[]),
            ("the admin page", "", &[]),
        ] {
            let artifact = Artifact { path: path.into(), contains: vec![contains.into()], ..Artifact::default() };
            let weights: Vec<_> = tree.misses(&artifact).into_iter().map(|(weight, _)| weight).collect();
            assert_eq!(weights, expected, "{path}: {contains}");
        }
    }
}
