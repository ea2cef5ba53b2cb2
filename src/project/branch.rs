//! The branch that GSD's `branching_strategy` gives a phase.

use super::gsd::Branching;
use super::{GsdConfig, Phase, Project, slug_of};

impl GsdConfig {
    /// The branch that GSD's strategy wants this phase on.
    pub(crate) fn branch_for(&self, project: &Project, phase: &Phase) -> Option<String> {
        let (template, slug) = match &self.branching {
            _ if phase.is_one_file() => return None,
            Branching::None => return None,
            Branching::Phase(template) => (template, Some(phase.slug.clone())),
            Branching::Milestone(template) => (template, None),
        };
        let milestone =
            project.roadmap_in(&phase.home()).milestone.map(|milestone| (milestone.version, milestone.name));
        let (version, name) = milestone.unwrap_or_else(|| ("v1.0".into(), "milestone".into()));
        let slug = Some(slug_of(&slug.unwrap_or(name))).filter(|slug| !slug.is_empty());
        let branch = template.replace("{phase}", phase.number.as_str()).replace("{milestone}", &version);
        Some(branch.replace("{slug}", slug.as_deref().unwrap_or("phase")))
    }

    pub(crate) fn branch_per_phase(&self) -> bool {
        matches!(self.branching, Branching::Phase(_))
    }
}
