//! Runs in which hooks, git calls, writes and the agent fail at random.
//!
//! `FAULT_RUNS` makes it longer. Each run has a seed of its own, counted from `FAULT_SEED`.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use walkdir::WalkDir;

use super::{RUN, simple, summary, task_commits};
use crate::support::soak::number;
use crate::support::{Ran, Sandbox};

const TASKS: [&str; 3] = ["01-01/1", "01-01/2", "01-02/1"];

/// Writes a line of its own to the task's file, to a file that no plan names and to one that git ignores. As a
/// reviewer, it asks for one fix.
const AGENT: &str = r#"
FINDING='{"task": 1, "problem": "It is not fixed", "blocking": true, "proof": "test -f fixed.txt"}'
if [ "$PLANWAVE_PURPOSE" = review ]; then
    [ "$PLANWAVE_PLAN" = 01-02 ] && [ ! -e fixed.txt ] || FINDING=
    echo "{\"findings\": [$FINDING]}"; exit
fi
put() { echo "$1 $ID $$" >> "$1" && echo "$1 $ID $$" >> "$OUT/written"; }
[ "$PLANWAVE_PURPOSE" != fix ] || { put fixed.txt; exit; }
mkdir -p ignored; put "extra-$ID.txt"; put "ignored/$ID.txt"
[ ! -e "$OUT/agent-$ID" ] || [ "$PLANWAVE_ATTEMPT" != 1 ] || . "$OUT/agent-$ID"
put "$ID.txt""#;

const AGENT_FAULTS: [&str; 7] = [
    "exit 1",
    "kill -9 $$",
    "rm .git",
    "git add -A; git commit -qnm half; exit 1",
    "git checkout -q --detach",
    "echo junk > \"$(git rev-parse --git-path index)\"",
    "touch \"$(git rev-parse --git-path index.lock)\"",
];

const HOOKS: [&str; 5] = ["pre-commit", "commit-msg", "post-commit", "pre-merge-commit", "post-merge"];
const HOOK_FAULTS: [&str; 4] =
    ["no-such-linter", "echo 'the daemon is down'; exit 1", "kill -9 $PPID", "[ -f .git ] && git stash -qu; exit 1"];

/// About how many git calls a run makes, and how many more with a reviewer.
const GIT_CALLS: [u32; 2] = [70, 60];

/// A file in the place of one of these folders makes each write there fail.
const FOLDERS: [&str; 5] = [
    ".git/planwave/kept",
    ".git/planwave/notices",
    ".git/planwave/delivered",
    ".git/planwave/launches",
    "../home/.local",
];

