//! The planwave program itself, which a run starts again for every agent and every check.
//!
//! A package cache may be cleared, or an upgrade may replace the file, in the middle of the night. So a process holds its
//! own program open, and where the path cannot be trusted it starts a copy in the user's state folder.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Seek};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Duration;

use super::files::{create_private_dir, state_home};

/// Older copies go when a new one is made. A process that still needs one writes it again.
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);

static OWN: LazyLock<Executable> = LazyLock::new(Executable::current);

struct Executable {
    path: PathBuf,
    file: Option<Mutex<File>>,
    /// It may vanish while an agent holds a command line that names it, so it is copied from the start.
    is_packaged: bool,
}

/// Call this as the process starts, while its file is surely there.
pub(crate) fn hold_executable() {
    LazyLock::force(&OWN);
}

/// A path that starts this very version of planwave.
pub(crate) fn own_executable() -> PathBuf {
    let copy = OWN.file.as_ref().and_then(|file| {
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        let held = file.metadata().ok()?;
        let is_in_place = OWN.path.metadata().is_ok_and(|found| stamp(&found) == stamp(&held));
        if is_in_place && !OWN.is_packaged {
            return None;
        }
        copy_into(&state_home()?.join("bin").join(stamp(&held)), &mut file).ok()
    });
    copy.unwrap_or_else(|| OWN.path.clone())
}

impl Executable {
    fn current() -> Self {
        let mut path = std::env::current_exe().unwrap_or_else(|_| "planwave".into());
        if cfg!(test) {
            // Unit tests run from `deps`, beside the program that `cargo test` and `cargo build` make.
            path.set_file_name("../planwave");
        }
        // macOS gives the path as it was started, which may be a link.
        let path = path.canonicalize().unwrap_or(path);
        let is_packaged = path.iter().any(|part| part == "node_modules")
            || path.ancestors().nth(2).is_some_and(|environment| environment.join("pyvenv.cfg").exists());
        Self { file: File::open(&path).ok().map(Mutex::new), is_packaged, path }
    }
}

fn stamp(file: &Metadata) -> String {
    format!("{}-{:x}-{:x}-{:x}", env!("CARGO_PKG_VERSION"), file.ino(), file.len(), file.mtime())
}

fn copy_into(folder: &Path, program: &mut File) -> io::Result<PathBuf> {
    let path = folder.join("planwave");
    if path.exists() {
        return Ok(path);
    }
    folder.parent().inspect(|copies| remove_old(copies));
    create_private_dir(folder)?;
    let mut copy = tempfile::NamedTempFile::new_in(folder)?;
    program.rewind()?;
    io::copy(program, copy.as_file_mut())?;
    copy.as_file().set_permissions(Permissions::from_mode(0o700))?;
    copy.as_file().sync_all()?;
    // Linux starts no file that is open for writing, as it may be in another thread's half-started child. The lock
    // lasts until the last of those has let go.
    copy.as_file().lock()?;
    let copy = copy.into_temp_path();
    File::open(&copy)?.lock_shared()?;
    copy.persist(&path)?;
    Ok(path)
}

fn remove_old(copies: &Path) {
    let age = |copy: &fs::DirEntry| copy.metadata().ok()?.modified().ok()?.elapsed().ok();
    for copy in fs::read_dir(copies).into_iter().flatten().flatten().filter(|copy| age(copy) > Some(KEPT_FOR)) {
        let _ = fs::remove_dir_all(copy.path());
    }
}
