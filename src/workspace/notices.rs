//! What the user must be told about their repository. Each notice is a file until some command has shown it, so none
//! is lost with a killed runner.

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::{Repo, WorkspaceError};
use crate::error::At;
use crate::event::Branch;
use crate::text;

pub(crate) struct Notices {
    folder: PathBuf,
}

impl Notices {
    pub(crate) fn of(repo: &Repo) -> Self {
        Self { folder: repo.state_dir().join("notices") }
    }

    /// `about` is the branch whose work gave rise to it.
    pub(crate) fn add(&self, about: &Branch, notice: &str) -> Result<(), WorkspaceError> {
        let contents = format!("{about}\n{}", text::printable(notice));
        let name = format!("{}-{:.8x}.txt", Timestamp::now().as_microsecond(), Sha256::digest(&contents));
        let file = self.folder.join(name);
        Ok(text::write_atomically(&file, contents).at("write", &file)?)
    }

    /// Hands `tell` those about one branch, or all, oldest first, and forgets each that it takes.
    pub(crate) fn tell<E>(
        &self,
        about: Option<&Branch>,
        mut tell: impl FnMut(String) -> Result<(), E>,
    ) -> Result<(), E> {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut files: Vec<_> = files.filter(|file| file.extension().is_some_and(|kind| kind == "txt")).collect();
        files.sort();
        let mut told = Vec::new();
        for file in files {
            let contents = text::read(&file).unwrap_or_default();
            let Some((branch, notice)) = contents.split_once('\n') else { continue };
            if about.is_none_or(|about| about.as_str() == branch) {
                if !told.contains(&contents) {
                    tell(notice.to_owned())?;
                }
                let _ = fs::remove_file(file);
                told.push(contents);
            }
        }
        Ok(())
    }

    pub(crate) fn take(&self, about: Option<&Branch>) -> Vec<String> {
        let mut notices = Vec::new();
        let Ok(()) = self.tell(about, |notice| {
            notices.push(notice);
            Ok::<_, std::convert::Infallible>(())
        });
        notices
    }
}
