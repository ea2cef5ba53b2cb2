// The page that opens first. It answers three questions: what needs me, what can I trust, and what did it cost?

/** @import { Child } from "../core/dom.js" */
/** @import { Morning, Project } from "../shapes" */
import { h } from "../core/dom.js";
import { count, joined, moment, phasesOf } from "../core/format.js";
import { watch } from "../core/resources.js";
import { link, route } from "../core/route.js";
import { firstRun } from "../phases/list.js";
import { concernRows, concernsIn, waitingCards } from "../run/attention.js";
import { outcomeBadge, workOf } from "../run/evidence.js";
import { panel } from "../run/panels.js";
import { pullRequestCard } from "../run/pull-request.js";
import { sessionCard } from "../team/held.js";
import { icon } from "../ui/icons.js";
import { heading, loaded } from "../ui/parts.js";
import { answers } from "./answers.js";
import { landed } from "./landed.js";
import { spending } from "./spending.js";

/** @param {Project} project */
export const morningPage = (project) => loaded(watch("/morning"), (morning) => page(project, morning));

/** @type {(project: Project, morning: Morning) => Child} */
function page(project, { runs, earlier, sessions }) {
  const [latest] = runs;
  const all = [...runs, ...earlier];
  const waiting = [...waitingCards(all), ...sessions.map(sessionCard)];
  if (!latest) return [waiting.length > 0 && h("div.page.narrow", {}, waiting), firstRun(project)];
  const unproved = concernsIn(runs, "unproved");
  // Each run repeats a warning about the set-up.
  const warnings = [...new Map(concernsIn(runs, "warning").map((each) => [JSON.stringify(each.item), each])).values()];
  const needs = waiting.length;
  const delivering = runs.find((run) => run.pull_request);
  const shown = all.find(({ run }) => run === route().params.get("of"));
  const subtitle = [
    joined(phasesOf(latest), `started ${moment(latest.started)}`, "lands on "),
    h("code", {}, latest.branch),
  ];
  return h(
    "div.page.morning",
    {},
    heading(
      needs ? `${count(needs, "thing")} ${needs === 1 ? "needs" : "need"} you` : "Nothing needs you",
      subtitle,
      h("a.button", { href: link("phases") }, icon("plus"), "New run"),
    ),
    answers(runs, needs),
    delivering && pullRequestCard(delivering),
    h(
      "div.columns",
      {},
      h(
        "div.page",
        {},
        section("Needs you", needs, waiting),
        section("Unproved", unproved.length, concernRows("unproved", unproved)),
        section("Warnings", warnings.length, concernRows("warnings", warnings)),
        section("Landed", runs.flatMap((run) => run.plans).filter((plan) => plan.commit).length, landed(runs)),
      ),
      h("div.page", {}, section("Runs", all.length, h("ul.rows.card", {}, all.map(runRow))), spending(runs)),
    ),
    shown && panel(shown),
  );
}

/** One with nothing in it is left out. @type {(title: string, size: number, ...content: Child[]) => Child} */
const section = (title, size, ...content) =>
  size > 0 && h("section.stack", { "aria-label": title }, h("h2.group", {}, title, h("span", {}, size)), content);

/** @type {(run: import("../shapes").Run) => Child} */
const runRow = (run) =>
  h(
    "li.run",
    { key: run.run },
    h(
      "div",
      {},
      h("a.subject", { href: link("run", { run: run.run }) }, phasesOf(run)),
      h("p.muted", {}, moment(run.started)),
    ),
    outcomeBadge(run.state, workOf(run)),
  );
