//! Writes a script again so that it fails when any of its checks does.

use super::gate::{Doubt, Expect, Gate, Judged, Steps};
use super::message::{Message, message};
use super::pipeline::Reading;
use super::program::{self, Call, Role};
use super::scratch::Scratch;
use super::shell::{self, Command, Join, Part, Pipeline, Script, Simple, Statement};
use super::{effects, stage};

/// `unwanted` are the task's sentences that say what must be gone.
pub(super) fn gate(script: &Script, unwanted: &[&str]) -> Result<Judged, Doubt> {
    let mut writer = Writer { unwanted, ..Writer::default() };
    let mut text = String::new();
    for (statement, line) in script.statements.iter().zip(writer.list(&script.statements, true)?) {
        text += &line;
        // A document follows its line, so statements that share the line must still share it.
        text += if statement.shares_line && statement.documents.is_empty() { "; " } else { "\n" };
        for document in &statement.documents {
            let (body, terminator) =
                document.rsplit_once('\n').map_or(("", *document), |(body, last)| (&document[..=body.len()], last));
            text.extend([body, terminator.trim(), "\n"]);
        }
    }
    if writer.verdicts == 0 {
        return Err(writer.left_out.first().map_or(Doubt::OnlyPrints, |(_, doubt)| *doubt));
    }
    let start = if writer.folder_changes > 1 { "planwave_start=$PWD\n" } else { "" };
    let text = format!("{}{start}{}", Scratch::of(script).tidying(script), text.trim_end());
    let steps = match writer.first_tests {
        _ if writer.loops => Steps::Several,
        _ if writer.verdicts == 1 => Steps::One,
        Some(place) if place == writer.verdicts => Steps::TestsLast,
        _ => Steps::Several,
    };
    let project_wide = writer.verdicts == writer.project_wide;
    let gate = Gate { project_wide, side_effects: effects::acts(script), steps, ..Gate::new(text, Expect::Success) };
    Ok(Judged { gate, left_out: writer.left_out })
}

#[derive(Default)]
struct Writer<'a> {
    unwanted: &'a [&'a str],
    /// The here-documents of the statement that is being written.
    documents: String,
    /// How many commands can fail over bad work, and how many of those look at the whole project.
    verdicts: usize,
    project_wide: usize,
    /// Which of them, from 1, is the first to run tests.
    first_tests: Option<usize>,
    loops: bool,
    folder_changes: usize,
    in_branch: bool,
    left_out: Vec<(String, Doubt)>,
}

/// How a pipeline's status is used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Use {
    /// Its author tests it, with `!`, `||`, `if` or `$?`.
    Tested,
    /// More follows after `&&`, so its author expects it to succeed.
    Leads,
    /// Nothing depends on it, so its author may have meant only to look at its output.
    Ends,
}

