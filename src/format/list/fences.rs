//! Where a fenced code block ends.

use super::bullet::after_bullet;

/// A line that opens or closes a code block.
#[derive(Clone, Copy)]
pub(super) struct Fence<'a> {
    sign: char,
    length: usize,
    indent: usize,
    pub language: &'a str,
}

impl<'a> Fence<'a> {
    pub(super) fn of(line: &'a str) -> Option<Self> {
        let content = line.trim_start();
        // A block may open on the line of a bullet.
        let content = after_bullet(content).map_or(content, str::trim_start);
        let sign = content.chars().next().filter(|sign| matches!(sign, '`' | '~'))?;
        let info = content.trim_start_matches(sign);
        let (length, indent) = (content.len() - info.len(), line.len() - content.len());
        let language = info.split_whitespace().next().unwrap_or_default();
        (length >= 3 && !info.contains(sign)).then_some(Self { sign, length, indent, language })
    }

    /// Whether `other` opens a block just like this one, which only quoted Markdown can hold.
    pub(super) fn is_repeated_by(self, other: Self) -> bool {
        (self.sign, self.length, self.indent) == (other.sign, other.length, other.indent)
            && !other.language.is_empty()
            && !matches!(self.language, "" | "md" | "markdown" | "text")
    }

    /// The place in `rest`, the lines after this fence, of the one that closes it.
    ///
    /// Plans quote Markdown that has code blocks of its own, without lengthening the outer fence. So a fence with a
    /// language opens an inner block, unless the outer one would then never end.
    pub(super) fn end(self, rest: &[Option<Fence>], may_nest: &mut bool) -> Option<usize> {
        let is_peer = |other: &Fence| other.sign == self.sign && other.length >= self.length;
        let fences = rest.iter().enumerate().filter_map(|(place, fence)| Some((place, (*fence)?)));
        let mut peers = fences.filter(|(_, other)| is_peer(other) && other.indent <= self.indent + 3);
        let mut depth = 1;
        let nested = peers.clone().take_while(|_| *may_nest).find(|(_, other)| {
            depth += if other.language.is_empty() { -1 } else { 1 };
            depth == 0
        });
        // Searching to the end again for each later block would take quadratic time.
        *may_nest = nested.is_some();
        nested.or_else(|| peers.find(|(_, other)| other.language.is_empty())).map(|(place, _)| place)
    }
}
