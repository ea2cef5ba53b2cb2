//! What the planner and the plan checker are told.
//!
//! The roadmap's words on the phase are quoted, the phase's own documents must be read, and the rest is only named.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use super::reading::{Reading, Workplace};
use super::{PromptError, Templates};
use crate::event::Planning;
use crate::plan::{self, PlanId};
use crate::project::outline::{checkbox, undecorated};
use crate::project::{Phase, Project, Roadmap, RoadmapPhase};
use crate::roster::Roster;
use crate::text;

/// Of the latest finished plans, the later phases and the specialists.
const MOST_LISTED: usize = 20;

/// The phase that is to be planned.
pub(crate) struct PlanningPrompt<'a> {
    pub project: &'a Project,
    pub templates: &'a Templates,
    pub phase: &'a Phase,
    /// For a phase that the roadmap does not have yet.
    pub goal: Option<&'a str>,
    /// The project's build and tests.
    pub commands: Vec<String>,
    /// Whether the planner may stop for a question, rather than guess.
    pub may_ask: bool,
}

#[derive(Serialize)]
struct Named {
    name: String,
    text: String,
}

impl PlanningPrompt<'_> {
    /// The ids of the requirements that the phase's plans must cover.
    pub(crate) fn requirements(&self) -> Vec<String> {
        self.described_requirements().into_iter().map(|requirement| requirement.name).collect()
    }

    /// What the planner must read.
    pub(crate) fn files_to_read(&self, planning: &Planning) -> Vec<PathBuf> {
        self.reading(planning, Some(Self::source_of(planning))).must
    }

    /// The kind of document from which plans are made. The checker judges them by the goal, so it need not read that.
    fn source_of(planning: &Planning) -> &'static str {
        if planning.gaps.is_empty() { "RESEARCH" } else { "VERIFICATION" }
    }

    fn reading(&self, planning: &Planning, source: Option<&str>) -> Reading {
        let is_document =
            |name: &str| name.ends_with(".md") && !plan::is_plan_file(name) && !plan::is_summary_file(name);
        let mut documents = self.project.files_in(&self.phase.dir, is_document);
        documents.sort();
        let place = Workplace { dir: &self.project.root, localise: &str::to_owned };
        let source = source.and_then(|kind| self.document(kind));
        let mut reading = Reading::for_planning(&self.phase.dir, source.as_deref(), &documents, &place);
        // The draft is only in the agent's own folder.
        reading.must.extend(planning.draft.keys().cloned());
        reading
    }

    pub(crate) fn for_planner(&self, planning: &Planning) -> Result<String, PromptError> {
        let roster = Roster::load(self.project);
        let specialists = roster.names().filter_map(|name| roster.get(name));
        let specialists = specialists.filter(|agent| roster.is_listed() || agent.path.is_some()).take(MOST_LISTED);
        let specialists =
            specialists.map(|agent| Named { name: agent.name.clone(), text: text::one_line(&agent.description, 160) });
        let first = self.next_plan_number();
        let values = json!({
            "phase": self.described(planning, Some(Self::source_of(planning)))?,
            "number": self.phase.number,
            "folder": self.phase.name(),
            "plan_dir": self.phase.dir,
            "first_plan": format!("{first:02}"),
            "second_plan": format!("{:02}", first + 1),
            "gaps": planning.gaps,
            "requirements": self.requirements(),
            "has_context": self.document("CONTEXT").is_some(),
            "specialists": specialists.collect::<Vec<_>>(),
            "may_ask": self.may_ask,
            "answers": planning.answers,
            "drafts": planning.draft.keys().collect::<Vec<_>>(),
            "faults": planning.faults,
        });
        self.templates.render("planner", &values)
    }

    pub(crate) fn for_checker(&self, planning: &Planning) -> Result<String, PromptError> {
        let values = json!({
            "phase": self.described(planning, None)?,
            "gaps": planning.gaps,
            "draft": planning.drafts,
            "answers": planning.answers,
            "objections": planning.objections,
        });
        self.templates.render("plan-checker", &values)
    }

    /// Gap plans continue the numbering.
    pub(crate) fn next_plan_number(&self) -> u32 {
        // The summary of a deleted plan would mark a new plan of its number as done.
        let summaries = self.project.files_in(&self.phase.dir, plan::is_summary_file);
        let number = |path: &PathBuf| {
            let name = path.file_name()?.to_string_lossy().replacen("SUMMARY", "PLAN", 1);
            PlanId::of(&path.with_file_name(name)).numbers()?.split_once('-')?.1.rsplit('-').next()?.parse::<u32>().ok()
        };
        self.phase.plans.iter().chain(&summaries).filter_map(number).max().map_or(1, |last| last.saturating_add(1))
    }

    fn described(&self, planning: &Planning, source: Option<&str>) -> Result<String, PromptError> {
        let home = self.phase.home();
        let written = text::read(&self.project.root.join(&home).join("ROADMAP.md")).unwrap_or_default();
        let roadmap = self.project.read_roadmap(&home, &written);
        let listed = roadmap.get(&self.phase.number);
        let values = json!({
            "number": self.phase.number,
            "name": listed.map_or(&self.phase.slug, |listed| &listed.name),
            "goal": self.goal.or(listed.map(|listed| listed.goal.as_str())),
            "criteria": listed.map(|listed| &listed.criteria),
            "requirements": self.described_requirements(),
            "details": listed.map(|listed| other_details(listed, &written)),
            "gaps": planning.gaps,
            "reading": self.reading(planning, source).render(self.templates)?.trim_end(),
            "commands": self.commands,
            "built": self.built(),
            "later": self.later(&roadmap),
        });
        Ok(self.templates.render("planning-phase", &values)?.trim_end().to_owned())
    }

    /// Those that the roadmap gives the phase, or else those that REQUIREMENTS.md does.
    fn described_requirements(&self) -> Vec<Named> {
        let (home, number) = (self.phase.home(), &self.phase.number);
        let known = self.project.requirements_in(&home).unwrap_or_default();
        let mut ids =
            self.project.roadmap_in(&home).get(number).map(|listed| listed.requirements.clone()).unwrap_or_default();
        if ids.is_empty() {
            ids.extend(
                known
                    .iter()
                    .filter(|(_, known)| !known.ticked && known.phases.contains(number))
                    .map(|(id, _)| id.clone()),
            );
        }
        ids.retain(|id| known.get(id).is_none_or(|known| known.held_back.is_none()));
        let described =
            |id: String| Named { text: known.get(&id).map(|known| known.text.clone()).unwrap_or_default(), name: id };
        ids.into_iter().map(described).collect()
    }

    /// The summaries of the latest finished plans, this phase's included, each with its plan's title.
    fn built(&self) -> Vec<Named> {
        let phases = self.project.phases_in(&self.phase.home());
        let earlier = phases.iter().filter(|phase| phase.number <= self.phase.number).flat_map(|phase| &phase.plans);
        let plans = earlier.rev().map(|path| plan::read(&self.project.root, path).0);
        let finished = plans.filter(|plan| self.exists(&plan.summary_path())).take(MOST_LISTED);
        let mut built: Vec<_> = finished
            .map(|plan| Named {
                name: plan.summary_path().display().to_string(),
                text: text::one_line(&plan.title, 100),
            })
            .collect();
        built.reverse();
        built
    }

    fn later(&self, roadmap: &Roadmap) -> Vec<String> {
        let later = roadmap.unfinished().filter(|listed| listed.number > self.phase.number).take(MOST_LISTED);
        later.map(|listed| format!("{} {}", listed.number, listed.name)).collect()
    }

    fn document(&self, kind: &str) -> Option<PathBuf> {
        [self.phase.document(kind), self.phase.dir.join(format!("{kind}.md"))]
            .into_iter()
            .find(|path| self.exists(path))
    }

    fn exists(&self, path: &Path) -> bool {
        self.project.root.join(path).exists()
    }
}

/// The phase's lines in the roadmap, without those that the prompt has in another form and GSD's placeholders.
fn other_details(listed: &RoadmapPhase, roadmap: &str) -> Vec<String> {
    const LABELS: [&str; 6] = ["goal", "requirements", "success criteria", "plans", "depends on", "status"];
    let lines: Vec<_> = roadmap.lines().map(str::trim).collect();
    let is_told = |line: &str| {
        let bare = undecorated(line).to_lowercase();
        let is_field = LABELS.iter().any(|label| bare.starts_with(label)) && line.contains(':');
        bare.is_empty() || is_field || listed.criteria.iter().any(|criterion| line.ends_with(criterion.as_str()))
    };
    let is_placeholder =
        |line: &str| checkbox(line).is_some_and(|(_, text)| text.contains("TBD") || text.contains("PLAN.md"));
    let own_box = listed.lines.own_box.filter(|_| listed.goal.is_empty());
    let own = own_box.iter().chain(&listed.lines.details).filter_map(|&index| lines.get(index).copied());
    own.filter(|line| !is_told(line) && !is_placeholder(line)).map(str::to_owned).collect()
}
