//! The lines of ROADMAP.md and its kin, read alike by those who schedule from them and those who edit them.

use std::ops::Range;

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
    /// Takes no notice of `<details>`.
    pub(super) fn next_unfolded(&mut self, line: &str) -> Place {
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
        Place::Body
    }

    pub(crate) fn next(&mut self, line: &str) -> Place {
        let (bare, unfolded) = (line.trim_start(), self.next_unfolded(line));
        if unfolded != Place::Body {
            return unfolded;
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

/// `value` without what it has in parentheses.
pub(super) fn without_remarks(value: &str) -> String {
    let mut depth = 0_usize;
    let outside = |&c: &char| {
        depth += usize::from(c == '(');
        let keep = depth == 0;
        depth = depth.saturating_sub(usize::from(c == ')'));
        keep
    };
    value.chars().filter(outside).collect()
}

/// Whether `text` starts with the whole of `id`, so that `01-1` is not taken for `01-10` or `01-1.5`.
pub(crate) fn starts_with_id(text: &str, id: &str) -> bool {
    undecorated(text).split_at_checked(id.len()).is_some_and(|(start, rest)| {
        let goes_on = rest.starts_with(char::is_alphanumeric)
            || rest.strip_prefix(['.', '-']).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        start.eq_ignore_ascii_case(id) && !goes_on
    })
}

/// Where each cell of a table row is; nothing for another line.
pub(crate) fn cells(line: &str) -> Vec<Range<usize>> {
    if !line.trim_start().starts_with('|') {
        return Vec::new();
    }
    let bars = line.match_indices('|').map(|(index, _)| index).filter(|&index| !line[..index].ends_with('\\'));
    let bars: Vec<_> = bars.chain((!line.ends_with('|')).then_some(line.len())).collect();
    bars.windows(2).map(|pair| pair[0] + 1..pair[1]).collect()
}

pub(crate) fn cell(line: &str, column: usize) -> &str {
    cells(line).get(column).map_or("", |range| line[range.clone()].trim())
}

/// The headings of the table that the latest line belongs to.
#[derive(Default)]
pub(crate) struct Table {
    headings: Vec<String>,
}

impl Table {
    /// Takes the next line of the file, and says whether it is a row below a table's headings.
    pub(crate) fn feed(&mut self, line: &str) -> bool {
        let cells = cells(line);
        let is_row = !cells.is_empty() && !self.headings.is_empty();
        if !is_row {
            self.headings = cells.into_iter().map(|cell| undecorated(&line[cell]).to_lowercase()).collect();
        }
        is_row
    }

    /// Whether this lists phases or their progress, as opposed to risks, decisions or requirements by phase.
    pub(crate) fn is_about_phases(&self) -> bool {
        const KNOWN: &str = "phase name title goal description milestone plans status completed complete date \
            requirements success criteria depends dependencies progress started notes";
        let is_known =
            |heading: &String| heading.is_empty() || KNOWN.split(' ').any(|word| starts_with_id(heading, word));
        let has_counts = self.column("plans").is_some() && self.column("status").is_some();
        self.column("phase").is_some_and(|column| column == 0 || self.column("requirements") != Some(0))
            && (has_counts || self.headings.iter().all(is_known))
    }

    /// The column whose heading starts with the whole of `word`.
    pub(crate) fn column(&self, word: &str) -> Option<usize> {
        self.headings.iter().position(|heading| starts_with_id(heading, word))
    }
}
