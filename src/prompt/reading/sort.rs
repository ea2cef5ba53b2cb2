//! Decides, for each kind of agent, where each file goes.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::place::{self, Workplace};
use super::topic::Topic;
use super::{excerpt, quotes};
use crate::plan::{Plan, Task};
use crate::project::{self, PLANNING};
use crate::prompt::templates::{PromptError, Templates};

const INSTRUCTIONS: &[&str] = &["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "GEMINI.md"];

/// Above these sizes, a referenced file is better searched than read, unless the task changes it.
const LARGEST_SOURCE: u64 = 48_000;
const LARGEST_DOCUMENT: u64 = 16_000;

/// Bytes of quotation from one summary, and from all of them.
const SUMMARY_BUDGET: usize = 1_200;
const SUMMARIES_BUDGET: usize = 3_600;
const MOST_SUMMARIES: usize = 8;

/// How GSD's files end, what each is for, and whether it is named even if no plan refers to it.
const KINDS: &[(&str, &str, bool)] = &[
    ("CONVENTIONS.md", "the codebase's conventions, which your code must follow", true),
    ("TESTING.md", "how this codebase writes tests", true),
    ("RESEARCH.md", "research: libraries, interfaces, pitfalls", true),
    ("UI-SPEC.md", "the agreed look and wording", true),
    ("PATTERNS.md", "existing code to imitate", true),
    ("SUMMARY.md", "what an earlier plan built and decided", false),
    ("CONTEXT.md", "the user's decisions for another phase", false),
    ("PLAN.md", "another plan", false),
    ("PROJECT.md", "the project's purpose and constraints", false),
    ("REQUIREMENTS.md", "all requirements", false),
    ("ROADMAP.md", "all phases", false),
    ("STATE.md", "progress and earlier decisions", false),
    ("config.json", "GSD's settings", false),
];

/// The variables of `reading.md`.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Reading {
    #[serde(rename = "files_to_read")]
    pub must: Vec<PathBuf>,
    /// The file among those whose decisions bind.
    decisions: Option<PathBuf>,
    quotes: Vec<Quote>,
    available: Vec<Reference>,
    /// Referred to, and not in the working folder.
    missing: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Quote {
    path: PathBuf,
    lines: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Reference {
    path: PathBuf,
    kilobytes: u64,
    about: String,
    sections: Vec<String>,
}

impl Reading {
    /// For the agent that does `task`. `skills` are the files that come with its role.
    pub(in crate::prompt) fn for_task(plan: &Plan, task: &Task, skills: &[PathBuf], place: &Workplace) -> Self {
        let mut sorter = Sorter::for_plan(plan, place);
        skills.iter().for_each(|skill| sorter.require(skill));
        for path in sorter.find_all(&task.read_first) {
            sorter.require(&path);
        }
        let references = sorter.find_all(&plan.references);
        for path in &references {
            let is_prose = matches!(path.extension().and_then(OsStr::to_str), Some("md" | "txt" | "rst" | "lock"));
            let is_small =
                place.size(path).is_some_and(|size| size <= if is_prose { LARGEST_DOCUMENT } else { LARGEST_SOURCE });
            let is_background = path.starts_with(PLANNING) || name(path).to_lowercase().ends_with("research.md");
            if !is_background && (is_small || task.files.iter().any(|file| file.matches(path))) {
                sorter.require(path);
            }
        }
        sorter.add_background(plan, &references);
        sorter.reading
    }

    /// For an agent that judges or mends a plan's work. It has the diff, so the files that the plan refers to can wait.
    pub(crate) fn for_review(plan: &Plan, place: &Workplace) -> Self {
        let mut sorter = Sorter::for_plan(plan, place);
        let references = sorter.find_all(&plan.references);
        sorter.add_background(plan, &references);
        sorter.reading
    }

    /// For an agent that verifies the phase in `folder`. `others` are named too, such as its plans.
    pub(crate) fn for_phase(folder: &Path, others: &[PathBuf], place: &Workplace) -> Self {
        let mut sorter = Sorter::for_phase(folder, place);
        sorter.quote_roadmap(&[]);
        sorter.quote_state();
        sorter.offer_project(others);
        sorter.reading
    }

    /// For an agent that plans a phase from `source`, or checks its plans. Its prompt has the roadmap's words already.
    pub(in crate::prompt) fn for_planning(
        folder: &Path,
        source: Option<&Path>,
        others: &[PathBuf],
        place: &Workplace,
    ) -> Self {
        let mut sorter = Sorter::for_phase(folder, place);
        source.inspect(|path| sorter.require(path));
        sorter.quote_state();
        sorter.offer_project(&[others, &[Path::new(PLANNING).join("codebase")]].concat());
        sorter.reading
    }

    /// What is left for a session that has had `earlier`.
    pub(in crate::prompt) fn without(mut self, earlier: &Self) -> Self {
        self.must.retain(|path| !earlier.must.contains(path));
        self.missing.retain(|path| !earlier.missing.contains(path));
        self.available.retain(|own| !earlier.all().any(|path| *path == own.path));
        Self { decisions: None, quotes: Vec::new(), ..self }
    }

    /// Every file that it names and that exists.
    pub(in crate::prompt) fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.must.iter().chain(self.available.iter().map(|reference| &reference.path))
    }

    /// The sections `<files_to_read>`, `<quoted>` and `<available>`, each followed by an empty line.
    pub(crate) fn render(&self, templates: &Templates) -> Result<String, PromptError> {
        templates.render("reading", self)
    }
}

struct Sorter<'a> {
    place: &'a Workplace<'a>,
    /// The phase's.
    folder: &'a Path,
    neighbours: Vec<PathBuf>,
    topic: Topic,
    reading: Reading,
}

