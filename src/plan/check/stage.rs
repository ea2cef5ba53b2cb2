//! Writes one simple command so that its status and its output say all that it knows.

use super::program::Call;
use super::shell::Simple;

/// Node's own only prints. This has no quotes, so that it fits inside either kind.
const FAILING_ASSERT: &str = "console.assert=(ok,...why)=>{if(ok)return;console.trace(...why);process.exit(1)};";

pub(super) fn write(command: &Simple) -> String {
    let call = Call::of(command);
    let mut text = command.text.to_owned();
    // Words are slices of the command's text.
    let start_of = |word: &str| word.as_ptr().addr() - command.text.as_ptr().addr();
    let quoted_code = call.inline_code().filter(|code| text[..start_of(code)].ends_with(['"', '\'']));
    if let Some(code) = quoted_code.filter(|_| call.asserts_on_console()) {
        text.insert_str(start_of(code), FAILING_ASSERT);
    } else if let Some(option) = keep_going(&call)
        && let Some(last) = command.words.iter().take_while(|word| word.raw != "--").last()
        && last.raw != "[["
    {
        text.insert_str(start_of(last.raw) + last.raw.len(), option);
    }
    text + if command.pipes_errors { " 2>&1" } else { "" }
}

/// The option that makes a runner name every failure. Otherwise an old one would hide a new one.
fn keep_going(call: &Call) -> Option<&'static str> {
    match call.program {
        "cargo" if call.args.first() == Some(&"test") && !call.has_arg(&["--no-fail-fast", "--no-run"]) => {
            Some(" --no-fail-fast")
        }
        "pytest" if call.has_flag('x') && !call.has_arg(&["--"]) => Some(" --maxfail=0"),
        _ => None,
    }
}
