//! A file, a folder or a glob, as plans and settings name them.

use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) struct FilePattern {
    text: String,
    /// Compiled on first use, because most patterns are never matched.
    glob: OnceLock<Option<GlobMatcher>>,
}

impl FilePattern {
    /// Takes `text` whole, but for a leading `./`.
    pub(crate) fn new(text: impl AsRef<str>) -> Self {
        let text = text.as_ref().trim();
        let bare = Some(text.trim_start_matches("./")).filter(|bare| !bare.is_empty());
        Self { text: bare.unwrap_or(text).to_owned(), glob: OnceLock::new() }
    }

    /// Turns an absolute path below `root` into one from there, which is how changes are named.
    pub(super) fn make_relative(&mut self, root: &Path) {
        let path = Path::new(&self.text);
        let inside = path.strip_prefix(root).ok().and_then(Path::to_str);
        if let Some(relative) = inside.filter(|inside| path.is_absolute() && !inside.is_empty()).map(Self::new) {
            *self = relative;
        }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    /// The file or folder, unless this is a glob. Brackets alone make no glob: `app/[id]/page.tsx` is a file.
    pub(crate) fn literal(&self) -> Option<&Path> {
        self.wildcard().is_none().then(|| Path::new(&self.text))
    }

    /// Whether `path`, from the project root, is this file, lies in this folder or fits this glob.
    pub(crate) fn matches(&self, path: &Path) -> bool {
        let fits = |glob: &GlobMatcher| path.ancestors().any(|path| glob.is_match(path));
        matches!(&*self.text, "." | "./") || path.starts_with(&self.text) || self.glob().is_some_and(fits)
    }

    /// Whether one file could fit both. For two globs this errs towards yes.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        // A folder holds whatever a glob finds below it.
        let meets = |path: &Path, pattern: &Self| pattern.matches(path) || Path::new(pattern.head()).starts_with(path);
        match (self.literal(), other.literal()) {
            // They are one file on macOS.
            _ if self.text.eq_ignore_ascii_case(&other.text) => true,
            (Some(path), _) => meets(path, other),
            (_, Some(path)) => meets(path, self),
            (None, None) => {
                let (heads, tails) = ([self.head(), other.head()], [self.tail(), other.tail()]);
                (heads[0].starts_with(heads[1]) || heads[1].starts_with(heads[0]))
                    && (tails[0].ends_with(tails[1]) || tails[1].ends_with(tails[0]))
            }
        }
    }

    fn wildcard(&self) -> Option<usize> {
        self.text.find(['*', '?', '{'])
    }

    /// What every match starts with.
    fn head(&self) -> &str {
        &self.text[..self.wildcard().unwrap_or(self.text.len())]
    }

    /// What the name of every matching file ends with.
    fn tail(&self) -> &str {
        self.text.rsplit(['*', '?', '}', '/']).next().filter(|tail| tail.contains('.')).unwrap_or("")
    }

    fn glob(&self) -> Option<&GlobMatcher> {
        let compile = || {
            self.wildcard()?;
            // Brackets in real plans are route segments, never character classes.
            let escaped = self.text.trim_end_matches('/').replace('[', "\\[").replace(']', "\\]");
            Some(GlobBuilder::new(&escaped).literal_separator(true).build().ok()?.compile_matcher())
        };
        self.glob.get_or_init(compile).as_ref()
    }
}

impl PartialEq for FilePattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for FilePattern {}

impl Hash for FilePattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl Display for FilePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl From<String> for FilePattern {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<FilePattern> for String {
    fn from(pattern: FilePattern) -> Self {
        pattern.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_files_folders_and_globs() {
        for (pattern, path, fits) in [
            ("./src/a.rs", "src/a.rs", true),
            ("src/", "src/deep/a.rs", true),
            ("src", "src2/a.rs", false),
            ("app/[id]/page.tsx", "app/[id]/page.tsx", true),
            ("app/[id]/page.tsx", "app/i/page.tsx", false),
            ("app/[id]/*.tsx", "app/[id]/page.tsx", true),
            ("src/*.rs", "src/deep/a.rs", false),
            ("src/*", "src/deep/a.rs", true),
            ("**/*.py", "a.py", true),
            ("src/{a,b}.rs", "src/b.rs", true),
            ("src/{a", "src/a", false),
        ] {
            assert_eq!(FilePattern::new(pattern).matches(Path::new(path)), fits, "{pattern} on {path}");
        }
    }

    #[test]
    fn overlap_goes_both_ways() {
        for (one, other, overlap) in [
            ("src/a.rs", "./src/a.rs", true),
            ("src/a.rs", "src/b.rs", false),
            ("src/", "src/a.rs", true),
            ("src", "src/**/*.rs", true),
            ("src/*.rs", "src/a.rs", true),
            ("src/*.rs", "src/**", true),
            ("src/*.rs", "src/*.py", false),
            ("src/*.rs", "docs/*.rs", false),
        ] {
            let (one, other) = (FilePattern::new(one), FilePattern::new(other));
            assert_eq!((one.overlaps(&other), other.overlaps(&one)), (overlap, overlap), "{one} and {other}");
        }
    }
}
