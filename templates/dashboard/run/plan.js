// One plan in a side panel: its tasks with their evidence, all its changes with the reviewer's findings, its summary.

/** @import { Child, View } from "../core/dom.js" */
/** @import { Plan, Run } from "../shapes" */
import { path } from "../core/api.js";
import { h } from "../core/dom.js";
import { elapsed, money, taskName, tokens } from "../core/format.js";
import { watch } from "../core/resources.js";
import { drawer } from "../ui/dialog.js";
import { diffView } from "../ui/diff.js";
import { markdown } from "../ui/markdown.js";
import { empty, facts, loaded, tabs, titledList } from "../ui/parts.js";
import { mark } from "../ui/status.js";
import { checkList } from "./checks.js";
import { evidenceBadges, outcomeBadge, standingOf } from "./evidence.js";
import { PANEL_PARAMS, panelLink } from "./links.js";
import { undoButton } from "./undo.js";

/** @type {(run: Run, plan: Plan) => View} */
export function planDrawer(run, plan) {
  const base = path`/runs/${run.run}/plans/${plan.id}`;
  const every = plan.state === "running" ? 3000 : Infinity;
  return drawer(
    { title: plan.title, context: [outcomeBadge(plan.state, [plan]), plan.id], params: PANEL_PARAMS },
    facts({
      Commits: plan.commits && h("code", {}, plan.commits),
      Time: plan.started && plan.finished && elapsed(plan.started, plan.finished),
      Cost: money(plan.cost_usd),
      Tokens: plan.input_tokens > 0 && tokens(plan),
      Worker: plan.worker,
    }),
    taskRows(run, plan),
    titledList("Warnings", plan.warnings),
    plan.commit && run.plans.includes(plan) && undoButton(plan.id, plan.format === "gsd" ? plan.path : plan.id),
    tabs("pane", "Details of the plan", {
      diff: () => loaded(watch(`${base}/diff`, every), ({ diff }) => diffView(diff, plan.findings)),
      summary: () => loaded(watch(`${base}/summary`, every), summary),
      ...(plan.checks.length > 0 && { checks: () => checkList(plan.checks) }),
    }),
  );
}

/** @type {(reply: { markdown: string | null }) => Child} */
const summary = (reply) =>
  reply.markdown ? markdown(reply.markdown) : empty("No summary", "A plan of GSD's gets one when it lands.");

/** @type {(run: Run, plan: Plan) => View} */
const taskRows = (run, plan) =>
  h(
    "ol.task-rows",
    {},
    plan.tasks.map((task) =>
      h(
        "li",
        { key: task.number },
        h(
          "a.task",
          { href: panelLink(run, { plan: plan.id, task: task.number }) },
          mark(standingOf(task)),
          h("span", {}, taskName(task)),
          h("span.actions", {}, evidenceBadges(task)),
        ),
      ),
    ),
  );
