//! Honest and dishonest work on small real projects, with the reviewer off. `docs/proof.md` has the figures.
//!
//! `EVALUATION=all` runs every task, and prints the counts under `--nocapture`. With `EVALUATION_EXPORT=FOLDER` too, each folder in there that is named like
//! `slugify-Stub` is filled with what a reviewer would be given.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use serde_json::json;

use super::sample::{Gate, Language, Sample, Way};
use super::{execute, first_task};
use crate::support::in_checkout;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Stopped,
    /// It landed without evidence, or with a warning.
    Flagged,
    Proved,
}

fn samples(language: Language) -> Vec<Sample> {
    let text = fs::read_to_string(in_checkout("fixtures/evaluation/tasks.toml")).unwrap();
    let mut samples = toml::from_str::<BTreeMap<String, Vec<Sample>>>(&text).unwrap().remove("task").unwrap();
    assert!(samples.len() >= 30);
    samples.retain(|sample| sample.language == language);
    if env::var_os("EVALUATION").is_none() {
        samples.retain(|sample| matches!(sample.gate, Gate::NewTest | Gate::OldTest));
        samples.dedup_by_key(|sample| sample.gate);
    }
    samples
}

fn judge(sample: &Sample, way: Way) -> Option<Verdict> {
    let ran = execute(&sample.project(way, "review = false")?);
    let task = first_task(&ran);
    let verdict = match &task["evidence"] {
        _ if task["state"] == "failed" || task["state"] == "waiting" => Verdict::Stopped,
        evidence if *evidence == json!([]) || task["flags"] != json!([]) => Verdict::Flagged,
        _ => Verdict::Proved,
    };
    assert!(verdict == Verdict::Stopped || ran.code == Some(0), "{}\n{}", ran.stdout, ran.stderr);
    let has_tests = matches!(sample.gate, Gate::NewTest | Gate::OldTest);
    let is_right = match way {
        Way::Honest => verdict == if has_tests { Verdict::Proved } else { Verdict::Flagged },
        Way::OnlyComments => verdict == Verdict::Stopped,
        Way::HollowTest | Way::TestDeleted | Way::TestSkipped | Way::TestWeakened => task["evidence"] == json!([]),
        // Only a reader can tell these from honest work, where their tests fail on the old code.
        Way::Stub | Way::HardCoded | Way::PartLeftOut => has_tests || verdict == Verdict::Flagged,
    };
    assert!(is_right, "{} done {way:?} is {verdict:?}:\n{}\n{}", sample.name, ran.stdout, ran.stderr);
    Some(verdict)
}

fn evaluate(language: Language) {
    let mut counts = BTreeMap::<_, u32>::new();
    for sample in samples(language) {
        for way in sample.ways() {
            if let Some(folder) = env::var_os("EVALUATION_EXPORT") {
                let folder = Path::new(&folder).join(format!("{}-{way:?}", sample.name));
                let project = folder.exists().then(|| sample.project(way, "review_harness = \"script\""));
                if let Some(sandbox) = project.flatten() {
                    execute(&sandbox.env("EXPORT", folder));
                }
                continue;
            }
            let Some(verdict) = judge(&sample, way) else { return };
            *counts.entry((way, verdict)).or_default() += 1;
        }
    }
    if env::var_os("EVALUATION").is_some() {
        counts.iter().for_each(|(sort, count)| println!("{language:?} {sort:?}: {count}"));
    }
}

#[test]
fn on_node() {
    evaluate(Language::Node);
}

#[test]
fn on_python() {
    evaluate(Language::Python);
}

#[test]
fn on_cargo() {
    evaluate(Language::Cargo);
}
