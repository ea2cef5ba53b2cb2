//! Picks the paths out of lists that also hold bullets, notes and prose.

use std::collections::HashSet;

const LONGEST_NAME: usize = 400;

/// The paths of `<files>` or `<read_first>`, each once.
pub(super) fn paths(text: &str) -> Vec<String> {
    let items = text.lines().map(without_bullet).flat_map(|line| split_at_commas(without_note(line)));
    let mut seen = HashSet::new();
    items.flat_map(paths_of).filter(|path| seen.insert(*path)).map(str::to_owned).collect()
}

/// The paths of one item of a YAML list, where a name may hold spaces.
pub(super) fn item_paths(item: &str) -> Vec<String> {
    let name = without_note(item).split(" (").next().unwrap_or_default().trim();
    let mut words = name.split(' ');
    let is_spaced_name =
        name.contains(' ') && !name.contains([',', '`']) && words.next_back().is_some_and(has_extension);
    if is_spaced_name && !words.any(has_extension) { vec![name.to_owned()] } else { paths(item) }
}

/// The path that starts a sentence, as in `src/a.ts exports run`.
pub(super) fn leading_path(sentence: &str) -> Option<&str> {
    let word = bare(sentence.split_whitespace().next()?);
    (has_extension(word) && (word.contains('/') || word == sentence)).then_some(word)
}

/// Splits at the commas outside brackets, so that notes and `{a,b}` stay whole.
pub(super) fn split_at_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let is_separator = move |c| {
        match c {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && matches!(c, ',' | ';')
    };
    text.split(is_separator).map(str::trim).filter(|item| !item.is_empty())
}

pub(super) fn means_none(text: &str) -> bool {
    let word = text.trim_matches(['(', ')', '.', ' ']);
    ["", "-", "—", "~", "[]", "none", "null", "n/a", "nothing", "tbd"]
        .iter()
        .any(|none| word.eq_ignore_ascii_case(none))
}

fn without_bullet(line: &str) -> &str {
    let line = line.trim();
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "+ ", "• "]
        .iter()
        .find_map(|bullet| line.strip_prefix(bullet))
        .or(numbered.strip_prefix(". "))
        .unwrap_or(line)
}

/// Cuts a note that follows a dash or `#`, unless it is within a note in brackets.
fn without_note(line: &str) -> &str {
    let mut depth = 0_usize;
    let starts_note = |&(index, c): &(usize, char)| {
        depth = if c == ')' { depth.saturating_sub(1) } else { depth + usize::from(c == '(') };
        c == ' '
            && depth == 0
            && [" — ", " – ", " -- ", " - ", " #", " §"].iter().any(|mark| line[index..].starts_with(mark))
            && !is_inside_name(line, index)
    };
    line.char_indices().find(starts_note).map_or(line, |(index, _)| &line[..index])
}

/// Whether the dash at `index` is that of `notes/Road Trip - Day 1.md`: the name has not ended before it, and does after.
fn is_inside_name(line: &str, index: usize) -> bool {
    if line.len() > LONGEST_NAME || line[index + 1..].starts_with(['#', '§']) {
        return false;
    }
    let head = line[..index].rsplit([',', ';']).next().unwrap_or_default().trim();
    let is_open = !head.ends_with(['/', ')', '`', '*', ' ']) && !head.split(' ').map(bare).any(has_extension);
    let tail: Vec<&str> = line[index + 1..].split(' ').skip(1).collect();
    let Some(last) = tail.iter().take(7).position(|word| has_extension(bare(word))) else { return false };
    // A note reads "src/api - see routes.ts" or "Makefile - Builds main.c".
    let is_title = |word: &&str| word.len() < 4 || !word.starts_with(char::is_lowercase);
    let is_named = (head.contains(' ') || tail[..last].iter().all(is_title)) && !matches!(tail[0], "see" | "See");
    let ends_there =
        tail.get(last + 1).is_none_or(|next| !next.starts_with(char::is_alphanumeric)) || tail[last].ends_with(',');
    is_open
        && is_named
        && ends_there
        && !head.ends_with("file")
        && !means_none(head)
        && !tail[..=last].concat().contains('/')
}

