//! Keeping the machine from going to sleep.

use std::process::{Child, Command, Stdio};

use super::detach::in_own_group;

/// Each holds the machine awake for as long as the program that it is given runs.
const KEEPERS: [(&str, &[&str]); 2] =
    [("caffeinate", &["-i"]), ("systemd-inhibit", &["--what=idle:sleep", "--who=planwave", "--why=A run is at work"])];

/// Lasts until it is dropped, or this process dies: either closes the pipe that `cat` reads.
pub(crate) struct Awake(Child);

impl Awake {
    /// `None` on a system that offers no way.
    pub(crate) fn keep() -> Option<Self> {
        KEEPERS.iter().find_map(|(program, args)| {
            let mut command = Command::new(program);
            command.args(*args).arg("cat").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            in_own_group(&mut command).spawn().ok().map(Self)
        })
    }
}

impl Drop for Awake {
    fn drop(&mut self) {
        // One that still waits for permission has started no `cat`.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
