//! The real `gh`, pointed at a stand-in for GitHub that keeps a bare remote. See `fixtures/github/forge.py`.

use std::fs;
use std::ops::Deref;
use std::path::PathBuf;

use serde_json::Value;

use super::network::Isolated;
use super::{Sandbox, available, in_checkout};

const ADDRESS: &str = "http://github.localhost/owner/project.git";

/// A sandbox whose `origin` has its `main`.
pub(crate) struct Github {
    sandbox: Sandbox,
    pub remote: PathBuf,
    _server: Isolated,
}

impl Github {
    /// `ci` is a script that is run on each pushed commit's files. `None` as the result skips the test.
    pub(crate) fn new(sandbox: Sandbox, ci: Option<&str>) -> Option<Self> {
        let gh = in_checkout("target/tools/gh/bin/gh");
        if !available("gh", gh.exists()) || !Isolated::is_possible() {
            return None;
        }
        let remote = sandbox.out.join("remote.git");
        sandbox.git(&["init", "-q", "--bare", remote.to_str().unwrap()]);
        sandbox.git(&["remote", "add", "origin", ADDRESS]);
        sandbox.git(&["config", "--global", &format!("url.{}.insteadOf", remote.display()), ADDRESS]);
        sandbox.git(&["push", "-q", "--set-upstream", "origin", "main"]);
        ci.inspect(|script| fs::write(sandbox.out.join("ci.sh"), script).unwrap());

        let server = Isolated::serve("fixtures/github/server.py", &[sandbox.out.as_os_str()]);
        let sandbox = server.install(sandbox, "gh", &gh).env("HTTP_PROXY", &server.url);
        Some(Self { sandbox: sandbox.env("GH_TOKEN", "dummy-token").env("GH_TELEMETRY", "0"), remote, _server: server })
    }

    /// The oldest first, with GitHub's own field names.
    pub(crate) fn pulls(&self) -> Vec<Value> {
        fs::read(self.out.join("pulls.json")).map_or(Vec::new(), |json| serde_json::from_slice(&json).unwrap())
    }

    #[track_caller]
    pub(crate) fn only_pull(&self) -> Value {
        let mut pulls = self.pulls();
        assert_eq!(pulls.len(), 1, "{pulls:?}");
        pulls.remove(0)
    }

    /// git in the remote.
    #[track_caller]
    pub(crate) fn remote_git(&self, args: &[&str]) -> String {
        self.git(&[&["--git-dir", self.remote.to_str().unwrap()], args].concat())
    }

    /// The paths on the latest pull request's branch in the remote, a line each.
    pub(crate) fn pushed_files(&self) -> String {
        let pull = self.pulls().pop().expect("a pull request");
        self.remote_git(&["ls-tree", "-r", "--name-only", pull["headRefName"].as_str().unwrap()])
    }
}

impl Deref for Github {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}
