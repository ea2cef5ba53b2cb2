//! A plan's diff in parts that a reviewer can take in. Whatever is left out is said to be.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::verify::FileRole;

/// Bytes of diff in one call.
const PART: usize = 100_000;
/// A file with a longer diff is data, or generated.
const LARGEST_FILE: usize = 1_000_000;
const SAMPLE: usize = 4_000;

const FILE_MARK: &str = "diff --git ";

/// Some of one task's diff.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub(super) struct Piece {
    pub task: u32,
    pub text: String,
}

#[derive(Debug, Default)]
pub(super) struct Parts {
    /// Never empty.
    pub parts: Vec<Vec<Piece>>,
    /// The files, other than lock files, of which only the beginning is shown.
    pub abridged: Vec<String>,
}

impl Parts {
    pub(super) fn of(diffs: &[(u32, String)]) -> Self {
        let mut parts = Self { parts: vec![Vec::new()], abridged: Vec::new() };
        for (task, diff) in diffs {
            files(diff).for_each(|file| parts.add_file(*task, file));
        }
        parts
    }

    fn add_file(&mut self, task: u32, diff: &str) {
        let header = diff.lines().next().unwrap_or_default();
        let name = header.rsplit(" b/").next().unwrap_or_default();
        if FileRole::of(Path::new(name)) == FileRole::Lock {
            return self.add(task, &format!("{header}\n[a lock file, whose changes are not shown]\n"));
        }
        if diff.len() > LARGEST_FILE {
            self.abridged.push(name.to_owned());
            let sample = &diff[..diff.floor_char_boundary(SAMPLE)];
            return self.add(task, &format!("{sample}\n[the rest, {} KB, is not shown]\n", diff.len() / 1000));
        }
        let mut rest = diff;
        while !rest.is_empty() {
            let most = rest.floor_char_boundary(PART);
            let end = if most == rest.len() { most } else { rest[..most].rfind('\n').map_or(most, |end| end + 1) };
            let lead = if rest.len() == diff.len() { String::new() } else { format!("{header}\n[continued]\n") };
            self.add(task, &format!("{lead}{}", &rest[..end]));
            rest = &rest[end..];
        }
    }

    fn add(&mut self, task: u32, text: &str) {
        let size: usize = self.parts.last().into_iter().flatten().map(|piece| piece.text.len()).sum();
        if size > 0 && size + text.len() > PART {
            self.parts.push(Vec::new());
        }
        let Some(part) = self.parts.last_mut() else { return };
        match part.last_mut().filter(|piece| piece.task == task) {
            Some(piece) => piece.text += text,
            None => part.push(Piece { task, text: text.to_owned() }),
        }
    }
}

/// Stands for changed files that the project's repository does not hold.
pub(super) fn outside_git(files: &[PathBuf]) -> String {
    let entry = |file: &PathBuf| {
        format!("{FILE_MARK}a/{0} b/{0}\n[changed outside this repository; read the file]\n", file.display())
    };
    files.iter().map(entry).collect()
}

fn files(diff: &str) -> impl Iterator<Item = &str> {
    let starts = diff.match_indices(FILE_MARK).map(|(at, _)| at).filter(|&at| at == 0 || diff[..at].ends_with('\n'));
    let starts: Vec<usize> = starts.chain([diff.len()]).collect();
    (1..starts.len()).map(move |next| &diff[starts[next - 1]..starts[next]])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(name: &str, lines: usize) -> String {
        let body: String = (0..lines).flat_map(|line| ["+line ".to_owned(), format!("{line} é\n")]).collect();
        format!("diff --git a/{name} b/{name}\n{body}")
    }

    #[test]
    fn every_line_of_a_long_diff_is_in_some_part() {
        let Parts { parts, abridged } =
            Parts::of(&[(1, file("a.js", 20_000) + &file("b.js", 3)), (2, file("c.js", 2))]);
        let texts = || parts.iter().flatten().map(|piece| &piece.text);
        assert!(parts.len() > 2 && abridged.is_empty() && texts().all(|text| text.len() < PART + 100));
        assert_eq!(texts().flat_map(|text| text.lines()).filter(|line| line.starts_with("+line")).count(), 20_005);
        assert_eq!(parts.last().unwrap().last().unwrap().task, 2);
    }

    #[test]
    fn what_is_left_out_is_named() {
        let Parts { parts, abridged } = Parts::of(&[(1, file("Cargo.lock", 9) + &file("data.csv", 90_000))]);
        assert_eq!((parts.len(), &abridged[..]), (1, &["data.csv".to_owned()][..]));
        assert!(parts[0][0].text.contains("a lock file") && parts[0][0].text.contains("KB, is not shown"));
    }
}
