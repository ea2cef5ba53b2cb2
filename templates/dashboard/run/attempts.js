// Each time an agent had a go at a task, and what came of it.

/** @import { Child } from "../core/dom.js" */
/** @import { Attempt, Plan, Run, Task } from "../shapes" */
import { h } from "../core/dom.js";
import { clock, elapsed, joined, money } from "../core/format.js";
import { linkWith, route } from "../core/route.js";
import { empty } from "../ui/parts.js";
import { badge, mark } from "../ui/status.js";

/** @type {(run: Run, attempt: Attempt) => string} */
export function outcomeOf(run, { verdict, ended }) {
  if (verdict) return verdict;
  if (ended) return "not-judged";
  return run.state === "running" ? "running" : "interrupted";
}

/** In launch order, which is how the routes count them. @type {(plan: Plan, task: Task) => Attempt[]} */
export const attemptsOf = (plan, task) => plan.sessions.filter((attempt) => attempt.task === task.number);

/** The attempt that the address names, from 1. */
export const chosenAttempt = () => Number(route().params.get("attempt")) || undefined;

/**
 * `whole` names the choice of no attempt, in a pane that has one.
 * @type {(run: Run, attempts: Attempt[], shown: number | undefined, whole?: string) => Child}
 */
export function attemptPicker(run, attempts, shown, whole) {
  /** @type {(attempt: number | undefined, label: Child) => Child} */
  const choice = (attempt, label) =>
    h("a", { href: linkWith({ attempt, before: null }), "aria-current": attempt === shown }, label);
  const each = attempts.map((attempt, index) =>
    choice(index + 1, [mark(outcomeOf(run, attempt)), `Attempt ${index + 1}`]),
  );
  return attempts.length > 1 && h("nav.segments", { "aria-label": "Attempt" }, whole && choice(undefined, whole), each);
}

/** @type {(run: Run, attempts: Attempt[]) => Child} */
export function attemptList(run, attempts) {
  if (attempts.length === 0) return empty("No attempts", "No agent has worked on this task in this run.");
  const items = attempts.map((attempt, index) => {
    const { agent, harness, model, worker, started, ended, cost_usd, rejection, purpose } = attempt;
    const figures = joined(clock(started), ended && elapsed(started, ended), cost_usd !== null && money(cost_usd));
    /** @type {(pane: string) => Child} */
    const open = (pane) => h("a.button", { href: linkWith({ pane, attempt: index + 1, before: null }) }, `Its ${pane}`);
    return h(
      "li",
      { key: attempt.runtime_handle },
      h("header", {}, h("h3", {}, `Attempt ${index + 1}`), badge(outcomeOf(run, attempt))),
      h(
        "p.muted",
        {},
        joined(purpose === "fix" && "Fix after review", agent, harness, model, worker && `on ${worker}`, figures),
      ),
      rejection && h("pre.output", { tabindex: 0 }, rejection),
      h("div.actions", {}, open("log"), open("diff")),
    );
  });
  return h("ol.records", {}, items);
}
