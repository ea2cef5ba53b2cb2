// The options of a run: the dialog that asks for them, and how they are read from a form or an address.

/** @import { Child, View } from "../core/dom.js" */
/** @import { Project, RunRequest } from "../shapes" */
import { h } from "../core/dom.js";
import { words } from "../core/format.js";
import { go, link } from "../core/route.js";
import { start } from "../run/controls.js";
import { ask } from "../ui/dialog.js";
import { checkbox, field, select } from "../ui/forms.js";

/** @typedef {"roadmap" | "goal" | "file" | "phase"} Aim */

/** @type {[string, string][]} */
const SCHEDULES = [
  ["", "As in the settings"],
  ["waves", "Wave by wave"],
  ["eager", "As soon as possible"],
];
/** @type {[string, string][]} */
const CHECKPOINTS = [
  ["", "As in the settings"],
  ["ask", "Wait for me"],
  ["defer", "Leave them for the morning"],
  ["auto", "Approve without asking"],
];

/**
 * Takes only the options that the dialog shows, so that a link cannot slip another into a run.
 * @type {(values: Record<string, string | undefined>) => RunRequest}
 */
export const requestFrom = (values) => ({
  command: values.command === "run" ? "run" : undefined,
  phase: values.phase || undefined,
  goal: values.goal || undefined,
  through: values.through || undefined,
  schedule: values.schedule || undefined,
  checkpoints: values.checkpoints || undefined,
  harness: values.harness || undefined,
  model: values.model || undefined,
  jobs: values.jobs ? Number(values.jobs) : undefined,
  budget: values.budget ? Number(values.budget) : undefined,
  gaps_only: values.gaps_only === "true" || undefined,
  pr: values.pr === "true" || undefined,
});

/** @type {(project: Project, request: RunRequest) => number} */
const phaseIndex = (project, { phase }) => project.phases.findIndex(({ path }) => path === phase);

/** An empty `goal` or `phase` is still to be typed. @type {(project: Project, request: RunRequest) => Aim} */
function aimOf(project, request) {
  if (request.goal !== undefined) return "goal";
  if (request.phase === undefined) return "roadmap";
  return phaseIndex(project, request) < 0 ? "file" : "phase";
}

/** @type {(project: Project, request: RunRequest) => string} */
export function titleOf(project, request) {
  const phase = project.phases[phaseIndex(project, request)];
  if (phase) return `Phase ${phase.phase}: ${words(phase.name)}`;
  return request.phase ?? (request.goal === undefined ? "The roadmap" : "A goal");
}

/** @type {(project: Project, request: RunRequest) => void} */
export function askToStart(project, request) {
  const aim = aimOf(project, request);
  /** @type {(name: "harness" | "model" | "jobs" | "budget", props?: object) => View} */
  const input = (name, props) =>
    h("input", { name, value: request[name], placeholder: "As in the settings", ...props });
  ask({
    title: `Run ${aim === "file" ? "a plan file" : titleOf(project, request).replace(/^./, (first) => first.toLowerCase())}`,
    draft: request.goal === "" ? "goal" : undefined,
    content: [
      subjectField(aim, request),
      h(
        "div.fields",
        {},
        field("Budget in US dollars", input("budget", { type: "number", min: 0, step: "any" })),
        field("Checkpoints that ask for a look", select({ name: "checkpoints" }, CHECKPOINTS, request.checkpoints)),
        field("Harness", input("harness")),
        field("Model", input("model")),
        field("Plans at once", input("jobs", { type: "number", min: 1 })),
        field("Start plans", select({ name: "schedule" }, SCHEDULES, request.schedule)),
        (aim === "phase" || aim === "roadmap") && lastPhaseField(project, request),
      ),
      checkbox({ name: "pr", value: true, checked: request.pr }, "Push a branch and open a pull request"),
      aim === "phase" &&
        checkbox({ name: "gaps_only", value: true, checked: request.gaps_only }, "Run only the plans that close gaps"),
    ],
    confirm: "Start run",
    alternative: h("button", { name: "dry", value: true }, "Dry run"),
    async submit(values) {
      const chosen = requestFrom({ command: request.command, phase: request.phase, ...values });
      // Spaces alone satisfy the browser, and with no subject the whole roadmap would run.
      if (aim !== "roadmap" && !chosen.goal && !chosen.phase) throw new Error("say what to run");
      return values.dry ? go(link("dry-run", { ...chosen })) : start(chosen);
    },
  });
}

/** @type {(aim: Aim, request: RunRequest) => Child} */
function subjectField(aim, { goal, phase }) {
  const needed = { required: true, autofocus: true };
  if (aim === "goal") return field("What should be built?", h("textarea", { name: "goal", rows: 3, ...needed }, goal));
  const path = { name: "phase", value: phase, placeholder: "specs/001-search/tasks.md", ...needed };
  return aim === "file" && field("The file or its folder, from the project's root", h("input", path));
}

/** @type {(project: Project, request: RunRequest) => View} */
function lastPhaseField(project, request) {
  /** @type {[string, string][]} */
  const later = project.phases.slice(phaseIndex(project, request) + 1).map(({ phase }) => [phase, `Phase ${phase}`]);
  const usual = request.phase ? "This phase" : "The last phase";
  return field("Stop after", select({ name: "through" }, [["", usual], ...later], request.through));
}
