//! Choosing who reviews a plan.

use super::{RunContext, StandIn};
use crate::error::Error;
use crate::execute::ReviewChoice;
use crate::harness::Harness;
use crate::project::ModelChoice;
use crate::schedule::ScheduledPlan;

const NOBODY: &str = "no harness can review, so only their checks vouch for tasks; \
    set `review_harness`, or `review = false` to do without";

/// `None` if the review is off, or no harness can do it. A `command` harness is never assumed to be able to.
pub(crate) fn choose(run: &RunContext, plan: &ScheduledPlan) -> Result<Option<ReviewChoice>, Error> {
    let settings = &run.project.settings;
    if !settings.review {
        return Ok(None);
    }
    let usual = Harness::for_judging(settings.review_harness.as_deref(), run.request.harness.as_deref(), settings)?;
    let own = || plan.assignments.iter().map(|assignment| &assignment.harness).filter(|harness| !harness.is_command());
    // Workers are only known to have the plan's own harnesses.
    let may_be_missing = run.cluster.is_some() && settings.review_harness.is_none();
    let is_at_hand = |usual: &&Harness| !may_be_missing || own().any(|harness| harness == *usual);
    let Some(usual) = usual.as_ref().filter(is_at_hand).or(own().next()).or(usual.as_ref()).cloned() else {
        return run.recorder.warn_once(NOBODY.into()).map(|()| None);
    };
    let fallback = run.limits.stand_in_for(usual.name(), StandIn::NoCommand)?;
    let harness = fallback.unwrap_or_else(|| usual.clone());

    // A model's own name means nothing to another harness.
    let fits = |choice: &&ModelChoice, meant: &Harness| {
        matches!(choice, ModelChoice::Class(_)) || meant.name() == harness.name()
    };
    let chosen = settings.review_model.as_ref().filter(|choice| fits(choice, &usual));
    let of_plan =
        || plan.assignments.iter().find_map(|each| each.model_choice.as_ref().filter(|it| fits(it, &each.harness)));
    let model = chosen.or_else(of_plan).and_then(|choice| harness.model(choice));
    Ok(Some(ReviewChoice { harness, model }))
}
