// What a run wants a person to see: questions, failures, gaps and remarks.

/** @import { View } from "../core/dom.js" */
/** @import { Plan, Run, RunPhase } from "../shapes" */
import { h } from "../core/dom.js";
import { capitalised, joined, taskName } from "../core/format.js";
import { linkWith } from "../core/route.js";
import { notice, prose, titledList } from "../ui/parts.js";
import { askToAccept } from "./controls.js";
import { questionForm } from "./question.js";

/** @param {Run} run */
export const attention = (run) => [
  run.plans.map((plan) => plan.question && questionForm(run, plan, plan.question)),
  run.plans.map((plan) => plan.state === "failed" && failed(run, plan)),
  run.phases.map(findings),
  run.state === "interrupted" && notice("waiting", h("p", {}, "The runner stopped early. Continue to pick it up.")),
  run.remarks.map((remark) => notice("waiting", h("p.lines", {}, prose(capitalised(remark))))),
];

/** @type {(run: Run, plan: Plan) => View} */
function failed(run, plan) {
  const task = plan.tasks.find(({ state }) => state !== "done");
  const [reason = "", ...output] = (plan.reason ?? "").trim().split("\n");
  return notice(
    "failed",
    h("h2", {}, joined(`${plan.id} failed`, task && taskName(task))),
    h("p", {}, prose(capitalised(reason))),
    output.length > 0 && h("pre.output", { tabindex: 0 }, output.join("\n").trim()),
    plan.folder && h("p.muted", {}, "Its work is kept in ", h("code", {}, plan.folder)),
    task &&
      h(
        "div.actions",
        {},
        h("a.button", { href: linkWith({ plan: plan.id, task: task.number, pane: "attempts" }) }, "See the attempts"),
        task.attempts > 0 && h("button", { on: { click: () => askToAccept(run, plan) } }, "Accept as it is"),
      ),
  );
}

/** @param {RunPhase} phase */
const findings = ({ phase, gaps, unconfirmed, verification }) =>
  gaps.length + unconfirmed.length > 0 &&
  notice(
    gaps.length ? "failed" : "waiting",
    titledList(`Phase ${phase} has gaps`, gaps),
    titledList(`Left for you to confirm in phase ${phase}`, unconfirmed),
    verification && h("p.muted", {}, "The full report is ", h("code", {}, verification)),
  );
