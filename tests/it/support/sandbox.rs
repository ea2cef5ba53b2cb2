//! A scratch git project with its own home folder and `PATH`, and planwave run inside it.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use tempfile::TempDir;

use super::{PlanFile, wait_until};

/// The only programs of the machine that tests can reach, so that no agent CLI is ever found.
const TOOLS: &[&str] = &[
    "awk", "basename", "bash", "cat", "chmod", "cp", "cut", "date", "diff", "dirname", "env", "false", "find", "git",
    "grep", "head", "kill", "ln", "ls", "mkdir", "mkfifo", "mv", "nohup", "printf", "ps", "readlink", "rm", "rmdir",
    "sed", "seq", "setsid", "sh", "sleep", "sort", "tail", "tee", "test", "tmux", "touch", "tr", "true", "uname",
    "uniq", "wc", "xargs", "yes",
];

static TOOL_PATHS: LazyLock<Vec<(&str, PathBuf)>> =
    LazyLock::new(|| TOOLS.iter().filter_map(|&tool| Some((tool, which::which(tool).ok()?))).collect());

/// Writes the file that [`PlanFile::task`] asks for.
const DEFAULT_AGENT: &str = "work";

/// What every scripted agent can use. `$OUT` is a folder outside the project.
const AGENT_PRELUDE: &str = r#"
ID="$PLANWAVE_PLAN-$PLANWAVE_TASK"
cat > "$OUT/prompt-$ID-$PLANWAVE_ATTEMPT"
echo "$ID" >> "$OUT/calls"
work() { echo "$ID" >> "$ID.txt"; }
report() { printf '{"status": "%s", "notes": "%s"}' "$1" "$2" > "$PLANWAVE_REPORT"; }
await() { until [ -e "$OUT/$1" ] || [ ! -d "$OUT" ]; do sleep 0.02; done; }
"#;

pub(crate) struct Sandbox {
    folder: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    /// The whole `PATH`.
    pub bin: PathBuf,
    /// `$OUT`, where agents and tests leave marks for each other.
    pub out: PathBuf,
    env: Vec<(OsString, OsString)>,
}

impl Sandbox {
    /// An empty project folder, without git or settings.
    pub(crate) fn bare() -> Self {
        let folder = tempfile::Builder::new().prefix("pw").tempdir().unwrap();
        let [root, home, bin, out, tmp] = ["project", "home", "bin", "out", "tmp"].map(|name| {
            let path = folder.path().canonicalize().unwrap().join(name);
            fs::create_dir(&path).unwrap();
            path
        });
        for (name, path) in TOOL_PATHS.iter() {
            symlink(path, bin.join(name)).unwrap();
        }
        let identity = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n";
        fs::write(home.join(".gitconfig"), identity).unwrap();
        let paths = [("HOME", &home), ("PATH", &bin), ("OUT", &out), ("TMPDIR", &tmp), ("TMUX_TMPDIR", &tmp)];
        let env = paths.map(|(name, path)| (name.into(), path.into())).to_vec();
        Self { folder, root, home, bin, out, env }.env("LANG", "C.UTF-8").env("GIT_CONFIG_NOSYSTEM", "1")
    }

