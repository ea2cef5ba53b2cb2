//! The figures in `docs/formats.md`, taken on other people's lists. Their commands are read, never run.

use std::collections::BTreeSet;
use std::fs;

use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;
use serde_json::Value;
use walkdir::WalkDir;

use super::items;
use crate::support::{Sandbox, in_checkout, report_skip};

/// What a file holds, by CommonMark and a few patterns, without planwave's reader.
struct Count {
    /// Line, and whether it is done with: ticked, or optional.
    boxes: Vec<(u64, bool)>,
    /// The lines that some task must take in.
    required: Vec<u64>,
}

fn count(format: &str, text: &str) -> Count {
    let code =
        Parser::new(text).into_offset_iter().filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_))));
    let code: Vec<_> = code.map(|(_, span)| span).collect();
    let [a_box, task, numbered] =
        [r"^\s*[-*] \[([ xX~-])\](\*?) +(.*)", r"^#{2,3} (Task|Iteration|T)\s?[0-9]", r"^\**(T[0-9]{3}|[0-9]+\.)"]
            .map(|pattern| Regex::new(pattern).unwrap());
    let (mut boxes, mut headings, mut in_tasks, mut with_ids) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut offset, mut in_task) = (0, false);
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        offset += line.len();
        if code.iter().any(|span| span.contains(&(offset - line.len() / 2 - 1))) {
            continue;
        }
        if task.is_match(line) {
            in_task = true;
            headings.push(number);
        } else if line.starts_with("## ") {
            in_task = false;
        } else if let Some(found) = a_box.captures(line) {
            boxes.push((number, found[1].eq_ignore_ascii_case("x") || &found[2] == "*"));
            in_tasks.extend(in_task.then_some(number));
            with_ids.extend(numbered.is_match(&found[3]).then_some(number));
        }
    }
    let required = match format {
        _ if boxes.is_empty() => headings,
        "superpowers" | "ralphex" => [headings, in_tasks].concat(),
        "spec-kit" | "kiro" if !with_ids.is_empty() => with_ids,
        _ => boxes.iter().map(|(line, _)| *line).collect(),
    };
    Count { boxes, required }
}

/// What planwave's reading of a file gets wrong, if anything.
fn fault(format: &str, count: &Count, plans: &[&Value]) -> Option<String> {
    let tasks: Vec<_> = plans.iter().flat_map(|plan| items(&plan["tasks"])).collect();
    let spans: Vec<_> =
        tasks.iter().map(|task| task["lines"][0].as_u64().unwrap()..=task["lines"][1].as_u64().unwrap()).collect();
    let reported: BTreeSet<_> =
        plans.iter().flat_map(|plan| items(&plan["left_open"])).filter_map(|each| each["line"].as_u64()).collect();
    let is_in_a_task = |line: &u64| spans.iter().any(|span| span.contains(line));
    if tasks.is_empty() || plans.iter().any(|plan| plan["format"] != format) {
        return Some("it is not recognised".into());
    }
    if !spans.is_sorted_by(|one, next| one.end() < next.start()) {
        return Some("tasks overlap".into());
    }
    if let Some(line) = count.required.iter().find(|line| !is_in_a_task(line)) {
        return Some(format!("line {line} is in no task"));
    }
    if let Some((line, _)) =
        count.boxes.iter().find(|(line, done)| !done && !is_in_a_task(line) && !reported.contains(line))
    {
        return Some(format!("the box on line {line} is dropped silently"));
    }
    let is_wrong = |(task, span): &(&&Value, &std::ops::RangeInclusive<u64>)| {
        let boxes: Vec<_> = count.boxes.iter().filter(|(line, _)| span.contains(line)).collect();
        let open = boxes.iter().filter(|(_, done)| !done).count();
        // Kiro often leaves a parent open over finished children.
        let parents = usize::from(format == "kiro" && boxes.len() > 1 && !boxes[0].1);
        if task["done"] == true { boxes.is_empty() || open > parents } else { !boxes.is_empty() && open == 0 }
    };
    tasks.iter().zip(&spans).find(is_wrong).map(|(_, span)| format!("`done` is wrong for lines {span:?}"))
}

#[test]
fn nearly_every_real_list_is_fully_accounted_for() {
    let Ok(folder) = in_checkout("../shared/other-plans").canonicalize() else {
        return report_skip("the folder of other people's lists beside the checkout");
    };
    let (mut files, mut faults, mut boxes, mut starts) = (0, Vec::new(), 0, 0);
    for project in WalkDir::new(&folder).min_depth(2).max_depth(2).into_iter().map(Result::unwrap) {
        let format = project.path().parent().unwrap().file_name().unwrap().to_str().unwrap();
        let lists = WalkDir::new(project.path()).min_depth(2).into_iter().map(|entry| entry.unwrap().into_path());
        let lists: Vec<_> = lists.filter(|path| path.extension().is_some_and(|kind| kind == "md")).collect();
        // A copy, so that the project's root is its own.
        let sandbox = Sandbox::new();
        let paths: Vec<_> =
            lists.iter().map(|list| list.strip_prefix(project.path()).unwrap().to_str().unwrap()).collect();
        paths.iter().zip(&lists).for_each(|(path, list)| sandbox.write(path, fs::read(list).unwrap()));
        let report = sandbox.run(&[&["validate", "--json"], &paths[..]].concat()).exits(0).json();
        for path in paths {
            let plans: Vec<_> = items(&report["plans"]).iter().filter(|plan| plan["path"] == path).collect();
            let count = count(format, &sandbox.read(path));
            faults.extend(fault(format, &count, &plans).map(|fault| format!("{path}: {fault}")));
            (files, boxes) = (files + 1, boxes + count.boxes.len());
        }
        starts += super::tasks(&report).count();
    }
    println!("{} of {files} lists; {boxes} boxes in {starts} tasks\n{}", files - faults.len(), faults.join("\n"));
    assert!(files > 0 && faults.len() * 100 <= files * 3, "{faults:#?}");
}
