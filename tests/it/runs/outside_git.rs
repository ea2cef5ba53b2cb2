//! Files that a plan names and the project's repository does not hold.

use super::{RUN, project, run_with, simple};
use crate::support::{PlanFile, Sandbox};

#[test]
fn an_ignored_source_file_reaches_the_checkout_and_is_named() {
    let plan = PlanFile::new("01-01").with("files_modified: [src/lib/format.sh]").task();
    let sandbox = project([plan]).file(".gitignore", "lib/\n").commit();
    let sandbox = sandbox.agent("work; mkdir -p src/lib; echo euro > src/lib/format.sh");
    sandbox.run(RUN).exits(0).says("git ignores `src/lib/format.sh`");
    assert_eq!(sandbox.read("src/lib/format.sh"), "euro\n");
}

#[test]
fn a_task_edits_the_users_own_version_of_an_ignored_file() {
    let plan = PlanFile::new("01-01").task_on("local.ini", "grep -q colour local.ini");
    let sandbox = project([plan]).file(".gitignore", "local.ini\n").commit().file("local.ini", "editor\n");
    let sandbox = sandbox.agent("echo colour >> local.ini");
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.read("local.ini"), "editor\ncolour\n");
    assert_eq!(sandbox.read(".git/planwave/kept/".to_owned() + &only_kept(&sandbox) + "/local.ini"), "editor\n");
    assert_eq!(sandbox.git(&["log", "--all", "--format=%h", "--", "local.ini"]), "");
}

fn only_kept(sandbox: &Sandbox) -> String {
    let mut folders = std::fs::read_dir(sandbox.root.join(".git/planwave/kept")).unwrap();
    folders.next().unwrap().unwrap().file_name().into_string().unwrap()
}

#[test]
fn untracked_inputs_that_a_plan_names_are_lent() {
    let plan = PlanFile::new("01-01").task_on("all.txt", "cat 'my sample.csv' samples/ data/big.csv | diff - all.txt");
    // The second task makes the phase run the first one's gate again.
    let plan = plan.with("note: never read .env or secrets.json").task();
    let sandbox = project([plan]).file(".gitignore", "data/\n").commit();
    let inputs = ["my sample.csv", "samples/a", "data/big.csv"];
    let others = [".env", "secrets.json", "unnamed.txt"];
    let sandbox = inputs.iter().chain(&others).fold(sandbox, |sandbox, file| sandbox.file(file, "row\n"));
    let agent =
        r#"work; cat 'my sample.csv' data/big.csv > all.txt; find . -type f > "$OUT/seen"; echo more >> samples/a"#;
    let sandbox = sandbox.agent(agent);
    sandbox.run(RUN).exits(0).says("`samples/a`");
    let seen = sandbox.read(sandbox.out.join("seen"));
    assert!(inputs.iter().all(|file| seen.contains(file)) && !others.iter().any(|file| seen.contains(file)), "{seen}");
    assert_eq!([sandbox.read("all.txt"), sandbox.read("samples/a")], ["row\nrow\n", "row\n"]);
    assert_eq!(sandbox.git(&[&["log", "--all", "--format=%h", "--"][..], &inputs].concat()), "");
}

#[test]
fn work_in_an_ignored_repository_is_committed_there() {
    let plan = PlanFile::new("01-01").task_on("server/routes.txt", "grep -q health server/routes.txt");
    let sandbox = project([plan]).file(".gitignore", "/server/\n").commit().file("server/routes.txt", "home\n");
    let inside = |args: &[&str]| sandbox.git(&[&["-C", "server"][..], args].concat());
    inside(&["init", "-q"]);
    inside(&["add", "-A"]);
    sandbox.write("server/mine.txt", "mine");
    sandbox.run(RUN).exits(1).says("--isolation none");
    run_with(&sandbox, &["--isolation", "none"]).exits(1).says("your uncommitted changes to `server/routes.txt`");
    inside(&["commit", "-qm", "Start"]);

    let sandbox = sandbox.agent("echo health >> server/routes.txt; echo new > server/new.txt");
    run_with(&sandbox, &["--isolation", "none"]).exits(0);
    assert_eq!(sandbox.git(&["-C", "server", "show", "--name-only", "--format="]), "new.txt\nroutes.txt");
    assert_eq!(sandbox.git(&["-C", "server", "status", "--porcelain"]), "?? mine.txt");
    assert_eq!(sandbox.calls().len(), 1);
}

#[test]
fn a_reviewer_sees_the_work_in_an_ignored_repository() {
    let plan = PlanFile::new("01-01").task_on("server/routes.txt", "grep -q health server/routes.txt");
    let sandbox = project([plan]).file(".gitignore", "/server/\n").settings("review_harness = 'script'").commit();
    let sandbox = sandbox.file("server/main.txt", "main\n").agent(
        r#"[ $PLANWAVE_PURPOSE = review ] || { echo health > server/routes.txt; exit; }
        cat server/*.txt "$OUT/prompt-$ID-$PLANWAVE_ATTEMPT" > "$OUT/seen"; echo '{"findings": []}'"#,
    );
    for args in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "Start"]] {
        sandbox.git(&[&["-C", "server"][..], args].concat());
    }
    run_with(&sandbox, &["--isolation", "none"]).exits(0);
    let seen = sandbox.read(sandbox.out.join("seen"));
    assert!(seen.starts_with("main\nhealth\n") && seen.contains("b/server/routes.txt"), "{seen}");
}

#[test]
fn ignored_files_that_instructions_import_come_with_them() {
    let sandbox = project([simple("01-01")]).file(".gitignore", "CLAUDE.md\nrules/\n.env\n").commit();
    let sandbox = sandbox.file("CLAUDE.md", "Follow @rules/team/all.md. Never read `cat @.env`.\n").file(".env", "");
    let sandbox = sandbox.file("rules/team/all.md", "@../money.md\n").file("rules/money.md", "@../CLAUDE.md\n");
    let sandbox = sandbox.agent("test -f rules/team/all.md -a -f rules/money.md -a ! -e .env && work");
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.git(&["ls-files", "rules"]), "");
}
