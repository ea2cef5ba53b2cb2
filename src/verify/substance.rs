//! Tells a change that does something from one of only comments and white space. In doubt, it does something.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// Files that do their job by being there.
const MARKERS: [&str; 5] = ["__init__.py", ".gitkeep", ".keep", "py.typed", "mod.rs"];

/// Comments that a tool obeys.
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"^#!|^//go:|^#\s*(?:syntax|type):|<reference|@(?:ts-|jsx|flow|type|vitest-|jest-)|noqa|nolint|pragma|coding[:=]|frozen_string|-(?:disable|ignore)";
    Regex::new(words).expect("the pattern is valid")
});

#[derive(Clone, Copy, Default)]
struct Syntax {
    line: &'static [&'static str],
    block: &'static [(&'static str, &'static str)],
    has_strings: bool,
    indentation_counts: bool,
}

impl Syntax {
    fn of(path: &Path) -> Self {
        const C: (&str, &str) = ("/*", "*/");
        const MARKUP: (&str, &str) = ("<!--", "-->");
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let kind = if name.starts_with(".env") { "env" } else { name.rsplit('.').next().unwrap_or_default() };
        let is_in = |kinds: &str| kinds.split(' ').any(|known| known == kind);
        let code = Self { has_strings: true, ..Self::default() };
        if is_in("c cc cjs cpp cs cts dart go gradle h hpp java js json jsonc jsx kt kts less mjs mts php prisma proto")
            || is_in("rs scala scss sol swift ts tsx zig")
        {
            Self { line: &["//"], block: &[C], ..code }
        } else if is_in("py pyi yml yaml Makefile mk justfile gd") {
            Self { line: &["#"], indentation_counts: true, ..code }
        } else if is_in("bash conf Dockerfile env ex exs Gemfile gitignore graphql nix pl ps1 r rb sh tf toml zsh") {
            Self { line: &["#"], ..code }
        } else if is_in("cfg ini") {
            Self { line: &["#", ";"], ..Self::default() }
        } else if is_in("hs lua sql") {
            Self { line: &["--"], block: &[C], ..code }
        } else if is_in("css") {
            Self { block: &[C], ..code }
        } else if is_in("astro svelte vue") {
            Self { line: &["//"], block: &[MARKUP, C], ..code }
        } else if is_in("htm html svg xml") {
            Self { block: &[MARKUP], ..Self::default() }
        } else if is_in("md mdx") {
            Self { block: &[MARKUP], indentation_counts: true, ..Self::default() }
        } else {
            Self { indentation_counts: true, ..Self::default() }
        }
    }

    /// The length of the comment that `rest` begins with.
    fn comment(self, rest: &str) -> Option<usize> {
        let line = self.line.iter().any(|mark| rest.starts_with(mark)).then(|| rest.find('\n').unwrap_or(rest.len()));
        let block = || {
            let (open, close) = self.block.iter().find(|(open, _)| rest.starts_with(open))?;
            Some(open.len() + rest[open.len()..].find(close)? + close.len())
        };
        line.or_else(block).filter(|&length| !DIRECTIVE.is_match(&rest[..length]))
    }

    /// The length of the string that `rest` begins with. A quote that its line does not close is an apostrophe.
    fn string(self, rest: &str) -> Option<usize> {
        let quote = ["\"\"\"", "'''", "`", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote))?;
        let mut inside = rest.char_indices().skip(quote.len());
        while let Some((at, letter)) = inside.next().filter(|_| self.has_strings) {
            match letter {
                '\\' => drop(inside.next()),
                '\n' if matches!(quote, "\"" | "'") => return None,
                _ if rest[at..].starts_with(quote) => return Some(at + quote.len()),
                _ => {}
            }
        }
        None
    }

    /// The lines that matter, without comments and with runs of spaces as one.
    fn substance(self, text: &str) -> Vec<String> {
        let (mut lines, mut line, mut rest) = (Vec::new(), String::new(), text);
        while let Some(next) = rest.chars().next() {
            // Neither `${#a}` nor `a//b` opens a comment, but `{/* a */}` and `<b><!-- a -->` do.
            let may_open =
                line.is_empty() || line.ends_with([' ', '\t']) || (next != '#' && line.ends_with(['{', '>']));
            if let Some(length) = may_open.then(|| self.comment(rest)).flatten() {
                rest = &rest[length..];
                continue;
            }
            let length = self.string(rest).unwrap_or(next.len_utf8());
            match next {
                '\n' => lines.push(std::mem::take(&mut line)),
                ' ' | '\t' if line.trim().is_empty() && self.indentation_counts => line.push(next),
                ' ' | '\t' if line.is_empty() || line.ends_with(' ') => {}
                ' ' | '\t' => line.push(' '),
                _ => line.push_str(&rest[..length]),
            }
            rest = &rest[length..];
        }
        lines.into_iter().chain([line]).map(|line| line.trim_end().to_owned()).filter(|line| !line.is_empty()).collect()
    }
}

/// `None` is a file that is not there.
pub(crate) fn is_substantial(path: &Path, old: Option<&str>, new: Option<&str>) -> bool {
    let syntax = Syntax::of(path);
    match (old, new) {
        (_, None) => true,
        (None, Some(new)) => {
            new.trim().is_empty()
                || MARKERS.iter().any(|name| path.ends_with(name))
                || !syntax.substance(new).is_empty()
        }
        // The same text means that its mode has changed.
        (Some(old), Some(new)) => old == new || syntax.substance(old) != syntax.substance(new),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_white_space_are_no_substance() {
        for (path, old, new, expected) in [
            ("a.ts", Some("f(1)\n"), "// Done.\nf(1)  // yes\n\n/* it's\n done */\n", false),
            ("a.rs", Some("fn f<'a>() {}\n"), "  fn f<'a>() {} // done\n", false),
            ("a.py", Some("x = 1\n"), "x = 1\n# reviewed\n", false),
            ("a.md", Some("# A\n"), "# A\n<!-- reviewed -->\n", false),
            ("a.js", None, "// TODO\n", false),
            ("a.txt", Some("a\n"), "a \n\n", false),
            ("a.md", Some("a\n"), "a\n# B\n", true),
            ("a.js", Some("u = 'a //b'"), "u = 'a //c'", true),
            ("a.js", Some("s = `\n// a\n`"), "s = `\n// b\n`", true),
            ("a.js", Some("s = 'a b'"), "s = 'a  b'", true),
            ("a.js", Some("f()\n"), "// f()\n", true),
            ("a.ts", Some("f()\n"), "// @ts-expect-error\nf()\n", true),
            ("a.py", Some("if a:\n  b\nc\n"), "if a:\n  b\n  c\n", true),
            ("a.sh", Some("echo ${#a}\n"), "echo ${#b}\n", true),
            ("pkg/__init__.py", None, "# A package.\n", true),
            ("empty.js", None, "", true),
        ] {
            assert_eq!(is_substantial(path.as_ref(), old, Some(new)), expected, "{path}: {new}");
        }
    }
}
