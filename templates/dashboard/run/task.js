// One task in a side panel: its log, diff, checks, attempts and cost.

/** @import { Child } from "../core/dom.js" */
/** @import { Check, Entry, Run } from "../shapes" */
import { path } from "../core/api.js";
import { h } from "../core/dom.js";
import { joined, money, taskName, tokens } from "../core/format.js";
import { watch } from "../core/resources.js";
import { route } from "../core/route.js";
import { drawer } from "../ui/dialog.js";
import { empty, facts, loaded, prose, tabs, tail, titledList } from "../ui/parts.js";
import { badge } from "../ui/status.js";
import { attemptList } from "./attempts.js";
import { diffView } from "./diff.js";

/** @type {(run: Run, entries: Entry[]) => Child} */
export function taskDrawer(run, entries) {
  const { params } = route();
  const plan = run.plans.find(({ id }) => id === params.get("plan"));
  const task = plan?.tasks.find(({ number }) => String(number) === params.get("task"));
  if (!plan || !task) return null;
  const base = path`/runs/${run.run}/plans/${plan.id}/tasks/${task.number}`;
  const every = task.state === "running" ? 1000 : Infinity;
  const hasAgent = !task.type.startsWith("checkpoint") || plan.sessions.some((each) => each.task === task.number);
  const context = [badge(task.state), joined(plan.id, `Task ${task.number}`, task.type !== "auto" && task.type)];
  return drawer(
    { title: taskName(task), context, params: ["plan", "task", "pane"] },
    hasAgent &&
      facts({
        Agent: task.agent,
        Harness: joined(task.harness, task.model),
        Worker: plan.worker,
        Attempts: String(task.attempts),
        Cost: money(task.cost_usd),
        Tokens: task.input_tokens > 0 && tokens(task),
        Commit: task.commit && h("code", { title: task.commit }, task.commit.slice(0, 7)),
      }),
    titledList("Notes", task.notes),
    titledList("Deviations from the plan", task.deviations),
    titledList("Warnings about the plan", plan.warnings),
    tabs("pane", "Details of the task", {
      log: () => loaded(watch(`${base}/log`, every), ({ logs }) => logView(logs)),
      diff: () => loaded(watch(`${base}/diff`, every), ({ diff }) => diffView(diff)),
      checks: () => checkList(task.checks),
      attempts: () => attemptList(run, plan, task, entries),
    }),
  );
}

/** @param {{ title: string, log: string }[]} logs */
function logView(logs) {
  if (logs.length === 0) return empty("No log", "No agent has worked on this task on this machine.");
  const parts = logs.map(({ title, log }, index) => [
    logs.length > 1 && h("span.divider", { title }, `Attempt ${index + 1}`),
    log || h("span.muted", {}, "The agent has printed nothing."),
  ]);
  return tail("pre.log", "Log", parts);
}

/** @param {Check[]} checks */
function checkList(checks) {
  if (checks.length === 0) return empty("No results", "A task's checks run when its agent has ended.");
  const items = checks.map(({ command, result, detail, waived }) =>
    h(
      "li",
      {},
      h("header", {}, h("code.lines", {}, command), badge(waived ? "waived" : result)),
      waived && h("p.muted", {}, prose(waived)),
      detail && h("pre.output", { tabindex: 0 }, detail),
    ),
  );
  return h("ul.records", {}, items);
}
