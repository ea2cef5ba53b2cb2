//! From what was seen of an agent to its outcome.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::file_changes::written_since;
use crate::event::Usage;
use crate::harness::{Ended, Observed, Reader};
use crate::spawn::report::ReportStatus;
use crate::spawn::spec::LaunchSpec;
use crate::spawn::{Ending, Outcome, report};
use crate::text;

const REPORT_LIMIT: u64 = 256 * 1024;
/// A shorter idle timeout may strike while a model is still thinking about its first reply.
const LONG_SILENCE: Duration = Duration::from_secs(120);
const DENIALS_SHOWN: usize = 5;

pub(super) fn outcome(ending: Ending, reader: Reader, spec: &LaunchSpec, started: SystemTime) -> Outcome {
    // How a server leaves once its input is closed says nothing about its work.
    let ending =
        if matches!(ending, Ending::Exited(_)) && reader.turn_is_over() { Ending::TurnComplete } else { ending };
    let ended = Ended {
        status: if let Ending::Exited(status) = ending { Some(status) } else { None },
        after_long_silence: ending == Ending::IdleTimeout && spec.limits.idle >= Some(LONG_SILENCE),
        interactive: spec.interactive,
    };
    let report_text = read_report(&spec.report_file()).unwrap_or_default();
    let seen = reader.conclude(ended, || !report_text.is_empty() || written_since(&spec.workdir, started));
    // An agent may ask, update its to-do list and only then sign off.
    let asked_before = report::read(&seen.message_before).filter(|(report, _)| report.status == ReportStatus::Question);
    let Observed { session, mut usage, final_message, mut failure, spent_budget, denied, mut warnings, .. } = seen;

    let (report, reported) =
        report::read_file(&report_text).or_else(|| report::read(&final_message)).or(asked_before).unzip();
    // What a harness measures outranks what a model claims.
    if usage == Usage::default() {
        usage = reported.unwrap_or_default();
    }
    let ending = if spent_budget { Ending::BudgetSpent } else { ending };
    if matches!(ending, Ending::Stopped | Ending::Lost | Ending::BudgetSpent) {
        failure = None;
    }
    // A read-only launch is refused things on purpose.
    if !denied.is_empty() && !spec.read_only {
        warnings.push(format!(
            "`{}` refused its agent {}; a role's `tools` or the harness's own settings can allow more",
            spec.harness.name(),
            text::short_list(denied.iter(), DENIALS_SHOWN)
        ));
    }
    Outcome { ending, failure, final_message, report, report_text, warnings, session, usage: spec.priced(usage) }
}

fn read_report(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    File::open(path.is_file().then_some(path)?).ok()?.take(REPORT_LIMIT).read_to_end(&mut bytes).ok()?;
    Some(text::decode(&bytes))
}
