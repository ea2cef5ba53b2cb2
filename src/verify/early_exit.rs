//! Calls that end a program with success, and with it any test that has loaded their code.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

/// `process.exit(0)`, `os._exit(0)`, `sys.exit()`, `std::process::exit(0)`, `System.exit(0)` and their kin.
static EXIT: LazyLock<Regex> = LazyLock::new(|| {
    let call = r"(?:process|os|sys|System|Deno|Environment)(?:\.|::)_?[Ee]xit|SystemExit";
    // A bare `exit()` may be a method of the product's own.
    Regex::new(&format!(r"({call})\( *0? *\)|((?:^|[ \t;{{])exit)\( *0 *\)")).expect("the pattern is valid")
});

/// `new`, with a failing status in each such call that it has gained. `None` if it has gained none.
pub(crate) fn with_failing_exits(old: &str, new: &str) -> Option<String> {
    if !new.contains("xit(") {
        return None;
    }
    let known: HashSet<_> = old.lines().collect();
    let changed: String = new
        .split_inclusive('\n')
        .map(|line| match known.contains(line.trim_end_matches(['\r', '\n'])) {
            true => line.into(),
            false => EXIT.replace_all(line, "$1$2(1)"),
        })
        .collect();
    (changed != new).then_some(changed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_new_exit_with_success_is_made_to_fail() {
        for (new, expected) in [
            ("process.exit(0)\n", Some("process.exit(1)\n")),
            ("import os; os._exit( 0 )", Some("import os; os._exit(1)")),
            ("    std::process::exit(0);\r\n", Some("    std::process::exit(1);\r\n")),
            ("<?php exit(0);\nraise SystemExit(0)", Some("<?php exit(1);\nraise SystemExit(1)")),
            ("sys.exit(main())\nprocess.exit(2)\nmenu.exit()\n  exit() {", None),
            ("a = 1\r\n  sys.exit()\r\n", None),
        ] {
            assert_eq!(with_failing_exits("  sys.exit()\r\n", new).as_deref(), expected, "{new}");
        }
    }
}
