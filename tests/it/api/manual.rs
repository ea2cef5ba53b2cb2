//! `docs/api.md` lists exactly the routes and tools that there are.

use std::collections::BTreeSet;

use super::clients::{Http, Mcp};
use crate::support::{Sandbox, in_checkout};

/// What stands in backticks in the first column of the tables under a heading.
fn listed(heading: &str) -> BTreeSet<String> {
    let manual = std::fs::read_to_string(in_checkout("docs/api.md")).unwrap();
    let section = manual.split_once(heading).unwrap().1.split("\n#").next().unwrap();
    section.lines().filter_map(|row| Some(row.strip_prefix("| `")?.split('`').next()?.to_owned())).collect()
}

#[test]
fn the_routes_are_those_of_the_openapi_document() {
    let sandbox = Sandbox::new();
    let document = Http::start(&sandbox).ask("GET /openapi.json").is(200);
    let routes = document["paths"].as_object().unwrap().iter().flat_map(|(path, methods)| {
        methods.as_object().unwrap().keys().map(move |method| format!("{} {path}", method.to_uppercase()))
    });
    assert_eq!(listed("### Routes"), routes.collect());
    assert_eq!(document["info"]["title"], "planwave");
    for reference in document.to_string().split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "nothing at {pointer}");
    }
}

#[test]
fn the_tools_are_those_of_the_server() {
    let sandbox = Sandbox::new();
    assert_eq!(listed("### Tools"), Mcp::start(&sandbox, &[]).tools().into_iter().collect());
}
