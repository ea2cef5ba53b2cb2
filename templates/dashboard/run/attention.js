// A run's `attention`: what waits for a person, with the means to settle it, and what is unproved or was warned of.

/** @import { Child, View } from "../core/dom.js" */
/** @import { Attention, Plan, Run } from "../shapes" */
import { h } from "../core/dom.js";
import { capitalised, joined, taskName, words } from "../core/format.js";
import { link } from "../core/route.js";
import { firstOf } from "../ui/disclosure.js";
import { failure } from "../ui/forms.js";
import { notice, prose } from "../ui/parts.js";
import { badge } from "../ui/status.js";
import { actionOf, askToAccept, continueButton, retryButton } from "./controls.js";
import { panelLink, planIn } from "./links.js";
import { lookCard, openLooks } from "./looks.js";
import { questionForm } from "./question.js";

/** @typedef {{ run: Run, item: Attention }} Concern */

const MOST_ROWS = 5;

/** @type {(runs: Run[], section: Attention["section"]) => Concern[]} */
export const concernsIn = (runs, section) =>
  runs.flatMap((run) => run.attention.filter((item) => item.section === section).map((item) => ({ run, item })));

/**
 * The cards for what waits in `runs`, and for the looks of the phases that `isShown`.
 * @type {(runs: Run[], options?: { hasControls?: boolean, isShown?: (phase: string) => boolean }) => View[]}
 */
export function waitingCards(runs, { hasControls = false, isShown = () => true } = {}) {
  const looks = openLooks().filter(({ phase }) => isShown(phase));
  // Only its run knows of a look whose file is not in the checkout, as with `--pr`.
  const concerns = concernsIn(runs, "waiting").filter(
    ({ run, item }) =>
      item.kind !== "look" || (!looks.some(({ phase }) => phase === item.phase) && (!item.plan || run.pull_request)),
  );
  return [...concerns.map((concern) => waitingCard(concern, hasControls)), ...looks.map(lookCard)];
}

/**
 * `hasControls` says that the page already has the buttons that continue the run.
 * @type {(concern: Concern, hasControls?: boolean) => View}
 */
export function waitingCard({ run, item }, hasControls = false) {
  const plan = planIn(run, item.plan);
  if (item.kind === "question" && plan?.question) return questionForm(run, plan, plan.question);
  const phase = run.phases.find((each) => each.phase === item.phase);
  if (item.kind === "question" && !plan && phase?.question) return questionForm(run, phase, phase.question);
  const key = joined(run.run, item.kind, item.plan, item.text);
  if (item.kind === "failed" && plan) return h("div", { key }, failed(run, plan, hasControls));
  const canContinue = item.kind === "stopped" && !hasControls;
  return h(
    "div",
    { key },
    notice(
      item.kind === "gap" ? "failed" : "waiting",
      h("h3", {}, TITLES[item.kind] ?? words(item.kind), " ", subjectLink(run, item)),
      h("p.lines", {}, prose(capitalised(item.text))),
      canContinue && [h("div.actions", {}, continueButton(run, "button.primary")), failure(actionOf(run))],
      item.kind === "gap" &&
        h(
          "div.actions",
          {},
          h("a.button", { href: link("dry-run", { command: "run", phase: phase?.path }) }, "Plan the gaps…"),
        ),
      item.next && !["stopped", "gap"].includes(item.kind) && h("p.muted", {}, prose(capitalised(item.next))),
    ),
  );
}

/** @type {Record<string, string>} */
const TITLES = {
  gap: "A gap in",
  look: "For you to confirm in",
  manual: "A step for you in",
  stopped: "The run has stopped",
};

/** @type {(run: Run, plan: Plan, hasControls: boolean) => View} */
function failed(run, plan, hasControls) {
  const task = plan.tasks.find(({ state }) => state !== "done");
  const [reason = "", ...output] = (plan.reason ?? "").trim().split("\n");
  const attempts = task && panelLink(run, { plan: plan.id, task: task.number, pane: "attempts" });
  return notice(
    "failed",
    h("h3", {}, joined(`${plan.id} failed`, task && taskName(task))),
    h("p", {}, prose(capitalised(reason))),
    output.length > 0 && h("pre.output", { tabindex: 0 }, output.join("\n").trim()),
    plan.folder && h("p.muted", {}, "Its work is kept in ", h("code", {}, plan.folder)),
    h(
      "div.actions",
      {},
      !hasControls && run.state !== "running" && retryButton(run, plan.id),
      attempts && h("a.button", { href: attempts }, "See the attempts"),
      task && task.attempts > 0 && h("button", { on: { click: () => askToAccept(run, plan) } }, "Accept as it is"),
    ),
    failure(actionOf(run, plan.id)),
  );
}

/** Leads to the task, plan or phase that an item is about. @type {(run: Run, item: Attention) => Child} */
function subjectLink(run, { kind, phase, plan, task }) {
  if (!plan) return phase && h("a.subject", { href: panelLink(run, { phase }) }, `Phase ${phase}`);
  // A finding's line is one of the plan's whole diff.
  const href = panelLink(run, { plan, task: kind === "finding" ? null : task });
  return h("a.subject", { href }, task ? `${plan} task ${task}` : plan);
}

/** @type {(id: string, concerns: Concern[]) => Child} */
export const concernRows = (id, concerns) =>
  concerns.length > 0 && h("ul.rows.card", {}, firstOf(id, concerns, MOST_ROWS, row));

/** @type {(concern: Concern) => View} */
function row({ run, item }) {
  const task = planIn(run, item.plan)?.tasks.find(({ number }) => number === item.task);
  return h(
    "li.concern",
    {},
    badge(item.section === "unproved" ? "unproved" : "pending", words(item.kind)),
    h(
      "div",
      {},
      h("p", {}, subjectLink(run, item), task && h("span.name", {}, taskName(task))),
      h("p.muted", {}, prose(capitalised(item.text))),
    ),
  );
}