impl Writer<'_> {
    fn list(&mut self, statements: &[Statement], outermost: bool) -> Result<Vec<String>, Doubt> {
        let mut lines = Vec::new();
        for (index, statement) in statements.iter().enumerate() {
            if outermost {
                self.documents = statement.documents.concat();
            }
            let later = &statements[index + 1..];
            let next = later.first().map(|next| &next.pipelines[0]);
            let reads_status = next.is_some_and(reads_earlier_status);
            lines.push(match next {
                Some(next) if reads_status && message(next).is_none() => {
                    self.tested(statement, !next.text.contains("PIPESTATUS"))?
                }
                // `grep … ; echo $?` is as often meant to print 1.
                Some(_) if reads_status && is_open_search(statement) => return Err(Doubt::Unclear),
                Some(_) if may_fail(statement, later, outermost) => self.tested(statement, false)?,
                Some(_) if is_silenced_probe(statement) && later.iter().any(judges) => self.probe(statement)?,
                None if outermost => self.statement(statement)?,
                _ => format!("{} || exit", self.statement(statement)?),
            });
        }
        Ok(lines)
    }

    /// A statement whose failure is no verdict in itself. Without `unmask`, `PIPESTATUS` stays as its author expects.
    fn tested(&mut self, statement: &Statement, unmask: bool) -> Result<String, Doubt> {
        let (verdicts, project_wide) = (self.verdicts, self.project_wide);
        let written = match &statement.pipelines[..] {
            [only] if !unmask && !only.negated => {
                only.stages.iter().map(|stage| self.stage(stage)).collect::<Result<Vec<_>, _>>()?.join(" | ")
            }
            pipelines => self.chain(pipelines, Some(Use::Tested))?,
        };
        (self.verdicts, self.project_wide) = (verdicts, project_wide);
        Ok(written)
    }

    /// A statement whose last command may fail, while those before it may not.
    fn probe(&mut self, statement: &Statement) -> Result<String, Doubt> {
        let Some((last, before)) = statement.pipelines.split_last() else { return Err(Doubt::Unclear) };
        self.left_out.push((last.text.to_owned(), Doubt::Hedged));
        let probe = format!("{{ {} || true; }}", last.text);
        Ok(if before.is_empty() {
            probe
        } else {
            format!("{} && {probe} || exit", self.chain(before, Some(Use::Leads))?)
        })
    }

    /// Reads the `&& echo OK || echo FAIL` that ends a statement, and gives the statement that meaning.
    fn statement(&mut self, statement: &Statement) -> Result<String, Doubt> {
        let pipelines = &statement.pipelines[..];
        let Some(last_command) = pipelines.iter().rposition(|pipeline| message(pipeline).is_none()) else {
            return self.only_messages(pipelines);
        };
        let (commands, messages) = pipelines.split_at(last_command + 1);
        let said = |join| messages.iter().rfind(|pipeline| pipeline.join == join).and_then(message);
        let subject = Reading::of(&commands[last_command]);
        let is_search = subject.role() == Role::Searches;
        let tests_presence = |call: &Call| (!is_search || call.has_flag('q')) && !self.is_unwanted(call);
        let must_succeed = match (said(Join::And), said(Join::Or)) {
            _ if messages.windows(2).any(|pair| pair[0].join == Join::Or && pair[1].join == Join::And) => {
                return Err(Doubt::Unclear);
            }
            (Some(Message::Bad), Some(Message::Bad)) | (Some(Message::Good), Some(Message::Good)) => {
                return Err(Doubt::Unclear);
            }
            (Some(Message::Bad), _) | (_, Some(Message::Good)) => false,
            (_, None) => return self.chain(pipelines, None),
            (_, Some(Message::Excuse)) => {
                self.left_out.push((commands[last_command].text.to_owned(), Doubt::Hedged));
                return self.tested(statement, true);
            }
            (Some(Message::Good), _) | (_, Some(Message::Bad)) => true,
            (_, Some(Message::Absent)) if subject.call.as_ref().is_some_and(tests_presence) => true,
            (Some(Message::Neutral), _) | (_, Some(Message::Absent)) => return Err(Doubt::Unclear),
            _ if is_search => return Err(Doubt::Unclear),
            _ => true,
        };
        if must_succeed {
            let shown =
                messages.iter().rfind(|pipeline| pipeline.join == Join::Or).map_or(":", |pipeline| pipeline.text);
            // The status is kept, because 127 means a broken gate and not bad work.
            return Ok(format!(
                "{} || {{ planwave_status=$?; {shown}; exit $planwave_status; }}",
                self.chain(commands, Some(Use::Tested))?
            ));
        }
        let (before, subject_pipeline) = commands.split_at(last_command);
        if !matches!(subject.role(), Role::Searches | Role::Probes) || commands.iter().any(|p| p.join == Join::Or) {
            return Err(Doubt::Unclear);
        }
        let absent = format!("! {{ {}; }}", self.pipeline(&subject_pipeline[0], Use::Tested)?);
        if before.is_empty() {
            Ok(absent)
        } else {
            Ok(format!("{} && {absent}", self.chain(before, Some(Use::Leads))?))
        }
    }

    /// `echo FAIL` as a statement of its own is a branch of an `if` or a group after `||`.
    fn only_messages(&mut self, pipelines: &[Pipeline]) -> Result<String, Doubt> {
        let written = self.chain(pipelines, None)?;
        let shouts = ["FAIL", "ERROR", "MISSING"].iter().any(|word| written.contains(word));
        if self.in_branch && shouts && message(&pipelines[0]) == Some(Message::Bad) {
            self.verdicts += 1;
            return Ok(format!("{written} && false"));
        }
        Ok(written)
    }

    fn chain(&mut self, pipelines: &[Pipeline], forced: Option<Use>) -> Result<String, Doubt> {
        let mut written = String::new();
        for (index, pipeline) in pipelines.iter().enumerate() {
            // A message in the middle would swallow the failure before it.
            let swallows = pipeline.join == Join::Or && forced.is_none();
            let next = pipelines.get(index + 1);
            let usage = forced.unwrap_or(match next {
                _ if pipeline.negated => Use::Tested,
                Some(next) if next.join == Join::Or || message(next) == Some(Message::Good) => Use::Tested,
                Some(_) => Use::Leads,
                None => Use::Ends,
            });
            written += match pipeline.join {
                _ if index == 0 => "",
                Join::Or => " || ",
                _ => " && ",
            };
            written += &match message(pipeline).filter(|_| swallows) {
                Some(Message::Bad) => format!("{{ {}; exit 1; }}", pipeline.text),
                Some(_) => return Err(Doubt::Unclear),
                None => self.pipeline(pipeline, usage)?,
            };
        }
        Ok(written)
    }

    fn pipeline(&mut self, pipeline: &Pipeline, usage: Use) -> Result<String, Doubt> {
        let reading = Reading::of(pipeline);
        let stages = pipeline.stages.iter().map(|stage| self.stage(stage)).collect::<Result<_, _>>()?;
        let written = format!("{}{}", if pipeline.negated { "! " } else { "" }, reading.write(pipeline, stages));
        let Some(call) = &reading.call else {
            self.left_out.extend(reading.counts.then(|| (pipeline.text.to_owned(), Doubt::ExactCount)));
            return Ok(written);
        };
        if let Some(doubt) = self.doubt(pipeline, &reading, usage) {
            self.left_out.push((pipeline.text.to_owned(), doubt));
            return Ok(format!("{{ {written} || true; }}"));
        }
        let writes_file = pipeline.stages.iter().filter_map(Command::simple).any(Simple::writes_file);
        let role = match call.role() {
            Role::Other if call.is_interpreter() && pipeline.text.contains("<<") => program::code_role(&self.documents),
            role => role,
        };
        match role {
            Role::SetsUp => return Ok(self.set_up(call, pipeline, written)),
            Role::Prints if call.is_interpreter() => self.left_out.push((pipeline.text.to_owned(), Doubt::OnlyPrints)),
            Role::Prints if !writes_file => {}
            _ => {
                self.verdicts += 1;
                self.project_wide += usize::from(call.is_project_wide());
                self.first_tests = self.first_tests.or((role == Role::Tests).then_some(self.verdicts));
            }
        }
        Ok(written)
    }

    /// Why a pipeline's status says nothing certain about the work.
    fn doubt(&self, pipeline: &Pipeline, reading: &Reading, usage: Use) -> Option<Doubt> {
        let call = reading.call.as_ref()?;
        let ends_in_wc = reading.counts && pipeline.stages.len() > reading.judge + 1;
        let is_open_search = usage == Use::Ends && call.role() == Role::Searches && !call.has_flag('q');
        match usage {
            _ if ends_in_wc && !matches!(call.role(), Role::Tests | Role::Builds) => Some(Doubt::ExactCount),
            Use::Tested => None,
            Use::Ends if reading.counts => Some(Doubt::ExactCount),
            _ if is_open_search && self.is_unwanted(call) => Some(Doubt::Unclear),
            _ => reading.refuse_filter(pipeline).err(),
        }
    }

    /// Whether the task says that what a search looks for should be gone.
    fn is_unwanted(&self, search: &Call) -> bool {
        let mut alternatives = search.operands().take(1).flat_map(|pattern| pattern.split('|'));
        alternatives.any(|text| {
            let text = text.trim_matches(['\\', '(', ')', '^', '$']);
            text.len() > 2 && self.unwanted.iter().any(|sentence| sentence.contains(text))
        })
    }

    fn set_up(&mut self, call: &Call, pipeline: &Pipeline, written: String) -> String {
        if call.program.is_empty() && written.contains("grep") {
            // `n=$(grep -c …)` fails when the count is 0, which may be the right count.
            return format!("{{ {written} || true; }}");
        }
        if call.program != "cd" {
            return written;
        }
        self.folder_changes += 1;
        if self.folder_changes == 1 || pipeline.join != Join::First {
            return written;
        }
        // Lines that each start with `cd app` were written to be run one at a time.
        format!("{{ {written} 2>/dev/null || {{ cd \"$planwave_start\" && {written}; }}; }}")
    }

    fn stage(&mut self, stage: &Command) -> Result<String, Doubt> {
        let compound = match stage {
            Command::Simple(simple) => return Ok(stage::write(simple)),
            Command::Compound(compound) => compound,
        };
        self.loops |= ["for", "while", "until"].iter().any(|keyword| compound.text.starts_with(keyword));
        let outer = std::mem::replace(&mut self.in_branch, true);
        let mut parts = Vec::new();
        for part in &compound.parts {
            parts.push(match part {
                Part::Text(text) => (*text).to_owned(),
                Part::Condition(tests) => {
                    tests.iter().map(|test| Ok(self.tested(test, true)? + ";")).collect::<Result<_, _>>()?
                }
                Part::Body(body) if compound.text.starts_with('{') => self.group(body)?,
                Part::Body(body) => self.list(body, false)?.join("; ") + ";",
            });
        }
        self.in_branch = outer;
        Ok(parts.join(" ").trim_end().to_owned())
    }

    /// A group's last status is its own, which `{ a; } || b` goes on to test.
    fn group(&mut self, body: &[Statement]) -> Result<String, Doubt> {
        let lines = self.list(body, false)?.join("; ");
        Ok(format!("{};", lines.strip_suffix(" || exit").unwrap_or(&lines)))
    }
}

