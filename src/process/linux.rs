//! What Linux tells about processes through `/proc`.

use std::fs;
use std::sync::LazyLock;

use super::ProcessId;
use super::sweep::{Entry, MARK};

/// Makes this process the parent of its descendants' orphans, and says whether that worked.
pub(super) fn adopt_orphans() -> bool {
    nix::sys::prctl::set_child_subreaper(true).is_ok()
}

pub(super) fn start_time(pid: u32) -> Option<String> {
    Some(entry(pid)?.id.started)
}

/// Every live process.
pub(super) fn table() -> Vec<Entry> {
    let folders = fs::read_dir("/proc").into_iter().flatten().flatten();
    folders.filter_map(|folder| entry(folder.file_name().to_str()?.parse().ok()?)).collect()
}

/// The processes that carry a mark, with its value.
pub(super) fn marks(table: &[Entry]) -> Vec<(u32, String)> {
    table.iter().filter_map(|entry| Some((entry.id.pid, mark(entry.id.pid)?))).collect()
}

fn mark(pid: u32) -> Option<String> {
    let environment = fs::read(format!("/proc/{pid}/environ")).ok()?;
    let mut variables = environment.split(|&byte| byte == 0);
    let value = variables.find_map(|variable| variable.strip_prefix(MARK.as_bytes())?.strip_prefix(b"="))?;
    Some(String::from_utf8_lossy(value).into_owned())
}

fn entry(pid: u32) -> Option<Entry> {
    // Start times count from the boot, so they repeat after the next one.
    static BOOT: LazyLock<String> =
        LazyLock::new(|| fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default().trim().to_owned());

    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The program's name comes first, in brackets, and may hold anything.
    let after_name = stat.rsplit(|&byte| byte == b')').next()?;
    let mut fields = str::from_utf8(after_name).ok()?.split_whitespace();
    if matches!(fields.next()?, "Z" | "X") {
        return None;
    }
    let parent = fields.next()?.parse().ok()?;
    let ticks = fields.nth(17)?;
    Some(Entry { id: ProcessId { pid, started: format!("{}/{ticks}", *BOOT) }, parent })
}
