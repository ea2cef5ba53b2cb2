//! Loops among dependencies, and the wave of each plan.

use crate::diagnostic::{Diagnostic, Location};

use super::model::{PlanIndex, ScheduledPlan};

/// A dependency on a plan of the same schedule, and where it was written.
pub(super) struct Edge {
    pub to: PlanIndex,
    pub location: Location,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    /// On the current path, at this depth.
    Open(usize),
    Closed,
}

/// Sets each plan's `needs`, `wave` and `after_earlier_waves`. A loop is reported and cut.
pub(super) fn arrange(plans: &mut [ScheduledPlan], edges: &[Vec<Edge>], diagnostics: &mut Vec<Diagnostic>) {
    let mut visits = vec![Visit::Unseen; plans.len()];
    for start in 0..plans.len() {
        if visits[start] != Visit::Unseen {
            continue;
        }
        visits[start] = Visit::Open(0);
        // Each step is a plan and the number of its edges followed. A long chain would overflow the call stack.
        let mut path = vec![(start, 0)];
        while let Some((plan, followed)) = path.last_mut() {
            let (plan, edge) = (*plan, edges[*plan].get(*followed));
            *followed += 1;
            let Some(edge) = edge else {
                place(plans, plan, diagnostics);
                visits[plan] = Visit::Closed;
                path.pop();
                continue;
            };
            match visits[edge.to.0] {
                Visit::Open(depth) => {
                    diagnostics.push(cycle(plans, &path[depth..], edge));
                    continue;
                }
                Visit::Unseen => {
                    visits[edge.to.0] = Visit::Open(path.len());
                    path.push((edge.to.0, 0));
                }
                Visit::Closed => {}
            }
            plans[plan].needs.push(edge.to);
        }
    }
    // Around a loop no wave can be right, so remarks on waves would only hide the cause.
    if diagnostics.iter().any(|diagnostic| diagnostic.code == CYCLE) {
        diagnostics.retain(|diagnostic| diagnostic.code != MISMATCH);
    }
}

pub(crate) const CYCLE: &str = "dependency-cycle";
const MISMATCH: &str = "wave-mismatch";

/// Places a plan whose dependencies have all been placed.
fn place(plans: &mut [ScheduledPlan], index: usize, diagnostics: &mut Vec<Diagnostic>) {
    let plan = &plans[index];
    let neighbours = plan.needs.iter().map(|need| &plans[need.0]).filter(|need| need.phase == plan.phase);
    let latest = neighbours.max_by_key(|need| need.wave);
    let needed = latest.map(|need| need.wave.saturating_add(1));
    let declared = plan.plan.wave.as_ref();
    let wave = declared.map(|wave| wave.value).max(needed).unwrap_or(1);
    if let (Some(declared), Some(need)) = (declared, latest)
        && declared.value < wave
        && !plan.standing.is_superseded()
    {
        let message = format!(
            "plan `{}` says wave {}, but depends on `{}` in wave {}",
            plan.plan.id, declared.value, need.plan.id, need.wave
        );
        let help = format!("it runs in wave {wave}; write `wave: {wave}`, or remove the dependency");
        diagnostics.push(Diagnostic::warning(MISMATCH, &declared.location, message).with_help(help));
    }
    plans[index].after_earlier_waves = declared.is_some() && needed.is_none();
    plans[index].wave = wave;
}

fn cycle(plans: &[ScheduledPlan], path: &[(usize, usize)], closing: &Edge) -> Diagnostic {
    let steps = path.last().into_iter().chain(path);
    let ids: Vec<_> = steps.map(|&(plan, _)| format!("`{}`", plans[plan].plan.id)).collect();
    let message = format!("dependencies form a cycle: {}", ids.join(" -> "));
    Diagnostic::error(CYCLE, &closing.location, message).with_help("remove one of these dependencies")
}
