// Plans as cards in one column a wave. A run and a dry run both draw their plans with it.

/** @import { View } from "../core/dom.js" */
/** @import { State } from "../shapes" */
import { h } from "../core/dom.js";
import { count, taskName } from "../core/format.js";
import { linkWith } from "../core/route.js";
import { drawEdges } from "./edges.js";
import { icon } from "./icons.js";
import { badge, mark } from "./status.js";

/**
 * @typedef {{ number: number, name: string, type: string, state: string, aside?: string, activity?: string }} TaskNode
 * @typedef {object} PlanNode
 * @property {string} id
 * @property {string} phase
 * @property {number} wave
 * @property {string} title
 * @property {State} state
 * @property {string[]} depends_on
 * @property {string | null} blocked_by
 * @property {string} aside
 * @property {View} [outcome] Stands in for the badge of its state.
 * @property {string} [href] Where its title leads.
 * @property {TaskNode[]} tasks
 */

const MOST_NAMED = 3;

/** @param {PlanNode[]} plans */
export function graph(plans) {
  const phases = Map.groupBy(plans, (plan) => plan.phase);
  return [...phases].map(([phase, own]) => {
    const waves = [...Map.groupBy(own, (plan) => plan.wave)].sort(([a], [b]) => a - b);
    return h(
      "section.graph",
      { key: phase, "aria-label": `Plans of phase ${phase}` },
      phases.size > 1 && h("h2", {}, `Phase ${phase}`),
      h(
        "div.waves",
        { drawn: (element) => drawEdges(element, own) },
        h("svg.edges", { "aria-hidden": true }),
        waves.map(([wave, members]) => column(wave, members)),
      ),
    );
  });
}

/** @type {(wave: number, plans: PlanNode[]) => View} */
const column = (wave, plans) =>
  h(
    "div.wave",
    { key: wave },
    h("h2", {}, `Wave ${wave}`, h("span", {}, count(plans.length, "plan"))),
    plans.map(card),
  );

/** @param {PlanNode} plan */
function card(plan) {
  const rest = plan.depends_on.length - MOST_NAMED;
  const after = plan.depends_on.slice(0, MOST_NAMED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
  const order = plan.blocked_by ? `Blocked by ${plan.blocked_by}` : after && `After ${after}`;
  const title = plan.href ? h("a.subject", { href: plan.href }, plan.title) : plan.title;
  return h(
    "article.plan.card",
    { key: plan.id, "data-plan": plan.id, "data-state": plan.state, "aria-label": `Plan ${plan.id}` },
    h(
      "header",
      {},
      h("span.id", {}, plan.id),
      plan.outcome ?? badge(plan.state),
      h("h3", { title: plan.title }, title),
    ),
    h(
      "ol",
      {},
      plan.tasks.map((task) => h("li", { key: task.number }, row(plan, task))),
    ),
    (order || plan.aside) && h("footer", {}, h("span", {}, order), h("span", {}, plan.aside)),
  );
}

/** @type {(plan: PlanNode, task: TaskNode) => View} */
const row = (plan, task) =>
  h(
    "a.task",
    { href: linkWith({ plan: plan.id, task: task.number }), title: task.name },
    mark(task.state),
    h("span.name", {}, taskName(task)),
    task.type.startsWith("checkpoint")
      ? h("span.aside", { role: "img", "aria-label": "Checkpoint" }, icon("person"))
      : h("span.aside", {}, task.aside),
    task.activity && h("span.activity", {}, task.activity),
  );
