//! Text as plain words, for matching phrases.

/// Lowercase words without code spans or punctuation, each between spaces.
pub(crate) struct Words(String);

impl Words {
    pub(crate) fn of(text: &str) -> Self {
        let prose = prose(text).to_lowercase();
        Self::joined(prose.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()))
    }

    fn joined<'w>(words: impl Iterator<Item = &'w str>) -> Self {
        Self(words.fold(" ".to_owned(), |all, word| all + word + " "))
    }

    pub(crate) fn has(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.0.contains(&format!(" {phrase} ")))
    }

    pub(crate) fn starts(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.0.starts_with(&format!(" {phrase} ")))
    }

    pub(crate) fn is(&self, phrases: &[&str]) -> bool {
        phrases.contains(&self.0.trim())
    }

    pub(super) fn ends(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.0.ends_with(&format!(" {phrase} ")))
    }

    /// The words after the one of `phrases` that these start with.
    pub(super) fn after(&self, phrases: &[&str]) -> Option<Self> {
        let rest = phrases.iter().find_map(|phrase| self.0.strip_prefix(&format!(" {phrase} ")))?;
        Some(Self(format!(" {rest}")))
    }

    pub(super) fn without_first(&self, words: &[&str]) -> Self {
        Self::joined(self.0.split_whitespace().skip_while(|word| words.contains(word)))
    }

    /// Each word stands between spaces.
    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}

pub(crate) fn prose(text: &str) -> String {
    text.split('`').step_by(2).collect::<Vec<_>>().join(" code ")
}

pub(super) fn clauses(text: &str) -> Vec<Words> {
    prose(text).split(|c| "()[]（）,;:：.-–—".contains(c)).map(Words::of).collect()
}
