// How a phase was judged as a whole.

/** @import { Child, View } from "../core/dom.js" */
/** @import { Run, RunPhase } from "../shapes" */
import { path } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, phaseTitle } from "../core/format.js";
import { watch } from "../core/resources.js";
import { drawer } from "../ui/dialog.js";
import { markdown } from "../ui/markdown.js";
import { empty, loaded } from "../ui/parts.js";
import { badge } from "../ui/status.js";
import { PANEL_PARAMS, panelLink } from "./links.js";
import { undoButton } from "./undo.js";

/** @type {(phase: RunPhase) => View} */
function verdictBadge({ state, gaps, unconfirmed, verified }) {
  if (state === "gaps-found") return badge(state, count(gaps.length, "gap"));
  if (unconfirmed.length > 0) return badge("waiting", "Waits for your look");
  if (state === "open") return badge("pending", "Not verified yet");
  return verified
    ? badge(state, `Verified ${verified.passed} of ${verified.total}`)
    : badge("unproved", "Nothing verified");
}

/** The phase's verdict, which leads to its report if it has one. @type {(run: Run, phase: RunPhase) => Child} */
export const verdictLink = (run, phase) =>
  phase.verification
    ? h("a.verdict", { href: panelLink(run, { phase: phase.phase }) }, verdictBadge(phase), "Read the verification")
    : verdictBadge(phase);

/** @type {(run: Run, phase: RunPhase) => View} */
export function phaseDrawer(run, phase) {
  const report = watch(path`/runs/${run.run}/phases/${phase.phase}/verification`, Infinity);
  return drawer(
    { title: phaseTitle(phase), context: [verdictBadge(phase), phase.verification], params: PANEL_PARAMS },
    undoButton(`phase ${phase.phase}`, phase.path),
    loaded(report, (reply) =>
      reply.markdown ? markdown(reply.markdown) : empty("No report", "A phase is verified once its plans have landed."),
    ),
  );
}
