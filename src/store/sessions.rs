//! The records of the architect's, tickets' and team members' sessions.

use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::database::Json;
use super::runs::records;
use super::{Store, StoreError};

impl Store {
    /// Adds or replaces a record. It keeps its place among those of its subject.
    pub(crate) fn put_session(&self, handle: &str, subject: &str, record: &impl Serialize) -> Result<(), StoreError> {
        let upsert = "INSERT INTO sessions (handle, subject, record) VALUES (?1, ?2, ?3) \
                      ON CONFLICT (handle) DO UPDATE SET record = excluded.record";
        self.connection().execute(upsert, params![handle, subject, Json(record)])?;
        Ok(())
    }

    pub(crate) fn delete_session(&self, handle: &str) -> Result<(), StoreError> {
        self.connection().execute("DELETE FROM sessions WHERE handle = ?1", [handle])?;
        Ok(())
    }

    pub(crate) fn session<T: DeserializeOwned>(&self, handle: &str) -> Result<Option<T>, StoreError> {
        Ok(records(&self.connection(), "SELECT record FROM sessions WHERE handle = ?1", [handle])?.pop())
    }

    pub(crate) fn latest_session<T: DeserializeOwned>(&self, subject: &str) -> Result<Option<T>, StoreError> {
        let query = "SELECT record FROM sessions WHERE subject = ?1 ORDER BY rowid DESC LIMIT 1";
        Ok(records(&self.connection(), query, [subject])?.pop())
    }

    /// Newest first.
    pub(crate) fn sessions<T: DeserializeOwned>(&self) -> Result<Vec<T>, StoreError> {
        Ok(records(&self.connection(), "SELECT record FROM sessions ORDER BY rowid DESC", [])?)
    }
}
