//! The README's commands work, and the docs' links lead somewhere.

use std::fs;

use regex::Regex;

use crate::support::{PlanFile, Ran, Sandbox, in_checkout};

fn readme() -> String {
    fs::read_to_string(in_checkout("README.md")).unwrap()
}

/// The lines of the README's `sh` blocks.
fn readme_commands() -> Vec<String> {
    let (readme, block) = (readme(), Regex::new(r"(?s)```sh\n(.*?)```").unwrap());
    block.captures_iter(&readme).flat_map(|found| found[1].lines().map(str::to_owned).collect::<Vec<_>>()).collect()
}

#[test]
fn the_readmes_commands_work_in_order() {
    let sandbox = ["07-01", "08-01", "09-01"]
        .into_iter()
        .fold(Sandbox::new(), |sandbox, id| sandbox.plan(PlanFile::new(id).task()))
        .commit();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_planwave"), sandbox.bin.join("planwave")).unwrap();
    let commands = readme_commands();
    assert!(commands[0].starts_with("cargo run --release -- demo") && commands[1].starts_with("cargo test"));
    for line in commands.iter().map(|line| line.replace("cargo run --release --", "planwave")) {
        if !line.starts_with("cargo ") {
            Ran::from(sandbox.program("sh").args(["-c", &line]).output().unwrap()).exits(0);
        }
    }
    assert!(sandbox.has("09-01-1.txt"));
}

#[test]
fn the_readmes_capture_is_what_the_demo_prints() {
    let varying = Regex::new(r"\d\d:\d\d:\d\d|\b[0-9a-f]{7}\b|run \d{8}.*").unwrap();
    let ran = Sandbox::bare().run(&["demo"]).exits(0);
    let printed = varying.replace_all(&format!("{}{}", ran.stderr, ran.stdout), "").into_owned();
    let readme = readme();
    let capture = readme.split("$ planwave demo\n").nth(1).unwrap().split("```").next().unwrap();
    for line in capture.lines().filter(|line| *line != "…") {
        assert!(printed.contains(&*varying.replace_all(line, "")), "the demo does not print `{line}`:\n{printed}");
    }
}

#[test]
fn every_page_is_listed_and_every_link_leads_to_a_file() {
    let link = Regex::new(r"\]\(([^):#]+)(#[^)]*)?\)").unwrap();
    let pages: Vec<_> = fs::read_dir(in_checkout("docs")).unwrap().map(|page| page.unwrap().path()).collect();
    for page in pages.iter().chain([&in_checkout("README.md")]).filter(|page| page.extension().unwrap() == "md") {
        let name = page.file_name().unwrap().to_str().unwrap();
        assert!(name == "README.md" || readme().contains(&format!("(docs/{name})")), "the README does not list {name}");
        for found in link.captures_iter(&fs::read_to_string(page).unwrap()) {
            assert!(page.with_file_name(&found[1]).exists(), "{name} links to {}", &found[1]);
        }
    }
}
