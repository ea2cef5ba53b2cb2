//! Opening the database, and its format's versions.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode, ToSql, Transaction, TransactionBehavior};
use rusqlite_migration::{M, Migrations};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{ErrorKind, Fault};
use crate::workspace::{Repo, WorkspaceError};

const FILE: &str = "state.db";

/// A released migration is never edited; a change of format is one more line here.
const MIGRATIONS: &[M<'static>] = &[
    M::up(include_str!("migrations/001-initial.sql")),
    M::up(include_str!("migrations/002-events-explain-records.sql")),
];

#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("the run database `{}` has format {found}, and this planwave knows only up to {}", path.display(), MIGRATIONS.len())]
    TooNew { path: PathBuf, found: u32 },
    #[error("could not open the run database `{}`: {cause}", path.display())]
    Open { path: PathBuf, cause: Box<rusqlite_migration::Error> },
    #[error("the run database `{}` is damaged: {found}", path.display())]
    Damaged { path: PathBuf, found: String },
    #[error("the run database failed: {0}")]
    Query(rusqlite::Error),
    #[error(transparent)]
    Workspace(#[from] WorkspaceError),
}

// Not `#[from]`: SQLite's errors repeat themselves in their causes.
impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Damaged { path: FILE.into(), found: error.to_string() }
            }
            _ => Self::Query(error),
        }
    }
}

impl Fault for StoreError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::TooNew { .. } => (ErrorKind::Usage, "store_too_new"),
            Self::Open { .. } | Self::Damaged { .. } => (ErrorKind::Unavailable, "store_unreadable"),
            Self::Query(_) => (ErrorKind::Failed, "store_error"),
            Self::Workspace(error) => error.class(),
        }
    }

    fn help(&self) -> Option<String> {
        match self {
            Self::TooNew { .. } => Some("upgrade planwave".into()),
            Self::Open { .. } | Self::Damaged { .. } => {
                Some("move the file away to start afresh, with its `-wal` and `-shm` files; it is under `planwave/` in your git folder, and landed work and branches do not depend on it".into())
            }
            Self::Query(_) | Self::Workspace(_) => None,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Store(Mutex<Connection>);

impl Store {
    pub(crate) fn open(repo: &Repo) -> Result<Self, StoreError> {
        let path = repo.state_dir().join(FILE);
        // SQLite does not wait for another process that is switching the journal mode.
        let _turn = repo.lock("store")?;
        let unreadable = |cause| StoreError::Open { path: path.clone(), cause: Box::new(cause) };
        let (mut connection, found) = connect(&path).map_err(|error| unreadable(error.into()))?;
        if found as usize > MIGRATIONS.len() {
            return Err(StoreError::TooNew { path, found });
        }
        if (found as usize) < MIGRATIONS.len() {
            Migrations::from_slice(MIGRATIONS).to_latest(&mut connection).map_err(unreadable)?;
        }
        Ok(Self(Mutex::new(connection)))
    }

    /// Reads every page, so that damage shows before an agent is paid rather than in the night.
    pub(crate) fn check(&self) -> Result<(), StoreError> {
        let db = self.connection();
        let found = db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0)).map_err(StoreError::from);
        match found {
            Ok(found) if found == "ok" => Ok(()),
            Ok(found) | Err(StoreError::Damaged { found, .. }) => {
                Err(StoreError::Damaged { path: db.path().unwrap_or(FILE).into(), found })
            }
            Err(error) => Err(error),
        }
    }

    pub(super) fn connection(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `change` as one transaction that holds the write lock from its first read.
    pub(super) fn write<T>(&self, change: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        let mut connection = self.connection();
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let value = change(&transaction)?;
        transaction.commit()?;
        Ok(value)
    }
}

fn connect(path: &std::path::Path) -> rusqlite::Result<(Connection, u32)> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(60))?;
    // With a write-ahead log, this survives any kill, and a power cut loses only the last moments.
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")?;
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    Ok((connection, version))
}

/// A value in a JSON column.
pub(super) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let json = serde_json::to_string(&self.0);
        json.map(ToSqlOutput::from).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}
