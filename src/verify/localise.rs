//! Points the absolute paths in a shell line at the worktree.
//!
//! Left alone, `cd /home/user/shop && npm test` would test the user's checkout, or fail on any other machine.

use std::path::{Path, PathBuf};

/// First folders that mean the same on every machine.
const SYSTEM: &[&str] = &[
    "Applications",
    "Library",
    "Program Files",
    "System",
    "Windows",
    "bin",
    "boot",
    "dev",
    "etc",
    "lib",
    "lib64",
    "nix",
    "private",
    "proc",
    "run",
    "sbin",
    "snap",
    "sys",
    "tmp",
    "usr",
    "var",
];

/// Places under [`SYSTEM`] folders where people keep projects all the same.
const PROJECT_PLACES: &[&str] = &["/var/www/", "/var/home/", "/usr/src/", "/usr/home/", "/run/media/"];

/// Programs whose first argument is a pattern, however much it looks like a path.
const TAKE_A_PATTERN: &[&str] = &["grep", "egrep", "fgrep", "rg", "sed", "awk"];

const HOME_SPELLINGS: &[&str] = &["~/", "$HOME/", "${HOME}/"];

/// Rewrites each path that means a place in the project as that place in `workdir`.
pub(crate) fn localise(text: &str, workdir: &Path, project_root: &Path) -> String {
    let places = Places { workdir, project_root, home: std::env::home_dir() };
    let mut line = Line::default();
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        if let Some((length, local)) = line.is_at_a_word().then(|| places.find(rest, &line)).flatten() {
            line.push_path(&local.to_string_lossy());
            rest = &rest[length..];
        } else {
            line.push(next);
            rest = &rest[next.len_utf8()..];
        }
    }
    line.text
}

struct Places<'a> {
    workdir: &'a Path,
    project_root: &'a Path,
    home: Option<PathBuf>,
}

impl Places<'_> {
    /// If `rest` starts with a path into the project: how much of it to replace, and by what.
    fn find(&self, rest: &str, line: &Line) -> Option<(usize, PathBuf)> {
        let after_home = HOME_SPELLINGS.iter().find_map(|spelling| rest.strip_prefix(spelling));
        let has_drive = matches!(rest.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
        if !(rest.starts_with('/') || after_home.is_some() || has_drive) {
            return None;
        }
        if let Some(length) = [self.workdir, self.project_root].iter().find_map(|known| starts_with(rest, known)) {
            return Some((length, self.workdir.to_owned()));
        }
        if line.expects_a_pattern() || rest.starts_with("//") {
            return None;
        }

        let prefix = if has_drive { "C:".len() } else { rest.len() - after_home.unwrap_or(rest).len() };
        let written = &rest[..line.path_length(rest, prefix)];
        let path = match after_home {
            _ if has_drive => written[2..].replace("\\ ", " ").replace('\\', "/"),
            Some(_) => self.home.as_ref()?.join(written.split_once('/')?.1.replace("\\ ", " ")).to_str()?.to_owned(),
            None => written.replace("\\ ", " "),
        };
        let local = match Path::new(&path).canonicalize().or_else(|error| self.yet_to_be_made(&path).ok_or(error)) {
            Ok(real) if !has_drive => real.strip_prefix(self.project_root).ok()?.to_owned(),
            _ if after_home.is_some_and(|path| path.starts_with('.')) => return None,
            _ if after_home.is_none() && is_system(&path) => return None,
            _ => self.match_foreign(&path, line.follows_cd())?,
        };
        let slash = if written.ends_with('/') { "/" } else { "" };
        let mut local = self.workdir.join(local).components().as_path().as_os_str().to_owned();
        local.push(slash);
        Some((written.len(), local.into()))
    }

    /// The real path of a file that the project lacks so far. It may be written through a link, as `/tmp` is on macOS.
    fn yet_to_be_made(&self, path: &str) -> Option<PathBuf> {
        let path = Path::new(path);
        let (folder, real) = path.ancestors().find_map(|folder| Some((folder, folder.canonicalize().ok()?)))?;
        let rest = path.strip_prefix(folder).ok().filter(|rest| rest.iter().all(|part| part != ".."))?;
        real.starts_with(self.project_root).then(|| real.join(rest))
    }

    /// The place in the project that a path from another machine stands for.
    fn match_foreign(&self, path: &str, is_folder: bool) -> Option<PathBuf> {
        let parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
        let in_a_home = matches!(parts[..], ["home" | "Users", ..]);
        if in_a_home && parts.get(2).is_some_and(|part| part.starts_with('.')) {
            return None;
        }
        let from = |start: usize| parts[start..].iter().collect::<PathBuf>();
        let exists = |&start: &usize| {
            let place = self.workdir.join(from(start));
            if is_folder { place.is_dir() } else { place.exists() }
        };
        let first = if in_a_home { 2 } else { usize::from(!is_folder) };
        let longest = (first..parts.len()).filter(|&start| parts[start] != "..").find(exists);
        // A string such as `/api/v1/users` only looks like a path.
        let is_no_route = in_a_home || parts.len() > 3 || Path::new(path).extension().is_some();
        let name = self.project_root.file_name().unwrap_or_default();
        let named = (1..=parts.len()).filter(|&start| start > 1 && name.eq_ignore_ascii_case(parts[start - 1]));
        let start = match (named.clone().find(exists), named.clone().next_back(), longest) {
            (Some(named), _, longest) if longest.is_none_or(|longest| longest + 1 >= named) => named,
            // A missing `shop/docs/README.md` must stay missing, whether or not there is a `README.md`.
            (None, Some(named), longest) if !is_folder && longest.is_none_or(|longest| longest > named) => named,
            (_, _, Some(longest)) if is_folder || is_no_route => longest,
            _ if is_folder => parts.len(),
            _ => return None,
        };
        Some(from(start))
    }
}

