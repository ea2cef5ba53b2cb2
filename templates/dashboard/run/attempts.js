// Each time an agent had a go at a task, and what came of it.

/** @import { Child } from "../core/dom.js" */
/** @import { Attempt, Entry, Plan, Run, Task } from "../shapes" */
import { h } from "../core/dom.js";
import { clock, elapsed, joined, money } from "../core/format.js";
import { empty } from "../ui/parts.js";
import { badge } from "../ui/status.js";

/** @type {(run: Run, attempt: Attempt) => string} */
export function outcomeOf(run, { verdict, ended }) {
  if (verdict) return verdict;
  if (ended) return "not-judged";
  return run.state === "running" ? "running" : "interrupted";
}

/** @type {(run: Run, plan: Plan, task: Task, entries: Entry[]) => Child} */
export function attemptList(run, plan, task, entries) {
  const attempts = plan.sessions.filter((attempt) => attempt.task === task.number);
  if (attempts.length === 0) return empty("No attempts", "No agent has worked on this task in this run.");
  const rejections = entries.filter(
    ({ event }) => event.plan === plan.id && event.event.type === "rejected" && event.event.task === task.number,
  );
  const items = attempts.map((attempt, index) => {
    const { agent, harness, model, worker, started, ended, cost_usd, verdict } = attempt;
    const rejection = verdict === "rejected" && rejections.find(({ at }) => Date.parse(at) >= Date.parse(started));
    const figures = joined(clock(started), ended && elapsed(started, ended), cost_usd !== null && money(cost_usd));
    return h(
      "li",
      { key: attempt.runtime_handle },
      h("header", {}, h("h3", {}, `Attempt ${index + 1}`), badge(outcomeOf(run, attempt))),
      h("p.muted", {}, joined(agent, harness, model, worker && `on ${worker}`, figures)),
      rejection && h("pre.output", { tabindex: 0 }, rejection.event.event.reason),
    );
  });
  return h("ol.records", {}, items);
}
