//! `planwave worker`.

use serde_json::json;

use super::context::Context;
use super::output::Exit;
use crate::cluster::{self, OUTLIVE_FLAG, Worker, WorkerRequest};
use crate::error::Error;
use crate::harness::Harness;
use crate::text::{self, Count};

/// Run plans for `execute-phase --temporal`, in a clone of the project
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave worker --temporal localhost:7233
  planwave worker --temporal build.example.com:7233 --jobs 8 --harness codex")]
pub(super) struct Args {
    #[command(flatten)]
    request: WorkerRequest,
    #[arg(long = OUTLIVE_FLAG, hide = true)]
    outlive: Option<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        cluster::require_support()?;
        let (project, out) = (context.project()?, context.out);
        if let Some(worker_dir) = &self.outlive {
            return cluster::outlive(&project, worker_dir).map(|()| Exit::Done);
        }
        let say = move |line: &str| {
            out.note(format_args!("{} {}", jiff::ZonedDateTime::now().strftime("%H:%M:%S"), text::printable(line)));
        };
        let worker = Worker::new(&project, self.request, say)?;
        worker.harnesses.iter().flat_map(Harness::warnings).for_each(|warning| out.warn(warning));
        let (name, harnesses) = (worker.name.clone(), text::list(worker.harnesses.iter().map(Harness::name)));
        say(&format!("worker {name} is ready for {} at once, with {harnesses}", Count(worker.jobs, "plan")));
        worker.serve()?;
        out.result(&json!({"worker": name, "state": "stopped"}), |_| format!("Worker {name} has stopped."));
        Ok(Exit::Interrupted)
    }
}
