//! Writes a script again so that it fails when any of its checks does.

use super::gate::{Doubt, Expect, Gate, Judged};
use super::message::{Message, message};
use super::pipeline::Reading;
use super::program::{self, Call, Role};
use super::shell::{Command, Join, Part, Pipeline, Script, Statement};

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
    let script = format!("{start}{}", text.trim_end());
    let gate = Gate { script, expect: Expect::Success, project_wide: writer.verdicts == writer.project_wide };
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
            let next = statements.get(index + 1).map(|next| &next.pipelines[0]);
            let reads_status = next.is_some_and(reads_earlier_status);
            lines.push(match next {
                Some(next) if reads_status && message(next).is_none() => {
                    self.tested(statement, !next.text.contains("PIPESTATUS"))?
                }
                // `grep … ; echo $?` is as often meant to print 1.
                Some(_) if reads_status && is_open_search(statement) => return Err(Doubt::Unclear),
                Some(next) if may_fail(statement, next) => self.tested(statement, false)?,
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
        let writes_file = pipeline.stages.iter().filter_map(Command::simple).any(|simple| simple.writes_file);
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
            Command::Simple(simple) => {
                return Ok(format!("{}{}", simple.text, if simple.pipes_errors { " 2>&1" } else { "" }));
            }
            Command::Compound(compound) => compound,
        };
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

/// Whether a statement only collects something for the next one to judge, or steers a loop.
fn may_fail(statement: &Statement, next: &Pipeline) -> bool {
    let is_judged = statement.shares_line && !Reading::of(next).call.is_some_and(|call| call.is_viewer());
    let last = statement.pipelines.last().and_then(|pipeline| pipeline.stages.last()?.simple());
    let collects = last.is_some_and(|last| last.words.is_empty() || (last.writes_file && is_judged));
    let steers = last.is_some_and(|last| {
        matches!(last.text, "continue" | "break" | "exit 0") || (last.words.is_empty() && !last.text.contains("$("))
    });
    steers || (collects && statement.pipelines.len() == 1)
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
