// Addresses of a run's side panels, which open over whichever page is on screen.

/** @import { Params } from "../core/route.js" */
/** @import { Run } from "../shapes" */
import { linkWith, route } from "../core/route.js";

/** `of` names the panel's run on a page that shows several. */
export const PANEL_PARAMS = ["of", "phase", "plan", "task", "pane", "attempt", "before"];

const CLOSED = Object.fromEntries(PANEL_PARAMS.map((name) => [name, null]));

/** @type {(run: Run, panel: Params) => string} */
export const panelLink = (run, panel) =>
  linkWith({ ...CLOSED, of: route().params.get("run") === run.run ? null : run.run, ...panel });
