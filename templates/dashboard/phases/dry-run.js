// What a run would do, with the faults of its plans.

/** @import { Child } from "../core/dom.js" */
/** @import { Diagnostic, DryPlan, DryRun, Project } from "../shapes" */
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, count, joined, taskName } from "../core/format.js";
import { expire, resource } from "../core/resources.js";
import { route } from "../core/route.js";
import { start } from "../run/controls.js";
import { drawer } from "../ui/dialog.js";
import { actionButton, failure } from "../ui/forms.js";
import { graph } from "../ui/graph.js";
import { icon } from "../ui/icons.js";
import { empty, facts, heading, loaded, notice, prose, tabs } from "../ui/parts.js";
import { badge } from "../ui/status.js";
import { askToStart, requestFrom, titleOf } from "./options.js";

const START = "start";
const NO_FLAGS = ["command", "phase"];

/** @param {Project} project */
export function dryRunPage(project) {
  const request = requestFrom(Object.fromEntries(route().params));
  const preview = resource(JSON.stringify(request), () => call("POST", "/dry-run", request), Infinity);
  const given = Object.entries(request).filter(([name, value]) => value !== undefined && !NO_FLAGS.includes(name));
  const flags = given.map(([name, value]) => `--${name.replace("_", "-")}${value === true ? "" : ` ${value}`}`);
  const canStart = preview.data && !preview.data.diagnostics.some(isError);
  return h(
    "div.page",
    {},
    heading(
      [titleOf(project, request), badge("pending", "Dry run")],
      ["This is what a run would do. Nothing has been started. ", flags.length > 0 && h("code", {}, flags.join(" "))],
      h("button", { on: { click: () => expire() } }, icon("retry"), "Read again"),
      h("button", { on: { click: () => askToStart(project, request) } }, "Options…"),
      canStart && actionButton("button.primary", START, () => start(request), icon("play"), "Start run"),
    ),
    failure(START),
    loaded(preview.error ? { error: preview.error } : preview, outline),
  );
}

/** @param {Diagnostic} diagnostic */
const isError = ({ severity }) => severity === "error";

/** @param {DryRun} dryRun */
function outline(dryRun) {
  const errors = dryRun.diagnostics.filter(isError);
  const warnings = dryRun.diagnostics.filter((each) => !isError(each));
  const tasks = dryRun.plans.filter(({ state }) => state === "pending").flatMap((plan) => plan.tasks);
  const figures = {
    "Plans to run": String(dryRun.waves.flat().length),
    Waves: String(dryRun.waves.length),
    Tasks: String(tasks.length),
    "With a gate": String(tasks.filter((task) => task.checks.some(({ gate }) => gate)).length),
    Checkpoints: String(tasks.filter((task) => task.prompt === null).length),
    "Plans at once": String(dryRun.jobs),
  };
  return [
    errors.length > 0
      ? notice("failed", h("h2", {}, `Fix ${count(errors.length, "error")} before this can run`), diagnostics(errors))
      : h("div.summary.card", {}, facts(figures)),
    warnings.length > 0 &&
      notice("waiting", h("details", {}, h("summary", {}, count(warnings.length, "warning")), diagnostics(warnings))),
    dryRun.stops_at_phase &&
      notice("waiting", `The run would stop at phase ${dryRun.stops_at_phase}, which has no plans.`),
    dryRun.planning.length > 0 &&
      h("ul.rows.card", { "aria-label": "To be planned" }, dryRun.planning.map(planningRow)),
    graph(dryRun.plans.map((plan) => node(dryRun, plan))),
    dryRun.project_checks.length > 0 &&
      h(
        "p.muted",
        {},
        prose(`Each phase closes with ${dryRun.project_checks.map((each) => `\`${each}\``).join(", ")}.`),
      ),
    taskDrawer(dryRun),
  ];
}

/** @param {DryRun["planning"][number]} planning */
const planningRow = ({ phase, goal, gaps, harness, model }) =>
  h(
    "li",
    { key: phase },
    h("h2", {}, `Phase ${phase} would get plans${gaps.length ? ` for ${count(gaps.length, "gap")}` : ""}`),
    h("p.lines", {}, gaps.join("\n") || goal),
    h("p.muted", {}, harness ? joined("Planner", harness, model) : "No harness can plan it."),
  );

/** @param {Diagnostic[]} found */
function diagnostics(found) {
  const items = found.map(({ path, line, code, message, help }) =>
    h(
      "li",
      {},
      h("p", {}, prose(capitalised(message))),
      help && h("p.muted", {}, prose(capitalised(help))),
      h("p.place", {}, joined(`${path}:${line}`, code)),
    ),
  );
  return h("ul.diagnostics", {}, items);
}

/** @type {(dryRun: DryRun, plan: DryPlan) => import("../ui/graph.js").PlanNode} */
const node = (dryRun, plan) => ({
  ...plan,
  phase: dryRun.phases.find(({ path }) => plan.path.startsWith(`${path}/`))?.number ?? "",
  aside: joined(
    plan.takes_turns && `Takes turns with ${plan.takes_turns.with}`,
    dryRun.forecast.critical_path.includes(plan.id) && "Critical path",
  ),
  tasks: plan.tasks.map((task) => ({
    ...task,
    state: plan.state,
    activity: task.harness ? joined(task.agent, task.harness, task.model) : "",
  })),
});

/** @type {(dryRun: DryRun) => Child} */
function taskDrawer(dryRun) {
  const { params } = route();
  const plan = dryRun.plans.find(({ id }) => id === params.get("plan"));
  const task = plan?.tasks.find(({ number }) => String(number) === params.get("task"));
  if (!plan || !task) return null;
  const checks = task.checks.map(({ command, gate, why_not }) =>
    h(
      "li",
      {},
      h("header", {}, h("code.lines", {}, command), gate ? badge("pending", "Gate") : badge("not-checked")),
      why_not && h("p.muted", {}, prose(capitalised(why_not))),
    ),
  );
  return drawer(
    { title: taskName(task), context: joined(plan.id, `Task ${task.number}`), params: ["plan", "task", "pane"] },
    task.prompt === null
      ? empty("A checkpoint", "The plan waits here for your answer.")
      : [
          facts({
            Agent: task.agent,
            Harness: joined(task.harness, task.model),
            "Why this agent": prose(task.why ?? ""),
          }),
          tabs("pane", "Details of the task", {
            prompt: () => h("pre.log", { tabindex: 0 }, task.prompt),
            checks: () => (checks.length ? h("ul.records", {}, checks) : empty("No checks", "The task names none.")),
            command: () => h("pre.output", { tabindex: 0 }, task.command),
          }),
        ],
  );
}
