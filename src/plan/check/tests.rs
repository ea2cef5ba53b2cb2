//! Gates are run by real bash, on commands of our own, against good work and bad.

use std::process::Command;

use super::gate::{Doubt, Gate, Sign, Steps};
use super::{Check, Evidence, extract};

fn automated(command: &str) -> Vec<Check> {
    extract(&Evidence { automated: &[command.to_owned()], ..Evidence::default() })
}

fn verify(text: &str) -> Vec<Check> {
    extract(&Evidence { verify: text, ..Evidence::default() })
}

/// Good work has `new` twice in `app/a.txt`, and a `b.txt`. Bad work has `old` there, and no `b.txt`.
fn passes(gate: &Gate, good: bool) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::create_dir(folder.path().join("app")).unwrap();
    write("app/a.txt", if good { "new\nnew\n" } else { "old\n" });
    write("run_tests.sh", "echo 3 passed; test -f b.txt");
    write("noisy.sh", "set -e; seq 1 100000; test -f b.txt");
    write(if good { "b.txt" } else { "b.bak" }, "");
    let ran = Command::new("bash").arg("-c").arg(&gate.script).current_dir(folder.path()).output().unwrap();
    let output = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
    assert!(!output.contains("syntax error"), "{}\n{output}", gate.script);
    gate.accepts(ran.status.code().unwrap(), &output)
}

#[track_caller]
fn assert_judges(text: &str, checks: &[Check]) {
    let gates: Vec<_> = checks.iter().filter_map(|check| check.gate.as_ref()).collect();
    let [gate] = gates[..] else { panic!("`{text}` gave {checks:#?}") };
    assert_eq!((passes(gate, true), passes(gate, false)), (true, false), "`{text}` became `{}`", gate.script);
}

#[track_caller]
fn assert_no_gate(checks: &[Check], doubt: Doubt) {
    assert!(checks.iter().all(|check| check.gate.is_none()), "{checks:#?}");
    assert_eq!(checks[0].why_not, Some(doubt.to_string()), "{checks:#?}");
}

#[test]
fn a_hidden_status_is_brought_back() {
    for command in [
        "sh noisy.sh 2>&1 | tail -20",
        "sh noisy.sh | head -3",
        "sh run_tests.sh | grep passed",
        "sh run_tests.sh | grep -E 'passed|failed' | head",
        "sh noisy.sh |& tee log | head -3 | sort",
        "yes | head -1 && test -f b.txt",
        "sh noisy.sh | tail -1 && true | tail -1",
        "(cd app && grep new a.txt | tail -1)",
        "test -f b.txt || echo FAIL",
        "test -f b.txt || echo 'no such file'",
        "test -f b.txt && echo OK || echo FAIL",
        "grep -q new app/a.txt && echo found || echo MISSING",
        "test -f b.txt || { echo FAIL; exit 1; }",
        "test -f b.txt || (echo 'went wrong' && exit 1)",
        "test -f b.txt; echo $?",
        "grep -q new app/a.txt && echo found || echo 'not found'",
        "sh noisy.sh > log 2>&1; tail -5 log",
        "sh noisy.sh | tail -1; echo \"exit: ${PIPESTATUS[0]}\"",
        "if grep -q new app/a.txt; then echo PASS; else echo FAIL; fi",
    ] {
        assert_judges(command, &automated(command));
    }
}

#[test]
fn a_reversed_status_keeps_its_meaning() {
    for command in [
        "! grep -q old app/a.txt",
        "! grep old app/a.txt | head -1",
        "grep -c old app/a.txt | grep -q '^0$'",
        "test \"$(grep -c old app/a.txt)\" -eq 0",
        "n=$(grep -c old app/a.txt) && [ $n = 0 ]",
        "n=$(grep -c old app/a.txt)\n[[ $n -eq 0 && -d app ]]",
        "grep old app/a.txt | wc -l | xargs -I{} test {} -eq 0",
        "grep -q old app/a.txt && echo FAIL || echo OK",
        "grep -q old app/a.txt && echo 'FAIL: still there'",
        "cd app && grep old a.txt || echo 'OK: clean'",
        "grep -q old app/a.txt; test $? -eq 1",
        "sh -c 'cat app/a.txt; exit 1' | grep -q new",
        "if grep -q old app/a.txt; then exit 1; fi",
    ] {
        assert_judges(command, &automated(command));
    }
}

