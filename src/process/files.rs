//! Links, permissions and file names, which the standard library offers for each platform apart.

use std::ffi::OsStr;
use std::fs::{DirBuilder, Metadata, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Reads as empty, and holds no file.
pub(crate) const NULL_DEVICE: &str = "/dev/null";

/// A path as git prints it, which need not be UTF-8.
pub(crate) fn path_from_bytes(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

pub(crate) fn path_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

/// planwave's folder for what must outlast a cleared cache.
pub(crate) fn state_home() -> Option<PathBuf> {
    let state = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|dir| dir.is_absolute());
    Some(state.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("planwave"))
}

/// Makes `link` point to `target`.
pub(crate) fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Makes a folder, and any missing parents, for its owner only.
pub(crate) fn create_private_dir(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// What a file gets that no one has chosen permissions for: its owner writes it, and all read it.
pub(crate) fn default_permissions() -> Permissions {
    Permissions::from_mode(0o644)
}

/// What tells a file from the others on its file system, whatever its name.
pub(crate) fn file_number(file: &Metadata) -> u64 {
    file.ino()
}

/// When a file's contents, name or permissions last changed. Unlike its time of writing, no program can set this.
pub(crate) fn changed_at(file: &Metadata) -> Option<SystemTime> {
    Some(SystemTime::UNIX_EPOCH + Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?))
}

/// The bytes that a user may still write on the file system of `path`.
#[cfg_attr(target_os = "linux", expect(clippy::useless_conversion, reason = "the counts are narrower on macOS"))]
pub(crate) fn free_space(path: &Path) -> Option<u64> {
    let disk = nix::sys::statvfs::statvfs(path).ok().filter(|disk| disk.blocks() > 0)?;
    let is_out_of_files = disk.files() > 0 && disk.files_available() == 0;
    Some(if is_out_of_files {
        0
    } else {
        u64::from(disk.blocks_available()).saturating_mul(disk.fragment_size().into())
    })
}
