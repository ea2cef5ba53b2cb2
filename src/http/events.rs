//! A run's events as server-sent events.

use std::sync::Arc;
use std::time::Duration;

use axum::BoxError;
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::{Stream, TryStreamExt, stream};
use serde::Serialize;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::error::ApiError;
use super::runs::RunPath;
use crate::event::{Entry, RunId, Tone};
use crate::run::{Runs, Served, blocking};

/// The runner is another process, so the store has to be asked.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub(super) fn routes() -> OpenApiRouter<Served> {
    OpenApiRouter::new().routes(routes!(stream_events))
}

/// Follow a run's events
///
/// Sends every event so far, then each new one, and ends when the run stops. An event's data is a JSON object with
/// `id`, `at`, `event`, `tone` and `message`.
#[utoipa::path(get, path = "/runs/{id}/events", tag = "runs",
    params(RunPath, ("Last-Event-ID" = Option<u64>, Header, description = "Send only the events after this one.")),
    responses((status = 200, content_type = "text/event-stream"))
)]
async fn stream_events(
    State(served): State<Served>,
    Path(RunPath { id }): Path<RunPath>,
    headers: HeaderMap,
) -> Result<Sse<impl Stream<Item = Result<Event, BoxError>>>, ApiError> {
    let after = last_event_id(&headers)?;
    // An unknown run is refused while a status can still be sent.
    let open = move |project| {
        let runs = Runs::open(&project)?;
        Ok(Cursor { run: runs.view(Some(&id))?.run, runs: Arc::new(runs), after })
    };
    let batches = stream::try_unfold(served.with(open).await?, Cursor::next_batch);
    let events = batches.map_ok(|entries| stream::iter(entries.into_iter().map(describe))).try_flatten();
    Ok(Sse::new(events).keep_alive(KeepAlive::default()))
}

fn last_event_id(headers: &HeaderMap) -> Result<i64, ApiError> {
    let Some(header) = headers.get("last-event-id").filter(|header| !header.is_empty()) else { return Ok(0) };
    let text = String::from_utf8_lossy(header.as_bytes());
    text.trim().parse().map_err(|_| ApiError::invalid(format!("`Last-Event-ID` is `{text}`, not an event's id")))
}

#[derive(Clone)]
struct Cursor {
    runs: Arc<Runs>,
    run: RunId,
    after: i64,
}

impl Cursor {
    /// Waits for more entries. `None` once the run has stopped and all have been read.
    async fn next_batch(self) -> Result<Option<(Vec<Entry>, Self)>, BoxError> {
        loop {
            let Self { runs, run, after } = self.clone();
            let (entries, more) =
                blocking(move || runs.events(&run, after)).await.map_err(|error| error.to_string())?;
            match entries.last().map(|last| last.id) {
                Some(after) => return Ok(Some((entries, Self { after, ..self }))),
                None if more => tokio::time::sleep(POLL_INTERVAL).await,
                None => return Ok(None),
            }
        }
    }
}

#[derive(Serialize)]
struct Described {
    #[serde(flatten)]
    entry: Entry,
    tone: Tone,
    message: String,
}

fn describe(entry: Entry) -> Result<Event, BoxError> {
    let (tone, message) = entry.event.describe();
    Ok(Event::default().id(entry.id.to_string()).json_data(Described { entry, tone, message })?)
}
