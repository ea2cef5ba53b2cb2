//! The rules of `docs/architecture.md` that hold inside a module.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use super::sources::{ModulePath, absolute, modules, paths_in};

const MOST_FILES_PER_TYPE: usize = 5;

/// For each file or subfolder, the siblings that it takes something from.
type Imports = BTreeMap<ModulePath, BTreeSet<ModulePath>>;

fn sibling_imports(modules: &BTreeMap<ModulePath, String>) -> Imports {
    let exports: BTreeMap<_, _> = modules.iter().map(|(module, code)| (&module[..], paths_in(code))).collect();
    // A name is one of the folder's files, or something that its `mod.rs` takes from one.
    let home_of = |folder: &[String], name: &str| {
        let exported = exports[folder].iter().filter(|path| path.rsplit("::").next() == Some(name));
        let children = [name].into_iter().chain(exported.filter_map(|path| path.split("::").next()));
        children.map(|child| [folder, &[child.to_owned()]].concat()).find(|child| modules.contains_key(child))
    };
    let mut imports = Imports::new();
    for (module, paths) in &exports {
        for path in paths.iter().filter_map(|path| absolute(module, path)) {
            let shared = module.iter().zip(&path).take_while(|(ours, theirs)| ours == theirs).count();
            if (1..module.len().min(path.len())).contains(&shared) {
                let user = &module[..=shared];
                let used = home_of(&module[..shared], &path[shared]).filter(|used| used != user);
                imports.entry(user.to_vec()).or_default().extend(used);
            }
        }
    }
    imports
}

/// Each import from which a chain of others leads back.
fn circular(imports: &Imports) -> Vec<String> {
    let leads = |from: &ModulePath, to: &ModulePath| {
        let (mut seen, mut next) = (BTreeSet::new(), vec![from]);
        while let Some(module) = next.pop() {
            next.extend(imports.get(module).into_iter().flatten().filter(|used| seen.insert(*used)));
        }
        seen.contains(to)
    };
    let pairs = imports.iter().flat_map(|(user, used)| used.iter().map(move |used| (user, used)));
    let pairs = pairs.filter(|(user, used)| leads(used, user));
    pairs.map(|(user, used)| format!("{} uses {}", user.join("/"), used.join("/"))).collect()
}

#[test]
fn the_files_of_a_folder_form_no_circle() {
    let found = circular(&sibling_imports(&modules()));
    assert!(found.is_empty(), "these imports lie on a circle:\n{}", found.join("\n"));
}

#[test]
fn a_circle_is_seen_through_exports_and_subfolders() {
    let files = [
        ("a", "pub(crate) use x::{Thing, Other};"),
        ("a/x", "use super::y::{self, deep::{One as Two}};"),
        ("a/y", ""),
        ("a/y/deep", "fn f(_: crate::a::Thing) {}"),
        ("a/z", "use super::Other;"),
    ];
    let modules = files.map(|(name, code)| (name.split('/').map(str::to_owned).collect(), code.to_owned()));
    assert_eq!(circular(&sibling_imports(&modules.into())), ["a/x uses a/y", "a/y uses a/x"]);
}

#[test]
fn no_types_methods_fill_more_than_five_files() {
    let methods = Regex::new(r"(?m)^impl(?:<[^>]*>)? (\w+)(?:<.*>)? \{").unwrap();
    let mut files = BTreeMap::<_, BTreeSet<_>>::new();
    for (module, code) in modules() {
        for name in methods.captures_iter(&code).map(|found| found[1].to_owned()) {
            // Several files may each have a type of this name, as every command has its `Args`.
            let is_own = [' ', '<', '(', ';'].iter().any(|next| code.contains(&format!("struct {name}{next}")));
            if !is_own && !code.contains(&format!("enum {name} ")) {
                files.entry(format!("{}::{name}", module[0])).or_default().insert(module.join("/"));
            }
        }
    }
    // The file that declares the type counts too.
    files.retain(|_, others| others.len() + 1 > MOST_FILES_PER_TYPE);
    assert!(files.is_empty(), "each of these is several types: {files:#?}");
}

#[test]
fn only_process_calls_unix() {
    let unix = Regex::new(r"\bos::(unix|fd|linux|macos)\b|\b(nix|libc|rustix)::|\bsignal::unix\b").unwrap();
    let elsewhere = modules().into_iter().filter(|(module, _)| module[0] != "process");
    let found: Vec<_> = elsewhere
        .filter(|(_, code)| unix.is_match(code) || paths_in(code).iter().any(|path| unix.is_match(path)))
        .map(|(module, _)| module.join("/"))
        .collect();
    assert!(found.is_empty(), "{found:?} should call a function of `process` instead");
}
