//! `planwave doctor`.

use console::style;
use serde_json::json;

use super::context::Context;
use super::output::Exit;
use crate::error::Error;
use crate::project::Settings;
use crate::setup::doctor::{self, Finding, Status};
use crate::text::{self, Count};

/// Check git, harnesses, programs, settings and leftovers
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave doctor      Exits with 2 if something would stop a run
  planwave doctor -v   Also print the settings in force")]
pub(super) struct Args {}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let project = context.project_unreported();
        let findings = doctor::examine(project.as_ref());
        let failures = findings.iter().filter(|finding| finding.status == Status::Failed).count();
        let settings = project.ok().map(|project| without_secrets(project.settings));

        context.out.result(&json!({"ok": failures == 0, "checks": findings, "settings": settings}), |_| {
            let shown = settings.as_ref().filter(|_| context.out.verbose);
            let settings = shown.and_then(|settings| toml::to_string(settings).ok()).map(|toml| format!("\n{toml}"));
            let verdict = match failures {
                0 => "Ready to run.".into(),
                _ => format!("{} would stop a run.", Count(failures, "problem")),
            };
            let lines: String = findings.iter().map(line).collect();
            format!("{lines}{}\n{verdict}", text::printable(&settings.unwrap_or_default()))
        });
        Ok(if failures == 0 { Exit::Done } else { Exit::Usage })
    }
}

/// This output gets pasted into bug reports, and a harness's variables are often keys.
fn without_secrets(mut settings: Settings) -> Settings {
    settings.harness.values_mut().flat_map(|harness| harness.env.values_mut()).for_each(|value| *value = "…".into());
    settings
}

fn line(finding: &Finding) -> String {
    let status = match finding.status {
        Status::Ok => style(finding.status).green(),
        Status::Warning => style(finding.status).yellow(),
        Status::Failed => style(finding.status).red().bold(),
    };
    let remedy = finding.remedy.iter().map(|remedy| format!("\n→ {remedy}")).collect::<String>();
    let detail = text::printable(&format!("{}{remedy}", finding.detail)).replace('\n', &format!("\n{:20}", ""));
    format!("{status:9}{:11}{detail}\n", finding.name)
}
