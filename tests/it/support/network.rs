//! A stand-in server in a network namespace that has only loopback, for programs that must reach nothing else.

use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::{Sandbox, available, in_checkout};

const PYTHON: &str = "target/tools/lint/bin/python";

pub(super) struct Isolated {
    /// It also holds the namespace, and ends when its standard input closes.
    server: Child,
    pub url: String,
}

impl Isolated {
    /// False means that the test is skipped.
    pub(super) fn is_possible() -> bool {
        let can_isolate = unshare().arg("true").output().is_ok_and(|output| output.status.success());
        available("Python", in_checkout(PYTHON).exists())
            && available("the right to make a network namespace", can_isolate)
    }

    /// `script` prints its port first.
    pub(super) fn serve(script: &str, args: &[&OsStr]) -> Self {
        let mut server = unshare()
            .args(["sh", "-c", r#"PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && exec "$@""#, "sh"])
            .args([in_checkout(PYTHON), "-B".into(), in_checkout(script)])
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let port = BufReader::new(server.stdout.take().unwrap()).lines().next().expect("the server's port").unwrap();
        Self { server, url: format!("http://127.0.0.1:{port}") }
    }

    /// Puts `program` on the sandbox's `PATH`. However it is started, it runs inside the namespace.
    pub(super) fn install(&self, sandbox: Sandbox, name: &str, program: &Path) -> Sandbox {
        let namespace = fs::read_link(format!("/proc/{}/ns/net", self.server.id())).unwrap();
        let enter = shlex::try_join(self.enter().iter().map(String::as_str)).unwrap();
        let body = format!(
            "[ \"$(readlink /proc/self/ns/net)\" = {namespace:?} ] && exec {program:?} \"$@\"\n\
             exec {enter} {program:?} \"$@\""
        );
        let wrapper = sandbox.bin.join(name);
        sandbox.script(wrapper, &body)
    }

    /// The words that run a command in the namespace.
    pub(super) fn enter(&self) -> Vec<String> {
        let nsenter = which::which("nsenter").unwrap().display().to_string();
        let as_user = if nix::unistd::geteuid().is_root() { &[][..] } else { &["--user", "--preserve-credentials"] };
        let words = [&nsenter, "--net", "--target", &self.server.id().to_string()].map(String::from);
        words.into_iter().chain(as_user.iter().map(|&word| word.to_owned())).collect()
    }
}

impl Drop for Isolated {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn unshare() -> Command {
    let mut command = Command::new("unshare");
    command.arg("--net").args((!nix::unistd::geteuid().is_root()).then_some("--map-root-user"));
    command
}
