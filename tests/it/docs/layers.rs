//! The code keeps to the layers in `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use regex::Regex;
use walkdir::WalkDir;

use crate::support::in_checkout;

/// Each module's row in the table, from the top.
fn rows() -> BTreeMap<String, usize> {
    let page = fs::read_to_string(in_checkout("docs/architecture.md")).unwrap();
    let table = page.split("## Layers").nth(1).unwrap().split("\n## ").next().unwrap();
    let cells = table.lines().filter(|line| line.starts_with("| `")).map(|line| line.split('|').nth(1).unwrap());
    cells
        .enumerate()
        .flat_map(|(row, cell)| cell.split(',').map(move |name| (name.trim_matches([' ', '`']).into(), row)))
        .collect()
}

/// Which other modules each module uses, its tests apart.
fn uses() -> BTreeMap<String, BTreeSet<String>> {
    let (source, path) = (in_checkout("src"), Regex::new(r"crate::(?:(\w+)|\{([^}]*)\})").unwrap());
    let mut uses = BTreeMap::<_, BTreeSet<_>>::new();
    for file in WalkDir::new(&source).into_iter().map(|entry| entry.unwrap().into_path()) {
        let Some(module) = file.strip_prefix(&source).unwrap().iter().next().and_then(|top| top.to_str()) else {
            continue;
        };
        let module = module.trim_end_matches(".rs");
        if file.extension().is_none_or(|kind| kind != "rs")
            || file.ends_with("tests.rs")
            || ["lib", "main"].contains(&module)
        {
            continue;
        }
        let text = fs::read_to_string(&file).unwrap();
        for found in path.captures_iter(text.split("#[cfg(test)]\nmod tests {").next().unwrap()) {
            let names = found.get(1).or(found.get(2)).unwrap().as_str().split(',').map(str::trim);
            uses.entry(module.to_owned()).or_default().extend(names.filter(|name| *name != module).map(str::to_owned));
        }
    }
    uses
}

#[test]
fn a_module_uses_only_its_own_row_or_lower_ones() {
    let rows = rows();
    for (module, used) in uses() {
        let row = |name: &String| rows.get(name).unwrap_or_else(|| panic!("`{name}` is in no layer"));
        used.iter().for_each(|other| assert!(row(other) >= row(&module), "`{module}` uses `{other}`"));
    }
}

#[test]
fn modules_form_no_cycle() {
    let mut left = uses();
    while let Some(leaf) =
        left.iter().find(|(_, used)| used.iter().all(|other| !left.contains_key(other))).map(|(name, _)| name.clone())
    {
        left.remove(&leaf);
    }
    assert!(left.is_empty(), "a cycle among {:?}", left.keys());
}
