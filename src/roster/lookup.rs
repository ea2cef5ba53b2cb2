//! The roster: which agents may take a plan's tasks, and which can be launched by name.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::{Agent, EXECUTOR, MEMBER_PREFIX, ROSTER_FILE, Source, built_in, claude, listing, processkit};
use crate::project::{InOrder, Project, SpecialistSettings};
use crate::text;

/// Reads role files only when asked for a specialist, since most plans name none.
#[derive(Debug, Clone)]
pub(crate) struct Roster {
    root: PathBuf,
    settings: InOrder<SpecialistSettings>,
    skills: BTreeMap<String, Vec<PathBuf>>,
    executor: Agent,
    defined: OnceLock<Vec<Agent>>,
    /// `None` inside if there is no `available_agents.md`.
    listed: OnceLock<Option<Vec<Agent>>>,
}

impl Roster {
    pub(crate) fn load(project: &Project) -> Self {
        let settings = project.settings.specialist.clone();
        let executor = built_in::executor(project.users_root()).configured(settings.get(EXECUTOR));
        let skills = project.gsd.skills.clone();
        let executor = Agent { skills: skills.get(EXECUTOR).cloned().unwrap_or_default(), ..executor };
        Self {
            root: project.users_root().to_owned(),
            settings,
            skills,
            executor,
            defined: OnceLock::new(),
            listed: OnceLock::new(),
        }
    }

    /// Our own role for one task; GSD's agent of the same name would run the whole plan.
    pub(crate) fn executor(&self) -> &Agent {
        &self.executor
    }

    pub(crate) fn verifier(&self) -> Agent {
        let verifier = built_in::verifier(&self.root).configured(self.settings.get(built_in::VERIFIER));
        Agent { skills: self.skills.get("gsd-verifier").cloned().unwrap_or_default(), ..verifier }
    }

    /// The agent that takes a task with this specialist, if it is available.
    pub(crate) fn get(&self, name: &str) -> Option<&Agent> {
        if name.eq_ignore_ascii_case(EXECUTOR) {
            return Some(&self.executor);
        }
        find(self.specialists(), name).filter(|agent| agent.unavailable.is_none())
    }

    /// The names that [`Self::get`] knows, without the executor's.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.specialists().iter().filter(|agent| agent.unavailable.is_none()).map(|agent| agent.name.as_str())
    }

    /// Whether `available_agents.md` exists, and so decides who is available.
    pub(crate) fn is_listed(&self) -> bool {
        self.listed().is_some()
    }

    /// Anyone who can be named in a launch, listed for plans or not; also by processkit's id.
    pub(crate) fn member(&self, name: &str) -> Option<&Agent> {
        let name = name.trim().trim_start_matches('@');
        let name = name.strip_prefix(MEMBER_PREFIX).unwrap_or(name);
        self.get(name).or_else(|| find(self.defined(), name))
    }

    /// Everyone that [`Self::member`] knows, by name, with the executor first.
    pub(crate) fn members(&self) -> Vec<&Agent> {
        let mut members: Vec<_> = self.specialists().iter().chain(self.defined()).collect();
        members.sort_by_key(|agent| agent.name.to_lowercase());
        members.dedup_by_key(|agent| agent.name.to_lowercase());
        members.insert(0, &self.executor);
        members
    }

    fn specialists(&self) -> &[Agent] {
        self.listed().unwrap_or_else(|| self.defined())
    }

    fn listed(&self) -> Option<&[Agent]> {
        let read = || {
            let entries = listing::entries(&text::read(&self.root.join(ROSTER_FILE)).ok()?);
            let agents = entries.into_iter().filter(|(name, _)| name != EXECUTOR).map(|(name, description)| {
                let bare = Agent::without_role(&name, &description, Source::Listed);
                let short = || find(self.defined(), bare.short_name()).filter(|agent| agent.source != Source::Plugin);
                match find(self.defined(), &name).or_else(short).filter(|agent| agent.source != Source::Settings) {
                    Some(defined) => self.configured(Agent { name: bare.name, ..defined.clone() }),
                    None => self.configured(bare),
                }
            });
            Some(agents.collect())
        };
        self.listed.get_or_init(read).as_deref()
    }

    /// Every agent that has a definition, by name. Of two with one name, the nearer to the project counts.
    pub(super) fn defined(&self) -> &[Agent] {
        self.defined.get_or_init(|| {
            let mut agents = Agent::read_folder(&self.root.join(built_in::OVERRIDES), Source::Project);
            agents.retain(|agent| agent.name != built_in::VERIFIER);
            // processkit exports its members to `.claude/agents`, so the member is the original.
            agents.extend(processkit::members(&self.root));
            agents.extend(Agent::read_folder(&self.root.join(claude::PROJECT_AGENTS), Source::Project));
            agents.extend(claude::installed_agents(&self.root));
            agents.extend(built_in::templates());
            for (name, _) in self.settings.iter().filter(|(name, _)| *name != built_in::VERIFIER) {
                if find(&agents, name).is_none() {
                    agents.push(Agent::without_role(name, "", Source::Settings));
                }
            }
            agents.retain(|agent| agent.name != EXECUTOR);
            agents.sort_by_key(|agent| agent.name.to_lowercase());
            agents.dedup_by_key(|agent| agent.name.to_lowercase());
            agents.into_iter().map(|agent| self.configured(agent)).collect()
        })
    }

    fn configured(&self, agent: Agent) -> Agent {
        let settings = self.settings.get(&agent.name).or_else(|| self.settings.get(agent.short_name()));
        // A specialist stands in for the executor, and takes its skills unless it has some of its own.
        let skills = [&agent.name, agent.short_name(), EXECUTOR].into_iter().find_map(|name| self.skills.get(name));
        Agent { skills: skills.cloned().unwrap_or_default(), ..agent.configured(settings) }
    }
}

/// By name in any case, or by the short name of exactly one plugin's agent.
fn find<'a>(agents: &'a [Agent], name: &str) -> Option<&'a Agent> {
    agents.iter().find(|agent| agent.name.eq_ignore_ascii_case(name)).or_else(|| {
        let mut fitting = agents.iter().filter(|agent| agent.short_name().eq_ignore_ascii_case(name));
        fitting.next().filter(|_| fitting.next().is_none())
    })
}
