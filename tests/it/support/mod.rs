//! Scratch projects, scripted agents and waiting.

pub(crate) mod github;
mod network;
mod plan;
pub(crate) mod real;
mod sandbox;
pub(crate) mod soak;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(crate) use plan::PlanFile;
pub(crate) use sandbox::{Ran, Running, Sandbox};

/// Polls until `condition` holds; panics after a time that only a real fault reaches.
#[track_caller]
pub(crate) fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Says whether a test may go on. A missing tool skips it, except in CI.
pub(crate) fn available(what: &str, present: bool) -> bool {
    assert!(present || std::env::var_os("CI").is_none(), "{what} is missing; see .ci/install");
    if !present {
        report_skip(what);
    }
    present
}

/// [`available`], for a program on `PATH`.
pub(crate) fn has(program: &str) -> bool {
    available(program, which::which(program).is_ok())
}

/// Not `eprintln!`, which the test harness hides for a test that passes.
pub(crate) fn report_skip(missing: &str) {
    let _ = writeln!(
        std::io::stderr(),
        "skipped {}: {missing} is missing",
        std::thread::current().name().unwrap_or("a test")
    );
}

/// A path in the planwave checkout.
pub(crate) fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The project folders of the corpus of other people's plans, if it lies beside the checkout.
pub(crate) fn corpus() -> Option<Vec<PathBuf>> {
    let Ok(entries) = std::fs::read_dir(in_checkout("../shared/corpus")) else {
        report_skip("the corpus beside the checkout");
        return None;
    };
    let mut projects: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    projects.sort();
    Some(projects)
}
