//! What the MCP server makes of lines that no client should send.

use serde_json::{Value, json};

use super::clients::Mcp;
use super::one_plan;

#[test]
fn a_line_that_is_not_json_gets_a_parse_error_and_the_session_goes_on() {
    let sandbox = one_plan();
    let mut mcp = Mcp::start(&sandbox, &[]);
    for line in ["hello", r#"{"jsonrpc": "2.0", "id": 7, "method": "ping""#, "\n\r\n{'id': 8}"] {
        let reply = mcp.reply_to(line);
        assert_eq!((reply.get("id"), &reply["error"]["code"]), (Some(&Value::Null), &json!(-32700)), "{line}");
    }
    assert_eq!(mcp.reply_to("[1, 2]")["error"]["code"], -32600);
    assert_eq!(mcp.reply_to("\u{feff}{\"jsonrpc\": \"2.0\", \"id\": 9, \"method\": \"ping\"}\r")["id"], 9);
    assert!(mcp.tools().contains(&"execute_phase".to_owned()));
}