#[test]
fn every_line_must_succeed() {
    for command in [
        "test -f b.txt\ntrue",
        "test -f b.txt && true\necho done",
        "test -f b.txt; true",
        "sh run_tests.sh > log 2>&1; test -d app",
        "OUT=$(sh run_tests.sh); echo \"$OUT\"; test -d app",
        "sh run_tests.sh 2>/dev/null; test -d app",
        "sh gone.sh 2>/dev/null; test -f b.txt",
        "test -f b.txt && sh gone.sh 2>/dev/null; test -d app",
        "sh gone.sh > log 2>&1; grep -q gone log && test -f b.txt",
        "test -f b.txt\n(false; test $? -eq 1)",
        "word=$(cat <<EOF\nexit\nEOF\n)\ntest -f b.txt",
        "! grep -q old app/a.txt\ntrue",
        "# the file\ntest -f \\\n  b.txt &&\n  true # and so on\ntrue",
        "cd app\nword=new\ngrep -q $word a.txt\ntrue",
        "cd app && test -f a.txt\ncd app && grep -q new a.txt",
        "for f in b.txt noisy.sh; do test -f $f; done",
        "for f in b.txt noisy.sh\ndo\n  test -f $f || echo \"MISSING $f\"\ndone",
        "for w in old older; do grep -q $w app/a.txt && exit 1; done; true",
        "while read -r line; do test \"$line\" = new; done < app/a.txt",
        "sh <<'EOF' | tail -1\n# it's here\ntest -f b.txt\nEOF\ntrue",
        "cat > c.txt <<EOF\nnew\nnew\nEOF\ncmp c.txt app/a.txt",
        "sh -c '\n  true\n  test -f b.txt\n'\ntrue",
        "ls gone 2>/dev/null || true\ntest -f b.txt",
        "(test -f gone) || test -f b.txt",
    ] {
        assert_judges(command, &automated(command));
    }
}

#[test]
fn commands_in_prose_get_their_stated_result() {
    for text in [
        "grep -q new app/a.txt",
        "```bash\ntest -f b.txt\ntrue\n```",
        "Check it:\n```sh\ntest -f b.txt\n```\nAll is well.",
        "Run `sh noisy.sh` -- 4 tests pass.",
        "- `sh noisy.sh | tail -1` exits 0\n- The page looks right",
        "sh noisy.sh succeeds",
        "`grep new app/a.txt` returns a match - File has 150+ lines",
        "It passes: `sh noisy.sh`",
        "`grep -rn old app/` returns no matches",
        "`grep -q old app/a.txt` finds nothing",
        "`cd app && grep old a.txt | head` should return nothing",
        "`find . -name '*.bak'` returns nothing",
        "1. `grep new app/a.txt` shows the word",
        "`grep -c new app/a.txt` returns at least 2",
        "`grep -n new app/a.txt` returns ≥ 2 matches",
        "Run `grep -q new a.txt` from the `app` directory.",
        "`ls b.txt` confirms that it exists",
        "Run sh run_tests.sh.",
        "sh run_tests.sh succeeds; a.txt has both words",
        "The suite is green: sh run_tests.sh",
        "Verify sh run_tests.sh passes",
        "Make sure that it works: `sh noisy.sh` exits 0",
        "Create a sample by hand and look at it.\n`sh run_tests.sh` passes",
    ] {
        assert_judges(text, &verify(text));
    }
}

