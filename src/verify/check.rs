//! Runs one check and gives its verdict.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::obstacle::{self, Obstacle, SHELL_NAME};
use super::{failures, localise};
use crate::event::{CheckResult, CheckRun};
use crate::plan::{Check, FilePattern};
use crate::process::{self, Ending, StopFlag};
use crate::text;

/// Keeps test runners out of watch mode, and everything from paging or asking.
const UNATTENDED: [(&str, &str); 5] =
    [("CI", "true"), ("NO_COLOR", "1"), ("PAGER", "cat"), ("GIT_PAGER", "cat"), ("GIT_TERMINAL_PROMPT", "0")];

/// Reports a missing program even where the check redirects its errors or inverts its status.
const PRELUDE: &str =
    r#"exec 19>&2; command_not_found_handle() { echo "$0: $1: command not found" >&19; return 127; }; "#;

const LINES_KEPT: usize = 60;
const LINE_WIDTH: usize = 400;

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
    let command = check.command.clone();
    let Some(gate) = &check.gate else {
        let detail = check.why_not.clone().unwrap_or_default();
        return CheckRun { command, result: CheckResult::NotChecked, detail, waived: None };
    };
    let script = localise(&gate.script, site.workdir, site.project_root);
    let (result, detail) = match run_script(&script, site) {
        Err(verdict) => verdict,
        Ok((status, output)) => {
            let accepted = gate.accepts(status, &output);
            let obstacle = obstacle::find(status, &output, site.workdir);
            // `! missing-tool` succeeds and proves nothing; `python x || python3 x` is meant that way.
            let hollow = |obstacle: &Obstacle| obstacle.spoils_a_pass() && !command.contains("||");
            match obstacle {
                Some(obstacle) if !accepted || hollow(&obstacle) => {
                    let result = if obstacle.is_undone_work(site.files) {
                        CheckResult::Failed
                    } else {
                        CheckResult::CouldNotRun
                    };
                    (result, detail(&obstacle.to_string(), &output))
                }
                _ if accepted => (CheckResult::Passed, String::new()),
                _ if status == 0 => {
                    (CheckResult::Failed, detail("it found something, and should find nothing", &output))
                }
                _ => (CheckResult::Failed, failure(status, &output)),
            }
        }
    };
    CheckRun { command, result, detail, waived: None }
}

/// The exit status and the output, or the verdict on a script that gave none.
pub(super) fn run_script(script: &str, site: &Site) -> Result<(i32, String), (CheckResult, String)> {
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
        Ending::Stopped => Err((CheckResult::NotChecked, "the run was stopped".into())),
    }
}

/// The detail of a plain failure. It names the failing tests, which the end of the output may not.
pub(super) fn failure(status: i32, output: &str) -> String {
    detail(&format!("it exited with status {status}{}", failures::listed(output)), output)
}

pub(super) fn detail(reason: &str, output: &str) -> String {
    let end = text::last_lines(output, LINES_KEPT).lines().map(|line| console::truncate_str(line, LINE_WIDTH, "…"));
    std::iter::once(reason.into()).chain(end).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use CheckResult::{CouldNotRun, Failed, Passed};

    use super::*;
    use crate::plan::{Expect, Gate};

    fn run(script: &str, files: &[&str], timeout: Duration) -> CheckRun {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("plain.sh"), "exit 0\n").unwrap();
        let files: Vec<_> = files.iter().map(FilePattern::new).collect();
        let (env, stop) = (&BTreeMap::new(), &StopFlag::default());
        let site = Site { workdir: folder.path(), project_root: Path::new("/shop"), env, timeout, stop, files: &files };
        let gate = Gate { script: script.into(), expect: Expect::Success, project_wide: false };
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