/// Whether a statement only collects something for a later one to judge, or steers a loop.
fn may_fail(statement: &Statement, later: &[Statement], outermost: bool) -> bool {
    let Some(last) = statement.pipelines.last().and_then(|pipeline| pipeline.stages.last()?.simple()) else {
        return false;
    };
    let is_read = |name: &str| {
        let reads = |other: &&Statement| other.pipelines.iter().any(|pipeline| pipeline.text.contains(name));
        later.iter().filter(reads).any(judges)
    };
    let collects = match last.text.split_once('=').filter(|_| last.words.is_empty()) {
        // What a nested statement sets may be judged outside its list.
        Some((name, value)) => {
            !outermost || !runs_checks(value) || is_read(&format!("${name}")) || is_read(&format!("${{{name}"))
        }
        None => last.words.is_empty() || (statement.shares_line && last.target.is_some_and(is_read)),
    };
    let steers =
        matches!(last.text, "continue" | "break" | "exit 0") || (last.words.is_empty() && !last.text.contains("$("));
    steers || (collects && statement.pipelines.len() == 1)
}

fn runs_checks(substitution: &str) -> bool {
    let checks =
        |call: Call| matches!(call.role(), Role::Tests | Role::Builds | Role::Asserts) || call.is_named_check();
    shell::parse(substitution).is_some_and(|script| script.commands().map(Call::of).any(checks))
}

