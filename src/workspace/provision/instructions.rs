//! The files in which agent CLIs find a project's rules and settings. People often keep them out of git.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::copy::without_dots;
use crate::text;
use crate::workspace::ByProduct;

/// Read in any folder that an agent works in.
const RULES: &[&str] = &["AGENTS.md", "AGENTS.override.md", "CLAUDE.local.md", "CLAUDE.md", "GEMINI.md"];

/// Read at the root.
const SETTINGS: &[&str] = &[
    ".aider.conf.yml",
    ".aider.model.settings.yml",
    ".aiderignore",
    ".cursorrules",
    ".geminiignore",
    ".github/copilot-instructions.md",
    ".mcp.json",
    "CONVENTIONS.md",
    "opencode.json",
    "opencode.jsonc",
];

const FOLDERS: &[&str] = &[".agents", ".claude", ".codex", ".cursor", ".gemini", ".opencode"];

/// What the CLIs keep in those folders for themselves.
const STATE: &[&str] = &["log", "node_modules", "sessions", "tmp", "worktrees"];

/// How far below the root [`RULES`] are looked for.
const DEPTH: usize = 4;

pub(crate) fn is_instruction(path: &Path) -> bool {
    RULES.iter().any(|name| path.ends_with(name)) || SETTINGS.iter().chain(FOLDERS).any(|name| path.starts_with(name))
}

/// Those that the checkout has, tracked or not.
pub(super) fn present(root: &Path) -> Vec<PathBuf> {
    let inside = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
    let is_source = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_other = || is_hidden || ByProduct::of(root, &inside(entry.path())).is_some();
        entry.depth() == 0 || !entry.file_type().is_dir() || !is_other()
    };
    let walk = WalkDir::new(root).max_depth(DEPTH).into_iter().filter_entry(is_source).flatten();
    let mut found: Vec<_> =
        walk.filter(|entry| RULES.iter().any(|name| entry.file_name() == *name)).map(|e| inside(e.path())).collect();
    found.extend(SETTINGS.iter().map(PathBuf::from).filter(|path| root.join(path).exists()));
    for folder in FOLDERS.iter().map(|name| root.join(name)) {
        if folder.is_symlink() {
            found.push(inside(&folder));
            continue;
        }
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let wanted = entries.filter(|entry| !STATE.iter().any(|name| entry.file_name() == *name));
        found.extend(wanted.map(|entry| inside(&entry.path())));
    }
    found.sort();
    found
}

/// The project's files that the rules among `present` import with `@path`, directly or through one another.
pub(super) fn imported(root: &Path, present: &[PathBuf]) -> Vec<PathBuf> {
    let rules = present.iter().filter(|path| RULES.iter().any(|name| path.ends_with(name)));
    let (mut unread, mut found) = (Vec::from_iter(rules.map(|path| root.join(path))), BTreeSet::new());
    while let Some(file) = unread.pop() {
        let rules = text::read(&file).unwrap_or_default();
        // Nothing is imported from a code span or block.
        let words = rules.split('`').step_by(2).flat_map(str::split_whitespace);
        for name in words.filter_map(|word| word.trim_start_matches(['(', '*']).strip_prefix('@')) {
            let name = name.trim_end_matches(['.', ',', ';', ':', ')', '*']);
            let import = without_dots(&file.parent().unwrap_or(root).join(name));
            if import.strip_prefix(root).is_ok_and(|path| import.is_file() && found.insert(path.to_owned())) {
                unread.push(import);
            }
        }
    }
    Vec::from_iter(found)
}
