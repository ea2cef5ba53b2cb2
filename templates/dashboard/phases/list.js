// The project's phases, from which runs are started.

/** @import { View } from "../core/dom.js" */
/** @import { Phase, Project } from "../shapes" */
import { h } from "../core/dom.js";
import { count, words } from "../core/format.js";
import { link } from "../core/route.js";
import { icon } from "../ui/icons.js";
import { empty, heading } from "../ui/parts.js";
import { progress } from "../ui/status.js";
import { askToStart } from "./options.js";

const DRY_RUN = "A dry run shows the waves, agents, checks and prompts of a phase, and starts nothing.";

const noPhases = () =>
  empty("No phases", "planwave reads plans from `.planning/phases/`. Plan a phase with GSD, or try `planwave demo`.");

/** @param {Project} project */
export const phasesPage = (project) =>
  h("div.page", {}, heading("Phases", DRY_RUN), project.phases.length ? phaseList(project) : noPhases());

/** What the run page shows until there is a run. @param {Project} project */
export const firstRun = (project) =>
  project.phases.length
    ? h("div.page.narrow", {}, empty("No run yet", `Pick a phase to begin. ${DRY_RUN}`), phaseList(project))
    : noPhases();

/** @param {Project} project */
function phaseList(project) {
  const next = project.phases.find(({ plans, done }) => done < plans);
  const rows = project.phases.map((phase) => row(project, phase, phase === next));
  return h("ul.rows.card", {}, rows);
}

/** @type {(project: Project, phase: Phase, isNext: boolean) => View} */
function row(project, { phase, name, path, plans, done }, isNext) {
  const click = () => askToStart(project, { phase: path });
  return h(
    "li.phase",
    { key: path, "aria-label": `Phase ${phase}` },
    h("div", {}, h("h2", {}, h("span.id", {}, phase), words(name))),
    h(
      "div.tally",
      {},
      h("span.muted", {}, plans ? `${done} of ${count(plans, "plan")} done` : "Not planned yet"),
      plans > 0 && progress(Array.from({ length: plans }, (_, index) => (index < done ? "done" : "pending"))),
    ),
    h(
      "div.actions",
      {},
      plans > 0 && [
        h("a.button", { href: link("dry-run", { phase: path }) }, "Dry run"),
        h("button", { class: isNext && "primary", on: { click } }, icon("play"), "Run…"),
      ],
    ),
  );
}
