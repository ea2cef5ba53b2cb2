//! A phase's folder.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Numbering, PhaseNumber, home_of};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Phase {
    pub number: PhaseNumber,
    /// The folder's name after the number.
    pub slug: String,
    /// From the project root, like `plans`.
    pub dir: PathBuf,
    /// In order of name.
    pub plans: Vec<PathBuf>,
}

impl Phase {
    pub(super) fn new(dir: PathBuf, mut plans: Vec<PathBuf>, numbering: &Numbering) -> Self {
        plans.sort();
        let name = dir.file_name().unwrap_or_default().to_string_lossy();
        let (number, slug) = numbering.split(&name).unwrap_or_else(|| (name.to_string().into(), &name));
        Self { number, slug: slug.to_owned(), dir: dir.clone(), plans }
    }

    /// The folder's name, such as `07-desktop`.
    pub(crate) fn name(&self) -> String {
        self.dir.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Whether it is a file, such as a task list, and no folder. Nothing is written beside such a file.
    pub(crate) fn is_one_file(&self) -> bool {
        self.plans.first() == Some(&self.dir)
    }

    /// The folder that holds its tracking files, from the project root.
    pub(crate) fn home(&self) -> PathBuf {
        home_of(&self.dir)
    }

    /// One of its own documents, such as `07-UAT.md` for `UAT`.
    pub(crate) fn document(&self, kind: &str) -> PathBuf {
        self.dir.join(format!("{}-{kind}.md", self.number))
    }

    pub(super) fn answers_to(&self, spec: &str, numbering: &Numbering) -> bool {
        let by_number = numbering.split(spec).is_some_and(|(number, slug)| {
            // A quick task's number is not a phase's.
            let quick = self.dir.starts_with(self.home().join("quick"));
            number == self.number && if slug.is_empty() { !quick } else { slug.eq_ignore_ascii_case(&self.slug) }
        });
        by_number || spec.eq_ignore_ascii_case(&self.slug)
    }
}
