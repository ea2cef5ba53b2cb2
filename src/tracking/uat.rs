//! A phase's `NN-UAT.md`: what a person is asked to look at, and what they found.
//!
//! GSD writes and reads the same file, so it is edited in place.

use std::ops::Range;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::json;

use super::document::Document;
use super::markdown;
use super::render::{line, render, yaml};
use super::status::document_path;
use crate::event::{Look, LookState};
use crate::plan::{MendedLooks, PlanId, gap_id, usual_summary};
use crate::project::Phase;
use crate::project::outline::{Place, heading};

const TEMPLATE: &str = include_str!("../../templates/uat.md");

/// What a landing or a closing does to the file.
#[derive(Debug, Clone, Default)]
pub(crate) struct UatEdit {
    /// Added unless they are there. One that comes as approved only approves its twin.
    pub looks: Vec<Look>,
    /// The work behind `looks` is new, so what was said of the old work no longer counts.
    pub is_new_work: bool,
    /// Work on these has landed, so a rejection of one is worth another look.
    pub mended: MendedLooks,
}

impl UatEdit {
    pub(super) fn is_empty(&self) -> bool {
        self.looks.is_empty() && self.mended == MendedLooks::None
    }
}

pub(crate) struct Uat {
    document: Document,
    phase: Phase,
    /// As it was read; `None` if there was no file.
    read: Option<Vec<u8>>,
}

impl Uat {
    pub(crate) fn read(root: &Path, phase: &Phase) -> Self {
        Self::parse(std::fs::read(root.join(uat_path(root, phase))).ok().as_deref(), phase)
    }

    pub(crate) fn parse(bytes: Option<&[u8]>, phase: &Phase) -> Self {
        Self {
            document: Document::parse(bytes.unwrap_or_default()),
            phase: phase.clone(),
            read: bytes.map(<[u8]>::to_vec),
        }
    }

    pub(crate) fn looks(&self) -> Vec<Look> {
        self.tests().into_iter().map(|(look, _)| look).collect()
    }

    pub(crate) fn rejected(&self) -> Vec<Look> {
        self.looks().into_iter().filter(|look| look.state == LookState::Rejected).collect()
    }

    pub(crate) fn apply(&mut self, edit: &UatEdit, now: Timestamp) {
        for rejected in self.rejected().iter().filter(|look| edit.mended.includes(look.number)) {
            self.answer(rejected.number, LookState::Pending, None);
        }
        let mut known = self.looks();
        for look in &edit.looks {
            let is_same = |other: &&Look| {
                let is_same_task =
                    look.task.zip(other.task).is_none() || (&look.plan, look.task) == (&other.plan, other.task);
                // A checkpoint may have been reworded before its plan ran again.
                let is_reworded = edit.is_new_work
                    && other.is_approved()
                    && !look.expected.trim().is_empty()
                    && line(&other.expected) != line(&look.expected);
                line(&other.text) == line(&look.text) && is_same_task && !is_reworded
            };
            let same: Vec<_> = known.iter().filter(is_same).cloned().collect();
            if same.is_empty() && look.state != LookState::Approved {
                let number = known.iter().map(|look| look.number).max().unwrap_or(0).saturating_add(1);
                known.push(Look { number, ..look.clone() });
                self.add(number, look, now);
            }
            let is_signed_off = |other: &Look| look.state == LookState::Approved && other.state == LookState::Pending;
            for other in same.iter().filter(|other| edit.is_new_work || is_signed_off(other)) {
                self.answer(other.number, look.state, None);
            }
        }
    }

    /// Sets a test's result, and says whether there is such a test. A rejection also becomes an entry under Gaps.
    pub(crate) fn answer(&mut self, number: u32, state: LookState, remark: Option<&str>) -> bool {
        const OF_A_RESULT: [&str; 5] = ["result", "reported", "severity", "reason", "blocked_by"];
        let Some((look, lines)) = self.tests().into_iter().find(|(look, _)| look.number == number) else {
            return false;
        };
        if look.state == state && state != LookState::Rejected {
            return true;
        }
        let old = self.entries(lines.clone()).into_iter().filter(|(key, ..)| OF_A_RESULT.contains(&key.as_str()));
        let old: Vec<_> = old.map(|(_, _, lines)| lines).collect();
        let at = old.first().map_or_else(|| self.end_of_text(lines), |first| first.start);
        old.into_iter().rev().for_each(|lines| drop(self.document.lines.drain(lines)));
        self.document.insert(at, &result(state, remark));
        self.resolve_gaps_of(number);
        if state == LookState::Rejected {
            let reason = yaml(&format!("User reported: {}", remark.unwrap_or_default()));
            let entry = format!(
                "- gap_id: {}\n  truth: {}\n  status: failed\n  reason: {reason}\n  severity: major\n  \
                 test: {number}\n  artifacts: []\n  missing: []\n",
                gap_id(&self.phase.number, number),
                yaml(&look.text),
            );
            self.add_to("Gaps", &entry);
        }
        true
    }

