//! Asking blocking work on other threads to stop.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

/// Clones share one flag. Once raised, it stays raised.
#[derive(Clone, Default)]
pub(crate) struct StopFlag(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    raised: bool,
    watchers: HashMap<u64, Box<dyn FnOnce() + Send>>,
    next_key: u64,
}

impl StopFlag {
    pub(crate) fn raise(&self) {
        let watchers = {
            let mut state = self.state();
            state.raised = true;
            std::mem::take(&mut state.watchers)
        };
        watchers.into_values().for_each(|wake| wake());
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.state().raised
    }

    /// Sleeps, but no longer than until the flag is raised. Returns whether it is raised.
    pub(crate) fn sleep(&self, duration: Duration) -> bool {
        let (sender, raised) = mpsc::channel();
        let _watch = self.watch(move || _ = sender.send(()));
        raised.recv_timeout(duration).is_ok()
    }

    /// Calls `wake` when the flag is raised, at once if it already is, unless the [`Watch`] was dropped.
    pub(crate) fn watch(&self, wake: impl FnOnce() + Send + 'static) -> Watch {
        let mut state = self.state();
        let key = state.next_key;
        state.next_key += 1;
        if state.raised {
            drop(state);
            wake();
        } else {
            state.watchers.insert(key, Box::new(wake));
        }
        Watch { flag: self.clone(), key }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for StopFlag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StopFlag").field(&self.is_raised()).finish()
    }
}

#[must_use = "dropping it ends the watch"]
pub(crate) struct Watch {
    flag: StopFlag,
    key: u64,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.flag.state().watchers.remove(&self.key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn raising_wakes_a_sleeper() {
        let flag = StopFlag::default();
        assert!(!flag.sleep(Duration::from_millis(1)));
        std::thread::scope(|scope| {
            let sleeper = scope.spawn(|| flag.sleep(Duration::MAX));
            flag.raise();
            assert!(sleeper.join().unwrap());
        });
        assert!(flag.is_raised() && flag.sleep(Duration::MAX));
    }
}
