//! What new plans change in the tracking files: the roadmap lists them, and a goal becomes a phase.

use std::path::{Path, PathBuf};

use super::document::Document;
use crate::plan::Plan;
use crate::project::outline::{checkbox, undecorated};
use crate::project::{PLANNING, Phase, Project};
use crate::text::{self, Count};

const NAME_WORDS: usize = 5;

/// A phase for one sentence.
pub(crate) struct NewPhase<'a> {
    pub goal: &'a str,
}

impl NewPhase<'_> {
    /// The goal's first words, without anything that Markdown or the roadmap gives a meaning.
    pub(crate) fn name_for(goal: &str) -> String {
        let words = goal.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let mut words: Vec<_> = words.collect();
        if words.len() > NAME_WORDS {
            // A name that is cut short should not end in "of the".
            words.truncate(
                words[..NAME_WORDS]
                    .iter()
                    .rposition(|word| word.chars().count() > 3)
                    .map_or(NAME_WORDS, |last| last + 1),
            );
        }
        let name: String = words.join(" ").chars().take(48).collect();
        if name.is_empty() { "Goal".into() } else { name.trim_end().into() }
    }

    /// On one line, so that it can add no heading.
    fn goal(&self) -> String {
        text::one_line(self.goal, usize::MAX)
    }
}

/// A phase has gained plans.
pub(crate) struct Planned<'a> {
    pub project: &'a Project,
    pub phase: &'a Phase,
    pub plans: &'a [Plan],
    pub new_phase: Option<NewPhase<'a>>,
}

