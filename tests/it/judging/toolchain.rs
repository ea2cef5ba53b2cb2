//! Real package managers inside a sandbox, all of them offline.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use crate::support::{Ran, Sandbox, available, in_checkout};

/// A path in `target/tools`, unless it is not installed.
pub(super) fn installed(path: &str) -> Option<PathBuf> {
    let found = in_checkout("target/tools").join(path).canonicalize().ok();
    available(&format!("`target/tools/{path}`"), found.is_some());
    found
}

pub(super) fn link(sandbox: &Sandbox, name: &str, program: PathBuf) {
    symlink(program, sandbox.bin.join(name)).unwrap();
}

pub(crate) fn node() -> Option<Sandbox> {
    let pnpm = installed("toolchains/node/node_modules/.bin/pnpm")?;
    let sandbox = Sandbox::new().env("npm_config_offline", "true").env("npm_config_update_notifier", "false");
    link(&sandbox, "pnpm", pnpm);
    for name in ["node", "npm", "npx"] {
        link(&sandbox, name, which::which(name).unwrap());
    }
    Some(sandbox)
}

pub(crate) fn python() -> Option<Sandbox> {
    let wheels = installed("toolchains/wheels")?;
    let sandbox = Sandbox::new().env("PIP_NO_INDEX", "1").env("PIP_FIND_LINKS", &wheels);
    link(&sandbox, "python3", installed("toolchains/python/bin/python3")?);
    Some(sandbox.env("UV_OFFLINE", "1").env("UV_PYTHON_DOWNLOADS", "never").env("WHEELS", wheels))
}

pub(crate) fn cargo() -> Sandbox {
    let sandbox = Sandbox::new().env("CARGO_NET_OFFLINE", "true");
    let sysroot = Ran::from(Command::new("rustc").args(["--print", "sysroot"]).output().unwrap()).exits(0).stdout;
    for name in ["cargo", "rustc", "rustdoc"] {
        link(&sandbox, name, PathBuf::from(sysroot.trim()).join("bin").join(name));
    }
    for name in ["cc", "ld"] {
        link(&sandbox, name, which::which(name).unwrap());
    }
    sandbox
}

/// Runs a script in the user's checkout, and returns what it printed.
#[track_caller]
pub(super) fn shell(sandbox: &Sandbox, script: &str) -> String {
    Ran::from(sandbox.program("bash").args(["-ec", script]).output().unwrap()).exits(0).stdout
}

/// Every file, link and content under `folder`, but for Python's caches.
pub(super) fn snapshot(sandbox: &Sandbox, folder: &str) -> Vec<(PathBuf, Option<PathBuf>, Option<Vec<u8>>)> {
    let entries = walkdir::WalkDir::new(sandbox.root.join(folder)).sort_by_file_name().into_iter();
    let paths =
        entries.filter_entry(|entry| entry.file_name() != "__pycache__").map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.clone(), path.read_link().ok(), std::fs::read(path).ok())).collect()
}