    /// A repository with one commit, whose default harness is a script that does each task.
    pub(crate) fn new() -> Self {
        let sandbox = Self::bare().file("README.md", "A project.\n");
        sandbox.git(&["init", "-q"]);
        let script = sandbox.out.join("agent.sh");
        let settings = format!("default_harness = \"script\"\n[harness.script]\ncommand = [\"sh\", {script:?}]\n");
        write(&sandbox.home.join(".config/planwave/planwave.toml"), settings);
        sandbox.agent(DEFAULT_AGENT).commit()
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.into(), value.as_ref().into()));
        self
    }

    /// Replaces the scripted agent; see [`AGENT_PRELUDE`] for what it can call.
    pub(crate) fn agent(self, script: &str) -> Self {
        write(&self.out.join("agent.sh"), format!("{AGENT_PRELUDE}{script}\n"));
        self
    }

    pub(crate) fn settings(self, toml: &str) -> Self {
        self.file("planwave.toml", toml)
    }

    pub(crate) fn file(self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        self.write(path, contents);
        self
    }

    /// Writes an executable shell script; `path` may be absolute.
    pub(crate) fn script(self, path: impl AsRef<Path>, body: &str) -> Self {
        let path = self.root.join(path);
        write(&path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub(crate) fn plan(self, plan: PlanFile) -> Self {
        self.file(&plan.path(), plan.text())
    }

    /// Commits everything.
    pub(crate) fn commit(self) -> Self {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--no-verify", "--allow-empty", "-m", "Set up"]);
        self
    }

    /// A folder beside the project.
    pub(crate) fn beside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        write(&self.root.join(path), contents);
    }

    #[track_caller]
    pub(crate) fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.root.join(path);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    pub(crate) fn has(&self, path: impl AsRef<Path>) -> bool {
        self.root.join(path).exists()
    }

    /// Lets an agent that called `await NAME` go on.
    pub(crate) fn release(&self, name: &str) {
        write(&self.out.join(name), "");
    }

    /// Waits until an agent has made `$OUT/NAME`.
    #[track_caller]
    pub(crate) fn await_mark(&self, name: &str) {
        wait_until(&format!("`{name}` is marked"), || self.out.join(name).exists());
    }

    /// The tasks that the scripted agent was started for, in order, as `PLAN-TASK`.
    pub(crate) fn calls(&self) -> Vec<String> {
        let calls = fs::read_to_string(self.out.join("calls")).unwrap_or_default();
        calls.lines().map(str::to_owned).collect()
    }

    /// The prompt of `PLAN-TASK-ATTEMPT`.
    #[track_caller]
    pub(crate) fn prompt(&self, attempt: &str) -> String {
        self.read(self.out.join(format!("prompt-{attempt}")))
    }

    /// Any program, in the project and with only the sandbox's environment.
    pub(crate) fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.env.iter().cloned()).current_dir(&self.root).stdin(Stdio::null());
        command
    }

    #[track_caller]
    pub(crate) fn git(&self, args: &[&str]) -> String {
        Ran::from(self.program("git").args(args).output().unwrap()).exits(0).stdout.trim_end().to_owned()
    }

    pub(crate) fn planwave(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_planwave"));
        command.args(args);
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Ran {
        self.planwave(args).output().unwrap().into()
    }

    /// Starts planwave without waiting for it.
    pub(crate) fn start(&self, args: &[&str]) -> Running {
        Running::start(self.planwave(args))
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let sockets = format!("tmp/tmux-{}", nix::unistd::getuid());
        if self.beside(&sockets).exists() {
            // `TMUX_TMPDIR` makes this the sandbox's own server.
            let _ = self.program("tmux").arg("kill-server").output();
        }
    }
}

fn write(path: &Path, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// A process that has ended.
#[derive(Debug)]
pub(crate) struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that one of the two streams holds `text`.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(found, "no `{text}` in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }
}

/// A process in the background, which is killed if the test ends first.
pub(crate) struct Running {
    child: Child,
    streams: TempDir,
}

impl Running {
    pub(crate) fn start(mut command: Command) -> Self {
        let streams = tempfile::tempdir().unwrap();
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| fs::File::create(streams.path().join(name)).unwrap());
        Self { child: command.stdout(stdout).stderr(stderr).spawn().unwrap(), streams }
    }

    pub(crate) fn pid(&self) -> u32 {
        self.child.id()
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.pid() as i32), signal).unwrap();
    }

    pub(crate) fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// What it has printed so far.
    pub(crate) fn so_far(&self) -> Ran {
        let [stdout, stderr] = ["stdout", "stderr"]
            .map(|name| String::from_utf8_lossy(&fs::read(self.streams.path().join(name)).unwrap()).into_owned());
        Ran { code: None, stdout, stderr }
    }

    #[track_caller]
    pub(crate) fn finish(mut self) -> Ran {
        wait_until("the process ends", || self.has_ended());
        Ran { code: self.child.wait().unwrap().code(), ..self.so_far() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
