// Who ran when: one lane a plan, one bar for each launch of an agent.

/** @import { View } from "../core/dom.js" */
/** @import { Attempt, Run } from "../shapes" */
/** @import { Span } from "./time-scale.js" */
import { h } from "../core/dom.js";
import { clock, duration, joined, money, words } from "../core/format.js";
import { linkWith } from "../core/route.js";
import { empty } from "../ui/parts.js";
import { badge, lookOf } from "../ui/status.js";
import { outcomeOf } from "./attempts.js";
import { timeScale } from "./time-scale.js";

/** Pixels for each label on the axis. */
const TICK_ROOM = 170;

/** @param {Run} run */
export function timeline(run) {
  const lanes = [
    ...run.plans.map(({ id, title, sessions }) => ({ id, title, sessions })),
    ...run.phases.map(({ phase, sessions }) => ({ id: `Phase ${phase}`, title: "The phase as a whole", sessions })),
  ].filter((lane) => lane.sessions.length > 0);
  if (lanes.length === 0) return empty("Nobody has run yet", "Each agent appears here as soon as it starts.");

  const now = run.state === "running" ? Date.now() : run.finished ? Date.parse(run.finished) : 0;
  /** @type {(attempt: Attempt) => Span} */
  const spanOf = ({ started, ended }) => ({
    start: Date.parse(started),
    end: Math.max(Date.parse(started), ended ? Date.parse(ended) : now),
  });
  const attempts = lanes.flatMap((lane) => lane.sessions);
  const { place, ticks, folds } = timeScale(attempts.map(spanOf), Math.max(2, innerWidth / TICK_ROOM));
  /** @param {Span} span */
  const extent = ({ start, end }) => ({ "--from": place(start), "--to": place(end) });

  /** @type {(plan: string, attempt: Attempt) => View} */
  const bar = (plan, attempt) => {
    const { task, purpose, agent, harness, worker, cost_usd } = attempt;
    const [span, outcome] = [spanOf(attempt), outcomeOf(run, attempt)];
    const who = joined(
      purpose !== "task" && words(purpose),
      task !== null && `Task ${task}`,
      agent,
      worker && `on ${worker}`,
    );
    const title = joined(who, harness, outcome, duration(span.end - span.start), cost_usd !== null && money(cost_usd));
    const href = task !== null && linkWith({ plan, task });
    const props = { key: attempt.runtime_handle, href, title, "aria-label": joined(plan, title), style: extent(span) };
    return h("a.bar", { ...props, role: !href && "img", "data-look": lookOf(outcome) }, h("span", {}, who));
  };

  const axis = [
    ticks.map((time) => h("div.tick", { key: time, style: { "--from": place(time) } }, h("span", {}, clock(time)))),
    folds.map((fold) =>
      h("div.fold", { style: extent(fold) }, h("span", {}, `${duration(fold.end - fold.start)} idle`)),
    ),
  ];
  const rows = lanes.map(({ id, title, sessions }) =>
    h(
      "div.lane",
      { key: id },
      h("div.label", { title }, h("span.id", {}, id), h("span", {}, title)),
      h(
        "div.track",
        {},
        sessions.map((attempt) => bar(id, attempt)),
      ),
    ),
  );
  const legend = [...new Set(attempts.map((attempt) => outcomeOf(run, attempt)))].sort().map((each) => badge(each));
  return h(
    "div.timeline.card",
    {},
    h("div.lanes", {}, h("div.axis", { "aria-hidden": true }, axis), rows),
    h("footer.actions", {}, legend),
  );
}
