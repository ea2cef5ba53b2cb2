//! Where GSD keeps things: in `.planning/` itself, in a workstream, or under `milestones/`.

use std::path::{Path, PathBuf};

use super::paths::WORKSTREAMS;
use super::requirements::{self, Requirements};
use super::sections::Milestone;
use super::{Fields, PLANNING, Phase, Project, Roadmap, slug_of};
use crate::text;

impl Project {
    /// The folder with the roadmap that phase numbers refer to, from the root.
    pub(crate) fn home(&self) -> PathBuf {
        let stream = self.gsd.workstream.as_ref().map(|name| Path::new(PLANNING).join(WORKSTREAMS).join(name));
        stream.unwrap_or_else(|| PLANNING.into())
    }

    /// The active workstream's, else the project's. Empty if there is none.
    pub(crate) fn roadmap(&self) -> Roadmap {
        self.roadmap_in(&self.home())
    }

    pub(crate) fn roadmap_in(&self, home: &Path) -> Roadmap {
        self.read_roadmap(home, &text::read(&self.root.join(home).join("ROADMAP.md")).unwrap_or_default())
    }

    /// Reads some version of the roadmap in `home`.
    pub(crate) fn read_roadmap(&self, home: &Path, text: &str) -> Roadmap {
        let state = Fields::split(&text::read(&self.root.join(home).join("STATE.md")).unwrap_or_default()).0;
        let name = state.text("milestone_name").unwrap_or_else(|| "milestone".into());
        Roadmap::parse(text, state.text("milestone").map(|version| Milestone { version, name }), &self.gsd.numbering)
    }

    /// `None` if `home` has no REQUIREMENTS.md.
    pub(crate) fn requirements_in(&self, home: &Path) -> Option<Requirements> {
        text::read(&self.root.join(home).join("REQUIREMENTS.md")).ok().map(|text| requirements::parse(&text))
    }

    /// Whether the tracking files describe this phase, as they do not a quick task or an archive.
    pub(crate) fn is_tracked(&self, phase: &Phase) -> bool {
        let home = phase.home();
        phase.dir.starts_with(home.join("phases"))
            || phase.dir.starts_with(home.join("milestones")) && self.is_under_way(phase, &self.roadmap_in(&home))
    }

    /// Whether the phase belongs to a milestone that has been put away.
    pub(crate) fn is_archived(&self, phase: &Phase) -> bool {
        phase.dir.starts_with(phase.home().join("milestones")) && !self.is_tracked(phase)
    }

    /// Some projects keep the current milestone's phases in `milestones/v2.0-phases/` from the start.
    pub(super) fn is_under_way(&self, phase: &Phase, roadmap: &Roadmap) -> bool {
        let milestones = phase.home().join("milestones");
        let folder = phase.dir.strip_prefix(&milestones).ok().and_then(|inside| inside.iter().next()?.to_str());
        let (Some(folder), Some(listed)) = (folder, roadmap.get(&phase.number)) else { return false };
        let version = folder.split('-').next().unwrap_or(folder);
        // GSD files a milestone's roadmap there when it ships.
        let has_shipped = self.root.join(milestones).join(format!("{version}-ROADMAP.md")).exists() && listed.ticked;
        !has_shipped
            && match &roadmap.milestone {
                Some(current) => current.is(version),
                None => slug_of(&listed.name) == slug_of(&phase.slug),
            }
    }
}
