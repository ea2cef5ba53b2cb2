//! One turn with an agent, from `initialize` to the reason that it stopped.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::choices::{self, Choice};
use super::updates::{self, Updates};
use super::{Turn, permission};
use crate::harness::json::{items_of, text_of};
use crate::harness::{Failure, FailureKind, Observed};
use crate::text;

const VERSION: u64 = 1;
const LOGIN_NEEDED: i64 = -32000;
const UNKNOWN_METHOD: i64 = -32601;

/// Some agents take a refusal for a person who wants to speak, and end their turn.
const GO_ON: &str =
    "That call was refused by a rule, and nobody is here to allow it. Finish without it, and answer as asked.";
const MOST_REMINDERS: u32 = 5;

/// Which answer is awaited.
#[derive(Debug, PartialEq, Eq)]
enum Stage {
    Initializing,
    Authenticating,
    Opening,
    /// With what is being chosen.
    Choosing(String),
    Prompting,
    Cancelling,
    Over,
}

#[derive(Debug)]
pub(in crate::harness) struct Client {
    turn: Turn,
    stage: Stage,
    /// The id and the method of our last request.
    asked: (u64, &'static str),
    /// The answer to `initialize`.
    agent: Value,
    session: String,
    choices: VecDeque<Choice>,
    updates: Updates,
    /// The last request for permission was refused.
    was_refused: bool,
    reminders: u32,
    outgoing: String,
}

impl Client {
    pub(in crate::harness) fn new(turn: Turn) -> Self {
        let (agent, session, choices, updates, was_refused, reminders, outgoing) = Default::default();
        let stage = Stage::Initializing;
        let mut client =
            Self { turn, stage, asked: (0, ""), agent, session, choices, updates, was_refused, reminders, outgoing };
        let info = json!({"name": "planwave", "version": env!("CARGO_PKG_VERSION")});
        let params = json!({"protocolVersion": VERSION, "clientCapabilities": {}, "clientInfo": info});
        client.ask(Stage::Initializing, "initialize", params);
        client
    }

    /// The lines to send.
    pub(in crate::harness) fn take_outgoing(&mut self) -> String {
        std::mem::take(&mut self.outgoing)
    }

    pub(in crate::harness) fn is_over(&self) -> bool {
        self.stage == Stage::Over
    }

    pub(in crate::harness) fn receive(&mut self, message: &Value, seen: &mut Observed) {
        let (id, params) = (&message["id"], &message["params"]);
        match message["method"].as_str() {
            // A helper that the agent started may have a session of its own.
            Some("session/update") if params["sessionId"].as_str().is_some_and(|other| other != self.session) => {}
            Some("session/update") => match self.stage {
                Stage::Prompting | Stage::Cancelling => self.updates.read(&params["update"], seen),
                Stage::Over => updates::read_cost(&params["update"], seen),
                // A session that is loaded tells its whole history again.
                _ => {}
            },
            Some("session/request_permission") => {
                let outcome = self.decide(params, seen);
                self.send(json!({"id": id, "result": {"outcome": outcome}}));
            }
            Some(_) if id.is_null() => {}
            Some(_) => self.send(json!({"id": id, "error": {"code": UNKNOWN_METHOD, "message": "Method not found"}})),
            None if *id != self.asked.0 || self.is_over() => {}
            None if message["error"].is_null() => self.on_result(&message["result"], seen),
            None => self.on_error(&message["error"], seen),
        }
    }

    /// Asks the agent to stop. Says whether it has a turn to end, and so an answer to give.
    pub(in crate::harness) fn cancel(&mut self) -> bool {
        let is_working = self.stage == Stage::Prompting;
        if is_working {
            self.stage = Stage::Cancelling;
            self.send(json!({"method": "session/cancel", "params": {"sessionId": self.session}}));
        }
        is_working
    }

