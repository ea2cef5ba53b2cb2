//! A supervisor from its claim to its outcome.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::conclusion;
use super::input::Input;
use super::log::Log;
use super::output::Output;
use super::watch::Watch;
use crate::harness::{Failure, FailureKind, Reader};
use crate::process::{CommandSpec, ProcessId, ProcessTree, spawn_detached, take_stdin};
use crate::project::Backend;
use crate::spawn::folder::{Claim, Folder};
use crate::spawn::spec::LaunchSpec;
use crate::spawn::tmux::Pane;
use crate::spawn::{Ending, Outcome};

/// The first argument; the launch's folder follows.
pub(crate) const SUPERVISE_COMMAND: &str = "__supervise";

/// A shell's status for a program that cannot be run.
const COULD_NOT_START: i32 = 127;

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
    spec.clear_up();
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
    // File times run a little behind the clock, so only another file's can be compared with them.
    let started = fs::metadata(folder.path_of::<Claim>())?.modified()?;
    let mut command = as_the_starter_would(&spec.command, spec);
    command.current_dir(&spec.workdir);
    let mut input = None;
    if spec.turn.is_some() {
        let (theirs, ours) = io::pipe()?;
        command.stdin(theirs);
        input = Some(ours);
    } else if spec.prompt_on_stdin {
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

    let mut reader = Reader::new(spec.harness.name(), spec.session.clone(), spec.earlier_usage);
    if let Some(turn) = &spec.turn {
        reader = reader.asking(turn.clone());
    }
    let mut output = Output::new(reader, log, folder.events(), pane.is_some() && !spec.interactive);
    if let Some(pipe) = input {
        output.talk_over(Input::new(pipe));
    }
    let (ending, grace) = Watch::new(folder, spec, pane, &tree).until_over(&mut tree, &mut output);
    if !matches!(ending, Ending::Exited(_)) {
        cancel_turn(&mut tree, &mut output, grace);
    }
    if let Some(pane) = pane.filter(|_| spec.interactive && ending != Ending::Lost) {
        output.look_at(pane);
    }
    // An app's launcher may hand over to another process, which is the user's to close.
    if !(spec.backend == Backend::Desktop && ending == Ending::Exited(0)) {
        tree.end(grace, &mut |stream, bytes| output.on_stream(stream, bytes));
    }
    Ok(conclusion::outcome(ending, output.finish(), spec, started))
}

/// An agent that talks back gets the chance to stop its tools, save its session and say what it spent.
fn cancel_turn(tree: &mut ProcessTree, output: &mut Output, grace: Duration) {
    let (start, is_awaited) = (Instant::now(), !grace.is_zero() && output.cancel());
    while is_awaited && !output.reader.turn_is_over() && start.elapsed() < grace {
        let left = grace.saturating_sub(start.elapsed());
        if tree.next(left, &mut |stream, bytes| output.on_stream(stream, bytes)).is_some() {
            break;
        }
    }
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
