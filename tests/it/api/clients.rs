//! Bare clients, which can also send what a proper one would not.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::text;
use crate::support::{Running, Sandbox, wait_until};

pub(super) struct Http {
    pub process: Running,
    pub port: u16,
    pub token: String,
}

#[derive(Debug)]
pub(super) struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Reply {
    #[track_caller]
    pub(super) fn is(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    #[track_caller]
    pub(super) fn fails(&self, status: u16, code: &str) {
        let body = self.is(status);
        assert_eq!(body, json!({"error": text(&body["error"]), "code": code}));
    }
}

impl Http {
    pub(super) const SERVE: [&str; 4] = ["serve", "--port", "0", "--json"];

    pub(super) fn start(sandbox: &Sandbox) -> Self {
        Self::of(sandbox.planwave(&Self::SERVE))
    }

    pub(super) fn of(command: Command) -> Self {
        let mut process = Running::start(command);
        wait_until("the server listens", || process.so_far().stdout.ends_with("}\n") || process.has_ended());
        let address = process.so_far().json();
        Self { process, token: text(&address["token"]), port: address["port"].as_u64().unwrap() as u16 }
    }

    /// Sends `line`, such as `GET /runs`. `headers` outrank the usual ones, and an empty value leaves one out.
    pub(super) fn open(&self, line: &str, headers: &[(&str, &str)], body: &str) -> TcpStream {
        let (host, bearer) = (format!("127.0.0.1:{}", self.port), format!("Bearer {}", self.token));
        let usual = [("Host", &*host), ("Authorization", &*bearer)];
        let usual = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name));
        let sent = usual.chain(headers).filter(|(_, value)| !value.is_empty());
        let head: String = sent.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut stream = TcpStream::connect(&host).unwrap();
        // HTTP/1.0, so that the reply is not chunked and ends with the connection.
        let request = format!("{line} HTTP/1.0\r\n{head}Content-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    pub(super) fn send(&self, line: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let mut reply = String::new();
        self.open(line, headers, body).read_to_string(&mut reply).unwrap();
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        Reply { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    pub(super) fn ask(&self, line: &str) -> Reply {
        self.send(line, &[], "")
    }

    pub(super) fn post(&self, path: &str, body: Value) -> Reply {
        self.send(&format!("POST {path}"), &[], &body.to_string())
    }

    #[track_caller]
    pub(super) fn await_run(&self, id: &str, state: &str) {
        wait_until(&format!("the run is {state}"), || self.ask(&format!("GET /runs/{id}")).is(200)["state"] == state);
    }
}

/// Fails on any line of stdout that is not the reply it waits for.
pub(super) struct Mcp {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Mcp {
    pub(super) fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        let mut command = sandbox.planwave(&[&["mcp"], flags].concat());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut mcp = Self { replies: BufReader::new(child.stdout.take().unwrap()), child };
        let client = json!({"name": "test", "version": "1"});
        mcp.request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
        mcp.write(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        mcp
    }

    fn write(&mut self, message: impl std::fmt::Display) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    pub(super) fn request(&mut self, method: &str, params: Value) -> Value {
        self.reply_to(json!({"jsonrpc": "2.0", "id": uuid::Uuid::new_v4(), "method": method, "params": params}))
    }

    pub(super) fn reply_to(&mut self, message: impl std::fmt::Display) -> Value {
        self.write(message);
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub(super) fn tools(&mut self) -> Vec<String> {
        let listed = self.request("tools/list", json!({}));
        listed["result"]["tools"].as_array().unwrap().iter().map(|tool| text(&tool["name"])).collect()
    }

    /// A result, or an error's code.
    #[track_caller]
    pub(super) fn call(&mut self, name: &str, arguments: Value) -> Result<Value, String> {
        let reply = self.request("tools/call", json!({"name": name, "arguments": arguments}));
        let content = reply["result"]["structuredContent"].clone();
        assert!(content.is_object(), "{reply}");
        if reply["result"]["isError"] == true { Err(text(&content["code"])) } else { Ok(content) }
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        // Closes its input first, which must be enough to end it.
        let _ = self.child.wait();
    }
}
