//! A plan's record, and the events that have changed it since it was recalled.

use jiff::Timestamp;

use crate::event::{PlanEvent, PlanRecord, Revision};

/// The record cannot be changed but by an event.
pub(super) struct Revised {
    record: PlanRecord,
    events: Vec<PlanEvent>,
}

impl Revised {
    pub(super) fn new(record: PlanRecord) -> Self {
        Self { record, events: Vec::new() }
    }

    pub(super) fn record(&self) -> &PlanRecord {
        &self.record
    }

    /// An event that changes nothing is not kept.
    pub(super) fn emit(&mut self, event: PlanEvent) {
        let before = self.record.clone();
        self.record.apply(Timestamp::now(), &event);
        if self.record != before {
            self.events.push(event);
        }
    }

    pub(super) fn revise(&mut self, revision: Revision) {
        self.emit(PlanEvent::Revised { revision });
    }

    pub(super) fn warn(&mut self, text: String) {
        self.emit(PlanEvent::Warning { text });
    }

    pub(super) fn into_events(self) -> Vec<PlanEvent> {
        self.events
    }
}