#[test]
fn dangerous_and_doubtful_commands_are_no_gates() {
    let cases: &[(Doubt, &[&str])] = &[
        (
            Doubt::NeverEnds,
            &[
                "npm run dev",
                "npx jest --watch",
                "pnpm test:watch",
                "./app & sleep 1",
                "python -m http.server",
                "curl localhost:3000",
                "tail -f log",
            ],
        ),
        (
            Doubt::SideEffects,
            &[
                "rm -rf dist && npm test",
                "git push",
                "npm run deploy",
                "./deploy.sh",
                "make test deploy",
                "npm publish",
                "test -z \"$(git stash)\"",
                "sh -c 'rm -fr x'",
                "ls | xargs rm",
                "bash <<EOF\ngit push\nEOF",
                "for f in a; do rm $f; done",
            ],
        ),
        (Doubt::Placeholder, &["cat <file> notes", "pytest tests/{name}.py"]),
        (Doubt::NeedsCommit, &["git log -1 | grep -q feat"]),
        (
            Doubt::Hedged,
            &[
                "npm test || true",
                "npm test || echo 'may need a display'",
                "ruff check . || echo 'not installed'",
                "tsc # ignore the old errors",
            ],
        ),
        (Doubt::ExactCount, &["grep -c x f", "grep x f | wc -l"]),
        (Doubt::OnlyPrints, &["echo ok", "tail log", "node -e \"console.log(f() === 1)\"", "git status"]),
        (
            Doubt::Unclear,
            &[
                "npx tsc | grep -v old.ts",
                "cargo build 2>&1 | grep error",
                "grep x f # should be empty",
                "sh capture.sh # exit != 0",
                "grep x f || echo 'not found'",
            ],
        ),
        (
            Doubt::Prose,
            &[
                "MISSING — wave 0 creates it",
                "Check the page",
                "make sure that it works",
                "test the login flow",
                "app loads fine now",
                "echo 'unclosed",
            ],
        ),
    ];
    for (doubt, commands) in cases {
        commands.iter().for_each(|command| assert_no_gate(&automated(command), *doubt));
    }
}

#[test]
fn harmless_namesakes_are_gates() {
    for command in [
        "test -x deploy.sh",
        "bash -n deploy.sh",
        "cargo test deploy",
        "pnpm --filter server test",
        "grep -q 'rm -rf' f",
        "npm run build:dev",
        "cargo build --release",
        "no-such-tool --check",
    ] {
        assert!(automated(command)[0].gate.is_some(), "{command}");
    }
}

#[test]
fn doubtful_sentences_are_no_gates() {
    for (text, doubt) in [
        ("`npx tsc --noEmit` shows no new errors", Doubt::Hedged),
        ("Run `npm test` (or `yarn test` if present)", Doubt::Hedged),
        ("Run `cargo check`.\nNote: errors are expected until task 2.", Doubt::Hedged),
        ("`grep -r x src` returns no matches except in tests", Doubt::Hedged),
        ("Run `pytest -q`; the tests should fail", Doubt::Unclear),
        ("`tsc` passes after task 3", Doubt::Hedged),
        ("Run `npm test`.\nDelete the test afterwards.", Doubt::Hedged),
        ("`pytest -q` — nur der bekannte Fehler aus Phase drei bleibt", Doubt::Unclear),
        ("Manually add a row, then:\n```sh\nsqlite3 db .dump\n```", Doubt::Hedged),
        ("`ls old/` fails", Doubt::Unclear),
        ("`grep x f` shows that it was removed", Doubt::Unclear),
        ("Do not run `npm test`", Doubt::Unclear),
        ("`grep -c x f` returns 3", Doubt::ExactCount),
        ("`grep x f` returns 5 matches", Doubt::ExactCount),
        ("Run `npm run dev` and click around", Doubt::NeverEnds),
        ("```python\nprint(1)\n```", Doubt::Prose),
        ("The `run` function returns `true`", Doubt::Prose),
        ("touch the screen and wait", Doubt::Prose),
        ("file exists", Doubt::Prose),
        ("cat output looks right", Doubt::Prose),
        ("go through each page", Doubt::Prose),
        ("\"Saved\" appears", Doubt::Prose),
        ("npm run tauri dev - check the left panel", Doubt::NeverEnds),
        ("`node bot.js` starts successfully", Doubt::NeverEnds),
        ("The workflow calls `npm run build`", Doubt::Unclear),
        ("`npx vitest run` reports no test files", Doubt::Unclear),
        ("Run `tsc`: no errors in the new files", Doubt::Hedged),
        ("Assert `[ \"$status\" -eq 6 ]`", Doubt::Placeholder),
    ] {
        assert_no_gate(&verify(text), doubt);
    }
}

