//! The desktop backend: finding the OpenCode app. A person drives it, and finds the prompt in a file.

use std::env;
use std::path::PathBuf;

use super::SpawnError;

pub(super) fn discover() -> Result<PathBuf, SpawnError> {
    if let Some(path) = env::var_os("OPENCODE_DESKTOP_BINARY").filter(|path| !path.is_empty()).map(PathBuf::from) {
        let absolute = std::path::absolute(&path).ok().filter(|path| path.is_file());
        return absolute.ok_or(SpawnError::DesktopNotAFile(path));
    }
    let (for_everyone, in_home) = if cfg!(target_os = "macos") {
        let app = "Applications/OpenCode Desktop.app/Contents/MacOS/OpenCode Desktop";
        (PathBuf::from("/").join(app), app)
    } else {
        ("/usr/bin/opencode-desktop".into(), ".local/bin/opencode-desktop")
    };
    let known = std::iter::once(for_everyone).chain(env::home_dir().map(|home| home.join(in_home)));
    let on_path =
        ["opencode-desktop", "OpenCode-Desktop.AppImage"].into_iter().filter_map(|name| which::which(name).ok());
    known.filter(|path| path.is_file()).chain(on_path).next().ok_or(SpawnError::DesktopMissing)
}
