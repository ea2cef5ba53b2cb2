//! Scratch projects, scripted agents and waiting.

mod plan;
pub(crate) mod real;
mod sandbox;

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

/// A path in the planwave checkout.
pub(crate) fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The project folders of the corpus of other people's plans, if it lies beside the checkout.
pub(crate) fn corpus() -> Option<Vec<PathBuf>> {
    let Ok(entries) = std::fs::read_dir(in_checkout("../shared/corpus")) else {
        eprintln!("skipped: there is no corpus beside the checkout");
        return None;
    };
    let mut projects: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    projects.sort();
    Some(projects)
}
