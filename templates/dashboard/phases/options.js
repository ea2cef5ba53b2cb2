// The options of a run: the dialog that asks for them, and how they are read from a form or an address.

/** @import { Project, RunRequest } from "../shapes" */
import { h } from "../core/dom.js";
import { go, link } from "../core/route.js";
import { start } from "../run/controls.js";
import { ask } from "../ui/dialog.js";
import { checkbox, field, select } from "../ui/forms.js";

/**
 * Takes only the options that the dialog shows, so that a link cannot slip another into a run.
 * @type {(values: Record<string, string>) => RunRequest}
 */
export const requestFrom = (values) => ({
  phase: values.phase ?? "",
  through: values.through || undefined,
  schedule: values.schedule || undefined,
  harness: values.harness || undefined,
  model: values.model || undefined,
  jobs: values.jobs ? Number(values.jobs) : undefined,
  budget: values.budget ? Number(values.budget) : undefined,
  auto: values.auto === "true" || undefined,
  gaps_only: values.gaps_only === "true" || undefined,
});

/** @type {(project: Project, request: RunRequest) => void} */
export function askToStart(project, request) {
  const index = project.phases.findIndex(({ path }) => path === request.phase);
  /** @type {[string, string][]} */
  const later = project.phases.slice(index + 1).map(({ phase }) => [phase, `Phase ${phase}`]);
  /** @type {[string, string][]} */
  const schedules = [
    ["", "As in the settings"],
    ["waves", "Wave by wave"],
    ["eager", "As soon as possible"],
  ];
  /** @type {(name: "harness" | "model" | "jobs" | "budget", props?: object) => import("../core/dom.js").View} */
  const input = (name, props) =>
    h("input", { name, value: request[name], placeholder: "As in the settings", ...props });
  ask({
    title: `Run phase ${project.phases[index]?.phase ?? request.phase}`,
    content: [
      h(
        "div.fields",
        {},
        field("Stop after", select({ name: "through" }, [["", "This phase"], ...later], request.through)),
        field("Start plans", select({ name: "schedule" }, schedules, request.schedule)),
        field("Harness", input("harness")),
        field("Model", input("model")),
        field("Plans at once", input("jobs", { type: "number", min: 1 })),
        field("Budget in US dollars", input("budget", { type: "number", min: 0, step: "any" })),
      ),
      checkbox({ name: "auto", value: true, checked: request.auto }, "Approve ordinary checkpoints without asking"),
      checkbox({ name: "gaps_only", value: true, checked: request.gaps_only }, "Run only the plans that close gaps"),
    ],
    confirm: "Start run",
    alternative: h("button", { name: "dry", value: true }, "Dry run"),
    async submit(values) {
      const chosen = requestFrom({ ...values, phase: request.phase });
      return values.dry ? go(link("dry-run", { ...chosen })) : start(chosen);
    },
  });
}

/** @param {Project} project */
export const askWhatToRun = (project) => go(link("phases", { project: project.name && null }));
