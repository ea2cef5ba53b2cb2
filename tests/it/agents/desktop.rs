//! The desktop backend, with a script in place of the app.

use super::{AWKWARD, health, is_alive, launch_folders, pids};
use crate::support::{Ran, Sandbox};

const APP: &str = r#"cp "$PLANWAVE_PROMPT_FILE" "$OUT/prompt"; echo "$# $0" > "$OUT/app"; echo $$ > "$OUT/pid"
while [ -d "$OUT" ]; do sleep 0.1; done"#;

fn launch(sandbox: &Sandbox) -> Ran {
    sandbox.run(&["launch", "implementer", "--backend", "desktop", "--task", AWKWARD, "--json"])
}

#[test]
fn the_app_gets_the_prompt_in_a_file_and_is_alive_until_stopped() {
    let sandbox = Sandbox::new();
    let (in_home, on_path) = (sandbox.home.join(".local/bin/opencode-desktop"), sandbox.bin.join("opencode-desktop"));
    let sandbox = sandbox.script(&in_home, APP).script(on_path, APP);
    let record = launch(&sandbox).exits(0).json();
    let (handle, pid) = (record["runtime_handle"].as_str().unwrap(), pids(&sandbox, "pid").remove(0));
    assert_eq!(sandbox.read(sandbox.out.join("app")), format!("0 {}\n", in_home.display()));
    assert!(sandbox.read(sandbox.out.join("prompt")).contains(AWKWARD) && !sandbox.out.join("ran").exists());
    assert_eq!(health(&sandbox, handle), "alive");

    sandbox.run(&["session", "stop", handle]).exits(0);
    assert!(!is_alive(&sandbox, &pid));
    assert_eq!(health(&sandbox, handle), "dead");
}

#[test]
fn a_wrong_variable_is_an_error_with_no_fallback() {
    let sandbox = Sandbox::new();
    let on_path = sandbox.bin.join("opencode-desktop");
    let sandbox = sandbox.script(on_path, APP).env("OPENCODE_DESKTOP_BINARY", "/no/such/app");
    launch(&sandbox).exits(2).says("`/no/such/app`, which is not a file");
    assert!(!sandbox.out.join("app").exists());
}

#[test]
fn an_app_that_cannot_be_run_is_rolled_back() {
    let sandbox = Sandbox::new();
    let not_a_program = sandbox.root.join("README.md");
    let sandbox = sandbox.env("OPENCODE_DESKTOP_BINARY", not_a_program);
    assert_eq!(launch(&sandbox).says("Permission denied").json()["code"], "spawn_error");
    assert!(launch_folders(&sandbox).is_empty());
}
