//! Finds the plans that each `depends_on` entry names. An entry that names nothing is always reported.

use std::cell::OnceCell;

use super::catalogue::{Catalogue, Entry, Folder};
use super::reference::{self, Number, Reference};
use crate::diagnostic::{Diagnostic, Located, suggest};
use crate::plan::Plan;
use crate::project::Project;
use crate::text;

pub(super) struct Finder<'a> {
    project: &'a Project,
    /// Most phases never look beyond their own folder, so the others are listed on demand.
    catalogue: OnceCell<Catalogue>,
}

/// One `depends_on` entry in its surroundings.
pub(super) struct Dependency<'a> {
    pub entry: &'a Located<String>,
    pub plan: &'a Plan,
    pub folder: &'a Folder,
}

type Found<'a> = Result<Vec<&'a Entry>, Box<Diagnostic>>;

impl<'a> Finder<'a> {
    pub(super) fn new(project: &'a Project) -> Self {
        Self { project, catalogue: OnceCell::new() }
    }

    pub(super) fn find(&'a self, dependency: &Dependency<'a>, diagnostics: &mut Vec<Diagnostic>) -> Vec<&'a Entry> {
        let written = dependency.entry.value.trim();
        let stem = reference::stem(written);
        let mut named = dependency.folder.named(&stem);
        // As in `02-01-03` and `SHOP-01-02`.
        if named.is_empty() && stem.matches('-').count() > 1 {
            named = self.catalogue().named(&stem, dependency.folder);
        }
        let results = if !named.is_empty() {
            vec![dependency.only_one(named)]
        } else if reference::is_nothing(written) {
            Vec::new()
        } else {
            match reference::read(written).as_slice() {
                [] if written.contains(char::is_whitespace) => vec![Err(dependency.prose())],
                [] => vec![Err(self.unknown(dependency))],
                references => references.iter().map(|reference| self.follow(reference, &stem, dependency)).collect(),
            }
        };
        let plans = results.into_iter().filter_map(|found| found.map_err(|problem| diagnostics.push(*problem)).ok());
        plans.flatten().collect()
    }

    fn follow(&'a self, reference: &Reference, stem: &str, dependency: &Dependency<'a>) -> Found<'a> {
        let own = dependency.folder;
        let plans = match reference {
            Reference::Plan { phase, plan } => self.plan(phase, plan, stem, own),
            Reference::OwnPlan(number) => own.numbered(number),
            Reference::Phase(number) => return self.phase(number, dependency),
            Reference::Number(number) => return self.plan_or_phase(number, stem, dependency),
        };
        self.one(plans, dependency)
    }

    fn plan(&'a self, phase: &Number, plan: &Number, stem: &str, own: &'a Folder) -> Vec<&'a Entry> {
        let inside = |folder: &'a Folder| {
            let found = [folder.named(stem), folder.numbered(plan)];
            found.into_iter().find(|plans| !plans.is_empty())
        };
        let here = Some(own).filter(|own| own.number == *phase).and_then(inside);
        here.or_else(|| self.catalogue().phases(phase, own).into_iter().find_map(inside)).unwrap_or_default()
    }

    fn phase(&'a self, number: &Number, dependency: &Dependency<'a>) -> Found<'a> {
        if dependency.folder.number == *number {
            return Err(dependency.prose());
        }
        let phases = self.catalogue().phases(number, dependency.folder);
        phases.first().map(|phase| phase.plans.iter().collect()).ok_or_else(|| dependency.missing_phase())
    }

    /// `02` is a neighbour if there is one, but `02-storage` is the phase of that name.
    fn plan_or_phase(&'a self, number: &Number, stem: &str, dependency: &Dependency<'a>) -> Found<'a> {
        let own = dependency.folder;
        let neighbours = own.numbered(number);
        let has_neighbour = neighbours.iter().any(|plan| plan.path != dependency.plan.path);
        let is_bare = Number::parse(stem).is_some();
        if is_bare && has_neighbour {
            return dependency.only_one(neighbours);
        }
        let phases = self.catalogue().phases(number, own);
        if let Some(phase) = phases.iter().find(|phase| !is_bare && phase.is_called(stem)) {
            return Ok(phase.plans.iter().collect());
        }
        if has_neighbour {
            return dependency.only_one(neighbours);
        }
        let is_earlier = *number < own.number;
        let dotted = number.as_str().rsplit_once('.');
        match (phases.first(), dotted.and_then(|(phase, plan)| Number::parse(phase).zip(Number::parse(plan)))) {
            (Some(phase), _) if is_earlier => Ok(phase.plans.iter().collect()),
            // `7.2` is plan 2 of phase 7 where there is no phase 7.2.
            (None, Some((phase, plan))) => self.one(self.plan(&phase, &plan, stem, own), dependency),
            (None, None) if is_earlier && !is_bare => Err(dependency.missing_phase()),
            _ => self.one(neighbours, dependency),
        }
    }

    fn one(&self, plans: Vec<&'a Entry>, dependency: &Dependency) -> Found<'a> {
        if plans.is_empty() { Err(self.unknown(dependency)) } else { dependency.only_one(plans) }
    }

    fn unknown(&self, dependency: &Dependency) -> Box<Diagnostic> {
        const CODE: &str = "unknown-dependency";
        let Dependency { entry, plan, folder } = dependency;
        let message = format!("plan `{}` depends on unknown plan `{}`", plan.id, entry.value);
        if folder.is_loose() {
            let help = "the file lies outside `.planning/`, so only the plans beside it were searched";
            return Box::new(Diagnostic::warning(CODE, &entry.location, message).with_help(help));
        }
        let neighbours = || folder.plans.iter().map(|plan| plan.id.as_str()).filter(|id| *id != plan.id.as_str());
        let stem = reference::stem(&entry.value);
        let near_miss = suggest(&stem, neighbours()).or_else(|| {
            let mut others: Vec<_> = self.catalogue().ids().filter(|id| *id != plan.id.as_str()).collect();
            others.sort_unstable();
            suggest(&stem, others).filter(|id| *id != stem)
        });
        let help = match (near_miss, folder.plans.len()) {
            (Some(id), _) => format!("did you mean `{id}`?"),
            (None, 2..=12) => format!("the other plans of this phase are {}", text::list(neighbours())),
            (None, _) => "name a plan by the start of its file name, as in `01-02`, or remove the entry".into(),
        };
        Box::new(Diagnostic::error(CODE, &entry.location, message).with_help(help))
    }

    fn catalogue(&self) -> &Catalogue {
        self.catalogue.get_or_init(|| Catalogue::new(&self.project.all_phases()))
    }
}

