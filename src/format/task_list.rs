//! Every kind of task list as a format: a file holds several plans, and each is done once its boxes are ticked.

use std::path::Path;

use super::list::{self, Dialect, Options, Place, marks};
use super::plan_format::{PlanFormat, Progress};
use crate::diagnostic::Diagnostic;
use crate::plan::{self, Checkbox, Plan, Task};
use crate::project::Project;

impl PlanFormat for &dyn Dialect {
    fn read(&self, project: &Project, path: &Path) -> (Vec<Plan>, Vec<Diagnostic>) {
        let (place, settings) = (Place { root: &project.root, path }, &project.settings);
        let commands = [&settings.build_command, &settings.test_command].into_iter().flatten();
        let fallback: Vec<_> = commands.map(|command| command.trim()).filter(|command| !command.is_empty()).collect();
        match plan::load(&project.root, path) {
            Ok(text) => {
                list::parse(*self, place, &text, &Options { batch_size: settings.batch_size, fallback: &fallback })
            }
            Err(refusal) => (vec![list::refused(*self, place)], vec![*refusal]),
        }
    }

    fn progress(&self, _project: &Project, plan: &Plan) -> Progress {
        if plan.tasks.is_empty() || plan.tasks.iter().any(Task::needs_agent) {
            Progress::Open
        } else if plan.tasks.iter().any(|task| task.listed.done || task.listed.boxes.iter().any(|each| each.ticked)) {
            Progress::Done
        } else {
            Progress::LeftOpen
        }
    }

    fn is_unchanged(&self, plan: &Plan, text: &str) -> bool {
        plan.text == text || marks::unticked(&plan.text) == marks::unticked(text)
    }

    fn is_marked(&self, plan: &Plan, file: Option<&[u8]>) -> bool {
        file.is_some_and(|file| marks::are_ticked(file, plan.boxes_to_tick().filter(|each| each.is_due())))
    }

    fn mark_done(&self, plan: &Plan, file: Option<&[u8]>, _summary: &dyn Fn() -> String) -> Option<Vec<u8>> {
        Some(marks::tick(file?, plan.boxes_to_tick(), self.tick()))
    }

    fn mark_open(&self, boxes: &[Checkbox], file: Option<&[u8]>) -> Option<Vec<u8>> {
        Some(marks::clear(file?, boxes.iter().filter(|each| each.awaits_tick())))
    }
}
