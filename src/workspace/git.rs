//! Running the `git` program.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::WorkspaceError;
use crate::process::{NULL_DEVICE, in_own_group, path_from_bytes};

/// How long another git process, such as an editor's, may hold a lock that we need.
pub(super) const LOCK_PATIENCE: Duration = Duration::from_secs(15);

/// Few enough paths for any system's command line.
pub(super) const PATHS_PER_CALL: usize = 400;

/// Set when planwave is started from a hook; they would aim every call at the wrong tree.
const INHERITED: [&str; 5] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

/// git, as run in one folder.
#[derive(Debug, Clone)]
pub(crate) struct Git {
    dir: PathBuf,
    hooks: Option<PathBuf>,
    index: Option<PathBuf>,
    /// git looks for no repository here or above.
    ceiling: Option<PathBuf>,
    setting: Option<&'static str>,
    /// A locked file that every call inherits as stdin; see `Repo::take_over`.
    witness: Option<Arc<File>>,
}

impl Git {
    pub(crate) fn new(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), hooks: None, index: None, ceiling: None, setting: None, witness: None }
    }

    pub(crate) fn at(&self, dir: &Path) -> Self {
        Self { dir: dir.to_owned(), ..self.clone() }
    }

    /// Without this, a worktree that has lost its `.git` would pass for a part of whatever repository lies around it.
    pub(super) fn within(&self, top: &Path) -> Self {
        Self { ceiling: top.parent().map(Path::to_owned), ..self.clone() }
    }

    /// `setting` is `name=value`.
    pub(super) fn with_setting(&self, setting: &'static str) -> Self {
        Self { setting: Some(setting), ..self.clone() }
    }

    pub(super) fn with_hooks(&self, folder: &Path) -> Self {
        Self { hooks: Some(folder.to_owned()), ..self.clone() }
    }

    /// For our own bookkeeping, which is not what the user's hooks are about.
    pub(crate) fn without_hooks(&self) -> Self {
        self.with_hooks(Path::new(NULL_DEVICE))
    }

    pub(crate) fn with_index(&self, file: &Path) -> Self {
        Self { index: Some(file.to_owned()), ..self.clone() }
    }

    pub(super) fn with_witness(&self, file: File) -> Self {
        Self { witness: Some(Arc::new(file)), ..self.clone() }
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new("git");
        // Housekeeping would start a process after every commit, and repack under the other agents' feet.
        command.args(["-c", "maintenance.auto=false", "-c", "gc.auto=0", "-c", "core.quotePath=false"]);
        // It would also refuse the files that we write ourselves, so an agent's are checked apart.
        command.args(["-c", "core.safecrlf=false"]).args(self.setting.iter().flat_map(|setting| ["-c", setting]));
        if let Some(hooks) = &self.hooks {
            command.arg("-c").arg(joined("core.hooksPath=", hooks));
        }
        for name in INHERITED {
            command.env_remove(name);
        }
        command.envs(self.index.iter().map(|index| ("GIT_INDEX_FILE", index)));
        command.envs(self.ceiling.iter().map(|folder| ("GIT_CEILING_DIRECTORIES", folder)));
        command.envs([("LANGUAGE", "en"), ("GIT_TERMINAL_PROMPT", "0"), ("GIT_OPTIONAL_LOCKS", "0")]);
        command.current_dir(&self.dir);
        command
    }

    /// Runs git whatever its status, waiting a while for locks that others hold.
    pub(crate) fn attempt<S: AsRef<OsStr>>(&self, args: &[S]) -> Result<Output, WorkspaceError> {
        let began = Instant::now();
        loop {
            let witness = self.witness.as_ref().and_then(|file| file.try_clone().ok());
            let mut command = self.command();
            // In a group of its own, git is not cut short in the middle of a write by Ctrl-C.
            in_own_group(&mut command).args(args).stdin(witness.map_or_else(Stdio::null, Stdio::from));
            let output = command.output().map_err(|error| self.unstartable(error))?;
            let busy = !output.status.success() && is_busy(&String::from_utf8_lossy(&output.stderr));
            if !busy || began.elapsed() > LOCK_PATIENCE {
                return Ok(output);
            }
            std::thread::sleep(began.elapsed().clamp(Duration::from_millis(10), Duration::from_millis(500)));
        }
    }

    /// Stdout of a call that must succeed.
    pub(crate) fn bytes<S: AsRef<OsStr>>(&self, args: &[S]) -> Result<Vec<u8>, WorkspaceError> {
        let output = self.attempt(args)?;
        if output.status.success() { Ok(output.stdout) } else { Err(failure(args, &output)) }
    }

    pub(crate) fn run(&self, args: &[&str]) -> Result<String, WorkspaceError> {
        Ok(String::from_utf8_lossy(&self.bytes(args)?).trim_end_matches('\n').to_owned())
    }

    /// Asks a question that git answers with status 0 or 1. Anything else is a failure, never a "no".
    pub(crate) fn ask(&self, args: &[&str]) -> Result<bool, WorkspaceError> {
        Ok(self.find(args)?.is_some())
    }

    /// Like [`Self::ask`], with what git printed for a "yes".
    pub(super) fn find(&self, args: &[&str]) -> Result<Option<String>, WorkspaceError> {
        let output = self.attempt(args)?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())),
            Some(1) => Ok(None),
            _ => Err(failure(args, &output)),
        }
    }

    /// Runs `args -- paths`, in as many calls as it takes and none for no paths. Paths are never patterns.
    pub(crate) fn on_paths(&self, args: &[&str], paths: &[PathBuf]) -> Result<Vec<u8>, WorkspaceError> {
        let mut stdout = Vec::new();
        for chunk in paths.chunks(PATHS_PER_CALL) {
            let words = ["--literal-pathspecs"].iter().chain(args).chain(&["--"]).map(OsStr::new);
            stdout.extend(self.bytes(&words.chain(chunk.iter().map(|path| path.as_os_str())).collect::<Vec<_>>())?);
        }
        Ok(stdout)
    }

    fn unstartable(&self, error: std::io::Error) -> WorkspaceError {
        if self.dir.is_dir() {
            return WorkspaceError::NoGit(error);
        }
        WorkspaceError::NotARepository { root: self.dir.clone(), message: "the folder is gone".into() }
    }
}

/// Makes two git calls at once. Neither may depend on what the other changes.
pub(crate) fn together<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (first, second) = (scope.spawn(first), second());
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}

/// The paths in output that was asked for with `-z`.
pub(super) fn paths(output: &[u8]) -> impl Iterator<Item = &Path> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty()).map(path_from_bytes)
}

pub(super) fn joined(prefix: &str, path: &Path) -> OsString {
    [OsStr::new(prefix), path.as_os_str()].into_iter().collect()
}

/// What git had to say about a failure.
pub(super) fn complaint(output: &Output) -> String {
    let said = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
    crate::text::last_lines(&String::from_utf8_lossy(said), 40).to_owned()
}

pub(super) fn is_busy(stderr: &str) -> bool {
    // The last one is a worktree that another call has half made.
    [".lock': File exists", "could not lock config file", "Unable to write index", "/commondir"]
        .iter()
        .any(|sign| stderr.contains(sign))
}

fn failure<S: AsRef<OsStr>>(args: &[S], output: &Output) -> WorkspaceError {
    let verb =
        args.iter().map(|arg| arg.as_ref().to_string_lossy()).find(|arg| !arg.starts_with('-') && !arg.contains('='));
    WorkspaceError::Git { command: verb.unwrap_or_default().into_owned(), message: complaint(output) }
}