/// The length of `folder` at the start of `text`, with its spaces escaped or not.
fn starts_with(text: &str, folder: &Path) -> Option<usize> {
    let folder = folder.to_str()?;
    let continues = |c: char| c.is_alphanumeric() || "-_.+@".contains(c);
    [folder.to_owned(), folder.replace(' ', "\\ ")]
        .iter()
        .find(|spelling| text.strip_prefix(spelling.as_str()).is_some_and(|after| !after.starts_with(continues)))
        .map(String::len)
}

fn is_system(path: &str) -> bool {
    let first = path.split('/').find(|part| !part.is_empty()).unwrap_or("dev");
    SYSTEM.contains(&first) && !PROJECT_PLACES.iter().any(|place| path.starts_with(place))
}

/// The rewritten text so far, and as much of the shell's grammar as tells what comes next.
#[derive(Default)]
struct Line {
    text: String,
    /// The open quotes and `(`s, innermost last.
    open: Vec<char>,
    escaped: bool,
    /// Where the present simple command starts in `text`.
    command: usize,
}

impl Line {
    fn quote(&self) -> Option<char> {
        self.open.last().copied().filter(|&open| open != '(')
    }

    fn push(&mut self, next: char) {
        let escaped = std::mem::take(&mut self.escaped);
        match (self.quote(), next) {
            _ if escaped => {}
            (Some(quote), _) if quote == next => drop(self.open.pop()),
            (Some('\''), _) => {}
            (_, '\\') => self.escaped = true,
            (None, '\'' | '"') => self.open.push(next),
            (None, ')') => drop(self.open.pop()),
            (quote, '(') if quote.is_none() || self.text.ends_with('$') => {
                self.open.push(next);
                self.command = self.text.len() + 1;
            }
            (None, ';' | '&' | '|' | '\n') => self.command = self.text.len() + 1,
            _ => {}
        }
        self.text.push(next);
    }

    /// Adds a path so that it stays one word.
    fn push_path(&mut self, path: &str) {
        let word = || shlex::try_quote(path).map_or(path.to_owned(), Into::into);
        // In `sh -c "cd /path"` a second shell reads it again.
        let path = if self.quote().is_none() || self.text.ends_with("cd ") { word() } else { path.to_owned() };
        self.text += &match self.quote() {
            Some('"') => ['\\', '"', '$', '`'].iter().fold(path, |path, &c| path.replace(c, &format!("\\{c}"))),
            Some(_) => path.replace('\'', r"'\''"),
            None => path,
        };
    }

