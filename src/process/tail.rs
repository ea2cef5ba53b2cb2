//! The end of a stream, in bounded memory.

use std::collections::VecDeque;

#[derive(Debug)]
pub(crate) struct Tail {
    bytes: VecDeque<u8>,
    limit: usize,
}

impl Tail {
    pub(crate) fn new(limit: usize) -> Self {
        Self { bytes: VecDeque::new(), limit }
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        let bytes = &bytes[bytes.len().saturating_sub(self.limit)..];
        self.bytes.drain(..(self.bytes.len() + bytes.len()).saturating_sub(self.limit));
        self.bytes.extend(bytes);
    }

    pub(crate) fn text(&self) -> String {
        let (older, newer) = self.bytes.as_slices();
        String::from_utf8_lossy(&[older, newer].concat()).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_end_is_kept() {
        let mut tail = Tail::new(4);
        tail.push(b"abc");
        tail.push(b"de");
        assert_eq!(tail.text(), "bcde");
        tail.push(b"0123456789");
        assert_eq!(tail.text(), "6789");
    }
}
