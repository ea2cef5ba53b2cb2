use serde_json::json;

use super::{LINGERING, json, new_ticket, once, text};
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
        .file(".planning/tickets/backlog/a.md", "---\nid: one\ncomments: Ask Kai first\n---\n")
        .file(".planning/tickets/done/a.md", "---\nid: two\n---\n");
    sandbox.run(&["ticket", "comment", "one", "Hello"]).exits(2).says("would overwrite");
    sandbox.run(&["ticket", "move", "one", "done"]).exits(2).says("already at");
    sandbox.run(&["ticket", "delete", "a"]).exits(2).says("fits several tickets");
}

#[test]
fn typed_comments_are_read_and_stay_as_written() {
    let day = json!("2026-01-02T00:00:00Z");
    for (typed, author, created, said) in [
        ("\n  - author: ann\n    date: 2026-01-02\n    body: Not billing\n    mood: stern", "ann", &day, "Not billing"),
        ("\n- {Author: ann, created: 2026-01-02, text: Not billing}", "ann", &day, "Not billing"),
        ("\n  - author: ann\n    created: last week\n    text: Not billing", "ann", &json!(null), "Not billing"),
        (" # oldest first\n  - Ann Lee: Not billing", "Ann Lee", &json!(null), "Not billing"),
        ("\n  - ann: See #12", "ann", &json!(null), "See #12"),
        ("\n  - ann: Mind: [unclosed", "ann", &json!(null), "Mind: [unclosed"),
        ("\n    - Not billing", "", &json!(null), "Not billing"),
        (" [{ann: Not billing}]", "ann", &json!(null), "Not billing"),
    ] {
        let path = ".planning/tickets/backlog/a.md";
        let sandbox = Sandbox::bare().file(path, format!("---\ncomments:{typed}\ntype: bug\n---\n"));
        let ticket = json(&sandbox, &["ticket", "comment", "a", "One\n\n- two: x"]);
        assert_eq!(ticket["comments"][0], json!({"author": author, "created": created, "text": said}));
        assert_eq!([&ticket["comments"][1]["text"], &ticket["type"]], ["One\n\n- two: x", "bug"]);
        assert!(sandbox.read(path).contains(typed.trim_end_matches(']')), "{}", sandbox.read(path));
    }
}

#[test]
fn a_file_in_another_encoding_is_moved_but_never_rewritten() {
    let bytes = b"---\ntitle: Caf\xe9\n---\n";
    let sandbox = Sandbox::bare().file(".planning/tickets/backlog/a.md", bytes);
    assert_eq!(json(&sandbox, &["ticket", "move", "a", "review"])["status"], "review");
    sandbox.run(&["ticket", "comment", "a", "Hello"]).exits(2).says("save it as UTF-8");
    assert_eq!(std::fs::read(sandbox.root.join(".planning/tickets/review/a.md")).unwrap(), bytes);
}

#[test]
fn namesakes_are_told_apart_by_their_paths() {
    let (new, old) = (".planning/tickets/backlog/login.md", ".planning/tickets/done/login.md");
    let sandbox = Sandbox::new().file(new, "```sh\n# install\n```\n# The `new` one\n").file(old, "# Old\n");
    sandbox.run(&["ticket", "show", "login"]).exits(2).says("one of these paths");
    assert_eq!(json(&sandbox, &["ticket", "show", new])["title"], "The `new` one");
    sandbox.run(&["ticket", "spawn", new]).exits(2).says("an `id` of its own");
    assert_eq!(json(&sandbox, &["ticket", "delete", "done/login"])["title"], "Old");
}

#[test]
fn files_outside_the_four_folders_are_warned_of() {
    let sandbox = Sandbox::bare().file(".planning/tickets/README.md", "").file(".planning/tickets/done/a.md", "");
    assert_eq!(sandbox.run(&["ticket", "list"]).exits(0).stderr, "");
    let sandbox = sandbox.file(".planning/tickets/in-progress/b.md", "");
    sandbox.run(&["ticket", "list"]).exits(0).says("`.planning/tickets/in-progress` are not on the board");
}

/// Returns the handle of an agent that has written a file, and stays.
fn spawn(sandbox: &Sandbox, id: &str) -> String {
    let handle = text(&json(sandbox, &["ticket", "spawn", id, "--backend", "headless"])["session_id"]).to_owned();
    sandbox.await_mark(&handle);
    handle
}

#[test]
fn a_ticket_leaves_done_if_its_work_did_not_land() {
    for (verb, hook, status) in [("conclude", "exit 1", "review"), ("stop", "", "review"), ("conclude", "", "done")] {
        let sandbox = Sandbox::new().agent(LINGERING).script(".git/hooks/pre-commit", hook);
        let id = new_ticket(&sandbox, "Early");
        let handle = spawn(&sandbox, &id);
        json(&sandbox, &["ticket", "move", &id, "done"]);
        sandbox.run(&["session", verb, &handle]);
        once(&sandbox, &handle, "ended");
        let ticket = json(&sandbox, &["ticket", "show", &id]);
        assert_eq!(ticket["status"], status);
        assert_eq!(ticket["comments"].to_string().contains("planwave/kept/"), status == "review");
    }
}

#[test]
fn a_ticket_is_not_deleted_under_its_agent() {
    let sandbox = Sandbox::new().agent(LINGERING);
    let id = new_ticket(&sandbox, "Busy");
    let handle = spawn(&sandbox, &id);
    sandbox.run(&["ticket", "delete", &id]).exits(2).says(&format!("session stop {handle}"));
    json(&sandbox, &["session", "stop", &handle]);
    json(&sandbox, &["ticket", "delete", &id]);
}

#[test]
fn a_stand_in_for_the_assignee_is_warned_of() {
    let sandbox = Sandbox::new().agent("true");
    let id = json(&sandbox, &["ticket", "create", "Typo", "--assignee", "testr"])["id"].take();
    let spawned = sandbox.run(&["ticket", "spawn", text(&id), "--backend", "headless"]).exits(0);
    spawned.says("`implementer` stands in").says("did you mean `tester`?");
    once(&sandbox, text(&id), "ended");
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