#[test]
fn a_test_first_task_has_no_gate_on_its_tests() {
    let checks =
        |name, done| extract(&Evidence { automated: &["pytest -q | tail".into()], name, done, ..Evidence::default() });
    assert_no_gate(&checks("Write failing tests for the parser", ""), Doubt::TestFirst);
    assert_no_gate(&checks("Parser tests (RED)", ""), Doubt::TestFirst);
    assert_no_gate(&checks("Add tests", "The new tests fail with ImportError"), Doubt::TestFirst);
    for (name, done) in [("Parser (RED → GREEN)", ""), ("Fix the failing tests", ""), ("Parse", "Bad input must fail")]
    {
        assert!(checks(name, done)[0].gate.is_some(), "{name}");
    }
}

#[test]
fn a_search_for_what_the_task_removes_is_no_gate() {
    let evidence = Evidence { verify: "grep -rn OldName src", done: "No OldName remains", ..Evidence::default() };
    assert_no_gate(&extract(&evidence), Doubt::Unclear);
}

#[test]
fn criteria_stand_in_when_verify_gives_no_gate() {
    let commands = |verify| {
        let checks =
            extract(&Evidence { verify, criteria: "- `npm test` exits 0\n- It is fast", ..Evidence::default() });
        checks.into_iter().filter(|check| check.gate.is_some()).map(|check| check.command).collect::<Vec<_>>()
    };
    assert_eq!(commands("It looks right"), ["npm test"]);
    assert_eq!(commands("cargo test"), ["cargo test"]);
}

#[test]
fn a_part_that_a_gate_ignores_is_listed_as_unchecked() {
    let command = "test -f b.txt && grep -c gone app/a.txt";
    let checks = automated(command);
    assert_judges(command, &checks);
    assert_eq!(checks[1], Check::doubtful("grep -c gone app/a.txt", Doubt::ExactCount));
}

#[test]
fn only_whole_project_commands_are_project_wide() {
    let is_wide = |command: &str| automated(command)[0].gate.as_ref().unwrap().project_wide;
    assert!(
        ["npm test", "cd app && npx tsc --noEmit | tail", "go vet ./... && go test ./...", "uv run pytest tests/ -q"]
            .into_iter()
            .all(is_wide)
    );
    assert!(
        !["pytest tests/test_a.py", "cargo test parser", "npm run build && test -f out", "test -f a"]
            .into_iter()
            .any(is_wide)
    );
}

#[test]
fn a_missing_tool_keeps_its_status() {
    let checks = automated("no-such-tool --check | tail -1 || echo FAIL");
    let ran = Command::new("bash").arg("-c").arg(&checks[0].gate.as_ref().unwrap().script).output().unwrap();
    assert_eq!(ran.status.code(), Some(127));
}

#[test]
fn a_stated_result_is_no_argument() {
    for (text, expected) in [
        ("cargo test passes, cargo clippy clean", &["cargo test", "cargo clippy"][..]),
        ("npm run build && npm test -- all green", &["npm run build && npm test"]),
    ] {
        let checks = verify(text);
        let gates: Vec<_> = checks.iter().filter(|check| check.gate.is_some()).map(|check| &check.command).collect();
        assert_eq!(gates, expected, "{text}");
    }
}

#[test]
fn each_command_of_a_bare_sentence_is_a_gate() {
    let checks = verify("TypeScript compiles: npm run build succeeds; npx nx test web passes, and the page loads");
    let gates: Vec<_> = checks.iter().filter(|check| check.gate.is_some()).map(|check| &check.command).collect();
    assert_eq!(gates, ["npm run build", "npx nx test web"]);
    for text in ["Example: npm test", "Sidebar: make tabs wider", "Result: file list"] {
        assert_no_gate(&verify(text), Doubt::Prose);
    }
}

#[test]
fn a_command_that_needs_a_step_by_hand_is_no_gate() {
    for text in [
        "Make a sample file, then run `node count.js sample.txt`; it exits 0.",
        "1. Put three lines in in.txt\n2. `grep -q three in.txt` succeeds",
        "First, start the server. Run:\n```\nnode smoke.js\n```",
        "`node count.js in.txt` exits 0 after creating in.txt",
        "1. `echo one > in.txt`\n2. `node count.js in.txt` exits 0",
    ] {
        let checks = verify(text);
        assert!(checks.iter().all(|check| check.gate.is_none()), "{checks:#?}");
        assert!(checks.iter().any(|check| check.why_not == Some(Doubt::NeedsStep.to_string())), "{checks:#?}");
    }
}