    fn is_at_a_word(&self) -> bool {
        let mut before = self.text.chars().rev();
        match before.next() {
            // After `"$DIR"`, the word goes on.
            Some(quote @ ('\'' | '"')) => self.quote().is_some() || before.next() == Some(quote),
            Some(last) => last.is_whitespace() || "=(<>;&|`,:".contains(last) || self.text.ends_with("file://"),
            None => true,
        }
    }

    /// Where the path at the start of `rest` ends; its first `skip` bytes are known to belong to it.
    fn path_length(&self, rest: &str, skip: usize) -> usize {
        let fills_the_quotes = self.quote().is_some_and(|quote| self.text.ends_with(quote));
        let ends = |&(index, c): &(usize, char)| match c {
            _ if index < skip => false,
            ' ' => !fills_the_quotes && !rest[..index].ends_with('\\'),
            '(' | ')' => !fills_the_quotes,
            _ => c.is_whitespace() || "'\"`;&|<>*?$:,{".contains(c),
        };
        let end = rest.char_indices().find(ends).map_or(rest.len(), |(index, _)| index);
        // A pattern or a variable is kept whole: only the folder before it is looked up.
        match rest[end..].starts_with(['*', '?', '$', '{']) {
            true => rest[..end].rfind('/').map_or(end, |slash| slash + 1),
            false => rest[..end].trim_end_matches('\\').len(),
        }
    }

    fn follows_cd(&self) -> bool {
        let before = self.text.trim_end_matches(['"', '\'']);
        let mut words = before.rsplit(|c: char| c.is_whitespace() || "(;&|\"'".contains(c)).filter(|w| !w.is_empty());
        let before_flag = self.text[self.command..].split_whitespace().next();
        match words.next() {
            Some("cd" | "pushd" | "--prefix" | "--cwd") => true,
            Some("-C") => matches!(before_flag, Some("git" | "make" | "pnpm" | "go")),
            _ => false,
        }
    }

    fn expects_a_pattern(&self) -> bool {
        let so_far = &self.text[self.command..];
        let mut words = so_far.split_whitespace().skip_while(|word| !TAKE_A_PATTERN.contains(word));
        let Some(_program) = words.next() else { return false };
        let pattern = words.find(|word| !word.starts_with('-') && word.parse::<u32>().is_err());
        // Inside the first pair of quotes, the pattern is still being read.
        let quotes_opened_once = |quote| so_far.matches(quote).count() == 1;
        pattern
            .is_none_or(|word| self.quote().is_some_and(|quote| word.starts_with(quote) && quotes_opened_once(quote)))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use super::*;

    fn worktree(name: &str) -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let workdir = folder.path().join(name);
        for file in ["README.md", "src/main.ts", "web/app/page.tsx", "shop/cli.py", "users/a", ".claude/settings.json"]
        {
            fs::create_dir_all(workdir.join(file).parent().unwrap()).unwrap();
            fs::write(workdir.join(file), "text\n").unwrap();
        }
        (folder, workdir)
    }

    #[track_caller]
    fn assert_rewrites(cases: &[(&str, &str)]) {
        let (_folder, workdir) = worktree("tree");
        for (written, expected) in cases {
            let local = localise(written, &workdir, Path::new("/projects/shop"));
            assert_eq!(local.replace(workdir.to_str().unwrap(), "W"), *expected, "{written}");
        }
    }

    #[test]
    fn the_project_root_is_rewritten_everywhere() {
        assert_rewrites(&[
            ("cd /projects/shop && ls", "cd W && ls"),
            ("test -f \"/projects/shop/new file\"", "test -f \"W/new file\""),
            ("PYTHONPATH=/projects/shop:/projects/shop/src x", "PYTHONPATH=W:W/src x"),
            ("node -e \"require('/projects/shop/a.js')\"", "node -e \"require('W/a.js')\""),
            ("node -e \"import('file:///projects/shop/a.js')\"", "node -e \"import('file://W/a.js')\""),
            ("ls /projects/shop-old/x /projects/shop.bak", "ls /projects/shop-old/x /projects/shop.bak"),
        ]);
    }

