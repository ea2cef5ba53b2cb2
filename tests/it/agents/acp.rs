//! The Agent Client Protocol, played by `fixtures/acp/agent.sh`.

use serde_json::{Value, json};

use super::{AWKWARD, RUN, first_handle, first_task, launch_folders, with_specialist};
use crate::support::{PlanFile, Sandbox, in_checkout, wait_until};

const CAN_LOAD: &str =
    r#"on_initialize() { answer '{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}'; }"#;

/// `settings` stand at the top of the file, and may go on in the harness's table with `harness.acme.KEY`.
fn project(plan: PlanFile, settings: &str, behaviour: &str) -> Sandbox {
    let agent = in_checkout("fixtures/acp/agent.sh");
    let sandbox = Sandbox::new().plan(plan).settings(&format!(
        "default_harness = \"acme\"\nmax_attempts = 1\nreview = false\n{settings}\n\
         harness.acme.protocol = \"acp\"\nharness.acme.command = [\"sh\", {agent:?}]\n"
    ));
    behave(&sandbox, behaviour);
    sandbox.commit()
}

fn one_task(settings: &str, behaviour: &str) -> Sandbox {
    project(PlanFile::new("01-01").task(), settings, behaviour)
}

fn behave(sandbox: &Sandbox, behaviour: &str) {
    std::fs::write(sandbox.out.join("behaviour.sh"), behaviour).unwrap();
}

fn heard(sandbox: &Sandbox) -> Vec<Value> {
    let lines = std::fs::read_to_string(sandbox.out.join("heard")).unwrap_or_default();
    lines.lines().map_while(|line| serde_json::from_str(line).ok()).collect()
}

fn methods(sandbox: &Sandbox) -> Vec<String> {
    heard(sandbox).iter().filter_map(|message| Some(message["method"].as_str()?.replace("session/", ""))).collect()
}

fn log(sandbox: &Sandbox) -> String {
    launch_folders(sandbox).first().map(|folder| sandbox.read(folder.join("output.log"))).unwrap_or_default()
}

#[test]
fn a_task_is_done_with_its_role_model_and_cost_however_large_the_messages() {
    let behaviour = r#"
        on_new() {
            many=$(seq 9000 | sed 's/.*/{"value":"model-&"},/' | tr -d '\n')
            answer '{"sessionId":"s1","configOptions":[{"id":"m","category":"model","options":['$many'{"value":"b1","name":"Big"}]}]}'
        }
        on_prompt() {
            echo 'not JSON'; send '"method":"_vendor/news"'
            send '"id":"x","method":"fs/read_text_file","params":{}'; hear
            may edit 01-01-1.txt && work; spend 0.25
            answer '{"stopReason":"end_turn","usage":{"inputTokens":10,"cachedReadTokens":90,"outputTokens":5,"totalTokens":105}}'
            exit 3
        }"#;
    let role = vec![AWKWARD; 1200].join("\n");
    let sandbox = with_specialist(one_task("harness.acme.models.powerful = \"big\"", behaviour), &role);
    let ran = sandbox.run(RUN).exits(0);
    let task = first_task(&ran);
    assert_eq!(json!([task["cost_usd"], task["input_tokens"], task["output_tokens"]]), json!([0.25, 100, 5]));
    assert!(sandbox.has("01-01-1.txt") && !ran.stderr.contains("status 3"));

    let heard = heard(&sandbox);
    assert_eq!(methods(&sandbox), ["initialize", "new", "set_config_option", "prompt"]);
    assert_eq!(heard[2]["params"], json!({"configId": "m", "value": "b1", "sessionId": "s1"}));
    assert!(heard[3]["params"]["prompt"][0]["text"].as_str().unwrap().contains(&role));
    assert_eq!(json!([heard[4]["id"], heard[4]["error"]["code"]]), json!(["x", -32601]));
}

