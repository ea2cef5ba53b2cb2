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
    let variable = |name| request.harness.variable(name).map(PathBuf::from);
    let home = variable("HOME");
    let caches = home.iter().flat_map(|home| CACHES.map(|cache| home.join(cache)));
    let open = ["/tmp".into(), folder.scratch()].into_iter().chain(variable("TMPDIR")).chain(caches);
    let open =
        open.chain(request.harness.state_paths()).chain(request.writable.clone()).chain(needs.also_writes.clone());
    let controls = request.writable.iter().flat_map(|git| GIT_CONTROLS.map(|name| git.join(name)));
    let closed = [request.repository.clone(), folder.0.clone()].into_iter().chain(home.clone()).chain(controls);

    let mut mounts: Vec<_> = closed.map(|path| (path, false)).chain(open.map(|path| (path, true))).collect();
    mounts.push((request.workdir.clone(), !request.read_only));
    let mut mounts: Vec<_> =
        mounts.into_iter().filter_map(|(path, open)| Some((path.canonicalize().ok()?, open))).collect();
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
    args.extend(["--chdir".into(), request.workdir.display().to_string(), "--".into()]);
    args.extend(command.words());
    CommandSpec { program: bwrap, args, ..command }
}
