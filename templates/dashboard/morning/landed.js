// What has landed, phase by phase, with each task's proof and each phase's verification.

/** @import { Child, View } from "../core/dom.js" */
/** @import { Plan, Run, RunPhase } from "../shapes" */
import { h } from "../core/dom.js";
import { count, elapsed, joined, money, phaseTitle } from "../core/format.js";
import { standingOf, unprovedIn } from "../run/evidence.js";
import { panelLink } from "../run/links.js";
import { verdictLink } from "../run/verification.js";
import { firstOf } from "../ui/disclosure.js";
import { badge, mark } from "../ui/status.js";

const MOST_PLANS = 15;
const MOST_MARKS = 6;

/** @type {(runs: Run[]) => Child} */
export const landed = (runs) => runs.toReversed().map((run) => run.phases.map((phase) => phaseCard(run, phase)));

/** @type {(run: Run, phase: RunPhase) => Child} */
function phaseCard(run, phase) {
  const plans = run.plans.filter((plan) => plan.phase === phase.phase && plan.commit);
  return (
    plans.length > 0 &&
    h(
      "section.landed.card",
      { key: phase.path, "aria-label": `Phase ${phase.phase}` },
      h("header", {}, h("h3", {}, phaseTitle(phase)), verdictLink(run, phase)),
      h(
        "ul.rows",
        {},
        firstOf(`landed ${phase.path}`, plans, MOST_PLANS, (plan) => row(run, plan)),
      ),
    )
  );
}

/** @type {(run: Run, plan: Plan) => View} */
function row(run, plan) {
  const { id, title, tasks, findings, commits, started, finished, cost_usd } = plan;
  const unproved = unprovedIn([plan]).length;
  const marks =
    tasks.length <= MOST_MARKS
      ? tasks.map((task) => mark(standingOf(task)))
      : [h("span.muted", {}, count(tasks.length, "task")), unproved > 0 && badge("unproved", `${unproved} unproved`)];
  return h(
    "li",
    { key: id },
    h(
      "p",
      {},
      h("span.id", {}, id),
      h("a.subject", { href: panelLink(run, { plan: id }) }, title),
      findings.length > 0 && h("span.badge", {}, count(findings.length, "finding")),
    ),
    h("div.marks", {}, marks),
    h("span.place", {}, commits),
    h(
      "span.muted",
      {},
      joined(started && finished && elapsed(started, finished), cost_usd !== null && money(cost_usd)),
    ),
  );
}