    /// Notes what it means that the agent is gone. `status` is its exit status, if it left by itself.
    pub(in crate::harness) fn conclude(&self, status: Option<i32>, seen: &mut Observed) {
        updates::end_message(seen);
        let problem = match (&self.stage, status) {
            (Stage::Over | Stage::Cancelling, _) | (Stage::Prompting, None) => return,
            // What it printed says more.
            (_, Some(status)) if status != 0 => return,
            (Stage::Prompting, _) => "it exited in the middle of its turn".into(),
            _ => format!("it never answered `{}`; does it speak the Agent Client Protocol?", self.asked.1),
        };
        seen.failure = Some(Failure::new(FailureKind::Other, &problem));
    }

    fn on_result(&mut self, result: &Value, seen: &mut Observed) {
        match self.stage {
            Stage::Initializing if result["protocolVersion"] != VERSION => {
                let theirs = &result["protocolVersion"];
                let problem = format!("it speaks version {theirs} of the Agent Client Protocol, not {VERSION}");
                self.give_up(Failure::new(FailureKind::Rejected, &problem), seen);
            }
            Stage::Initializing => {
                self.agent = result.clone();
                match self.turn.auth_method.clone() {
                    Some(method) => self.ask(Stage::Authenticating, "authenticate", json!({"methodId": method})),
                    None => self.open(seen),
                }
            }
            Stage::Authenticating => self.open(seen),
            Stage::Opening => self.on_opened(result, seen),
            Stage::Choosing(_) => self.choose_or_prompt(),
            Stage::Prompting | Stage::Cancelling | Stage::Over => self.on_stopped(result, seen),
        }
    }

    fn way_to_resume(&self) -> Option<&'static str> {
        let able = &self.agent["agentCapabilities"];
        let resumes = able["sessionCapabilities"]["resume"].is_object();
        resumes.then_some("session/resume").or((able["loadSession"] == true).then_some("session/load"))
    }

    fn open(&mut self, seen: &mut Observed) {
        let servers = self.turn.mcp.iter().map(|(name, server)| {
            let env: Vec<_> = server.env.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
            json!({"name": name, "command": server.program, "args": server.args, "env": env})
        });
        let mut params = json!({"cwd": self.turn.workdir, "mcpServers": servers.collect::<Vec<_>>()});
        match (&self.turn.resume, self.way_to_resume()) {
            (None, _) => self.ask(Stage::Opening, "session/new", params),
            (Some(session), Some(method)) => {
                params["sessionId"] = session.0.as_str().into();
                self.ask(Stage::Opening, method, params);
            }
            (Some(_), None) => self.give_up(Failure::new(FailureKind::SessionLost, "it cannot resume a session"), seen),
        }
    }

    fn on_opened(&mut self, session: &Value, seen: &mut Observed) {
        self.session = self.turn.resume.as_ref().map_or(text_of(&session["sessionId"]), |resumed| &resumed.0).into();
        // Whoever is given the id would leave out of the next prompt what this session was told.
        if self.way_to_resume().is_some() {
            seen.note_session(&self.session.as_str().into());
        }
        let model = self.turn.model.as_ref().map(|model| choices::model(model, session));
        let effort = self.turn.effort.as_ref().and_then(|effort| choices::effort(effort, session));
        self.choices = [choices::mode(&self.turn, session), model, effort].into_iter().flatten().collect();
        self.choose_or_prompt();
    }

    fn choose_or_prompt(&mut self) {
        let (stage, method, mut params) = match self.choices.pop_front() {
            Some(Choice { what, method, params }) => (Stage::Choosing(what), method, params),
            None => {
                let prompt = json!([{"type": "text", "text": std::mem::take(&mut self.turn.prompt)}]);
                (Stage::Prompting, "session/prompt", json!({"prompt": prompt}))
            }
        };
        params["sessionId"] = self.session.as_str().into();
        self.ask(stage, method, params);
    }

