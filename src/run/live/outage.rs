//! How long to wait for a provider that cannot be reached.

use std::time::{Duration, Instant};

use jiff::Timestamp;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_mins(5);

/// One harness's failures since it last worked.
#[derive(Debug, Clone, Copy)]
pub(super) struct Outage {
    pub noticed: Timestamp,
    /// This clock stops while the machine sleeps, so a laptop that wakes without its network is not out of time.
    began: Instant,
    pub failures: u32,
}

impl Outage {
    pub(super) fn begin() -> Self {
        Self { noticed: Timestamp::now(), began: Instant::now(), failures: 0 }
    }

    /// Counts a failure, and says how long to wait. `None` means that the time is up.
    pub(super) fn next_pause(&mut self, timeout: Duration) -> Option<Duration> {
        self.failures += 1;
        pause(self.failures, timeout.saturating_sub(self.began.elapsed()))
    }
}

fn pause(failures: u32, time_left: Duration) -> Option<Duration> {
    let doubled = FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(failures - 1));
    (!time_left.is_zero()).then_some(doubled.min(LONGEST_PAUSE).min(time_left))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_a_limit_and_the_last_try_comes_when_the_time_is_up() {
        for (failures, left, expected) in
            [(1, 9000, Some(1)), (4, 9000, Some(8)), (100, 9000, Some(300)), (100, 7, Some(7)), (2, 0, None)]
        {
            assert_eq!(pause(failures, Duration::from_secs(left)), expected.map(Duration::from_secs));
        }
    }
}
