//! A project as a long-lived server holds it: by its place, so that every request sees today's settings and plans.

use std::path::PathBuf;

use super::RunError;
use crate::error::Error;
use crate::project::Project;

#[derive(Debug, Clone)]
pub(crate) struct Served {
    root: PathBuf,
    config_file: Option<PathBuf>,
}

impl Served {
    pub(crate) fn new(root: PathBuf, config_file: Option<PathBuf>) -> Self {
        Self { root, config_file }
    }

    /// Reads the project afresh and does blocking work on it, off the server's own threads.
    pub(crate) async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(Project) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let Self { root, config_file } = self.clone();
        blocking(move || work(Project::discover(&root, config_file.as_deref())?)).await
    }

    /// The same for work that a mistake in the settings must not prevent.
    pub(crate) async fn without_settings<T: Send + 'static>(
        &self,
        work: impl FnOnce(Project) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let root = self.root.clone();
        blocking(move || work(Project::without_settings(root))).await
    }
}

/// The work goes on to its end even if the client stops waiting. A panic in it is an error for that client alone.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|panic| RunError::Bug(panic.to_string()))?
}