impl<'a> Sorter<'a> {
    fn new(place: &'a Workplace<'a>, folder: &'a Path, topic: Topic) -> Self {
        let neighbours = if folder.starts_with(PLANNING) { place.files_in(folder) } else { Vec::new() };
        Self { place, folder, neighbours, topic, reading: Reading::default() }
    }

    fn for_plan(plan: &'a Plan, place: &'a Workplace<'a>) -> Self {
        let mut sorter = Self::new(place, plan.path.parent().unwrap_or(Path::new("")), Topic::of(&plan.text));
        sorter.reading.must.push(plan.path.clone());
        sorter.require_standing_files();
        sorter
    }

    fn for_phase(folder: &'a Path, place: &'a Workplace<'a>) -> Self {
        let roadmap = place.text(&project::home_of(folder).join("ROADMAP.md")).unwrap_or_default();
        let mut sorter = Self::new(place, folder, Topic::of(&quotes::phase_section(&roadmap, name(folder))));
        sorter.require_standing_files();
        sorter
    }

    /// The project's instructions, and the user's decisions for the phase.
    fn require_standing_files(&mut self) {
        let mut texts = Vec::new();
        for path in INSTRUCTIONS.iter().map(Path::new) {
            // One is often a link to another, or a copy.
            if let Some(text) = self.place.text(path).filter(|text| !texts.contains(text)) {
                texts.push(text);
                self.require(path);
            }
        }
        let is_context = |path: &&PathBuf| name(path) == "CONTEXT.md" || name(path).ends_with("-CONTEXT.md");
        if let Some(path) = self.neighbours.iter().find(is_context).cloned() {
            self.require(&path);
            self.reading.decisions = Some(path);
        }
    }

