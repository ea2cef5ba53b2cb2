use serde_json::json;

use super::{json, new_ticket, text};
use crate::setup::saved_forms;
use crate::support::Sandbox;

#[test]
fn a_ticket_is_a_file_in_the_folder_of_its_status() {
    let sandbox = Sandbox::bare();
    let id = new_ticket(&sandbox, "Add a ../login: page");
    let name = format!("add-a-login-page-{}.md", &id[..8]);
    let file = sandbox.read(format!(".planning/tickets/backlog/{name}"));
    assert!(file.starts_with(&format!("---\nid: {id}\n")) && file.ends_with("---\nThe details.\n"), "{file}");

    json(&sandbox, &["ticket", "move", &id[..4], "review"]);
    assert!(
        sandbox.has(format!(".planning/tickets/review/{name}"))
            && !sandbox.has(format!(".planning/tickets/backlog/{name}"))
    );
    assert_eq!(json(&sandbox, &["ticket", "list", "--status", "backlog"])["tickets"], json!([]));
    sandbox.run(&["ticket", "list"]).exits(0).says("review").says("Add a ../login: page");
    json(&sandbox, &["ticket", "delete", &id]);
    sandbox.run(&["ticket", "show", &id]).exits(2).says("no ticket");
    sandbox.run(&["ticket", "create", " "]).exits(2).says("needs a title");
}

#[test]
fn every_worktree_sees_the_main_checkouts_tickets() {
    let sandbox = Sandbox::new();
    sandbox.git(&["worktree", "add", "-q", "../linked"]);
    let ticket = json(&sandbox, &["-C", "../linked", "ticket", "create", "From afar"]);
    assert!(sandbox.has(text(&ticket["path"])) && !sandbox.has("../linked/.planning"));
}

#[test]
fn any_text_comes_back_as_it_was_written() {
    let sandbox = Sandbox::bare();
    let awkward = "---\nid: other\n---\n\n  # \"quoted\" 'é' \\ #12\ncomments: []\n\ttabbed";
    for title in ["null", "007", "- [x]: #1 'a' \"b\"", "日本語", "~"] {
        let id = json(&sandbox, &["ticket", "create", "--title", title, "--body", awkward])["id"].take();
        json(&sandbox, &["ticket", "comment", text(&id), awkward]);
        json(&sandbox, &["ticket", "comment", text(&id), "one\n---\n\ntwo: x"]);
        let ticket = json(&sandbox, &["ticket", "show", text(&id)]);
        let read =
            json!([ticket["title"], ticket["body"], ticket["comments"][0]["text"], ticket["comments"][1]["text"]]);
        assert_eq!(read, json!([title, awkward, awkward, "one\n---\n\ntwo: x"]));
    }
}

#[test]
fn a_typed_ticket_is_read_and_keeps_its_own_keys() {
    let sandbox = Sandbox::bare().file(".planning/tickets/done/bare.md", "# Only a heading\n");
    assert_eq!(json(&sandbox, &["ticket", "show", "bare"])["title"], "Only a heading");
    for form in
        saved_forms("---\nid: 012\ntitle: Fix: crash #12\ncreated: 2026-01-23\nlabels: [a, b] # mine\n---\nBody\n")
    {
        sandbox.write(".planning/tickets/backlog/crash.md", form);
        let ticket = json(&sandbox, &["ticket", "update", "012", "--assignee", "kai"]);
        let read = json!([ticket["title"], ticket["created"], ticket["body"], ticket["assignee"]]);
        assert_eq!(read, json!(["Fix: crash #12", "2026-01-23T00:00:00Z", "Body", "kai"]));
        assert!(sandbox.read(text(&ticket["path"])).contains("labels: [a, b] # mine\n"));
    }
}

#[test]
fn no_change_loses_what_a_person_wrote() {
    let sandbox = Sandbox::bare()
        .file(".planning/tickets/backlog/a.md", "---\nid: one\ncomments:\n  - kai: [unclosed\n---\n")
        .file(".planning/tickets/done/a.md", "---\nid: two\n---\n");
    sandbox.run(&["ticket", "comment", "one", "Hello"]).exits(2).says("would overwrite");
    sandbox.run(&["ticket", "move", "one", "done"]).exits(2).says("already at");
    sandbox.run(&["ticket", "delete", "a"]).exits(2).says("fits several tickets");
}

#[test]
fn an_id_never_names_a_path() {
    let sandbox = Sandbox::bare().file(".planning/STATE.md", "# State\n");
    new_ticket(&sandbox, "One");
    let absolute = sandbox.root.join(".planning/STATE.md");
    for id in ["../../STATE", "../../STATE.md", absolute.to_str().unwrap(), "", ".", "*"] {
        assert_eq!(sandbox.run(&["ticket", "delete", id, "--json"]).exits(2).json()["code"], "not_found");
    }
    assert!(absolute.exists());
}

#[test]
fn simultaneous_comments_are_all_kept() {
    let sandbox = Sandbox::bare();
    let id = new_ticket(&sandbox, "Busy");
    let writers: Vec<_> = (0..10).map(|n| sandbox.start(&["ticket", "comment", &id, &n.to_string()])).collect();
    writers.into_iter().for_each(|writer| drop(writer.finish().exits(0)));
    assert_eq!(json(&sandbox, &["ticket", "show", &id])["comments"].as_array().unwrap().len(), 10);
}
