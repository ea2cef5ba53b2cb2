//! Stopping the agents that a dead runner left working.

use crate::agent;
use crate::spawn::Launches;
use crate::store::StoredRun;

pub(crate) fn stop_agents(launches: &Launches, run: &StoredRun) {
    let unended = run.agents().filter(|agent| agent.ended.is_none());
    std::thread::scope(|scope| {
        for launch in unended.filter_map(|agent| agent::reopen(launches, agent)) {
            scope.spawn(move || launch.stop(false));
        }
    });
}
