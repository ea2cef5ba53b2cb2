//! Cutting a stream into whole lines of bounded length.

/// A longer line loses its middle, and keeps at least this much of each end.
const KEPT_END: usize = 16 * 1024;
const LIMIT: usize = 4 * KEPT_END;
/// For a protocol, where a message that is lost leaves both sides waiting.
const MESSAGE_LIMIT: usize = 16 * 1024 * 1024;
const GAP: &[u8] = b" [...] ";

#[derive(Default)]
pub(super) struct Lines {
    unfinished: Vec<u8>,
    /// Where the unfinished line was cut, if it was.
    gap: Option<usize>,
    holds_messages: bool,
}

impl Lines {
    pub(super) fn of_messages() -> Self {
        Self { holds_messages: true, ..Self::default() }
    }

    /// The lines that `bytes` completes.
    pub(super) fn push(&mut self, bytes: &[u8]) -> Option<String> {
        // Asked first, because this search is much faster than the one from the end.
        let end = bytes.contains(&b'\n').then(|| bytes.iter().rposition(|&byte| byte == b'\n')).flatten();
        let (complete, rest) = bytes.split_at(end.map_or(0, |end| end + 1));
        self.unfinished.extend(complete);
        let lines = end.map(|_| self.take());
        self.unfinished.extend(rest);
        if self.unfinished.len() > if self.holds_messages && self.gap.is_none() { MESSAGE_LIMIT } else { LIMIT } {
            self.cut();
        }
        lines
    }

    /// The unfinished line, as if it had ended.
    pub(super) fn flush(&mut self) -> Option<String> {
        (!self.unfinished.is_empty()).then(|| self.take() + "\n")
    }

    /// Whether the unfinished line reads like a question to a person, rather than half an event.
    pub(super) fn holds_prose(&self) -> bool {
        !self.unfinished.is_empty() && !self.unfinished.contains(&b'{')
    }

    fn take(&mut self) -> String {
        self.gap = None;
        let bytes = std::mem::take(&mut self.unfinished);
        String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }

    /// A long event is long because of one string. Cutting inside it, and inside no escape, leaves valid JSON.
    fn cut(&mut self) {
        let line = &self.unfinished;
        let clear_of_escapes = |near: usize| {
            (near - KEPT_END / 2..=near).rev().find(|&at| !line[at - 6..at].contains(&b'\\')).unwrap_or(near)
        };
        let start = self.gap.unwrap_or_else(|| clear_of_escapes(KEPT_END * 3 / 2));
        let end = clear_of_escapes(line.len() - KEPT_END);
        self.unfinished.splice(start..end, GAP.iter().copied());
        self.gap = Some(start);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn lines_come_whole() {
        let mut lines = Lines::default();
        assert_eq!(lines.push(b"a"), None);
        assert_eq!(lines.push(b"b\nc\nd").unwrap(), "ab\nc\n");
        assert_eq!(lines.flush().unwrap(), "d\n");
        assert_eq!(lines.flush(), None);
    }

    #[test]
    fn a_huge_event_keeps_its_fields_and_the_end_of_its_text() {
        let text = "a line of \"quotes\", \\ and é\u{1}\n".repeat(100_000) + "the end";
        let line = format!("{}\n", json!({"type": "result", "result": text, "cost": 1}));
        let mut lines = Lines::default();
        let kept = line.as_bytes().chunks(16 * 1024).find_map(|chunk| lines.push(chunk)).unwrap();
        assert!(kept.len() <= LIMIT + 16 * 1024);
        let event: Value = serde_json::from_str(&kept).unwrap();
        assert!(event["cost"] == 1 && event["result"].as_str().unwrap().ends_with("the end"));
    }
}