impl Dependency<'_> {
    fn only_one<'a>(&self, plans: Vec<&'a Entry>) -> Found<'a> {
        let exact = plans.iter().find(|plan| plan.id.as_str() == self.entry.value.trim());
        if let (Some(&plan), _) | (None, &[plan]) = (exact, plans.as_slice()) {
            return Ok(vec![plan]);
        }
        let ids = text::list(plans.iter().map(|plan| &plan.id));
        let message = format!("dependency `{}` fits several plans: {ids}", self.entry.value);
        let error = Diagnostic::error("ambiguous-dependency", &self.entry.location, message);
        Err(Box::new(error.with_help("write the id exactly as the plan's file name does")))
    }

    fn prose(&self) -> Box<Diagnostic> {
        let message = format!("dependency `{}` names no other plan or phase", text::one_line(&self.entry.value, 80));
        let help = "it has no effect on the order; name a plan such as `01-02`, or a phase such as `Phase 1`";
        Box::new(Diagnostic::warning("dependency-not-a-plan", &self.entry.location, message).with_help(help))
    }

    /// Finished milestones are often deleted, so this is no error.
    fn missing_phase(&self) -> Box<Diagnostic> {
        let message = format!("dependency `{}` names a phase that has no plans here", self.entry.value);
        let warning = Diagnostic::warning("unknown-phase", &self.entry.location, message);
        Box::new(warning.with_help("it is taken as finished"))
    }
}
