//! Reading an agent's log, which may be a copy from another machine.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use serde::Serialize;

use crate::text;

const TRANSCRIPT_PIECE: u64 = 256 * 1024;
/// A page that begins inside a longer line keeps that line's end.
const LONGEST_SKIPPED_LINE: usize = 4096;

#[derive(Debug, Clone)]
pub(crate) struct Log(pub PathBuf);

/// Sizes and offsets are in bytes.
#[derive(Debug, Clone, Copy)]
pub(crate) enum LogRange {
    /// The end, after a line that says so if anything is left out.
    Tail(u64),
    Page {
        limit: u64,
        before: Option<u64>,
    },
}

/// A log from the byte `start` up to `end`.
#[derive(Debug, Clone, Default, Serialize, utoipa::ToSchema)]
pub(crate) struct LogPage {
    pub log: String,
    pub start: u64,
    pub end: u64,
    /// Of the whole log.
    pub size: u64,
}

impl Log {
    /// The next printable lines, and the offset to go on from. At the end, the offset stays the same.
    pub(crate) fn transcript(&self, offset: u64) -> (String, u64) {
        let mut bytes = self.read(offset, TRANSCRIPT_PIECE);
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(bytes.len(), |end| end + 1));
        (text::printable(&String::from_utf8_lossy(&bytes)), offset + bytes.len() as u64)
    }

    pub(crate) fn page(&self, range: LogRange) -> LogPage {
        let size = self.0.metadata().map_or(0, |log| log.len());
        let (limit, end) = match range {
            LogRange::Tail(limit) => (limit, size),
            LogRange::Page { limit, before } => (limit, before.unwrap_or(size).min(size)),
        };
        let from = end.saturating_sub(limit);
        let bytes = self.read(from, end - from);
        let first_break = bytes.iter().take(LONGEST_SKIPPED_LINE).position(|&byte| byte == b'\n');
        let skipped = first_break.map(|at| at + 1).filter(|&next| from > 0 && next < bytes.len()).unwrap_or(0);
        let (start, mut log) = (from + skipped as u64, text::printable(&String::from_utf8_lossy(&bytes[skipped..])));
        if start > 0 && matches!(range, LogRange::Tail(_)) {
            log.insert_str(0, &format!("[{start} earlier bytes are left out]\n"));
        }
        LogPage { log, start, end, size }
    }

    fn read(&self, offset: u64, length: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        if let Ok(mut log) = File::open(&self.0) {
            let _ = log.seek(SeekFrom::Start(offset)).and_then(|_| log.take(length).read_to_end(&mut bytes));
        }
        bytes
    }
}
