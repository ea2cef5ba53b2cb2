// What a task's "done" rests on. Green is kept for what something other than its agent vouches for.

/** @import { Child, View } from "../core/dom.js" */
/** @import { Evidence, Plan, Run, Task } from "../shapes" */
import { h } from "../core/dom.js";
import { notice } from "../ui/parts.js";
import { badge } from "../ui/status.js";

/** @type {Record<Evidence, { label: string, state: string, meaning: string }>} */
const EVIDENCE = {
  gates: { label: "Gates", state: "proved", meaning: "A gate fails without this work and passes with it." },
  tests: { label: "Tests", state: "proved", meaning: "A test that the task wrote fails on the old code." },
  review: { label: "Review", state: "reviewed", meaning: "A reviewer read the work, and no blocking finding stands." },
};

/**
 * The task's state, with "done" told apart by its proof. A checkpoint has none to give, nor has work done elsewhere.
 * @param {Task} task
 */
export function standingOf({ proof, state, type }) {
  if (proof || state !== "done") return proof ?? state;
  // It may have been put off or passed without asking, so it gets no tick.
  return type.startsWith("checkpoint") ? "checkpoint" : "settled";
}

/** A repair of CI is work like any other. @param {Run} run */
export const workOf = (run) => [...run.plans, ...run.repairs];

/** @param {Plan[]} plans */
export const unprovedIn = (plans) => plans.flatMap((plan) => plan.tasks).filter(({ proof }) => proof === "unproved");

/** The state of a run or a plan. @type {(state: string, plans: Plan[]) => View} */
export function outcomeBadge(state, plans) {
  const unproved = unprovedIn(plans).length;
  return state === "done" && unproved > 0 ? badge("unproved", `Done, ${unproved} unproved`) : badge(state);
}

/** @type {(task: Task) => Child} */
export const evidenceBadges = ({ proof, evidence }) =>
  proof === "unproved" ? badge(proof) : evidence.map((each) => badge(EVIDENCE[each].state, EVIDENCE[each].label));

/** @type {(task: Task) => Child} */
export function evidenceList({ proof, evidence }) {
  if (proof === "unproved") return notice("waiting", h("p", {}, "Nothing but its agent vouches for this task."));
  const items = evidence.map((each) => {
    const { state, label, meaning } = EVIDENCE[each];
    return h("li", {}, badge(state, label), meaning);
  });
  return items.length > 0 && h("ul.evidence", { "aria-label": "Evidence" }, items);
}
