//! Reading an agent's log, which may be a copy from another machine.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use crate::text;

const TRANSCRIPT_PIECE: u64 = 256 * 1024;

#[derive(Debug, Clone)]
pub(crate) struct Log(pub PathBuf);

impl Log {
    /// The next printable lines, and the offset to go on from. At the end, the offset stays the same.
    pub(crate) fn transcript(&self, offset: u64) -> (String, u64) {
        let mut bytes = Vec::new();
        if let Ok(mut log) = File::open(&self.0) {
            let _ = log.seek(SeekFrom::Start(offset)).and_then(|_| log.take(TRANSCRIPT_PIECE).read_to_end(&mut bytes));
        }
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(bytes.len(), |end| end + 1));
        (text::printable(&String::from_utf8_lossy(&bytes)), offset + bytes.len() as u64)
    }

    /// The whole transcript or, if it is longer than `limit` bytes, its end after a line that says so.
    pub(crate) fn transcript_tail(&self, limit: u64) -> String {
        let length = self.0.metadata().map_or(0, |log| log.len());
        let mut offset = length.saturating_sub(limit);
        let mut tail = if offset > 0 { format!("[{offset} earlier bytes are left out]\n") } else { String::new() };
        while offset < length
            && let (lines, next) = self.transcript(offset)
            && next != offset
        {
            tail += &lines;
            offset = next;
        }
        tail
    }
}