#[test]
fn words_reach_the_log_as_they_come_and_a_stop_cancels_the_turn() {
    let behaviour = "on_prompt() { say 'Half a '; say thought; hear; may edit late.txt; spend 0.5; stop cancelled; }";
    let sandbox = one_task("", behaviour);
    let run = sandbox.start(RUN);
    wait_until("its words are in the log", || log(&sandbox).contains("Half a thought"));
    sandbox.run(&["cancel"]).exits(0);
    assert_eq!(first_task(&run.finish())["cost_usd"], 0.5);
    assert_eq!(methods(&sandbox).last().unwrap(), "cancel");
    assert_eq!(heard(&sandbox).last().unwrap()["result"], json!({"outcome": {"outcome": "cancelled"}}));
    assert_eq!(super::health(&sandbox, &first_handle(&sandbox)), "dead");
}

#[test]
fn an_agent_that_ignores_its_cancellation_is_ended() {
    let sandbox = one_task("task_timeout = \"3s\"", "on_prompt() { say Working.; hear; sleep 600; }");
    sandbox.start(RUN).finish().exits(1).says("task_timeout");
    assert_eq!(methods(&sandbox).last().unwrap(), "cancel");
}

#[test]
fn a_question_in_pieces_after_the_last_tool_reaches_the_user() {
    let behaviour = r#"on_prompt() {
        say 'Looking.'; may read README.md
        say '{\"status\": \"question\", '; say '\"notes\": \"Red or blue?\"}'; stop end_turn
    }"#;
    assert_eq!(one_task("", behaviour).run(RUN).says("Red or blue?").json()["plans"][0]["state"], "waiting");
}

#[test]
fn a_question_outlasts_a_last_tool_call_half_an_emoji_and_another_sessions_words() {
    let behaviour = r#"on_prompt() {
        work; say '{\"status\": \"question\", \"notes\": \"Red or blue?\"}'; may think 'cut \ud83d'; say 'I will wait.'
        say '{\"status\": \"done\"}' | sed s/s1/s2/; stop end_turn
    }"#;
    assert_eq!(one_task("", behaviour).run(RUN).says("Red or blue?").json()["plans"][0]["state"], "waiting");
}

#[test]
fn a_push_is_refused_and_the_user_told() {
    let sandbox = one_task(
        "",
        "on_prompt() { may execute 'git push' && touch pushed; may execute make && work; stop end_turn; }",
    );
    sandbox.run(RUN).exits(0).says("refused its agent `execute git push`");
    assert!(!sandbox.has("pushed"));
}

#[test]
fn an_agent_that_stops_at_a_refusal_is_told_to_go_on_but_not_for_ever() {
    for (last_try, code, prompts) in [(2, 0, 2), (99, 1, 6)] {
        let behaviour = format!(
            "on_prompt() {{ n=$((n + 1)); if [ $n = {last_try} ]; then work; else may execute 'git push'; fi; stop end_turn; }}"
        );
        let sandbox = one_task("", &behaviour);
        sandbox.run(RUN).exits(code);
        assert_eq!(methods(&sandbox).iter().filter(|method| *method == "prompt").count(), prompts);
    }
}

#[test]
fn a_turn_that_ends_early_fails_with_its_reason() {
    for (end, reason) in [
        ("stop refusal", "refused to go on"),
        ("stop max_tokens", "limit of tokens"),
        ("stop max_turn_requests", "limit of requests"),
        ("exit 0", "in the middle of its turn"),
    ] {
        let sandbox = one_task("", &format!("on_prompt() {{ say Hm.; {end}; }}"));
        assert_eq!(first_task(&sandbox.run(RUN).exits(1).says(reason))["attempts"], 1);
    }
}

#[test]
fn a_missing_login_stops_the_run_and_names_the_ways_in() {
    let behaviour = r#"on_authenticate() { known=1; answer '{}'; }
        on_new() { if [ "$known" ]; then answer '{"sessionId":"s1"}'; else refuse -32000 'Who are you?'; fi; }"#;
    let sandbox = one_task("", behaviour);
    assert_eq!(first_task(&sandbox.run(RUN).exits(1).says("login failed").says("`browser`"))["attempts"], 0);
    sandbox.write("planwave.toml", sandbox.read("planwave.toml") + "harness.acme.auth_method = \"browser\"\n");
    sandbox.commit().run(RUN).exits(0);
}

