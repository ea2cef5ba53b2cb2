//! Reads the verdict that a script prints instead of returning, as in `|| echo FAIL`.

use super::program::Call;
use super::shell::{Command, Join, Pipeline};
use super::wording::Wording;

/// What an `echo` says about the work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Message {
    Good,
    Bad,
    /// It excuses a failure, as in `|| echo skipped`, or is just `true`.
    Excuse,
    /// "Not found", which is bad unless the task was to remove it.
    Absent,
    Neutral,
}

/// What a pipeline says, if it is only an `echo`, an `|| true` or an `&& exit 1`.
pub(super) fn message(pipeline: &Pipeline) -> Option<Message> {
    let gives_up = pipeline.text.trim_end_matches([' ', '\n', ';', ')', '}']).ends_with("exit 1");
    if pipeline.join == Join::And
        && gives_up
        && pipeline.text.starts_with(['e', '{', '('])
        && !pipeline.text.contains("||")
    {
        return Some(Message::Bad);
    }
    let [Command::Simple(simple)] = &pipeline.stages[..] else { return None };
    let call = Call::of(simple);
    if matches!(call.program, "true" | ":") && pipeline.join == Join::Or {
        return Some(Message::Excuse);
    }
    if !matches!(call.program, "echo" | "printf") || simple.writes_file() {
        return None;
    }
    let text = call.args.join(" ").replace("\\n", " ").replace('_', " ");
    let words = Wording::of(&text);
    let first = Wording::of(words.as_str().split(' ').nth(1).unwrap_or_default());
    let good =
        ["ok", "pass", "passed", "passes", "clean", "good", "success", "valid", "correct", "correctly", "confirmed"];
    let bad = ["missing", "bad", "broken", "invalid", "wrong", "still", "not ok", "ko", "nok", "violation"];
    Some(match () {
        () if first.has(&["fail", "failed", "error"]) && !words.has(&["expected"]) => Message::Bad,
        () if first.has(&good) => Message::Good,
        () if words.has(&[
            "skip",
            "skipped",
            "skipping",
            "expected",
            "optional",
            "warn",
            "warning",
            "installed",
            "available",
            "manual",
            "manually",
        ]) =>
        {
            Message::Excuse
        }
        () if words.is_conditional() => Message::Excuse,
        () if words.expects_failure() || words.has(&bad) || text.contains(['✗', '❌']) => Message::Bad,
        () if words.has(&good) || text.contains(['✓', '✅']) => Message::Good,
        () if words.has(&["not found", "not exist", "not there", "not present", "no such"]) => Message::Absent,
        () => Message::Neutral,
    })
}