    /// Takes out the looks of `plans`. An approval that names no plan, or that followed a rejection, may have been of
    /// their work, so it is asked again.
    pub(crate) fn withdraw(&mut self, plans: &[PlanId]) {
        for (look, lines) in self.tests().into_iter().rev() {
            if look.plan.is_some_and(|plan| plans.contains(&plan)) {
                self.resolve_gaps_of(look.number);
                self.document.lines.drain(lines.start - 1..lines.end);
            }
        }
        let mut approved = self.looks();
        approved.retain(|look| look.is_approved() && (look.plan.is_none() || self.was_rejected(look.number)));
        for look in approved {
            self.answer(look.number, LookState::Pending, None);
        }
    }

    /// The file with its overview brought up to date; `None` if nothing has changed.
    pub(crate) fn finish(mut self, now: Timestamp) -> Option<Vec<u8>> {
        if self.document.to_bytes() == self.read.take().unwrap_or_default() {
            return None;
        }
        let tests = self.tests();
        let results = tests.iter().map(|(_, lines)| self.value(lines.clone(), "result").unwrap_or_default());
        let results: Vec<_> = results.map(|result| result.trim_matches(['[', ']']).to_lowercase()).collect();
        let count = |start: &str| results.iter().filter(|result| result.starts_with(start)).count();
        let counts = [
            ("passed", "pass"),
            ("issues", "issue"),
            ("pending", "pending"),
            ("skipped", "skip"),
            ("blocked", "block"),
        ];
        let counts: String = counts.iter().map(|(key, start)| format!("{key}: {}\n", count(start))).collect();
        let next = tests.iter().map(|(look, _)| look).find(|look| look.state == LookState::Pending);
        let current = next.map_or("[testing complete]".into(), |Look { number, text, expected, .. }| {
            format!("number: {number}\nname: {text}\nexpected: |\n  {}\nawaiting: user response", line(expected))
        });
        self.replace("Summary", &format!("total: {}\n{counts}", tests.len()));
        self.replace("Current Test", &current);
        let status = match next {
            None => "complete",
            Some(_) if count("pending") == tests.len() => "testing",
            Some(_) => "partial",
        };
        for line in self.document.lines.iter_mut().filter(|line| line.place == Place::Frontmatter) {
            match line.text.split_once(':') {
                Some(("status", _)) => line.text = format!("status: {status}"),
                Some(("updated", _)) => line.text = format!("updated: {}", markdown::instant(now)),
                _ => {}
            }
        }
        Some(self.document.to_bytes())
    }

    fn add(&mut self, number: u32, look: &Look, now: Timestamp) {
        if self.document.lines.is_empty() {
            let summaries = self.phase.plans.iter().map(|plan| usual_summary(plan));
            let source: Vec<_> = summaries.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect();
            let values = json!({"phase": self.phase.name(), "source": source, "now": markdown::instant(now)});
            self.document = Document::parse(render(TEMPLATE, &values).as_bytes());
        }
        // GSD finds a test only if its `expected` is one line, with the result right below.
        let expected = if look.expected.trim().is_empty() { &look.text } else { &look.expected };
        let mut test =
            format!("### {number}. {}\nexpected: {}\n{}", line(&look.text), line(expected), result(look.state, None));
        test.extend(look.plan.iter().map(|plan| format!("plan: {}\n", line(plan.as_str()))));
        test.extend(look.task.iter().map(|task| format!("task: {task}\n")));
        self.add_to("Tests", &test);
    }

    fn was_rejected(&self, number: u32) -> bool {
        let mut gaps = self.section("Gaps").into_iter().flat_map(|gaps| &self.document.lines[gaps]);
        gaps.any(|line| line.text.trim() == format!("test: {number}"))
    }

    fn resolve_gaps_of(&mut self, number: u32) {
        let Some(gaps) = self.section("Gaps") else { return };
        for entry in self.document.lines[gaps].chunk_by_mut(|_, next| !next.text.starts_with("- ")) {
            if entry.iter().any(|line| line.text.trim() == format!("test: {number}")) {
                let open = entry.iter_mut().filter(|line| line.text.trim() == "status: failed");
                open.for_each(|line| line.text = line.text.replace("failed", "resolved"));
            }
        }
    }

