//! Copies files into a worktree so that they refer to it, and no longer to the checkout.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use regex::bytes::{Captures, Regex};
use walkdir::WalkDir;

use super::ProvisionError;
use crate::error::At;
use crate::process::{StopFlag, symlink};

/// Caches inside `node_modules` that remember the checkout's code.
const CACHES: &[&str] = &[".cache", ".vite", ".vite-temp", ".vitest", ".tmp"];

/// Scripts and path files are small; anything larger in their places is a program.
const LARGEST_SCRIPT: u64 = 256 * 1024;

/// Pairs of a folder and the folder that stands for it in the worktree, the most specific first.
pub(super) struct Relocation {
    pairs: Vec<(PathBuf, PathBuf)>,
    /// Any of the old folders, and the character after it.
    mention: Regex,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Contents {
    /// Installed packages, whose scripts and path files name the place where they were installed.
    Packages,
    /// The user's files, which are copied as they are.
    Files,
}

impl Relocation {
    pub(super) fn new(pairs: Vec<(PathBuf, PathBuf)>) -> Self {
        let old: Vec<_> = pairs.iter().map(|(old, _)| regex::escape(&old.to_string_lossy())).collect();
        let mention = Regex::new(&format!(r"({})((?-u:[^\w.-])|$)", old.join("|"))).expect("the paths are escaped");
        Self { pairs, mention }
    }

    /// Copies a file or a folder to `to`, which must not exist.
    pub(super) fn copy(
        &self,
        from: &Path,
        to: &Path,
        contents: Contents,
        stop: &StopFlag,
    ) -> Result<(), ProvisionError> {
        // A link to a folder of data is worth keeping; a link to packages would let installs reach the original.
        if contents == Contents::Files && from.is_symlink() && !from.is_file() {
            return Ok(self.copy_link(from, to).at("copy", from)?);
        }
        let is_cache = |entry: &walkdir::DirEntry| {
            contents == Contents::Packages && entry.depth() == 1 && CACHES.iter().any(|name| entry.file_name() == *name)
        };
        for entry in WalkDir::new(from).into_iter().filter_entry(|entry| !is_cache(entry)) {
            if stop.is_raised() {
                return Err(ProvisionError::Stopped);
            }
            let entry = entry.map_err(io::Error::from).at("read", from)?;
            let source = entry.path();
            let copy: PathBuf = to.components().chain(source.components().skip(from.components().count())).collect();
            let kind =
                if entry.depth() == 0 { source.metadata().at("read", from)?.file_type() } else { entry.file_type() };
            let copied = match contents {
                _ if kind.is_dir() => fs::create_dir(&copy),
                _ if kind.is_symlink() => self.copy_link(source, &copy),
                // Sockets and pipes belong to running programs.
                _ if !kind.is_file() => Ok(()),
                Contents::Packages => self.copy_installed(source, &copy),
                Contents::Files => copy_file(source, &copy),
            };
            copied.at("copy", source)?;
        }
        Ok(())
    }

    fn map(&self, path: &Path) -> Option<PathBuf> {
        self.pairs.iter().find_map(|(old, new)| Some(new.join(path.strip_prefix(old).ok()?)))
    }

    fn copy_link(&self, from: &Path, to: &Path) -> io::Result<()> {
        let written = fs::read_link(from)?;
        let target = without_dots(&from.parent().unwrap_or(from).canonicalize()?.join(&written));
        let local = self.map(&target).unwrap_or(target);
        // Workspace members and `.bin` entries are relative, and tools expect them to stay so.
        let is_still_right = without_dots(&to.with_file_name("").join(&written)) == local;
        symlink(if is_still_right { written } else { local }, to)
    }

    fn copy_installed(&self, from: &Path, to: &Path) -> io::Result<()> {
        let name = from.file_name().unwrap_or_default().to_string_lossy();
        // Compiled libraries are most of the bulk, and installers replace them but never write into them.
        let is_library = [".so", ".dylib", ".node"].iter().any(|end| name.ends_with(end)) || name.contains(".so.");
        if is_library && from.metadata()?.len() > LARGEST_SCRIPT && fs::hard_link(from, to).is_ok() {
            return Ok(());
        }
        let in_bin = from.parent().is_some_and(|folder| folder.ends_with(".bin") || folder.ends_with("bin"));
        let holds_paths = [".pth", ".egg-link", "direct_url.json", "pyvenv.cfg"].iter().any(|end| name.ends_with(end))
            || ["__editable__", "_editable_impl", ".pnpm-workspace-state"].iter().any(|start| name.starts_with(start));
        if (in_bin || holds_paths) && from.metadata()?.len() <= LARGEST_SCRIPT {
            let old = fs::read(from)?;
            // A path in a compiled file cannot change its length.
            if !old.contains(&0) {
                fs::write(to, self.relocate(&old))?;
                return fs::set_permissions(to, from.metadata()?.permissions());
            }
            // Compiled from a file that is rewritten here.
            if name.ends_with(".pyc") {
                return Ok(());
            }
        }
        copy_file(from, to)
    }

    fn relocate(&self, text: &[u8]) -> Vec<u8> {
        let text = self.mention.replace_all(text, |found: &Captures| {
            let old = String::from_utf8_lossy(&found[1]);
            let new = self.map(Path::new(&*old)).unwrap_or_default();
            [new.components().as_path().as_os_str().as_encoded_bytes(), &found[2]].concat()
        });
        let first_line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let interpreter =
            str::from_utf8(first_line).ok().and_then(|line| line.strip_prefix("#!")?.rsplit_once("/bin/"));
        let python = interpreter.filter(|(_, name)| name.starts_with("python"));
        let Some((venv, name)) = python else { return text.into_owned() };
        // `#!` takes neither spaces nor long paths. These lines are both shell and Python, as pip writes them.
        let start = match format!("#!{venv}/bin/{name}") {
            line if line.len() < 127 && !venv.contains(' ') => line,
            _ => format!("#!/bin/sh\n'''exec' \"{venv}/bin/\"{name} \"$0\" \"$@\"\n' '''"),
        };
        [start.as_bytes(), &text[first_line.len()..]].concat()
    }
}

/// Keeps the time too, by which Python and build tools know that their caches still hold.
fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    File::open(to)?.set_modified(from.metadata()?.modified()?)
}

pub(super) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}
