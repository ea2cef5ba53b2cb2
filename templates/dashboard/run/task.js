// One task in a side panel: its evidence, log, diff, checks, attempts and cost.

/** @import { View } from "../core/dom.js" */
/** @import { Plan, Run, Task } from "../shapes" */
import { path } from "../core/api.js";
import { h } from "../core/dom.js";
import { joined, money, taskName, tokens } from "../core/format.js";
import { watch } from "../core/resources.js";
import { drawer } from "../ui/dialog.js";
import { diffView } from "../ui/diff.js";
import { logView } from "../ui/log.js";
import { empty, facts, loaded, tabs, titledList } from "../ui/parts.js";
import { badge } from "../ui/status.js";
import { attemptList, attemptPicker, attemptsOf, chosenAttempt } from "./attempts.js";
import { checkList } from "./checks.js";
import { evidenceList, standingOf } from "./evidence.js";
import { PANEL_PARAMS, panelLink } from "./links.js";

/** @type {(run: Run, plan: Plan, task: Task) => View} */
export function taskDrawer(run, plan, task) {
  const base = path`/runs/${run.run}/plans/${plan.id}/tasks/${task.number}`;
  const isLive = task.state === "running";
  const [attempts, chosen] = [attemptsOf(plan, task), chosenAttempt()];
  const log = () => {
    if (attempts.length === 0) return empty("No log", "No agent has worked on this task.");
    const attempt = chosen ?? attempts.length;
    return [attemptPicker(run, attempts, attempt), logView(`${base}/log`, { isLive, attempt })];
  };
  const diff = () => {
    const findings = chosen ? [] : plan.findings.filter((finding) => finding.task === task.number);
    const patch = watch(`${base}/diff${chosen ? `?attempt=${chosen}` : ""}`, isLive ? 1000 : Infinity);
    return [attemptPicker(run, attempts, chosen, "Result"), loaded(patch, (reply) => diffView(reply.diff, findings))];
  };
  const context = [
    badge(standingOf(task)),
    h("a.subject", { href: panelLink(run, { plan: plan.id }) }, plan.id),
    joined(`Task ${task.number}`, task.type !== "auto" && task.type),
  ];
  return drawer(
    { title: taskName(task), context, params: PANEL_PARAMS },
    (!task.type.startsWith("checkpoint") || attempts.length > 0) &&
      facts({
        Agent: task.agent,
        Harness: joined(task.harness, task.model),
        Worker: plan.worker,
        Attempts: String(task.attempts),
        Cost: money(task.cost_usd),
        Tokens: task.input_tokens > 0 && tokens(task),
        Commit: task.commit && h("code", { title: task.commit }, task.commit.slice(0, 7)),
      }),
    evidenceList(task),
    titledList("What planwave found suspicious", task.flags),
    titledList("Notes", task.notes),
    titledList("Deviations from the plan", task.deviations),
    titledList("Warnings about the plan", plan.warnings),
    tabs("pane", "Details of the task", {
      log,
      diff,
      checks: () => checkList(task.checks),
      attempts: () => attemptList(run, attempts),
    }),
  );
}
