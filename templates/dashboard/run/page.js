// One run: where it stands, what it needs from the user, and its graph, timeline and events.

/** @import { Child } from "../core/dom.js" */
/** @import { Morning, Plan, Project, Run } from "../shapes" */
import { path } from "../core/api.js";
import { h } from "../core/dom.js";
import { eventsOf } from "../core/events.js";
import { elapsed, joined, moment, money, phasesOf, phaseTitle, tokens } from "../core/format.js";
import { watch } from "../core/resources.js";
import { go, link, route } from "../core/route.js";
import { firstRun } from "../phases/list.js";
import { failure, select } from "../ui/forms.js";
import { graph } from "../ui/graph.js";
import { facts, heading, loaded, notice, prose, tabs } from "../ui/parts.js";
import { progress } from "../ui/status.js";
import { concernRows, concernsIn, waitingCard, waitingCards } from "./attention.js";
import { actionOf, controls } from "./controls.js";
import { eventList } from "./event-list.js";
import { outcomeBadge, standingOf, workOf } from "./evidence.js";
import { panelLink } from "./links.js";
import { panel } from "./panels.js";
import { pullRequestCard } from "./pull-request.js";
import { timeline } from "./timeline.js";
import { verdictLink } from "./verification.js";

/** @param {Project} project */
export function runPage(project) {
  return loaded(watch("/runs?limit=20", 5000), (/** @type {{ runs: Run[] }} */ { runs }) => {
    const id = route().params.get("run") ?? runs[0]?.run;
    if (id === undefined) return firstRun(project);
    const { data, error } = watch(path`/runs/${id}`);
    return loaded({ data: data ?? runs.find(({ run }) => run === id), error }, (run) => page(runs, run));
  });
}

/** @type {(runs: Run[], run: Run) => Child} */
function page(runs, run) {
  const entries = eventsOf(run.run);
  const others = runs.length > 1 ? otherRuns(run) : [];
  const title = [
    phasesOf(run),
    h("span", { role: "status", "aria-label": "Run" }, outcomeBadge(run.state, workOf(run))),
  ];
  const subtitle = [`Started ${moment(run.started)} · lands on `, h("code", {}, run.branch)];
  const questions = concernsIn(others, "waiting").filter(({ item }) => item.kind === "question");
  return h(
    "div.page",
    { key: run.run },
    heading(title, subtitle, runs.length > 1 && picker(runs, run), controls(run)),
    failure(actionOf(run)),
    summary(run),
    pullRequestCard(run),
    ["running", "done"].includes(run.state) &&
      run.remarks.map((remark) => notice("waiting", h("p.lines", {}, prose(remark)))),
    waitingCards([run], { hasControls: true, isShown: (number) => run.phases.some(({ phase }) => phase === number) }),
    questions.length > 0 && [h("h2.group", {}, "Waiting in other runs"), questions.map((each) => waitingCard(each))],
    run.state !== "running" && concernRows(`unproved ${run.run}`, concernsIn([run], "unproved")),
    tabs("tab", "Views of the run", {
      graph: () => graph(run.plans.map((plan) => node(run, plan))),
      timeline: () => timeline(run),
      events: () => eventList(entries),
    }),
    panel(others.find((other) => other.run === route().params.get("of")) ?? run),
  );
}

/** @param {Run} shown */
function otherRuns(shown) {
  /** @type {Morning | undefined} */
  const morning = watch("/morning", 5000).data;
  return morning ? [...morning.runs, ...morning.earlier].filter(({ run }) => run !== shown.run) : [];
}

/** @type {(runs: Run[], shown: Run) => Child} */
const picker = (runs, shown) =>
  select(
    { "aria-label": "Run to show", on: { change: (event) => go(link("run", { run: event.target.value })) } },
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
      "Tasks proved": share(
        tasks.filter(({ proof }) => proof === "proved").length,
        tasks.filter(({ proof }) => proof).length,
      ),
      "Checks passed": share(gates.filter((check) => check.result === "passed").length, gates.length),
      Time: (run.finished || run.state === "running") && elapsed(run.started, run.finished),
      Cost: share(money(run.cost_usd), run.budget_usd !== null && money(run.budget_usd)),
      Tokens: run.input_tokens > 0 && tokens(run),
    }),
    progress(tasks.map(standingOf)),
    h(
      "ul.verdicts",
      {},
      run.phases.map((phase) => h("li", {}, phaseTitle(phase), verdictLink(run, phase))),
    ),
  );
}

/** @type {(run: Run, plan: Plan) => import("../ui/graph.js").PlanNode} */
function node(run, plan) {
  const tasks = plan.tasks.map((task) => {
    const launches = plan.sessions.filter((session) => session.task === task.number);
    const last = launches.at(-1);
    const time = last && (last.ended || task.state === "running") && elapsed(last.started, last.ended);
    const activity = task.state === "running" && last ? joined(last.agent, last.ended ? "checking" : last.action) : "";
    return {
      ...task,
      state: standingOf(task),
      activity,
      aside: joined(launches.length > 1 && `${launches.length}×`, time),
    };
  });
  const aside = joined(plan.worker, plan.cost_usd !== null && money(plan.cost_usd));
  return { ...plan, tasks, aside, outcome: outcomeBadge(plan.state, [plan]), href: panelLink(run, { plan: plan.id }) };
}
