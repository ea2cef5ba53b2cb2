//! Runs one check and gives its verdict.

mod counts;
pub(super) mod output;
mod port;
mod signs;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use self::output::Output;
use self::port::{Clash, Turn};
use super::localise;
use super::obstacle::{self, Obstacle, SHELL_NAME};
use crate::event::{CheckResult, CheckRun};
use crate::plan::{Check, Expect, FilePattern, Sign, Steps, TestOutcome};
use crate::process::{self, Ending, StopFlag};
use crate::text;

/// Keeps test runners out of watch mode, and everything from paging or asking.
const UNATTENDED: [(&str, &str); 6] = [
    ("CI", "true"),
    ("NO_COLOR", "1"),
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GIT_TERMINAL_PROMPT", "0"),
    // Python would trust one run's bytecode after an edit of the same size in the same second.
    ("PYTHONDONTWRITEBYTECODE", "1"),
];

/// Reports a missing program even where the check redirects its errors or inverts its status.
const PRELUDE: &str =
    r#"exec 19>&2; command_not_found_handle() { echo "$0: $1: command not found" >&19; return 127; }; "#;

const LINES_KEPT: usize = 60;
const LINE_WIDTH: usize = 400;
const MOST_FAILURES: usize = 400;
/// Only the last 64 KiB of an output are kept, so one this long may have lost its beginning.
const LONG_OUTPUT: usize = 58 << 10;
/// Seconds between tries while something other than a check holds a port, such as an agent's own test run.
const PORT_WAITS: [u64; 4] = [0, 2, 4, 8];

/// Where and how checks run.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub workdir: &'a Path,
    pub project_root: &'a Path,
    pub env: &'a BTreeMap<String, String>,
    pub timeout: Duration,
    pub stop: &'a StopFlag,
    /// What the task was to write. A check that misses one of these has failed; it is not broken.
    pub files: &'a [FilePattern],
}

pub(crate) fn run_check(check: &Check, site: &Site) -> CheckRun {
    let command = &check.command;
    let Some(gate) = &check.gate else {
        return CheckRun::new(command, CheckResult::NotChecked, check.why_not.clone().unwrap_or_default());
    };
    let (status, output) = match run_script(&localise(&gate.script, site.workdir, site.project_root), site) {
        Ok(ended) => ended,
        Err((result, detail)) => return CheckRun { partial: true, ..CheckRun::new(command, result, detail) },
    };
    let accepted = gate.accepts(status, &output);
    let verdict = |result, reason: &str| CheckRun::new(command, result, detail(reason, &output));
    // `! missing-tool` succeeds and proves nothing; `python x || python3 x` is meant that way.
    let hollow = |obstacle: &Obstacle| obstacle.spoils_a_pass() && !command.contains("||");
    match obstacle::find(status, &output, site.workdir) {
        Some(obstacle) if !accepted || hollow(&obstacle) => {
            let is_undone = obstacle.is_undone_work(site.files);
            verdict(if is_undone { CheckResult::Failed } else { CheckResult::CouldNotRun }, &obstacle.to_string())
        }
        _ if accepted && gate.expect == Expect::Success => success(command, &output, &gate.signs, site.files),
        _ if accepted => CheckRun::new(command, CheckResult::Passed, String::new()),
        _ if status == 0 => verdict(CheckResult::Failed, "it found something, and should find nothing"),
        _ => {
            let run = failure(command, status, &output, site.workdir);
            let reached_all =
                gate.steps == Steps::One || (gate.steps == Steps::TestsLast && run.tests == Some(TestOutcome::Failed));
            CheckRun { partial: run.partial || !reached_all, ..run }
        }
    }
}

