//! Continuing a run once another has let go of the project.

use std::time::Duration;

use super::background::{Continuation, Started, start_again};
use crate::error::{Error, Fault};
use crate::event::RunId;
use crate::run::{RunError, RunView, Runs, Served};

const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// [`start_again`], except that it waits its turn in the background, for as long as this process lives.
pub(crate) async fn start_in_turn(served: Served, run: RunId, changes: Continuation) -> Result<Started, Error> {
    let id = run.clone();
    match served.with(move |project| start_again(project, Some(&id), &changes)).await {
        Err(error) if is_busy(&error) => {
            let view = served.with(move |project| Runs::open(&project)?.view(Some(&run))).await?;
            tokio::spawn(keep_trying(served, view.clone(), changes));
            Ok(Started::Queued(view))
        }
        other => other,
    }
}

async fn keep_trying(served: Served, queued: RunView, changes: Continuation) {
    loop {
        tokio::time::sleep(RETRY_INTERVAL).await;
        let (run, finished) = (queued.run.clone(), queued.finished);
        let attempt = served.with(move |project| {
            // Somebody may have cancelled or continued it meanwhile.
            let is_as_left = Runs::open(&project)?.record(Some(&run))?.finished == finished;
            is_as_left.then(|| start_again(project, Some(&run), &changes)).transpose()
        });
        if !attempt.await.is_err_and(|error| is_busy(&error)) {
            return;
        }
    }
}

fn is_busy(error: &Error) -> bool {
    error.code == RunError::Busy(None).class().1
}
