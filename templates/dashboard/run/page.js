// One run: where it stands, what it needs from the user, and its graph, timeline and events.

/** @import { Child } from "../core/dom.js" */
/** @import { Plan, Project, Run } from "../shapes" */
import { path } from "../core/api.js";
import { h } from "../core/dom.js";
import { eventsOf } from "../core/events.js";
import { elapsed, joined, moment, money, tokens, words } from "../core/format.js";
import { watch } from "../core/resources.js";
import { go, link, route } from "../core/route.js";
import { firstRun } from "../phases/list.js";
import { failure, select } from "../ui/forms.js";
import { graph } from "../ui/graph.js";
import { facts, heading, loaded, tabs } from "../ui/parts.js";
import { badge, progress } from "../ui/status.js";
import { attention } from "./attention.js";
import { RUN_ACTION, controls } from "./controls.js";
import { eventList } from "./event-list.js";
import { taskDrawer } from "./task.js";
import { timeline } from "./timeline.js";

/** @param {Project} project */
export function runPage(project) {
  return loaded(watch("/runs?limit=20", 5000), (/** @type {{ runs: Run[] }} */ { runs }) => {
    const id = route().params.get("run") ?? runs[0]?.run;
    if (id === undefined) return firstRun(project);
    const { data, error } = watch(path`/runs/${id}`);
    return loaded({ data: data ?? runs.find(({ run }) => run === id), error }, (run) => page(project, runs, run));
  });
}

/** @type {(project: Project, runs: Run[], run: Run) => Child} */
function page(project, runs, run) {
  const entries = eventsOf(run.run);
  const title = [titleOf(project, run), h("span", { role: "status", "aria-label": "Run" }, badge(run.state))];
  const subtitle = [`Started ${moment(run.started)} · lands on `, h("code", {}, run.branch)];
  return h(
    "div.page",
    { key: run.run },
    heading(title, subtitle, runs.length > 1 && picker(runs, run), controls(run)),
    failure(RUN_ACTION),
    summary(run),
    attention(run),
    tabs("tab", "Views of the run", {
      graph: () => graph(run.plans.map(node)),
      timeline: () => timeline(run),
      events: () => eventList(entries),
    }),
    taskDrawer(run, entries),
  );
}

/** @param {Run} run */
function phasesOf({ phases }) {
  return phases.length > 1 ? `Phases ${phases[0]?.phase} to ${phases.at(-1)?.phase}` : `Phase ${phases[0]?.phase}`;
}

/** @type {(project: Project, run: Run) => string} */
function titleOf(project, run) {
  const phase = run.phases.length === 1 && project.phases.find((each) => each.path === run.phases[0]?.path);
  return phase && phase.name ? `${phasesOf(run)}: ${words(phase.name)}` : phasesOf(run);
}

/** @type {(runs: Run[], shown: Run) => Child} */
const picker = (runs, shown) =>
  select(
    { "aria-label": "Run to show", on: { change: (event) => go(link("", { run: event.target.value })) } },
    runs.map((run) => [run.run, joined(phasesOf(run), moment(run.started))]),
    shown.run,
  );

/** @param {Run} run */
function summary(run) {
  const plans = run.plans.filter((plan) => plan.state !== "skipped");
  const tasks = plans.flatMap((plan) => plan.tasks);
  const gates = tasks.flatMap((task) => task.checks).filter((check) => check.result !== "not-checked");
  /** @type {(part: number | string, whole: number | string | false) => Child} */
  const share = (part, whole) => [String(part), whole !== false && h("small", {}, ` of ${whole}`)];
  /** @param {{ state: string }[]} all */
  const done = (all) => share(all.filter(({ state }) => state === "done").length, all.length);
  return h(
    "div.summary.card",
    {},
    facts({
      "Plans done": done(plans),
      "Tasks done": done(tasks),
      "Checks passed": share(gates.filter((check) => check.result === "passed").length, gates.length),
      Time: (run.finished || run.state === "running") && elapsed(run.started, run.finished),
      Cost: share(money(run.cost_usd), run.budget_usd !== null && money(run.budget_usd)),
      Tokens: run.input_tokens > 0 && tokens(run),
    }),
    progress(tasks.map((task) => task.state)),
  );
}

/** @type {(plan: Plan) => import("../ui/graph.js").PlanNode} */
function node(plan) {
  const tasks = plan.tasks.map((task) => {
    const launches = plan.sessions.filter((session) => session.task === task.number);
    const last = launches.at(-1);
    const time = last && (last.ended || task.state === "running") && elapsed(last.started, last.ended);
    const activity = task.state === "running" && last ? joined(last.agent, last.ended ? "checking" : last.action) : "";
    return { ...task, activity, aside: joined(launches.length > 1 && `${launches.length}×`, time) };
  });
  return { ...plan, tasks, aside: joined(plan.worker, plan.cost_usd !== null && money(plan.cost_usd)) };
}
