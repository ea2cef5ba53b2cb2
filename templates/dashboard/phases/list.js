// What there is to run: the roadmap, its phases, other tools' task lists, or a new goal.

/** @import { Child, View } from "../core/dom.js" */
/** @import { Phase, Project, RunRequest, TaskList } from "../shapes" */
import { h } from "../core/dom.js";
import { count, joined, words } from "../core/format.js";
import { link } from "../core/route.js";
import { icon } from "../ui/icons.js";
import { empty, heading } from "../ui/parts.js";
import { progress } from "../ui/status.js";
import { askToStart } from "./options.js";

const DRY_RUN = "A dry run shows the waves, agents, checks and prompts, and starts nothing.";

/** @param {Project} project */
export const phasesPage = (project) =>
  h("div.page", {}, heading("Phases", DRY_RUN, startButtons(project)), rows(project) || nothingPlanned());

/** What a page about runs shows until there is one. @param {Project} project */
export const firstRun = (project) =>
  h("div.page.narrow", {}, empty("No run yet", `Pick what to run. ${DRY_RUN}`, startButtons(project)), rows(project));

const nothingPlanned = () =>
  empty("No plans yet", "planwave can write them from a roadmap or a goal, or run a plan file.");

/** @param {Project} project */
function startButtons(project) {
  /** @type {(label: string, request: RunRequest) => View} */
  const button = (label, request) =>
    h("button", { on: { click: () => askToStart(project, { command: "run", ...request }) } }, label);
  return [
    // A roadmap's phases have no folders until they are planned.
    button("Run the roadmap…", {}),
    button("Run a goal…", { goal: "" }),
    button("Run a plan file…", { phase: "" }),
  ];
}

/** @type {(project: Project) => Child} */
function rows(project) {
  const next = project.phases.find(({ plans, done }) => done < plans);
  const all = [
    ...project.phases.map((phase) => phaseRow(project, phase, phase === next)),
    ...project.lists.map((list) => listRow(project, list)),
  ];
  return all.length > 0 && h("ul.rows.card", {}, all);
}

/** @type {(project: Project, phase: Phase, isNext: boolean) => View} */
const phaseRow = (project, { phase, name, path, plans, done }, isNext) =>
  h(
    "li.phase",
    { key: path, "aria-label": `Phase ${phase}` },
    h("div", {}, h("h2", {}, h("span.id", {}, phase), words(name))),
    plans ? tally(done, plans, "plan") : h("span.muted", {}, "Not planned yet"),
    // Only `run` plans.
    actions(project, { command: plans ? undefined : "run", phase: path }, isNext),
  );

/** @type {(project: Project, list: TaskList) => View} */
const listRow = (project, { name, path, format, tasks, done }) =>
  h(
    "li.phase",
    { key: path, "aria-label": path },
    h("div", {}, h("h2", {}, name), h("p.place", {}, joined(format, path))),
    tally(done, tasks, "task"),
    actions(project, { command: "run", phase: path }, false),
  );

/** @type {(done: number, all: number, noun: string) => View} */
const tally = (done, all, noun) =>
  h(
    "div.tally",
    {},
    h("span.muted", {}, `${done} of ${count(all, noun)} done`),
    progress(Array.from({ length: all }, (_, index) => (index < done ? "done" : "pending"))),
  );

/** @type {(project: Project, request: RunRequest, isNext: boolean) => View} */
const actions = (project, request, isNext) =>
  h(
    "div.actions",
    {},
    h("a.button", { href: link("dry-run", { ...request }) }, "Dry run"),
    h(
      "button",
      { class: isNext && "primary", on: { click: () => askToStart(project, request) } },
      icon("play"),
      "Run…",
    ),
  );
