// Every agent session, however it was started, with its health.

/** @import { Child } from "../core/dom.js" */
/** @import { Session } from "../shapes" */
import { path } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, elapsed, joined, moment, money, tokens } from "../core/format.js";
import { watch } from "../core/resources.js";
import { linkWith, route } from "../core/route.js";
import { drawer } from "../ui/dialog.js";
import { diffView } from "../ui/diff.js";
import { logView } from "../ui/log.js";
import { empty, facts, heading, loaded, notice, prose, tabs, titledList } from "../ui/parts.js";
import { badge } from "../ui/status.js";
import { heldActions, holdsWork } from "./held.js";
import { healthBadge, latestFirst, stopButton } from "./spawn.js";

const MOST_ENDED = 50;

export const sessionsPage = () =>
  h(
    "div.page",
    {},
    heading("Sessions", "Every agent of this project: tasks of runs, tickets, team members and the architect."),
    loaded(watch("/sessions", 2000), ({ sessions }) => lists(latestFirst(sessions))),
  );

/** @param {Session[]} sessions */
function lists(sessions) {
  if (sessions.length === 0) return empty("No sessions", "Start a run or a ticket's agent, or use `planwave launch`.");
  const { open = [], ended = [] } = Object.groupBy(sessions, ({ state }) => (state === "ended" ? "ended" : "open"));
  const shown = sessions.find((session) => session.runtime_handle === route().params.get("session"));
  return [
    h("h2.group", {}, "Open", h("span", {}, String(open.length))),
    open.length ? h("ul.rows.card", {}, open.map(row)) : h("p.muted", {}, "No agent is at work."),
    ended.length > 0 && [
      h("h2.group", {}, "Ended", h("span", {}, ended.length > MOST_ENDED ? `the last ${MOST_ENDED}` : ended.length)),
      h("ul.rows.card", {}, ended.slice(0, MOST_ENDED).map(row)),
    ],
    shown && details(shown),
  ];
}

/** @param {Session} session */
function row(session) {
  const { runtime_handle, title, team_member_slug, kind, harness, model, backend, health, usage } = session;
  return h(
    "li.session",
    { key: runtime_handle },
    healthBadge(session),
    h(
      "div",
      {},
      h("a", { href: linkWith({ session: runtime_handle }) }, title),
      h("p.muted", {}, joined(team_member_slug, kind !== team_member_slug && kind, harness, model, backend)),
    ),
    h(
      "div.muted",
      {},
      h("p", {}, prose(capitalised(health.detail.split("\n")[0] ?? ""))),
      h("p", {}, joined(lifetime(session), usage.cost_usd !== null && money(usage.cost_usd))),
    ),
    h(
      "div.actions",
      {},
      session.state === "ended" ? holdsWork(session) && badge("waiting", "Held") : stopButton(session, "Stop"),
    ),
  );
}

/** @param {Session} session */
const lifetime = ({ state, created_at, stopped_at }) =>
  (stopped_at !== null || state === "active") && elapsed(created_at, stopped_at);

/** @type {(session: Session) => Child} */
function details(session) {
  const { runtime_handle: handle, state, work, usage, failure_reason, stop_reason, report_notes } = session;
  const log = () => logView(path`/sessions/${handle}/log`, { isLive: state === "active" });
  const diff = () => loaded(watch(path`/sessions/${handle}/diff`, Infinity), (reply) => diffView(reply.diff));
  return drawer(
    { title: session.title, context: [healthBadge(session), handle], params: ["session", "pane", "before"] },
    failure_reason && notice("failed", h("p.lines", {}, prose(capitalised(failure_reason)))),
    facts({
      Agent: session.team_member_slug,
      Harness: joined(session.harness, session.model),
      Started: moment(session.created_at),
      Time: lifetime(session),
      Cost: money(usage.cost_usd),
      Tokens: usage.input_tokens > 0 && tokens(usage),
    }),
    !failure_reason && stop_reason && h("p.lines", {}, prose(capitalised(stop_reason))),
    titledList("Its report", report_notes ? [report_notes] : []),
    titledList("Warnings", session.warnings),
    state === "active" &&
      session.tmux_window &&
      h("p.muted", {}, "To talk to it: ", h("code", {}, `planwave session attach ${handle}`)),
    work && [
      titledList("Landed", work.landed),
      titledList(`Not landed${work.kept_on ? `, but kept on ${work.kept_on}` : ""}`, work.not_landed),
      titledList("Not on your branch yet", work.held ? [work.held] : []),
      titledList("Notes", work.notes),
    ],
    heldActions(session),
    holdsWork(session) ? tabs("pane", "Details of the session", { log, diff }) : h("div.pane", {}, log()),
  );
}
