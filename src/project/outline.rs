//! The lines of ROADMAP.md and its kin, read alike by those who schedule from them and those who edit them.

use super::PhaseNumber;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Frontmatter,
    Body,
    /// An example in a fence, a comment, or an old milestone folded into `<details>`.
    Aside,
}

/// Follows the blocks that are open.
#[derive(Default)]
pub(crate) struct Places {
    started: bool,
    in_frontmatter: bool,
    in_comment: bool,
    fence: Option<String>,
    /// For each open `<details>`, whether it is folded away.
    folds: Vec<bool>,
}

impl Places {
    pub(crate) fn next(&mut self, line: &str) -> Place {
        let bare = line.trim_start();
        let is_first = !bare.is_empty() && !std::mem::replace(&mut self.started, true);
        if is_first && bare == "---" || self.in_frontmatter {
            self.in_frontmatter = is_first || line != "---";
            return Place::Frontmatter;
        }
        if let Some(fence) = &self.fence {
            self.fence = (!bare.starts_with(fence)).then(|| fence.clone());
            return Place::Aside;
        }
        let fence = &bare[..bare.len() - bare.trim_start_matches(['`', '~']).len()];
        if fence.len() >= 3 && !bare[fence.len()..].contains('`') {
            self.fence = Some(fence.into());
            return Place::Aside;
        }
        if self.in_comment || bare.starts_with("<!--") {
            self.in_comment = !bare.contains("-->");
            return Place::Aside;
        }
        if bare.starts_with("<details") {
            self.folds.push(!bare.starts_with("<details open"));
        }
        let is_current = || bare.contains('🚧') || bare.to_lowercase().contains("in progress");
        if let Some(folded) = self.folds.last_mut().filter(|_| bare.contains("<summary") && is_current()) {
            *folded = false;
        }
        let place = if self.folds.contains(&true) { Place::Aside } else { Place::Body };
        if bare.ends_with("</details>") {
            self.folds.pop();
        }
        place
    }
}

/// A heading's level and text.
pub(crate) fn heading(line: &str) -> Option<(usize, &str)> {
    let text = line.trim_start_matches('#');
    (text.len() < line.len() && text.starts_with([' ', '\t'])).then(|| (line.len() - text.len(), text.trim()))
}

/// Whether a list item's box is ticked, and the text after it.
pub(crate) fn checkbox(line: &str) -> Option<(bool, &str)> {
    let item = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['-', '*', '+', '.'])?;
    let (mark, rest) = item.trim_start().strip_prefix('[')?.split_once(']')?;
    matches!(mark, "" | " " | "x" | "X").then(|| (mark.eq_ignore_ascii_case("x"), rest))
}

/// `text` from its first letter or digit, past any emphasis, link or emoji.
pub(crate) fn undecorated(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphanumeric())
}

/// The number in `**Phase 7: Name**`, and what follows it.
pub(crate) fn named_phase(text: &str) -> Option<(PhaseNumber, &str)> {
    let text = undecorated(text);
    text.starts_with(['P', 'p']).then(|| one_phase(text)).flatten()
}

/// Reads `7. Name` or `Phase 7`, but not the range `7-9`.
pub(crate) fn one_phase(text: &str) -> Option<(PhaseNumber, &str)> {
    let (number, rest) = PhaseNumber::split(undecorated(text))?;
    let after = text.split_once(number.as_str())?.1.strip_prefix(['-', '–']);
    let last = after.and_then(|after| after.split([' ', ':', '*']).next());
    last.and_then(PhaseNumber::parse).is_none().then_some((number, rest))
}
