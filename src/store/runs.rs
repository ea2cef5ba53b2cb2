//! The records of runs, phases and plans.

use std::path::Path;

use rusqlite::{Connection, OptionalExtension, Params, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::database::Json;
use super::{Store, StoreError};
use crate::event::{AgentRun, PhaseRecord, PlanRecord, RunId, RunRecord, Usage};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct StoredRun {
    pub run: RunRecord,
    pub phases: Vec<PhaseRecord>,
    pub plans: Vec<PlanRecord>,
}

impl StoredRun {
    pub(crate) fn agents(&self) -> impl Iterator<Item = &AgentRun> {
        let plans = self.plans.iter().chain(&self.run.repairs);
        plans.flat_map(|plan| &plan.agents).chain(self.phases.iter().flat_map(|phase| &phase.agents))
    }

    /// Of this run alone: its records also hold what earlier runs did to the same plans.
    pub(crate) fn usage(&self) -> Usage {
        self.agents().filter(|agent| agent.started >= self.run.started).map(|agent| agent.usage).sum()
    }
}

/// A record that has a place in a run, and a path that identifies it across runs.
pub(crate) trait Part: Serialize + DeserializeOwned {
    const TABLE: &'static str;

    fn path(&self) -> &Path;
}

impl Part for PlanRecord {
    const TABLE: &'static str = "plans";

    fn path(&self) -> &Path {
        &self.path
    }
}

impl Part for PhaseRecord {
    const TABLE: &'static str = "phases";

    fn path(&self) -> &Path {
        &self.dir
    }
}

impl Store {
    /// The latest first.
    pub(crate) fn runs(&self) -> Result<Vec<RunRecord>, StoreError> {
        Ok(records(&self.connection(), "SELECT record FROM runs ORDER BY turn DESC", [])?)
    }

    pub(crate) fn latest_run(&self) -> Result<Option<RunRecord>, StoreError> {
        Ok(record(&self.connection(), "SELECT record FROM runs ORDER BY turn DESC LIMIT 1", []).optional()?)
    }

    pub(crate) fn run(&self, id: &RunId) -> Result<Option<RunRecord>, StoreError> {
        Ok(run_record(&self.connection(), id).optional()?)
    }

    pub(crate) fn with_parts(&self, run: RunRecord) -> Result<StoredRun, StoreError> {
        Ok(StoredRun { phases: self.parts(&run.id)?, plans: self.parts(&run.id)?, run })
    }

    pub(crate) fn parts<P: Part>(&self, run: &RunId) -> Result<Vec<P>, StoreError> {
        let query = format!("SELECT record FROM {} WHERE run = ?1 ORDER BY position", P::TABLE);
        Ok(records(&self.connection(), &query, [run.as_str()])?)
    }

    pub(crate) fn part<P: Part>(&self, run: &RunId, index: usize) -> Result<P, StoreError> {
        Ok(part(&self.connection(), run, index)?)
    }

    /// What the last run that had the plan or phase at `path` knew of it.
    pub(crate) fn latest_part<P: Part>(&self, path: &Path) -> Result<Option<P>, StoreError> {
        Ok(self.latest_parts(path)?.pop())
    }

    /// The same for a file that may hold several plans.
    pub(crate) fn latest_parts<P: Part>(&self, path: &Path) -> Result<Vec<P>, StoreError> {
        let table = P::TABLE;
        let last =
            format!("SELECT run FROM {table} JOIN runs ON runs.id = run WHERE path = ?1 ORDER BY turn DESC LIMIT 1");
        let query = format!("SELECT record FROM {table} WHERE path = ?1 AND run = ({last}) ORDER BY position");
        Ok(records(&self.connection(), &query, [path.to_string_lossy()])?)
    }
}

/// Stores a run as the latest, in place of whatever it held before.
pub(super) fn put_run(db: &Connection, stored: &StoredRun) -> rusqlite::Result<()> {
    db.execute(
        "INSERT INTO runs (id, turn, record) VALUES (?1, (SELECT coalesce(max(turn), 0) + 1 FROM runs), ?2)
         ON CONFLICT (id) DO UPDATE SET turn = excluded.turn, record = excluded.record",
        params![stored.run.id.as_str(), Json(&stored.run)],
    )?;
    put_parts(db, &stored.run.id, &stored.phases)?;
    put_parts(db, &stored.run.id, &stored.plans)
}

fn put_parts<P: Part>(db: &Connection, run: &RunId, parts: &[P]) -> rusqlite::Result<()> {
    db.execute(&format!("DELETE FROM {} WHERE run = ?1", P::TABLE), [run.as_str()])?;
    let mut insert =
        db.prepare(&format!("INSERT INTO {} (run, position, path, record) VALUES (?1, ?2, ?3, ?4)", P::TABLE))?;
    for (position, part) in (0_i64..).zip(parts) {
        insert.execute(params![run.as_str(), position, part.path().to_string_lossy(), Json(part)])?;
    }
    Ok(())
}

pub(super) fn update_run(db: &Connection, id: &RunId, change: impl FnOnce(&mut RunRecord)) -> rusqlite::Result<()> {
    let mut record = run_record(db, id)?;
    change(&mut record);
    db.execute("UPDATE runs SET record = ?2 WHERE id = ?1", params![id.as_str(), Json(&record)]).map(drop)
}

fn run_record(db: &Connection, id: &RunId) -> rusqlite::Result<RunRecord> {
    record(db, "SELECT record FROM runs WHERE id = ?1", [id.as_str()])
}

pub(super) fn part<P: Part>(db: &Connection, run: &RunId, index: usize) -> rusqlite::Result<P> {
    let query = format!("SELECT record FROM {} WHERE run = ?1 AND position = ?2", P::TABLE);
    record(db, &query, params![run.as_str(), index as i64])
}

pub(super) fn update_part<P: Part>(
    db: &Connection,
    run: &RunId,
    index: usize,
    change: impl FnOnce(&mut P),
) -> rusqlite::Result<()> {
    let mut record = part::<P>(db, run, index)?;
    change(&mut record);
    let update = format!("UPDATE {} SET record = ?3 WHERE run = ?1 AND position = ?2", P::TABLE);
    db.prepare_cached(&update)?.execute(params![run.as_str(), index as i64, Json(&record)]).map(drop)
}

/// The JSON in the first column of a query's first row.
pub(super) fn record<T: DeserializeOwned>(db: &Connection, query: &str, params: impl Params) -> rusqlite::Result<T> {
    db.prepare_cached(query)?.query_row(params, |row| row.get(0)).map(|Json(record)| record)
}

/// The JSON in the first column of each row.
pub(super) fn records<T: DeserializeOwned>(
    db: &Connection,
    query: &str,
    params: impl Params,
) -> rusqlite::Result<Vec<T>> {
    db.prepare_cached(query)?.query_map(params, |row| row.get(0).map(|Json(record)| record))?.collect()
}