    /// Each with the lines below its heading.
    fn tests(&self) -> Vec<(Look, Range<usize>)> {
        let tests = self.blocks(3).into_iter().filter_map(|(title, lines)| {
            let (number, text) = title.split_once(['.', ':', ')'])?;
            let value = |key| self.value(lines.clone(), key);
            let state = match value("result").unwrap_or_default().trim_matches(['[', ']', '*']).to_lowercase() {
                // `pass, but the logo is off` is no plain yes.
                result if ["pass", "passed"].contains(&result.split(" (").next().unwrap_or_default()) => {
                    LookState::Approved
                }
                result if result.starts_with("issue") || result.starts_with("fail") => LookState::Rejected,
                _ => LookState::Pending,
            };
            let look = Look {
                number: number.trim_start_matches("Test ").parse().ok()?,
                plan: value("plan").map(PlanId::new),
                task: value("task").and_then(|task| task.parse().ok()),
                text: text.trim().to_owned(),
                expected: value("expected").unwrap_or_default(),
                remark: value("reported").map(|said| serde_json::from_str(&said).unwrap_or(said)),
                state,
            };
            Some((look, lines))
        });
        tests.collect()
    }

    /// The title of each heading of this level, and the lines up to the next that is no deeper.
    fn blocks(&self, level: usize) -> Vec<(&str, Range<usize>)> {
        let body = self.document.lines.iter().enumerate().filter(|(_, line)| line.place == Place::Body);
        let headings = body.filter_map(|(index, line)| Some((index, heading(&line.text)?)));
        let headings: Vec<_> = headings.filter(|(_, (own, _))| *own <= level).collect();
        let ends = headings.iter().skip(1).map(|(index, _)| *index).chain([self.document.lines.len()]);
        let blocks = headings.iter().zip(ends).filter(|((_, (own, _)), _)| *own == level);
        blocks.map(|(&(index, (_, title)), end)| (title, index + 1..end)).collect()
    }

    fn section(&self, title: &str) -> Option<Range<usize>> {
        self.blocks(2).into_iter().find(|(own, _)| own.eq_ignore_ascii_case(title)).map(|(_, lines)| lines)
    }

    /// Each `key: value` among `lines`, with the indented lines that continue it.
    fn entries(&self, lines: Range<usize>) -> Vec<(String, String, Range<usize>)> {
        let mut entries: Vec<(String, String, Range<usize>)> = Vec::new();
        for index in lines {
            let text = self.document.lines[index].text.replace('\u{a0}', " ");
            match (entries.last_mut(), markdown::field(&text)) {
                (Some((_, value, own)), _) if text.starts_with([' ', '\t']) && own.end == index => {
                    *value = format!("{} {}", value.trim_matches(['|', '>']), text.trim()).trim().to_owned();
                    own.end += 1;
                }
                (_, Some((key, value))) => entries.push((key.to_lowercase(), text[value].to_owned(), index..index + 1)),
                _ => {}
            }
        }
        entries
    }

    fn value(&self, lines: Range<usize>, key: &str) -> Option<String> {
        self.entries(lines).into_iter().find(|(own, ..)| own == key).map(|(_, value, _)| value)
    }

    /// Where the blank lines at the end of `lines` begin.
    fn end_of_text(&self, lines: Range<usize>) -> usize {
        lines.clone().rfind(|&index| !self.document.lines[index].text.is_empty()).map_or(lines.start, |last| last + 1)
    }

    fn add_to(&mut self, title: &str, text: &str) {
        match self.section(title) {
            Some(lines) => self.document.insert(self.end_of_text(lines), &format!("\n{text}")),
            None => self.document.append(&format!("\n## {title}\n\n{text}")),
        }
    }

    fn replace(&mut self, title: &str, text: &str) {
        if let Some(lines) = self.section(title) {
            self.document.lines.drain(lines.clone());
            self.document.insert(lines.start, &format!("\n{}\n\n", text.trim_end()));
        }
    }
}

/// From the project root.
pub(crate) fn uat_path(root: &Path, phase: &Phase) -> PathBuf {
    document_path(root, phase, "UAT")
}

fn result(state: LookState, remark: Option<&str>) -> String {
    match state {
        LookState::Pending => "result: [pending]\n".into(),
        LookState::Approved => "result: pass\n".into(),
        LookState::Rejected => {
            format!("result: issue\nreported: {}\nseverity: major\n", json!(line(remark.unwrap_or_default())))
        }
    }
}
