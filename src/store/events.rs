//! The event log. An event and its effect on a record are written together or not at all.

use jiff::Timestamp;
use rusqlite::types::Type;
use rusqlite::{Connection, params};

use super::database::Json;
use super::runs::{StoredRun, part, put_run, update_part, update_run};
use super::{Store, StoreError};
use crate::event::{Dispatch, Entry, Event, PhaseRecord, PlanEvent, PlanRecord, RunEvent, RunId};

impl Store {
    pub(crate) fn append(&self, run: &RunId, event: Event) -> Result<Entry, StoreError> {
        self.write(|db| append(db, run, event))
    }

    /// Records a run as started from the records in `recalled`, and what `revisions` then make of them.
    /// Returns the id of the first entry.
    pub(crate) fn begin(&self, recalled: StoredRun, resumed: bool, revisions: Vec<Event>) -> Result<i64, StoreError> {
        self.write(|db| {
            put_run(db, &recalled)?;
            let StoredRun { run, phases, plans } = recalled;
            let id = run.id.clone();
            let first =
                append(db, &id, Event::Run { event: RunEvent::Started { resumed, target: run.target.clone() } })?;
            append(db, &id, Event::Run { event: RunEvent::Recalled { run: Box::new(run), phases, plans } })?;
            revisions.into_iter().try_for_each(|event| append(db, &id, event).map(drop))?;
            Ok(first.id)
        })
    }

    /// Appends a plan's event only if `allowed` holds at that moment, and says whether it did.
    pub(crate) fn append_if(
        &self,
        run: &RunId,
        index: usize,
        event: PlanEvent,
        allowed: impl FnOnce(&PlanRecord) -> bool,
    ) -> Result<bool, StoreError> {
        self.write(|db| {
            let record: PlanRecord = part(db, run, index)?;
            if !allowed(&record) {
                return Ok(false);
            }
            append(db, run, Event::Plan { index, plan: record.id, event }).map(|_| true)
        })
    }

    /// Appends what a worker has reported together with how far that goes, so that nothing is appended twice.
    pub(crate) fn relay(
        &self,
        run: &RunId,
        index: usize,
        events: Vec<PlanEvent>,
        reached: &Dispatch,
    ) -> Result<(), StoreError> {
        self.write(|db| {
            update_part(db, run, index, |plan: &mut PlanRecord| plan.dispatch = Some(reached.clone()))?;
            let plan = part::<PlanRecord>(db, run, index)?.id;
            events
                .into_iter()
                .try_for_each(|event| append(db, run, Event::Plan { index, plan: plan.clone(), event }).map(drop))
        })
    }

    /// At most `limit` of the run's entries whose id is above `after`.
    pub(crate) fn events(&self, run: &RunId, after: i64, limit: u32) -> Result<Vec<Entry>, StoreError> {
        let db = self.connection();
        let mut query =
            db.prepare_cached("SELECT id, at, event FROM events WHERE run = ?1 AND id > ?2 ORDER BY id LIMIT ?3")?;
        let entries = query.query_map(params![run.as_str(), after, limit], |row| {
            let at = row.get::<_, String>(1)?.parse::<Timestamp>();
            let at = at.map_err(|error| rusqlite::Error::FromSqlConversionFailure(1, Type::Text, error.into()))?;
            Ok(Entry { id: row.get(0)?, at, event: row.get::<_, Json<Event>>(2)?.0 })
        })?;
        Ok(entries.collect::<Result<_, _>>()?)
    }
}

fn append(db: &Connection, run: &RunId, event: Event) -> rusqlite::Result<Entry> {
    let at = Timestamp::now();
    match &event {
        Event::Plan { index, event, .. } => {
            update_part(db, run, *index, |plan: &mut PlanRecord| plan.apply(at, event))?
        }
        Event::Phase { index, event, .. } => {
            update_part(db, run, *index, |phase: &mut PhaseRecord| phase.apply(at, event))?
        }
        Event::Repair { index, event, .. } => update_run(db, run, |record| record.repairs[*index].apply(at, event))?,
        Event::Run { event } => update_run(db, run, |record| record.apply(at, event))?,
    }
    let mut insert = db.prepare_cached("INSERT INTO events (run, at, event) VALUES (?1, ?2, ?3)")?;
    let id = insert.insert(params![run.as_str(), at.to_string(), Json(&event)])?;
    Ok(Entry { id, at, event })
}
