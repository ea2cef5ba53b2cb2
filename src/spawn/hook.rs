//! What a harness's hooks run: it passes their JSON on to the supervisor through a file, which a sandbox allows.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};

use serde_json::Value;

/// The first argument; then come the events file and, unless it is on standard input, the event.
pub(crate) const HOOK_COMMAND: &str = "__hook";

pub(crate) fn hook(args: &[OsString]) -> io::Result<()> {
    let (path, event): (_, Value) = match args {
        [path] => (path, serde_json::from_reader(io::stdin().lock())?),
        [path, event] => (path, serde_json::from_slice(event.as_encoded_bytes())?),
        _ => return Err(io::ErrorKind::InvalidInput.into()),
    };
    // One write, so that hooks that run together do not mix their lines.
    File::options().append(true).create(true).open(path)?.write_all(format!("{event}\n").as_bytes())
}
