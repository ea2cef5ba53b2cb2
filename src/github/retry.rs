//! Asking GitHub again after a failure that passes by itself.

use std::fmt::Display;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use crate::process::StopFlag;

/// In seconds.
const PAUSES: [u64; 5] = [1, 4, 15, 40, 120];

#[derive(Debug, Clone)]
pub(crate) struct Retry {
    pub stop: StopFlag,
    pauses: &'static [u64],
}

impl Retry {
    /// Before a run begins, somebody is waiting for the answer.
    pub(crate) fn never() -> Self {
        Self { stop: StopFlag::default(), pauses: &[] }
    }

    pub(crate) fn until(stop: &StopFlag) -> Self {
        Self { stop: stop.clone(), pauses: &PAUSES }
    }

    /// `request` must be safe to repeat.
    pub(crate) fn run<T, E: Display>(&self, request: impl Fn() -> Result<T, E>) -> Result<T, E> {
        for &pause in self.pauses {
            match request() {
                Err(error) if is_transient(&error) && !self.stop.sleep(Duration::from_secs(pause)) => {}
                outcome => return outcome,
            }
        }
        request()
    }
}

/// Whether `gh` or git blames the server or the network.
pub(super) fn is_transient(error: &impl Display) -> bool {
    static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
        let signs = concat!(
            r"(?:HTTP|status code:|returned error:) 5\d\d|Something went wrong while|error connecting to|dial tcp",
            r"|Could not resolve host|Failed to connect to|[Cc]onnection (?:reset|timed out)|(?:i/o|handshake) timeout",
        );
        Regex::new(signs).expect("the pattern is valid")
    });
    SIGNS.is_match(&error.to_string())
}
