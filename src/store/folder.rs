//! Keeps the store's folder private. Recordings hold whole pages, perhaps of a site behind a password.

use std::fs::{DirBuilder, OpenOptions, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use super::FILE_NAME;

/// The folders that are made beside the database.
const FOLDERS: [&str; 2] = ["locks", "reports"];

/// Makes the folder and an empty database that only their owner can read, and keeps them out of Git.
pub(super) fn prepare(folder: &Path) -> io::Result<()> {
    if let Some(parent) = folder.parent() {
        std::fs::create_dir_all(parent)?;
    }
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    // SQLite gives its journal files the database's mode.
    let database = folder.join(FILE_NAME);
    match OpenOptions::new().write(true).create_new(true).mode(0o600).open(&database) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
        _ => {}
    }
    // A store that belongs to someone else, or is on a read-only disk, can still be used.
    if let Err(error) = hide_from_others(&database).and_then(|()| ignore_in_git(folder)) {
        tracing::warn!(%error, "the store could not be made private");
    }
    Ok(())
}

/// A group that has been given access keeps it.
fn hide_from_others(file: &Path) -> io::Result<()> {
    let mode = file.metadata()?.permissions().mode();
    if mode & 0o007 == 0 { Ok(()) } else { std::fs::set_permissions(file, Permissions::from_mode(mode & !0o007)) }
}

/// In a folder that also holds the user's own files, only ours are ignored. An existing file is left alone.
fn ignore_in_git(folder: &Path) -> io::Result<()> {
    let path = folder.join(".gitignore");
    if path.exists() {
        return Ok(());
    }
    let is_ours = |name: &str| name.starts_with(FILE_NAME) || FOLDERS.contains(&name);
    let mut is_shared = false;
    for entry in folder.read_dir()? {
        is_shared |= !is_ours(&entry?.file_name().to_string_lossy());
    }
    let patterns = if is_shared { format!("/{FILE_NAME}*\n/locks/\n") } else { "*\n".to_owned() };
    std::fs::write(path, patterns)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Store;

    fn mode(path: &Path) -> u32 {
        path.metadata().unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn a_new_store_is_its_owners_alone_and_ignored_by_git() {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("a/store");
        let _store = Store::open(&folder).unwrap();
        assert_eq!(mode(&folder), 0o700);
        assert_eq!(mode(&folder.join(FILE_NAME)), 0o600);
        assert_eq!(std::fs::read_to_string(folder.join(".gitignore")).unwrap(), "*\n");
    }

    #[test]
    fn the_users_own_files_are_not_hidden_with_it() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
        std::fs::write(folder.path().join("sites.csv"), "").unwrap();
        prepare(folder.path()).unwrap();
        assert_eq!(mode(folder.path()), 0o755);
        assert!(std::fs::read_to_string(folder.path().join(".gitignore")).unwrap().starts_with("/asrs.sqlite*\n"));
    }
}