impl Planned<'_> {
    pub(crate) fn roadmap_path(&self) -> PathBuf {
        self.phase.home().join("ROADMAP.md")
    }

    /// The files that GSD needs in a project, for one that has no roadmap yet.
    pub(crate) fn first_files(&self) -> Vec<(PathBuf, String)> {
        let Some(new) = &self.new_phase else { return Vec::new() };
        let (project, goal, name) = (self.project.name(), new.goal(), NewPhase::name_for(new.goal));
        let (number, plans) = (self.number(), self.plans.len());
        let about = format!(
            "# {project}\n\n## What This Is\n\nAn existing project. Its README describes it.\n\n## Core Value\n\n{goal}\n\n\
             ## Requirements\n\nEach phase's goal in ROADMAP.md.\n"
        );
        let state = format!(
            "# Project State\n\n## Current Position\n\nPhase: {number} of {number} ({name})\n\
             Plan: 0 of {plans} in current phase\nStatus: Ready to execute\n\nProgress: [░░░░░░░░░░] 0%\n"
        );
        vec![(Path::new(PLANNING).join("PROJECT.md"), about), (self.phase.home().join("STATE.md"), state)]
    }

    /// The roadmap with the phase and its plans in it. Doing this twice changes nothing more.
    pub(crate) fn roadmap(&self, old: Option<&[u8]>) -> Option<Vec<u8>> {
        let blank = self.new_phase.as_ref().map(|_| format!("# Roadmap: {}\n", self.project.name()));
        let old = old.or(blank.as_deref().map(str::as_bytes))?;
        let mut document = Document::parse(old);
        if document.to_bytes() != old {
            return None;
        }
        self.add_phase(&mut document);
        self.list_plans(&mut document);
        Some(document.to_bytes())
    }

    fn add_phase(&self, document: &mut Document) {
        let roadmap = self.project.read_roadmap(&self.phase.home(), &document.text());
        let Some(new) = self.new_phase.as_ref().filter(|_| roadmap.get(&self.phase.number).is_none()) else { return };
        let title = format!("Phase {}: {}", self.number(), NewPhase::name_for(new.goal));
        let own_box = format!("- [ ] **{title}**");
        // As a criterion, the user's own words are verified, and not only what the planner made of them.
        let goal = new.goal();
        let section = format!(
            "\n### {title}\n**Goal**: {goal}\n**Depends on**: Nothing\n**Success Criteria**:\n  1. {goal}\n**Plans**: TBD"
        );
        let last_box = roadmap.current().filter_map(|listed| listed.lines.own_box).max();
        let details = roadmap.current().flat_map(|listed| listed.lines.details.iter().copied());
        let last_detail = details.filter(|&line| !document.lines[line].text.is_empty()).max();
        let Some(last) = last_detail.max(last_box) else {
            // A heading of its own ends whatever section came last.
            return document.append(&format!("\n## Phases\n\n{own_box}\n{section}"));
        };
        document.insert(last + 1, &section);
        if let Some(line) = last_box {
            let indented =
                document.lines[line + 1..].iter().take_while(|line| line.text.starts_with([' ', '\t'])).count();
            document.insert(line + 1 + indented, &own_box);
        }
    }

    fn list_plans(&self, document: &mut Document) {
        let roadmap = self.project.read_roadmap(&self.phase.home(), &document.text());
        let Some(listed) = roadmap.get(&self.phase.number) else { return };
        let (lines, details) = (&mut document.lines, &listed.lines.details);
        let all = self.phase.plans.iter().filter(|path| !self.plans.iter().any(|plan| plan.path == **path)).count()
            + self.plans.len();
        for &line in details {
            if let Some(counted) = with_plan_count(&lines[line].text, all) {
                lines[line].text = counted;
            }
        }

        let boxes = details.iter().filter_map(|&line| Some((line, checkbox(&lines[line].text)?.1)));
        // A phase's other boxes are its criteria, or the user's notes.
        let items: Vec<_> = boxes.filter(|(_, text)| self.is_about_a_plan(text)).collect();
        let placeholders: Vec<_> =
            items.iter().filter(|(_, text)| is_placeholder(text)).map(|(line, _)| *line).collect();
        let is_listed = |plan: &Plan| {
            items
                .iter()
                .any(|(line, text)| !placeholders.contains(line) && undecorated(text).starts_with(plan.id.as_str()))
        };
        let Some(last) = details.iter().rfind(|&&line| lines[line].text.contains(char::is_alphanumeric)) else {
            return;
        };
        let last_item = items.last().map(|(line, _)| *line);
        let after = last_item.unwrap_or(*last);
        let indent = &lines[after].text[..lines[after].text.len() - lines[after].text.trim_start().len()];
        let indent = if last_item.is_some() { indent } else { "" };
        let unlisted = self.plans.iter().filter(|plan| !is_listed(plan));
        let mut added: Vec<_> = unlisted
            .map(|plan| format!("{indent}- [ ] {}-PLAN.md - {}", plan.id, text::one_line(&plan.title, 80)))
            .collect();
        // Under a phase's box, a list of its own would be read as more of the phases.
        let is_under_box =
            details.iter().all(|&line| lines[line].text.is_empty() || lines[line].text.starts_with([' ', '\t']));
        if added.is_empty() || last_item.is_none() && is_under_box {
            return;
        }
        if last_item.is_none() {
            added.splice(..0, [String::new(), "Plans:".into()]);
        }
        document.insert(after + 1, &added.join("\n"));
        for line in placeholders.into_iter().rev() {
            document.lines.remove(line);
        }
    }

    fn is_about_a_plan(&self, text: &str) -> bool {
        let first = undecorated(text).split_whitespace().next().unwrap_or_default();
        first.contains(&format!("{}-", self.number()))
            || ["Plan", "TBD"].iter().any(|word| first.trim_end_matches([':', '*', '.']) == *word)
    }

    /// As a roadmap writes it.
    fn number(&self) -> &str {
        self.phase.number.as_str().trim_start_matches('0')
    }
}

/// `TBD (run the planner)` or `07-01: TBD`, as opposed to a plan's title that ends in "(date TBD)".
fn is_placeholder(text: &str) -> bool {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut said =
        words.filter(|word| !word.contains(|c: char| c.is_ascii_digit()) && !["PLAN", "Plan", "md"].contains(word));
    said.next() == Some("TBD")
}

/// `**Plans**: TBD` or `**Plans:** 0 plans` with the real count; `None` for any other line.
fn with_plan_count(line: &str, count: usize) -> Option<String> {
    let value = undecorated(line).strip_prefix("Plans")?.trim_start_matches(['*', ':', ' ']);
    let is_count =
        value.strip_suffix(" plans").or(value.strip_suffix(" plan")).is_some_and(|n| n.parse::<u32>().is_ok());
    (is_count || value.starts_with("TBD"))
        .then(|| format!("{}{}", &line[..line.len() - value.len()], Count(count, "plan")))
}