    #[test]
    fn paths_from_another_machine_map_to_what_exists() {
        assert_rewrites(&[
            ("cd /Users/user/code/store && npm test", "cd W && npm test"),
            ("cd /Users/user/code/store/web/app; ls", "cd W/web/app; ls"),
            ("cd '/Users/user/My Code/store/web' && ls", "cd 'W/web' && ls"),
            (r"cd /Users/user/My\ Code/store/web", "cd W/web"),
            ("grep -q 'a b' /home/nobody-here/store/src/main.ts", "grep -q 'a b' W/src/main.ts"),
            ("ls /home/nobody-here/store/src/*.ts", "ls W/src/*.ts"),
            (r#"cd "C:\Users\user\store\web" && ls"#, "cd \"W/web\" && ls"),
            (r"cat D:\code\store\src\main.ts", "cat W/src/main.ts"),
            ("cd C:/code/store && cat /c/code/store/README.md", "cd W && cat W/README.md"),
            ("cd ~/no-such-code/store/web", "cd W/web"),
            ("cat \"$HOME/no-such-code/store/README.md\"", "cat \"W/README.md\""),
            ("git -C /srv/no-such/store status", "git -C W status"),
            ("cd /var/www/no-such-store", "cd W"),
        ]);
    }

    #[test]
    fn the_name_of_the_project_marks_its_root() {
        assert_rewrites(&[
            ("cd /Users/user/shop", "cd W"),
            ("cat /Users/user/shop/shop/cli.py", "cat W/shop/cli.py"),
            ("cat /Users/user/store/shop/cli.py", "cat W/shop/cli.py"),
            ("test -f /Users/user/shop/docs/README.md", "test -f W/docs/README.md"),
            ("cd /Users/user/shop/checkout", "cd W"),
        ]);
    }

    #[test]
    fn everything_else_is_left_alone() {
        let lines = [
            "ls >/dev/null 2>/tmp/no-such/README.md; /usr/bin/env true; cd /tmp; cd /",
            "curl http://localhost:3000/api/src/main.ts https://example.com/projects/shop",
            "grep -q '/assets/src/main.ts' index.html && grep -c \"from /lib/v1/users\" a",
            "./route.sh /api/v1/users",
            "cat ~/.claude/settings.json /home/nobody-here/.claude/settings.json",
            "cat \"$DIR\"/web/app/page.tsx; echo $((4 / 2)); sed s/a/b/ x; awk '/a/src/ {print}'",
            "test -f /Users/user/store/missing.txt",
        ];
        assert_rewrites(&lines.map(|line| (line, line)));
    }

    #[test]
    fn an_awkward_worktree_path_stays_one_word() {
        let (_folder, workdir) = worktree("it's a $tree");
        for line in [
            "cd /projects/shop/src && cat main.ts",
            "cat \"/projects/shop/README.md\"",
            "cat '/projects/shop/README.md'",
            "echo \"$(cat /Users/user/store/src/*.ts)\"",
            "sh -c \"cd /projects/shop && cat README.md\"",
            "sh -c 'cd /Users/user/store && cat README.md'",
        ] {
            let local = localise(line, &workdir, Path::new("/projects/shop"));
            let output = Command::new("bash").args(["-c", &local]).output().unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stdout), "text\n", "{local}");
        }
    }

    proptest::proptest! {
        #[test]
        fn any_text_is_survived(text in r#"(cd |grep |~/|\$HOME/|C:\\|/|/projects/shop|[a-cé"'\\ $()*;])*"#) {
            let local = localise(&text, Path::new("/no/tree"), Path::new("/projects/shop"));
            proptest::prop_assert!(local == text || local.contains("/no/tree"));
        }
    }
}