/// Whether a statement does more than show something or tidy up.
fn judges(statement: &Statement) -> bool {
    let is_idle = |call: Call| call.is_viewer() || matches!(call.program, "echo" | "printf" | "rm");
    statement.pipelines.iter().any(|pipeline| !Reading::of(pipeline).call.is_some_and(is_idle))
}

/// `tool 2>/dev/null; …` is written by someone who expects `tool` to complain. That is not so for a test or a search.
fn is_silenced_probe(statement: &Statement) -> bool {
    let Some(last) = statement.pipelines.last().filter(|last| statement.shares_line && !last.negated) else {
        return false;
    };
    let Some(command) = last.stages[0].simple().filter(|command| command.discards_errors()) else { return false };
    let call = Call::of(command);
    let is_probe =
        matches!(call.program, "ls" | "cat" | "rm") || (call.role() == Role::Other && !call.is_named_check());
    is_probe && Reading::of(last).judge == 0 && statement.pipelines.iter().all(|pipeline| pipeline.join != Join::Or)
}

/// Whether `$?` in a pipeline is the status of the statement before it, and not of a command of its own.
fn reads_earlier_status(pipeline: &Pipeline) -> bool {
    let first_command = pipeline.text.split([';', '\n']).next().unwrap_or_default();
    first_command.contains("$?") || first_command.contains("PIPESTATUS")
}

fn is_open_search(statement: &Statement) -> bool {
    statement.pipelines.last().is_some_and(|pipeline| {
        let reading = Reading::of(pipeline);
        !pipeline.negated && reading.call.is_some_and(|call| call.role() == Role::Searches && !call.has_flag('q'))
    })
}
