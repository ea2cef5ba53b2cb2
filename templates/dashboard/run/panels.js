// The side panel that the address names: a task, a plan or a phase's verification.

/** @import { Child } from "../core/dom.js" */
/** @import { Run } from "../shapes" */
import { route } from "../core/route.js";
import { planIn } from "./links.js";
import { planDrawer } from "./plan.js";
import { taskDrawer } from "./task.js";
import { phaseDrawer } from "./verification.js";

/** @type {(run: Run) => Child} */
export function panel(run) {
  const { params } = route();
  const plan = planIn(run, params.get("plan"));
  const task = plan?.tasks.find(({ number }) => String(number) === params.get("task"));
  const phase = run.phases.find((each) => each.phase === params.get("phase"));
  return [
    plan && task && taskDrawer(run, plan, task),
    plan && !task && planDrawer(run, plan),
    phase && phaseDrawer(run, phase),
  ];
}
