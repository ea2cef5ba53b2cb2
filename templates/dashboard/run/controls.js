// Starting, continuing, cancelling and steering a run.

/** @import { View } from "../core/dom.js" */
/** @import { Plan, Run, RunRequest } from "../shapes" */
import { inform } from "../core/actions.js";
import { call, path } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, money } from "../core/format.js";
import { go, link } from "../core/route.js";
import { ask } from "../ui/dialog.js";
import { actionButton, field } from "../ui/forms.js";
import { icon } from "../ui/icons.js";

/** The name under which a failure to continue the run is kept. @type {(run: Run, plan?: string) => string} */
export const actionOf = (run, plan = "") => `continue ${run.run} ${plan}`;

/** @param {Run} run */
export function controls(run) {
  if (run.state === "done") return h("a.button", { href: link("phases") }, icon("plus"), "New run");
  const canRetry = run.state !== "running" && run.plans.some((plan) => plan.state === "failed");
  const canCancel = ["running", "paused", "interrupted"].includes(run.state);
  const isAsking = run.plans.some((plan) => plan.question);
  const look = canRetry || isAsking ? "button" : "button.primary";
  return [
    canCancel && h("button", { on: { click: () => askToCancel(run) } }, icon("stop"), "Cancel run"),
    run.state !== "running" && continueButton(run, look),
    canRetry && retryButton(run),
  ];
}

/** @type {(run: Run, look: string) => View} */
export const continueButton = (run, look) =>
  hasSpentBudget(run)
    ? h(look, { on: { click: () => askForBudget(run) } }, icon("play"), "Raise budget")
    : actionButton(look, actionOf(run), () => resume(run), icon("play"), "Continue");

/** Has a gate or a reviewer that gave no verdict tried again. @type {(run: Run, key: string) => View} */
export const tryAgainButton = (run, key) => actionButton("button", key, () => resume(run), icon("retry"), "Try again");

/** `plan` is that beside which the button stands. @type {(run: Run, plan?: string) => View} */
export const retryButton = (run, plan) =>
  actionButton("button.primary", actionOf(run, plan), () => resume(run, { retry: true }), icon("retry"), "Retry");

/** @param {RunRequest} request */
export async function start(request) {
  const started = await call("POST", "/runs", request);
  if (started.notice) inform(capitalised(started.notice));
  go(link("run", { run: started.run }));
}

/**
 * Takes the run up again with the options that it was started with, at once or when another run has stopped.
 * @type {(run: { run: string }, changes?: { retry?: boolean, budget?: number }) => Promise<void>}
 */
async function resume(run, changes = {}) {
  const { notice } = await call("POST", path`/runs/${run.run}/continue?queue=true`, changes);
  if (notice) inform(capitalised(notice));
}

/**
 * Records an answer or an acceptance, and continues the run if no runner is there to act on it.
 * @type {(run: Run, verb: "answer" | "accept", body: object) => Promise<void>}
 */
export async function steer(run, verb, body) {
  const recorded = await call("POST", path`/runs/${run.run}/${verb}`, body);
  // A later run may have taken the plan over.
  if (!recorded.live) await resume(recorded);
}

/** @type {(run: Run, plan: Plan, reason?: string) => void} */
export const askToAccept = (run, plan, reason) =>
  ask({
    title: `Accept the work of ${plan.id}`,
    content: [
      h("p.muted", {}, "This overrules the verdict on the task and keeps its work. Your reason goes on the record."),
      field("Reason", h("input", { name: "reason", value: reason, required: true, autofocus: true })),
    ],
    confirm: "Accept and continue",
    submit: ({ reason }) => steer(run, "accept", { plan: plan.id, reason }),
  });

/** @param {Run} run */
const askToCancel = (run) =>
  ask({
    title: "Cancel this run?",
    content: h("p.muted", {}, "Its agents are stopped. Their work is kept, and you can continue the run later."),
    confirm: "Stop the agents",
    isDangerous: true,
    submit: () => call("DELETE", path`/runs/${run.run}`),
  });

/** @param {Run} run */
const hasSpentBudget = (run) => run.budget_usd !== null && (run.cost_usd ?? 0) >= run.budget_usd;

/** @param {Run} run */
function askForBudget(run) {
  const amount = { name: "budget", type: "number", min: run.cost_usd, step: "any", required: true, autofocus: true };
  ask({
    title: "Raise the budget",
    content: [
      h("p.muted", {}, `The run has cost ${money(run.cost_usd ?? 0)} of ${money(run.budget_usd)}.`),
      field("New budget in US dollars", h("input", amount)),
    ],
    confirm: "Continue",
    submit: ({ budget }) => resume(run, { budget: Number(budget) }),
  });
}
