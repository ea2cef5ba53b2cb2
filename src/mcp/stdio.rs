//! Stands between the standard streams and rmcp, which would leave a client waiting on a line that is not JSON.

use std::io;
use std::sync::Arc;

use rmcp::model::ErrorCode;
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout, duplex};
use tokio::sync::Mutex;

const BUFFER: usize = 64 * 1024;

/// Gives `serve` its input and its output, and returns when all that it wrote has been passed on.
pub(super) async fn connect<T>(serve: impl AsyncFnOnce((DuplexStream, DuplexStream)) -> T) -> T {
    let ((to_server, input), (output, from_server)) = (duplex(BUFFER), duplex(BUFFER));
    let stdout = Arc::new(Mutex::new(tokio::io::stdout()));
    tokio::spawn(pass_requests(to_server, stdout.clone()));
    tokio::join!(serve((input, output)), pass_replies(from_server, &stdout)).0
}

async fn pass_requests(mut to_server: DuplexStream, stdout: Arc<Mutex<Stdout>>) -> io::Result<()> {
    let mut stdin = BufReader::new(tokio::io::stdin());
    let mut is_mid_line = false;
    loop {
        let mut line = Vec::new();
        if (&mut stdin).take(DEFAULT_MAX_LINE_LENGTH as u64).read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        // The pieces of an overlong line go through as they are, for rmcp to refuse.
        let was_mid_line = std::mem::replace(&mut is_mid_line, !line.ends_with(b"\n"));
        match (!was_mid_line && !is_mid_line).then(|| parse_error(&line)).flatten() {
            Some(reply) => write_line(&stdout, format!("{reply}\n").as_bytes()).await?,
            None => to_server.write_all(&line).await?,
        }
    }
}

fn parse_error(line: &[u8]) -> Option<Value> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    let error = serde_json::from_slice::<Value>(line).err().filter(|_| !line.is_empty())?;
    let error = json!({"code": ErrorCode::PARSE_ERROR, "message": format!("Parse error: {error}")});
    Some(json!({"jsonrpc": "2.0", "id": null, "error": error}))
}

async fn pass_replies(from_server: DuplexStream, stdout: &Mutex<Stdout>) -> io::Result<()> {
    let (mut replies, mut line) = (BufReader::new(from_server), Vec::new());
    while replies.read_until(b'\n', &mut line).await? > 0 {
        write_line(stdout, &std::mem::take(&mut line)).await?;
    }
    Ok(())
}

async fn write_line(stdout: &Mutex<Stdout>, line: &[u8]) -> io::Result<()> {
    let mut stdout = stdout.lock().await;
    stdout.write_all(line).await?;
    stdout.flush().await
}
