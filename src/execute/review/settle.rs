//! What a reviewer's answer makes of a plan's findings.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::event::{CheckResult, CheckRun, Finding, FindingStatus};

/// A finding as the reviewer raised it, and how its proof ended.
pub(super) struct Tried {
    /// The place among the earlier findings, counted from 1, of the one that it repeats.
    pub id: Option<u32>,
    pub finding: Finding,
    pub run: Option<CheckRun>,
}

pub(super) struct Reading<'r> {
    pub raised: Vec<Tried>,
    pub wrong_gates: &'r [String],
    /// In a later round, the files that the fixes changed. Nothing new about other files can block.
    pub fixed_files: Option<&'r [PathBuf]>,
}

pub(super) fn settle(mut findings: Vec<Finding>, reading: Reading) -> Vec<Finding> {
    let Reading { raised, wrong_gates, fixed_files } = reading;
    // Only the reviewer can tell that a finding without a command is mended: by not raising it again.
    let mut unrepeated: Vec<usize> = (0..findings.len())
        .filter(|&index| findings[index].status == FindingStatus::Open && findings[index].command().is_none())
        .collect();
    findings.iter_mut().for_each(|finding| rule_on_command(finding, wrong_gates));

    let earlier = findings.len();
    for Tried { id, finding, run } in raised {
        // A proof may pass only for the very change that is in question.
        let is_blind = findings.iter().any(|old| old.status == FindingStatus::BarMoved && old.task == finding.task);
        // The reviewer was told that this one seems mended, so its proof is met in letter only.
        let is_gamed = numbered(&findings[..earlier], id).is_some_and(|at| findings[at].status == FindingStatus::Fixed);
        let mut finding = weigh(finding, run, is_blind || is_gamed);
        let repeated = repeated(&findings[..earlier], id, &finding, &unrepeated);
        let is_elsewhere = fixed_files.zip(finding.file.as_ref()).is_some_and(|(files, file)| !is_among(file, files));
        match repeated {
            Some(index) if unrepeated.contains(&index) => {
                unrepeated.retain(|other| *other != index);
                findings[index] = Finding { objection: findings[index].objection.take(), ..finding };
            }
            // Its own command says whether it stands, unless the reviewer has more to go on now.
            Some(index) if findings[index].status == FindingStatus::Open && is_same(&findings[index], &finding) => {}
            Some(index) if !finding.stands() && findings[index].problem == finding.problem => {}
            None if is_elsewhere && finding.stands() => {
                (finding.status, finding.detail) =
                    (FindingStatus::Noted, "it was raised late, about other code".into());
                findings.push(finding);
            }
            _ => findings.push(finding),
        }
    }
    unrepeated.into_iter().for_each(|index| findings[index].status = FindingStatus::Fixed);

    // The reviewer was told of each moved bar, and has let it be.
    if !findings.iter().any(|finding| finding.status == FindingStatus::Open) {
        let moved = findings.iter_mut().filter(|finding| finding.status == FindingStatus::BarMoved);
        // Its gate is not waived with it.
        moved.for_each(|finding| (finding.status, finding.gate) = (FindingStatus::Waived, None));
    }
    findings
}

/// A reviewer may name a file as the diff does, from the top of the repository, or only by its end.
fn is_among(file: &Path, files: &[PathBuf]) -> bool {
    files.iter().any(|known| known.ends_with(file) || file.ends_with(known))
}

fn rule_on_command(finding: &mut Finding, wrong_gates: &[String]) {
    let plain = |command: &str| command.trim_matches(['`', ' ']).split_whitespace().collect::<Vec<_>>().join(" ");
    let is_wrong =
        finding.command().is_some_and(|command| wrong_gates.iter().any(|gate| plain(gate) == plain(command)));
    finding.status = match finding.status {
        FindingStatus::Disputed | FindingStatus::Broken if is_wrong => FindingStatus::Waived,
        FindingStatus::Disputed => FindingStatus::Open,
        status => status,
    };
}

fn weigh(mut finding: Finding, run: Option<CheckRun>, is_blind: bool) -> Finding {
    finding.status = if finding.blocking { FindingStatus::Open } else { FindingStatus::Noted };
    match run {
        Some(CheckRun { result: CheckResult::Passed, .. }) if is_blind => finding.proof = None,
        Some(CheckRun { result: CheckResult::Passed, .. }) => finding.status = FindingStatus::Disproved,
        Some(CheckRun { result: CheckResult::Failed, detail, .. }) => finding.detail = detail,
        Some(CheckRun { command, detail, .. }) => {
            (finding.proof, finding.detail) = (None, format!("its proof `{command}` was not used: {detail}"));
        }
        None => {}
    }
    finding
}

fn is_same(old: &Finding, new: &Finding) -> bool {
    old.problem == new.problem || (old.proof.is_some() && old.proof == new.proof)
}

fn numbered(earlier: &[Finding], id: Option<u32>) -> Option<usize> {
    (id? as usize).checked_sub(1).filter(|&index| earlier.get(index).is_some_and(|old| old.blocking))
}

