//! `sandbox = true`

use std::os::unix::fs::symlink;
use std::process::Command;

use super::{RUN, RUN_IN_TMUX, first_task, one_task};
use crate::support::Sandbox;
use crate::support::available;
use crate::support::real::{Real, work};

fn confined() -> Option<Sandbox> {
    let works =
        Command::new("bwrap").args(["--ro-bind", "/", "/", "true"]).status().is_ok_and(|status| status.success());
    available("a working bubblewrap", works).then(|| {
        let sandbox = one_task("sandbox = true");
        symlink(which::which("bwrap").unwrap(), sandbox.bin.join("bwrap")).unwrap();
        sandbox
    })
}

#[test]
fn an_agent_writes_its_worktree_and_its_report_and_not_the_checkout_or_home() {
    for run in [RUN, RUN_IN_TMUX] {
        let Some(sandbox) = confined() else { return };
        let closed = [sandbox.root.join("stray"), sandbox.home.join("stray"), sandbox.root.join(".git/hooks/stray")];
        let agent = format!(
            "touch {:?} {:?} {:?}; work; git add -A; git commit -qm 'Own commit' && touch \"$OUT/committed\"\n\
             echo '{{\"status\": \"done\", \"cost_usd\": 0.5}}' > \"$PLANWAVE_REPORT\"",
            closed[0], closed[1], closed[2]
        );
        let sandbox = sandbox.agent(&agent);
        assert_eq!(first_task(&sandbox.run(run).exits(0))["cost_usd"], 0.5);
        assert!(sandbox.has("01-01-1.txt") && sandbox.out.join("committed").exists());
        assert_eq!(closed.iter().find(|path| path.exists()), None);
    }
}

#[test]
fn a_reviewers_proof_runs_inside_it() {
    let Some(sandbox) = confined() else { return };
    let stray = sandbox.home.join("stray");
    let review = r#"{"findings": [{"problem": "Not so.", "blocking": true, "proof": "sh check.sh"}]}"#;
    let agent = format!("if [ $PLANWAVE_PURPOSE = review ]; then echo '{review}'; else work; fi");
    let sandbox = sandbox.file("check.sh", format!("touch {stray:?}; touch \"$OUT/proved\"\n")).commit();
    let sandbox = sandbox.env("PLANWAVE_REVIEW_HARNESS", "script").agent(&agent);
    sandbox.run(RUN).exits(0);
    assert!(sandbox.out.join("proved").exists() && !stray.exists());
}

#[test]
fn the_real_clis_work_inside_it() {
    for cli in ["claude", "codex"] {
        let Some(real) = confined().and_then(|sandbox| Real::new(sandbox, &[cli], &[work()])) else { return };
        real.run(&["execute-phase", "1", "--harness", cli]).exits(0);
        assert!(real.has("01-01-1.txt"));
    }
}

#[test]
fn a_missing_bubblewrap_is_refused_before_anything_starts() {
    let sandbox = one_task("sandbox = true");
    sandbox.run(RUN).exits(2).says("needs Linux and bubblewrap");
    assert!(sandbox.calls().is_empty());
}
