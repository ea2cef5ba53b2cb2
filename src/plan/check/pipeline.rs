//! Finds the stage of a pipeline whose status is the verdict.

use super::gate::Doubt;
use super::program::{Call, Role};
use super::shell::{Command, Pipeline};

/// How much a command may print after `head` has seen enough. It then runs to its real end, unless it is endless.
const DRAINED_BYTES: usize = 16 << 20;
const KILLED_BY_SIGPIPE: u8 = 141;

/// A pipeline, read.
pub(super) struct Reading<'a> {
    /// The last stage that does more than show its input.
    pub judge: usize,
    /// That stage's command, unless it is a compound one.
    pub call: Option<Call<'a>>,
    /// It ends in a number, from `grep -c` or `wc`, and leaves the comparing to its reader.
    pub counts: bool,
    /// It is like `pytest | grep passed`, which also matches `1 failed, 3 passed`, so the tests count too.
    quotes_tests: bool,
}

impl<'a> Reading<'a> {
    pub(super) fn of(pipeline: &Pipeline<'a>) -> Self {
        let mut calls: Vec<_> = pipeline.stages.iter().map(Call::of_stage).collect();
        let runs_tests = calls[0].as_ref().is_some_and(|first| first.role() == Role::Tests);
        let only_shows = |call: &Call| call.is_viewer() || (runs_tests && shows_both_outcomes(call));
        let judge = calls.iter().rposition(|call| !call.as_ref().is_some_and(only_shows)).unwrap_or(0);
        let is_counter = |call: &Call| {
            call.program == "wc" || (call.role() == Role::Searches && call.has_flag('c') && !call.has_flag('q'))
        };
        let counts = calls[judge..].iter().flatten().any(is_counter);
        let call = calls.swap_remove(judge);
        let quotes_success =
            |call: &Call| call.role() == Role::Searches && !call.has_flag('q') && seeks(call, &["passed", "passing"]);
        Self {
            judge,
            counts,
            quotes_tests: runs_tests && judge == 1 && !counts && call.as_ref().is_some_and(quotes_success),
            call,
        }
    }

    pub(super) fn role(&self) -> Role {
        self.call.as_ref().map_or(Role::Other, Call::role)
    }

    /// Refuses a search whose success could as well mean bad work, as in `tsc | grep error`.
    pub(super) fn refuse_filter(&self, pipeline: &Pipeline) -> Result<(), Doubt> {
        let Some(search) = self.call.as_ref().filter(|call| self.judge > 0 && call.role() == Role::Searches) else {
            return Ok(());
        };
        let source = Call::of_stage(&pipeline.stages[0]).map_or(Role::Other, |call| call.role());
        let checks_work = matches!(source, Role::Tests | Role::Builds);
        let plain = match () {
            () if search.has_flag('v') => !checks_work && search.has_flag('q'),
            () if checks_work && seeks(search, &["error", "fail", "warn"]) => {
                seeks(search, &["0 error", "0 fail", "no error"])
            }
            () => !checks_work || search.has_flag('q') || seeks(search, &["pass", "success", "ok"]),
        };
        if plain { Ok(()) } else { Err(Doubt::Unclear) }
    }

    /// Joins the written `stages` so that the judge's status is the pipeline's.
    pub(super) fn write(&self, pipeline: &Pipeline, mut stages: Vec<String>) -> String {
        // All that a test run or a build prints is needed to tell what ran and what failed.
        let source = Call::of_stage(&pipeline.stages[0]).map(|call| call.role());
        let keeps_copy = |stage: &Command| {
            stage.simple().is_none_or(|simple| simple.writes_file() || Call::of(simple).program == "tee")
        };
        if matches!(source, Some(Role::Tests | Role::Builds)) && self.judge == 0 {
            stages.truncate(pipeline.stages.iter().rposition(keeps_copy).map_or(1, |last| last + 1));
        } else if source == Some(Role::Tests) && !pipeline.text.contains("<<") {
            let show = r#"printf '%s\n' "$planwave_output""#;
            stages[0] = format!(
                "{{ planwave_output=$({}); planwave_status=$?; {show} >&2; {show}; exit $planwave_status; }}",
                stages[0]
            );
        }
        if self.judge + 1 == stages.len() && !self.quotes_tests {
            return stages.join(" | ");
        }
        let mut status = format!("PIPESTATUS[{}]", self.judge);
        let mut viewers = pipeline.stages[..stages.len()].iter().map(Call::of_stage).enumerate().skip(self.judge + 1);
        if let Some((index, _)) =
            viewers.find(|(_, call)| call.as_ref().is_some_and(|call| matches!(call.program, "head" | "sed")))
        {
            stages[index] = format!("{{ {}; head -c {DRAINED_BYTES} >/dev/null; }}", stages[index]);
            status = format!("{status} == {KILLED_BY_SIGPIPE} ? 0 : {status}");
        }
        if self.quotes_tests {
            status = format!("PIPESTATUS[0] ? PIPESTATUS[0] : {status}");
        }
        format!("{{ {}; (exit $(({status}))); }}", stages.join(" | "))
    }
}

/// Whether a search's pattern holds one of `texts`, in any case.
fn seeks(search: &Call, texts: &[&str]) -> bool {
    search.operands().map(str::to_lowercase).any(|pattern| texts.iter().any(|text| pattern.contains(text)))
}

/// `| grep -E "passed|failed"` shortens a test run's output, and matches either way.
fn shows_both_outcomes(call: &Call) -> bool {
    let alternates = call.operands().any(|pattern| pattern.contains('|'));
    call.role() == Role::Searches
        && alternates
        && !call.has_flag('v')
        && seeks(call, &["pass", "ok", "success"])
        && seeks(call, &["fail", "error"])
}
