//! The files that say what CI does.

use std::path::Path;

const FOLDERS: [&str; 12] = [
    ".azure-pipelines",
    ".buildkite",
    ".ci",
    ".circleci",
    ".forgejo/workflows",
    ".gitea/workflows",
    ".github/actions",
    ".github/scripts",
    ".github/workflows",
    ".gitlab/ci",
    ".semaphore",
    ".woodpecker",
];

/// Without a leading dot or `.yml`.
const FILES: [&str; 11] = [
    "appveyor",
    "azure-pipelines",
    "bitbucket-pipelines",
    "cirrus",
    "cloudbuild",
    "codecov",
    "drone",
    "gitlab-ci",
    "Jenkinsfile",
    "travis",
    "woodpecker",
];

/// At any depth, since a project may be one folder of its repository.
pub(crate) fn is_ci_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let bare = name.trim_start_matches('.');
    let stem = bare.strip_suffix(".yml").or(bare.strip_suffix(".yaml")).or((name == "Jenkinsfile").then_some(bare));
    stem.is_some_and(|stem| FILES.contains(&stem))
        || path.ancestors().any(|folder| FOLDERS.iter().any(|known| folder.ends_with(known)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_whether_it_configures_ci() {
        let ci =
            ".github/workflows/a.yml ../.github/actions/b/action.yml .circleci/config.yml .gitlab-ci.yml Jenkinsfile";
        assert!(ci.split(' ').all(|path| is_ci_file(path.as_ref())));
        let other = ".github/CODEOWNERS src/workflows/a.yml src/drone.rs bin/travis package.json";
        assert!(!other.split(' ').any(|path| is_ci_file(path.as_ref())));
    }
}
