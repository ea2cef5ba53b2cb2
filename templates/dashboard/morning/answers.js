// The three figures at the top of the morning view.

/** @import { Child, View } from "../core/dom.js" */
/** @import { Run } from "../shapes" */
import { h } from "../core/dom.js";
import { count, duration, joined, money, total } from "../core/format.js";
import { workOf } from "../run/evidence.js";
import { progress } from "../ui/status.js";

/** @type {(runs: Run[], needs: number) => View} */
export function answers(runs, needs) {
  const plans = runs.flatMap((run) => run.plans).filter(({ state }) => state !== "skipped");
  // A plan that has not landed may yet be reviewed.
  const proofs = runs
    .flatMap(workOf)
    .filter((plan) => plan.commit)
    .flatMap((plan) => plan.tasks)
    .flatMap((task) => task.proof ?? []);
  /** @type {(all: string[], wanted: string) => number} */
  const tally = (all, wanted) => all.filter((each) => each === wanted).length;
  /** @type {(all: string[], wanted: string[]) => string} */
  const tallies = (all, wanted) =>
    joined(...wanted.map((each) => tally(all, each) > 0 && `${tally(all, each)} ${each}`));
  const states = plans.map((plan) => plan.state);
  const budget = runs.length === 1 ? (runs[0]?.budget_usd ?? null) : null;
  const calls = total(runs.flatMap((run) => run.purposes).map((purpose) => purpose.calls)) ?? 0;
  return h(
    "div.answers",
    {},
    answer(
      "Plans done",
      [tally(states, "done"), h("small", {}, ` of ${plans.length}`)],
      progress(states),
      tallies(states, ["running", "waiting", "failed", "blocked", "pending"]) || (needs ? "" : "All of them"),
    ),
    answer(
      "Tasks proved",
      [tally(proofs, "proved"), h("small", {}, ` of ${proofs.length}`)],
      progress(proofs),
      tallies(proofs, ["reviewed", "unproved"]).replace("reviewed", "only reviewed"),
    ),
    answer(
      "Cost",
      [money(total(runs.map((run) => run.cost_usd))), budget !== null && h("small", {}, ` of ${money(budget)}`)],
      null,
      joined(duration(total(runs.map(timeOf)) ?? 0), count(calls, "agent call")),
    ),
  );
}

/** @param {Run} run */
const timeOf = ({ state, started, finished }) =>
  finished || state === "running" ? (finished ? Date.parse(finished) : Date.now()) - Date.parse(started) : null;

/** @type {(label: string, figure: Child, bar: Child, remark: string) => View} */
const answer = (label, figure, bar, remark) =>
  h(
    "section.answer.card",
    { "aria-label": label },
    h("h2", {}, label),
    h("p.figure", {}, figure),
    bar,
    h("p.muted", {}, remark),
  );