    fn on_stopped(&mut self, result: &Value, seen: &mut Observed) {
        let broke_off = std::mem::take(&mut self.was_refused) && seen.draft.trim().is_empty();
        updates::end_message(seen);
        updates::read_tokens(&result["usage"], seen);
        let was_cancelled = std::mem::replace(&mut self.stage, Stage::Over) == Stage::Cancelling;
        let problem = match text_of(&result["stopReason"]) {
            _ if was_cancelled => return,
            "end_turn" | "cancelled" if broke_off && self.reminders < MOST_REMINDERS => {
                (self.reminders, self.turn.prompt) = (self.reminders + 1, GO_ON.into());
                return self.choose_or_prompt();
            }
            "end_turn" => None,
            "max_tokens" => Some("it reached its limit of tokens (`max_tokens`)".into()),
            "max_turn_requests" => Some("it reached its limit of requests (`max_turn_requests`)".into()),
            "refusal" => Some("the model refused to go on (`refusal`)".into()),
            reason => Some(format!("it stopped for the reason `{reason}`")),
        };
        seen.carry_on();
        match problem {
            Some(problem) => seen.give_up(Failure::new(FailureKind::Other, &problem)),
            None => seen.finish(),
        }
    }

    fn on_error(&mut self, error: &Value, seen: &mut Observed) {
        let details = Some(&error["data"]).filter(|data| !data.is_null()).map(|data| format!(" {data}"));
        let message = format!("{}{}", text_of(&error["message"]), details.unwrap_or_default());
        let status = error["code"].as_u64().filter(|code| (400..600).contains(code));
        let mut failure = Failure::from_error(&message, status);
        // Agents use this code for other errors too. If the login is missing, a new session will say so.
        let is_new = !self.updates.has_worked && (self.stage != Stage::Opening || self.turn.resume.is_none());
        if error["code"] == LOGIN_NEEDED && is_new && !failure.kind.passes() {
            failure = Failure::new(FailureKind::Login, &format!("{message}{}", self.ways_to_log_in()));
        }
        let needs_nobody = failure.kind != FailureKind::Login && !failure.kind.passes();
        match &self.stage {
            Stage::Choosing(what) => {
                seen.warn(format!("the agent would not take {what}, and kept its own: {}", failure.message));
                self.choose_or_prompt();
            }
            Stage::Cancelling => self.stage = Stage::Over,
            Stage::Prompting => {
                // Some agents first say the error as a message.
                let said = seen.draft.trim();
                seen.answered = self.updates.has_worked || !seen.final_message.is_empty() || !message.contains(said);
                updates::end_message(seen);
                self.stage = Stage::Over;
                seen.fail(failure);
            }
            Stage::Authenticating if needs_nobody => {
                self.give_up(Failure { kind: FailureKind::Login, ..failure }, seen)
            }
            Stage::Opening if needs_nobody && self.turn.resume.is_some() => {
                self.give_up(Failure { kind: FailureKind::SessionLost, ..failure }, seen);
            }
            _ => self.give_up(failure, seen),
        }
    }

    fn ways_to_log_in(&self) -> String {
        let methods = items_of(&self.agent["authMethods"]);
        let ids = text::list(methods.iter().map(|method| text_of(&method["id"])));
        if methods.is_empty() { String::new() } else { format!(" (its values for `auth_method` are {ids})") }
    }

    fn decide(&mut self, request: &Value, seen: &mut Observed) -> Value {
        let cancelled = json!({"outcome": "cancelled"});
        if self.stage != Stage::Prompting {
            return cancelled;
        }
        updates::end_message(seen);
        let call = self.updates.note_call(&request["toolCall"], seen);
        let allowed = permission::allows(&self.turn, &call.kind, &call.subject);
        self.was_refused = !allowed;
        if !allowed {
            seen.deny(&call.kind, &call.subject.into());
        }
        let option = permission::option_for(allowed, &request["options"]);
        option.map_or(cancelled, |option| json!({"outcome": "selected", "optionId": option}))
    }

    fn give_up(&mut self, failure: Failure, seen: &mut Observed) {
        self.stage = Stage::Over;
        seen.give_up(failure);
    }

    fn ask(&mut self, stage: Stage, method: &'static str, params: Value) {
        (self.stage, self.asked) = (stage, (self.asked.0 + 1, method));
        self.send(json!({"id": self.asked.0, "method": method, "params": params}));
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.outgoing += &format!("{message}\n");
    }
}