#[test]
fn a_session_goes_on_where_the_agent_can_load_it_and_its_cost_counts_once() {
    let costs = r#"on_load() { spent=0.75; say '{\"status\": \"question\", \"notes\": \"Old?\"}'; answer null; }
        on_prompt() { work; spend ${spent:-0.25}; stop end_turn; }"#;
    let lost = "on_load() { refuse -32002 Gone; }";
    for (behaviour, opened, second_cost) in [
        (format!("{costs}\n{CAN_LOAD}"), &["new", "load"][..], 0.5),
        (format!("{costs}\n{CAN_LOAD}\n{lost}"), &["new", "load", "new"], 0.25),
        (format!("{costs}\n{CAN_LOAD}\n{}", lost.replace("32002", "32000")), &["new", "load", "new"], 0.25),
        (costs.to_owned(), &["new", "new"], 0.25),
    ] {
        let sandbox = project(PlanFile::new("01-01").task().task(), "context = \"continue\"", &behaviour);
        assert_eq!(sandbox.run(RUN).exits(0).json()["plans"][0]["tasks"][1]["cost_usd"], second_cost);
        let mut methods = methods(&sandbox);
        methods.retain(|method| ["new", "load"].contains(&method.as_str()));
        assert_eq!(methods, opened);
    }
}

#[test]
fn an_error_that_is_first_said_as_a_message_is_still_an_outage() {
    let behaviour = r#"on_prompt() {
        echo >> "$OUT/tries"
        if [ "$(wc -l < "$OUT/tries")" -gt 1 ]; then work; stop end_turn; else say 'No luck.'; refuse -32603 'Error: No luck.'; fi
    }"#;
    assert_eq!(first_task(&one_task("", behaviour).run(RUN).exits(0).says("cannot be reached"))["attempts"], 1);
}

#[test]
fn a_program_that_speaks_something_else_is_named_and_spends_no_attempt() {
    for (behaviour, reason) in [
        (r#"on_initialize() { answer '{"protocolVersion":2}'; }"#, "speaks version 2"),
        ("echo Hello.; exit", "never answered `initialize`"),
    ] {
        assert_eq!(first_task(&one_task("", behaviour).run(RUN).exits(1).says(reason))["attempts"], 0);
    }
}

#[test]
fn a_model_that_cannot_be_chosen_is_a_warning() {
    let sandbox = one_task("model = \"big-9\"", "on_choice() { refuse -32601 'Method not found'; }");
    sandbox.run(RUN).exits(0).says("would not take the model `big-9`");
}

#[test]
fn a_reviewer_may_only_look_and_answers_in_its_message_or_its_report_file() {
    let finding = r#"{"findings": [{"problem": "It is terse.", "blocking": false}]}"#;
    let ways = [format!("say '{}'", finding.replace('"', "\\\"")), format!("echo '{finding}' > \"$PLANWAVE_REPORT\"")];
    for answer in ways {
        let behaviour = format!(
            r#"on_prompt() {{
                if [ "$PLANWAVE_PURPOSE" = review ]; then
                    for kind in read edit delete execute other; do may $kind $kind && echo $kind >> "$OUT/allowed"; done
                    {answer}; say ' Bye.'
                else work; fi
                stop end_turn
            }}"#
        );
        let sandbox = one_task("", &behaviour).env("PLANWAVE_REVIEW", "true");
        let ran = sandbox.run(RUN).exits(0).says("It is terse.");
        assert!(first_task(&ran)["evidence"].to_string().contains("review") && !ran.stderr.contains("refused its"));
        assert_eq!(sandbox.read(sandbox.out.join("allowed")), "read\n");
    }
}
