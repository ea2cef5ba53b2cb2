//! A supervisor from its claim to its outcome.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::process::{Command, Stdio};

use super::log::Log;
use super::output::Output;
use super::watch::Watch;
use crate::event::Usage;
use crate::harness::{Failure, FailureKind, Observed, Reader};
use crate::process::{CommandSpec, ProcessId, ProcessTree, spawn_detached, take_stdin};
use crate::project::Backend;
use crate::spawn::folder::{Claim, Folder};
use crate::spawn::spec::LaunchSpec;
use crate::spawn::tmux::Pane;
use crate::spawn::{Ending, Outcome, Report, report};
use crate::text;

/// The first argument; the launch's folder follows.
pub(crate) const SUPERVISE_COMMAND: &str = "__supervise";

/// A shell's status for a program that cannot be run.
const COULD_NOT_START: i32 = 127;
const REPORT_LIMIT: u64 = 256 * 1024;

pub(crate) fn supervise(args: &[OsString]) -> io::Result<()> {
    let folder = Folder(args.first().ok_or(io::ErrorKind::InvalidInput)?.into());
    // tmux cannot pass a lock on; every other starter gives it as standard input.
    let lock = if io::stdin().is_terminal() { folder.lock_as_supervisor()? } else { take_stdin()? };
    let Some(spec) = folder.read::<LaunchSpec>() else { return Ok(()) };
    fs::remove_file(folder.path_of::<LaunchSpec>())?;
    let pane = spec.window.as_ref().and_then(Pane::current);
    let claim = Claim { supervisor: ProcessId::current(), backend: spec.backend, pane };
    folder.write(&claim)?;

    let outcome = if folder.stop_request().exists() {
        Outcome::bare(Ending::Stopped)
    } else {
        keep_agent(&folder, &spec, &claim).unwrap_or_else(|error| {
            let message = format!("could not run `{}`: {error}", spec.command.program.display());
            let failure = Some(Failure::new(FailureKind::Other, &message));
            Outcome { failure, ..Outcome::bare(Ending::Exited(COULD_NOT_START)) }
        })
    };
    spec.take_back_lent_files();
    folder.write(&outcome)?;
    if outcome.ending != Ending::Lost {
        claim.pane.inspect(Pane::close);
    }
    lock.unlock()?;

    if let Some(on_exit) = spec.on_exit.as_ref().filter(|_| outcome.ending != Ending::Lost) {
        let log = Log::create(&folder.log())?;
        let mut command = as_the_starter_would(on_exit, &spec);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.share()?);
        spawn_detached(command)?;
    }
    Ok(())
}

fn keep_agent(folder: &Folder, spec: &LaunchSpec, claim: &Claim) -> io::Result<Outcome> {
    let log = Log::create(&folder.log())?;
    let mut command = as_the_starter_would(&spec.command, spec);
    command.current_dir(&spec.workdir);
    if spec.prompt_on_stdin {
        command.stdin(File::open(folder.prompt())?);
    } else if !spec.interactive {
        command.stdin(Stdio::null());
    }
    if spec.backend == Backend::Desktop {
        command.stdout(log.share()?).stderr(log.share()?);
    } else if !spec.interactive {
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
    }
    let pane = claim.pane.as_ref();
    let mut tree = ProcessTree::spawn(command, claim.supervisor.clone(), pane.is_some())?;

    let reader = Reader::new(&spec.harness, spec.session.clone(), spec.earlier_usage);
    let mut output = Output::new(reader, log, folder.events(), pane.is_some() && !spec.interactive);
    let (ending, grace) = Watch::new(folder, spec, pane, &tree).until_over(&mut tree, &mut output);
    if let Some(pane) = pane.filter(|_| spec.interactive && ending != Ending::Lost) {
        output.look_at(pane);
    }
    // An app's launcher may hand over to another process, which is the user's to close.
    if !(spec.backend == Backend::Desktop && ending == Ending::Exited(0)) {
        tree.end(grace, &mut |stream, bytes| output.on_stream(stream, bytes));
    }
    let status = if let Ending::Exited(status) = ending { Some(status) } else { None };
    Ok(outcome(ending, output.conclude(status), folder))
}

/// A command with the environment of whoever asked for the launch.
fn as_the_starter_would(program: &CommandSpec, spec: &LaunchSpec) -> Command {
    let mut command = Command::new(&program.program);
    if let Some(window) = &spec.window {
        command.env_clear().envs(window.environment_in_pane());
    }
    program.apply_to(&mut command);
    command
}

fn outcome(ending: Ending, seen: Observed, folder: &Folder) -> Outcome {
    let Observed { session, mut usage, final_message, mut failure, spent_budget, .. } = seen;
    let (report, reported) = report_file(folder).or_else(|| report::read(&final_message)).unzip();
    // What a harness measures outranks what a model claims.
    if usage == Usage::default() {
        usage = reported.unwrap_or_default();
    }
    let ending = if spent_budget { Ending::BudgetSpent } else { ending };
    if matches!(ending, Ending::Stopped | Ending::Lost | Ending::BudgetSpent) {
        failure = None;
    }
    Outcome { ending, failure, final_message, report, session, usage }
}

fn report_file(folder: &Folder) -> Option<(Report, Usage)> {
    let path = Some(folder.report()).filter(|path| path.is_file())?;
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(REPORT_LIMIT).read_to_end(&mut bytes).ok()?;
    report::read_file(&text::decode(&bytes))
}