/// The verdict on a script that succeeded. One that ran no tests has shown nothing.
pub(super) fn success(command: &str, output: &str, signs: &[Sign], files: &[FilePattern]) -> CheckRun {
    let read = Output::read(output);
    let tests = read.tests(true);
    let (result, detail) = match signs::shown(signs, output, tests) {
        Some(reason) => (CheckResult::Failed, detail(&reason, output)),
        None if read.hides_a_failure(output) && !["!", "$?", "||"].iter().any(|sign| command.contains(sign)) => {
            let detail = detail("it exited with status 0, but reports a failed test", output);
            return CheckRun {
                tests: Some(TestOutcome::Failed),
                ..CheckRun::new(command, CheckResult::NotChecked, detail)
            };
        }
        None if tests != Some(TestOutcome::NoneRan) => (CheckResult::Passed, String::new()),
        // Plans ask for skipped tests as stubs, which later tasks fill in.
        None if read.counts.skipped > 0 => (CheckResult::NotChecked, "it skipped all its tests".into()),
        None if files.iter().any(holds_tests) => {
            (CheckResult::Failed, detail("it ran no tests, although the task was to write some", output))
        }
        None => (CheckResult::NotChecked, "it ran no tests".into()),
    };
    let is_counted = tests.is_some() && !read.counts.is_by_package && output.len() < LONG_OUTPUT;
    let passed_tests = is_counted.then(|| read.counts.passed.saturating_sub(read.counts.expected_failures));
    CheckRun { tests, passed_tests, ..CheckRun::new(command, result, detail) }
}

/// Unlike set-up files and fixtures, which also lie among tests.
fn holds_tests(file: &FilePattern) -> bool {
    let (folder, name) = file.as_str().rsplit_once('/').unwrap_or(("", file.as_str()));
    [".test.", ".spec.", "_test."].iter().any(|mark| name.contains(mark)) && !name.ends_with(".json")
        || (name.starts_with("test_") && name.ends_with(".py"))
        || (folder.ends_with("tests") && name.ends_with(".rs"))
}

/// The exit status and the output, or the verdict on a script that gave none.
pub(super) fn run_script(script: &str, site: &Site) -> Result<(i32, String), (CheckResult, String)> {
    let (mut waits, mut alone, mut was_free) = (PORT_WAITS.iter(), false, false);
    loop {
        let (status, output) = run_once(script, site, alone)?;
        let Some(clash) = Clash::find(&output).filter(|_| status != 0) else { return Ok((status, output)) };
        // With the port free before and after, and no other check running, the work clashes with itself.
        let is_free = clash.is_over();
        if alone && was_free && is_free {
            return Ok((status, output));
        }
        if alone {
            let Some(&seconds) = waits.next() else {
                let port = clash.port.map_or_else(|| "a port that it needs".to_owned(), |port| format!("port {port}"));
                return Err((
                    CheckResult::CouldNotRun,
                    detail(&format!("{port} is in use; end what holds it"), &output),
                ));
            };
            site.stop.sleep(Duration::from_secs(seconds));
        }
        (alone, was_free) = (true, is_free);
    }
}

fn run_once(script: &str, site: &Site, alone: bool) -> Result<(i32, String), (CheckResult, String)> {
    let stopped = || (CheckResult::NotChecked, "the run was stopped".to_owned());
    let _turn = Turn::take(alone, site.stop).ok_or_else(stopped)?;
    let mut bash = Command::new("bash");
    bash.args(["-c", &format!("{PRELUDE}{script}"), SHELL_NAME]).current_dir(site.workdir);
    bash.envs(UNATTENDED).envs(site.env).env_remove("CDPATH");
    let finished = process::run_limited(bash, None, site.timeout, site.stop)
        .map_err(|error| (CheckResult::CouldNotRun, format!("could not start `bash`: {error}")))?;
    let output = text::printable(&finished.output);
    match finished.ending {
        Ending::Exited(status) => Ok((status, output)),
        Ending::Signalled(_) => Err((CheckResult::Failed, detail("a signal ended it", &output))),
        Ending::TimedOut => {
            let limit = humantime_serde::re::humantime::format_duration(site.timeout);
            Err((CheckResult::Failed, detail(&format!("it timed out after {limit}"), &output)))
        }
        Ending::Stopped => Err(stopped()),
    }
}

