// Addresses of a run's side panels, which open over whichever page is on screen.

/** @import { Params } from "../core/route.js" */
/** @import { Plan, Run } from "../shapes" */
import { go, linkWith, route } from "../core/route.js";
import { workOf } from "./evidence.js";

/** `of` names the panel's run on a page that shows several. */
export const PANEL_PARAMS = ["of", "phase", "plan", "task", "pane", "attempt", "before"];

const CLOSED = Object.fromEntries(PANEL_PARAMS.map((name) => [name, null]));

export const closePanel = () => go(linkWith(CLOSED));

/** @type {(run: Run, panel: Params) => string} */
export const panelLink = (run, panel) =>
  linkWith({ ...CLOSED, of: route().params.get("run") === run.run ? null : run.run, ...panel });

/** The plan, or the repair of CI, that an address or an item names. @type {(run: Run, id: string | null) => Plan | undefined} */
export const planIn = (run, id) => workOf(run).find((plan) => plan.id === id);
