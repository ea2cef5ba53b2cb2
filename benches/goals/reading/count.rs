//! Counts from the text of prompts and plans, without trusting the dry run's own estimate.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::corpus::items;

/// GSD's executor and the workflow files that it is handed, as the `instructions` row measures them.
const GSD_INSTRUCTIONS: u64 = 115_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Bytes {
    pub plans: u64,
    /// With the role once for each session.
    pub prompts: u64,
    /// Each time that a prompt lists them.
    pub files: u64,
    pub available: u64,
    pub gsd: u64,
}

impl Bytes {
    /// `plan` comes from a dry run.
    pub(super) fn of_plan(project: &Path, plan: &Value) -> Self {
        let mut bytes = Self { plans: 1, gsd: gsd(project, plan["path"].as_str().unwrap()), ..Self::default() };
        for task in items(&plan["tasks"]) {
            let prompt = task["prompt"].as_str().unwrap_or_default();
            let role = task["role"].as_str().filter(|_| task["continues"] != true).unwrap_or_default();
            bytes.prompts += (prompt.len() + role.len()) as u64;
            bytes.files += listed(prompt, "files_to_read").map(|file| size(project, file)).sum::<u64>();
            bytes.available += listed(prompt, "available").map(|file| size(project, file)).sum::<u64>();
        }
        bytes
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            plans: self.plans + other.plans,
            prompts: self.prompts + other.prompts,
            files: self.files + other.files,
            available: self.available + other.available,
            gsd: self.gsd + other.gsd,
        }
    }

    pub(super) fn must(self) -> u64 {
        self.prompts + self.files
    }

    pub(super) fn ratio(self, ours: u64) -> f64 {
        ours as f64 / self.gsd as f64
    }
}

/// The paths in one section of a prompt.
pub(super) fn listed<'a>(prompt: &'a str, tag: &str) -> impl Iterator<Item = &'a str> {
    let section = prompt.split_once(&format!("<{tag}>\n")).map_or("", |(_, rest)| rest);
    let lines = section.lines().take_while(|line| !line.starts_with("</"));
    lines.filter_map(|line| line.strip_prefix("- ")?.split(" (").next())
}

pub(super) fn size(project: &Path, file: &str) -> u64 {
    project.join(file).metadata().ok().filter(fs::Metadata::is_file).map_or(0, |file| file.len())
}

/// Its instructions, and once each the plan, STATE.md and the files after `@` or in `<read_first>`.
fn gsd(project: &Path, plan: &str) -> u64 {
    let text = String::from_utf8_lossy(&fs::read(project.join(plan)).unwrap()).into_owned();
    let references = text.lines().filter_map(|line| line.trim().strip_prefix('@')?.split(' ').next());
    let lists = text.split("<read_first>").skip(1).filter_map(|rest| Some(rest.split_once("</read_first>")?.0));
    let first = lists.flat_map(|list| list.split([' ', '\n', ',', '`']));
    let files: BTreeSet<&str> =
        references.chain(first).filter(|file| !file.starts_with('/')).chain([plan, ".planning/STATE.md"]).collect();
    GSD_INSTRUCTIONS + files.into_iter().map(|file| size(project, file)).sum::<u64>()
}
