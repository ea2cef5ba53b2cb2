//! A job as a git commit. Its tree holds the order, the report and loose files; its parents hold the work.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::path::{Component, Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::ClusterError;
use super::wire::Turn;
use crate::agent::Permit;
use crate::error::{At, Error};
use crate::event::{Commit, PlanEvent};
use crate::execute::{Job, Outcome};
use crate::process::{path_bytes, path_from_bytes};
use crate::workspace::{Git, WorkspaceError};

const ORDER: &str = "order.json";
const REPORT: &str = "report.json";

/// Contents by path.
pub(super) type Files = BTreeMap<PathBuf, Vec<u8>>;

#[derive(Debug, Clone, Copy, strum::AsRefStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Folder {
    /// What git lacks of the user's checkout, with the changes that were accepted since.
    Supplies,
    /// An agent's changes to such files that have not been judged.
    Drafts,
    /// By launch handle.
    Logs,
}

/// What the runner asks for.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Order {
    pub job: Job,
    /// By harness.
    pub permits: BTreeMap<String, Permit>,
    /// Of the project on the runner's machine.
    pub root: PathBuf,
}

/// What has come of it, on all its workers so far.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Report {
    pub turn: Option<Turn>,
    pub worker: String,
    /// Only ever added to.
    pub events: Vec<PlanEvent>,
    /// Of the plan's branch, shelved work included.
    pub tip: Option<Commit>,
    pub ending: Option<Result<Outcome, String>>,
}

pub(super) struct JobCommit<'a> {
    git: &'a Git,
    pub commit: Commit,
    /// Blob ids by path.
    entries: BTreeMap<PathBuf, String>,
}

impl<'a> JobCommit<'a> {
    pub(super) fn open(git: &'a Git, commit: Commit) -> Result<Self, Error> {
        let listing = git.bytes(&["ls-tree", "-r", "-z", "--full-tree", commit.as_str()])?;
        let entries = listing.split(|&byte| byte == 0).filter_map(|entry| {
            let tab = entry.iter().position(|&byte| byte == b'\t')?;
            let blob = String::from_utf8_lossy(&entry[..tab]).rsplit(' ').next()?.to_owned();
            Some((path_from_bytes(&entry[tab + 1..]).to_owned(), blob))
        });
        Ok(Self { git, commit, entries: entries.filter(|(path, _)| stays_inside(path)).collect() })
    }

    pub(super) fn order(&self) -> Result<Order, Error> {
        self.document(ORDER)
    }

    pub(super) fn report(&self) -> Result<Report, Error> {
        self.document(REPORT)
    }

    /// The files in `folder`; with `other`, only those that it lacks or has in another version.
    pub(super) fn files(&self, folder: Folder, other: Option<&Self>) -> Result<Files, Error> {
        let differs = |path: &Path, blob: &String| other.is_none_or(|other| other.entries.get(path) != Some(blob));
        let wanted = self.entries.iter().filter(|(path, blob)| differs(path, blob));
        let (paths, blobs): (Vec<_>, Vec<_>) =
            wanted.filter_map(|(path, blob)| Some((path.strip_prefix(folder.as_ref()).ok()?.to_owned(), blob))).unzip();
        Ok(paths.into_iter().zip(self.read(&blobs)?).collect())
    }

    fn document<T: DeserializeOwned>(&self, name: &str) -> Result<T, Error> {
        let json = self.read(&Vec::from_iter(self.entries.get(Path::new(name))))?.concat();
        Ok(serde_json::from_slice(&json).map_err(|error| ClusterError::Garbled(format!("`{name}`: {error}")))?)
    }

    fn read(&self, blobs: &[&String]) -> Result<Vec<Vec<u8>>, Error> {
        if blobs.is_empty() {
            return Ok(Vec::new());
        }
        let request: String = blobs.iter().flat_map(|blob| [blob.as_str(), "\n"]).collect();
        let output = feed(self.git, &["cat-file", "--batch=%(objectsize)"], request.as_bytes())?;
        let mut rest = &output[..];
        let mut next = || {
            let (size, after) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')?);
            let (contents, after) = after[1..].split_at_checked(str::from_utf8(size).ok()?.parse().ok()?)?;
            rest = after.get(1..)?;
            Some(contents.to_vec())
        };
        blobs
            .iter()
            .map(|blob| next().ok_or_else(|| ClusterError::Garbled(format!("`{blob}` is missing")).into()))
            .collect()
    }
}