    fn find_all(&mut self, written: &[String]) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for written in written.iter().filter(|written| !place::is_gsd_workflow(written)) {
            match self.place.find(written, self.folder) {
                Some(path) => found.push(path),
                None => {
                    // A path on its author's machine could lead an agent out of its folder.
                    let inside = self.place.relative(place::without_lines(written));
                    let shown =
                        inside.map_or_else(|| name(Path::new(written)).to_owned(), |path| path.display().to_string());
                    let shown = excerpt::quotable(&shown);
                    if !shown.is_empty() && !self.reading.missing.contains(&shown) {
                        self.reading.missing.push(shown);
                    }
                }
            }
        }
        found
    }

    fn add_background(&mut self, plan: &Plan, references: &[PathBuf]) {
        let is_summary = |path: &&PathBuf| name(path).ends_with("SUMMARY.md") && !self.reading.must.contains(path);
        let mut summaries: Vec<PathBuf> = references.iter().filter(is_summary).cloned().collect();
        if plan.path.starts_with(PLANNING) {
            let of_dependencies = self.neighbours.iter().filter(is_summary).filter(|path| is_of_dependency(path, plan));
            let unreferenced: Vec<_> = of_dependencies.filter(|path| !summaries.contains(path)).cloned().collect();
            summaries.extend(unreferenced);
            self.quote_roadmap(&plan.requirements);
            self.quote_state();
        }
        let budget = SUMMARY_BUDGET.min(SUMMARIES_BUDGET / summaries.len().clamp(1, MOST_SUMMARIES));
        for path in summaries.iter().rev().take(MOST_SUMMARIES).rev() {
            self.quote(path, |text, topic| quotes::of_summary(text, topic, budget));
        }
        references.iter().chain(summaries.iter().rev().take(MOST_SUMMARIES)).for_each(|path| self.offer(path));
        self.offer_companions();
    }

    fn quote_roadmap(&mut self, requirements: &[String]) {
        let (home, phase) = (project::home_of(self.folder), name(self.folder));
        // An archived phase's number may have been given to another since.
        if self.folder.parent().is_some_and(|parent| parent.ends_with("phases")) {
            self.quote(&home.join("ROADMAP.md"), |text, topic| quotes::of_roadmap(text, phase, topic));
        }
        if !requirements.is_empty() {
            self.quote(&home.join("REQUIREMENTS.md"), |text, topic| quotes::of_requirements(text, requirements, topic));
        }
    }

    fn quote_state(&mut self) {
        self.quote(&project::home_of(self.folder).join("STATE.md"), quotes::of_state);
        self.quote(&Path::new(PLANNING).join("config.json"), |text, _| quotes::of_config(text));
    }

    fn offer_project(&mut self, others: &[PathBuf]) {
        let tracking =
            ["REQUIREMENTS.md", "ROADMAP.md", "STATE.md"].map(|name| project::home_of(self.folder).join(name));
        [Path::new(PLANNING).join("PROJECT.md")]
            .iter()
            .chain(&tracking)
            .chain(others)
            .for_each(|path| self.offer(path));
        self.offer_companions();
    }

    /// The phase's research and the like, and what is known about the codebase.
    fn offer_companions(&mut self) {
        let is_companion = |path: &PathBuf| kind(path).is_some_and(|(.., always)| *always);
        let codebase = self.place.files_in(&Path::new(PLANNING).join("codebase"));
        let at_root = [PathBuf::from("CONVENTIONS.md")];
        let companions: Vec<_> = self
            .neighbours
            .iter()
            .chain(&codebase)
            .chain(&at_root)
            .filter(|path| is_companion(path))
            .cloned()
            .collect();
        companions.iter().for_each(|path| self.offer(path));
    }

    fn require(&mut self, path: &Path) {
        if self.place.size(path).is_none() {
            self.offer(path);
        } else if !self.reading.must.iter().any(|listed| listed == path) {
            self.reading.must.push(path.to_owned());
        }
    }

    fn quote(&mut self, path: &Path, pick: impl FnOnce(&str, &Topic) -> Vec<String>) {
        let text = self.place.text(path).filter(|_| !self.reading.must.iter().any(|listed| listed == path));
        let lines = text.map(|text| pick(&text, &self.topic)).filter(|lines| !lines.is_empty());
        self.topic.tell(lines.as_deref().unwrap_or_default());
        self.reading.quotes.extend(lines.map(|lines| Quote { path: path.to_owned(), lines }));
    }

    fn offer(&mut self, path: &Path) {
        if self.reading.all().any(|listed| listed == path) || !self.place.dir.join(path).exists() {
            return;
        }
        let size = self.place.size(path);
        let is_quoted = self.reading.quotes.iter().any(|quote| quote.path == path);
        let text =
            (name(path).ends_with(".md") && !is_quoted).then(|| self.place.text(path)).flatten().unwrap_or_default();
        let title = || text.lines().find_map(|line| line.strip_prefix("# ")).map(excerpt::quotable);
        let about = kind(path).map(|(_, about, _)| (*about).to_owned()).or_else(title);
        let about = about.unwrap_or_else(|| if size.is_some() { "the plan refers to it" } else { "a folder" }.into());
        let sections = if text.len() > 6_000 { excerpt::sections_on(&text, &self.topic, 3) } else { Vec::new() };
        let kilobytes = size.unwrap_or(0).div_ceil(1_000);
        self.reading.available.push(Reference { path: path.to_owned(), kilobytes, about, sections });
    }
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

fn kind(path: &Path) -> Option<&'static (&'static str, &'static str, bool)> {
    KINDS.iter().find(|(ending, ..)| name(path).ends_with(ending))
}

/// `depends_on` has whole ids, file names or only a plan's number.
fn is_of_dependency(summary: &Path, plan: &Plan) -> bool {
    let id = name(summary).trim_end_matches("-SUMMARY.md");
    let number = |id: &str| id.rsplit('-').next().and_then(|last| last.parse::<u32>().ok());
    plan.depends_on.iter().any(|written| {
        let written = written.value.trim_end_matches(".md").trim_end_matches("-PLAN");
        written == id || (!written.contains('-') && number(written).is_some() && number(written) == number(id))
    })
}