#[test]
fn a_check_may_remove_only_the_folder_that_it_made() {
    for command in [
        "d=$(mktemp -d) && cp b.txt \"$d\" && test -f \"$d/b.txt\" && rm -rf \"$d\"",
        "d=$(mktemp -d); trap 'rm -rf \"$d\"' EXIT; test -f b.txt",
        "mkdir -p .tmp-trial && test -f b.txt; rm -rf .tmp-trial/",
    ] {
        assert_judges(command, &automated(command));
    }
    for command in [
        "mkdir -p src && rm -rf src",
        "mkdir -p tmp && rm -rf tmp",
        "mkdir -p templates && rm -rf templates",
        "ls /tmp/work && rm -rf /tmp/work",
        "mkdir -p /tmp/a && rm -rf /tmp/",
        "mkdir -p /tmp/../a && rm -rf /tmp/../a",
        "d=$(mktemp -d); d=src; rm -rf $d",
        "d=$(mktemp -d); rm -rf $d/src",
    ] {
        assert_no_gate(&automated(command), Doubt::SideEffects);
    }
}

#[test]
fn a_failed_check_leaves_no_folder_for_the_next_run() {
    let parent = tempfile::tempdir_in("/tmp").unwrap();
    let made = parent.path().join("trial");
    let command = format!("mkdir {0} && test -f b.txt && rm -rf {0}", made.display());
    assert_judges(&command, &automated(&command));
    assert!(!made.exists() && parent.path().exists());
}

#[test]
fn a_gate_knows_whether_it_acts_and_what_a_failure_may_hide() {
    let gate = |command: &str| automated(command).remove(0).gate.expect(command);
    let acting =
        ["npm run db:seed", "alembic upgrade head", "node sendReport.js", "make seed test", "python -c 'send_mail()'"];
    assert!(acting.into_iter().all(|command| gate(command).side_effects));
    let harmless =
        ["cargo test seed", "grep -q send a.js", "python -c 'from app import send_mail'", "pytest test_db.py"];
    assert!(!harmless.into_iter().any(|command| gate(command).side_effects));
    for (command, steps) in [
        ("cd app && npm test | tail", Steps::One),
        ("npm run build && npm test", Steps::TestsLast),
        ("npm test && npm run lint", Steps::Several),
        ("for d in a b; do pytest $d; done", Steps::Several),
    ] {
        assert_eq!(gate(command).steps, steps, "{command}");
    }
    assert_eq!(
        gate("cargo test cart -- --exact 2>&1 | tail -5").script,
        "cargo test cart --no-fail-fast -- --exact 2>&1"
    );
    assert_eq!(gate("uv run pytest -xq 2>&1").script, "uv run pytest -xq --maxfail=0 2>&1");
}

#[test]
fn fails_when_settles_what_a_command_leaves_open() {
    let read = |command: &str, signs: &str| {
        extract(&Evidence { automated: &[command.into()], fails_when: &[signs.into()], ..Evidence::default() })
    };
    for (command, signs) in [
        ("grep -n old app/a.txt", "Any match is printed."),
        ("grep -c new app/a.txt", "The count is less than 2"),
        ("grep -c new app/a.txt", "non-zero exit, or the count is 0"),
        ("grep new app/a.txt", "no output"),
    ] {
        assert_judges(command, &read(command, signs));
    }
    assert_no_gate(&read("sh try.sh", "the command exits 0"), Doubt::Unclear);
    let checks = read(
        "sh try.sh",
        r#"Non-zero exit, Ran 0 tests, `OK` absent from the output, it prints "a, b", or the chart is empty"#,
    );
    let signs = [Sign::NoTests, Sign::Lacks("OK".into()), Sign::Prints("a, b".into())];
    assert_eq!(checks[0].gate.as_ref().unwrap().signs, signs);
    assert_eq!(checks[1..], [Check::doubtful("fails when the chart is empty", Doubt::Prose)]);
    for sign in ["stdout contains ERROR", "it exits 0 but prints a traceback", "the HTTP status is 500"] {
        assert_eq!(read("sh try.sh", sign)[1..], [Check::doubtful(&format!("fails when {sign}"), Doubt::Prose)]);
    }
    for sign in ["any test fails", "tsc reports errors", "exit status 1", "non-zero exit with an error on stderr"] {
        assert_eq!(read("sh try.sh", sign).len(), 1, "{sign}");
    }
}
