//! Keeping enough of the disk free that the store can always be pruned. SQLite needs room even to delete.

use std::fs::File;
use std::io;
use std::path::Path;

use rusqlite::Connection;
use rustix::fs::{FallocateFlags, fallocate, statvfs};

use super::StoreError;

/// A file that holds room for pruning, in case another program fills the disk.
const RESERVE: &str = "asrs.sqlite-reserve";
const RESERVE_BYTES: u64 = 1 << 20;
/// Covers the pages that are still in SQLite's cache of 2 MB when a commit begins.
const MARGIN: u64 = 3 << 20;

/// The bytes that can be written, or as many as could be if the file system does not say.
pub(super) fn free_bytes(path: &Path) -> u64 {
    let disk = statvfs(path).ok().filter(|disk| disk.f_blocks > 0);
    disk.map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// The size of the database, with what is still only in its journal.
pub(super) fn database_bytes(connection: &Connection) -> rusqlite::Result<u64> {
    let mut select =
        connection.prepare_cached("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")?;
    select.query_row([], |row| row.get::<_, i64>(0)).map(i64::unsigned_abs)
}

/// Refuses a commit whose pages would fit in the journal, but could never be moved on into the database.
pub(super) fn require_room_to_commit(connection: &Connection) -> Result<(), StoreError> {
    let Some(file) = connection.path().map(Path::new) else { return Ok(()) };
    let growth = database_bytes(connection)?.saturating_sub(file.metadata()?.len());
    if free_bytes(file) < growth + MARGIN {
        return Err(io::Error::new(io::ErrorKind::StorageFull, "the disk is full; `asrs prune` frees old runs").into());
    }
    Ok(())
}

/// Sets the reserve aside, if it is not there and the disk has room to spare.
pub(super) fn keep_reserve(folder: &Path) {
    let path = folder.join(RESERVE);
    if path.exists() || free_bytes(folder) < 2 * (RESERVE_BYTES + MARGIN) {
        return;
    }
    let kept = File::create(path).and_then(|file| Ok(fallocate(file, FallocateFlags::empty(), 0, RESERVE_BYTES)?));
    if let Err(error) = kept {
        tracing::debug!(%error, "no room is reserved for pruning");
    }
}

pub(super) fn release_reserve(folder: &Path) -> io::Result<()> {
    match std::fs::remove_file(folder.join(RESERVE)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}
