//! Measuring time limits without the time in which the whole machine stood still.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// A longer gap between two readings means that we did not run, and so neither did what we watch.
const LONGEST_GAP: Duration = Duration::from_secs(1);

/// A paused container or virtual machine keeps its clock running, which a plain [`Instant`] would count.
#[derive(Debug)]
pub(crate) struct Stopwatch {
    read_at: Cell<Instant>,
    counted: Cell<Duration>,
}

impl Stopwatch {
    /// It must be read about this often.
    pub(crate) const INTERVAL: Duration = Duration::from_millis(200);

    pub(crate) fn start() -> Self {
        Self { read_at: Cell::new(Instant::now()), counted: Cell::default() }
    }

    pub(crate) fn elapsed(&self) -> Duration {
        let now = Instant::now();
        let gap = now - self.read_at.replace(now);
        self.counted.update(|counted| counted + if gap > LONGEST_GAP { Self::INTERVAL } else { gap });
        self.counted.get()
    }

    /// The time since an earlier reading.
    pub(crate) fn since(&self, reading: Duration) -> Duration {
        self.elapsed().saturating_sub(reading)
    }
}
