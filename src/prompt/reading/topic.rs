//! Tells how much a line has to do with a plan, by the words that they share.

use std::collections::{HashMap, HashSet};

/// Shorter words, and these, say nothing about a subject.
const SHORTEST: usize = 4;
const COMMON: &[&str] = &[
    "phase", "plan", "task", "with", "that", "this", "from", "into", "when", "then", "must", "should", "will", "have",
    "each", "only", "also", "file", "files", "test", "tests", "used", "uses", "than", "after", "before", "there",
    "which", "instead", "existing", "done", "verify", "action", "name", "type", "context", "summary", "research",
    "planning",
];

pub(super) struct Topic {
    words: HashSet<String>,
    /// What has been quoted. STATE.md repeats the decisions of summaries.
    told: Vec<String>,
}

impl Topic {
    pub(super) fn of(text: &str) -> Self {
        Self { words: words(text).collect(), told: Vec::new() }
    }

    pub(super) fn tell(&mut self, lines: &[String]) {
        self.told.extend_from_slice(lines);
    }

    pub(super) fn is_told(&self, line: &str) -> bool {
        self.told.iter().any(|told| told.ends_with(line))
    }

    /// A score for each text. A word counts for less the more of them hold it, and an identifier for more.
    pub(super) fn scores(&self, texts: &[&str]) -> Vec<f64> {
        let shared: Vec<Vec<String>> = texts.iter().map(|text| self.shared_with(text)).collect();
        let mut spread: HashMap<&str, f64> = HashMap::new();
        for word in shared.iter().flatten() {
            *spread.entry(word).or_default() += 1.0;
        }
        let weight = |word: &String| if word.contains(['_', '.', '/']) { 3.0 } else { 1.0 } / spread[word.as_str()];
        shared.iter().map(|words| words.iter().map(weight).sum()).collect()
    }

    fn shared_with(&self, text: &str) -> Vec<String> {
        let mut shared: Vec<String> = words(text).filter(|word| self.words.contains(word)).collect();
        shared.sort_unstable();
        shared.dedup();
        shared
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.' | '/'));
    let words = words.map(|word| word.trim_matches(['.', '/', '_'])).filter(|word| word.len() >= SHORTEST);
    let telling = words.map(str::to_lowercase).filter(|word| !COMMON.contains(&word.as_str()));
    telling.map(|word| word.strip_suffix('s').map_or_else(|| word.clone(), str::to_owned))
}
