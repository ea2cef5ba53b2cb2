//! A plan's launches as they would be sent if each task passed at once, and how much they ask agents to read.

use std::fs::Metadata;
use std::path::PathBuf;

use super::report::{ReadingEstimate, TaskLaunch};
use crate::error::Error;
use crate::event::{AgentRun, Verdict};
use crate::execute::{Brief, NextLaunch};
use crate::plan::Task;
use crate::project::Project;
use crate::prompt::Templates;
use crate::schedule::{Assignment, ScheduledPlan};
use crate::spawn::Launches;

pub(super) struct Rehearsal<'a> {
    pub project: &'a Project,
    pub templates: Templates,
}

impl Rehearsal<'_> {
    /// One for each task.
    pub(super) fn launches(&self, plan: &ScheduledPlan) -> Result<Vec<TaskLaunch>, Error> {
        let mut runs = Vec::new();
        let tasks = plan.plan.tasks.iter().zip(&plan.assignments);
        tasks.map(|(task, assignment)| self.launch(plan, task, assignment, &mut runs)).collect()
    }

    /// The checkout stands in for the worktree, and fixed names for the launch's folder and its session.
    fn launch(
        &self,
        plan: &ScheduledPlan,
        task: &Task,
        assignment: &Assignment,
        runs: &mut Vec<AgentRun>,
    ) -> Result<TaskLaunch, Error> {
        if task.checkpoint().is_some() || !task.needs_agent() {
            return Ok(TaskLaunch::default());
        }
        let Project { root, settings, .. } = self.project;
        let session =
            NextLaunch { plan: &plan.plan, task: task.number, assignment, context: settings.context }.session(runs);
        runs.push(AgentRun {
            task: Some(task.number),
            agent: assignment.agent.name.clone(),
            harness: assignment.harness.name().to_owned(),
            model: assignment.model.clone(),
            session: Some(
                session.as_ref().map_or_else(|| format!("SESSION{}", task.number), |own| own.resume.session.0.clone()),
            ),
            plan_digest: Some(plan.plan.digest.clone()),
            verdict: Some(Verdict::Accepted),
            ..AgentRun::default()
        });
        let brief = Brief {
            plan: &plan.plan,
            task,
            assignment,
            attempt: 1,
            workdir: root,
            project_root: root,
            notes: &[],
            feedback: None,
            known_failures: &[],
            old_failures: &[],
            interrupted: false,
            session: session.as_ref(),
        };
        let sent = brief.prompt(settings, &self.templates)?;
        let size = |files: &[PathBuf]| {
            files
                .iter()
                .flat_map(|file| root.join(file).metadata())
                .filter(Metadata::is_file)
                .map(|file| file.len())
                .sum()
        };
        let (files, available): (u64, u64) = (size(&sent.listed), size(&sent.available));
        let request = brief.request(sent, settings, "HANDLE".parse()?);
        let prompt = request.full_prompt();
        let role = request.role.as_ref().filter(|_| prompt == request.prompt).map(|role| role.text.trim().to_owned());
        let introduction = role.as_ref().filter(|_| session.is_none()).map_or(0, String::len);
        Ok(TaskLaunch {
            why: Some(assignment.why.to_string()),
            harness: Some(assignment.harness.name().to_owned()),
            model_from: assignment.model.as_ref().map(|_| assignment.model_origin.to_string()),
            command: Some(Launches::new("LAUNCHES".into()).preview(&request).to_string()),
            model: request.model.clone(),
            continues: Some(session.is_some()),
            reading: Some(ReadingEstimate { prompts: (prompt.len() + introduction) as u64, files, available }),
            role,
            prompt: Some(prompt.into_owned()),
        })
    }
}
