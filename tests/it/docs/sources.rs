//! The product's source files, as far as the tests of its structure need to understand them.

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

use crate::support::in_checkout;

/// Such as `["spawn", "supervisor", "watch"]`.
pub(super) type ModulePath = Vec<String>;

/// Each module's code, without its tests and comments.
pub(super) fn modules() -> BTreeMap<ModulePath, String> {
    let source = in_checkout("src");
    let files = WalkDir::new(&source).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |file: std::path::PathBuf| {
        let name = file.strip_prefix(&source).unwrap().to_str()?.strip_suffix(".rs")?;
        let module: ModulePath = name.trim_end_matches("/mod").split('/').map(str::to_owned).collect();
        let text = fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next()?.lines();
        let code: Vec<_> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        (!module.iter().any(|part| part == "tests")).then(|| (module, code.join("\n")))
    };
    files.filter_map(read).collect()
}

/// Every path that `code` imports, or spells out from `super` or `crate`.
pub(super) fn paths_in(code: &str) -> Vec<String> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^\s*(?:pub\S* )?use ([^;]+);").unwrap());
    static INLINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b(?:super|crate)(?:::\w+)+").unwrap());
    let imported = IMPORT.captures_iter(code).flat_map(|import| expand(&import[1]));
    imported.chain(INLINE.find_iter(code).map(|path| path.as_str().to_owned())).collect()
}

/// `a::{b, c::{d as e}}` gives `a::b` and `a::c::d`.
fn expand(tree: &str) -> Vec<String> {
    let Some((prefix, group)) = tree.trim().split_once('{') else {
        return tree.split_whitespace().take(1).map(str::to_owned).collect();
    };
    let mut depth = 0;
    let parts = group.strip_suffix('}').unwrap_or(group).split(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    });
    parts.flat_map(expand).map(|rest| format!("{prefix}{rest}")).collect()
}

/// `path`, as written in `module`, from the crate's root. `None` for another crate's.
pub(super) fn absolute(module: &[String], path: &str) -> Option<ModulePath> {
    let parts: Vec<_> = path.split("::").map(str::to_owned).collect();
    match parts.iter().take_while(|part| *part == "super").count() {
        0 => (parts[0] == "crate").then(|| parts[1..].to_vec()),
        up => Some([&module[..module.len().checked_sub(up)?], &parts[up..]].concat()),
    }
}