#[derive(Debug)]
enum Fault {
    Agent {
        task: &'static str,
        does: &'static str,
    },
    /// From the first task's work on.
    Hook {
        name: &'static str,
        does: &'static str,
    },
    /// With `after`, the calls do their work first.
    Git {
        first: u32,
        count: u32,
        after: bool,
    },
    Folder(&'static str),
    /// No file grows beyond so many blocks, as on a disk that fills up.
    FileSize(u32),
}

impl Fault {
    fn draw(random: &mut Rng, git_calls: u32) -> Self {
        let pick = |random: &mut Rng, from: &[&'static str]| from[random.usize(..from.len())];
        match random.u8(..10) {
            0 | 1 => Self::Agent { task: pick(random, &TASKS), does: pick(random, &AGENT_FAULTS) },
            2 | 3 => Self::Hook { name: pick(random, &HOOKS), does: pick(random, &HOOK_FAULTS) },
            4..=7 => Self::Git {
                first: random.u32(..git_calls),
                count: [1, 1, 3, 1000][random.usize(..4)],
                after: random.bool(),
            },
            8 => Self::Folder(pick(random, &FOLDERS)),
            _ => Self::FileSize(random.u32(40..1200)),
        }
    }

    fn lay(&self, sandbox: Sandbox) -> Sandbox {
        match *self {
            Self::Agent { task, does } => sandbox.file(&format!("../out/agent-{}", task.replace('/', "-")), does),
            Self::Hook { name, does } => {
                sandbox.script(format!(".git/hooks/{name}"), &format!("[ -e \"$OUT/written\" ] || exit 0\n{does}"))
            }
            Self::Git { first, count, after } => {
                let (git, shim) = (which::which("git").unwrap(), sandbox.bin.join("git"));
                fs::remove_file(&shim).unwrap();
                let body = format!(
                    "read n < \"$OUT/git-calls\"; n=$((${{n:-{first}}} + 1)); echo $n 1<> \"$OUT/git-calls\"\n\
                     [ $n -gt {first} ] && [ $n -le {} ] || exec {git:?} \"$@\"\n\
                     {after} && {git:?} \"$@\"; echo 'fatal: Input/output error' >&2; exit 128",
                    first + count
                );
                sandbox.file("../out/git-calls", "0\n").script(shim, &body)
            }
            Self::Folder(folder) => sandbox.file(folder, ""),
            Self::FileSize(_) => sandbox,
        }
    }

    fn lift(&self, sandbox: &Sandbox) {
        let file = match *self {
            Self::Agent { task, .. } => sandbox.out.join(format!("agent-{}", task.replace('/', "-"))),
            Self::Hook { name, .. } => sandbox.root.join(".git/hooks").join(name),
            Self::Git { .. } => sandbox.bin.join("git"),
            Self::Folder(folder) => sandbox.root.join(folder),
            Self::FileSize(_) => return,
        };
        // Two faults may have had the same file.
        let _ = fs::remove_file(&file);
        if matches!(self, Self::Git { .. }) {
            std::os::unix::fs::symlink(which::which("git").unwrap(), file).unwrap();
        }
    }
}

fn run_under(sandbox: &Sandbox, faults: &[Fault]) -> Ran {
    let blocks = faults.iter().find_map(|fault| if let Fault::FileSize(blocks) = fault { Some(blocks) } else { None });
    let Some(blocks) = blocks else { return sandbox.run(RUN) };
    let limited = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$@\"");
    sandbox
        .program("sh")
        .args(["-c", &limited, "sh", env!("CARGO_BIN_EXE_planwave")])
        .args(RUN)
        .output()
        .unwrap()
        .into()
}

/// Says whether the faults stopped the run.
fn survive(seed: u64) -> bool {
    let mut random = Rng::with_seed(seed);
    let ignored = if random.bool() { "ignored/\n" } else { "ignored/\n.planning/\n" };
    let sandbox = Sandbox::new().file(".gitignore", ignored).plan(simple("01-01").task()).plan(simple("01-02"));
    let sandbox = sandbox.file(".planning/STATE.md", "## Current Position\n\nPlan: 0 of 2\nStatus: Ready\n");
    let (review, git_calls) =
        if random.u8(..3) == 0 { ("review_harness = 'script'", GIT_CALLS.iter().sum()) } else { ("", GIT_CALLS[0]) };
    let sandbox = sandbox
        .settings(&format!("max_attempts = 2\n{review}"))
        .commit()
        .file("README.md", "The user's edit.\n")
        .agent(AGENT);
    let faults: Vec<_> = (0..random.usize(1..=2)).map(|_| Fault::draw(&mut random, git_calls)).collect();
    let sandbox = faults.iter().fold(sandbox, |sandbox, fault| fault.lay(sandbox));

    let first = run_under(&sandbox, &faults);
    faults.iter().for_each(|fault| fault.lift(&sandbox));
    let second = sandbox.run(RUN);
    let story = format!("seed {seed}: {faults:?}\n{}\nwith the faults lifted:\n{}", first.stderr, second.stderr);
    assert_eq!(second.code, Some(0), "{story}");

    let kept = ["kept", "set-aside"].map(|folder| WalkDir::new(sandbox.root.join(".git/planwave").join(folder)));
    let kept = kept.into_iter().flatten().flatten();
    let kept: String = kept.filter_map(|file| fs::read_to_string(file.path()).ok()).collect();
    for line in sandbox.read(sandbox.out.join("written")).lines() {
        let file = Path::new(line.split(' ').next().unwrap());
        let landed = fs::read_to_string(sandbox.root.join(file)).unwrap_or_default();
        assert!(landed.lines().chain(kept.lines()).any(|found| found == line), "`{line}` is lost; {story}");
    }
    let mut landed = task_commits(&sandbox);
    landed.sort();
    let fix = (!review.is_empty()).then_some("01-02/1");
    assert_eq!(landed, Vec::from_iter(TASKS.into_iter().chain(fix)), "{story}");
    assert!(sandbox.has(summary("01-01")) && sandbox.has(summary("01-02")), "{story}");
    // Papers that a hook refuses are left in the checkout, with a warning.
    assert_eq!(sandbox.git(&["status", "--porcelain", "--", ":!.planning"]), " M README.md", "{story}");
    assert_eq!(sandbox.read("README.md"), "The user's edit.\n", "{story}");
    assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 1, "{story}");
    assert_eq!(sandbox.git(&["branch", "--list", "planwave/*"]), "", "{story}");
    first.code != Some(0)
}

#[test]
fn all_that_agents_wrote_is_landed_or_kept_and_the_same_command_finishes() {
    let (first, runs) = (number("FAULT_SEED", 1), number("FAULT_RUNS", 20));
    let outcomes: Vec<_> =
        (first..first + runs).map(|seed| (seed, std::panic::catch_unwind(|| survive(seed)).ok())).collect();
    let failed: Vec<_> = outcomes.iter().filter(|(_, outcome)| outcome.is_none()).map(|(seed, _)| seed).collect();
    let stopped = outcomes.iter().filter(|(_, outcome)| *outcome == Some(true)).count();
    eprintln!("{runs} runs, of which the faults stopped {stopped}");
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
}