/// Whether two problems share at least two telling words, and half of those in the shorter.
fn is_reworded(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 3);
        words.map(str::to_lowercase).collect::<HashSet<_>>()
    });
    old.intersection(&new).count() >= old.len().min(new.len()).div_ceil(2).max(2)
}

/// By the surest sign first. Reviewers reword, so in the end the same file or much the same words will do.
fn repeated(earlier: &[Finding], id: Option<u32>, finding: &Finding, unrepeated: &[usize]) -> Option<usize> {
    let open = || unrepeated.iter().copied().filter(|_| finding.blocking);
    numbered(earlier, id)
        .or_else(|| earlier.iter().rposition(|old| old.blocking && is_same(old, finding)))
        .or_else(|| open().find(|&index| earlier[index].file == finding.file))
        .or_else(|| open().find(|&index| is_reworded(&earlier[index].problem, &finding.problem)))
}

#[cfg(test)]
mod tests {
    use CheckResult::{CouldNotRun, Failed, Passed};
    use FindingStatus::{BarMoved, Broken, Disproved, Disputed, Fixed, Noted, Open, Waived};

    use super::*;

    fn finding(file: &str, status: FindingStatus) -> Finding {
        Finding {
            file: Some(file.into()),
            problem: format!("{file} is wrong"),
            blocking: true,
            status,
            ..Finding::default()
        }
    }

    fn gate(status: FindingStatus) -> Finding {
        Finding { gate: Some("make  test".into()), ..finding("gate", status) }
    }

    fn raised(file: &str, proof: Option<CheckResult>) -> Tried {
        let finding = Finding { proof: proof.map(|_| "proof".into()), ..finding(file, Open) };
        Tried { id: None, finding, run: proof.map(|result| CheckRun::new("proof", result, String::new())) }
    }

    #[test]
    fn an_answer_settles_the_findings() {
        let (fixed, wrong) = ([PathBuf::from("fixed")], ["`make test`".to_owned()]);
        let minor = Tried { finding: Finding { blocking: false, ..finding("a", Open) }, ..raised("a", None) };
        let proved = |status| Finding { proof: Some("proof".into()), ..finding("a", status) };
        let cases = [
            (vec![], vec![raised("a", Some(Failed)), raised("b", Some(Passed))], false, false, vec![Open, Disproved]),
            (vec![], vec![raised("a", Some(CouldNotRun)), minor], false, false, vec![Open, Noted]),
            (vec![gate(Disputed), gate(Broken)], vec![], true, false, vec![Waived, Waived]),
            (vec![gate(Disputed), gate(Broken)], vec![], false, false, vec![Open, Broken]),
            (vec![gate(Open)], vec![], true, false, vec![Open]),
            (vec![gate(Open)], vec![Tried { id: Some(1), ..raised("a", None) }], false, false, vec![Open, Open]),
            (vec![gate(BarMoved)], vec![], false, false, vec![Waived]),
            (vec![gate(BarMoved)], vec![raised("a", None)], false, false, vec![BarMoved, Open]),
            (vec![gate(BarMoved)], vec![raised("a", Some(Passed))], false, false, vec![BarMoved, Open]),
            (
                vec![gate(BarMoved)],
                vec![Tried { id: Some(1), ..raised("a", None) }],
                false,
                false,
                vec![BarMoved, Open],
            ),
            (vec![finding("a", Open), finding("b", Open)], vec![raised("b", None)], false, true, vec![Fixed, Open]),
            (vec![], vec![raised("other", None), raised("fixed", None)], false, true, vec![Noted, Open]),
            (vec![], vec![raised("app/fixed", None), raised("app/unfixed", None)], false, true, vec![Open, Noted]),
            (vec![proved(Open)], vec![], false, true, vec![Open]),
            (vec![proved(Fixed)], vec![raised("a", Some(Passed))], false, true, vec![Fixed]),
            (vec![proved(Fixed)], vec![raised("b", Some(Passed))], false, true, vec![Fixed, Disproved]),
            (
                vec![proved(Fixed)],
                vec![Tried { id: Some(1), ..raised("a", Some(Passed)) }],
                false,
                true,
                vec![Fixed, Open],
            ),
            (
                vec![finding("nothing calls total", Open)],
                vec![raised("app never calls total", None)],
                false,
                true,
                vec![Open],
            ),
            (vec![finding("a", Open)], vec![raised("b", None)], false, true, vec![Fixed, Noted]),
            (vec![proved(Fixed)], vec![raised("a", None)], false, true, vec![Fixed, Open]),
        ];
        for (number, (earlier, raised, calls_wrong, is_later, expected)) in cases.into_iter().enumerate() {
            let wrong_gates = if calls_wrong { &wrong[..] } else { &[] };
            let settled = settle(earlier, Reading { raised, wrong_gates, fixed_files: is_later.then_some(&fixed[..]) });
            assert_eq!(settled.iter().map(|finding| finding.status).collect::<Vec<_>>(), expected, "case {number}");
        }
    }
}
