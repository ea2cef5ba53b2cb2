//! Running a command to its end, within a time limit, and leaving nothing of it behind.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::Duration;

use nix::sys::signal::Signal;
use serde::Deserialize;

use super::guard::{GUARD_COMMAND, Verdict};
use super::tree::readable;
use super::{Ending, GRACE, ProcessId, StopFlag, Stopwatch, Tail, end_abandoned, own_executable};

const KEPT_OUTPUT: usize = 64 * 1024;
/// More than a pipe holds.
const LAST_READS: usize = 128;

#[derive(Debug, Clone)]
pub(crate) struct Finished {
    pub ending: Ending,
    /// The end of both streams, in the order of printing.
    pub output: String,
}

/// Runs `command` without a terminal. Everything that it started ends with it, and also when we are killed.
/// Its program, arguments, folder and changes to the environment count; `env_clear` and its streams do not.
pub(crate) fn run_limited(
    command: Command,
    stdin: Option<&[u8]>,
    limit: Duration,
    stop: &StopFlag,
) -> io::Result<Finished> {
    if stop.is_raised() {
        return Ok(Finished { ending: Ending::Stopped, output: String::new() });
    }
    let start = Stopwatch::start();
    let stdin = stdin.unwrap_or_default();
    let (mut line, far_end) = UnixStream::pair()?;
    let (mut pipe, writer) = io::pipe()?;
    let mut guard = guarded(&command, stdin.len())
        .stdin(OwnedFd::from(far_end))
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()?;
    let guard_id = ProcessId::of(guard.id());
    // If the guard is gone, the missing verdict says so.
    let _ = line.write_all(stdin);
    let hang_up = line.try_clone()?;
    let _watch = stop.watch(move || _ = hang_up.shutdown(Shutdown::Write));

    let mut output = Tail::new(KEPT_OUTPUT);
    let mut read_output = |pipe: &mut io::PipeReader| {
        let mut buffer = [0; 16 * 1024];
        let count = pipe.read(&mut buffer).unwrap_or(0);
        output.push(&buffer[..count]);
        count > 0
    };
    let mut timed_out = false;
    loop {
        let left = limit.saturating_sub(start.elapsed());
        let timeout = if timed_out { Duration::MAX } else { left.min(Stopwatch::INTERVAL) };
        let ready = readable([line.as_fd(), pipe.as_fd()], timeout);
        if ready[0] || (ready[1] && !read_output(&mut pipe)) {
            break;
        }
        if !timed_out && start.elapsed() >= limit {
            timed_out = true;
            let _ = line.shutdown(Shutdown::Write);
        }
    }
    let verdict = Verdict::deserialize(&mut serde_json::Deserializer::from_reader(io::BufReader::new(line)));
    if verdict.is_ok() {
        // The command's tree has ended, and the guard's own exit takes as long as a short check.
        std::thread::spawn(move || guard.wait());
    } else {
        guard.wait()?;
    }
    for _ in 0..LAST_READS {
        if !(readable([pipe.as_fd()], Duration::ZERO)[0] && read_output(&mut pipe)) {
            break;
        }
    }

    let verdict = verdict.unwrap_or_else(|_| {
        guard_id.inspect(|guard| end_abandoned(guard, None, GRACE));
        Ok(Ending::Signalled(Signal::SIGKILL as i32))
    });
    let ending = match verdict.map_err(io::Error::from_raw_os_error)? {
        Ending::Signalled(_) if stop.is_raised() => Ending::Stopped,
        Ending::Signalled(_) if timed_out => Ending::TimedOut,
        ending => ending,
    };
    Ok(Finished { ending, output: output.text() })
}

fn guarded(command: &Command, input_length: usize) -> Command {
    let mut guard = Command::new(own_executable());
    guard.arg(GUARD_COMMAND).arg(input_length.to_string()).arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => guard.env(name, value),
            None => guard.env_remove(name),
        };
    }
    if let Some(folder) = command.get_current_dir() {
        guard.current_dir(folder);
    }
    guard
}

#[cfg(test)]
mod tests {
    use super::*;

    const LONG: Duration = Duration::from_secs(600);

    fn sh(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    }

    fn run(script: &str) -> Finished {
        run_limited(sh(script), None, LONG, &StopFlag::default()).unwrap()
    }

    #[test]
    fn both_streams_the_input_and_the_status_come_back() {
        let input = vec![b'x'; 1 << 20];
        let command = sh("wc -c | tr -d ' '; echo err >&2; exit 3");
        let finished = run_limited(command, Some(&input), LONG, &StopFlag::default()).unwrap();
        assert_eq!((finished.ending, &*finished.output), (Ending::Exited(3), "1048576\nerr\n"));
        assert_eq!(run("kill -9 $$").ending, Ending::Signalled(9));
    }

    #[test]
    fn only_the_end_of_a_flood_is_kept() {
        let output = run("yes | head -c 5000000; echo last").output;
        assert!(output.len() == KEPT_OUTPUT && output.ends_with("y\nlast\n"));
    }

    #[test]
    fn a_missing_program_is_an_error() {
        let error = run_limited(Command::new("/no/such/program"), None, LONG, &StopFlag::default()).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::NotFound);
    }

    #[test]
    fn leftovers_end_although_they_hold_the_pipe_and_ignore_sigterm() {
        let finished = run("trap '' TERM; sleep 600 & echo $!; setsid env -i sleep 600 & echo $!");
        assert_eq!((finished.ending, finished.output.lines().count()), (Ending::Exited(0), 2));
        assert!(finished.output.lines().all(|pid| ProcessId::of(pid.parse().unwrap()).is_none()));
    }

    #[test]
    fn the_limit_and_the_flag_end_it() {
        let stop = StopFlag::default();
        let finished = run_limited(sh("sleep 600"), None, Duration::from_millis(50), &stop).unwrap();
        assert_eq!(finished.ending, Ending::TimedOut);
        std::thread::scope(|scope| {
            let running = scope.spawn(|| run_limited(sh("sleep 600"), None, LONG, &stop).unwrap());
            stop.sleep(Duration::from_millis(50));
            stop.raise();
            assert_eq!(running.join().unwrap().ending, Ending::Stopped);
        });
    }
}
