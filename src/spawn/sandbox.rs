//! Confining an agent's writes with bubblewrap. It can still read the machine and use the network.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use super::folder::Folder;
use super::spec::Needs;
use super::{LaunchRequest, SpawnError};
use crate::harness::Harness;
use crate::process::{CommandSpec, is_root};
use crate::text;

/// Without capabilities, not even root can mount the closed folders writable again.
const BASE: [&str; 10] = ["--ro-bind", "/", "/", "--dev-bind", "/dev", "/dev", "--proc", "/proc", "--cap-drop", "ALL"];
/// Root needs this to make a user namespace, as Codex does for its own sandbox.
const FOR_ROOT: [&str; 2] = ["--cap-add", "CAP_SETFCAP"];
/// Under the home folder: what builds and package managers download.
const CACHES: [&str; 7] =
    [".cache", ".npm", ".cargo/registry", ".cargo/git", ".gradle/caches", ".m2/repository", "go/pkg"];
/// In a git folder: what would run the agent's code outside the sandbox.
const GIT_CONTROLS: [&str; 2] = ["hooks", "config"];

/// Finds bubblewrap, and tries it once: many systems have it but forbid the namespaces that it needs.
pub(super) fn locate() -> Result<PathBuf, SpawnError> {
    static TRIAL: OnceLock<Result<(), String>> = OnceLock::new();
    let bwrap = which::which("bwrap").map_err(|_| SpawnError::SandboxMissing)?;
    let trial = TRIAL.get_or_init(|| {
        let output = Command::new(&bwrap).args(BASE).args(["/bin/sh", "-c", ":"]).stdin(Stdio::null()).output();
        let output = output.map_err(|error| error.to_string())?;
        output.status.success().then_some(()).ok_or_else(|| text::one_line(&text::decode(&output.stderr), 300))
    });
    trial.clone().map(|()| bwrap).map_err(SpawnError::SandboxBroken)
}

/// Makes the harness's own folders, which it could not do in a closed home folder.
pub(super) fn prepare(harness: &Harness) {
    let cache = harness.variable("HOME").map(|home| Path::new(&home).join(CACHES[0]));
    for folder in harness.state_paths().into_iter().filter(|path| path.extension().is_none()).chain(cache) {
        let _ = std::fs::create_dir_all(folder);
    }
}

pub(super) fn confine(
    command: CommandSpec,
    bwrap: PathBuf,
    request: &LaunchRequest,
    folder: &Folder,
    needs: &Needs,
) -> CommandSpec {
    let mut mounts = Mounts::usual(&|name| request.harness.variable(name), &request.repository, &request.writable);
    mounts.closed.push(folder.0.clone());
    mounts.open.extend([folder.scratch(), folder.outbox()]);
    mounts.open.extend(request.harness.state_paths().into_iter().chain(needs.also_writes.clone()));
    let args = mounts.into_args(&request.workdir, !request.read_only).into_iter().chain(command.words()).collect();
    CommandSpec { program: bwrap, args, ..command }
}

/// A shell line that runs a bash `script` in `workdir`, able to write only where a sandboxed agent could.
pub(crate) fn confine_check(
    script: &str,
    workdir: &Path,
    writable: &[PathBuf],
    repository: &Path,
) -> Result<String, SpawnError> {
    let mounts = Mounts::usual(&|name| std::env::var(name).ok(), repository, writable);
    Ok(CommandSpec::new(locate()?).args(mounts.into_args(workdir, true)).args(["bash", "-c", script]).to_string())
}

struct Mounts {
    open: Vec<PathBuf>,
    closed: Vec<PathBuf>,
}

impl Mounts {
    fn usual(variable: &dyn Fn(&str) -> Option<String>, repository: &Path, writable: &[PathBuf]) -> Self {
        let [home, temporary] = ["HOME", "TMPDIR"].map(|name| variable(name).map(PathBuf::from));
        let caches = home.iter().flat_map(|home| CACHES.map(|cache| home.join(cache)));
        let controls = writable.iter().flat_map(|git| GIT_CONTROLS.map(|name| git.join(name)));
        Self {
            open: ["/tmp".into()].into_iter().chain(temporary).chain(caches).chain(writable.to_vec()).collect(),
            closed: [repository.to_owned()].into_iter().chain(home.clone()).chain(controls).collect(),
        }
    }

    /// All of bubblewrap's arguments up to the command.
    fn into_args(self, workdir: &Path, may_write: bool) -> Vec<String> {
        let closed = self.closed.into_iter().map(|path| (path, false));
        let mounts = closed.chain(self.open.into_iter().map(|path| (path, true))).chain([(workdir.into(), may_write)]);
        let mut mounts: Vec<_> = mounts.filter_map(|(path, open)| Some((path.canonicalize().ok()?, open))).collect();
        // A later mount covers an earlier one, so the deepest rule for a path decides.
        mounts.sort_by_key(|(path, _)| path.components().count());

        let mut args = BASE.map(String::from).to_vec();
        if is_root() {
            args.extend(FOR_ROOT.map(String::from));
        }
        for (path, open) in mounts {
            let path = path.display().to_string();
            args.extend([if open { "--bind" } else { "--ro-bind" }.into(), path.clone(), path]);
        }
        args.extend(["--chdir".into(), workdir.display().to_string(), "--".into()]);
        args
    }
}
