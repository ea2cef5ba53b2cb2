//! A launch's log, of bounded size. A full disk must not end an agent, so failures to write are ignored.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use crate::process::Tail;

const LIMIT: usize = 8 * 1024 * 1024;
const KEPT_END: usize = 32 * 1024;

pub(super) struct Log {
    file: File,
    written: usize,
    /// The end of what came after the limit.
    overflow: Tail,
}

impl Log {
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        let file = File::options().append(true).create(true).open(path)?;
        Ok(Self { file, written: 0, overflow: Tail::new(KEPT_END) })
    }

    /// For a program that writes to the log by itself.
    pub(super) fn share(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    pub(super) fn write(&mut self, lines: &str) {
        if self.written >= LIMIT {
            return self.overflow.push(lines.as_bytes());
        }
        self.written += lines.len();
        let _ = self.file.write_all(lines.as_bytes());
        if self.written >= LIMIT {
            let _ = self.file.write_all(b"[the log is full; its last lines follow when the agent ends]\n");
        }
    }

    /// Records a sign of life that wrote nothing.
    pub(super) fn touch(&self) {
        let _ = self.file.set_modified(SystemTime::now());
    }

    pub(super) fn close(mut self) {
        let _ = self.file.write_all(self.overflow.text().as_bytes());
    }
}
