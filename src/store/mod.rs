//! SQLite: runs, their recordings and their reports.
//!
//! Writes are queued and return at once; a commit waits until they are on disk and
//! reports any failure. Reads block, and see what has been committed.

mod audits;
mod claims;
mod earlier;
mod folder;
mod history;
mod jobs;
mod packing;
mod past;
pub(crate) mod portable;
mod prune;
mod runs;
#[cfg(test)]
pub(crate) mod samples;
mod schema;
mod space;
mod spending;
mod writer;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use earlier::StoredEntry;
pub(crate) use history::Summary;
pub(crate) use jobs::Detail;
pub(crate) use jobs::JobLog;
use parking_lot::Mutex;
pub(crate) use prune::Pruned;
pub(crate) use runs::new_run_id;
use rusqlite::Connection;
use tempfile::TempDir;

use crate::limits::blocking;

const FILE_NAME: &str = "asrs.sqlite";

/// Why the store cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum StoreError {
    #[error("cannot open the store in {folder}: {cause}. Choose a folder that you can write to with --out")]
    Open { folder: PathBuf, cause: String },
    #[error("there is no store in {0}. Name the folder of an earlier run with --out")]
    Missing(PathBuf),
    #[error(
        "the store has format {found}, written by a newer asrs; this one reads up to {known}. Upgrade asrs, or choose another folder with --out"
    )]
    Newer { found: u32, known: u32 },
    #[error(
        "cannot write to the store: {0}. Check the disk's free space and permissions, or choose another folder with --out"
    )]
    Write(String),
    #[error("another asrs process is already working on this run. Wait for it, or stop it and use --resume")]
    Busy,
    #[error("the store has no run {0:?}. `asrs history` lists the runs")]
    NoSuchRun(String),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error("the store is damaged")]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// A handle to one store. Clones share the writer.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    folder: PathBuf,
    readers: Mutex<Vec<Connection>>,
    writer: writer::Writer,
    /// Last, so that it is deleted after the connections have closed.
    _temporary: Option<TempDir>,
}

/// One entry of one run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryId {
    /// The run's id.
    pub run: String,
    /// The entry's position in the run's list, from 0.
    pub position: u32,
}

/// Sole use of a run, until this is dropped or the process dies.
pub struct RunLock(#[expect(dead_code, reason = "the open file is the lock")] File);

impl Store {
    /// Opens the store in `folder`, making it if need be.
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        Self::open_in(folder, None)
    }

    /// A store that is deleted when its last handle is dropped.
    pub fn temporary() -> Result<Self, StoreError> {
        let temporary = TempDir::with_prefix("asrs-store-")?;
        let folder = temporary.path().to_owned();
        Self::open_in(&folder, Some(temporary))
    }

    fn open_in(folder: &Path, temporary: Option<TempDir>) -> Result<Self, StoreError> {
        let open = || {
            self::folder::prepare(folder)?;
            // SQLite does not wait for a second process while it changes the journal mode.
            let setting_up = File::open(folder)?;
            setting_up.lock()?;
            let mut connection = schema::connect(&folder.join(FILE_NAME))?;
            schema::migrate(&mut connection)?;
            space::keep_reserve(folder);
            Ok(connection)
        };
        let connection = open().map_err(|error| match error {
            StoreError::Newer { .. } => error,
            _ => StoreError::Open { folder: folder.to_owned(), cause: error.to_string() },
        })?;
        let writer = writer::Writer::start(connection);
        Ok(Self(Arc::new(Shared {
            folder: folder.to_owned(),
            readers: Mutex::default(),
            writer,
            _temporary: temporary,
        })))
    }

    /// Opens a store for a command that has nothing to do without one.
    pub fn open_existing(folder: &Path) -> Result<Self, StoreError> {
        if folder.join(FILE_NAME).exists() { Self::open(folder) } else { Err(StoreError::Missing(folder.to_owned())) }
    }

    /// Where the store is.
    pub fn folder(&self) -> &Path {
        &self.0.folder
    }

    /// Waits until every write so far is on disk.
    pub(crate) async fn commit(&self) -> Result<(), StoreError> {
        self.0.writer.commit().await
    }

    /// Runs reads, which block, away from the async threads.
    pub(crate) async fn query<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Self) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        let store = self.clone();
        blocking(move || read(&store)).await
    }

    /// Refuses if another process holds the lock of this name.
    pub(crate) fn lock(&self, resume_key: &str) -> Result<RunLock, StoreError> {
        let folder = self.folder().join("locks");
        std::fs::create_dir_all(&folder)?;
        let file = File::create(folder.join(resume_key))?;
        match file.try_lock() {
            Ok(()) => Ok(RunLock(file)),
            Err(TryLockError::WouldBlock) => Err(StoreError::Busy),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T, StoreError>) -> Result<T, StoreError> {
        let idle = self.0.readers.lock().pop();
        let connection = idle.map_or_else(|| schema::connect(&self.folder().join(FILE_NAME)), Ok)?;
        let answer = query(&connection);
        self.0.readers.lock().push(connection);
        answer
    }
}

fn entry_id(connection: &Connection, place: &EntryId) -> rusqlite::Result<i64> {
    let mut select = connection.prepare_cached("SELECT id FROM entries WHERE run = ? AND position = ?")?;
    select.query_row((&place.run, place.position), |row| row.get(0))
}