/// A job commit being written, as commands for `git fast-import`: no index, filter, hook or signature is involved.
#[derive(Default)]
pub(super) struct Packing {
    commands: Vec<u8>,
}

impl Packing {
    pub(super) fn order(&mut self, order: &Order) -> Result<(), Error> {
        self.document(ORDER, order)
    }

    pub(super) fn report(&mut self, report: &Report) -> Result<(), Error> {
        self.document(REPORT, report)
    }

    pub(super) fn add(&mut self, folder: Folder, files: &Files) {
        files.iter().for_each(|(path, contents)| self.file(&Path::new(folder.as_ref()).join(path), contents));
    }

    pub(super) fn empty(&mut self, folder: Folder) {
        self.commands.extend(format!("D {}\n", folder.as_ref()).bytes());
    }

    /// Commits the changes to `previous` under the local `reference`. Whoever fetches the result also gets `work`.
    pub(super) fn commit(
        self,
        git: &Git,
        reference: &str,
        previous: Option<&Commit>,
        work: &[&Commit],
    ) -> Result<Commit, Error> {
        let mut head = format!(
            "commit {reference}\nmark :1\ncommitter planwave <planwave@localhost> now\ndata <<END\nplanwave job\nEND\n"
        );
        head.extend(previous.map(|previous| format!("from {previous}\n")));
        head.extend(work.iter().map(|commit| format!("merge {commit}\n")));
        let script = [head.as_bytes(), &self.commands, b"\nget-mark :1\n"].concat();
        let id = feed(git, &["fast-import", "--quiet", "--force", "--date-format=now"], &script)?;
        Ok(Commit::new(String::from_utf8_lossy(&id).trim()))
    }

    fn document(&mut self, name: &str, value: &impl Serialize) -> Result<(), Error> {
        let json = serde_json::to_vec(value).map_err(|error| ClusterError::Garbled(format!("`{name}`: {error}")))?;
        self.file(Path::new(name), &json);
        Ok(())
    }

    fn file(&mut self, path: &Path, contents: &[u8]) {
        let quoted: String = path_bytes(path).iter().map(|byte| format!("\\{byte:03o}")).collect();
        self.commands.extend(format!("M 100644 inline \"{quoted}\"\ndata {}\n", contents.len()).bytes());
        self.commands.extend(contents);
        self.commands.push(b'\n');
    }
}

/// Paths from another machine are written to disk here.
fn stays_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git")))
}

/// Runs git with `input` on stdin, and returns its stdout.
fn feed(git: &Git, args: &[&str], input: &[u8]) -> Result<Vec<u8>, Error> {
    let stdin = tempfile::tempfile().and_then(|mut file| file.write_all(input).and(file.rewind()).map(|()| file));
    let stdin = stdin.at("write a file in", &std::env::temp_dir())?;
    let output = git.without_hooks().command().args(args).stdin(stdin).output().map_err(WorkspaceError::NoGit)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let message = String::from_utf8_lossy(&output.stderr).trim().to_owned();
    Err(WorkspaceError::Git { command: args[0].into(), message }.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_file_comes_back_as_it_was_and_none_reaches_into_git() {
        let folder = tempfile::tempdir().unwrap();
        let git = Git::new(folder.path());
        git.run(&["init", "-q"]).unwrap();
        let odd = [("a \"b\"\n\\é\t.md", &b"\xff\xfe\r\n\0"[..]), (".planning/empty", b"")];
        let files: Files = odd.map(|(path, contents)| (path.into(), contents.into())).into();

        let mut packing = Packing::default();
        packing.add(Folder::Supplies, &files);
        packing.add(Folder::Drafts, &files);
        let first = JobCommit::open(&git, packing.commit(&git, "refs/planwave/x", None, &[]).unwrap()).unwrap();
        assert_eq!(first.files(Folder::Supplies, None).unwrap(), files);

        let (mut packing, changed) = (Packing::default(), Files::from([(".planning/empty".into(), b"full".into())]));
        packing.add(Folder::Supplies, &changed);
        packing.empty(Folder::Drafts);
        let second = packing.commit(&git, "refs/planwave/x", Some(&first.commit), &[]).unwrap();
        let second = JobCommit::open(&git, second).unwrap();
        assert_eq!(second.files(Folder::Supplies, Some(&first)).unwrap(), changed);
        assert_eq!(second.files(Folder::Drafts, None).unwrap(), Files::new());

        assert!(["supplies/../x", "supplies/.GIT/hooks/x", "/x"].iter().all(|path| !stays_inside(Path::new(path))));
    }
}