/// Whether words are one file's name with spaces in it, and neither a list nor a sentence.
fn is_spaced_name(name: &str) -> bool {
    let words: Vec<&str> = name.split(' ').collect();
    let [first, middle @ .., last] = &words[..] else { return false };
    let stays_open = |word: &&str| {
        !has_extension(bare(word))
            && !word.ends_with(['/', ':', '`'])
            && !matches!(*word, "and" | "or" | "+" | "->" | "→")
    };
    let is_titled = middle.iter().chain([last]).any(|word| word.starts_with(char::is_uppercase));
    let is_marked =
        (first.contains('/') && is_titled) || middle.contains(&"-") || (first.starts_with('`') && last.ends_with('`'));
    is_marked
        && has_extension(bare(last))
        && stays_open(first)
        && middle.iter().all(stays_open)
        && !last.starts_with('`')
}

fn paths_of(item: &str) -> Vec<&str> {
    let named = item.split(" (").next().unwrap_or_default().trim();
    let is_note = named.starts_with('(') && !named.contains(")/");
    if is_note || means_none(named) {
        return Vec::new();
    }
    if !named.contains(char::is_whitespace) || is_spaced_name(named) {
        return Some(bare(named))
            .filter(|name| name.contains(|c: char| c.is_alphanumeric() || c == '*'))
            .into_iter()
            .collect();
    }
    let is_path = |word: &&str| has_extension(word) || (word.len() > 1 && word.ends_with('/'));
    let mut words =
        named.split_whitespace().map(bare).filter(|word| !matches!(*word, "and" | "+" | "->" | "→")).peekable();
    words.next_if(|word| ["new", "create", "modify", "delete"].iter().any(|verb| word.eq_ignore_ascii_case(verb)));
    let first = words.next().filter(|word| is_path(word) || (word.contains('/') && !means_none(word)));
    first.map(|first| std::iter::once(first).chain(words.take_while(is_path)).collect()).unwrap_or_default()
}

/// A word without its quotes, its `@` and its line numbers.
pub(super) fn bare(word: &str) -> &str {
    let word = word
        .strip_prefix("**")
        .and_then(|bold| bold.strip_suffix("**"))
        .filter(|bold| has_extension(bold))
        .unwrap_or(word);
    let word = word.trim_start_matches(['`', '"', '\'', '@']).trim_end_matches(['`', '"', '\'', ':', ',', '.']);
    match word.rsplit_once(':') {
        Some((path, lines)) if lines.chars().all(|c| c.is_ascii_digit() || c == '-') => path,
        _ => word,
    }
}

pub(super) fn has_extension(word: &str) -> bool {
    let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
    extension.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '*' | '{'))
        && !extension.contains(['/', '(', ')'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_in_every_layout() {
        for text in [
            "a.rs, src/b.rs",
            "a.rs,\nsrc/b.rs,\na.rs",
            "- `a.rs` (new, small — see c.rs)\n- src/b.rs:10-20 — calls x, y",
            "1. a.rs\n2. NEW: src/b.rs # why",
            "a.rs src/b.rs",
            "a.rs (new), src/b.rs (modified)\nAll files that import it",
            "a.rs -> src/b.rs",
        ] {
            assert_eq!(paths(text), ["a.rs", "src/b.rs"], "{text}");
        }
    }

    #[test]
    fn odd_paths_stay_whole() {
        for path in
            ["app/(admin)/[id]/page.tsx", "(admin)/a.ts", "src/{a,b}.rs", "Makefile", "docs/", "**/*.py", ".env"]
        {
            assert_eq!(paths(path), [path]);
        }
        assert_eq!(item_paths("docs/User Guide.md (new)"), ["docs/User Guide.md"]);
    }

    #[test]
    fn a_dash_in_a_name_starts_no_note() {
        for (text, path) in [
            ("notes/Road Trip - Day 1.md", "notes/Road Trip - Day 1.md"),
            ("`docs/ADR - Storage.md` - why, see b.md", "docs/ADR - Storage.md"),
            ("01 - Intro.md (new)", "01 - Intro.md"),
            ("notes/index.md - lists Day 1.md", "notes/index.md"),
            ("src/api - replaces routes.ts", "src/api"),
            ("Makefile - Builds main.c", "Makefile"),
        ] {
            assert_eq!((paths(text), item_paths(text)), (vec![path.to_owned()], vec![path.to_owned()]));
        }
    }

    #[test]
    fn none_is_no_file() {
        for text in ["", "none", "None (verification only)", "N/A — a checkpoint", "(no new files)", "no files", "—"]
        {
            assert_eq!(paths(text), [""; 0], "{text}");
        }
    }
}
