//! The dashboard in Chromium. Each test sets up a project, serves it and runs the Playwright script of its name.

mod morning;
mod runs;
mod starting;
mod team;

use std::env;

use crate::support::{PlanFile, Ran, Sandbox, available, in_checkout, wait_until};

#[test]
fn a_wrong_token_faulty_plans_stale_data_and_a_lost_server_are_explained() {
    browse(&Sandbox::new().plan(PlanFile::new("01-01").after("01-09").task()).commit(), "trouble");
}

/// False if the tools are not installed.
#[track_caller]
pub(crate) fn browse(sandbox: &Sandbox, script: &str) -> bool {
    let playwright = in_checkout("target/tools/dashboard/node_modules/playwright-core");
    let (Ok(node), Ok(chromium), true) = (which::which("node"), which::which("chromium"), playwright.exists()) else {
        return available("Chromium or Playwright", false);
    };
    let server = sandbox.start(&["serve", "--port", "0"]);
    wait_until("the server prints its address", || server.so_far().stdout.ends_with('\n'));
    let mut command = sandbox.program(node);
    command.arg(in_checkout(&format!("tests/it/dashboard/{script}.mjs")));
    command.env("DASHBOARD", server.so_far().stdout.trim()).env("SERVER_PID", server.pid().to_string());
    // Chromium is started by a shell script, which needs more programs than the sandbox has.
    command.env("PLAYWRIGHT", playwright).env("CHROMIUM", chromium).env("PATH", env::var_os("PATH").unwrap());
    command.envs(env::vars().filter(|(name, _)| name.starts_with("DASHBOARD_")));
    print!("{}", Ran::from(command.output().unwrap()).exits(0).stdout);
    true
}
