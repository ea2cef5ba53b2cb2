//! Killing the runner at random moments.

use std::time::{Duration, Instant};

use super::{Ran, Sandbox};

/// A number from the environment, with which a soak is made longer or different.
pub(crate) fn number(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Counts kills across projects. `SOAK_KILLS` and `SOAK_SEED` set how many, and when.
pub(crate) struct Kills {
    pub(crate) made: u64,
    wanted: u64,
    /// The longest that a runner lives while kills are due.
    within: Duration,
    random: fastrand::Rng,
}

impl Kills {
    pub(crate) fn new(by_default: u64, within: Duration) -> Self {
        let random = fastrand::Rng::with_seed(number("SOAK_SEED", 1));
        Self { made: 0, wanted: number("SOAK_KILLS", by_default), within, random }
    }

    pub(crate) fn are_due(&self) -> bool {
        self.made < self.wanted
    }

    /// Starts `command` again after each kill, until it ends by itself.
    pub(crate) fn run(&mut self, sandbox: &Sandbox, command: &[&str]) -> Ran {
        loop {
            let mut running = sandbox.start(command);
            let moment = Instant::now() + self.within.mul_f64(self.random.f64());
            while !running.has_ended() && (!self.are_due() || Instant::now() < moment) {
                std::thread::sleep(Duration::from_millis(1));
            }
            if running.has_ended() {
                return running.finish();
            }
            self.made += 1;
        }
    }
}