/// A plain failure. Its detail names the failing tests, which the end of the output may not.
pub(super) fn failure(command: &str, status: i32, output: &str, workdir: &Path) -> CheckRun {
    // Runs in two worktrees must name a file alike.
    let output = &output.replace(&format!("{}/", workdir.display()), "./");
    let read = Output::read(output);
    let tests = read.tests(false);
    let Output { mut failures, partial, .. } = read;
    let partial = partial || failures.len() > MOST_FAILURES || output.len() >= LONG_OUTPUT;
    failures.truncate(MOST_FAILURES);
    let names: BTreeSet<&str> = failures.iter().map(|failure| failure.name.as_str()).collect();
    let listed: String = names.into_iter().take(LINES_KEPT).flat_map(|name| ["\nfailing: ", name]).collect();
    let detail = detail(&format!("it exited with status {status}{listed}"), output);
    CheckRun { tests, failures, partial, ..CheckRun::new(command, CheckResult::Failed, detail) }
}

pub(super) fn detail(reason: &str, output: &str) -> String {
    let end = text::last_lines(output, LINES_KEPT).lines().map(|line| console::truncate_str(line, LINE_WIDTH, "…"));
    std::iter::once(reason.into()).chain(end).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use CheckResult::{CouldNotRun, Failed, Passed};

    use super::*;
    use crate::plan::Gate;

    fn run(script: &str, files: &[&str], timeout: Duration) -> CheckRun {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("plain.sh"), "exit 0\n").unwrap();
        let files: Vec<_> = files.iter().map(FilePattern::new).collect();
        let (env, stop) = (&BTreeMap::new(), &StopFlag::default());
        let site = Site { workdir: folder.path(), project_root: Path::new("/shop"), env, timeout, stop, files: &files };
        let gate = Gate::new(script.into(), Expect::Success);
        run_check(&Check { command: script.into(), gate: Some(gate), why_not: None }, &site)
    }

    #[test]
    fn broken_checks_differ_from_failed_ones() {
        for (script, files, expected) in [
            ("cd /shop && test -f plain.sh && test \"$CI\" && ! test -t 1 && ! read line", &[][..], Passed),
            ("no-such-tool || true", &[], Passed),
            ("echo 'grep: invalid option'; echo '1 test passed'", &[], Passed),
            ("grep -q nothing plain.sh", &[], Failed),
            ("grep -q nothing missing.txt", &[], Failed),
            ("echo 'foo: command not found'; exit 1", &[], Failed),
            ("kill -9 $$", &[], Failed),
            ("no-such-tool --version", &[], CouldNotRun),
            ("no-such-tool 2>&1 | grep -q ok", &[], CouldNotRun),
            ("! no-such-tool 2>/dev/null", &[], CouldNotRun),
            ("sh -c no-such-tool", &[], CouldNotRun),
            ("env no-such-tool", &[], CouldNotRun),
            (".venv/bin/pytest", &[], CouldNotRun),
            ("/no/such/tool", &[], CouldNotRun),
            ("echo 'unclosed", &[], CouldNotRun),
            ("if true; then", &[], CouldNotRun),
            ("grep --no-such-flag x plain.sh", &[], CouldNotRun),
            ("! grep -E '(' plain.sh", &[], CouldNotRun),
            ("cd web && true", &["api/main.py"], CouldNotRun),
            ("cd web && true", &["web/index.js"], Failed),
            ("cd /shop/web && true", &["web/**"], Failed),
            ("./new.sh", &["new.sh"], Failed),
            ("bash scripts/new.sh", &["scripts/new.sh"], Failed),
            ("sh scripts/new.sh", &[], Failed),
            ("/shop/new.sh", &["new.sh"], Failed),
            ("./plain.sh", &["plain.sh"], Failed),
            ("./plain.sh", &["other.sh"], CouldNotRun),
            ("./others.sh", &["a.txt"], CouldNotRun),
        ] {
            let run = run(script, files, Duration::from_secs(120));
            assert_eq!(run.result, expected, "{script}: {}", run.detail);
        }
    }

    #[test]
    fn a_check_that_never_ends_fails() {
        let run = run("sleep 600", &[], Duration::from_millis(100));
        assert_eq!((run.result, run.detail.as_str()), (Failed, "it timed out after 100ms"));
    }

    #[test]
    fn the_detail_is_the_reason_and_the_end_of_the_output() {
        let run = run(r"seq 1000; printf '\033[31mred\n' >&2; exit 3", &[], Duration::from_secs(120));
        assert!(run.detail.starts_with("it exited with status 3\n942\n"), "{}", run.detail);
        assert!(run.detail.ends_with("1000\nred"), "{}", run.detail);
    }
}
