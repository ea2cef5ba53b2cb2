//! The command lines by which agents, supervisors and harnesses call planwave back.

use crate::process::{CommandSpec, own_executable};
use crate::project::Project;

/// planwave itself, on this project with these settings, from any folder.
pub(super) fn own_command(project: &Project, args: &[&str]) -> CommandSpec {
    let config = project.config_file.iter().flat_map(|file| ["--config".into(), file.to_string_lossy()]);
    let root = ["-C".into(), project.root.to_string_lossy()];
    CommandSpec::new(own_executable()).args(root).args(config).args(args.iter().copied())
}
