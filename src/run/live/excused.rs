//! The failures that people and reviewers have accepted, so that nobody is asked about one twice.

use std::sync::{Mutex, PoisonError};

use super::Recorder;
use crate::error::Error;
use crate::event::{CheckRun, PlanRecord};

/// How many earlier runs are looked through, besides this one.
const RUNS: usize = 20;

/// Read from the store when first needed, and again after a plan has added to them.
#[derive(Default)]
pub(crate) struct Excused(Mutex<Option<Vec<CheckRun>>>);

impl Excused {
    pub(crate) fn get(&self, recorder: &Recorder) -> Result<Vec<CheckRun>, Error> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if known.is_none() {
            let (mut runs, mut all) = (recorder.store.runs()?, Vec::new());
            runs.sort_by_key(|run| std::cmp::Reverse(run.started));
            for run in runs.iter().take(RUNS + 1) {
                all.extend(recorder.store.parts::<PlanRecord>(&run.id)?.into_iter().flat_map(|plan| plan.excused));
            }
            *known = Some(all);
        }
        Ok(known.clone().unwrap_or_default())
    }

    pub(crate) fn note_more(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}
