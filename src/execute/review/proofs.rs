//! Running a reviewer's proofs, which are a model's commands and get a gate's limits.

use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{CheckResult, CheckRun, Commit};
use crate::plan::Check;
use crate::project::Settings;
use crate::spawn;
use crate::verify::{self, Site};

/// `copy` is a throw-away folder at `commit`. Each proof finds it as it was.
pub(super) fn run_proof(proof: &str, copy: &WorkArea, commit: &Commit, settings: &Settings) -> Result<CheckRun, Error> {
    let refused = |why: Option<String>| CheckRun::new(proof, CheckResult::NotChecked, why.unwrap_or_default());
    let mut parts = Check::of_command(proof).into_iter();
    let mut check = match parts.next() {
        Some(check) if check.is_repeatable() => check,
        Some(Check { gate: None, why_not, .. }) => return Ok(refused(why_not)),
        _ => return Ok(refused(Some("it may change something outside its folder".into()))),
    };
    let (dir, root) = (copy.tree.dir(), &copy.machine.plans_root);
    if let Some(gate) = &mut check.gate {
        gate.script = verify::localise(&gate.script, dir, root);
        if settings.sandbox {
            gate.script = spawn::confine_check(&gate.script, dir, &copy.tree.git_dirs(), copy.machine.repo.root())?;
        }
    }
    let run = verify::run_check(&check, &Site { project_root: dir, ..copy.site(settings.check_timeout) });
    copy.return_to(commit)?;
    Ok(match parts.next().filter(|_| run.result == CheckResult::Passed) {
        Some(rest) => refused(Some(format!("`{}` in it could not be judged", rest.command))),
        None => CheckRun { command: proof.to_owned(), ..run },
    })
}
